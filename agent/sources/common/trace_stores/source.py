"""The part of a trace store's source that does not depend on its API."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from agent.analysis.traces.ids import canonical_id
from agent.analysis.traces.span import Span, TraceSample
from agent.sources.common.hints import some_of
from agent.sources.common.trace_stores.api import Search, Selector, TraceApi
from agent.sources.common.trace_stores.discovery import LOOKBACK_SECONDS, Discoverer, Estate
from agent.sources.common.trace_stores.naming import Directory
from agent.sources.common.trace_stores.sampling import Sampler
from agent.sources.common.trace_stores.settings import TraceStoreSettings
from agent.sources.protocols import Signal, SourceError, Subject, Traces
from agent.sources.source import Check, Discovery, Source, Surroundings, failed_check
from memory.clock import iso_time

_FRESH_SECONDS = 3600


class TraceStore(Source):
    def __init__(self, api: TraceApi, settings: TraceStoreSettings, around: Surroundings) -> None:
        super().__init__(around)
        self.api = api
        self.settings = settings
        self.sampler = Sampler(api, lambda: self._estate.directory)
        self._discoverer = Discoverer(api, around, bool(settings.attributes))
        self._discovering = asyncio.Lock()
        self._estate = Estate()
        self._known: Sequence[Subject] = ()

    async def discover(self, known: Sequence[Subject]) -> Discovery:
        async with self._discovering:
            self._known = known
            if self._estate.selectors is None:
                self._estate = Estate(await asyncio.to_thread(Directory, known))
            self._estate = await self._discoverer.discover(known)
        return self._estate.discovery

    def capabilities(self, subject: Subject) -> Mapping[type, Signal[Any]]:
        selectors = self._estate.selectors
        if selectors is not None and subject.name not in selectors:
            return {}
        return {Traces: Signal(StoredTraces(self, subject), self.api.http.label)}

    async def selector(self, subject: Subject) -> Selector:
        if self._estate.selectors is None:
            # A question may come while the first discovery still runs.
            async with self._discovering:
                pass
        return (self._estate.selectors or {}).get(subject.name) or Selector(subject.names[0])

    async def check(self) -> list[Check]:
        try:
            discovery = await self.discover(self._known)
            if discovery.gaps and (selectors := self._estate.selectors):
                now = self.around.clock.now()
                await self.api.search(Search(next(iter(selectors.values())), now - 60, now, 1))
        except SourceError as error:
            return [failed_check(self.name, error)]
        traced = self._estate.selectors or {}
        detail = f"{self.api.http.label} has traces of {len(traced)} services"
        return [Check(self.name, "ok", detail), self._freshness(), *self._unmatched()]

    async def close(self) -> None:
        await self.api.http.close()

    def _freshness(self) -> Check:
        name, newest, now = (
            f"{self.name}: fresh traces",
            self._discoverer.newest,
            self.around.clock.now(),
        )
        fix = "Check the collector, and the source's attributes or tenant."
        if newest is None:
            detail = f"it has none from the last {LOOKBACK_SECONDS // 3600} hours"
            return Check(name, "warning", detail, fix)
        detail = f"the newest span that was read is from {iso_time(newest)}"
        if now - newest > _FRESH_SECONDS:
            return Check(name, "warning", detail, fix)
        return Check(name, "ok", detail)

    def _unmatched(self) -> list[Check]:
        known = {subject.name for subject in self._known}
        strays = sorted((self._estate.selectors or {}).keys() - known)
        if not (strays and any(subject.kind for subject in self._known)):
            return []
        fix = "If one is a workload, add that name to its aliases."
        return [
            Check(f"{self.name}: names", "warning", f"no workload is called {some_of(strays)}", fix)
        ]


@dataclass(frozen=True)
class StoredTraces:
    store: TraceStore
    subject: Subject

    async def sample(self, start: float, end: float, limit: int) -> TraceSample:
        settled = self.store.around.clock.now() - self.store.settings.delay_seconds
        search = await self._search(start, min(end, settled), limit)
        return await self.store.sampler.spread(self.subject.name, search)

    async def slowest(self, start: float, end: float, limit: int) -> TraceSample:
        search = await self._search(start, end, limit)
        return await self.store.sampler.slowest(self.subject.name, search)

    async def failed(self, start: float, end: float, limit: int) -> TraceSample:
        search = await self._search(start, end, limit)
        return await self.store.sampler.first(replace(search, failed=True))

    async def trace(self, trace_id: str) -> list[Span]:
        await self.store.selector(self.subject)
        trace = await self.store.api.trace(canonical_id(trace_id))
        return (await self.store.sampler.named([trace]))[trace.trace_id] if trace else []

    def link(self, trace_id: str) -> str | None:
        return self.store.api.link(trace_id)

    async def _search(self, start: float, end: float, limit: int) -> Search:
        most = min(limit, self.store.settings.max_traces)
        return Search(await self.store.selector(self.subject), start, end, most)
