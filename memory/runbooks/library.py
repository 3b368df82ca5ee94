"""The runbooks as the rest of the program sees them."""

import asyncio
from contextlib import suppress

import structlog

from config.settings import Settings
from memory.db.store import Store
from memory.runbooks.index import RunbookHit, RunbookIndex
from memory.runbooks.page_store import PageStore
from memory.runbooks.pages import Page
from memory.runbooks.syncing import Folders
from memory.search.embedder import Vectors
from memory.search.passages import passages
from memory.search.recall import CaseSearch

log = structlog.get_logger()

QUERY_CHARACTERS = 4000
_PASSAGES_PER_STEP = 32


class Runbooks:
    def __init__(self, store: Store, settings: Settings, search: CaseSearch) -> None:
        self._store, self._meaning = store, search.meaning
        self._sync_seconds = settings.runbooks.sync_seconds
        self._threshold = settings.memory.threshold
        self._page_store = PageStore(store)
        self.folders = Folders(self._page_store, store.redactor, settings.runbooks.folders)
        self._index = RunbookIndex([])
        self._versions: dict[str, str] = {}
        self._space: str | None = None
        self._vectors: dict[str, Vectors] = {}
        self._following, self._embedding = asyncio.Lock(), asyncio.Lock()
        self._changed = asyncio.Event()
        # Passages that wait for their vectors.
        self.backlog = 0

    @property
    def wants_vectors(self) -> bool:
        return self._meaning.wanted

    async def search(self, query: str, k: int, environment: str | None = None) -> list[RunbookHit]:
        """The best `k` pages. It waits for no folder, and for no model to load."""
        index = await self._current()
        if not index.pages or not query.strip():
            return []
        query = (await asyncio.to_thread(self._store.redactor.redact, query))[:QUERY_CHARACTERS]
        return await asyncio.to_thread(
            index.search, query, await self._cosines(index, query, environment), k, self._threshold
        )

    async def ready(self) -> bool:
        """Waits for the model, and until every page has its vectors. False if they cannot."""
        if not await self._meaning.loaded():
            return False
        async with self._embedding:
            index, space = await self._current(), self._meaning.space
            if space != self._space:
                self._space, self._vectors = space, {}
            missing = sorted(set(index.passages) - self._vectors.keys(), key=len)
            for start in range(0, len(missing), _PASSAGES_PER_STEP):
                self.backlog = len(missing) - start
                texts = missing[start : start + _PASSAGES_PER_STEP]
                vectors = await self._meaning.passages(texts)
                if vectors is None or self._meaning.space != space:
                    return False
                self._vectors |= zip(texts, vectors, strict=True)
            self.backlog = 0
            self._vectors = {text: self._vectors[text] for text in index.passages}
            index.attach(space, self._vectors)
        return True

    async def for_alert(self, name: str, link: str | None) -> RunbookHit | None:
        """The page that the link leads to, or else the page or section of that name."""
        return (await self._current()).for_alert(name, link)

    async def named_in(self, text: str) -> list[RunbookHit]:
        """The pages that a text links to, and those of the alerts that it names."""
        index = await self._current()
        return (
            await asyncio.to_thread(index.named_in, text[:QUERY_CHARACTERS]) if index.pages else []
        )

    async def get(self, id: str) -> Page | None:
        if "\0" in id:
            return None
        return next(
            iter(await self._page_store.pages(id=id.encode(errors="replace").decode())), None
        )

    async def pages(self) -> list[Page]:
        return list((await self._current()).pages)

    async def keep_in_sync(self) -> None:
        """Side by side, since the model may take minutes to download."""
        await asyncio.gather(self._keep_pages(), self._keep_vectors())

    async def _keep_vectors(self) -> None:
        while self.wants_vectors:
            self._changed.clear()
            try:
                await self.ready()
            except Exception as error:
                log.warning("the runbooks could not be embedded", why=str(error))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), self._sync_seconds)

    async def _keep_pages(self) -> None:
        while True:
            try:
                await self.folders.sync(drop_unlisted=True)
                await self._current()
            except Exception as error:
                log.warning("the runbooks could not be brought up to date", why=str(error))
            await asyncio.sleep(self._sync_seconds)

    async def _current(self) -> RunbookIndex:
        async with self._following:
            versions = await self._page_store.versions()
            if versions != self._versions:
                pages = await self._page_store.pages()
                self._index = await asyncio.to_thread(RunbookIndex, pages, self._index)
                self._versions = versions
                self._changed.set()
            return self._index

    async def _cosines(
        self, index: RunbookIndex, query: str, environment: str | None
    ) -> Vectors | None:
        """Of each of the index's passages with the query."""
        if index.vectors is None:
            return None
        asked = await self._meaning.query(passages(query, 1), environment)
        space, vectors = index.vectors
        if asked is None or space != self._meaning.space:
            return None
        return self._meaning.calibrated(vectors @ asked[0])
