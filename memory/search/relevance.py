"""Whether a case is about the same trouble as a query.

Nothing here depends on the other cases, so a lone case is judged like one among thousands, and
an incident does not look less like itself for having happened often.
"""

import math
import re
from collections.abc import Iterable
from functools import cache

from memory.search.terms import is_chinese, words
from memory.search.vocabulary import COMMONPLACE

_COMMONPLACE_WEIGHT = 0.15
# In telling words.
_SHORT_QUERY = 10
_USUAL_SERVICE_NAME = r"[a-z0-9]{1,40}-(?:service|svc)"
# Times, counts and ids differ between two occurrences. Status codes and names like x509 do not.
_LASTING = re.compile(r"\D+\d{0,3}\D*|[45]\d\d")


def without_services(text: str, services: Iterable[str]) -> str:
    """Two incidents are no more alike for having struck the same service."""
    folded = text.casefold()
    spellings = [_USUAL_SERVICE_NAME]
    for name in sorted(services, key=len, reverse=True):
        parts = name.casefold().replace("-", " ").replace("_", " ").split()
        if parts and all(part in folded for part in parts):
            spellings.insert(-1, "[-_ ]?".join(map(re.escape, parts)))
    return re.sub(rf"(?i)(?<![a-z0-9])(?:{'|'.join(spellings)})(?![a-z0-9])", " ", text)


def is_relevant(query: str, case: str, cosine: float | None) -> bool:
    """Both texts come without service names. `cosine` is None where there are no vectors."""
    asked, known = _weights(query), _weights(case)
    asked_total, known_total = sum(asked.values()), sum(known.values())
    if not known or not any(weight > _COMMONPLACE_WEIGHT for weight in asked.values()):
        return False
    shared = sum(weight for word, weight in asked.items() if word in known)
    coverage = shared / asked_total
    # Unlike coverage, this allows for a long case holding many words by chance.
    likeness = shared / math.sqrt(asked_total * known_total)

    if coverage >= 0.8:
        return True
    if shared >= 2 and (likeness >= 0.25 or (coverage >= 0.4 and likeness >= 0.14)):
        return True
    if cosine is None:
        return False
    if asked_total <= _SHORT_QUERY:
        return cosine >= 0.65 or (cosine >= 0.5 and shared >= 1 and likeness >= 0.13)
    # Long technical texts all sound alike to the model, and had every chance to share words.
    if _in_chinese(asked) == _in_chinese(known):
        return cosine >= 0.8
    return cosine >= 0.7 or (cosine >= 0.55 and likeness >= 0.1)


def _in_chinese(weights: dict[str, float]) -> bool:
    return sum(map(is_chinese, weights)) > len(weights) / 4


def _weights(text: str) -> dict[str, float]:
    return {
        word: _weight(word) for word in words(text) if len(word) > 1 and _LASTING.fullmatch(word)
    }


def _weight(word: str) -> float:
    if word in _commonplace():
        return _COMMONPLACE_WEIGHT
    # About every second bigram straddles two words.
    return 0.5 if is_chinese(word) else 1.0


@cache
def _commonplace() -> frozenset[str]:
    return frozenset(words(COMMONPLACE))
