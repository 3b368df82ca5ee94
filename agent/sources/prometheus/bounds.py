"""Refuses PromQL that could strain the server, before it is sent.

It is not parsed: promql-parser rejects some queries that servers run, which would go unchecked.
"""

import re

from agent.sources.protocols import SourceError

LONGEST_QUERY = 2000
LONGEST_RANGE_HOURS = 24
MOST_SUBQUERY_STEPS = 1500

_TEXT = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|#[^\r\n]*""", re.DOTALL)
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800, "y": 31536000}
_PART = r"(\d+)(ms|[smhdwy])"
_NAME = r"(?<![\w:.])[a-zA-Z_:][\w:]*"
_GROUPING = r"\b(?:by|without|on|ignoring|group_left|group_right)\s*\([^)]*\)"
_KEYWORDS = r"and|or|unless|bool|offset|atan2|group_left|group_right|inf|nan"


def check_bounds(query: str) -> None:
    """What is not PromQL at all is left for the server to explain."""
    if not query.strip():
        raise SourceError("the query is empty")
    if len(query) > LONGEST_QUERY:
        raise SourceError(f"the query is longer than {LONGEST_QUERY} characters")
    code = _without_text(query)
    steps = 1.0
    for inside in re.findall(r"\[([^\]]*)\]", code):
        span, colon, resolution = (part.strip() for part in inside.partition(":"))
        if _seconds(span) > LONGEST_RANGE_HOURS * 3600:
            raise SourceError(f"the range [{span}] is longer than {LONGEST_RANGE_HOURS}h")
        if colon:
            # Subqueries may be nested, and then their steps multiply.
            steps *= max(1, _seconds(span) / max(_seconds(resolution or "1m"), 0.001))
    if steps > MOST_SUBQUERY_STEPS:
        raise SourceError(f"its subqueries have more than {MOST_SUBQUERY_STEPS} steps")
    for name, matchers in re.findall(rf"({_NAME})?\s*\{{([^}}]*)\}}", code):
        if not _is_metric(name) and not re.search(r'(?:\w\s*=|^)\s*"x"', matchers):
            raise SourceError(
                'to spare the server, a selector needs a metric name, or a label="value"; '
                "a pattern alone is not enough"
            )


def metrics_in(query: str) -> list[str]:
    code = re.sub(rf"\{{[^}}]*\}}|\[[^\]]*\]|(?i:{_GROUPING})", " ", _without_text(query))
    return [name for name in re.findall(rf"{_NAME}(?![\w:]|\s*\()", code) if _is_metric(name)]


def _is_metric(word: str) -> bool:
    return bool(word) and not re.fullmatch(_KEYWORDS, word, re.IGNORECASE)


def _without_text(query: str) -> str:
    """Comments go, and each string that is not empty becomes "x"."""

    def blank(found: re.Match[str]) -> str:
        return " " if found[0].startswith("#") else '"x"' if len(found[0]) > 2 else '""'

    return _TEXT.sub(blank, query)


def _seconds(duration: str) -> float:
    if not re.fullmatch(rf"(?:{_PART})+", duration):
        raise SourceError("write each range as a plain duration, such as [5m]")
    return sum(float(count) * _UNITS[unit] for count, unit in re.findall(_PART, duration))
