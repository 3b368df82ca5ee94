"""The errors that a text, such as a postmortem, quotes, and the series that it names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from agent.analysis.logs.templates import mask
from agent.analysis.metrics import signals
from agent.analysis.vocabulary import WORDS

MOST_CHARACTERS = 60_000
_MOST_SIGNS = 200

_SERIES = re.compile(r"(?<![\w./-])[a-z][a-z0-9]*(?:_[a-zA-Z0-9]+)+(?![\w(:/-]|`? -?\d)")
_QUOTED = re.compile(r'`([^`]{8,400})`|"([^"]{8,400})"|“([^”]{8,400})”')


@dataclass(frozen=True)
class TextSign:
    # The words on its line among which its service may be named.
    lead_in: str
    # A series' name, or else an error's words.
    metric: str = ""
    words: frozenset[str] = frozenset()
    # A series that is named in passing, with no figure.
    is_bare: bool = False


@lru_cache(maxsize=512)
def signs_in(text: str) -> tuple[TextSign, ...]:
    """Those in passing come last."""
    lines = dict.fromkeys(text[:MOST_CHARACTERS].replace("\\_", "_").splitlines())
    signs = (sign for line in lines for sign in _mentioned(line))
    return tuple(sorted(signs, key=lambda sign: sign.is_bare)[:_MOST_SIGNS])


@lru_cache(maxsize=4096)
def words_in(template: str) -> frozenset[str]:
    """Without what varies. A word that was cut short is left out."""
    plain = re.sub(r"<\w*>?|\w*…", " ", template).casefold()
    return frozenset(re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]{2,}", plain))


def _mentioned(line: str) -> Iterator[TextSign]:
    if WORDS.texts.log_line.search(line):
        yield TextSign(line, words=words_in(mask(line)))
        return
    for found in _QUOTED.finditer(line):
        quoted = found[found.lastindex or 0]
        if " " in quoted and WORDS.texts.quoted_error.search(quoted):
            yield TextSign(line[: found.start()], words=words_in(mask(quoted)))
    for name in _SERIES.findall(line):
        if signals.kind_of(name) not in ("other", "traffic"):
            yield TextSign(line, metric=name, is_bare=True)
    for found in WORDS.texts.measured.finditer(line):
        yield TextSign(line[: found.start()], metric=found[0])
