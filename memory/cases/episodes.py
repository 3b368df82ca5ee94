"""The steps of investigations: what was tried, and what came of it."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import bindparam, select
from sqlalchemy.ext.asyncio import AsyncConnection

from memory.cases.rows import advance, from_row, to_row
from memory.db.store import Store
from memory.db.tables import cases as tables
from memory.keys import Origin, Outcome, Record, Standing

# The `step` of the action that a run offered.
ACTION_STEP = "action"

_OF_RUN = select(tables.episodes).filter_by(run_id=bindparam("run")).order_by(tables.episodes.c.id)
_STEPS = select(tables.episodes.c.step).filter_by(run_id=bindparam("run"))
_REVISE = tables.cases.update().filter_by(run_id=bindparam("run")).returning(tables.cases.c.id)


class Episode(Record):
    run_id: str
    # Unique within the run.
    step: str
    goal: str
    tool: str
    args: dict[str, Any]
    observation: str
    outcome: Outcome
    at: float
    environment: str
    service: str | None
    origin: Origin
    standing: Standing = "guessed"
    error_type: str = ""
    # From 0 to 1: how much it told, or did.
    quality: float = 0.5


class Episodes:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def add(self, *episodes: Episode) -> None:
        """A step that is already stored stays as it is, because a graph node may run twice."""
        if not episodes:
            return
        by_run: dict[str, dict[str, dict[str, Any]]] = {}
        for each in episodes:
            by_run.setdefault(each.run_id, {}).setdefault(each.step, self._redacted_row(each))
        async with self._store.database.write() as connection:
            revision = await advance(connection, "revision")
            for run, rows in by_run.items():
                stored = set(await connection.scalars(_STEPS, {"run": run}))
                if new := [row for step, row in rows.items() if step not in stored]:
                    case_id = await connection.scalar(_REVISE, {"run": run, "revision": revision})
                    new = [row | {"case_id": case_id} for row in new]
                    await connection.execute(tables.episodes.insert(), new)

    async def of_run(self, run_id: str) -> list[Episode]:
        """In the order in which they were added."""
        async with self._store.database.read() as connection:
            rows = await connection.execute(_OF_RUN, {"run": run_id})
        return [from_row(Episode, row) for row in rows.mappings()]

    async def that_helped(self, run_id: str) -> list[Episode]:
        """Best first."""
        helped = [each for each in await self.of_run(run_id) if each.outcome == "helped"]
        return sorted(helped, key=lambda each: -each.quality)

    def _redacted_row(self, episode: Episode) -> dict[str, Any]:
        row = to_row(episode)
        for column in ("goal", "args", "observation"):
            row[column] = self._store.redactor.redact_json(row[column])
        return row


async def episodes_of(
    connection: AsyncConnection, case_ids: Collection[str]
) -> defaultdict[str, list[Episode]]:
    row = tables.episodes.c
    query = select(tables.episodes).where(row.case_id.in_(case_ids)).order_by(row.id)
    found = defaultdict(list)
    for each in (await connection.execute(query)).mappings():
        found[each["case_id"]].append(from_row(Episode, each))
    return found
