"""Names the kind of fault that a service's own findings show.

Some causes lead to a restart or to scaling, so each of those needs positive evidence.
"""

import math

from agent.analysis.digests import MetricShift, SignalKind
from agent.analysis.logs.error_kinds import ErrorKind
from agent.analysis.metrics import signals
from agent.analysis.ranking.findings import Findings
from agent.analysis.ranking.suspects import Cause
from agent.analysis.vocabulary import WORDS
from agent.analysis.weights import Weights

# The kinds of signal that show each cause best, which are listed first.
TELLING: dict[Cause, tuple[SignalKind, ...]] = {
    "exhaustion": ("saturation",),
    "drained": ("saturation",),
    "overload": ("traffic", "saturation"),
    "memory": ("memory",),
    "cpu": ("cpu",),
    "errors": ("errors", "success"),
    "latency": ("latency",),
}
# The kind of error that shows it best.
LOGGED_AS: dict[Cause, ErrorKind] = {
    "exhaustion": "exhausted",
    "drained": "exhausted",
    "memory": "out_of_memory",
    "overload": "shedding",
}


def load_factor(traffic: MetricShift | None, weights: Weights) -> float | None:
    """Traffic as a multiple of its baseline, if it rose clearly."""
    if traffic is None or traffic.baseline <= 0:
        return None
    factor = traffic.value / traffic.baseline
    return round(factor, 2) if factor >= weights.traffic_rise else None


def classify(
    findings: Findings, traffic: MetricShift | None, *, is_victim: bool, has_victims: bool
) -> Cause:
    """`traffic` is the shift in the load offered to it. A victim's resources only follow."""
    if findings.problem:
        return "problem"
    if findings.down and not is_victim:
        return "down"
    if not is_victim and (cause := _shortage(findings, traffic, has_victims)):
        return cause
    if findings.down:
        return "errors"
    if max(findings.failing, findings.slow) < findings.weights.notable:
        return "unclear"
    return "errors" if findings.failing >= findings.slow else "latency"


def logged(findings: Findings, kind: ErrorKind) -> float:
    """The weight of its weightiest current error of this kind."""
    return max((c.weight for c in findings.complaints if c.tells_of(kind)), default=0.0)


def _shortage(findings: Findings, traffic: MetricShift | None, has_victims: bool) -> Cause | None:
    hurts = has_victims or findings.suffering >= findings.weights.notable
    exhausted = _is_logged_cause(findings, "exhausted") or (hurts and ran_out(findings))
    if load_factor(traffic, findings.weights):
        return "overload" if hurts and (exhausted or _cannot_keep_up(findings)) else None
    if _is_logged_cause(findings, "out_of_memory"):
        return "memory"
    if exhausted:
        return "exhaustion"
    if findings.weight("cpu") >= max(findings.weights.notable, findings.weight("memory")):
        return "cpu"
    return "memory" if hurts and _is_short_of_memory(findings) else None


def _is_short_of_memory(findings: Findings) -> bool:
    """Nearly full, or where the limit is unknown, about doubled."""
    return any(
        signals.is_nearly_full(shift.metric, shift.value)
        if signals.full_scale(shift.metric, shift.value)
        else signals.magnitude(shift) >= math.log(findings.weights.memory_growth)
        for shift in findings.of_kind("memory")
    )


def _is_logged_cause(findings: Findings, kind: ErrorKind) -> bool:
    """A stray line among many other errors does not name the cause."""
    weights = findings.weights
    return logged(findings, kind) >= max(
        weights.notable, weights.telling_shortage * findings.failing
    )


def _cannot_keep_up(findings: Findings) -> bool:
    return (
        max(findings.slow, findings.weight("saturation")) >= findings.weights.notable
        or logged(findings, "shedding") >= findings.weights.notable
        or any(WORDS.errors["shedding"].search(signals.words_of(s.metric)) for s in findings.shifts)
        or findings.is_nearly_full
    )


def ran_out(findings: Findings) -> bool:
    """Whether its metrics show a bounded resource at its bound."""
    bounded = [s for s in findings.of_kind("saturation") if signals.bounded_resources(s.metric)]
    return any(_reached_its_bound(shift, findings) for shift in bounded)


def _reached_its_bound(shift: MetricShift, findings: Findings) -> bool:
    if signals.full_scale(shift.metric, shift.value):
        return signals.is_nearly_full(shift.metric, shift.value)
    if shift.value < shift.baseline:
        return shift.value <= (1 - signals.NEARLY_FULL) * shift.baseline
    if WORDS.metrics.waiting.search(signals.words_of(shift.metric)):
        return True
    resources = signals.bounded_resources(shift.metric)
    limits = [
        value
        for name, value in findings.steady.items()
        if signals.is_limit(name) and resources & signals.bounded_resources(name)
    ]
    if limits:
        return shift.value >= signals.NEARLY_FULL * min(limits)
    # Any slowness keeps more in use, so with no bound on record, requests must be failing too.
    return findings.failing >= findings.weights.notable
