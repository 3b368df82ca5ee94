"""Picks the line that tells the reason, and cuts it to fit a report."""

import re
from collections.abc import Sequence
from datetime import UTC

from agent.analysis.digests import LogPattern
from agent.analysis.logs.cutting import cut_middle
from agent.analysis.logs.failures import failure_in
from agent.analysis.logs.formats import LineParser
from agent.analysis.logs.requests import REQUEST
from agent.analysis.logs.traces import is_frame
from agent.analysis.vocabulary import WORDS

LONGEST_LOG_LINE = 200
# Its id, and in Spring's layout the thread and the logger too.
_PROCESS = re.compile(r"^(?:\[\d+\] |\d+ --- (?:\[[^\]]*\] )+\S+ +: ?)")
_WORD = re.compile(r"[A-Za-z]{2,}|[一-鿿]")


def quoted_line(pattern: LogPattern) -> str:
    """A real line, less its time and level. Of a stack trace, the exception at its root."""
    told = failure_in(pattern)
    lines = _lines_of(pattern)
    if told and (telling := [line for line in lines if told.words in line]):
        return plain_line(telling[0], keeping=told.words)
    return plain_line(next(filter(_says_something, lines), lines[0]))


def plain_line(message: str, keeping: str = "") -> str:
    """One short line, with its end kept, and without the process that wrote it."""
    line = _PROCESS.sub("", " ".join(message.split()))
    short = cut_middle(line, LONGEST_LOG_LINE)
    if keeping in short or keeping not in line:
        return short
    start = line.rfind(" ", 0, max(0, line.index(keeping) - 10)) + 1
    start = max(start, line.index(keeping) - 30)
    return cut_middle("…" + line[start:], LONGEST_LOG_LINE)


def telling_first(patterns: Sequence[LogPattern]) -> list[LogPattern]:
    """Bare statuses, frames and banners go last, and the others keep their order."""

    def lateness(pattern: LogPattern) -> tuple[bool, bool]:
        says_nothing = not any(map(_says_something, _lines_of(pattern)))
        return says_nothing, bool(REQUEST.match(pattern.template))

    return sorted(patterns, key=lateness)


def _lines_of(pattern: LogPattern) -> list[str]:
    """The likeliest to tell the reason first."""
    first, *causes = pattern.example.strip().split("\n")
    # A long JSON entry is kept as its message, and then as it was written.
    causes = [cause for cause in reversed(causes) if not cause.startswith("{")]
    message = LineParser(UTC, written=0).parse(first).message or first
    return [*causes, message, *filter(None, pattern.detail.split("\n")), first]


def _says_something(line: str) -> bool:
    text = _PROCESS.sub("", " ".join(line.split()))
    return bool(_WORD.search(text)) and not (is_frame(text) or WORDS.texts.banner.search(text))
