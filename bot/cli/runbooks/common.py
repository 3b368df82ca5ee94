"""What the commands under `runbooks` share."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from bot.cli.searching import QUERY_SECONDS, embedded

if TYPE_CHECKING:
    from config.settings import Settings
    from memory.db.store import Store
    from memory.runbooks import Runbooks

NO_RUNBOOKS = "There are no runbooks. Add some with: watchmate runbooks import FOLDER"


@asynccontextmanager
async def opened(settings: "Settings") -> AsyncIterator[tuple["Store", "Runbooks"]]:
    from memory.db.store import open_store
    from memory.runbooks import Runbooks
    from memory.search.recall import open_search

    async with (
        open_store(settings) as store,
        open_search(store, settings, query_seconds=QUERY_SECONDS) as search,
    ):
        yield store, Runbooks(store, settings, search)


async def wait_for_vectors(runbooks: "Runbooks") -> None:
    if runbooks.wants_vectors and await runbooks.pages():
        await embedded(runbooks, "runbooks")


def page_count(count: int) -> str:
    return f"{count} {'page' if count == 1 else 'pages'}"
