"""Says whose each deviation is, and which of them only follow from another."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from agent.analysis.traces.comparison import Deviation, TraceComparison
from agent.analysis.traces.measures import SYMPTOMS, TIMES, Measure, MeasureKind

_SLOW_CALLS: tuple[MeasureKind, ...] = ("lost_time", "peer_time")
_FAILED_CALLS: tuple[MeasureKind, ...] = ("call_error",)
# Nobody upstream waits for it.
_OF_A_QUEUE: tuple[MeasureKind, ...] = ("queue_time", "unconsumed")
# A cause shows in at least this much of the requests that show its effect.
_TOGETHER = 0.5
# Queues build in front of what is slow, so an effect may be somewhat the larger.
_OF_ITS_EFFECT = 0.6


@dataclass(frozen=True)
class TraceSign:
    service: str
    deviation: Deviation
    # The service where it starts, if that is another.
    follows: str | None = None

    @property
    def is_origin(self) -> bool:
        return not self.follows and self.deviation.measure.kind not in SYMPTOMS


def signs_in(comparison: TraceComparison) -> list[TraceSign]:
    """Largest first."""
    placed = [TraceSign(_place(each, comparison), each) for each in comparison.deviations]
    callees = defaultdict(list)
    for caller, callee in comparison.calls:
        callees[caller].append(callee)
    signs = []
    for sign in placed:
        beneath = [sign.service]
        for service in beneath:
            beneath += [callee for callee in callees[service] if callee not in beneath]
        causes = (
            other.service
            for other in placed
            if other.service in beneath and other.is_origin and _explains(other, sign)
        )
        cause = next(causes, None)
        signs.append(
            TraceSign(sign.service, sign.deviation, None if cause == sign.service else cause)
        )
    return signs


def _explains(cause: TraceSign, effect: TraceSign) -> bool:
    ours, theirs = effect.deviation, cause.deviation
    kind, their_kind = ours.measure.kind, theirs.measure.kind
    if their_kind in _OF_A_QUEUE:
        return False
    if len(ours.affected & theirs.affected) < _TOGETHER * len(ours.affected):
        return False
    if kind in SYMPTOMS:
        return kind == "failure" or their_kind in TIMES
    # A call that is slow may time out, and be given up, but no error makes its caller's work slow.
    is_able = their_kind in TIMES or kind not in TIMES
    is_large = theirs.size >= _OF_ITS_EFFECT * ours.size
    return cause.service != effect.service and is_able and is_large


def _place(deviation: Deviation, comparison: TraceComparison) -> str:
    """A bad call is the callee's, unless it is the caller whose calls are bad all round."""
    kind, callee, _, caller = deviation.measure
    kinds = next((each for each in (_SLOW_CALLS, _FAILED_CALLS) if kind in each), None)
    if kinds is None:
        return callee
    bad = _links([each.measure for each in comparison.deviations], kinds)
    made = {link for link in _links(comparison.compared, kinds) if link[0] == caller}
    # Its callers queue for a service that waits for its database.
    of_caller = bad & made if kind == "peer_time" else {link for link in bad if caller in link}
    of_callee = {link for link in bad if callee in link}
    is_all_round = len(of_caller) > len(of_callee) and 2 * len(bad & made) > len(made)
    return caller if is_all_round else callee


def _links(measures: Collection[Measure], kinds: Collection[MeasureKind]) -> set[tuple[str, str]]:
    return {(each.other, each.service) for each in measures if each.kind in kinds}
