"""Reads one line, whatever its format. Each line is judged alone, as files often mix formats."""

import re
from collections import deque
from collections.abc import Callable
from datetime import tzinfo
from typing import Protocol

from agent.analysis.logs.cutting import cut_between_words
from agent.analysis.logs.entry import LogEntry, Request
from agent.analysis.logs.fields import read_fields
from agent.analysis.logs.layouts import Layout, is_listed, layout_by_format, layout_of
from agent.analysis.logs.levels import level_of_request, meaning_of, set_level
from agent.analysis.logs.own_formats import IN_USE
from agent.analysis.logs.records import add_request, entry_from_fields, read_message, wrap
from agent.analysis.logs.requests import (
    COMBINED,
    describe_request,
    request_in,
    request_of,
)
from agent.analysis.logs.stamps import by_time_format
from agent.analysis.logs.table import Format
from agent.analysis.logs.times import TimeReader

MAX_LINE_CHARACTERS = 64_000

_COLOUR = re.compile(r"(?:\x1b|(?<!\\)\\u001b)\[[\d;]*[A-Za-z]|\x00+|\ufeff")
_MOST_WRAPPINGS = 5
_REMEMBERED_ENTRIES = 100


class LoggedRequest(Protocol):
    time: float | None
    method: str
    path: str
    status: int
    seconds: float | None


class RequestFormat(Protocol):
    """A format of access logs, which are built on this package."""

    def read(self, line: str) -> LoggedRequest | None: ...


class LineParser:
    def __init__(
        self, zone: tzinfo, written: float, log_format: RequestFormat | None = None
    ) -> None:
        """`written` is when the log was last written, which gives a year to times that lack one."""
        self.zone = zone
        self.written = written
        self.read_time: Callable[[str | float], float | None] = TimeReader(zone, written).read
        # Lines that fit the log_format, and those that do not and are read as usual.
        self.fits = self.misfits = 0
        # They show whether the log has levels.
        self.latest_entries: deque[LogEntry] = deque(maxlen=_REMEMBERED_ENTRIES)
        self._log_format = log_format
        self.own_formats = IN_USE.formats
        self._own_patterns = [each for each in self.own_formats if each.patterns]
        self._gave_up = False

    def parse(self, line: str) -> LogEntry:
        too_long = len(line) > MAX_LINE_CHARACTERS
        if too_long:
            line = cut_between_words(line, MAX_LINE_CHARACTERS)
        if "\x1b" in line or "\0" in line or "\ufeff" in line or ("\\" in line and "u001b" in line):
            line = _COLOUR.sub("", line)
        # Text copied from a web page has no-break spaces.
        entry = self.parse_inner(line.replace("\xa0", " ").rstrip(), 0)
        entry.too_long = too_long
        if self._gave_up:
            entry.basis = "too_slow"
        return entry

    def give_up_own_patterns(self) -> None:
        self._own_patterns, self._gave_up = [], True

    def parse_inner(self, line: str, depth: int) -> LogEntry:
        """Of a clean line, inside `depth` wrappings."""
        if ("\t" in line and line[:4] == "\tat ") or depth > _MOST_WRAPPINGS:
            return LogEntry(line, line.lstrip(), None, "info", None, False, False, True)
        if self._log_format and line and (entry := self._parse_fitting(line, self._log_format)):
            return entry
        if self._own_patterns and line and (layout := self._own_layout(line)):
            return self._by_format(line, layout, depth)
        if ("{" in line or "=" in line) and (fields := read_fields(line)):
            entry = entry_from_fields(line, fields, self, depth)
            # Pairs without a time or a level may only be the start of a row's line.
            if entry.time or entry.names_level or line[0] == "{" or not is_listed(line):
                return entry
        # Traefik adds a duration.
        may_be_access = '"' in line and '] "' in line and line[-1] != "s" and not depth
        if may_be_access and (access := COMBINED.match(line)):
            stamp, request, status = access.groups()
            return _request(line, request, int(status), self.read_time(stamp))
        layout = layout_of(line)
        if layout.format:
            return self._by_format(line, layout, depth)
        entry = LogEntry(
            line,
            line[layout.lead] + line[layout.start :] if layout.lead else line[layout.start :],
            self.read_time(line[layout.time]) if layout.time else None,
            layout.level,
            None,
            layout.names_time,
            layout.meaning is not None,
            layout.indented,
            layout.key,
        )
        entry.trace_at = layout.trace_at
        if layout.needs_reading:
            if layout.spans:
                add_request(entry, request_in(entry.message, layout.spans))
            entry.names_level = False
            set_level(entry, layout.meaning)
        return entry

    def _parse_fitting(self, line: str, log_format: RequestFormat) -> LogEntry | None:
        found = log_format.read(line)
        if found is None:
            self.misfits += 1
            return None
        self.fits += 1
        entry = _request(
            line, f"{found.method} {found.path}".strip() or "-", found.status, found.time
        )
        entry.request = Request(found.status, found.method, found.path, found.seconds)
        return entry

    def _own_layout(self, line: str) -> Layout | None:
        try:
            for row in self._own_patterns:
                if (found := row.match(line)) and (found.end() or row.kind == "line"):
                    return layout_by_format(line, row, found)
        except TimeoutError:
            self.give_up_own_patterns()
        return None

    def _by_format(self, line: str, layout: Layout, depth: int) -> LogEntry:
        row, spans = layout.format, layout.spans or {}
        assert row is not None
        parts = {role: line[span] for role, span in spans.items()}
        time = self.time_in(line[layout.time], row) if layout.time else None
        meaning = (meaning_of(parts["level"], row) if "level" in parts else None) or row.level
        if row.kind == "prefix":
            # rsyslog writes a tab as #011.
            entry = self.parse_inner(line[layout.start :].replace("#011", "\t"), depth + 1)
            wrap(entry, time, meaning, parts.get("source", ""))
            entry.names_time |= layout.names_time
            if line[:1] != "<":
                entry.text = line[: layout.start] + entry.text
                entry.inner += layout.start
                entry.trace_at += layout.start if entry.trace_at else 0
            return entry
        message = parts["message"] if "message" in parts else line[layout.start :].lstrip()
        entry = LogEntry(line, message, time, names_time=layout.names_time)
        if "status" in parts:
            add_request(entry, request := request_of(parts))
            if request.target or not message:
                target = f"{request.method} {request.target}".strip() or "-"
                entry.message = describe_request(target, request.status)
        elif message:
            read_message(entry)
        elif not row.heading and not row.body:
            entry.message = line
        set_level(entry, meaning)
        if row.level and not ("level" in parts or row.level == "detail"):
            # A crash is no sign that the log has levels.
            entry.names_level, entry.basis = False, "given"
        entry.format = row if row.body else None
        entry.is_heading, entry.trace_at = row.heading, layout.trace_at
        return entry

    def time_in(self, stamp: str | float, row: Format) -> float | None:
        if row.time_format:
            stamp = by_time_format(str(stamp), row.time_format)
        if row.utc and isinstance(stamp, str) and stamp[-1:].isdigit():
            stamp = " ".join(stamp.split()) + "Z"
        return self.read_time(stamp)


def _request(line: str, request: str, status: int, time: float | None) -> LogEntry:
    level = level_of_request(status, None)
    return LogEntry(line, describe_request(request, status), time, level, status, True)
