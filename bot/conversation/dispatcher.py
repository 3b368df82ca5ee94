"""Starts and continues tasks: one run at a time in a chat thread, and only so many in all."""

from collections.abc import Collection, Set
from functools import partial

import structlog

from bot.conversation.inbox import Inbox, Received
from bot.conversation.loop import Job, WorkLoop
from bot.conversation.responder import Responder
from bot.conversation.sender import Sender
from bot.conversation.tasks import Task
from memory.database import StorageError
from memory.threads import ThreadLocks

_RUN = "run in "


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
        super().__init__(inbox.queued)
        self._inbox = inbox
        self._locks = locks
        self._responder = responder
        self._sender = sender
        self._platforms = platforms
        self._most_runs = most_runs
        self._working_on: dict[str, str] = {}

    async def due(self, busy: Set[str]) -> dict[str, Job]:
        jobs: dict[str, Job] = {}
        runs = sum(key.startswith(_RUN) for key in busy)
        for received in await self._inbox.runnable(self._platforms):
            task = received.task
            assert task is not None
            key = f"{_RUN}{task.request.thread}" if task.needs_thread_lock else received.run_id
            if key in busy or key in jobs:
                continue
            # Cards and short answers are quick, and must not wait behind investigations.
            if (task.kind, received.state) == ("investigate", "queued"):
                if runs >= self._most_runs:
                    continue
                runs += 1
            jobs[key] = partial(self._work, key, received, task)
        return jobs

    async def stop(self, received: Received) -> None:
        """Also cancels a model call that is under way."""
        if await self._inbox.mark(received, "stopped"):
            if key := self._working_on.get(received.run_id):
                await self.cancel(key)
            await self._responder.end_progress(received.run_id, "stopped")

    async def _work(self, key: str, received: Received, task: Task) -> None:
        structlog.contextvars.bind_contextvars(run_id=received.run_id)
        self._working_on[received.run_id] = key
        try:
            if not await self._inbox.mark(received, received.state, attempts=received.attempts + 1):
                return
            if await self._responder.gives_up_on(received, task):
                await self._inbox.mark(received, "failed")
            elif task.needs_thread_lock:
                await self._run(received, task)
            else:
                await self._responder.answer(task)
                await self._inbox.mark(received, "done")
        except StorageError:
            self._sender.raise_alarm(task.request.thread, task.request.language)
            raise
        finally:
            del self._working_on[received.run_id]

    async def _run(self, received: Received, task: Task) -> None:
        async with self._locks.hold(task.request.thread) as checkpointer:
            ending = await self._responder.run(received, task, checkpointer)
            await self._inbox.mark(received, ending)
            if ending != "waiting":
                await checkpointer.adelete_thread(received.run_id)
