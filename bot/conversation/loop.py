"""The shape that triage, the dispatcher, the reconciler and the sender share.

The database says what is due, and this starts a task for each such thing. So starting after a
crash is the same as any other moment, and nothing depends on a wake-up being seen.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Set
from contextlib import suppress
from typing import Any

import structlog

Job = Callable[[], Coroutine[Any, Any, None]]

_POLL_SECONDS = 1.0
_REST_AFTER_FAILURE_SECONDS = 5.0

log = structlog.get_logger()


class WorkLoop(ABC):
    def __init__(self, wake: asyncio.Event) -> None:
        self.wake = wake
        self._tasks: dict[str, asyncio.Task[None]] = {}

    @abstractmethod
    async def due(self, busy: Set[str]) -> dict[str, Job]:
        """Jobs by key. No job is started for a key in `busy`."""

    async def run(self) -> None:
        try:
            while True:
                self.wake.clear()
                await self._start_due()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_POLL_SECONDS):
                        await self.wake.wait()
        finally:
            tasks = list(self._tasks.values())
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def is_idle(self) -> bool:
        return not self._tasks and not await self.due(set()) and not self._tasks

    async def cancel(self, key: str) -> None:
        if task := self._tasks.get(key):
            task.cancel()
            await asyncio.wait([task])

    async def _start_due(self) -> None:
        # Taken before the query: a job that ends during it may have made its row stale.
        busy = set(self._tasks)
        try:
            jobs = await self.due(busy)
        except Exception:
            # Ending here would leave a bot that acknowledges mentions and never answers.
            log.exception("what is due cannot be read", loop=type(self).__name__)
            return
        for key, job in jobs.items():
            if key not in busy:
                self._start(key, job)

    def _start(self, key: str, job: Job) -> None:
        async def guarded() -> None:
            try:
                await job()
            except Exception:
                log.exception("a job failed and will be tried again", job=key)
                await asyncio.sleep(_REST_AFTER_FAILURE_SECONDS)

        def ended(_: asyncio.Task[None]) -> None:
            del self._tasks[key]
            self.wake.set()

        self._tasks[key] = asyncio.create_task(guarded())
        self._tasks[key].add_done_callback(ended)
