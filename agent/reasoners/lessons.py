"""What a model gives back when it has read an incident's thread."""

from pydantic import BaseModel, Field


class ThreadExcerpt(BaseModel):
    message: int = Field(description="The message's number")
    words: str = Field(description="A sentence or less of it, copied exactly")


class ThreadExcerpts(BaseModel):
    """Says where people stated the cause and the fix. Leave out what nobody stated."""

    cause: ThreadExcerpt | None = None
    fix: ThreadExcerpt | None = None
