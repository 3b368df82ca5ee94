"""The four tools. A method's signature is its schema, and its docstring its description."""

import asyncio
from typing import Annotated

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from bot.mcp import answers
from bot.mcp.answers import CaseDetail, CaseHits, Runbook, RunbookHits
from config.errors import InputError
from config.settings import Settings
from memory.cases.episodes import episodes_of
from memory.cases.repository import Cases
from memory.cases.selection import read_filters
from memory.db.store import Store
from memory.keys import Audience, Outcome
from memory.phrases import shorten
from memory.runbooks import Runbooks
from memory.search.recall import CaseSearch

MOST_HITS = 20
# Well inside the minute after which clients give up.
_WAIT_SECONDS = 20

SearchText = Annotated[
    str,
    Field(pattern=r"\S", max_length=10_000, description="A symptom, an error line or an alert."),
]
HitCount = Annotated[int, Field(ge=1, le=MOST_HITS, description="How many to list.")]
Id = Annotated[str, Field(min_length=1, max_length=1000)]
Offset = Annotated[int, Field(ge=0, description="The next_offset of the answer before.")]
NameFilter = Annotated[str | None, Field(max_length=200)]
TimeFilter = Annotated[str | None, Field(max_length=100, description="Such as 2026-03-01 or 7d.")]


def outside_audience(settings: Settings) -> Audience:
    """Nobody knows which model reads an answer, or where it is posted, so any limit applies."""
    limited = [
        name
        for name, limits in settings.environments.items()
        if limits.channels is not None or limits.model_endpoints is not None
    ]
    return Audience(hidden=limited)


class MemoryTools:
    def __init__(
        self, settings: Settings, store: Store, search: CaseSearch, runbooks: Runbooks
    ) -> None:
        self._settings, self._store = settings, store
        self._search, self._runbooks = search, runbooks
        self._audience = outside_audience(settings)
        self._loading: asyncio.Task[bool] | None = None
        self._syncing: asyncio.Task[None] | None = None
        self._sync_due = 0.0

    async def search_cases(
        self,
        query: SearchText,
        k: HitCount = 5,
        service: NameFilter = None,
        environment: NameFilter = None,
        error_type: NameFilter = None,
        outcome: Outcome | None = None,
        since: TimeFilter = None,
        until: TimeFilter = None,
    ) -> CaseHits:
        """Find past incidents like this one, in English or Chinese, with their cause and fix."""
        typed = {"service": service, "environment": environment, "error_type": error_type}
        typed |= {"outcome": outcome, "since": since, "until": until}
        try:
            # Models fill in an empty text for an argument that they do not need.
            given = {name: value or None for name, value in typed.items()}
            only = read_filters(self._settings, self._store.clock.now(), **given)
        except InputError as error:
            raise ToolError(str(error).replace("--", "")) from None
        await self._load_model()
        wanted = k
        while True:
            found = await self._search.search(query, self._audience, wanted, only=only)
            matching = [hit for hit in found.hits if hit.score > 0]
            hits = [hit for hit in matching if hit.case.standing != "refuted"][:k]
            if len(hits) == k or len(matching) < wanted:
                break
            wanted *= 4
        return CaseHits(hits=list(map(answers.case_hit, hits)), keywords_only=found.keywords_only)

    async def get_case(self, id: Id, offset: Offset = 0) -> CaseDetail:
        """Read one past incident: what happened, its cause and fix, and the steps taken."""
        case = await Cases(self._store).get(id, self._audience)
        # The same answer for all, so that it does not give away which cases exist.
        if case is None or case.standing == "refuted":
            raise ToolError("There is no such shareable case. search_cases gives their ids.")
        async with self._store.database.read() as connection:
            episodes = (await episodes_of(connection, [case.id]))[case.id]
        seen = [e for e in episodes if self._audience.may_see(e.origin, e.service, e.environment)]
        return answers.case_detail(case, seen, offset)

    async def search_runbooks(self, query: SearchText, k: HitCount = 5) -> RunbookHits:
        """Find the team's runbooks for a symptom or an alert, each with its best section."""
        await asyncio.gather(self._load_model(), self._sync_runbooks())
        hits = await self._runbooks.search(query, k)
        return RunbookHits(hits=[answers.runbook_match(hit) for hit in hits if hit.score > 0])

    async def get_runbook(self, id: Id, offset: Offset = 0) -> Runbook:
        """Read one runbook, as Markdown."""
        await self._sync_runbooks()
        page = await self._runbooks.get(id)
        if page is None:
            raise ToolError("There is no such runbook. search_runbooks gives their ids.")
        part = answers.excerpt(page.text, offset)
        return Runbook(id=page.id, title=shorten(page.title, 300), link=page.link, **dict(part))

    def close(self) -> None:
        for task in (self._loading, self._syncing):
            if task:
                task.cancel()

    async def _sync_runbooks(self) -> None:
        """No bot may be running to do it. If a folder is slow, its stored pages serve."""
        now = self._store.clock.now()
        if self._syncing is None or (self._syncing.done() and now >= self._sync_due):
            self._sync_due = now + self._settings.runbooks.sync_seconds
            self._syncing = asyncio.create_task(self._runbooks.folders.sync())
            await asyncio.wait([self._syncing], timeout=_WAIT_SECONDS)

    async def _load_model(self) -> None:
        """At the first search, since every editor window starts a server that may never be used."""
        if self._loading is None:
            self._loading = asyncio.create_task(self._search.ready())
            await asyncio.wait([self._loading], timeout=_WAIT_SECONDS)
