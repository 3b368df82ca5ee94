"""The parts that everything which keeps or reads data needs together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from config.settings import Settings
from memory.audit import AuditLog
from memory.clock import Clock
from memory.database import Database, open_database
from memory.redaction import Redactor, installation_key


@dataclass(frozen=True)
class Store:
    database: Database
    audit: AuditLog
    redactor: Redactor
    clock: Clock


def redactor_for(settings: Settings) -> Redactor:
    return Redactor(installation_key(settings.data_dir), settings.secrets())


@asynccontextmanager
async def open_store(settings: Settings, clock: Clock | None = None) -> AsyncIterator[Store]:
    clock = clock or Clock()
    redactor = await asyncio.to_thread(redactor_for, settings)
    async with open_database(settings.data_dir) as database:
        yield Store(database, AuditLog(database, redactor, clock), redactor, clock)
