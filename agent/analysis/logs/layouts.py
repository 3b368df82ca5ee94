"""Where a plain line has its time, level and message. Worked out once for each shape of line."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import cast

from agent.analysis.digests import Level
from agent.analysis.logs.fields import by_role, may_be_fields, read_fields
from agent.analysis.logs.levels import SEVERITY, level_by_words, take_level
from agent.analysis.logs.requests import find_request, spans_of
from agent.analysis.logs.shapes import (
    CACHED_SHAPES,
    DIGITS_TO_ONE,
    KEY_CHARACTERS,
    key_of_shape,
    without_ids,
)
from agent.analysis.logs.stamps import CLOCK_ALONE, STAMP
from agent.analysis.logs.table import Format, Matcher, of_kind
from agent.analysis.logs.traces import EXCEPTION, PYTHON_START, trace_behind_header
from config.log_formats import Meaning

_CACHED_CHARACTERS = 1000
_FORMATS = Matcher(of_kind("prefix", "line"))
# A prefix that no row describes: a time, a few words, or both, before a line of a known kind.
_ANY_PREFIX = Format("any", "prefix")
_PREFIX_WORDS = 4
_WORD = re.compile(r"\S{1,200}+[ \t]++")
# A shape does not show whether these are a Unix time and a year, or some other number.
_DOUBTFUL_TIME = re.compile(
    r"(?:^|[ \[【])1{10}(?:(?:111){1,3}|\.1+)?[\s\]|,:]"
    r"|[A-Za-z] +11?,? 11?:11:11\S*+(?: \S++){0,2}? 1111\b"
)


@dataclass(slots=True)
class Layout:
    # The message is `line[lead] + line[start:]`, since its time may stand inside it.
    lead: slice | None
    start: int
    level: Level = "info"
    meaning: Meaning | None = None
    # The digits decide the level, as in "GET / 503" and "0 failed".
    needs_reading: bool = False
    indented: bool = False
    time: slice | None = None
    names_time: bool = False
    # The row that fits, and where each of its groups lies in the line. Without a row, where the
    # parts of a request lie in the message.
    format: Format | None = None
    spans: dict[str, slice] | None = None
    trace_at: int = 0
    # The message's `chatter_key`, if the shape settles it.
    key: Hashable = None


# A dict, since `lru_cache` is too slow for every line. None where a shape does not settle it.
_BY_SHAPE: dict[bytes, Layout | None] = {}
# Many shapes have equal layouts. Shared, they stay in the processor's cache.
_SHARED: dict[tuple[Hashable, int], Layout] = {}


def layout_of(line: str) -> Layout:
    if len(line) > _CACHED_CHARACTERS:
        return find_layout(line)
    # Most lines have no id, and then this is their shape already.
    shape = line.encode("utf-8", "replace").translate(DIGITS_TO_ONE)
    if layout := _BY_SHAPE.get(shape) or _BY_SHAPE.get(shape := without_ids(shape)):
        return layout
    if shape not in _BY_SHAPE:
        if len(_BY_SHAPE) >= CACHED_SHAPES:
            _BY_SHAPE.clear()
            _SHARED.clear()
        _BY_SHAPE[shape] = _layout_of_shape(shape)
    return _BY_SHAPE[shape] or find_layout(line)


def is_listed(line: str) -> bool:
    return layout_of(line).format not in (None, _ANY_PREFIX)


def _layout_of_shape(shape: bytes) -> Layout | None:
    line = shape.decode()
    layout = find_layout(line)
    is_guessed = layout.time and layout.format in (None, _ANY_PREFIX) and line[4:5] != "-"
    if is_guessed and _DOUBTFUL_TIME.search(line, 0, layout.start + 5):
        return None
    if layout.format is None:
        message = (line[layout.lead] if layout.lead else "") + line[layout.start :]
        layout.key = key_of_shape(message[:KEY_CHARACTERS].encode())
    shared = _SHARED.setdefault((layout.key, layout.start), layout)
    return shared if shared == layout else layout


def find_layout(line: str) -> Layout:
    if found := _FORMATS.match(line):
        return layout_by_format(line, *found)
    if stamp := STAMP.match(line):
        lead, start = stamp.end(1), stamp.end()
        start += line.startswith((" ", "\t"), start)
    else:
        clock = CLOCK_ALONE.match(line)
        lead, start = 0, clock.end() + 1 if clock else 0
    layout = _plain(line, lead, start)
    is_settled = layout.indented or (stamp and layout.meaning and layout.start > start)
    if not is_settled and (inner := _inner_line(line, start, layout, is_stamped=bool(stamp))):
        layout = Layout(None, inner, format=_ANY_PREFIX)
    layout.time, layout.names_time = slice(*stamp.span(2)) if stamp else None, start > 0
    return layout


def layout_by_format(line: str, row: Format, found: re.Match[str]) -> Layout:
    spans, start = spans_of(found), found.end()
    layout = Layout(None, start, format=row, spans=spans, time=spans.get("time"))
    if row.kind == "prefix":
        return layout
    if not layout.time and (stamp := STAMP.match(line)):
        layout.time = slice(*stamp.span(2))
    layout.names_time = layout.time is not None
    if "level" in spans and "message" not in spans and start:
        layout.trace_at = trace_behind_header(line, start)
    return layout


def _inner_line(line: str, start: int, outer: Layout, is_stamped: bool) -> int:
    """Where a line of a known kind begins behind a prefix, or 0."""
    if outer.lead and take_level(line[: outer.lead.stop])[0]:
        return 0
    if start:
        body = line[start:]
        if _FORMATS.match(body) or may_be_fields(body) or _after_own_time(body):
            return start
    if is_stamped and outer.meaning and "{" not in line:
        return 0
    place = start
    for _ in range(_PREFIX_WORDS):
        word = _WORD.match(line, place)
        if not word or take_level(line[start : word.end()])[0]:
            break
        if _is_known(line[(place := word.end()) :]):
            return place
    return 0


def _is_known(text: str) -> bool:
    """Beyond doubt a line in its own right, and not a part of a message."""
    if found := _FORMATS.match(text):
        return "time" in found[1].re.groupindex
    if text[:1] == "{" or text.startswith(("time=", "ts=", "level=", "t=")):
        parts, meaning, _ = by_role(read_fields(text) or {}, ())
        return bool(meaning and "message" in parts) or parts.keys() >= {"time", "status"}
    return bool((end := _after_own_time(text)) and take_level(text[end:])[0])


def _after_own_time(text: str) -> int:
    """A bare number is too often something else."""
    stamp = STAMP.match(text)
    return stamp.end() if stamp and not (stamp[1] or stamp[2][:10].isdecimal()) else 0


def _plain(line: str, lead: int, start: int) -> Layout:
    body = line[:lead] + line[start:]
    message = body.lstrip()
    layout = Layout(None, 0, "error", indented=body.startswith(("\t", "  ")) or line[:1] == " ")
    if not (message.startswith(PYTHON_START) or EXCEPTION.match(message)):
        meaning, rest, after = take_level(message)
        is_level = meaning in SEVERITY
        layout.level = cast(Level, meaning) if is_level else level_by_words(rest)
        if is_level and after and SEVERITY[layout.level] > 1:
            layout.trace_at = trace_behind_header(
                line, max(start, len(line) - len(message) + after)
            )
        message = rest or message
        layout.meaning, layout.spans = meaning, find_request(message)
        layout.needs_reading = bool(
            layout.spans or (not is_level and (meaning or layout.level != "info"))
        )
    skipped = len(body) - len(message)
    layout.lead = slice(skipped, lead) if lead else None
    layout.start = start + max(0, skipped - lead)
    return layout
