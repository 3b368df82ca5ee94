"""Messages that wait to be sent or edited. A view is stored unworded, under a slot's name."""

import asyncio
from collections.abc import Collection
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

from sqlalchemy import Float, Text, bindparam, case, cast, select
from sqlalchemy.ext.asyncio import AsyncConnection

from memory.db.store import Store
from memory.db.tables.conversation import outbox
from memory.keys import Language, Person, Record, Thread
from memory.phrases import Phrase


class Address(Record):
    thread: Thread
    language: Language
    only_for: Person | None = None
    # An alert brought it, so it waits behind answers to people.
    unasked: bool = False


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
    attempted: bool = False
    pending: bool = True


class Pending(NamedTuple):
    """Enough of a message to tell when it is its turn. Thousands may be read at once."""

    slot: str
    thread_key: str
    address: Address
    kind: str
    message_id: str | None


# A backlog is read again in every round of the sender.
_address_from = lru_cache(maxsize=4096)(Address.model_validate_json)

# Built once, because building a statement takes longer than running it.
_IN_SLOT = outbox.c.slot == bindparam("in_slot")
_GET = select(outbox).where(_IN_SLOT)
# A post that was given up starts to wait anew.
_IS_GIVEN_UP = outbox.c.message_id.is_(None) & ~outbox.c.pending
_SINCE = case((_IS_GIVEN_UP, bindparam("now", type_=Float)), else_=outbox.c.created_at)
_REPLACE = outbox.update().where(_IN_SLOT).values(version=outbox.c.version + 1, created_at=_SINCE)
_SETTLE = outbox.update().where(_IN_SLOT).values(pending=outbox.c.version != bindparam("sent"))
_PENDING = (
    select(outbox.c.slot, outbox.c.thread_key, cast(outbox.c.address, Text))
    .add_columns(outbox.c.kind, outbox.c.message_id)
    .where(outbox.c.pending, outbox.c.platform.in_(bindparam("queues")))
    .order_by(outbox.c.id)
)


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
        now = self._store.clock.now()
        replaced = await connection.execute(_REPLACE, {"in_slot": slot, "now": now, **content})
        if not replaced.rowcount:
            place = {
                "slot": slot,
                "platform": self._store.database.queue_of(address.thread.platform),
                "thread_key": str(address.thread),
                "address": address.model_dump(mode="json"),
                "version": 1,
                "created_at": now,
            }
            await connection.execute(outbox.insert(), place | content)
        self._store.database.after_commit(self.changed.set)

    async def get(self, slot: str) -> Outgoing | None:
        async with self._store.database.read() as connection:
            row = (await connection.execute(_GET, {"in_slot": slot})).first()
        return Outgoing.model_validate(row._asdict()) if row else None

    async def is_pending(self, slot: str) -> bool:
        async with self._store.database.read() as connection:
            return bool(await connection.scalar(select(outbox.c.pending).filter_by(slot=slot)))

    async def pending(self, platforms: Collection[str]) -> list[Pending]:
        """Oldest first."""
        queues = self._store.database.queues_of(platforms)
        async with self._store.database.read() as connection:
            rows = await connection.execute(_PENDING, {"queues": queues})
        return [
            Pending(slot, thread_key, _address_from(address), kind, message_id)
            for slot, thread_key, address, kind, message_id in rows.all()
        ]

    async def drop_stale(self, platform: str, seconds: float) -> int:
        """Gives up the posts that have waited so long, and counts them. Edits are kept, since they
        put right what is already shown."""
        row, database = outbox.c, self._store.database
        stale = outbox.update().where(
            row.pending,
            row.platform.in_(database.queues_of([platform])),
            row.message_id.is_(None),
            row.created_at < self._store.clock.now() - seconds,
        )
        async with database.write() as connection:
            return (await connection.execute(stale.values(pending=False))).rowcount

    async def mark_attempted(self, slot: str, attempted: bool = True) -> None:
        """Tells the replica that may take over. A lone process is told by its own restart."""
        if self._store.database.is_shared:
            async with self._store.database.write() as connection:
                await connection.execute(
                    outbox.update().where(outbox.c.slot == slot).values(attempted=attempted)
                )

    async def settle(self, sent: Outgoing, message_id: str | None) -> None:
        """Marks a version as dealt with. A newer one that came meanwhile stays pending."""
        async with self._store.database.write() as connection:
            values = {"in_slot": sent.slot, "sent": sent.version, "message_id": message_id}
            await connection.execute(_SETTLE, values)
