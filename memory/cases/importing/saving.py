"""Stores a batch of imported cases, inside the caller's transaction."""

import re
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from memory.cases.episodes import episodes_of
from memory.cases.importing.merging import merge
from memory.cases.importing.records import Whole
from memory.cases.importing.report import ImportReport, Place
from memory.cases.record import Case
from memory.cases.repository import OWN_PREFIX
from memory.cases.rows import advance, from_row, to_row
from memory.cases.short_ids import SHORT_ID, id_behind, is_typeable, with_short_id
from memory.db.tables.cases import case_counters, cases, episodes, forgotten_cases


async def save(
    connection: AsyncConnection,
    batch: Sequence[tuple[Place, Whole]],
    report: ImportReport,
    *,
    overwrite: bool,
) -> None:
    revision = await advance(connection, "revision")
    ids = [new.case.id for _, new in batch]
    rows = await connection.execute(select(cases).where(cases.c.id.in_(ids)))
    stored = {row["id"]: from_row(Case, row) for row in rows.mappings()}
    steps = await episodes_of(connection, stored)
    erased = select(forgotten_cases.c.case_id).where(forgotten_cases.c.case_id.in_(ids))
    forgotten = set() if overwrite else set(await connection.scalars(erased))
    plain = []
    for place, new in batch:
        case = new.case
        try:
            if case.id in stored:
                old = Whole(stored[case.id], steps[case.id])
                new = new._replace(case=case.model_copy(update={"short_id": old.case.short_id}))
                await _update(connection, place, old, new, revision, report, overwrite)
            elif case.id in forgotten:
                report.kept.append((place, f"{case.id} was forgotten; --overwrite brings it back"))
            elif SHORT_ID.fullmatch(case.id) and await id_behind(connection, case.id):
                raise ValueError(f"the id {case.id} is another case's short id; see --id-prefix")
            elif new.episodes is None and is_typeable(case.id):
                plain.append({**to_row(case), "revision": revision})
            else:
                case = await with_short_id(connection, case)
                await _restore(connection, new._replace(case=case), revision)
                report.added += 1
        except ValueError as error:
            report.rejected.append((place, str(error)))
    if plain:
        await connection.execute(cases.insert(), plain)
        report.added += len(plain)


async def _update(
    connection: AsyncConnection,
    place: Place,
    old: Whole,
    new: Whole,
    revision: int,
    report: ImportReport,
    overwrite: bool,
) -> None:
    update, kept = merge(old, new, overwrite=overwrite)
    if kept:
        report.kept.append((place, kept))
    if update is None:
        report.unchanged += 1
        return
    case = update.case
    await _require_own_runs(connection, update)
    change = cases.update().filter_by(id=case.id)
    await connection.execute(change.values(**to_row(case), revision=revision))
    if update.episodes != old.episodes:
        await _replace_episodes(connection, update)
    if case.origin.visibility != old.case.origin.visibility:
        report.notes.append((place, f"{case.id} is now {case.origin.visibility}, as the file says"))
    report.updated += 1


async def _restore(connection: AsyncConnection, new: Whole, revision: int) -> None:
    await _require_own_runs(connection, new)
    await connection.execute(cases.insert().values(**to_row(new.case), revision=revision))
    await _replace_episodes(connection, new)
    # Later cases count on from here, and do not fill the gaps that forgotten ones left.
    if own := re.fullmatch(rf"{OWN_PREFIX}(\d{{1,9}})", new.case.id):
        counter = case_counters.update().filter_by(name="number")
        number = int(own[1])
        await connection.execute(counter.where(case_counters.c.value < number).values(value=number))


async def _require_own_runs(connection: AsyncConnection, new: Whole) -> None:
    runs = {new.case.run_id, *(step.run_id for step in new.episodes or [])} - {None}
    for holder, run in ((cases.c.id, cases.c.run_id), (episodes.c.case_id, episodes.c.run_id)):
        others = select(holder).where(run.in_(runs), holder != new.case.id).limit(1)
        if runs and (other := await connection.scalar(others)):
            raise ValueError(f"this investigation is stored already, as {other}")


async def _replace_episodes(connection: AsyncConnection, new: Whole) -> None:
    rows = [{**to_row(step), "case_id": new.case.id} for step in new.episodes or []]
    of_its_runs = episodes.c.run_id.in_({row["run_id"] for row in rows})
    await connection.execute(
        episodes.delete().where((episodes.c.case_id == new.case.id) | of_its_runs)
    )
    if rows:
        await connection.execute(episodes.insert(), rows)
