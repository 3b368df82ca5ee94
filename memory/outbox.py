"""Messages that wait to be sent or edited. A view is stored unworded, under a slot's name."""

import asyncio
from collections.abc import Collection
from typing import Any, ClassVar

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from memory.keys import Language, Person, Record, Thread
from memory.phrases import Phrase
from memory.store import Store
from memory.tables.conversation import outbox


class Address(Record):
    thread: Thread
    language: Language
    only_for: Person | None = None


class View(Record):
    """What a message says, for any platform and language."""

    kind: ClassVar[str]


class Notice(View):
    kind = "notice"
    lines: list[Phrase]


class Outgoing(Record):
    slot: str
    address: Address
    kind: str
    view: dict[str, Any]
    version: int
    # Set once the message exists, after which it is edited.
    message_id: str | None
    created_at: float


class Outbox:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.changed = asyncio.Event()

    async def show(self, slot: str, address: Address, view: View) -> None:
        async with self._store.database.write() as connection:
            await self.put(connection, slot, address, view)

    async def put(
        self, connection: AsyncConnection, slot: str, address: Address, view: View
    ) -> None:
        """Posts the view, or replaces the slot's earlier one: repeating it doubles nothing."""
        content = {"kind": view.kind, "view": view.model_dump(mode="json"), "pending": True}
        replace = outbox.update().where(outbox.c.slot == slot)
        replaced = await connection.execute(replace.values(version=outbox.c.version + 1, **content))
        if not replaced.rowcount:
            await connection.execute(
                outbox.insert().values(
                    slot=slot,
                    platform=address.thread.platform,
                    thread_key=str(address.thread),
                    address=address.model_dump(mode="json"),
                    version=1,
                    created_at=self._store.clock.now(),
                    **content,
                )
            )
        self._store.database.after_commit(self.changed.set)

    async def get(self, slot: str) -> Outgoing | None:
        async with self._store.database.read() as connection:
            row = (await connection.execute(select(outbox).where(outbox.c.slot == slot))).first()
        return Outgoing.model_validate(row._asdict()) if row else None

    async def pending(self, platforms: Collection[str]) -> list[Outgoing]:
        """Oldest first."""
        query = select(outbox).where(outbox.c.pending, outbox.c.platform.in_(platforms))
        async with self._store.database.read() as connection:
            rows = await connection.execute(query.order_by(outbox.c.id))
        return [Outgoing.model_validate(row._asdict()) for row in rows]

    async def settle(self, sent: Outgoing, message_id: str | None) -> None:
        """Marks a version as dealt with. A newer one that came meanwhile stays pending."""
        async with self._store.database.write() as connection:
            await connection.execute(
                outbox.update()
                .where(outbox.c.slot == sent.slot)
                .values(message_id=message_id, pending=outbox.c.version != sent.version)
            )
        self.changed.set()
