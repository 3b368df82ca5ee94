"""Holds the metrics that are level within a window against the day before it."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from agent.analysis.digests import MetricDigest, MetricShift, Window
from agent.analysis.lookback import DAY
from agent.analysis.metrics import signals
from agent.analysis.metrics.counters import Floats
from agent.analysis.metrics.criteria import needs_history
from agent.analysis.metrics.levels import LevelRise, find_rise, median, noise_of
from agent.analysis.metrics.series import PreparedSeries, Samples, as_signal, log_scale, within

# A little over a day, so that the same time yesterday is in it.
REACH_SECONDS = DAY + 2 * 3600
POINTS = 312
_STRETCH_SECONDS = 1800
# Levels drift more over hours than within one, so a shift must be larger.
_MIN_CHANGE = math.log(2.5)
_MIN_CHANGE_BESIDE = math.log(1.5)
_MIN_SCORE = 4.0
_ALIKE = math.log(2.0)
_ALIKE_PEAK, _ALIKE_PEAK_SHARE = 0.5, 0.8
_ALIKE_SHARE = 0.02
_ALIKE_CPU_SHARE = 0.1
# Less than this is no outage, whatever it was before.
_LEAST_FAILING_SHARE = 0.01
_LEAST_ERRORS = 0.1
_LEAST_SECONDS = 0.1
_LEAST_BACKLOG = 30


def with_history(window: Window) -> Window:
    return window.model_copy(update={"start": min(window.start, window.end - REACH_SECONDS)})


def in_doubt(digest: MetricDigest) -> set[str]:
    """The series whose history could change the digest, with traffic to show how far it goes."""
    doubted = {name for name, value in digest.steady.items() if _could_be_an_outage(name, value)}
    doubted |= {near.metric for near in digest.near_limit}
    doubted |= {each.metric for each in digest.shifts if needs_history(each.metric, each.value)}
    traffic = [name for name in digest.steady if signals.kind_of(name) == "traffic"]
    return doubted and doubted | set(traffic[:1])


def _could_be_an_outage(metric: str, value: float) -> bool:
    if needs_history(metric, value):
        return True
    if (share := signals.failing_share(metric, value)) is not None:
        return share >= _LEAST_FAILING_SHARE
    kind = signals.kind_of(metric)
    if kind == "latency":
        seconds = signals.in_seconds(metric, value)
        return value > 0 and (seconds is None or seconds >= _LEAST_SECONDS)
    if kind == "traffic":
        return value == 0
    if kind == "cpu":
        return signals.is_nearly_full(metric, value)
    if signals.is_backlog(metric):
        return value >= _LEAST_BACKLOG
    return signals.is_free_space(metric) or (kind == "errors" and value >= _LEAST_ERRORS)


class MetricHistory:
    def __init__(self, series: Mapping[str, Samples], window: Window) -> None:
        self._window = window
        self._signals: dict[str, PreparedSeries] = {}
        for name, samples in series.items():
            times, values = within(samples, with_history(window))
            if len(times) and times[0] < window.start:
                self._signals[name] = _evened(as_signal(name, times, values))

    def is_as_yesterday(self, signal: PreparedSeries) -> bool:
        whole = self._signals.get(signal.name)
        if whole is None or not (then := self._yesterday(whole)).any():
            return False
        if signal.kind in signals.RESOURCES and not signals.is_backlog(signal.name):
            highest = float(whole.values.max())
            scale = signals.full_scale(signal.name, highest) or highest
            margin = _ALIKE_CPU_SHARE if signal.kind == "cpu" else _ALIKE_SHARE
            return abs(signal.level - median(whole.values[then])) <= margin * scale
        harm = _harm(whole)
        return median(harm[-3:]) - median(harm[then]) < _ALIKE

    def peaked_yesterday(self, signal: PreparedSeries) -> bool:
        """It went about as high at about this time, as a nightly batch makes a queue do."""
        whole = self._signals.get(signal.name)
        if whole is None:
            return False
        then = whole.values[np.abs(self._window.end - DAY - whole.times) <= _STRETCH_SECONDS]
        # A share cannot double, so it must have come closer.
        part = _ALIKE_PEAK_SHARE if signals.full_scale(signal.name, signal.level) else _ALIKE_PEAK
        return bool(len(then)) and float(then.max()) >= part * signal.level

    def shifts(
        self, level_now: list[PreparedSeries], shifted: Collection[str]
    ) -> list[MetricShift]:
        """Of the signals that worsened before the window, and of what else has changed since."""
        unmoved = [s for s in level_now if s.name in self._signals and s.name not in shifted]
        rises = [
            (signal, rise)
            for signal in unmoved
            if _could_be_an_outage(signal.name, signal.level) and not self.is_as_yesterday(signal)
            if (rise := self._rise(signal))
        ]
        if not rises:
            return []
        shifts = [self._shift(signal, rise) for signal, rise in rises]
        worst = max(shifts, key=lambda shift: shift.score)
        risen = {shift.metric for shift in shifts}
        others = (
            s for s in unmoved if s.kind in (*signals.RESOURCES, "traffic") and s.name not in risen
        )
        return shifts + [shift for s in others if (shift := self._beside(s, worst.onset))]

    def _yesterday(self, whole: PreparedSeries) -> NDArray[np.bool_]:
        before = self._window.end - DAY - whole.times
        return (before >= 0) & (before <= _STRETCH_SECONDS)

    def _rise(self, signal: PreparedSeries) -> LevelRise | None:
        whole = self._signals[signal.name]
        harm = _harm(whole)
        inside = harm[whole.times >= self._window.start]
        if len(harm) < 8 or not len(inside):
            return None
        # A spike at the window's end is for the window to judge.
        rise = find_rise(harm, min(median(inside), median(harm[-3:])), width=3)
        # If yesterday is known, it has shown that this is no daily drift.
        least = _ALIKE if self._yesterday(whole).any() else _MIN_CHANGE
        is_clear = rise and rise.height >= max(least, _MIN_SCORE * rise.noise)
        return rise if is_clear else None

    def _shift(self, signal: PreparedSeries, rise: LevelRise) -> MetricShift:
        whole = self._signals[signal.name]
        return MetricShift(
            metric=signal.name,
            kind=signal.kind,
            baseline=median(whole.values[rise.normal]),
            value=signal.level,
            onset=float(whole.times[rise.onset]),
            score=round(rise.height / rise.noise, 1),
        )

    def _beside(self, signal: PreparedSeries, onset: float) -> MetricShift | None:
        """Its level now, against the hour before the trouble. Traffic also follows the day."""
        whole = self._signals[signal.name]
        before = (whole.times < onset) & (whole.times >= onset - 3600)
        if before.sum() < 3:
            return None
        scaled = log_scale(whole)
        after = scaled[whole.times >= onset][: int(before.sum())]
        if not len(after):
            return None
        changes = [median(each) - median(scaled[before]) for each in (after, scaled[-3:])]
        change = min(changes, key=abs) if changes[0] * changes[1] > 0 else 0.0
        score = abs(change) / noise_of(scaled[before], scaled[before])
        shift = MetricShift(
            metric=signal.name,
            kind=signal.kind,
            baseline=median(whole.values[before]),
            value=signal.level,
            onset=onset,
            score=round(score, 1),
        )
        is_clear = abs(change) >= _MIN_CHANGE_BESIDE and score >= _MIN_SCORE
        return (
            shift if is_clear and (signal.kind == "traffic" or signals.is_harmful(shift)) else None
        )


def _harm(signal: PreparedSeries) -> Floats:
    scaled = log_scale(signal)
    falls = signal.kind == "traffic" or signals.hurts_when_falling(signal.name, signal.kind)
    return -scaled if falls else scaled


def _evened(signal: PreparedSeries) -> PreparedSeries:
    """The median of each of a few hundred equal spans, dated by its last sample.

    So every hour weighs alike however often it was sampled, and no onset is dated too early.
    """
    width = max(1.0, float(signal.times[-1] - signal.times[0]) / POINTS)
    edges = np.flatnonzero(np.diff((signal.times - signal.times[0]) // width)) + 1
    values = np.array([median(part) for part in np.split(signal.values, edges)])
    return replace(signal, times=signal.times[[*(edges - 1), -1]], values=values)
