"""Turns text into search terms: word stems, parts of identifiers and Chinese bigrams."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise

from memory.search.vocabulary import CHINESE_FILLER, FILLER, SYNONYMS

_HAN = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"([{_HAN}]+)|[^\W_{_HAN}]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_IDENTIFIER = re.compile(r"[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ions?|ings?|ie[sd]|e[sd]?|y|(?<!s)s)$|(?<=\d{3})s$")
_QUALIFIERS = frozenset(["all", "any", "some", "no", "not", "many", "too"])


def terms(text: str) -> list[str]:
    """The words, and each identifier also as a whole, because an exact match says more."""
    text = unicodedata.normalize("NFKC", text)
    compounds = [
        name.lower()
        for name in _IDENTIFIER.findall(text)
        if not name.isalnum() or _HUMP.search(name)
    ]
    return words(text) + [_stem(name) for name in compounds]


def words(text: str) -> list[str]:
    text = _HUMP.sub(" ", unicodedata.normalize("NFKC", text)).casefold().replace("_", " ")
    found = []
    for token in _TOKEN.finditer(_rewording().sub(_reword, text)):
        if run := token[1]:
            found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        elif len(token[0]) > 1 and (stem := _stem(token[0])) not in _filler():
            found.append(stem)
    return found


def joined(name: str) -> list[str]:
    """Each two neighbouring words as one term: KubeStatefulSetDown is about a StatefulSet."""
    return [_stem(one + other) for one, other in pairwise(_as_written(name))]


def qualifiers(text: str) -> list[str]:
    """Small words that are noise in prose, but tell one alert's name from the next."""
    return [word for word in _as_written(text) if word in _QUALIFIERS]


def _as_written(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", _HUMP.sub(" ", text).casefold())


def reworded(text: str) -> list[tuple[int, int]]:
    """Where the text has another way to say a usual word."""
    lowered = "".join(letter.lower()[0] for letter in text)  # keeps every position
    return [match.span() for match in _rewording().finditer(lowered)]


def is_chinese(term: str) -> bool:
    return "\u3040" <= term[0] <= "\u9fff"


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return _ENDING.sub("", word)


@cache
def _filler() -> frozenset[str]:
    return frozenset(_stem(word) for word in FILLER.split())


@cache
def _usual_wording() -> dict[str, str]:
    usual = {way: word for word, ways in SYNONYMS.items() for way in ways.split(", ")}
    return usual | dict.fromkeys(CHINESE_FILLER.split(), "")


@cache
def _rewording() -> re.Pattern[str]:
    ways = sorted(_usual_wording(), key=len, reverse=True)
    english = "|".join(way for way in ways if way.isascii())
    chinese = "|".join(way for way in ways if not way.isascii())
    return re.compile(rf"\b(?:{english})\b|(?=[{_HAN}])(?:{chinese})", re.ASCII)


def _reword(match: re.Match[str]) -> str:
    return f" {_usual_wording()[match[0]]} "
