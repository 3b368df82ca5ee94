"""Reads from the database what the indexes need to follow it."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import RowMapping, bindparam, func, select

from memory.cases.record import Case
from memory.cases.rows import from_row
from memory.db.database import Database
from memory.db.tables.cases import case_counters, cases, episodes, forgotten_cases
from memory.keys import Origin, Outcome, Standing
from memory.search.documents import Document

_PAGE = 500
_SUMMARY_CHARACTERS = 300
_STAMPED = ("revision", "created", "run_id", "title", "body", "root_cause", "resolution")

_KNOWN = bindparam("known", type_=cases.c.revision.type)
_LATEST = select(case_counters.c.value).filter_by(name="revision")
_WITNESS = (
    select(cases).where(cases.c.revision <= _KNOWN).order_by(cases.c.revision.desc()).limit(1)
)
_GONE = select(forgotten_cases).where(forgotten_cases.c.revision > _KNOWN).order_by("revision")
_CHANGED = select(cases.c.id).where(cases.c.revision > _KNOWN)
_CASES = select(cases).where(cases.c.id.in_(bindparam("ids")))
_STEPS = (
    select(*episodes.c["case_id", "goal", "outcome", "quality"])
    .add_columns(func.substr(episodes.c.observation, 1, _SUMMARY_CHARACTERS).label("summary"))
    .where(episodes.c.case_id.in_(bindparam("ids")))
    .order_by(episodes.c.id)
)


@dataclass(frozen=True, slots=True)
class Version:
    """One state of a case, without its text: what filters and audiences go by."""

    id: str
    revision: int
    # A restored database uses revisions again, for other content.
    stamp: str
    service: str | None
    environment: str | None
    error_type: str
    outcome: Outcome
    created: float | None
    standing: Standing
    fix_verified: bool
    origin: Origin

    @classmethod
    def of(cls, case: Case, revision: int = 0, stamp: str = "") -> "Version":
        return cls(
            case.id,
            revision,
            stamp,
            case.service,
            case.environment,
            case.error_type,
            case.outcome,
            case.created,
            case.standing,
            case.fix_verified,
            case.origin,
        )


@dataclass(frozen=True)
class News:
    revision: int
    # The newest of the cases that have not changed since, which a follower must know already.
    witness: Version | None
    # The revision at which each was last forgotten.
    forgotten: dict[str, int]


async def news_since(database: Database, revision: int) -> News:
    known = {"known": revision}
    async with database.read() as connection:
        latest = await connection.scalar(_LATEST) or 0
        row = (await connection.execute(_WITNESS, known)).mappings().first()
        forgotten = {}
        if latest > revision:
            rows = await connection.execute(_GONE, known)
            forgotten = {each.case_id: each.revision for each in rows}
    return News(latest, _version(row) if row else None, forgotten)


async def changed_since(database: Database, revision: int) -> AsyncIterator[list[Version]]:
    """A page at a time, so that a large memory is never in hand at once."""
    async with database.read() as connection:
        ids = list(await connection.scalars(_CHANGED, {"known": revision}))
    for start in range(0, len(ids), _PAGE):
        async with database.read() as connection:
            rows = await connection.execute(_CASES, {"ids": ids[start : start + _PAGE]})
        yield await asyncio.to_thread(list, map(_version, rows.mappings()))


async def read_documents(database: Database, ids: Sequence[str]) -> dict[Version, Document]:
    """As they are now, which may be newer than the index knows. A forgotten one is missing."""
    documents: dict[Version, Document] = {}
    for start in range(0, len(ids), _PAGE):
        some = {"ids": ids[start : start + _PAGE]}
        async with database.read() as connection:
            rows = await connection.execute(_CASES, some)
            step_rows = (await connection.execute(_STEPS, some)).all()
        documents |= await asyncio.to_thread(_documents, rows.mappings().all(), step_rows)
    return documents


def _documents(rows: Sequence[RowMapping], steps: Sequence[Any]) -> dict[Version, Document]:
    by_case = defaultdict(list)
    for step in sorted(steps, key=lambda step: -step.quality):
        by_case[step.case_id].append(step)
    documents = {}
    for row in rows:
        case, own = from_row(Case, row), by_case[row["id"]]
        documents[Version.of(case, row["revision"], _stamp(row))] = Document(
            case,
            findings=[step.summary for step in own if step.outcome == "helped"],
            dead_ends=[step.summary for step in own if step.outcome != "helped"],
            goals=[step.goal for step in own],
            quality=own[0].quality if own else Document.quality,
        )
    return documents


def _version(row: RowMapping) -> Version:
    return Version.of(from_row(Case, row), row["revision"], _stamp(row))


def _stamp(row: RowMapping) -> str:
    text = "\0".join(str(row[name]) for name in _STAMPED)
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
