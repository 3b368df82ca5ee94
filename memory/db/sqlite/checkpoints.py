"""LangGraph's SQLite checkpointer, for a file that it shares with other writers.

The library's async one keeps the write lock over rounds of the event loop, and waits for it by
sleeping, so under load it starves the clicks and is starved in turn. Here a write queues with the
process's others, and begins and commits in one trip to a thread.
"""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, contextmanager
from functools import partial
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import WRITES_IDX_MAP, CheckpointTuple
from langgraph.checkpoint.sqlite import SqliteSaver

from memory.db.database import BUSY_TIMEOUT_SECONDS, Database

ResultT = TypeVar("ResultT")

# A checkpoint that a power cut undoes is made again. The audit log's next commit syncs it anyway.
_PRAGMAS = "PRAGMA secure_delete=ON; PRAGMA synchronous=NORMAL"


class _Saver(SqliteSaver):
    def __init__(
        self, connection: sqlite3.Connection, database: Database, thread: ThreadPoolExecutor
    ) -> None:
        super().__init__(connection)
        self._database = database
        self._thread = thread

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        """The library's own commits the half of a write that has failed."""
        with self.conn, closing(self.conn.cursor()) as cursor:
            yield cursor

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await asyncio.wrap_future(self._thread.submit(self.get_tuple, config))

    async def alist(self, *arguments: Any, **options: Any) -> AsyncIterator[CheckpointTuple]:
        listing = self._thread.submit(lambda: list(self.list(*arguments, **options)))
        for saved in await asyncio.wrap_future(listing):
            yield saved

    async def aput(self, *arguments: Any, **options: Any) -> RunnableConfig:
        return await self.write(partial(self.put, *arguments, **options))

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], *rest: Any, **options: Any
    ) -> None:
        """Only a pause or a failure. Nodes run one at a time, so what one gives is in the
        checkpoint that follows at once, and after a crash in between it runs again."""
        if any(channel in WRITES_IDX_MAP for channel, _ in writes):
            await self.write(partial(self.put_writes, config, writes, *rest, **options))

    async def adelete_thread(self, thread_id: str) -> None:
        await self.write(partial(self.delete_thread, thread_id))

    async def write(self, work: Callable[[], ResultT]) -> ResultT:
        async with self._database.turn():
            return await asyncio.wrap_future(self._thread.submit(work))


@asynccontextmanager
async def sqlite_checkpointer(database: Database, *, set_up: bool) -> AsyncIterator[SqliteSaver]:
    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(database.path, timeout=BUSY_TIMEOUT_SECONDS)
        connection.executescript(_PRAGMAS)
        return connection

    def close() -> None:
        if not opening.cancelled() and not opening.exception():
            opening.result().close()

    thread = ThreadPoolExecutor(1, "checkpoints")
    opening = thread.submit(connect)
    try:
        saver = _Saver(await asyncio.wrap_future(opening), database, thread)
        if set_up:
            await saver.write(saver.setup)
        yield saver
    finally:
        # After whatever a cancelled run has left under way.
        closed = thread.submit(close)
        thread.shutdown(wait=False)
        await asyncio.wait([asyncio.wrap_future(closed)])
