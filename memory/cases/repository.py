"""Past incidents: the bot's own investigations, and imported ones."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from memory.audit import Entry
from memory.cases.history import Development, record
from memory.cases.readings import read_later
from memory.cases.record import FALSE_ALARM, SOURCES, Case, Caution
from memory.cases.rows import advance, from_row, to_row
from memory.cases.short_ids import id_behind
from memory.db.store import Store
from memory.db.tables.cases import cases, episodes, forgotten_cases
from memory.db.tables.conversation import evidence
from memory.keys import Audience, ServiceKey

CaseUpdate = dict[str, object]

# Trackers number their incidents too, and those keep their ids when imported.
OWN_PREFIX = "W"
_TEXTS = {"title", "body", "root_cause", "resolution", "impact", "signatures", "cautions"}
_DIAGNOSIS = (
    *("run_id", "body", "service", "root_cause"),
    *("signatures", "error_type", "fingerprint"),
)


class Cases:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def remember(self, case: Case) -> Case:
        """Stores a finished investigation, once per run. An empty id becomes one such as W12."""
        case = self._redacted(case)
        async with self._store.database.write() as connection:
            revision = await advance(connection, "revision")
            if case.run_id is not None:
                earlier = await connection.execute(
                    select(cases).where(cases.c.run_id == case.run_id)
                )
                if row := earlier.mappings().first():
                    return from_row(Case, row)
            case = case.model_copy(update={"id": case.id or await _free_id(connection)})
            await connection.execute(cases.insert(), to_row(case) | {"revision": revision})
            if case.run_id and case.kind == "incident":
                at = case.created or 0
                opened = Development(case_id=case.id, run_id=case.run_id, kind="opened", at=at)
                await record(connection, opened)
            await _take_episodes(connection, case)
            await self._store.audit.append(connection, about_case(Entry("case_stored"), case))
        return case

    async def rediagnose(self, case_id: str, found: Case) -> Case | None:
        """Puts a later investigation's findings in place of a guess, or of no cause at all."""

        def change(case: Case) -> CaseUpdate:
            if case.standing == "confirmed" or case.run_id == found.run_id:
                return {}
            cautions = [*case.cautions, *found.cautions]
            if case.root_cause not in ("", found.root_cause):
                kind: Literal["wrong_guess", "replaced_cause"] = (
                    "wrong_guess" if case.reviewed else "replaced_cause"
                )
                cautions.append(Caution(kind=kind, text=case.root_cause, service=case.culprit))
            cautions = [c for c in cautions if (c.kind, c.service) != ("dead_end", found.service)]
            # The trouble began with this question, and not with the one that found none.
            opening = ("title", "created") if FALSE_ALARM in case.signatures else ()
            return {name: getattr(found, name) for name in (*_DIAGNOSIS, *opening)} | {
                "standing": "guessed",
                "reviewed": False,
                "cautions": list(dict.fromkeys(cautions)),
            }

        return await self.revise(case_id, change, Entry("case_rediagnosed"))

    async def record_fix(
        self, case_id: str, resolution: str, *, verified: bool, by: str | None = None
    ) -> None:
        """A verified fix confirms the case. `by` approved it."""

        def change(case: Case) -> CaseUpdate:
            # What a person gave as the fix stays.
            told = case.resolution if case.keeps_fix else ""
            if told and not verified:
                return {}
            both = told if resolution in told else "; ".join(filter(None, [told, resolution]))
            fix: CaseUpdate = {"resolution": both, "fix_verified": verified}
            if told and case.fix_from == "person":
                fix["fix_from"] = "person"
            if verified and not case.reviewed:
                fix |= {"standing": "confirmed", "confirmed_by": by}
            return fix

        await self.revise(case_id, change, Entry("case_fix_recorded", data={"verified": verified}))

    async def doubt_fix(self, case_id: str, resolution: str) -> None:
        """The fix did not last, so it no longer confirms the case."""

        def change(case: Case) -> CaseUpdate:
            cautions = case.cautions_with(Caution(kind="failed_fix", text=resolution))
            doubt: CaseUpdate = {"fix_verified": False, "cautions": cautions}
            if not case.reviewed:
                standing = "refuted" if case.standing == "refuted" else "guessed"
                doubt |= {"standing": standing, "confirmed_by": None}
            if not case.keeps_fix:
                doubt["resolution"] = resolution
            return doubt

        await self.revise(case_id, change, Entry("case_fix_recorded", data={"verified": False}))

    async def refute(self, case_id: str) -> None:
        """Its service has been ruled out in passing. That does not outweigh a confirmation."""
        await self.revise(
            case_id,
            lambda case: {"standing": "refuted"} if case.standing == "guessed" else {},
            Entry("case_refuted"),
        )

    async def caution(self, case_id: str, caution: Caution) -> None:
        await self.revise(
            case_id, lambda case: {"cautions": case.cautions_with(caution)}, Entry("case_cautioned")
        )

    async def close(self, case_id: str) -> None:
        """Its alerts have resolved, which says nothing of the cause."""
        now = self._store.clock.now()
        await self.revise(
            case_id, lambda case: {"closed_at": case.closed_at or now}, Entry("case_closed")
        )

    async def reopen(self, case_id: str) -> None:
        """Its alerts fire again."""
        await self.revise(case_id, lambda _: {"closed_at": None}, Entry("case_reopened"))

    async def revise(
        self, case_id: str, change: Callable[[Case], CaseUpdate], entry: Entry
    ) -> Case | None:
        """None if the case is gone. A change that changes nothing is not recorded."""
        async with self._store.database.write() as connection:
            case = await find_case(connection, case_id)
            if case is None:
                return None
            revised = self._redacted(case.model_copy(update=_restated(case, change(case))))
            if revised == case:
                return case
            revision = await advance(connection, "revision")
            row = to_row(revised)
            await connection.execute(
                cases.update().where(cases.c.id == case_id).values(**row, revision=revision)
            )
            if revised.run_id != case.run_id:
                await _take_episodes(connection, revised)
            if revised.fix_verified > case.fix_verified or (
                revised.closed_at and not case.closed_at
            ):
                await read_later(connection, case_id, self._store.clock.now(), has_ended=True)
            shared = {name: row[name] for name in ("standing", "visibility")}
            await connection.execute(episodes.update().filter_by(case_id=case_id).values(shared))
            await connection.execute(
                evidence.update().filter_by(run_id=revised.run_id).values(standing=revised.standing)
            )
            await self._store.audit.append(connection, about_case(entry, revised))
        return revised

    async def get(self, case_id: str, audience: Audience) -> Case | None:
        """By its id or its short id. W12 may be typed as w12, #12 or 12, unless another case
        has or had that id."""
        case_id = case_id.encode(errors="replace").decode()
        async with self._store.database.read() as connection:
            case = await find_case(connection, case_id)
            typed = case_id.strip().removeprefix("#").upper()
            if case is None and (long_id := await id_behind(connection, typed)):
                case = await find_case(connection, long_id)
            short = re.fullmatch(rf"#?{OWN_PREFIX}?(\d+)", case_id.strip(), re.IGNORECASE)
            gone = select(forgotten_cases.c.revision).filter_by(case_id=case_id).limit(1)
            if case is None and short and await connection.scalar(gone) is None:
                case = await find_case(connection, OWN_PREFIX + short[1])
        return case if case and case.visible_to(audience) else None

    async def latest(self, audience: Audience, limit: int) -> list[Case]:
        query = select(cases).where(cases.c.created.is_not(None), cases.c.standing != "refuted")
        found: list[Case] = []
        async with (
            self._store.database.read() as connection,
            connection.stream(query.order_by(cases.c.created.desc())) as rows,
        ):
            async for row in rows.mappings():
                if (case := from_row(Case, row)).visible_to(audience):
                    found.append(case)
                if len(found) == limit:
                    break
        return found

    def _redacted(self, case: Case) -> Case:
        texts = self._store.redactor.redact_json(case.model_dump(include=_TEXTS))
        return Case.model_validate(case.model_dump() | texts)


async def find_case(connection: AsyncConnection, case_id: str) -> Case | None:
    row = (await connection.execute(select(cases).where(cases.c.id == case_id))).mappings().first()
    return from_row(Case, row) if row else None


def _restated(case: Case, update: CaseUpdate) -> CaseUpdate:
    """A new cause or fix is no longer an excerpt."""
    changed = {name for name, value in update.items() if value != getattr(case, name)}
    return {source: "stated" for text, source in SOURCES.items() if text in changed} | update


async def _take_episodes(connection: AsyncConnection, case: Case) -> None:
    of_its_run = episodes.c.run_id == case.run_id
    await connection.execute(episodes.update().where(of_its_run).values(case_id=case.id))


async def _free_id(connection: AsyncConnection) -> str:
    while True:
        case_id = f"{OWN_PREFIX}{await advance(connection, 'number')}"
        if await find_case(connection, case_id) is None:
            return case_id


def about_case(entry: Entry, case: Case) -> Entry:
    service = None
    if case.environment and case.service:
        service = ServiceKey(environment=case.environment, name=case.service)
    data = {"case": case.id, **entry.data}
    return replace(entry, run_id=entry.run_id or case.run_id, service=service, data=data)
