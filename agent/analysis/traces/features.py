"""Turns a comparison of traces into sentences, and into features for the ranking."""

from collections import defaultdict
from collections.abc import Iterator

from agent.analysis.logs.cutting import cut_middle
from agent.analysis.metrics.signals import damped
from agent.analysis.readings import Feature, ToolReading
from agent.analysis.traces.comparison import TraceComparison
from agent.analysis.traces.measures import TIMES, MeasureKind
from agent.analysis.traces.origins import TraceSign, signs_in
from memory.phrases import Phrase, say

READING = "traces"

# The ranking has a weight for each of these names.
_NAMES: dict[MeasureKind, str] = {
    "own_time": "traced_own_time",
    "lost_time": "traced_call_time",
    "peer_time": "traced_call_time",
    "queue_time": "traced_call_time",
    "unconsumed": "traced_errors",
    "own_error": "traced_errors",
    "call_error": "traced_errors",
    "missing_call": "traced_missing_step",
    "missing_line": "traced_missing_step",
}
_LONGEST_NAME = 80
_LONGEST_LINE = 160
# Of what the worst instance shows above the usual.
_WELL_UP_TO = 0.1


def readings_of(comparison: TraceComparison) -> dict[str, ToolReading]:
    """For each service or peer that the sample passes through."""
    signs: defaultdict[str, list[TraceSign]] = defaultdict(list)
    for sign in signs_in(comparison):
        signs[sign.service].append(sign)
    # Calls alone do not show how a service answers, but they are all that is seen of a peer.
    compared = {m.service for m in comparison.compared if m.kind in ("duration", "peer_time")}
    return {
        service: ToolReading(
            features=list(_features(signs[service])),
            calls=[call for call in comparison.calls if call[0] == service],
            has_seen_requests=service in compared,
            doubt=_chronic(service, comparison) if not signs[service] else None,
        )
        # A consumer that has stopped may be in none of the latest traces.
        for service in dict.fromkeys([*comparison.traces, *signs])
    }


def _chronic(service: str, comparison: TraceComparison) -> Phrase | None:
    if not (found := comparison.chronic.get(service)):
        return None
    return say(
        f"traced.chronic.{found.kind}",
        service=service,
        operation=cut_middle(found.operation, _LONGEST_NAME),
        metric="duration_ms",
        value=found.value,
        sample=say("traced.sample", count=comparison.traces[service]),
    )


def _features(signs: list[TraceSign]) -> Iterator[Feature]:
    """The largest of each sort. What starts in it comes first."""
    found: dict[str, Feature] = {}
    for sign in sorted(signs, key=lambda each: not each.is_origin):
        deviation, reason = sign.deviation, _describe(sign)
        kind = deviation.measure.kind
        feature = Feature(
            name=_NAMES.get(kind, ""),
            value=damped(deviation.size),
            reason=reason,
            since=deviation.onset,
            by_instance=deviation.by_instance,
            is_tentative=deviation.may_be_a_pause,
        )
        if sign.is_origin:
            advice = say(f"traced.{_wording(sign)}.advice", **_names_in(sign))
            advice = say("traced.example", advice=advice, trace=deviation.example.trace_id)
            found.setdefault(feature.name, feature.model_copy(update={"advice": advice}))
        if not kind.startswith("missing"):
            symptom = "slow" if kind in TIMES else "failing"
            felt = {"name": f"traced_{symptom}", "symptom": symptom, "follows": sign.follows}
            found.setdefault(symptom, feature.model_copy(update=felt))
    yield from found.values()


def _wording(sign: TraceSign) -> str:
    measure = sign.deviation.measure
    return measure.kind if sign.service == measure.service else f"{measure.kind}.all_round"


def _names_in(sign: TraceSign) -> dict[str, str]:
    kind, service, operation, other = sign.deviation.measure
    return {
        "service": service,
        "operation": cut_middle(operation, _LONGEST_NAME),
        "other": cut_middle(other, _LONGEST_LINE if "line" in kind else _LONGEST_NAME),
    }


def _describe(sign: TraceSign) -> Phrase:
    deviation = sign.deviation
    is_a_time = deviation.measure.kind in TIMES
    figures = say(
        "traced.time" if is_a_time else "traced.share",
        metric="duration_ms",
        value=deviation.value,
        usual=deviation.usual,
    )
    sample = "traced.sample.tail" if deviation.is_of_the_tail else "traced.sample"
    said = say(
        f"traced.{_wording(sign)}",
        figures=figures,
        sample=say(sample, count=deviation.traces),
        **_names_in(sign),
    )
    # The statement or the error, as the store's reader has picked and redacted it.
    quoted = (deviation.example.attributes or {}).get("statement" if is_a_time else "error")
    if quoted and sign.is_origin and not deviation.measure.kind.startswith("missing"):
        said = say("traced.quoted", said=said, text=cut_middle(quoted, _LONGEST_LINE))
    excess = deviation.by_instance
    ill = [name for name in excess if excess[name] > _WELL_UP_TO * max(excess.values())]
    if len(ill) == 1 < len(excess):
        return say("traced.one_instance", said=said, instance=ill[0])
    return said
