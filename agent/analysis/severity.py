"""Puts the senders' words for severity in order."""

import re
from functools import lru_cache

_WORDS = (
    r"info(?:rmation(?:al)?)?|none|debug|notice|low|(?:p|sev|s)[45]|提醒|通知",
    r"warn(?:ing)?|minor|medium|moderate|average|ticket|(?:p|sev|s)3|警告|一般",
    r"error|major|high|(?:p|sev|s)2|重要",
    r"crit(?:ical)?|page|urgent|severe|(?:p|sev|s)1|严重",
    r"emergency|disaster|fatal|(?:p|sev|s)0|紧急|灾难",
)
_WARNING = 1
SEVERE = 2
# In a title, "high" and "error" are mostly part of the name. Only a tag or a plain word counts.
_IN_A_TITLE = re.compile(
    rf"(?ai)[\[【(]({'|'.join(_WORDS)})[\]】)]|\b(warning|critical|emergency|disaster)\b|(严重|紧急)"
    r"|\b([ps][0-5]) (?=triggered)"
)


@lru_cache(maxsize=256)
def rank_of(severity: str) -> int:
    """Higher is worse. One that is missing or unknown counts as a warning."""
    word = re.sub(r"[\s_-]", "", severity.casefold())
    return next((n for n, words in enumerate(_WORDS) if re.fullmatch(words, word)), _WARNING)


def severity_in(title: str) -> str:
    found = _IN_A_TITLE.search(title)
    return "".join(found.groups("")) if found else ""
