"""Knows the usual failures by their log lines, from the rows of failures.yaml."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from agent.analysis.digests import LogPattern
from agent.analysis.fixes import Need
from agent.analysis.logs.requests import REQUEST
from agent.analysis.logs.traces import is_frame
from agent.analysis.vocabulary import WORDS
from config.tables import read_table
from memory.wording import Translations, message

# Or "FileNotFound" would hold ENOTFOUND. A word may be a part of a name in camel case.
_WORD_START = r"(?-i:(?<![A-Za-z])|(?![A-Za-z])|(?<=[a-z])(?=[A-Z]))"


@dataclass(frozen=True)
class Failure:
    """A row of the table, which explains its fields."""

    kind: str
    words: tuple[str, ...]
    lies_with: Literal["own", "peer", "store", "dns"] = "own"
    any_level: bool = False
    needs_call: bool = False
    by_change: bool = False
    by_load: bool = False
    by_batch: bool = False
    is_cleared_by_restart: bool = False
    is_symptom: bool = False
    value: str | None = None
    is_edited: bool = False
    need: Need | None = None
    # Its sentence is about a call that the logger made.
    is_of_a_call: bool = False

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(f"{_WORD_START}(?:{'|'.join(self.words)})", re.IGNORECASE)


@dataclass(frozen=True)
class Told:
    failure: Failure
    # The line of the entry that tells of it, and the words in that line.
    line: str
    words: str

    @property
    def value(self) -> str | None:
        """From the telling words, or else the nearest after them, or before."""
        if self.failure.value is None:
            return None
        before, words, after = self.line.partition(self.words)
        found = [
            *re.findall(self.failure.value, words + after)[:1],
            *re.findall(self.failure.value, before)[-1:],
        ]
        return next(iter(found), None)


def failure_in(pattern: LogPattern) -> Told | None:
    if request := REQUEST.match(pattern.template):
        # All but the status is whatever a visitor has typed.
        return _told(f"GET / {request[2]}", "")
    return _told(pattern.example, pattern.detail)


@lru_cache(maxsize=16_384)
def _told(example: str, detail: str) -> Told | None:
    """The innermost exception comes last in an example, and is the likeliest to tell."""
    lines = [*reversed(example.split("\n")), *detail.split("\n")]
    # The names in a programming error, such as RateLimit, say nothing of what went wrong.
    lines = [x for x in lines if x and not (is_frame(x) or WORDS.errors["bug"].search(x))]
    is_of_a_call = bool(
        WORDS.errors["outgoing"].search(example) or WORDS.hosts.vendor.search(example)
    )
    for failure in (each for each in FAILURES if is_of_a_call or not each.needs_call):
        for line in lines:
            if found := failure.pattern.search(line):
                return Told(failure, line, found[0])
    return None


def _load() -> list[Failure]:
    failures = []
    for kind, row in read_table(__package__, "failures.yaml").items():
        worded: dict[str, Translations] = {
            part: row.pop(part) for part in ("says", "fix", "fix_with") if part in row
        }
        for part, translations in worded.items():
            message(f"failure.{kind}.{part}", **translations)
        row["words"] = tuple(row["words"])
        failures.append(Failure(kind, **row, is_of_a_call="{peer}" in worded["says"]["en"]))
    return failures


FAILURES = _load()
