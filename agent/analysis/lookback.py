"""Whether trouble that fills a log's window was always there, or began before the window did.

Short stretches of the past are read first, since a day of a busy log costs too much.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from agent.analysis.digests import ErrorSurge, Window

DAY = 86_400
# How long before the window's start each stretch ends.
_AGES = (3600, 3 * 3600, 7 * 3600)
# Errors are new if their share of the log, and their rate too, are this many times what they were.
_RISE = 2.5
_RISE_IN_RATE = 1.5
_SHORTEST_SECONDS = 600
# A stretch is long enough to hold _WANTED_HITS. With under _TELLING_HITS due, it shows no calm.
_WANTED_HITS = 30
_TELLING_HITS = 5
# Trouble is worth tracing from _FEW hits that are this share of the log, or from _MANY.
_LEAST_SHARE, _FEW, _MANY = 0.01, 10, 300
HIGH_ERROR_SHARE = 0.05
# Errors that were always there matter only above this share.
CHRONIC_SHARE = 0.2


@dataclass(frozen=True)
class Count:
    """Of one kind of trouble, in one stretch of time."""

    hits: int
    entries: int
    seconds: float
    # Set if they rose within the stretch, and were high at its end.
    surge: ErrorSurge | None = None
    # A cap kept part of the stretch from being read.
    is_cut: bool = False

    @property
    def share(self) -> float:
        return self.hits / self.entries if self.entries else 0.0


@dataclass(frozen=True)
class Past:
    surge: ErrorSurge | None = None
    # How far back it was seen to be as it is now.
    alike: Literal["never", "hours", "yesterday"] = "never"


# None if that stretch cannot be read.
CountIn = Callable[[Window], Awaitable[Count | None]]


def is_worth_tracing(now: Count) -> bool:
    return now.hits >= _MANY or (now.hits >= _FEW and now.share >= _LEAST_SHARE)


async def trace_back(now: Count, window: Window, count: CountIn) -> Past:
    length = min(now.seconds, max(_SHORTEST_SECONDS, now.seconds * _WANTED_HITS / now.hits))
    # In round steps, so that several kinds of trouble share their readings.
    length = _SHORTEST_SECONDS * -(-length // _SHORTEST_SECONDS)

    def ending(end: float) -> Window:
        return Window(start=end - length, end=end)

    yesterday = ending(min(window.end - DAY, window.start))
    day_before = await count(yesterday)
    past = Past(alike="yesterday" if _compared(day_before, now) == "alike" else "never")
    if past.alike == "yesterday" and now.share < CHRONIC_SHARE:
        return past
    stretches = [ending(window.start - age) for age in _AGES]
    stretches = [stretch for stretch in stretches if stretch.start > yesterday.end]
    # A few errors that have been lived with for many hours are no outage.
    stretches += [yesterday] if now.share >= HIGH_ERROR_SHARE else []
    high_by, has_searched = window.end - now.seconds, False
    for stretch in stretches:
        then = day_before if stretch is yesterday else await count(stretch)
        verdict = _compared(then, now)
        if verdict == "alike":
            high_by, has_searched = stretch.start, False
            past = past if past.alike == "yesterday" else Past(alike="hours")
        elif verdict == "calm" or not has_searched:
            # The rise may lie between the two, and so may the start of the log.
            between = await count(Window(start=stretch.start, end=high_by + length))
            has_searched = True
            if between and between.surge:
                return _rise(now, between.surge.onset, between.surge.baseline_share, is_dated=True)
            if then and verdict == "calm" and (between is None or between.is_cut):
                return _rise(now, high_by, then.share, is_dated=False)
    return past


def _compared(then: Count | None, now: Count) -> Literal["alike", "calm"] | None:
    if then is None or not then.entries:
        return None
    expected = now.share * then.entries
    # A share also rises when all else falls quiet.
    was_as_frequent = _RISE_IN_RATE * then.hits / then.seconds > now.hits / now.seconds
    if _RISE * then.hits > expected or was_as_frequent:
        return "alike"
    return "calm" if expected >= _TELLING_HITS else None


def _rise(now: Count, onset: float, baseline: float, *, is_dated: bool) -> Past:
    surge = ErrorSurge(
        onset=onset, errors=now.hits, share=now.share, baseline_share=baseline, is_dated=is_dated
    )
    return Past(surge)
