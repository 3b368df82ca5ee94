"""The audit log's latest receipt, kept in a file beside SQLite's.

A database that is emptied, deleted or swapped for an older copy cannot show that by itself.
"""

import asyncio
import os
import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import mkstemp

from config.errors import ConfigError, InputError
from memory.audit.log import AuditLog
from memory.audit.verification import Receipt
from memory.db.database import FILE_NAME

WITNESS_NAME = "audit.receipt"
# A busy log has many entries a second, and only the latest receipt counts.
_REST_SECONDS = 0.25


class Witness:
    def __init__(self, data_dir: Path) -> None:
        self.path = data_dir / WITNESS_NAME
        self._database = data_dir / FILE_NAME
        self._latest = ""
        self._written: str | None = None
        self._closing = threading.Event()

    def receipt(self) -> Receipt | None:
        """None before the first entry, or if a power cut has spoilt the file."""
        try:
            return Receipt.parse(self.path.read_text("ascii"))
        except (OSError, UnicodeError, InputError):
            return None

    def is_database_gone(self) -> bool:
        try:
            return self.path.exists() and not self._database.stat().st_size
        except OSError as error:
            return isinstance(error, FileNotFoundError)

    async def missed_in(self, audit: AuditLog) -> Receipt | None:
        """Its receipt, if the log does not hold that entry."""
        receipt = await asyncio.to_thread(self.receipt)
        return receipt if receipt and not await audit.holds(receipt) else None

    async def check_database(self) -> None:
        """Raises `ConfigError`. Call it before opening the database, which would make a new one."""
        if await asyncio.to_thread(self.is_database_gone):
            raise ConfigError(
                f"{self._database} is empty or missing, though Watchmate has kept data there. "
                "Starting afresh would lose the audit log and lift any freeze. Bring back a backup "
                "with `watchmate restore FILE --replace`. To start with nothing, delete "
                f"{WITNESS_NAME} and what is left of {FILE_NAME}."
            )

    @asynccontextmanager
    async def following(self, audit: AuditLog, is_restored: bool) -> AsyncIterator[None]:
        """Raises `ConfigError` if the log has lost its end."""
        if not is_restored and (receipt := await self.missed_in(audit)):
            raise ConfigError(
                f"{self._database} lacks audit entry {receipt.seq}, which it once held: it was "
                "emptied, rewritten or replaced by an older copy. Bring back a backup with "
                "`watchmate restore FILE --replace`, or accept it with `watchmate restore "
                "--in-place`."
            )
        writer = ThreadPoolExecutor(1, "witness")

        def note(receipt: str) -> None:
            self._latest = receipt
            writer.submit(self._write)

        note(await audit.newest_receipt())
        audit.on_receipt = note
        try:
            yield
        finally:
            audit.on_receipt = None
            self._closing.set()
            await asyncio.to_thread(writer.shutdown)

    def _write(self) -> None:
        """An older receipt is still true, so neither a failure nor a race does harm."""
        if (receipt := self._latest) == self._written:
            return
        with suppress(OSError):
            handle, draft = mkstemp(prefix=f".{WITNESS_NAME}-", dir=self.path.parent)
            try:
                with os.fdopen(handle, "w") as file:
                    file.write(receipt)
                Path(draft).replace(self.path)
                self._written = receipt
            finally:
                Path(draft).unlink(missing_ok=True)
        self._closing.wait(_REST_SECONDS)
