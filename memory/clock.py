"""Time is injected, so that a replay runs on the incident's clock and tests need not wait."""

import asyncio
import time
from datetime import UTC, datetime


class Clock:
    def now(self) -> float:
        """Unix seconds."""
        return time.time()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


class StoppedClock(Clock):
    """Moves only when something sleeps on it."""

    def __init__(self, at: float) -> None:
        self.at = at

    def now(self) -> float:
        return self.at

    async def sleep(self, seconds: float) -> None:
        self.at += seconds
        await asyncio.sleep(0)


def iso_time(at: float) -> str:
    """As in 2026-03-01T10:00:00Z."""
    return datetime.fromtimestamp(at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
