"""The stored state machine of actions (invariants 2 and 3).

A change of state, its audit entry and the rewrite of its card commit together, or not at all.
"""

import asyncio
from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, select
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.actions.action import NEXT_STATES, Action, State, Vote
from memory.audit import BOT, Entry
from memory.keys import Person
from memory.outbox import Outbox
from memory.phrases import Phrase, Wording, say
from memory.store import Store
from memory.tables.actions import action_instances, action_votes, actions

_HOLDING: tuple[State, ...] = ("approved", "executing")


class Ledger:
    def __init__(self, store: Store, outbox: Outbox, wording: Wording) -> None:
        self._store = store
        self._outbox = outbox
        self._wording = wording
        self.changed = asyncio.Event()

    async def propose(self, action: Action) -> None:
        """Stores the action and posts its card. Proposing the same id again does nothing."""
        async with self._store.database.write() as connection:
            if await self.load(connection, action.id):
                return
            await connection.execute(
                actions.insert().values(
                    id=action.id,
                    run_id=action.run_id,
                    platform=action.terms.address.thread.platform,
                    target=str(action.proposal.target),
                    terms=action.terms.model_dump(mode="json"),
                    deadline=action.deadline,
                    state=action.state,
                    outcome=[],
                )
            )
            await self._publish(connection, action, BOT, [action.proposal.why])

    async def move(
        self, action: Action, state: State, outcome: Sequence[Phrase] = ()
    ) -> Action | None:
        async with self._store.database.write() as connection:
            return await self.move_within(connection, action, state, outcome)

    async def move_within(
        self,
        connection: AsyncConnection,
        action: Action,
        state: State,
        outcome: Sequence[Phrase] = (),
        vote: Vote | None = None,
    ) -> Action | None:
        """None if the action had moved on. Winning this UPDATE alone grants the right to act."""
        if state not in NEXT_STATES.get(action.state, ()):
            raise ValueError(f"an action cannot go from {action.state} to {state}")
        now = self._store.clock.now()
        result = await connection.execute(
            actions.update()
            .where(actions.c.id == action.id, actions.c.state == action.state)
            .values(
                state=state,
                holds_target=actions.c.target if state in _HOLDING else None,
                started_at=now if state == "executing" else actions.c.started_at,
                finished_at=now if action.state == "executing" else actions.c.finished_at,
                outcome=[phrase.model_dump(mode="json") for phrase in outcome],
            )
        )
        if not result.rowcount:
            return None
        if vote:
            row = {"action_id": action.id, "person_key": str(vote.person), **vote.model_dump()}
            await connection.execute(action_votes.insert().values(row))
        [moved] = await _select(connection, actions.c.id == action.id)
        await self._publish(connection, moved, vote.person if vote else BOT, list(outcome))
        return moved

    async def begin_instance(self, action: Action, instance: str) -> None:
        """Intent is written before the act."""
        row = {"action_id": action.id, "instance": instance, "started_at": self._store.clock.now()}
        async with self._store.database.write() as connection:
            await connection.execute(action_instances.insert().values(row))
            entry = audit_entry(action, "action_instance", instance=instance)
            await self._store.audit.append(connection, entry)

    async def finish_instance(self, action: Action, instance: str) -> None:
        async with self._store.database.write() as connection:
            await connection.execute(
                action_instances.update()
                .where(action_instances.c.action_id == action.id)
                .where(action_instances.c.instance == instance)
                .values(finished_at=self._store.clock.now())
            )

    async def instances(self, action: Action) -> dict[str, bool]:
        """The instances that were begun, and whether each was finished."""
        query = select(action_instances).where(action_instances.c.action_id == action.id)
        async with self._store.database.read() as connection:
            rows = await connection.execute(query)
        return {row.instance: row.finished_at is not None for row in rows}

    async def load(self, connection: AsyncConnection, action_id: str) -> Action | None:
        return next(iter(await _select(connection, actions.c.id == action_id)), None)

    async def get(self, action_id: str) -> Action | None:
        async with self._store.database.read() as connection:
            return await self.load(connection, action_id)

    async def unfinished(self, platforms: Collection[str] | None = None) -> list[Action]:
        where = [] if platforms is None else [actions.c.platform.in_(platforms)]
        async with self._store.database.read() as connection:
            return await _select(connection, actions.c.state.in_(NEXT_STATES), *where)

    async def of_runs(self, run_ids: Collection[str]) -> list[Action]:
        async with self._store.database.read() as connection:
            return await _select(connection, actions.c.run_id.in_(run_ids))

    async def started_since(self, moment: float) -> list[Action]:
        """In the order in which they ran."""
        async with self._store.database.read() as connection:
            found = await _select(connection, actions.c.started_at >= moment)
        return sorted(found, key=lambda action: action.started_at or 0)

    async def is_target_held(self, connection: AsyncConnection, action: Action) -> bool:
        holder = select(actions.c.id).where(actions.c.holds_target == str(action.proposal.target))
        return await connection.scalar(holder) is not None

    async def was_followed(self, action: Action) -> bool:
        """Whether another action has touched the same target since this one."""
        later = select(actions.c.id).where(
            actions.c.target == str(action.proposal.target),
            actions.c.started_at > action.started_at,
        )
        async with self._store.database.read() as connection:
            return await connection.scalar(later) is not None

    async def show_again(self, action: Action) -> None:
        async with self._store.database.write() as connection:
            if current := await self.load(connection, action.id):
                await self._show(connection, current)

    async def _publish(
        self, connection: AsyncConnection, action: Action, actor: Person | str, note: list[Phrase]
    ) -> None:
        text = self._wording(say("sentences", parts=note), "en")
        entry = audit_entry(action, f"action_{action.state}", actor, text)
        await self._store.audit.append(connection, entry)
        await self._show(connection, action)
        self._store.database.after_commit(self.changed.set)

    async def _show(self, connection: AsyncConnection, action: Action) -> None:
        await self._outbox.put(connection, f"card:{action.id}", action.terms.address, action)


def audit_entry(
    action: Action, kind: str, actor: Person | str = BOT, text: str | None = None, **data: str
) -> Entry:
    call = action.proposal.call
    return Entry(
        kind,
        actor,
        action.terms.address.thread,
        action.run_id,
        action.proposal.target,
        {"action": action.id, "tool": call.tool, "args": call.args, **data},
        text,
    )


async def _select(connection: AsyncConnection, *where: ColumnElement[bool]) -> list[Action]:
    rows = (await connection.execute(select(actions).where(*where).order_by("deadline"))).all()
    votes = select(action_votes).where(action_votes.c.action_id.in_([row.id for row in rows]))
    cast = (await connection.execute(votes.order_by("at"))).all() if rows else []
    return [
        Action.model_validate(
            {**row._asdict(), "votes": [v._asdict() for v in cast if v.action_id == row.id]}
        )
        for row in rows
    ]
