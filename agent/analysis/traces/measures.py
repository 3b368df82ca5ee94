"""What is measured of each visit. A higher value is always the worse."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from agent.analysis.traces.span import Span
from agent.analysis.traces.visits import OutgoingCall, Visit

MeasureKind = Literal[
    "duration",  # of a whole visit
    "failure",  # of a whole visit
    "own_time",
    "lost_time",  # the caller's span less the callee's
    "peer_time",  # of a call to what sends no spans
    "queue_time",  # from a message's sending to its consumer's start
    "unconsumed",
    "own_error",
    "call_error",  # a call failed, and the callee reported no error
    "missing_call",
    "missing_line",
]
TIMES: tuple[MeasureKind, ...] = ("duration", "own_time", "lost_time", "peer_time", "queue_time")
# What callers feel, wherever it starts.
SYMPTOMS: tuple[MeasureKind, ...] = ("duration", "failure")


class Measure(NamedTuple):
    kind: MeasureKind
    service: str
    operation: str = ""
    # The caller; or the call or line that is missing.
    other: str = ""


class MeasuredValue(NamedTuple):
    measure: Measure
    value: float
    span: Span
    # Of the measure's service.
    instance: str | None = None


def values_of(visit: Visit) -> Iterator[MeasuredValue]:
    entry, error = visit.entry, visit.first_error
    own: tuple[tuple[MeasureKind, float, Span], ...] = (
        ("duration", entry.duration_ms, entry),
        ("failure", entry.error, entry),
        ("own_time", visit.own_ms, entry),
        ("own_error", bool(error), error or entry),
    )
    for kind, value, span in own:
        yield MeasuredValue(Measure(kind, entry.service, entry.name), value, span, entry.instance)
    for call in visit.calls:
        yield from _values_of_call(entry.service, call)


def _values_of_call(caller: str, call: OutgoingCall) -> Iterator[MeasuredValue]:
    callee, sent, answer = call
    if sent is None:
        return
    if callee is None:
        # Nothing says where it went, so it is a step of the caller's.
        yield MeasuredValue(
            Measure("own_time", caller, sent.name), sent.duration_ms, sent, sent.instance
        )
        yield MeasuredValue(
            Measure("own_error", caller, sent.name), sent.error, sent, sent.instance
        )
    elif answer is None:
        yield MeasuredValue(Measure("peer_time", callee, sent.name, caller), sent.duration_ms, sent)
        yield MeasuredValue(Measure("call_error", callee, other=caller), sent.error, sent)
    else:
        lost = max(0.0, sent.duration_ms - answer.duration_ms)
        yield MeasuredValue(Measure("lost_time", callee, other=caller), lost, sent, answer.instance)
        failed = sent.error and not answer.error
        yield MeasuredValue(
            Measure("call_error", callee, other=caller), failed, sent, answer.instance
        )
