"""BM25 over documents that come, change and go."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

_SATURATION = 1.5
_LENGTH_PENALTY = 0.75


class KeywordIndex:
    """Documents are known by their slot, a small number that is their place in the scores."""

    def __init__(self) -> None:
        self._postings: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._terms: dict[int, list[str]] = {}
        self._lengths: dict[int, int] = {}

    def add(self, slot: int, terms: list[str]) -> None:
        counts = Counter(terms)
        for term, count in counts.items():
            self._postings[term][slot] = count
        self._terms[slot], self._lengths[slot] = list(counts), len(terms)

    def remove(self, slot: int) -> None:
        self._lengths.pop(slot, None)
        for term in self._terms.pop(slot, []):
            del self._postings[term][slot]
            if not self._postings[term]:
                del self._postings[term]

    def scores(self, query: Iterable[str], slots: int) -> Scores:
        """From 0 to 1, which a document full of every term of the query would reach."""
        lengths = np.zeros(slots)
        lengths[list(self._lengths)] = list(self._lengths.values())
        average = max(1.0, lengths.sum() / max(1, len(self._lengths)))
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths / average)
        scores, best_possible = np.zeros(slots), 0.0
        for term in sorted(set(query)):
            posting = self._postings.get(term, {})
            # A term that nothing has counts as a rare one, no more.
            having = max(1, len(posting))
            rarity = math.log((len(self._lengths) + 1) / (having + 0.5))
            where = np.fromiter(posting, int, len(posting))
            counts = np.fromiter(posting.values(), float, len(posting))
            scores[where] += rarity * counts / (counts + damping[where])
            best_possible += rarity
        return scores / best_possible if best_possible > 0 else scores
