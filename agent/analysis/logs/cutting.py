"""Two ways to make text shorter: one for before redaction, one for after."""

import re

_WORD = re.compile(r"[^\s\"',，。]*+")


def cut_between_words(text: str, limit: int) -> str:
    """For text not yet redacted: half a token would no longer look like a secret."""
    if len(text) <= limit:
        return text
    return _WORD.sub("", text[:limit][::-1], count=1)[::-1] + " …"


def shorten(redacted: str, limit: int) -> str:
    return redacted if len(redacted) <= limit else redacted[: limit - 1] + "…"
