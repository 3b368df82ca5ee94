"""Readings of the hours before a window. They are a bonus, and never cost the window's own."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

import structlog

from agent.analysis.digests import Window
from agent.sources.protocols import SourceError

ReadingT = TypeVar("ReadingT")

log = structlog.get_logger()


class Earlier(Generic[ReadingT]):
    """Gives None for a stretch that cannot be read by the deadline, a time.monotonic()."""

    def __init__(self, read: Callable[[Window], Awaitable[ReadingT]], deadline: float) -> None:
        self._read, self._deadline = read, deadline
        self._readings: dict[tuple[float, float], ReadingT | None] = {}

    async def __call__(self, stretch: Window) -> ReadingT | None:
        key = stretch.start, stretch.end
        if key not in self._readings:
            self._readings[key] = await self._try(stretch)
        return self._readings[key]

    async def _try(self, stretch: Window) -> ReadingT | None:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            return None
        try:
            async with asyncio.timeout(seconds):
                return await self._read(stretch)
        except (SourceError, TimeoutError) as error:
            log.debug("an earlier stretch was not read", error=str(error) or "timed out")
            return None
