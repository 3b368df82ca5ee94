"""What has been added to a case since it was opened, and so which cases a thread has."""

from collections.abc import Collection
from typing import Any, Literal

from sqlalchemy import ColumnElement, Select, bindparam, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from memory.cases.readings import read_later
from memory.cases.record import FALSE_ALARM, Case
from memory.cases.rows import from_row
from memory.db.store import Store
from memory.db.tables.cases import case_history, cases
from memory.db.tables.conversation import inbox
from memory.keys import Audience, Record, Thread

# An incident that has been over for this long is not the one that its thread now speaks of.
LAPSE_SECONDS = 6 * 3600

DevelopmentKind = Literal[
    "opened",
    # What an investigation concluded:
    "diagnosed",
    "inconclusive",
    "healthy",
    # It found no cause, and did not look at the case's service.
    "aside",
    # A fix was verified.
    "fixed",
    # A person said that it is over, perhaps in another thread.
    "resolved",
]
ENDINGS = ("fixed", "resolved")
IS_INVESTIGATION = case_history.c.kind.not_in(ENDINGS)


class Development(Record):
    case_id: str
    run_id: str
    kind: DevelopmentKind
    at: float


def _added_to_by(runs: ColumnElement[bool]) -> Select[Any]:
    last = func.max(case_history.c.id).label("last")
    added = select(case_history.c.case_id, last).where(runs, IS_INVESTIGATION)
    each = added.group_by(case_history.c.case_id).subquery()
    return select(cases).join(each, each.c.case_id == cases.c.id).order_by(each.c.last.desc())


_OF_RUN = _added_to_by(case_history.c.run_id == bindparam("run"))
_OF_THREAD = _added_to_by(
    case_history.c.run_id.in_(select(inbox.c.run_id).filter_by(thread_key=bindparam("thread")))
    | case_history.c.run_id.in_(bindparam("runs"))
)


class CaseHistory:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def add(self, case_id: str, run_id: str, kind: DevelopmentKind) -> None:
        now = self._store.clock.now()
        async with self._store.database.write() as connection:
            await record(connection, Development(case_id=case_id, run_id=run_id, kind=kind, at=now))

    async def of_case(self, case_id: str) -> list[Development]:
        """Oldest first."""
        query = select(case_history).filter_by(case_id=case_id).order_by(case_history.c.id)
        async with self._store.database.read() as connection:
            rows = (await connection.execute(query)).mappings()
        return [Development.model_validate(dict(row)) for row in rows]

    async def case_of(self, run_id: str, audience: Audience) -> Case | None:
        """The one that an investigation opened or added to."""
        return next(iter(await self._cases(_OF_RUN, audience, run=run_id)), None)

    async def cases_in(
        self, thread: Thread, runs: Collection[str], audience: Audience
    ) -> list[Case]:
        """However old, the one last added to first. `runs` belong to the conversation too: in a
        direct message, people follow up without opening a thread."""
        return await self._cases(_OF_THREAD, audience, thread=str(thread), runs=list(runs))

    async def _cases(self, query: Select[Any], audience: Audience, **values: object) -> list[Case]:
        async with self._store.database.read() as connection:
            rows = await connection.execute(query, values)
        found = [from_row(Case, row) for row in rows.mappings()]
        return [case for case in found if case.visible_to(audience)]


async def record(connection: AsyncConnection, development: Development) -> None:
    """Once, because a graph node may run twice."""
    same = select(case_history.c.id).filter_by(run_id=development.run_id, kind=development.kind)
    if await connection.scalar(same) is None:
        await connection.execute(case_history.insert(), development.model_dump())
        has_ended = development.kind == "resolved"
        await read_later(connection, development.case_id, development.at, has_ended=has_ended)


def main_case(of_thread: list[Case]) -> Case | None:
    """The incident that a thread is about. A look at another environment, or at a trouble that
    has nothing to do with it, has a case of its own and does not take its place."""
    real = [case for case in of_thread if FALSE_ALARM not in case.signatures]
    if not real:
        return next(iter(of_thread), None)
    real.sort(key=lambda case: (case.created or 0, len(case.id), case.id))
    since = (real[-1].created or 0) - LAPSE_SECONDS
    present = [case for case in real if (case.created or 0) >= since or not case.is_over]
    here = [case for case in present if case.environment == present[0].environment]
    here = [case for case in here if not any(_came_after(case, other) for other in here)] or here
    return next((case for case in here if case.has_cause), here[0])


def _came_after(cured: Case, other: Case) -> bool:
    """Whether the other is a new fault, found once this one was cured and closed."""
    if other is cured or not (cured.fix_verified and cured.closed_at and other.has_cause):
        return False
    return (other.created or 0) >= cured.closed_at
