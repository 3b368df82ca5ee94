"""A restore never lifts a freeze. Where it cannot tell whether there was one, it freezes."""

import asyncio
from typing import Any

from sqlalchemy import select

from config.settings import Settings
from memory.audit import BOT, Entry, Receipt
from memory.audit.witness import Witness
from memory.backup.archive import Manifest
from memory.clock import Clock
from memory.database import FILE_NAME, Database
from memory.errors import StorageError
from memory.store import Store, open_audit_log
from memory.tables.actions import FREEZE, switches

# A row of `switches`.
Freeze = dict[str, Any]


def precaution() -> Freeze:
    return {"name": FREEZE, "person": BOT, "at": Clock().now()}


async def freeze_to_keep(settings: Settings, manifest: Manifest) -> Freeze | None:
    """None only if the data that is there goes on from the backup, is whole, and has no freeze."""
    path, witness = settings.data_dir / FILE_NAME, Witness(settings.data_dir)
    if not await asyncio.to_thread(lambda: path.is_file() and path.stat().st_size > 0):
        return precaution()
    try:
        if freeze := await _freeze_in(Database(settings.data_dir)):
            return freeze
        async with open_audit_log(settings) as audit:
            goes_on = await audit.holds(Receipt(manifest.audit_entries, manifest.audit_head))
            return None if goes_on and not await witness.missed_in(audit) else precaution()
    except StorageError:
        return precaution()


async def keep_freeze(store: Store, freeze: Freeze | None) -> bool:
    """Whether actions are frozen now, by this or by the restored data's own."""
    async with store.database.write() as connection:
        if await connection.scalar(select(switches.c.name).filter_by(name=FREEZE)):
            return True
        if freeze:
            await connection.execute(switches.insert().values(freeze))
            await store.audit.append(connection, Entry("frozen", data={"by": freeze["person"]}))
    return freeze is not None


async def _freeze_in(database: Database) -> Freeze | None:
    try:
        async with database.read() as connection:
            row = (await connection.execute(select(switches).filter_by(name=FREEZE))).first()
        return row._asdict() if row else None
    finally:
        await database.close()
