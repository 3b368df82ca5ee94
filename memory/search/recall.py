"""Searches past cases. Keywords always work; vectors join in once the model is there."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

import structlog

from config.settings import Settings
from memory.cases.record import Case
from memory.db.store import Store
from memory.keys import Audience, Record
from memory.search.embeddings import Embeddings
from memory.search.excerpts import is_written_up, passage
from memory.search.explain import Judge
from memory.search.index import QueryVector
from memory.search.index_sync import Follower
from memory.search.loading import Version, read_documents
from memory.search.query import Filters, Match
from memory.search.question import ParsedQuery
from memory.search.sameness import FIELD, Candidate
from memory.search.vectors import gist

log = structlog.get_logger()

QUERY_CHARACTERS = 10_000
EVERYTHING = Filters()
FOLLOW_SECONDS = 2
# So many cases are embedded within seconds.
_SOON = 50
# Only the first hits get a passage, which takes long to find in a long text.
_MOST_QUOTED = 5
_CLOSEST = 3


class Hit(Record):
    case: Case
    # From 0 to 1. It orders the hits of one search.
    score: float
    # It is the same trouble.
    relevant: bool
    # It is that, or has enough in common to be shown as the closest.
    related: bool = False
    why: list[Match] = []
    # Of a related hit: the words of the query that it lacks, and the sentence that matched best.
    missing: list[str] = []
    passage: str = ""


class SearchResult(Record):
    hits: list[Hit]
    # Vectors were wanted, but could not be used for this search.
    keywords_only: bool
    # So many cases had no vectors yet, and were searched by keywords.
    unembedded: int = 0


class _Found(NamedTuple):
    question: ParsedQuery
    candidates: list[Candidate]
    service: str | None
    keywords_only: bool
    unembedded: int


class CaseSearch:
    def __init__(self, store: Store, settings: Settings, query_seconds: float) -> None:
        self._store = store
        self._threshold = settings.memory.threshold
        self._services = {
            name: service.name or label
            for label, service in settings.services.items()
            for name in (service.name or label, *service.aliases)
        }
        self.meaning = Embeddings(settings, query_seconds)
        self._follower = Follower(store.database, settings.data_dir / "search", self.meaning)
        self._keeper: asyncio.Task[None] | None = None

    @property
    def wants_vectors(self) -> bool:
        return self.meaning.wanted

    @property
    def backlog(self) -> int:
        """Cases that wait for their vectors."""
        return self._follower.index.backlog

    @property
    def is_starting(self) -> bool:
        """Whether to wait would make a search fuller."""
        return self.meaning.is_loading or bool(self.meaning.model and 0 < self.backlog <= _SOON)

    async def count(self) -> int:
        await self._follower.follow()
        return len(self._follower.index)

    async def search(
        self,
        query: str,
        audience: Audience,
        k: int,
        *,
        only: Filters = EVERYTHING,
        service: str | None = None,
        environment: str | None = None,
    ) -> SearchResult:
        """With no query, the latest that `only` admits. `service` is preferred, not required."""
        found = await self._find(query, audience, k, only, service, environment)
        if found is None:
            return SearchResult(hits=[], keywords_only=False)
        return SearchResult(
            hits=await asyncio.to_thread(self._hits, found, k),
            keywords_only=found.keywords_only,
            unembedded=found.unembedded,
        )

    async def nearest(self, query: str, audience: Audience, k: int, environment: str) -> list[Case]:
        """The cases that `search` gives, without its judgement of them, which takes longer."""
        found = await self._find(query, audience, k, EVERYTHING, None, environment)
        return [each.document.case for each in found.candidates[:k]] if found else []

    async def _find(
        self,
        query: str,
        audience: Audience,
        k: int,
        only: Filters,
        service: str | None,
        environment: str | None,
    ) -> _Found | None:
        if not await self.count() or (not query.strip() and only == EVERYTHING):
            return None
        index = self._follower.index
        question = await asyncio.to_thread(self._read, query, index.services)
        service = service or min(question.named, default=None)
        passages = await asyncio.to_thread(question.passages)
        vectors, meaning = await self.meaning.query(passages, environment), None
        if vectors is not None and self.meaning.space:
            meaning = QueryVector(self.meaning.space, gist(vectors), self.meaning.calibrated)
        is_filtered = only != EVERYTHING

        def admits(case: Version) -> bool:
            is_visible = audience.may_see(case.origin, case.service, case.environment)
            return is_visible and (not is_filtered or only.admit(case))

        ranked = await asyncio.to_thread(
            lambda: index.rank(question.terms, meaning, admits, max(k, FIELD), service)
        )
        found = await read_documents(self._store.database, [each.case_id for each in ranked])
        # It may have been made private, or forgotten, in the meantime.
        documents = {version.id: own for version, own in found.items() if admits(version)}
        return _Found(
            question,
            [
                Candidate(question, documents[r.case_id], r)
                for r in ranked
                if r.case_id in documents
            ],
            service,
            keywords_only=self.wants_vectors and bool(passages) and not meaning,
            unembedded=index.backlog if meaning else 0,
        )

    async def purge(self) -> None:
        """Returns when the indexes, on disk too, hold nothing of what has been forgotten."""
        await self._follower.follow()

    def start_loading(self) -> None:
        """From now on, the indexes follow the database by themselves."""
        self.meaning.start_loading()
        if self._keeper is None:
            self._keeper = asyncio.create_task(self._keep_up())

    async def ready(self) -> bool:
        """Waits for the model, and until every case has its vectors. False if they cannot."""
        self.start_loading()
        return await self.meaning.loaded() and await self._follower.embed()

    async def close(self) -> None:
        if self._keeper:
            self._keeper.cancel()
            await asyncio.wait([self._keeper])
        await self.meaning.close()

    async def _keep_up(self) -> None:
        while True:
            try:
                await self._follower.embed()
            except Exception as error:
                log.warning("the search indexes could not be brought up to date", why=str(error))
            await asyncio.sleep(FOLLOW_SECONDS)

    def _read(self, query: str, services: frozenset[str]) -> ParsedQuery:
        text = self._store.redactor.redact(query)[:QUERY_CHARACTERS]
        return ParsedQuery(text, {name: name for name in services} | self._services)

    def _hits(self, search: _Found, k: int) -> list[Hit]:
        question, found, service = search.question, search.candidates, search.service
        rarity = self._follower.index.rarity(question.weights)
        worth = {word: weight * rarity[word] for word, weight in question.weights.items()}
        judges = [Judge(question, rarity, own, found) for own in found[: max(k, _CLOSEST)]]
        # Where a case is worth showing as the closest, so is one that ranks above it.
        last = max((n for n, each in enumerate(judges[:_CLOSEST]) if each.is_related()), default=0)
        hits: list[Hit] = []
        for own, judge in zip(found[: max(0, k)], judges, strict=False):
            case = own.document.case
            relevant = judge.certainty() >= self._threshold
            is_closer = len(hits) < last and case.standing != "refuted"
            related = relevant or is_closer or judge.is_related()
            is_quoted = related and is_written_up(case) and len(hits) < _MOST_QUOTED
            hits.append(
                Hit(
                    case=case,
                    score=round(own.scored.score, 4),
                    relevant=relevant,
                    related=related,
                    why=judge.reasons(service),
                    missing=judge.missing() if related else [],
                    passage=passage(case.body, worth) if is_quoted else "",
                )
            )
        return hits


@asynccontextmanager
async def open_search(
    store: Store, settings: Settings, *, query_seconds: float = 3
) -> AsyncIterator[CaseSearch]:
    """Loads no model by itself. A query not embedded in `query_seconds` goes by keywords."""
    search = CaseSearch(store, settings, query_seconds)
    try:
        yield search
    finally:
        await search.close()
