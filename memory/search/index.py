"""Both indexes over the cases, in memory, and the ranking that fuses them."""

import threading
from collections.abc import Iterable
from itertools import islice

import numpy as np

from memory.cases import Case
from memory.keys import Audience, Record
from memory.search.documents import Document
from memory.search.embedder import Vectors
from memory.search.keywords import KeywordIndex, Scores
from memory.search.relevance import is_relevant, without_services
from memory.search.terms import terms
from memory.search.vectors import VectorIndex

_VECTOR_SHARE = 0.3


class Hit(Record):
    case: Case
    # From 0 to 1.
    score: float
    relevant: bool


class CaseIndex:
    """Blocking, and safe to call from several threads."""

    def __init__(self, services: Iterable[str]) -> None:
        self._lock = threading.Lock()
        self._services = frozenset(services)
        self._slots: dict[str, int] = {}
        self._documents: list[Document] = []
        self._keywords = KeywordIndex()
        self._vectors: VectorIndex | None = None
        self._unembedded: dict[int, Document] = {}

    def __len__(self) -> int:
        return len(self._documents)

    @property
    def backlog(self) -> int:
        return len(self._unembedded)

    def put(self, documents: list[Document]) -> None:
        with self._lock:
            for document in documents:
                slot = self._slots.setdefault(document.case.id, len(self._documents))
                self._documents[slot : slot + 1] = [document]
                self._keywords.remove(slot)
                self._keywords.add(slot, terms(document.text()))
                if self._vectors:
                    self._vectors.remove(slot)
                self._unembedded[slot] = document
                if document.case.service and document.case.service not in self._services:
                    self._services |= {document.case.service}

    def reset_vectors(self, dimensions: int) -> None:
        vectors = VectorIndex(dimensions)
        with self._lock:
            self._vectors, self._unembedded = vectors, dict(enumerate(self._documents))

    def unembedded(self, limit: int) -> dict[Document, list[str]]:
        """Documents that lack vectors, the latest first, with their passages."""
        with self._lock:
            documents = list(islice(reversed(self._unembedded.values()), limit))
        return {document: document.passages() for document in documents}

    def attach(self, embedded: dict[Document, Vectors]) -> None:
        with self._lock:
            for document, vectors in embedded.items():
                slot = self._slots[document.case.id]
                # The case may have changed while it was being embedded.
                if self._vectors and self._unembedded.get(slot) is document:
                    self._vectors.add(slot, vectors)
                    del self._unembedded[slot]

    def without_services(self, text: str) -> str:
        return without_services(text, self._services)

    def search(self, query: str, meaning: Vectors | None, audience: Audience, k: int) -> list[Hit]:
        with self._lock:
            documents = list(self._documents)
            # The root spreads the low range, where even good matches of long queries lie.
            by_words = np.sqrt(self._keywords.scores(terms(query), len(documents)))
            cosines = np.full(len(documents), np.nan)
            if meaning is not None and self._vectors:
                cosines = self._vectors.scores(meaning, len(documents))
        fused = (1 - _VECTOR_SHARE) * by_words + _VECTOR_SHARE * cosines.clip(0, 1)
        cases = [document.case for document in documents]
        scores = np.where(np.isnan(cosines), by_words, fused) * _preference(cases)
        ranked = (
            slot for slot in np.argsort(-scores, kind="stable") if cases[slot].visible_to(audience)
        )
        return [
            Hit(
                case=cases[slot],
                score=round(scores[slot], 4),
                relevant=self._is_relevant(query, documents[slot], cosines[slot]),
            )
            for slot in islice(ranked, max(0, k))
        ]

    def _is_relevant(self, query: str, document: Document, cosine: float) -> bool:
        return document.case.standing != "refuted" and is_relevant(
            self.without_services(query),
            self.without_services(document.trouble()),
            None if np.isnan(cosine) else cosine,
        )


def _preference(cases: list[Case]) -> Scores:
    """Just under 1: enough to settle near ties for verified fixes, then for newer cases."""
    dates, age_rank = np.unique([case.created or 0 for case in cases], return_inverse=True)
    newness = age_rank / max(1, len(dates) - 1)
    verified = np.array([case.fix_verified for case in cases])
    refuted = np.array([case.standing == "refuted" for case in cases])
    return np.where(refuted, 0.5, 0.93 + 0.05 * verified + 0.02 * newness)
