"""FAISS over the passages of documents."""

import numpy as np

from memory.search.embedder import Vectors
from memory.search.keywords import Scores


class VectorIndex:
    def __init__(self, dimensions: int) -> None:
        import faiss

        # Every passage carries its document's slot as its id.
        self._index = faiss.IndexIDMap(faiss.IndexFlatIP(dimensions))
        self._slots: set[int] = set()

    def add(self, slot: int, vectors: Vectors) -> None:
        self._index.add_with_ids(vectors, np.full(len(vectors), slot, np.int64))
        self._slots.add(slot)

    def remove(self, slot: int) -> None:
        import faiss

        if slot in self._slots:
            self._index.remove_ids(faiss.IDSelectorRange(slot, slot + 1))
            self._slots.remove(slot)

    def scores(self, query: Vectors, slots: int) -> Scores:
        """Each document's best cosine with any vector of the query; NaN if it has no vectors."""
        _, cosines, found = self._index.range_search(query, -2)
        best = np.full(slots, np.nan)
        np.fmax.at(best, found, cosines.astype(np.float64))
        return best
