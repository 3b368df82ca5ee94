"""What kind of error a pattern of log lines tells of."""

import re
from functools import lru_cache
from typing import Literal

from agent.analysis.digests import LogDigest, LogPattern
from agent.analysis.logs.levels import ERROR_LEVELS
from agent.analysis.logs.requests import REQUEST
from agent.analysis.vocabulary import WORDS

# vocabulary.yaml has the words of each.
ErrorKind = Literal[
    "cannot_connect",
    "timed_out",
    "call_failed",
    "bad_status",
    "relayed",
    "breakage",
    "dying",
    "no_such_name",
    "lookup",
    "own_mistake",
    "exhausted",
    "out_of_memory",
    "shedding",
    "waiting",
    "leak",
    "empty_or_locked",
]

_TIME_AFTER_TIME = 10


def tells_of(pattern: LogPattern, *kinds: ErrorKind) -> bool:
    """Whether it is of any of these kinds."""
    return any(_says(WORDS.errors[kind], pattern.example) for kind in kinds)


def errors_in(digest: LogDigest) -> list[LogPattern]:
    return [pattern for pattern in digest.patterns if pattern.level in ERROR_LEVELS]


def is_complaint(pattern: LogPattern) -> bool:
    if pattern.level != "warning" or not pattern.count:
        return pattern.level in ERROR_LEVELS
    if request := REQUEST.match(pattern.template):
        # A route that has begun to answer "not found" time after time has lost its backend.
        is_lost = request[2] == "404" and pattern.count >= _TIME_AFTER_TIME
        return is_lost and pattern.trend in ("new", "surging")
    return tells_of(pattern, "call_failed")


def is_start(pattern: LogPattern) -> bool:
    return pattern.level not in ERROR_LEVELS and _says(WORDS.texts.started, pattern.template)


def is_breakage(pattern: LogPattern) -> bool:
    return pattern.level == "critical" or tells_of(pattern, "breakage")


@lru_cache(maxsize=65_536)
def _says(wording: re.Pattern[str], text: str) -> bool:
    """Cached, since the ranking is made afresh after every step of an investigation."""
    return bool(wording.search(text))
