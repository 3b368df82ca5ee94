"""What has arrived, stored before it is acknowledged. It is also a thread's history."""

import asyncio
import uuid
from collections.abc import Collection, Mapping
from typing import Any, Literal, NamedTuple

from sqlalchemy import Select, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.request import Request
from bot.chat.adapter import Mention
from bot.inbox import statements
from bot.inbox.received import ButtonPress, Envelope, InboxState, Received, Trigger
from bot.inbox.tasks import Task
from memory.audit import BOT, Entry
from memory.db.store import Store
from memory.db.tables.conversation import inbox

# Short answers, runs that put up or follow a card, and investigations by who started them.
Lane = Literal["answer", "card", "asked", "unasked"]
INVESTIGATIONS: tuple[Lane, ...] = ("asked", "unasked")

# Several of the oldest tasks may be of one thread, which runs only one of them.
_SPARE_ROWS = 20
# A thread that has been quiet for longer is on to something new.
_THREAD_MEMORY_SECONDS = 6 * 3600
# Outside a thread, only what came just before can be what a mention is about.
JUST_BEFORE_SECONDS = 15 * 60


class Runnable(NamedTuple):
    id: int
    run_id: str
    state: InboxState
    # What only one job at a time may work on: the thread or, for a short answer, itself.
    key: str
    lane: Lane


def new_run_id() -> str:
    return uuid.uuid4().hex[:12]


def lane_of(task: Task) -> Lane:
    if task.kind == "investigate":
        return "unasked" if task.unasked else "asked"
    return "card" if task.needs_thread_lock else "answer"


def steers(trigger: Trigger, task: Task, running: Received) -> bool:
    """Whether a mention is a remark on that investigation, and not a question of its own."""
    if running.task is None or running.task.kind != "investigate":
        return False
    request, own = task.request, running.task.request
    same_asker, same_thread = request.asker == own.asker, request.thread == own.thread
    if task.kind != "investigate" and request.guidance.declined:
        return same_thread or (same_asker and trigger.starts_thread)
    if task.kind != "investigate" or request.environment != own.environment:
        return False
    if request.may_be_question and not request.follows and request.text.endswith(("?", "？")):
        return False
    if same_thread:
        return bool(request.follows) or (same_asker and request.language == own.language)
    return request.follows == running.run_id


class Inbox:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.arrived = asyncio.Event()
        self.queued = asyncio.Event()

    async def add_mention(
        self, connection: AsyncConnection, mention: Mention, state: InboxState
    ) -> str | None:
        """Stores a redacted mention, and gives its run's id. None if it was delivered before."""
        run_id = new_run_id()
        entry = Entry("request", mention.sender, mention.thread, run_id, text=mention.text)
        is_new = await self._add(connection, mention.message_id, mention, entry, state)
        return run_id if is_new else None

    async def add_part(
        self,
        connection: AsyncConnection,
        whole: Received,
        position: int,
        words: str,
        choices: dict[str, str],
    ) -> None:
        """A further request of one mention, which is from here on a mention of its own."""
        part = whole.trigger.model_copy(update={"text": words, "attached": ""})
        entry = Entry("request", part.sender, part.thread, new_run_id(), text=words)
        await self._add(
            connection, f"{whole.run_id}-{position}", part, entry, "new", choices=choices
        )

    async def add_press(
        self, connection: AsyncConnection, press: ButtonPress, label: str, *, once: bool
    ) -> None:
        """With `once`, a person's second press adds nothing. `label` is for the audit log."""
        entry = Entry("request", press.sender, press.thread, new_run_id(), text=label)
        key = f"{press.command}-{press.report}-{press.sender.id if once else entry.run_id}"
        await self._add(connection, key, press, entry, "new")

    async def add_task(
        self, connection: AsyncConnection, key: str, envelope: Envelope, task: Task, why: str = ""
    ) -> bool:
        """Queues a task of the bot's own, past triage. False if one has had that key before."""
        entry = Entry("request", BOT, envelope.thread, task.request.run_id, text=why)
        return await self._add(connection, key, envelope, entry, "queued", task)

    async def move(
        self, connection: AsyncConnection, received: Received, state: InboxState, **values: Any
    ) -> bool:
        """False if it has moved on since it was read, as when it has been stopped."""
        unchanged = {"of_id": received.id, "in_state": received.state}
        change = {"state": state, "attempts": 0, **values}
        if values.get("task"):
            change["lane"] = lane_of(Task.model_validate(values["task"]))
        result = await connection.execute(statements.MOVE, unchanged | change)
        self._store.database.after_commit((self.arrived if state == "new" else self.queued).set)
        return bool(result.rowcount)

    async def mark(self, received: Received, state: InboxState, **values: Any) -> bool:
        async with self._store.database.write() as connection:
            return await self.move(connection, received, state, **values)

    async def get(self, run_id: str) -> Received | None:
        return next(iter(await self._select(statements.OF_RUN, run_id=run_id)), None)

    async def unread(self, platforms: Collection[str], busy: Collection[str]) -> list[Received]:
        """The next new mention of each thread, for the threads that have waited longest. Those
        that are `busy` count towards their number, and are left out."""
        queues = self._store.database.queues_of(platforms)
        return await self._select(statements.UNREAD, queues=queues, busy=list(busy))

    async def runnable(
        self, platforms: Collection[str], room: Mapping[Lane, int], busy: Collection[str]
    ) -> list[Runnable]:
        """Queued or interrupted tasks, and paused runs whose action has ended. Oldest first, and
        little more of each lane than there is room for."""
        most = {lane: left + _SPARE_ROWS for lane, left in room.items() if left > 0}
        if not most:
            return []
        values: dict[str, object] = {f"most_{lane}": count for lane, count in most.items()}
        values |= {"queues": self._store.database.queues_of(platforms), "busy": list(busy)}
        async with self._store.database.read() as connection:
            rows = await connection.execute(statements.runnable(tuple(most)), values)
        return sorted(map(Runnable._make, rows))

    async def count_waiting(self, connection: AsyncConnection) -> int:
        """The investigations that people have asked for, and that have not begun."""
        is_waiting = (inbox.c.state == "queued", inbox.c.lane == "asked", inbox.c.attempts == 0)
        return await connection.scalar(select(func.count()).where(*is_waiting)) or 0

    async def stopped_among(self, run_ids: Collection[str]) -> list[str]:
        query = select(inbox.c.run_id).where(inbox.c.run_id.in_(run_ids))
        async with self._store.database.read() as connection:
            return list(await connection.scalars(query.where(inbox.c.state == "stopped")))

    async def history(
        self, received: Received, *, whole_channel: bool = False, only_later: bool = False
    ) -> list[Received]:
        """The other mentions of its thread, or of its channel, oldest first."""
        thread = received.trigger.thread
        return await self._select(
            statements.history(whole_channel, only_later),
            place=f"{thread.channel_key}:" if whole_channel else str(thread),
            own=received.id,
        )

    async def conversation(self, received: Received) -> list[Received]:
        """What came before it, while that still bears on it."""
        # In a direct message, people follow up without opening a thread.
        loose = received.trigger.direct and received.trigger.starts_thread
        horizon = received.received_at - (JUST_BEFORE_SECONDS if loose else _THREAD_MEMORY_SECONDS)
        history = await self.history(received, whole_channel=loose)
        return [r for r in history if r.id < received.id and r.received_at > horizon]

    async def remarks_for(self, running: Received) -> list[Request]:
        """A running investigation's mailbox. What it takes in does not become a run of its own."""
        remarks = []
        for later in await self.history(running, whole_channel=True, only_later=True):
            if later.task is None or not steers(later.trigger, later.task, running):
                continue
            taken = later.task.kind != "investigate" or later.steers == running.run_id
            if taken or (
                later.state == "queued" and await self.mark(later, "done", steers=running.run_id)
            ):
                remarks.append(later.task.request)
        return remarks

    async def latest_case(self, history: list[Received]) -> str | None:
        """The one that the latest investigation among them opened or added to."""
        if not history:
            return None
        ids = [received.id for received in history]
        async with self._store.database.read() as connection:
            found: str | None = await connection.scalar(statements.LATEST_CASE, {"ids": ids})
        return found

    async def _add(
        self,
        connection: AsyncConnection,
        key: str,
        trigger: Trigger,
        entry: Entry,
        state: InboxState,
        task: Task | None = None,
        choices: dict[str, str] | None = None,
    ) -> bool:
        key = f"{trigger.thread.channel_key}:{key}"
        if await connection.scalar(select(inbox.c.id).where(inbox.c.message_key == key)):
            return False
        await connection.execute(
            inbox.insert(),
            {
                "run_id": entry.run_id,
                "message_key": key,
                "platform": self._store.database.queue_of(trigger.thread.platform),
                "thread_key": str(trigger.thread),
                "mention": trigger.model_dump(mode="json"),
                "choices": choices or {},
                "task": task.model_dump(mode="json") if task else None,
                "lane": lane_of(task) if task else None,
                "state": state,
                "attempts": 0,
                "received_at": self._store.clock.now(),
            },
        )
        await self._store.audit.append(connection, entry)
        self._store.database.after_commit((self.queued if task else self.arrived).set)
        return True

    async def _select(self, query: Select[Any], **values: object) -> list[Received]:
        async with self._store.database.read() as connection:
            rows = await connection.execute(query, values)
        return [Received.model_validate(row._asdict()) for row in rows]
