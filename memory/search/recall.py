"""Searches past cases. Keywords always work; vectors join in once the model is there."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import numpy as np
import structlog

from config.settings import Settings
from memory.keys import Audience, Record
from memory.search.documents import changed_since
from memory.search.embedder import Embedder, EmbeddingError, Vectors, open_embedder
from memory.search.index import CaseIndex, Hit
from memory.search.passages import passages
from memory.search.vector_cache import VectorCache
from memory.store import Store

__all__ = ["CaseSearch", "Found", "Hit", "open_search"]

log = structlog.get_logger()

QUERY_CHARACTERS = 10_000
FOLLOW_SECONDS = 2
FIRST_RETRY_SECONDS = 30
LAST_RETRY_SECONDS = 900
# Small, because a query waits for the batch before it, and an exit for the thread at work.
_TEXTS_PER_REQUEST = 8
_CASES_PER_STEP = 32


class Found(Record):
    hits: list[Hit]
    # Vectors were wanted, but could not be used for this search.
    keywords_only: bool


class CaseSearch:
    def __init__(self, store: Store, settings: Settings, query_seconds: float) -> None:
        self._store = store
        self._model = settings.memory.embedding_model
        self._cache_folder = settings.data_dir / "search"
        self._query_seconds = query_seconds
        self._index = CaseIndex(
            name
            for label, service in settings.services.items()
            for name in (service.name or label, *service.aliases)
        )
        self._revision = 0
        self._following = asyncio.Lock()
        self._embedding = asyncio.Lock()
        self._embedder: Embedder | None = None
        self._keeper: asyncio.Task[None] | None = None
        self._tried_loading = asyncio.Event()

    @property
    def wants_vectors(self) -> bool:
        return self._model.casefold() != "none"

    @property
    def backlog(self) -> int:
        """How many cases wait to be embedded."""
        return self._index.backlog

    async def count(self) -> int:
        """How many cases there are."""
        await self._follow()
        return len(self._index)

    async def search(self, query: str, audience: Audience, k: int) -> Found:
        """The best `k` cases that the audience may see. It never waits for the model to load."""
        if not await self.count() or not query.strip():
            return Found(hits=[], keywords_only=False)
        query = await asyncio.to_thread(self._store.redactor.redact, query)
        query = query[:QUERY_CHARACTERS]
        meaning = await self._embed_query(query)
        hits = await asyncio.to_thread(self._index.search, query, meaning, audience, k)
        return Found(hits=hits, keywords_only=self.wants_vectors and meaning is None)

    def start_loading(self) -> None:
        """From now on, keeps the model running and the cases embedded, in the background."""
        if self.wants_vectors and self._keeper is None:
            self._keeper = asyncio.create_task(self._keep_model())

    async def ready(self) -> bool:
        """Waits until the model is loaded and every case is embedded. False if it cannot be had."""
        if not self.wants_vectors:
            return False
        self.start_loading()
        await self._tried_loading.wait()
        if self._embedder is None:
            return False
        try:
            await self._embed_missing(self._embedder)
        except EmbeddingError:
            return False
        return True

    async def close(self) -> None:
        if self._keeper:
            self._keeper.cancel()
            await asyncio.wait([self._keeper])
        self._tried_loading.set()

    async def _follow(self) -> None:
        async with self._following:
            documents, revision = await changed_since(self._store.database, self._revision)
            for start in range(0, len(documents), _CASES_PER_STEP):
                await asyncio.to_thread(self._index.put, documents[start : start + _CASES_PER_STEP])
            self._revision = revision

    async def _embed_query(self, query: str) -> Vectors | None:
        if self._embedder is None or self.backlog == len(self._index):
            return None
        texts = passages(self._index.without_services(query), 3) or passages(query, 1)
        try:
            async with asyncio.timeout(self._query_seconds):
                return await self._embedder.embed(texts or [query])
        except (EmbeddingError, TimeoutError):
            return None

    async def _keep_model(self) -> None:
        pause = FIRST_RETRY_SECONDS
        while True:
            try:
                await self._run_model()
            except Exception as error:
                log.warning("the embedding model is unusable", model=self._model, why=str(error))
            self._tried_loading.set()
            await asyncio.sleep(pause)
            pause = min(2 * pause, LAST_RETRY_SECONDS)

    async def _run_model(self) -> None:
        async with open_embedder(self._model) as embedder:
            await asyncio.to_thread(self._index.reset_vectors, embedder.dimensions)
            self._embedder = embedder
            self._tried_loading.set()
            try:
                while True:
                    await self._embed_missing(embedder)
                    await asyncio.sleep(FOLLOW_SECONDS)
            finally:
                self._embedder = None

    async def _embed_missing(self, embedder: Embedder) -> None:
        cache = VectorCache(self._cache_folder, self._model, embedder.dimensions)
        async with self._embedding:
            await embedder.check()
            await self._follow()
            while waiting := await asyncio.to_thread(self._index.unembedded, _CASES_PER_STEP):
                texts = {text for own in waiting.values() for text in own}
                vectors = await _vectors_of(sorted(texts, key=len), embedder, cache)
                embedded = {
                    document: np.stack([vectors[text] for text in own])
                    for document, own in waiting.items()
                }
                await asyncio.to_thread(self._index.attach, embedded)


async def _vectors_of(
    texts: list[str], embedder: Embedder, cache: VectorCache
) -> dict[str, Vectors]:
    vectors = await asyncio.to_thread(cache.get, texts)
    missing = [text for text in texts if text not in vectors]
    for start in range(0, len(missing), _TEXTS_PER_REQUEST):
        batch = missing[start : start + _TEXTS_PER_REQUEST]
        fresh = dict(zip(batch, await embedder.embed(batch), strict=True))
        await asyncio.to_thread(cache.put, fresh)
        vectors |= fresh
    return vectors


@asynccontextmanager
async def open_search(
    store: Store, settings: Settings, *, query_seconds: float = 3
) -> AsyncIterator[CaseSearch]:
    """Loads no model by itself. A query not embedded in `query_seconds` goes by keywords."""
    search = CaseSearch(store, settings, query_seconds)
    try:
        yield search
    finally:
        await search.close()
