"""The knowledge base: folders of Markdown, kept in the database and searched by section."""

from memory.runbooks.index import RunbookHit
from memory.runbooks.library import Runbooks
from memory.runbooks.pages import Page

__all__ = ["Page", "RunbookHit", "Runbooks"]
