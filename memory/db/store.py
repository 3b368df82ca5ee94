"""The parts that everything which keeps or reads data needs together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass

from config.settings import Settings
from memory.audit import AuditLog
from memory.audit.witness import Witness
from memory.clock import Clock
from memory.db.database import Database, open_database
from memory.db.installation import redactor_for
from memory.redaction import Redactor


@dataclass(frozen=True)
class Store:
    database: Database
    audit: AuditLog
    redactor: Redactor
    clock: Clock


@asynccontextmanager
async def open_store(
    settings: Settings,
    clock: Clock | None = None,
    *,
    appends: bool = True,
    is_restored: bool = False,
) -> AsyncIterator[Store]:
    """Work that `appends` to the audit log is refused at once if the key does not fit it.

    A database that has lost entries is refused too, unless it `is_restored`.
    """
    clock = clock or Clock()
    redactor = await asyncio.to_thread(redactor_for, settings)
    witness = None if settings.database.url else Witness(settings.data_dir)
    if witness:
        await witness.check_database()
    async with open_database(settings.data_dir, settings.database.url) as database:
        audit = _audit_log(settings, database, redactor, clock)
        if appends:
            await audit.check_key()
        async with witness.following(audit, is_restored) if witness else nullcontext():
            yield Store(database, audit, redactor, clock)


@asynccontextmanager
async def open_audit_log(settings: Settings) -> AsyncIterator[AuditLog]:
    """The log of a database that exists, as it is: an upgrade would write to the evidence."""
    redactor = await asyncio.to_thread(redactor_for, settings)
    database = Database(settings.data_dir, settings.database.url)
    try:
        yield _audit_log(settings, database, redactor, Clock())
    finally:
        await database.close()


def _audit_log(
    settings: Settings, database: Database, redactor: Redactor, clock: Clock
) -> AuditLog:
    key = settings.audit.key
    return AuditLog(database, redactor, clock, key.get_secret_value() if key else None)
