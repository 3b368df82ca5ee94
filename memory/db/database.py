"""The database: the only truth. Opening it brings its format up to date."""

import asyncio
import json
import socket
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import SecretStr
from sqlalchemy import URL, Connection, event, inspect
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from config.errors import ConfigError
from memory.db.database_file import ensure_database_file
from memory.db.errors import StorageError, as_storage_error
from memory.db.private_files import close_to_others
from memory.keys import TERMINAL

if TYPE_CHECKING:
    from memory.db.postgres.server import PostgresPool

__all__ = ["Database", "StorageError", "as_storage_error", "open_database"]

BUSY_TIMEOUT_SECONDS = 15
FILE_NAME = "watchmate.db"
MIGRATIONS = Path(__file__).with_name("migrations")

_LONGEST_QUEUE_SECONDS = 120
_FLUSH_WAIT_MS = 500
_MOST_CONNECTIONS = 15


class Database:
    """SQLite in the data folder or, with a URL, PostgreSQL, which other replicas may share."""

    def __init__(self, data_dir: Path, url: SecretStr | None = None) -> None:
        self.path = data_dir / FILE_NAME
        self.server = _server(url) if url else None
        self.is_shared = self.server is not None
        # For messages. It holds no password.
        self.location = self.server.endpoint.name if self.server else str(self.path)
        self._engine = self.server.readers if self.server else _sqlite_engine(self.path)
        # SQLite's own waiting is a sleep loop; queueing here is quicker and fair.
        self._writer = asyncio.Lock()
        self._not_urgent = asyncio.Lock()
        self._after_commit: list[Callable[[], object]] = []

    @asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        with as_storage_error():
            async with self._engine.connect() as connection:
                yield connection

    @asynccontextmanager
    async def write(self, *, urgent: bool = False) -> AsyncIterator[AsyncConnection]:
        """One transaction at a time, over all processes. Never nest it, and hold none across an
        outside call. An `urgent` one, for which a person waits, passes this process's queue."""
        with as_storage_error():
            async with self.turn(urgent), self._transaction() as connection:
                callbacks = self._after_commit = []
                yield connection
        for callback in callbacks:
            callback()

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Call this inside `write`. The callback runs only if the transaction commits."""
        self._after_commit.append(callback)

    def queue_of(self, platform: str) -> str:
        """What the `platform` column of queued work holds. Any replica can serve a chat platform,
        but a terminal is served by its own host alone."""
        if self.is_shared and platform == TERMINAL:
            return f"{TERMINAL} {socket.gethostname()} {self.path.parent}"
        return platform

    def queues_of(self, platforms: Collection[str]) -> list[str]:
        return list(map(self.queue_of, platforms))

    async def flush_erased(self) -> None:
        """Clears erased text out of SQLite's write-ahead log too, unless a reader is in the way."""
        if not self.is_shared:
            with suppress(StorageError):
                async with self.turn(), self.read() as connection:
                    # Every writer waits meanwhile, and the reader may be a long backup.
                    await connection.exec_driver_sql(f"PRAGMA busy_timeout={_FLUSH_WAIT_MS}")
                    try:
                        await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                    finally:
                        usual = BUSY_TIMEOUT_SECONDS * 1000
                        await connection.exec_driver_sql(f"PRAGMA busy_timeout={usual}")

    async def close(self) -> None:
        await (self.server.close() if self.server else self._engine.dispose())

    @asynccontextmanager
    async def turn(self, urgent: bool = False) -> AsyncIterator[None]:
        """This process's queue of writers, for one that has a connection of its own."""
        async with AsyncExitStack() as held:
            try:
                async with asyncio.timeout(_LONGEST_QUEUE_SECONDS):
                    if not urgent:
                        await held.enter_async_context(self._not_urgent)
                    await held.enter_async_context(self._writer)
            except TimeoutError:
                raise StorageError("too many writes are waiting") from None
            yield

    def _transaction(self) -> AbstractAsyncContextManager[AsyncConnection]:
        return self.server.transaction() if self.server else _sqlite_transaction(self._engine)


@asynccontextmanager
async def open_database(data_dir: Path, url: SecretStr | None = None) -> AsyncIterator[Database]:
    database = await asyncio.to_thread(Database, data_dir, url)
    try:
        try:
            await asyncio.to_thread(_prepare_folder, database)
            async with database.write() as connection:
                await connection.run_sync(_migrate, database.location)
        except (OSError, StorageError) as error:
            if database.is_shared and isinstance(error, StorageError):
                raise
            place = data_dir if database.is_shared else database.path
            raise ConfigError(f"WATCHMATE_DATA_DIR: cannot use {place}: {error}") from None
        yield database
    finally:
        await database.close()


def _prepare_folder(database: Database) -> None:
    if database.is_shared:
        database.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    else:
        ensure_database_file(database.path)
    close_to_others(database.path.parent)


def _server(url: SecretStr) -> "PostgresPool":
    from memory.db.postgres.server import PostgresPool

    return PostgresPool(url.get_secret_value())


def _sqlite_engine(path: Path) -> AsyncEngine:
    engine = create_async_engine(
        URL.create("sqlite+aiosqlite", database=str(path)),
        connect_args={"timeout": BUSY_TIMEOUT_SECONDS},
        # All are kept: each new one starts a thread and reads the schema.
        pool_size=_MOST_CONNECTIONS,
        max_overflow=0,
        pool_use_lifo=True,
        # Only `write` has transactions, and it ends them itself.
        isolation_level="AUTOCOMMIT",
        skip_autocommit_rollback=True,
        json_serializer=partial(json.dumps, ensure_ascii=False),
        hide_parameters=True,
    )
    event.listen(engine.sync_engine, "connect", _configure)
    return engine


@asynccontextmanager
async def _sqlite_transaction(engine: AsyncEngine) -> AsyncIterator[AsyncConnection]:
    """Begun and ended on the driver, which takes two trips to its thread and not five."""
    async with engine.connect() as connection:
        driver: Any = (await connection.get_raw_connection()).driver_connection
        try:
            # A transaction that reads first and writes later fails at once if another wrote.
            await driver.execute("BEGIN IMMEDIATE")
            yield connection
            await driver.commit()
        except BaseException:
            # A statement that is cancelled closes its connection, which undoes the transaction.
            if not connection.invalidated:
                await driver.rollback()
            raise


def _configure(connection: Any, _record: object) -> None:
    cursor = connection.cursor()
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()


def _migrate(connection: Connection, location: str) -> None:
    if _is_current(connection):
        return
    # Imported late, because it is slow and seldom needed.
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError:
        raise ConfigError(f"{location} is from a newer Watchmate. Upgrade.") from None


def _is_current(connection: Connection) -> bool:
    """A migration's file name begins with its revision."""
    latest = max(path.name for path in MIGRATIONS.glob("versions/[0-9]*.py")).partition("_")[0]
    if not inspect(connection).has_table("alembic_version"):
        return False
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() == latest
