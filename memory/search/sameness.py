"""Whether a hit is the same trouble as the query, or only a neighbour of it.

Neighbours share many words too. The same trouble has them in its title, cause and errors, and
stands out from the cases that are about something else. Its own repeats are no rivals to it.
"""

import math
from collections.abc import Container, Mapping, Sequence
from functools import cached_property

from memory.search.documents import Document
from memory.search.index import ScoredCase
from memory.search.question import ParsedQuery
from memory.search.relevance import (
    WordWeights,
    in_chinese,
    in_order,
    logistic,
    weights_among,
    weights_of,
)
from memory.search.terms import is_chinese

# A constant, then a factor for each of `signs`. tests/benchmarks/relevance.py fits them.
SAME_WITH_MEANING = (-7.58, 1.12, 2.16, 0.21, 1.84, 0.4, 2.69, 6.31, 3.49)
SAME_BY_KEYWORDS = (-5.81, 2.23, 2.1, 0.77, 1.24, 0.52, 3.03, 5.42)

# Each hit is held against the best so many, however few were asked for.
FIELD = 8
_RIVALS = 3
_MOST_LEAD = 0.4
# Cases whose headlines are this alike may be one trouble.
_REPEAT = 0.4
_HEADLINE_CHARACTERS = 400


class Candidate:
    """A case that was found, in the words by which it is judged."""

    def __init__(self, question: ParsedQuery, document: Document, scored: ScoredCase) -> None:
        self._question, self.document, self.scored = question, document, scored

    @cached_property
    def known(self) -> WordWeights:
        return weights_among(self._told)

    @cached_property
    def title(self) -> WordWeights:
        return self._weights(self.document.case.title)

    @cached_property
    def headline(self) -> WordWeights:
        """What the case is about, as against what it mentions."""
        case = self.document.case
        starts = (text[:_HEADLINE_CHARACTERS] for text in (case.root_cause, case.body))
        return self._weights("\n".join([case.title, *case.signatures, *starts]))

    def has_together(self, words: set[str]) -> bool:
        """All of them, with few others in between."""
        told = self._told
        starts = (at for at, word in enumerate(told) if word in words)
        return any(words.issubset(told[at : at + 2 * len(words)]) for at in starts)

    def is_rival_of(self, other: "Candidate") -> bool:
        case = self.document.case
        if self is other or case.kind == "fact" or case.standing == "refuted":
            return False
        shared = sum(weight for word, weight in self.headline.items() if word in other.headline)
        sizes = sum(self.headline.values()) * sum(other.headline.values())
        return shared < _REPEAT * math.sqrt(sizes)

    @cached_property
    def _told(self) -> list[str]:
        return in_order(self._question.without_services(self.document.trouble()))

    def _weights(self, text: str) -> WordWeights:
        return weights_of(self._question.without_services(text))


def signs(
    asked: WordWeights, rarity: Mapping[str, float], own: Candidate, field: Sequence[Candidate]
) -> list[float]:
    """What speaks for the same trouble. The cosine comes last, where there is one."""
    # Chinese that the glossary lacks cannot be in an English case, so it is not missed there.
    may_hold_chinese = in_chinese(own.known)
    worth = {
        word: weight * rarity[word]
        for word, weight in asked.items()
        if may_hold_chinese or not is_chinese(word)
    }

    def among(words: Container[str]) -> float:
        return sum(weight for word, weight in worth.items() if word in words)

    rivals = [each for each in field[:FIELD] if each.is_rival_of(own)][:_RIVALS]
    its_alone = {w for w in worth if w in own.known and not any(w in r.known for r in rivals)}
    of_the_title = sum(weight for word, weight in own.title.items() if word in asked)
    strength, cosine = own.scored.strength, own.scored.cosine
    usual = sum(each.scored.strength for each in rivals) / _RIVALS
    return [
        _share(among(own.headline), among(worth)),
        math.log1p(among(own.title)),
        _share(of_the_title, sum(own.title.values())),
        _share(among(own.known), among(worth)),
        math.log1p(among(its_alone)),
        strength,
        min(_MOST_LEAD, _share(strength - usual, strength)),
        *([] if cosine is None else [cosine]),
    ]


def chance(found: Sequence[float]) -> float:
    """From 0 to 1, for what `signs` gave."""
    has_cosine = len(found) == len(SAME_WITH_MEANING) - 1
    return logistic(SAME_WITH_MEANING if has_cosine else SAME_BY_KEYWORDS, found)


def _share(part: float, whole: float) -> float:
    return part / whole if whole > 0 else 0.0
