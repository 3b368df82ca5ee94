"""Joins lines into entries, for each writer that a collector's prefix names."""

import re
from collections.abc import Iterable, Iterator

from agent.analysis.logs.entry import LogEntry
from agent.analysis.logs.formats import LineParser
from agent.analysis.logs.open_entry import OpenEntry, awaits_message
from agent.analysis.logs.traces import EXCEPTION, PYTHON_START

# Entries are handed on in runs of this many, less the last few, which another writer's lines
# may have cut into.
_RUN = 200
_STILL_OPEN = 20
_DIGIT = re.compile(r"\d")
_SAME_WRITE_SECONDS = 0.02


class _Header:
    """Some loggers write their header before every line of a traceback."""

    def __init__(self, header: str, parser: LineParser) -> None:
        self._header, self._parser = header, parser
        self._shape = _DIGIT.sub("0", header)
        self._is_in_frames = True

    def removed_from(self, line: LogEntry) -> LogEntry | None:
        """None if the line is no part of the traceback."""
        size = len(self._header)
        header, rest = line.text[:size].ljust(size), line.text[size:]
        is_same_write = header == self._header
        if not (is_same_write or (self._is_in_frames and _DIGIT.sub("0", header) == self._shape)):
            return None
        self._is_in_frames = rest.startswith((" ", PYTHON_START))
        return _bare(line, size, self._parser)


def joined(lines: Iterable[LogEntry | str], parser: LineParser) -> Iterator[list[LogEntry]]:
    """Runs of entries, in the order of their first lines. An entry's `lines` are those up to the
    next entry, so that they tell where in the input it begins. Text is a `PLAIN_FRAME`."""
    run: list[LogEntry] = []
    # The latest entry of each writer. It is opened only when a line may belong to it; few do.
    latest: dict[str, LogEntry] = {}
    opened: OpenEntry | None = None
    others: dict[str, OpenEntry] = {}
    leading_blanks = 0
    header: _Header | None = None
    for line in lines:
        if isinstance(line, str):
            if opened and opened.entry is run[-1] and not header and opened.absorb_frame(line):
                opened.entry.lines += 1
                continue
            line = parser.parse(line)
        # A line without a prefix goes on from whatever came last.
        current = run[-1] if run and not line.source else latest.get(line.source)
        if line.trace_at and line.text.endswith(f"{PYTHON_START}:"):
            header = _Header(line.text[: line.trace_at], parser)
        if header and (bare := header.removed_from(line)):
            line = bare
        else:
            header = None
            if line.trace_at and current and _goes_on(current, line):
                line = _bare(line, line.trace_at, parser)
        if current is None:
            if not line.text[line.inner :]:
                if run:
                    run[-1].lines += line.lines
                else:
                    leading_blanks += line.lines
                continue
            line.lines += leading_blanks
            leading_blanks = 0
        elif not line.structured and (
            line.indented
            or not (line.names_level or line.status)
            or (not line.names_time and (current.level != "info" or awaits_message(current)))
        ):
            if opened is None or opened.entry is not current:
                opened = others.get(current.source)
                if opened is None or opened.entry is not current:
                    opened = others[current.source] = OpenEntry(current, parser)
            if opened.absorb(line):
                run[-1].lines += line.lines
                continue
        latest[line.source] = line
        run.append(line)
        if len(run) >= _RUN:
            yield run[:-_STILL_OPEN]
            run = run[-_STILL_OPEN:]
            latest = {entry.source: entry for entry in run}
            others = {source: each for source, each in others.items() if source in latest}
    yield run


def _goes_on(entry: LogEntry, line: LogEntry) -> bool:
    """Whether a trace's line, under a header of its own, is part of this entry."""
    if entry.level != line.level:
        return False
    gap = abs((line.time or 0) - (entry.time or 0))
    if not EXCEPTION.match(line.text, line.trace_at) or "Caused by: " in line.text:
        return True
    header = _DIGIT.sub("0", line.text[: line.trace_at])
    is_first = not (entry.trace_at or entry.more_text)
    return (
        is_first and gap <= _SAME_WRITE_SECONDS and _DIGIT.sub("0", entry.text).startswith(header)
    )


def _bare(line: LogEntry, start: int, parser: LineParser) -> LogEntry:
    bare = parser.parse(line.text[start:])
    bare.time, bare.level, bare.lines, bare.source = line.time, line.level, line.lines, line.source
    bare.basis = "given"
    return bare
