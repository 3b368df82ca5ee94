"""Imports files as cases. Repeating an import changes only what has changed in the files."""

import asyncio
import hashlib
from collections.abc import Callable, Iterator, Sequence
from datetime import tzinfo
from itertools import islice
from pathlib import Path

from sqlalchemy import select

from memory.audit import BOT, Entry
from memory.cases.importing.columns import places_of
from memory.cases.importing.fields import RowReader
from memory.cases.importing.files import Found, find_files, read_rows
from memory.cases.importing.merging import RENAME, same_write_up
from memory.cases.importing.options import ImportOptions
from memory.cases.importing.records import Whole, from_record, is_record
from memory.cases.importing.report import ImportReport, Place
from memory.cases.importing.rows import Row, Skipped, SkippedFile, Unreadable, storable
from memory.cases.importing.saving import save
from memory.cases.importing.writing import Writer, write_findings
from memory.cases.record import IMPORT_CHANNEL, Case
from memory.cases.repository import find_case
from memory.db.store import Store
from memory.db.tables.cases import cases
from memory.keys import Person
from memory.redaction import Redactor

# Small enough that a running bot never waits long for the database.
BATCH = 200
# What a model has written is paid for, so little of it may be lost to an interruption.
_WRITTEN_BATCH = 10


async def import_cases(
    store: Store,
    paths: Sequence[Path],
    zone: tzinfo,
    actor: Person | str = BOT,
    options: ImportOptions | None = None,
    on_progress: Callable[[ImportReport], object] = lambda report: None,
    writer: Writer | None = None,
) -> ImportReport:
    """Keeps the good rows and reports the others. Each batch commits with its audit entry."""
    options = options or ImportOptions()
    report = ImportReport()
    files = await asyncio.to_thread(find_files, paths)
    async with store.database.read() as connection:
        known = set(await connection.scalars(select(cases.c.path).distinct()))
    # Of two files with one id, the one that the stored case came from keeps it.
    await asyncio.to_thread(files.sort, key=lambda file: _path(file, store.redactor) not in known)
    no_cases: dict[Place, str] = {}
    found = _distinct(_read(files, zone, options, store.redactor, report, no_cases), report)
    size = _WRITTEN_BATCH if writer else BATCH
    recorded = _tally(report)
    while batch := await asyncio.to_thread(lambda: list(islice(found, size))):
        if writer:
            batch = await write_findings(store, batch, writer, report, options.overwrite)
        async with store.database.write() as connection:
            await save(connection, batch, report, overwrite=options.overwrite)
            before, recorded = recorded, _tally(report)
            data = {name: count - before[name] for name, count in recorded.items()}
            names = "\n".join(dict.fromkeys(place.file for place, _ in batch))
            entry = Entry(
                "cases_imported", actor, data={**data, "overwrite": options.overwrite}, text=names
            )
            await store.audit.append(connection, entry)
        on_progress(report)
    for place, case_id in no_cases.items():
        async with store.database.read() as connection:
            case = await find_case(connection, case_id)
        if case and case.origin.channel == IMPORT_CHANNEL:
            advice = f"'watchmate cases forget {case.label}' erases it"
            report.notes.append((place, f"an earlier import stored it as a case; {advice}"))
    return report


def _tally(report: ImportReport) -> dict[str, int]:
    return {**report.counts(), "rejected": len(report.rejected)}


def _path(file: Found, redactor: Redactor) -> str:
    return redactor.redact(storable(str(file.path.resolve())))


def _read(
    files: list[Found],
    zone: tzinfo,
    options: ImportOptions,
    redactor: Redactor,
    report: ImportReport,
    no_cases: dict[Place, str],
) -> Iterator[tuple[Place, Whole]]:
    """Adds to `no_cases` the ids that skipped files would have had."""
    for file in files:
        name, items = storable(str(file.path)), read_rows(file, options)
        rows = [item for item in items if isinstance(item, Row) and not is_record(item)]
        if problem := _missing_column([row for row in rows if not row.is_write_up], options):
            report.rejected.append((Place(name, None), problem))
            continue
        path = _path(file, redactor)
        reader = RowReader(rows, zone, options, redactor, report)
        for item in items:
            if isinstance(item, SkippedFile):
                report.skipped.append((Place(name, None), redactor.redact(item.reason)))
                if item.case_id:
                    no_cases[Place(name, None)] = options.id_prefix + item.case_id
                continue
            place = Place(name, item.line, item.part)
            if not isinstance(item, Row):
                remarks = report.rejected if isinstance(item, Unreadable) else report.notes
                prefix = "skipped: " if isinstance(item, Skipped) else ""
                remarks.append((place, redactor.redact(prefix + item.reason)))
                continue
            try:
                if is_record(item):
                    yield place, from_record(item, zone, options, redactor)
                else:
                    source = {"path": path if item.is_write_up else None}
                    case = reader.case_of(item).model_copy(update=source)
                    yield place, Whole(case, has_made_id=item.has_made_id)
            except ValueError as error:
                report.rejected.append((place, redactor.redact(str(error))))


def _missing_column(rows: list[Row], options: ImportOptions) -> str | None:
    """A misspelt option must not let the file in some other way."""
    headers = list(dict.fromkeys(row.names for row in rows))
    for wanted in (*(column for _, column in options.columns), *options.skipped):
        if headers and not any(places_of(wanted, names) for names in headers):
            return f"it has no column {wanted!r}, only {', '.join(headers[0])[:300]}"
    return None


def _distinct(
    found: Iterator[tuple[Place, Whole]], report: ImportReport
) -> Iterator[tuple[Place, Whole]]:
    seen: dict[str, tuple[Place, bytes]] = {}
    write_ups: dict[str, Case] = {}
    for place, whole in found:
        anywhere = whole._replace(case=whole.case.model_copy(update={"path": None}))
        case_id, content = whole.case.id, hashlib.sha256(repr(anywhere).encode()).digest()
        if case_id not in seen:
            seen[case_id] = place, content
            if whole.case.path:
                write_ups[case_id] = whole.case
            yield place, whole
        elif (
            whole.case.path
            and case_id in write_ups
            and Path(place.file).suffix != Path(seen[case_id][0].file).suffix
            and same_write_up(write_ups[case_id], whole.case)
        ):
            report.skipped.append((place, f"it is the same write-up as {seen[case_id][0]}"))
        elif seen[case_id][1] == content:
            report.unchanged += 1
        else:
            taken = f"the id {case_id} is taken by {seen[case_id][0]}"
            report.rejected.append((place, f"{taken}; {RENAME}" if whole.has_made_id else taken))
