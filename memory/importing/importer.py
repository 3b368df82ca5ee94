"""Imports files as cases. Repeating an import changes only what has changed in the files."""

import asyncio
import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import Any

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from memory.audit import BOT, Entry
from memory.case_rows import advance, from_row, to_row
from memory.cases import Case
from memory.importing.dates import parse_time
from memory.importing.files import find_files, read_rows
from memory.importing.rows import FIELDS, Row
from memory.keys import Origin, Person
from memory.redaction import Redactor
from memory.store import Store
from memory.tables.cases import cases

IMPORTED = Origin(channel="import", visibility="public")
MAX_CASE_CHARACTERS = 500_000
MAX_ID_CHARACTERS = 300
_TITLE_CHARACTERS = 120
_IDS_PER_QUERY = 500
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class Place:
    file: str
    line: int | None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}, line {self.line}"


@dataclass
class ImportReport:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: list[tuple[Place, str]] = field(default_factory=list)
    ignored_fields: set[str] = field(default_factory=set)

    def counts(self) -> dict[str, int]:
        return {"added": self.added, "updated": self.updated, "unchanged": self.unchanged}


async def import_cases(
    store: Store, paths: Sequence[Path], zone: tzinfo, actor: Person | str = BOT
) -> ImportReport:
    """Keeps the good rows, in one transaction with the audit entry, and reports the others."""
    report = ImportReport()
    found = await asyncio.to_thread(_read_cases, paths, store.redactor, zone, report)
    async with store.database.write() as connection:
        revision = await advance(connection, "revision")
        for start in range(0, len(found), _IDS_PER_QUERY):
            await _save(connection, found[start : start + _IDS_PER_QUERY], revision, report)
        data = {**report.counts(), "rejected": len(report.rejected)}
        entry = Entry("cases_imported", actor, data=data, text="\n".join(map(_shown, paths)))
        await store.audit.append(connection, entry)
    return report


def _read_cases(
    paths: Sequence[Path], redactor: Redactor, zone: tzinfo, report: ImportReport
) -> list[tuple[Place, Case]]:
    found: dict[str, tuple[Place, Case]] = {}
    for file in find_files(paths):
        for row in read_rows(file):
            place = Place(_shown(file), row.line)
            if not isinstance(row, Row):
                report.rejected.append((place, row.reason))
                continue
            report.ignored_fields |= {_text(name, name) for name in row.fields} - {*FIELDS, ""}
            try:
                case = _to_case(row.fields, redactor, zone)
            except ValueError as error:
                report.rejected.append((place, str(error)))
                continue
            first_place, first = found.setdefault(case.id, (place, case))
            if first != case:
                report.rejected.append((place, f"the id {case.id} is taken by {first_place}"))
            elif first is not case:
                report.unchanged += 1
    return list(found.values())


def _to_case(fields: dict[str, Any], redactor: Redactor, zone: tzinfo) -> Case:
    texts = {name: _text(name, fields.get(name)) for name in FIELDS}
    if sum(map(len, texts.values())) > MAX_CASE_CHARACTERS:
        raise ValueError(f"longer than {MAX_CASE_CHARACTERS:,} characters")
    texts = redactor.redact_json(texts)
    if not texts["title"] and not texts["body"]:
        raise ValueError("neither a title nor a body")
    if len(texts["id"]) > MAX_ID_CHARACTERS:
        raise ValueError(f"id: longer than {MAX_ID_CHARACTERS} characters")
    created = parse_time(texts["created"], zone) if texts["created"] else None
    content = json.dumps({**texts, "created": created})
    return Case(
        id=texts["id"] or f"i-{hashlib.sha256(content.encode()).hexdigest()[:12]}",
        title=" ".join(texts["title"].split()) or texts["body"].split("\n")[0][:_TITLE_CHARACTERS],
        body=texts["body"],
        created=created,
        service=texts["service"] or None,
        root_cause=texts["root_cause"],
        resolution=texts["resolution"],
        standing="confirmed",
        origin=IMPORTED,
    )


def _text(name: str, value: object) -> str:
    if isinstance(value, list | dict | bool):
        raise ValueError(f"{name}: expected text or a number")
    text = _COLOUR_CODE.sub("", "" if value is None else str(value))
    # JSON can spell half a character, or a NUL, which databases refuse.
    return text.encode(errors="replace").decode().replace("\0", "").strip()


def _shown(path: Path) -> str:
    return _text("file", path)


async def _save(
    connection: AsyncConnection,
    found: list[tuple[Place, Case]],
    revision: int,
    report: ImportReport,
) -> None:
    rows = await connection.execute(select(cases).where(cases.c.id.in_(c.id for _, c in found)))
    stored = {row["id"]: from_row(Case, row) for row in rows.mappings()}
    new = []
    for place, case in found:
        earlier = stored.get(case.id)
        if earlier is None:
            new.append({**to_row(case), "revision": revision})
        elif earlier.origin != IMPORTED:
            report.rejected.append((place, f"the id {case.id} is one of Watchmate's own cases"))
        elif earlier == case:
            report.unchanged += 1
        else:
            change = cases.update().where(cases.c.id == case.id)
            await connection.execute(change.values(**to_row(case), revision=revision))
            report.updated += 1
    if new:
        await connection.execute(cases.insert(), new)
        report.added += len(new)
