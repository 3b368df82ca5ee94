"""The trouble as a whole: when it began, and how much each metric shift has to do with it."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from statistics import median

from agent.analysis.digests import MetricDigest, MetricShift, Observation, SignalKind
from agent.analysis.metrics import signals
from agent.analysis.vocabulary import WORDS
from agent.analysis.weights import Weights

# An onset this long before the alert is half as likely to be what the alert is about.
_ALERT_DELAY = 600.0
_BLUR_SECONDS = 30.0


@dataclass(frozen=True)
class Incident:
    # When the trouble is known to be going on: the time of the alert, or else now.
    moment: float
    # The latest line of any log.
    last_heard: float
    weights: Weights
    # The kinds of symptom that the report leaves out, if it names any.
    unreported: tuple[SignalKind, ...] = ()
    usual_traffic: float | None = None
    onset: float | None = None

    def weight_of(self, shift: MetricShift, digest: MetricDigest) -> float:
        weight = strength(shift, self.weights) * self._timeliness(shift, digest.step)
        if shift.kind not in signals.SYMPTOMS:
            return weight
        if shift.kind in self.unreported:
            weight *= self.weights.other_symptom
        traffic = traffic_of(digest)
        if traffic is not None and self.usual_traffic:
            # A few requests make wild percentiles, and few people feel them.
            busy = math.sqrt(2 * traffic / self.usual_traffic)
            weight *= min(1.0, max(self.weights.quiet, busy))
        return weight

    def _timeliness(self, shift: MetricShift, step: float) -> float:
        if self.onset is None or shift.onset >= self.onset:
            return 1.0
        closeness, least = _closeness(shift.onset, self.onset, step), self.weights.earlier
        # A resource may fill for a long time before anything suffers.
        return max(least if shift.kind in signals.SYMPTOMS else math.sqrt(least), closeness)


def size_up(
    observations: Collection[Observation], moment: float, report: str, weights: Weights
) -> Incident:
    """`report` is the alert or the question, in its own words."""
    digests = [seen.metrics for seen in observations if seen.metrics and not seen.metrics.stale]
    traffic = [level for digest in digests if (level := traffic_of(digest))]
    incident = Incident(
        moment=moment,
        last_heard=max((seen.logs.last or 0 for seen in observations if seen.logs), default=0),
        weights=weights,
        unreported=_unreported(report),
        usual_traffic=median(traffic) if len(traffic) > 3 else None,
    )
    return replace(incident, onset=_onset(digests, incident))


def strength(shift: MetricShift, weights: Weights) -> float:
    """Large and well clear of the noise."""
    return signals.damped(signals.magnitude(shift)) * min(1.0, shift.score / weights.clear_shift)


def traffic_of(digest: MetricDigest) -> float | None:
    levels = [value for name, value in digest.steady.items() if signals.kind_of(name) == "traffic"]
    levels += [max(s.baseline, s.value) for s in digest.shifts if s.kind == "traffic"]
    return max(0.0, *levels) if levels else None


def _unreported(report: str) -> tuple[SignalKind, ...]:
    is_slow, is_failing = (
        bool(WORDS.texts.slow.search(report)),
        bool(WORDS.texts.failing.search(report)),
    )
    if is_slow == is_failing:
        return ()
    return ("errors", "success") if is_slow else ("latency",)


def _onset(digests: list[MetricDigest], incident: Incident) -> float | None:
    """The time at which the most began to go wrong. The alert only makes late times likelier."""
    by_service = [
        [
            (shift.onset, digest.step, incident.weight_of(shift, digest))
            for shift in digest.shifts
            if signals.is_harmful(shift) and not signals.is_wait(shift)
        ][:5]
        for digest in digests
    ]

    def support(time: float) -> float:
        weights = (
            max(weight * _closeness(onset, time, step) for onset, step, weight in shifts)
            for shifts in by_service
            if shifts
        )
        late = time - incident.moment
        apart = -late if late < 0 else incident.weights.after_the_alert * late
        return sum(weights) / (1 + apart / _ALERT_DELAY)

    times = {onset for shifts in by_service for onset, _, _ in shifts}
    supports = {time: support(time) for time in times}
    # Trouble spreads, so that more may go wrong later than at its start.
    enough = incident.weights.first_wave * max(supports.values(), default=0.0)
    return min((time for time in times if supports[time] >= enough), default=None)


def _closeness(one: float, other: float, step: float) -> float:
    """1 for times that sampling cannot tell apart, and less the further apart they are."""
    blur = max(_BLUR_SECONDS, step)
    return 1 / max(1.0, abs(one - other) / blur)
