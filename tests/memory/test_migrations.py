import importlib
import pkgutil

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import memory.tables
from memory.tables.base import metadata


async def test_the_migrations_build_exactly_the_declared_tables(store):
    for module in pkgutil.iter_modules(memory.tables.__path__, "memory.tables."):
        importlib.import_module(module.name)

    async with store.database.read() as connection:
        differences = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )

    assert differences == []
