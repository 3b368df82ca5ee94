"""FAISS over the passages of documents."""

from collections.abc import Mapping

import numpy as np

from memory.search.embedder import Vectors
from memory.search.keywords import Scores

_NOBODY = -1


def gist(vectors: Vectors) -> Vectors:
    """One unit vector for the passages of a text."""
    total: Vectors = vectors.sum(axis=0)
    return total / max(1e-9, float(np.linalg.norm(total)))


class VectorIndex:
    """Exact, since a filter may admit only documents that are far down the ranking."""

    def __init__(self, dimensions: int) -> None:
        import faiss

        # Half precision would save memory, but FAISS scans it whole fifteen times slower.
        self._index = faiss.IndexFlatIP(dimensions)
        # For each row, its document's slot.
        self._owners = np.empty(0, np.int32)

    def put(self, documents: Mapping[int, Vectors]) -> None:
        if documents:
            self.remove(list(documents))
            self._index.add(np.concatenate(list(documents.values()), dtype=np.float32))
            owners = np.repeat(list(documents), [len(each) for each in documents.values()])
            self._owners = np.concatenate([self._owners, owners], dtype=np.int32)

    def remove(self, slots: list[int]) -> None:
        """Taking rows out moves all the others, so they are disowned until there are many."""
        self._owners[np.isin(self._owners, slots)] = _NOBODY
        unowned = np.flatnonzero(self._owners == _NOBODY)
        if len(unowned) > len(self._owners) / 4:
            self._index.remove_ids(unowned)  # type: ignore[arg-type]
            self._owners = np.delete(self._owners, unowned)

    def scores(self, query: Vectors, slots: int) -> Scores:
        """Each document's best cosine with the query; NaN if it has no vectors."""
        _, cosines, rows = self._index.range_search(query[np.newaxis].astype(np.float32), -2)
        # The spare place at the end takes the rows of nobody.
        best = np.full(slots + 1, -np.inf, np.float32)
        np.maximum.at(best, self._owners[rows], cosines)
        return np.where(np.isinf(best), np.nan, best)[:-1].astype(np.float64)
