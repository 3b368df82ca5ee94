"""Writing files to import, and reading what was stored."""

import io
import json
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import select

from memory.cases.importing.exporter import export_cases
from memory.cases.importing.importer import import_cases
from memory.cases.importing.options import ImportOptions
from memory.cases.record import Case
from memory.cases.rows import from_row
from memory.db.tables.cases import cases
from memory.keys import Person
from memory.search.query import Filters

MARCH = datetime(2026, 3, 1, 10, tzinfo=UTC).timestamp()
REVIEWER = Person(platform="slack", tenant="T1", id="U1")


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def jsonl(*rows):
    return "\n".join(map(json.dumps, rows))


async def load(store, name, content, **options):
    return await import_cases(store, [write(name, content)], UTC, options=ImportOptions(**options))


async def stored(store):
    async with store.database.read() as connection:
        rows = await connection.execute(select(cases))
        return sorted((from_row(Case, row) for row in rows.mappings()), key=lambda case: case.id)


async def exported(store, as_csv=False, **only):
    file = io.StringIO(newline="")
    await export_cases(store, file, Filters(**only), as_csv=as_csv)
    return file.getvalue()


def reasons(remarks):
    return [reason for _, reason in remarks]
