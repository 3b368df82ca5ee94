"""Turns a stream of lines into a stream of entries."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from agent.analysis.logs.entry import LogEntry
from agent.analysis.logs.fields import read_fields
from agent.analysis.logs.formats import MAX_LINE_CHARACTERS, LineParser
from agent.analysis.logs.joining import joined
from agent.analysis.logs.traces import PLAIN_FRAME

_CRI = re.compile(r"(\d{4}-\S+) std(?:out|err) ([FP])(?: |$)")
# Docker splits a longer line into pieces of this many bytes.
_DOCKER_PIECE_BYTES = 16_384
_MAX_WAITING = 2000
# A log has levels if one in this many entries names one.
_LEVELLED_ONE_IN = 3


def read_entries(lines: Iterable[str], parser: LineParser) -> Iterator[LogEntry]:
    """Every line is counted in one entry. An entry's time is None unless its line gave one."""
    return _join(_unwrapped(lines, parser), parser)


def read_messages(messages: Iterable[tuple[float, str]], parser: LineParser) -> Iterator[LogEntry]:
    """The same for a collector's records. Its time wins, as the message's may lack a zone."""
    lines = (
        _timed(parser.parse(line), time)
        for time, message in messages
        for line in message.rstrip("\n").split("\n")
    )
    return _join(lines, parser)


def with_times(entries: Iterable[LogEntry]) -> Iterator[LogEntry]:
    """Gives an entry without a time that of the one before it or, at the start, after it."""
    time = None
    waiting: list[LogEntry] = []
    for entry in entries:
        if entry.time is None:
            entry.time, entry.undated = time, True
        time = entry.time
        if time is not None and not waiting:
            yield entry
            continue
        waiting.append(entry)
        if time is not None or len(waiting) > _MAX_WAITING:
            for each in waiting:
                each.time = time
            yield from waiting
            waiting.clear()
    yield from waiting


def _unwrapped(lines: Iterable[str], parser: LineParser) -> Iterator[LogEntry | str]:
    """Parses lines, from inside the container runtime's wrapping if they have one.

    Plain frames are left as text, since they may be most of a log and need no entry of their own.
    """
    begun, pieces, time = "", 0, None
    for line in lines:
        if "\t" in line and (frame := PLAIN_FRAME.fullmatch(line)):
            yield frame[1]
            continue
        if (
            "{" in line
            and line[:7] == '{"log":'
            and "stream" in (fields := read_fields(line) or {})
        ):
            text, stamp = str(fields.get("log", "")), str(fields.get("time"))
            partial = (
                not text.endswith("\n")
                and len(text.encode(errors="replace")) >= _DOCKER_PIECE_BYTES
            )
        elif "T" in line and " std" in line and (cri := _CRI.match(line)):
            text, stamp, partial = line[cri.end() :].rstrip("\r\n"), cri[1], cri[2] == "P"
        else:
            entry = parser.parse(line)
            if entry.batch:
                yield from _records_of(entry)
            else:
                yield entry
            continue
        begun, pieces = (begun + text)[: MAX_LINE_CHARACTERS + 1], pieces + 1
        time = parser.read_time(stamp)
        if not partial:
            yield _timed(parser.parse(begun), time, pieces)
            begun, pieces = "", 0
    if pieces:
        yield _timed(parser.parse(begun), time, pieces)


def _timed(entry: LogEntry, time: float | None, lines: int = 1) -> LogEntry:
    entry.time = entry.time if time is None else time
    entry.lines = lines
    return entry


def _records_of(entry: LogEntry) -> list[LogEntry]:
    records, entry.batch = entry.batch or [], None
    for record in records[1:]:
        record.lines = 0
    return records


def _join(lines: Iterable[LogEntry | str], parser: LineParser) -> Iterator[LogEntry]:
    return chain.from_iterable(_with_levels(run, parser) for run in joined(lines, parser))


def _with_levels(run: list[LogEntry], parser: LineParser) -> list[LogEntry]:
    """Settles the levels that depend on more than an entry's first line."""
    if worded := [entry for entry in run if entry.basis == "words"]:
        with_levels = _writers_with_levels([*parser.latest_entries, *run])
        for entry in worded:
            # Where a log has levels, words make no error. A trace under them does.
            if entry.source in with_levels and not entry.causes:
                entry.level = "warning"
    for entry in run:
        # No error, but gRPC and others report failed calls so, and it may name their cause.
        if entry.causes and entry.level == "info":
            entry.level = "warning"
    parser.latest_entries.extend(run)
    return run


def _writers_with_levels(entries: list[LogEntry]) -> set[str]:
    """Errors alone show no levels, as any program may print "Error: no route"."""
    total = Counter(entry.source for entry in entries if entry.names_level or not entry.status)
    named = Counter(entry.source for entry in entries if entry.names_level)
    calm = {each.source for each in entries if each.names_level and each.level in ("info", "debug")}
    ranked = {each.source for each in entries if each.basis == "collector"}
    return ranked | {source for source in calm if named[source] * _LEVELLED_ONE_IN >= total[source]}
