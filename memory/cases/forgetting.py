"""Erases a case, with the text that it was made from and the copies that recalling it left.

The audit chain stays whole: entries keep their ids and digests, and lose their text.
"""

import asyncio
import json
from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Text, cast, exists, func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from memory.attachments import erase_attachments
from memory.audit import Entry
from memory.cases.history import IS_INVESTIGATION
from memory.cases.record import Case, reading_run
from memory.cases.repository import about_case, find_case
from memory.cases.rows import advance
from memory.db.store import Store
from memory.db.tables.actions import actions
from memory.db.tables.audit import audit_log, audit_text
from memory.db.tables.cases import case_history, cases, episodes, forgotten_cases, thread_readings
from memory.db.tables.conversation import evidence, inbox, outbox
from memory.keys import Person, Thread
from memory.phrases import Refusal, say
from memory.watches import erase_watches

_UNDER_WAY = ("queued", "waiting")
# Entries of another run that may quote a case which it recalled.
_QUOTING = ("tool_call", "tool_results", "model_call", "model_reply", "answer", "report")


async def forget(store: Store, case_id: str, by: Person, thread: Thread | None = None) -> bool:
    """False if there is no such case. Raises `Refusal` while its investigation is under way.

    Afterwards, call `purge` on the search.
    """
    async with store.database.write() as connection:
        case = await find_case(connection, case_id)
        if case is None:
            return False
        own = await _own_runs(connection, case)
        if await _under_way(connection, own):
            raise Refusal(say("forget.under_way", id=case.id))
        recalling = await _erase_from_evidence(connection, case.id)
        lists = await _lists_showing(connection, case)
        shown = {slot.removeprefix("answer:") for slot in lists}
        retelling = await _told_of(connection, own | recalling | shown)
        erased, quoting = own | {reading_run(case.id)}, recalling | retelling
        await _erase_runs(connection, erased)
        await erase_watches(connection, own)
        await _erase_quotations(connection, quoting)
        ended = quoting - await _under_way(connection, quoting)
        slots = await _erase_messages(connection, lists, erased | ended)
        # A correction from the command line belongs to no run.
        about_it = select(audit_log.c.seq).where(_names(case), audit_log.c.kind.startswith("case_"))
        await connection.execute(audit_text.delete().where(audit_text.c.seq.in_(about_it)))
        for table in (episodes, case_history, thread_readings):
            await connection.execute(table.delete().filter_by(case_id=case.id))
        await connection.execute(actions.update().filter_by(case_id=case.id).values(case_id=None))
        await connection.execute(cases.delete().filter_by(id=case.id))
        revision = await advance(connection, "revision")
        await connection.execute(
            forgotten_cases.insert().values(revision=revision, case_id=case.id)
        )
        await store.audit.append(connection, about_case(Entry("case_forgotten", by, thread), case))
    await store.database.flush_erased()
    await asyncio.to_thread(erase_attachments, store.database.path.parent, slots)
    return True


async def _own_runs(connection: AsyncConnection, case: Case) -> set[str]:
    """Its investigations, what followed each in its thread until another case's, and its
    corrections."""
    corrections = select(audit_log.c.run_id).filter_by(kind="case_confirmed").where(_names(case))
    runs = {case.run_id, *await connection.scalars(corrections)}
    if case.kind == "incident":
        history = select(case_history.c.run_id).filter_by(case_id=case.id).where(IS_INVESTIGATION)
        investigations = {case.run_id, *await connection.scalars(history)}
        runs |= investigations | await _following(connection, set(filter(None, investigations)))
    return set(filter(None, runs))


async def _following(connection: AsyncConnection, investigations: set[str]) -> set[str]:
    threads = select(inbox.c.thread_key).where(inbox.c.run_id.in_(investigations)).correlate(None)
    has_a_case = exists().where(case_history.c.run_id == inbox.c.run_id, IS_INVESTIGATION)
    is_a_note = exists().where(cases.c.run_id == inbox.c.run_id, cases.c.kind == "fact")
    query = (
        select(inbox.c.thread_key, inbox.c.run_id, has_a_case.label("has_a_case"))
        .where(inbox.c.thread_key.in_(threads), inbox.c.state != "new", ~is_a_note)
        .order_by(inbox.c.id)
    )
    following, is_about_it = set(), dict[str, bool]()
    for run in await connection.execute(query):
        if run.has_a_case or run.run_id in investigations:
            is_about_it[run.thread_key] = run.run_id in investigations
        if is_about_it.get(run.thread_key):
            following.add(run.run_id)
    return following


async def _under_way(connection: AsyncConnection, runs: Collection[str]) -> set[str]:
    query = select(inbox.c.run_id).where(inbox.c.run_id.in_(runs), inbox.c.state.in_(_UNDER_WAY))
    return set(await connection.scalars(query))


async def _erase_runs(connection: AsyncConnection, runs: Collection[str]) -> None:
    for table in (evidence, episodes):
        await connection.execute(table.delete().where(table.c.run_id.in_(runs)))
    entries = select(audit_log.c.seq).where(audit_log.c.run_id.in_(runs))
    await connection.execute(audit_text.delete().where(audit_text.c.seq.in_(entries)))
    # The rows stay, or a mention that is delivered again would be taken for new.
    for row in (await connection.execute(select(inbox).where(inbox.c.run_id.in_(runs)))).all():
        blank = {"mention": {**row.mention, "text": "", "attached": ""}, "task": None}
        state = "stopped" if row.state == "asking" else row.state
        await connection.execute(inbox.update().filter_by(id=row.id).values(**blank, state=state))


async def _erase_from_evidence(connection: AsyncConnection, case_id: str) -> set[str]:
    """Gives the runs that had recalled it."""
    mentions_it = cast(evidence.c.body, Text).contains(_as_json(case_id), autoescape=True)
    recalling = set()
    for row in (await connection.execute(select(evidence).where(mentions_it))).all():
        finding = _without_case(row.body["finding"], case_id)
        if finding is not None:
            recalling.add(row.run_id)
            one = evidence.update().filter_by(run_id=row.run_id, number=row.number)
            await connection.execute(one.values(body={**row.body, "finding": finding}))
    return recalling


async def _lists_showing(connection: AsyncConnection, case: Case) -> list[str]:
    """Lists of cases, drafts and handovers rest on no evidence. Gives their slots."""
    view, ids = cast(outbox.c.view, Text), filter(None, (case.id, case.short_id))
    shows_it = or_(*(view.contains(_as_json(each), autoescape=True) for each in ids))
    answers = select(outbox.c.slot).where(outbox.c.slot.startswith("answer:"), shows_it)
    return list(await connection.scalars(answers))


async def _told_of(connection: AsyncConnection, runs: set[str]) -> set[str]:
    """The later runs in which a model was told what those had said, at first hand or not."""
    first = select(func.min(inbox.c.id)).where(inbox.c.run_id.in_(runs)).correlate(None)
    asked_a_model = select(audit_log.c.run_id).filter_by(kind="model_call")
    later = select(inbox.c.run_id, inbox.c.task["request"]["earlier_runs"]).where(
        inbox.c.id > first.scalar_subquery(), inbox.c.run_id.in_(asked_a_model)
    )
    knowing = set(runs)
    for run_id, earlier in await connection.execute(later.order_by(inbox.c.id)):
        if not knowing.isdisjoint(earlier or ()):
            knowing.add(run_id)
    return knowing - runs


async def _erase_quotations(connection: AsyncConnection, runs: set[str]) -> None:
    entries = select(audit_log.c.seq).where(
        audit_log.c.run_id.in_(runs), audit_log.c.kind.in_(_QUOTING)
    )
    await connection.execute(audit_text.delete().where(audit_text.c.seq.in_(entries)))


async def _erase_messages(
    connection: AsyncConnection, slots: Collection[str], runs: Collection[str]
) -> list[str]:
    """The stored copies, whose slots it gives. What the chat platform shows stays there."""
    slot = outbox.c.slot
    sent = outbox.delete().where(~slot.startswith("card:"), ~outbox.c.pending).returning(slot)
    erased: list[str] = []
    for which in (slot.in_(slots), *(slot.endswith(f":{run}", autoescape=True) for run in runs)):
        erased += await connection.scalars(sent.where(which))
    return erased


def _without_case(finding: dict[str, Any], case_id: str) -> dict[str, Any] | None:
    """None if it did not recall the case."""
    others = [case for case in finding.get("similar", []) if case["id"] != case_id]
    if others == finding.get("similar", []):
        return None
    facts = [say("forget.was_here", id=case_id).model_dump(mode="json")]
    return {**finding, "similar": others, "facts": facts}


def _names(case: Case) -> ColumnElement[bool]:
    return audit_log.c.data.contains(f'"case": {_as_json(case.id)}', autoescape=True)


def _as_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
