"""What differs between stores: how traces are searched for, fetched and linked to."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from agent.sources.common.http import HttpApi, HttpError, TooLarge
from agent.sources.common.trace_stores.attributes import NAMESPACE, ParsedTrace
from agent.sources.common.trace_stores.settings import TraceStoreSettings
from agent.sources.common.worker import run_in_worker
from memory.redaction import Redactor

_WORKER_SECONDS = 60


class Selector(NamedTuple):
    """A service, as the store knows it."""

    name: str
    namespace: str | None = None


@dataclass(frozen=True)
class Search:
    """For traces with a span of one service that began in a period."""

    selector: Selector
    start: float
    end: float
    limit: int
    # What that span must be like.
    least_ms: float = 0
    failed: bool = False


class Hits(NamedTuple):
    ids: list[str]
    # Those of them that the asker did not have.
    traces: list[ParsedTrace]
    # There may be further ones.
    is_full: bool = False


class TraceApi(ABC):
    def __init__(self, http: HttpApi, settings: TraceStoreSettings, redactor: Redactor) -> None:
        self.http = http
        self._attributes = settings.attributes
        self._redactor = redactor

    @abstractmethod
    async def services(self, start: float, end: float) -> list[str]: ...

    @abstractmethod
    async def trace(self, trace_id: str) -> ParsedTrace | None: ...

    @abstractmethod
    def link(self, trace_id: str) -> str | None: ...

    @abstractmethod
    async def _search(self, search: Search, held: frozenset[str]) -> Hits: ...

    async def search(self, search: Search, held: Collection[str] = ()) -> Hits:
        """Traces with the ids in `held` are not read again."""
        try:
            hits = await self._search(search, frozenset(held))
        except TooLarge:
            if search.limit == 1:
                raise
            return await self.search(replace(search, limit=max(1, search.limit // 4)), held)
        return hits._replace(is_full=len(hits.ids) >= search.limit)

    def _narrowing(self, selector: Selector) -> Mapping[str, str]:
        return self._attributes | ({NAMESPACE: selector.namespace} if selector.namespace else {})

    async def _get_trace(self, trace_id: str) -> bytes | None:
        try:
            return await self.http.read_bytes("GET", f"/api/traces/{trace_id}")
        except HttpError as error:
            if error.status != 404:
                raise
            return None

    async def _parse(
        self,
        parse: Callable[[list[bytes], frozenset[str], Redactor], Hits],
        bodies: list[bytes],
        held: frozenset[str] = frozenset(),
    ) -> Hits:
        with self._understood():
            return await run_in_worker(
                parse, bodies, held, self._redactor, timeout_seconds=_WORKER_SECONDS
            )

    @contextmanager
    def _understood(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError):
            fix = "Point url at its query API, and check the source's type."
            raise HttpError(f"{self.http.label} did not answer as its API does", fix) from None
