"""Counts the entries of one log file, from its end."""

import math
from collections.abc import Iterable
from datetime import tzinfo
from pathlib import Path

from agent.analysis.access.log_format import LogFormat
from agent.analysis.digests import Window
from agent.analysis.logs.entries import read_entries, with_times
from agent.analysis.logs.entry import LogEntry
from agent.analysis.logs.formats import LineParser
from agent.analysis.logs.sink import EntrySink
from agent.sources.files.backwards import BlockReader

# A block may begin inside a stack trace, so its first entries are read again with the next.
_HELD_ENTRIES = 20
_MAX_HELD_CHARACTERS = 2_000_000


class LogTail(BlockReader):
    def __init__(
        self,
        path: Path,
        zone: tzinfo,
        log_format: LogFormat | None,
        window: Window,
        sink: EntrySink,
        instance: str,
    ) -> None:
        super().__init__(path, window)
        self.parser = LineParser(zone, self.written, log_format)
        self._sink = sink
        self._instance = instance
        self._held: list[str] = []
        self._at_end = True

    def count(self, block: list[str], is_last: bool) -> None:
        self._sink.instance = self._instance
        lines = block + self._held
        if self._at_end and self._is_half_written(lines):
            lines.pop()
        entries = list(read_entries(lines, self.parser))
        timed = [(n, entry.time) for n, entry in enumerate(entries) if entry.time is not None]
        if timed:
            self.reached = max(time for _, time in timed[:_HELD_ENTRIES])
        self.done = is_last or self.is_before_window

        self._held = []
        if not self.done and len(timed) > _HELD_ENTRIES:
            first_whole = timed[_HELD_ENTRIES][0]
            self._held = lines[: sum(entry.lines for entry in entries[:first_whole])]
            entries = entries[first_whole:]
        elif not self.done and sum(map(len, lines)) < _MAX_HELD_CHARACTERS:
            self._held, entries = lines, []

        if entries and self.reached == math.inf:
            self._count_timeless(entries)
        elif entries:
            if self._at_end:
                self._date_last_words(entries)
            for entry in with_times(entries):
                entry.time = self.reached if entry.time is None else entry.time
                self._sink.add(entry)
        self._at_end = self._at_end and not entries

    def times(self, lines: list[str]) -> Iterable[float | None]:
        return (entry.time for entry in read_entries(lines, self.parser))

    def _is_half_written(self, lines: list[str]) -> bool:
        """A last line without its end is left for the next reading, unless it reads as whole."""
        if len(lines) < 2 or lines[-1].endswith("\n"):
            return False
        last, before = lines[-1].rstrip(), lines[-2]
        if last.startswith("{"):
            return not last.endswith("}")
        # Begun like the line before it, it has not yet got as far as a message.
        entry, previous = self.parser.parse(last), self.parser.parse(before)
        alike = last[:1] == before[:1] or (last[:1].isdigit() and before[:1].isdigit())
        lacks_status = previous.status and not entry.status and not entry.names_level
        return bool(alike and previous.time and (entry.time is None or lacks_status))

    def _date_last_words(self, entries: list[LogEntry]) -> None:
        """A crash prints no time, and the line before it may be hours old."""
        if self.window.start <= self.written <= self.window.end:
            for entry in reversed(entries):
                if entry.time is not None:
                    break
                entry.time, entry.undated = self.written, True

    def _count_timeless(self, entries: list[LogEntry]) -> None:
        """Without times, the end of a file counts if the file was written during the window."""
        if self.written < self.window.start:
            self._sink.newest_seen = max(self.written, self._sink.newest_seen or 0)
        else:
            for entry in entries:
                self._sink.add(entry)
            if not self.done:
                self._sink.limits_hit.add("bytes")
        self.done = True
