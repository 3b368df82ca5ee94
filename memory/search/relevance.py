"""How sure it is that a text is on the subject of a query. `sameness` goes further, for cases.

Nothing here depends on the other texts, so a lone case is judged like one among thousands, and
an incident does not look less like itself for having happened often.
"""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cache

from memory.search.glossary import in_english
from memory.search.terms import is_chinese, words
from memory.search.vocabulary import COMMONPLACE
from memory.service_names import name_pattern, named_in

# Each word of a text, with how much it tells.
WordWeights = dict[str, float]

# A constant, then a factor for each of `signs`. tests/benchmarks/relevance.py fits them.
WITH_MEANING = (-1.01, 2.31, -1.56, -0.51, 0.35, 5.29)
BY_KEYWORDS = (2.65, 2.91, -1.74, -0.78, 0.35)

_COMMONPLACE_WEIGHT = 0.15
_MOST_CHARACTERS = 60_000
# A longer text shares more words by chance, within these bounds.
_LEAST_WORDS, _MOST_WORDS = 20, 200
# With no vectors to back it, one word in common is chance, unless it is all that was asked.
_ENOUGH_WORDS = 1.5
_ALL = 0.85
_USUAL_SERVICE_NAME = re.compile(r"(?i)(?<![a-z0-9])[a-z0-9]{1,40}-(?:service|svc)(?![a-z0-9])")
# Times, counts and ids differ between two occurrences. Status codes and names like x509 do not.
_LASTING = re.compile(r"\D+\d{0,3}\D*|[45]\d\d")


def without_services(text: str, services: Iterable[str]) -> str:
    """Two incidents are no more alike for having struck the same service."""
    for name in named_in(text, services):
        text = name_pattern(name).sub(" ", text)
    return _USUAL_SERVICE_NAME.sub(" ", text)


def weights_of(text: str) -> WordWeights:
    return weights_among(in_order(text))


def weights_among(found: list[str]) -> WordWeights:
    lasting = (word for word in dict.fromkeys(found) if len(word) > 1 and _LASTING.fullmatch(word))
    return {word: _weight(word) for word in lasting}


def in_order(text: str) -> list[str]:
    return words(in_english(text[:_MOST_CHARACTERS]))


def is_telling(weight: float) -> bool:
    return weight > _COMMONPLACE_WEIGHT


def signs(asked: WordWeights, known: WordWeights, cosine: float | None) -> list[float] | None:
    """What speaks for a match. None if nothing does, or if the query names no trouble."""
    if not known or not any(map(is_telling, asked.values())):
        return None
    shared = [asked[word] for word in sorted(known.keys() & asked.keys())]
    enough = min(_ENOUGH_WORDS, sum(filter(is_telling, asked.values())))
    if cosine is None and sum(filter(is_telling, shared)) < enough:
        return None
    return [
        math.log1p(sum(shared)),
        math.log1p(sum(asked.values())),
        math.log(min(max(len(known), _LEAST_WORDS), _MOST_WORDS)),
        float(in_chinese(asked) != in_chinese(known)),
        *([] if cosine is None else [cosine]),
    ]


def chance(found: Sequence[float] | None) -> float:
    """From 0 to 1, for what `signs` gave."""
    if found is None:
        return 0.0
    sure = logistic(BY_KEYWORDS, found)
    if len(found) == len(WITH_MEANING) - 1:
        # A few words sound little like a whole case, even when it holds them all.
        shared, asked = map(math.expm1, found[:2])
        sure = max(logistic(WITH_MEANING, found), sure if shared >= _ALL * asked else 0)
    return sure


def logistic(model: Sequence[float], found: Sequence[float]) -> float:
    constant, *factors = model
    odds = constant + sum(factor * sign for factor, sign in zip(factors, found, strict=False))
    return 0.5 + math.tanh(odds / 2) / 2


def in_chinese(found: Iterable[str]) -> bool:
    each = list(map(is_chinese, found))
    return sum(each) > len(each) / 10


def _weight(word: str) -> float:
    if word in _commonplace():
        return _COMMONPLACE_WEIGHT
    # About every second bigram straddles two words.
    return 0.5 if is_chinese(word) else 1.0


@cache
def _commonplace() -> frozenset[str]:
    return frozenset(words(COMMONPLACE))
