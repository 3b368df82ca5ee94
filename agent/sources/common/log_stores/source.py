"""The part of a log store's source that does not depend on its query language."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from agent.analysis.ahead import MOST_ZONE_SECONDS, Ahead
from agent.analysis.digests import LogDigest, Window
from agent.analysis.logs.excerpts import LineQuery, LogExcerpt
from agent.sources.common.http import HttpApi
from agent.sources.common.log_stores.estimate import digest_sample
from agent.sources.common.log_stores.excerpting import excerpt_store
from agent.sources.common.log_stores.paging import transcribe_store
from agent.sources.common.log_stores.sampling import take_sample
from agent.sources.common.log_stores.selection import Ask, Selection
from agent.sources.common.transcript import Transcript
from agent.sources.common.worker import run_in_worker
from agent.sources.protocols import Logs, NeverSeen, Signal, SourceError, Subject
from agent.sources.source import Check, Discovery, Source, Surroundings
from config.services import LogSettings
from memory.clock import iso_time

AnswerT = TypeVar("AnswerT")

_REMEMBER_SECONDS = 600
_WORKER_SECONDS = 60
_FRESH_SECONDS = 3600


class LogStore(Source, ABC):
    # Whether it accepts records that are dated hours from now.
    takes_future_records = True

    def __init__(self, api: HttpApi, page_size: int, around: Surroundings) -> None:
        super().__init__(around)
        self.api = api
        self.page_size = page_size
        self._absent: set[str] = set()
        self._answers: dict[Hashable, tuple[float, Any]] = {}
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    @abstractmethod
    async def locate(self, subject: Subject, settings: LogSettings | None) -> Selection:
        """Raises `NeverSeen` if nothing there can be the service's."""

    async def selection(self, subject: Subject, settings: LogSettings | None) -> Selection:
        wanted = (settings.index, *settings.match.items()) if settings else (None,)
        key = (repr(subject), wanted)
        return await self.remembered(key, lambda: self.locate(subject, settings))

    async def remembered(
        self,
        key: Hashable,
        ask: Callable[[], Awaitable[AnswerT]],
        seconds: float = _REMEMBER_SECONDS,
    ) -> AnswerT:
        """Services that ask together share one answer. A failure is not kept."""
        async with self._locks.setdefault(key, asyncio.Lock()):
            now = self.around.clock.now()
            if key not in self._answers or now - self._answers[key][0] > seconds:
                self._answers[key] = (now, await ask())
            answer: AnswerT = self._answers[key][1]
            return answer

    async def discover(self, known: Sequence[Subject]) -> Discovery:
        """Learns which services are not here, so that another source may be tried for them."""
        # A subject changes with each of its Jobs, so most of its keys are never asked for again.
        oldest = self.around.clock.now() - _REMEMBER_SECONDS
        self._answers = {key: each for key, each in self._answers.items() if each[0] >= oldest}
        # A failure is told by the reading that meets it, and by `check`.
        with suppress(SourceError):
            await self.survey()
            await asyncio.gather(*map(self._look_for, known))
        return Discovery()

    async def _look_for(self, subject: Subject) -> None:
        try:
            await self.selection(subject, None)
        except NeverSeen:
            self._absent.add(subject.name)
        except SourceError:
            return
        else:
            self._absent.discard(subject.name)

    @abstractmethod
    async def survey(self) -> None:
        """Learns what all services share. It fails once where each of them would fail."""

    def logs(self, subject: Subject, settings: LogSettings | None) -> Signal[Logs] | None:
        if settings is None and subject.name in self._absent:
            return None
        link = settings.link if settings else None
        return Signal(StoredLogs(self, subject, settings), self.api.label, link)

    async def close(self) -> None:
        await self.api.close()


@dataclass(frozen=True)
class StoredLogs:
    store: LogStore
    subject: Subject
    settings: LogSettings | None

    async def digest(self, window: Window, keyword: str | None = None) -> LogDigest:
        selection = await self.store.selection(self.subject, self.settings)
        digest = await self._digest(selection, window, keyword)
        ahead = Ahead(window.end)
        is_live = keyword is None and ahead.horizon > self.store.around.clock.now()
        if is_live and self.store.takes_future_records:
            # A shipper that takes local time for UTC files the present under the future.
            until = window.end + MOST_ZONE_SECONDS
            [later] = await selection.fetch([Ask(int(ahead.horizon * 1000), int(until * 1000), 10)])
            for record in later:
                ahead.saw(record.at / 1000)
        return digest.model_copy(update={"ahead": ahead.newest(digest.entries)})

    async def _digest(self, selection: Selection, window: Window, keyword: str | None) -> LogDigest:
        sample = await take_sample(selection, window, keyword, self.store.page_size)
        if sample.last is None:
            last = await selection.last(int(window.end * 1000))
            return LogDigest(lines=0, entries=0, errors=0, last=last and last / 1000)
        around = self.store.around
        return await run_in_worker(
            digest_sample,
            *(sample, window, keyword, around.redactor, around.zone),
            timeout_seconds=_WORKER_SECONDS,
        )

    async def read_lines(self, query: LineQuery) -> LogExcerpt:
        selection = await self.store.selection(self.subject, self.settings)
        return await excerpt_store(selection, query, self.store.page_size, self.store.around)

    async def transcript(self, window: Window) -> Transcript:
        selection = await self.store.selection(self.subject, self.settings)
        return await transcribe_store(selection, window, self.store.page_size, self.store.around)


def freshness_check(source: str, last: float | None, now: float) -> Check:
    name = f"{source}: fresh logs"
    if last is None or now - last > _FRESH_SECONDS:
        detail = f"the newest record is from {iso_time(last)}" if last else "it holds no records"
        return Check(name, "warning", detail, "Check the log shipper, and the index or tenant.")
    if last - now > _FRESH_SECONDS:
        detail = f"the newest record is from the future, {iso_time(last)}"
        return Check(name, "warning", detail, "Have the log shipper write times with their zone.")
    return Check(name, "ok", f"the newest record is from {iso_time(last)}")
