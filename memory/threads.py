"""A chat thread's lock and its checkpointer, which are only ever handed out together."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from weakref import WeakValueDictionary

import aiosqlite
from filelock import FileLock, Timeout
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from config.errors import InputError
from memory.database import BUSY_TIMEOUT_SECONDS, Database, as_storage_error
from memory.keys import Thread

Checkpointer = BaseCheckpointSaver[str]


class ThreadLocks:
    def __init__(self, database: Database) -> None:
        self._path = database.path
        self._locks: WeakValueDictionary[Thread, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def hold(self, thread: Thread) -> AsyncIterator[Checkpointer]:
        lock = self._locks.setdefault(thread, asyncio.Lock())
        with as_storage_error():
            # A connection of its own, so that a cancelled run leaves no transaction open.
            async with lock, aiosqlite.connect(self._path, timeout=BUSY_TIMEOUT_SECONDS) as own:
                yield AsyncSqliteSaver(own)


@contextmanager
def sole_server(data_dir: Path, platform: str) -> Iterator[None]:
    """One process per platform and database. A second would take the first's work for crashed."""
    try:
        lock = FileLock(data_dir / f"{platform}.lock", mode=0o600).acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another Watchmate process is already running ({platform}) from {data_dir}. "
            "Stop it, or set WATCHMATE_DATA_DIR to another folder."
        ) from None
    with lock:
        yield
