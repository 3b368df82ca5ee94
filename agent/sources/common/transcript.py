"""Log entries kept as text, for a recording."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC
from typing import Protocol, runtime_checkable

from agent.analysis.digests import Window
from agent.analysis.logs.entry import LogEntry
from agent.analysis.logs.formats import LineParser
from agent.analysis.logs.levels import ERROR_LEVELS
from agent.analysis.logs.sink import EntrySink
from memory.redaction import Redactor

MOST_ENTRIES = 50_000
TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Transcript:
    # Redacted (time, text) pairs, oldest first.
    entries: list[tuple[float, str]]
    # A cap was reached, so the oldest are missing.
    is_cut: bool = False
    # Why some hosts could not be read.
    unseen: tuple[str, ...] = ()


@runtime_checkable
class Transcribable(Protocol):
    async def transcript(self, window: Window) -> Transcript: ...


class Scribe(EntrySink):
    """Keeps the newest entries, where a tally would count them."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._entries = 0
        self._kept: list[tuple[float, int, LogEntry]] = []

    def add(self, entry: LogEntry) -> None:
        time = self._end if entry.time is None else entry.time
        if self._start <= time <= self._end:
            self._entries += 1
            keep = heapq.heappush if len(self._kept) < MOST_ENTRIES else heapq.heappushpop
            keep(self._kept, (time, self._entries, entry))

    def transcript(self, redactor: Redactor) -> Transcript:
        parser = LineParser(UTC, self._end)
        entries = [(at, redactor.redact(_text(e, parser))) for at, _, e in sorted(self._kept)]
        return Transcript(entries, self._entries > len(entries) or bool(self.limits_hit))


def transcribe(entries: Iterable[LogEntry], window: Window, redactor: Redactor) -> Transcript:
    scribe = Scribe(window)
    for entry in entries:
        scribe.add(entry)
    return scribe.transcript(redactor)


def _text(entry: LogEntry, parser: LineParser) -> str:
    text = entry.text
    # Its level came from outside the line: a priority, a log_format, or a store's field.
    if entry.level in ERROR_LEVELS and parser.parse(text).level not in ERROR_LEVELS:
        text = f"{entry.level.upper()} {entry.message}"
    return "\n".join([text, *entry.more_text])
