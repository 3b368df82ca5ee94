"""Keeps calls within a platform's rate limits. When they must wait, the most urgent goes first."""

import asyncio
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from bot.chat.adapter import Rate


@dataclass
class _Bucket:
    rate: Rate
    tokens: float
    counted_at: float

    def refill(self, now: float) -> None:
        self.tokens = min(
            self.rate.burst, self.tokens + (now - self.counted_at) * self.rate.per_second
        )
        self.counted_at = now

    @property
    def wait(self) -> float:
        return max(0.0, (1 - self.tokens) / self.rate.per_second)


class Pacer:
    def __init__(self) -> None:
        self._buckets: dict[Rate, _Bucket] = {}
        self._waiting: dict[tuple[int, int], tuple[Sequence[Rate], asyncio.Future[None]]] = {}
        self._arrivals = itertools.count()
        self._timer: asyncio.TimerHandle | None = None

    async def turn(self, rates: Sequence[Rate], urgency: int) -> None:
        """Returns when one call fits all the rates. A lower `urgency` is more urgent."""
        ticket = (urgency, next(self._arrivals))
        granted = asyncio.get_running_loop().create_future()
        self._waiting[ticket] = (rates, granted)
        try:
            self._grant()
            await granted
        finally:
            del self._waiting[ticket]

    def give_back(self, rates: Sequence[Rate]) -> None:
        """For a turn that was not used."""
        for rate in rates:
            self._bucket(rate).tokens += 1
        self._grant()

    def pause(self, rates: Sequence[Rate], seconds: float) -> None:
        """The platform has said to wait, which holds for every call under the same limits."""
        for rate in rates:
            bucket = self._bucket(rate)
            bucket.tokens = min(bucket.tokens, 1 - seconds * rate.per_second)

    def _bucket(self, rate: Rate) -> _Bucket:
        now = asyncio.get_running_loop().time()
        bucket = self._buckets.setdefault(rate, _Bucket(rate, rate.burst, now))
        bucket.refill(now)
        return bucket

    def _grant(self) -> None:
        soonest = math.inf
        for _, (rates, granted) in sorted(self._waiting.items()):
            if granted.done():
                continue
            buckets = [self._bucket(rate) for rate in rates]
            if wait := max((bucket.wait for bucket in buckets), default=0):
                soonest = min(soonest, wait)
                continue
            for bucket in buckets:
                bucket.tokens -= 1
            granted.set_result(None)
        # A full bucket is the same as none, and there may be one for every message ever edited.
        self._buckets = {
            r: b for r in list(self._buckets) if (b := self._bucket(r)).tokens < r.burst
        }
        if self._timer:
            self._timer.cancel()
        if soonest < math.inf:
            self._timer = asyncio.get_running_loop().call_later(soonest, self._grant)
