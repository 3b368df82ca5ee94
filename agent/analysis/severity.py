"""Puts the senders' words for severity in order."""

import re
from collections.abc import Mapping
from functools import lru_cache

_WORDS = (
    r"info(?:rmation(?:al)?)?|none|debug|notice|low|(?:p|sev|s)[45]|提醒|通知",
    r"warn(?:ing)?|minor|medium|moderate|average|ticket|(?:p|sev|s)3|警告|一般",
    r"error|major|high|(?:p|sev|s)2|重要",
    r"crit(?:ical)?|page|urgent|severe|(?:p|sev|s)1|严重",
    r"emergency|disaster|fatal|(?:p|sev|s)0|紧急|灾难",
)
# The labels that senders put it in, the likeliest first.
SEVERITY_LABELS = ("severity", "priority", "level", "urgency")
_WARNING = 1
SEVERE, CRITICAL = 2, 3
# In a title, "high" and "error" are mostly part of the name. Only a tag or a plain word counts.
_IN_A_TITLE = re.compile(
    rf"(?ai)[\[【(]({'|'.join(_WORDS)})[\]】)]|\b(warning|critical|emergency|disaster)\b|(严重|紧急)"
    r"|\b([ps][0-5]) (?=triggered)"
)


def rank_of(severity: str) -> int:
    """Higher is worse. One that is missing or unknown counts as a warning."""
    rank = _known_rank(severity)
    return _WARNING if rank is None else rank


@lru_cache(maxsize=256)
def _known_rank(severity: str) -> int | None:
    word = re.sub(r"[\s_-]", "", severity.casefold())
    return next((n for n, words in enumerate(_WORDS) if re.fullmatch(words, word)), None)


def is_a_severity(word: str) -> bool:
    return _known_rank(word) is not None


def severity_of(labels: Mapping[str, str]) -> str:
    """The first that can be put in order, or else the first that is there."""
    folded = {label.lower(): value for label, value in labels.items()}
    given = [folded[label] for label in SEVERITY_LABELS if folded.get(label)]
    return next(filter(is_a_severity, given), given[0] if given else "")


def severity_in(title: str) -> str:
    found = _IN_A_TITLE.search(title)
    return "".join(found.groups("")) if found else ""
