"""Deals with each new mention at once: refuses it, asks back, answers it, or queues its task.

No lock is taken here, so "stop" and "status" never wait for a run.
"""

from collections.abc import Mapping, Set
from functools import partial

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.inventory.inventory import Inventory
from bot.chat.adapter import ChatAdapter
from bot.commands.registry import declared_commands
from bot.inbox.access import ReadersUnknown, check_access, check_direct_limit
from bot.inbox.inbox import Inbox
from bot.inbox.received import Received
from bot.pipeline.reader import MessageReader, exactly_asked
from bot.pipeline.responder import FirstResponse, Responder, taken_for
from bot.pipeline.sender import Sender
from bot.pipeline.work_loop import Job, WorkLoop
from bot.understanding.clarification import Clarifications
from bot.understanding.context import Unclear
from bot.understanding.conversation import Conversation, usual_language
from bot.understanding.intents import GUESS, MEANING, TAKEN_FOR, Reading
from bot.understanding.which_environment import named_in
from bot.views.progress import Progress
from bot.views.question import Question
from config.settings import Settings
from memory.audit import Entry
from memory.db.database import StorageError
from memory.db.outbox import Notice, Outbox
from memory.db.store import Store
from memory.phrases import Moment, Refusal, names, say

log = structlog.get_logger()


class Triage(WorkLoop):
    name = "Triage"

    def __init__(
        self,
        settings: Settings,
        store: Store,
        inbox: Inbox,
        outbox: Outbox,
        inventory: Inventory,
        adapters: Mapping[str, ChatAdapter],
        questions: Clarifications,
        reader: MessageReader,
        responder: Responder,
        sender: Sender,
    ) -> None:
        super().__init__(inbox.arrived)
        self._settings = settings
        self._store = store
        self._inbox = inbox
        self._outbox = outbox
        self._inventory = inventory
        self._adapters = adapters
        self._questions = questions
        self._reader = reader
        self._responder = responder
        self._sender = sender

    async def due(self, busy: Set[str]) -> dict[str, Job]:
        unread = await self._inbox.unread(list(self._adapters), busy)
        return {str(each.trigger.thread): partial(self._take, each) for each in unread}

    async def _take(self, received: Received) -> None:
        structlog.contextvars.bind_contextvars(run_id=received.run_id)
        chat = Conversation(
            self._settings,
            self._store,
            self._inbox,
            self._adapters[received.trigger.thread.platform],
            self._inventory.environments,
            received,
            usual_language(self._settings, received.trigger),
        )
        try:
            await self._decide(chat)
        except StorageError:
            self._sender.raise_alarm(chat.thread, chat.language)
            raise

    async def _decide(self, chat: Conversation) -> None:
        run_id = chat.received.run_id
        try:
            await self._respond(chat)
        except StorageError:
            raise
        except Exception as error:
            # Trying again would fail again, and hold up the rest of the thread.
            log.exception("a mention could not be read", run_id=run_id)
            reason = say("error.run", error=type(error).__name__, run=run_id)
            await self._settle(chat, FirstResponse(Notice(lines=[reason]), "failed"))

    async def _respond(self, chat: Conversation) -> None:
        run_id, reading = chat.received.run_id, None
        try:
            await self._check_access(chat)
            self._check_fresh(chat.received)
            await self._wait_for_services(chat)
            if await self._questions.take_typed(chat):
                await self._settle(chat, FirstResponse(None))
                return
            reading = await self._reader.read(chat)
            await self._settle(chat, await self._responder.respond(chat, reading), reading)
        except Refusal as refusal:
            data = {"reason": refusal.reason.key}
            entry = Entry("refusal", thread=chat.thread, run_id=run_id, data=data)
            response = FirstResponse(Notice(lines=[refusal.reason]))
            response = await self._responder.with_bans(chat, reading, response)
            await self._settle(chat, response, reading, entry)
        except Unclear as unclear:
            question = Question(
                run_id=run_id,
                topic=unclear.topic,
                text=unclear.question,
                options=unclear.options,
                labels=unclear.labels,
            )
            response = FirstResponse(question, "asking", f"question:{unclear.topic}")
            response = await self._responder.with_bans(chat, reading, response)
            await self._settle(chat, response, reading)

    async def _check_access(self, chat: Conversation) -> None:
        try:
            await check_access(chat.trigger, chat.adapter, self._settings.access)
        except ReadersUnknown:
            asked = exactly_asked(chat)
            if asked is None or declared_commands()[asked.name].shows_data:
                raise
        if mention := chat.received.mention:
            check_direct_limit(mention, self._settings, chat.environments)

    def _check_fresh(self, received: Received) -> None:
        written = (received.mention.sent_at if received.mention else None) or received.received_at
        if self._store.clock.now() - written > self._settings.access.stale_minutes * 60:
            raise Refusal(say("refusal.stale", at=Moment(at=written)))

    async def _check_room(self, connection: AsyncConnection) -> None:
        """In the transaction that queues a run, so that a burst cannot pass the limit."""
        most = self._settings.agent.max_waiting_runs
        if await self._inbox.count_waiting(connection) >= most:
            raise Refusal(say("refusal.queue_full", limit=most))

    async def _wait_for_services(self, chat: Conversation) -> None:
        """Holds what comes before the sources have said which services there are."""
        inventory = self._inventory
        if not inventory.awaited:
            return
        asked = exactly_asked(chat)
        if asked and not declared_commands()[asked.name].needs_services:
            return
        await inventory.listed_or_late()
        if not inventory.knows_enough_for(chat.text):
            waiting = say("starting.listing", sources=names(sorted(inventory.awaited)))
            slot = f"progress:{chat.received.run_id}"
            await self._outbox.show(slot, chat.address, Notice(lines=[waiting]))
            await inventory.listed(chat.text)

    async def _settle(
        self,
        chat: Conversation,
        response: FirstResponse,
        reading: Reading | None = None,
        *entries: Entry,
    ) -> None:
        received, state = chat.received, response.state
        task = response.task.model_dump(mode="json") if response.task else None
        kind = "unsure" if state == "asking" else taken_for(reading) if reading else "chat"
        choices = {**received.choices, TAKEN_FOR: kind}
        further_intents = reading.intents[1:] if reading else []
        places = named_in(chat.text, chat.room.environments) if further_intents else []
        async with self._store.database.write(urgent=True) as connection:
            if received.mention and isinstance(response.view, Progress):
                await self._check_room(connection)
            if not await self._inbox.move(connection, received, state, task=task, choices=choices):
                return
            await self._store.audit.append(connection, *entries)
            for slot, view in (("hold", response.aside), (response.slot, response.view)):
                if view:
                    await self._outbox.put(
                        connection, f"{slot}:{received.run_id}", chat.address, view
                    )
            for position, further in enumerate(further_intents, 2):
                own = {GUESS if further.is_guess else MEANING: further.name} | (
                    {"environment": places[0]} if len(places) == 1 else {}
                )
                await self._inbox.add_part(connection, received, position, further.words, own)
