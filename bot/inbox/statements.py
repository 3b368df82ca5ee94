"""The inbox's frequent statements. Building one takes longer than running it, so each is built
once, and is given its values when it runs."""

from functools import cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Executable,
    Integer,
    Select,
    String,
    bindparam,
    exists,
    func,
    literal,
    select,
    union_all,
)

from agent.actions.action import NEXT_STATES
from memory.cases.history import IS_INVESTIGATION
from memory.db.tables.actions import actions
from memory.db.tables.cases import case_history
from memory.db.tables.conversation import inbox

_MOST_UNREAD = 100
_LONGEST_HISTORY = 200

_IN_QUEUES = inbox.c.platform.in_(bindparam("queues"))


def _rows(ids: Select[Any]) -> Select[Any]:
    return select(inbox).where(inbox.c.id.in_(ids.correlate(None))).order_by(inbox.c.id)


def _oldest(lane: str, is_in_queue: ColumnElement[bool]) -> Select[Any]:
    key = inbox.c.run_id if lane == "answer" else inbox.c.thread_key
    query = select(inbox.c.id, inbox.c.run_id, inbox.c.state, key.label("key"))
    query = query.where(is_in_queue, _IN_QUEUES, key.not_in(bindparam("busy")))
    oldest = query.order_by(inbox.c.id).limit(bindparam(f"most_{lane}", type_=Integer))
    return select(oldest.subquery(), literal(lane))


@cache
def runnable(lanes: tuple[str, ...]) -> Executable:
    state = inbox.c.state
    queues = [_oldest(lane, (state == "queued") & (inbox.c.lane == lane)) for lane in lanes]
    if "card" in lanes:
        unfinished = exists().where(
            actions.c.run_id == inbox.c.run_id, actions.c.state.in_(NEXT_STATES)
        )
        queues.append(_oldest("card", (state == "waiting") & ~unfinished))
    return union_all(*queues)


@cache
def history(whole_channel: bool, only_later: bool) -> Select[Any]:
    place, own, key = (
        bindparam("place", type_=String),
        bindparam("own", type_=Integer),
        inbox.c.thread_key,
    )
    scope = func.substr(key, 1, func.length(place)) == place if whole_channel else key == place
    latest = select(inbox.c.id).where(scope, inbox.c.id > own if only_later else inbox.c.id != own)
    return _rows(latest.order_by(inbox.c.id.desc()).limit(_LONGEST_HISTORY))


OF_RUN = select(inbox).where(inbox.c.run_id == bindparam("run_id")).order_by(inbox.c.id)
MOVE = inbox.update().where(
    inbox.c.id == bindparam("of_id"), inbox.c.state == bindparam("in_state")
)
UNREAD = _rows(
    select(func.min(inbox.c.id))
    .where(_IN_QUEUES, inbox.c.state == "new")
    .group_by(inbox.c.thread_key)
    .order_by(func.min(inbox.c.id))
    .limit(_MOST_UNREAD)
).where(inbox.c.thread_key.not_in(bindparam("busy")))
LATEST_CASE = (
    select(case_history.c.case_id)
    .join(inbox, inbox.c.run_id == case_history.c.run_id)
    .where(inbox.c.id.in_(bindparam("ids")), IS_INVESTIGATION)
    .order_by(inbox.c.id.desc())
    .limit(1)
)
