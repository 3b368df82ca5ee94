"""Mentions, stored before they are acknowledged. Each becomes one run."""

import asyncio
import uuid
from collections.abc import Collection
from typing import Literal

from sqlalchemy import ColumnElement, and_, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.actions.action import NEXT_STATES
from bot.chat.adapter import Mention
from memory.audit import Entry
from memory.keys import Record, Thread
from memory.store import Store
from memory.tables.actions import actions
from memory.tables.cases import cases
from memory.tables.conversation import inbox

State = Literal["new", "waiting", "done", "failed", "stopped"]


class Received(Record):
    run_id: str
    mention: Mention
    state: State
    attempts: int


class Inbox:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.changed = asyncio.Event()

    async def add(self, connection: AsyncConnection, mention: Mention, state: State) -> str | None:
        """Stores a redacted mention with its audit entry. None if it was delivered before."""
        key = f"{mention.thread.channel_key}:{mention.message_id}"
        if await connection.scalar(select(inbox.c.id).where(inbox.c.message_key == key)):
            return None
        run_id = uuid.uuid4().hex[:12]
        await connection.execute(
            inbox.insert().values(
                run_id=run_id,
                message_key=key,
                platform=mention.thread.platform,
                thread_key=str(mention.thread),
                mention=mention.model_dump(mode="json"),
                state=state,
                attempts=0,
                received_at=self._store.clock.now(),
            )
        )
        entry = Entry("request", mention.sender, mention.thread, run_id, text=mention.text)
        await self._store.audit.append(connection, entry)
        self._store.database.after_commit(self.changed.set)
        return run_id

    async def runnable(self, platforms: Collection[str]) -> list[Received]:
        """New or interrupted runs, and paused ones whose action has ended. Oldest first."""
        unfinished = select(actions.c.run_id).where(actions.c.state.in_(NEXT_STATES))
        decided = and_(inbox.c.state == "waiting", inbox.c.run_id.not_in(unfinished))
        return await self._select(
            inbox.c.platform.in_(platforms), or_(inbox.c.state == "new", decided)
        )

    async def in_hand(self, thread: Thread) -> list[Received]:
        return await self._select(inbox.c.thread_key == str(thread), inbox.c.state == "new")

    async def count_attempt(self, received: Received) -> bool:
        """False if the run has been stopped since it was read."""
        unchanged = and_(inbox.c.run_id == received.run_id, inbox.c.state == received.state)
        return await self._update(unchanged, attempts=inbox.c.attempts + 1)

    async def mark(self, run_id: str, state: State) -> None:
        await self._update(inbox.c.run_id == run_id, state=state, attempts=0)

    async def latest_case(self, thread: Thread) -> str | None:
        query = (
            select(cases.c.id)
            .join(inbox, inbox.c.run_id == cases.c.run_id)
            .where(inbox.c.thread_key == str(thread))
            .order_by(inbox.c.id.desc())
        )
        async with self._store.database.read() as connection:
            found: str | None = await connection.scalar(query.limit(1))
        return found

    async def _update(self, where: ColumnElement[bool], **values: object) -> bool:
        async with self._store.database.write() as connection:
            result = await connection.execute(inbox.update().where(where).values(values))
        return bool(result.rowcount)

    async def _select(self, *where: ColumnElement[bool]) -> list[Received]:
        async with self._store.database.read() as connection:
            rows = await connection.execute(select(inbox).where(*where).order_by(inbox.c.id))
        return [Received.model_validate(row._asdict()) for row in rows]
