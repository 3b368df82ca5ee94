"""Starts and continues runs: one at a time in a chat thread, and only so many in all."""

from collections.abc import Collection, Set
from functools import partial

import structlog

from bot.conversation.inbox import Inbox, Received
from bot.conversation.loop import Job, WorkLoop
from bot.conversation.responder import Responder
from bot.conversation.sender import Sender
from bot.conversation.wording import language_of
from memory.database import StorageError
from memory.threads import ThreadLocks

# A message that crashes the process must not crash it for ever.
_MOST_ATTEMPTS = 3


class Dispatcher(WorkLoop):
    def __init__(
        self,
        inbox: Inbox,
        locks: ThreadLocks,
        responder: Responder,
        sender: Sender,
        platforms: Collection[str],
        most_runs: int,
    ) -> None:
        super().__init__(inbox.changed)
        self._inbox = inbox
        self._locks = locks
        self._responder = responder
        self._sender = sender
        self._platforms = platforms
        self._most_runs = most_runs

    async def due(self, busy: Set[str]) -> dict[str, Job]:
        jobs: dict[str, Job] = {}
        for received in await self._inbox.runnable(self._platforms):
            key = str(received.mention.thread)
            if key not in busy and len(busy) + len(jobs) < self._most_runs:
                jobs.setdefault(key, partial(self._run, received))
        return jobs

    async def _run(self, received: Received) -> None:
        structlog.contextvars.bind_contextvars(run_id=received.run_id)
        thread = received.mention.thread
        try:
            async with self._locks.hold(thread) as checkpointer:
                if not await self._inbox.count_attempt(received):
                    return
                if received.attempts < _MOST_ATTEMPTS:
                    ending = await self._responder.respond(received, checkpointer)
                else:
                    ending = await self._responder.give_up(received)
                await self._inbox.mark(received.run_id, ending)
                if ending != "waiting":
                    await checkpointer.adelete_thread(received.run_id)
        except StorageError:
            self._sender.raise_alarm(thread, language_of(received.mention.text))
            raise
