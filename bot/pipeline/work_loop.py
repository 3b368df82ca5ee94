"""The shape of every part that works by itself, such as the dispatcher and the sender.

The database says what is due, and this starts a task for each such thing. So starting after a
crash is the same as any other moment, and nothing depends on a wake-up being seen. With replicas,
a job also holds a lock in PostgreSQL, so taking over from another is no different either.
"""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Set
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, ClassVar

import structlog

from memory.db.database import Database
from memory.db.errors import LockLostError, StorageError

if TYPE_CHECKING:
    from memory.db.postgres.job_locks import JobLocks

Job = Callable[[], Coroutine[Any, Any, None]]

_POLL_SECONDS = 1.0
# What another replica has stored wakes nobody here.
_SHARED_POLL_SECONDS = 0.5
_REST_AFTER_FAILURE_SECONDS = 5.0
# A round costs more the more it has to look at. Resting in proportion keeps its share of the
# time constant, where a round for every wake-up would make a long queue quadratic.
_REST_PER_ITEM_SECONDS = 0.0005
# A round has a fixed cost too, so a short queue rests longer for each item, up to this long.
_SHORT_QUEUE_REST_SECONDS = 0.1

log = structlog.get_logger()


class WorkLoop(ABC):
    # It is in the locks that replicas share and in /healthz, so it stays as it was released.
    name: ClassVar[str]

    def __init__(self, wake: asyncio.Event) -> None:
        self.wake = wake
        self.turned_at = time.monotonic()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._job_locks: JobLocks | None = None
        # Locked in the last round, and started in the next if they are still due.
        self._won: set[str] = set()
        self._is_failing = False

    @abstractmethod
    async def due(self, busy: Set[str]) -> dict[str, Job]:
        """Jobs by key. No job is started for a key in `busy`, which is at work here or on another
        replica. It must change nothing: a job that it gives is not always started."""

    async def tend(self) -> None:  # noqa: B027
        """Called in every round, to look after the jobs that are running."""

    @property
    def backlog(self) -> int:
        """How many things a round has to look at."""
        return len(self._tasks)

    async def run(self, database: Database | None = None) -> None:
        """Given a shared database, each key is at work on one replica at a time."""
        if database and database.server:
            from memory.db.postgres.job_locks import JobLocks

            self._job_locks = JobLocks(database.server, self.name)
        try:
            while True:
                self.wake.clear()
                await self._turn()
                rest = self.backlog * _REST_PER_ITEM_SECONDS
                await asyncio.sleep(rest + min(4 * rest, _SHORT_QUEUE_REST_SECONDS))
                with suppress(TimeoutError):
                    poll = _SHARED_POLL_SECONDS if self._job_locks else _POLL_SECONDS
                    async with asyncio.timeout(poll):
                        await self.wake.wait()
        finally:
            tasks = list(self._tasks.values())
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            if self._job_locks:
                with suppress(StorageError):
                    await self._job_locks.keep_only(set())

    async def is_idle(self) -> bool:
        """Waits for the jobs in hand, so that a caller who asks until it is so costs little."""
        if self._tasks:
            await asyncio.wait(self._tasks.values())
            return False
        if await self.due(set()):
            # What falls due with time wakes nobody.
            self.wake.set()
            return False
        return not self._tasks

    async def cancel(self, key: str) -> None:
        if task := self._tasks.get(key):
            task.cancel()
            await asyncio.wait([task])

    async def _turn(self) -> None:
        # Ending on an error would leave a bot that acknowledges mentions and never answers.
        name, was_failing = self.name, self._is_failing
        try:
            await self.tend()
            await (self._start_locked(self._job_locks) if self._job_locks else self._start_due())
            self._is_failing = False
        except StorageError as error:
            self._is_failing = True
            if not was_failing:
                log.error("what is due cannot be read", loop=name, error=str(error))
        except Exception:
            log.exception("what is due cannot be read", loop=name)
        self.turned_at = time.monotonic()

    async def _start_due(self) -> None:
        # Taken before the query: a job that ends during it may have made its row stale.
        for key, job in (await self._due_but_for(set(self._tasks))).items():
            self._start(key, job)

    async def _start_locked(self, locks: "JobLocks") -> None:
        """A job starts only if it is still due under its lock. The last holder may have done it."""
        running, won, self._won = set(self._tasks), self._won, set()
        await locks.keep_only(running | won)
        jobs = await self._due_but_for(running | await locks.taken_elsewhere())
        for key in jobs:
            if key in won:
                self._start(key, jobs[key], locks.holding(key))
        if wanted := jobs.keys() - won:
            self._won = await locks.take(wanted)
        if jobs.keys() != won:
            self.wake.set()

    async def _due_but_for(self, busy: Set[str]) -> dict[str, Job]:
        return {key: job for key, job in (await self.due(busy)).items() if key not in busy}

    def _start(
        self, key: str, job: Job, lock: AbstractAsyncContextManager[None] | None = None
    ) -> None:
        async def guarded() -> None:
            try:
                async with lock or nullcontext():
                    await job()
            except LockLostError:
                log.warning("a job lost its lock, and is left to whoever takes it next", job=key)
            except Exception:
                log.exception("a job failed and will be tried again", job=key)
                await asyncio.sleep(_REST_AFTER_FAILURE_SECONDS)

        def ended(_: asyncio.Task[None]) -> None:
            del self._tasks[key]
            self.wake.set()

        self._tasks[key] = asyncio.create_task(guarded())
        self._tasks[key].add_done_callback(ended)
