"""Cuts traces into visits: what one service did for one call to it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from agent.analysis.traces.span import Span

_OUTGOING = ("client", "producer")
# A client span of one name is taken to go to a service if this much of the answered ones did.
_NEARLY_ALL = 0.95


class OutgoingCall(NamedTuple):
    """An outgoing call. Either end may have sent no span."""

    callee: str | None
    sent: Span | None
    answer: Span | None

    @property
    def is_awaited(self) -> bool:
        """Nobody waits for the consumer of a message."""
        return not (self.answer and self.answer.kind == "consumer")


@dataclass(slots=True, eq=False)
class Visit:
    entry: Span
    # When its trace began, and how long that took.
    time: float
    trace_ms: float
    # Another visit of the trace waited for it.
    is_awaited: bool = False
    spans: list[Span] = field(default_factory=list)
    calls: list[OutgoingCall] = field(default_factory=list)
    # Its span that failed though nothing beneath that did. Outgoing calls are left out.
    first_error: Span | None = None

    @property
    def own_ms(self) -> float:
        """Its duration, less the time in which it waited for any call."""
        awaited = (call for call in self.calls if call.callee and call.is_awaited)
        waits = [span for call in awaited if (span := call.sent or call.answer)]
        waited, reached = 0.0, 0.0
        for span in sorted(waits, key=lambda each: each.start):
            start = (span.start - self.entry.start) * 1000
            end = min(start + span.duration_ms, self.entry.duration_ms)
            waited += max(0.0, end - max(start, reached))
            reached = max(reached, end)
        return self.entry.duration_ms - waited


def visits_in(spans: Iterable[Span]) -> list[Visit]:
    """A caller's visit comes before its callees'."""
    traces: defaultdict[str, dict[str, Span]] = defaultdict(dict)
    for span in spans:
        traces[span.trace_id][span.span_id] = span
    visits = [visit for trace in traces.values() for visit in _visits_of(trace)]
    _address_unanswered(visits)
    return visits


def _visits_of(trace: dict[str, Span]) -> Iterator[Visit]:
    children: defaultdict[str | None, list[Span]] = defaultdict(list)
    for span in trace.values():
        children[span.parent_id if span.parent_id in trace else None].append(span)
    roots = children[None]
    time = min((root.start for root in roots), default=0.0)
    whole = max((root.duration_ms for root in roots), default=0.0)
    # A span whose parent was lost may be any part of a visit.
    entries = [r for r in roots if not r.parent_id or r.kind in ("server", "consumer")]
    visits = [Visit(entry, time, whole) for entry in entries or roots]
    for visit in visits:
        visit.spans.append(visit.entry)
        for span in visit.spans:
            below = children.get(span.span_id, [])
            remote = [each for each in below if _is_an_entry(each, span)]
            visit.spans += [each for each in below if not _is_an_entry(each, span)]
            visits += [Visit(each, time, whole, each.kind != "consumer") for each in remote]
            calls = _calls_of(span, below, remote, is_entry=span is visit.entry)
            visit.calls += calls
            is_a_call = any(call.sent for call in calls)
            if span.error and not is_a_call and not any(each.error for each in below):
                visit.first_error = span
        yield visit


def _is_an_entry(span: Span, parent: Span) -> bool:
    return span.service != parent.service or span.kind == "consumer"


def _calls_of(
    span: Span, below: list[Span], remote: list[Span], is_entry: bool
) -> list[OutgoingCall]:
    if span.kind == "producer" and span.peer:
        # The call to the broker is the same, whether or not a consumer has come yet.
        return [
            OutgoingCall(span.peer, span, None),
            *(OutgoingCall(each.service, None, each) for each in remote),
        ]
    if remote:
        # With no kinds, a span that holds nothing but the answer is the client's.
        is_client = span.kind == "client" or (span.kind is None and not is_entry)
        is_paired = is_client and len(below) == 1 and remote[0].kind != "consumer"
        return [OutgoingCall(each.service, span if is_paired else None, each) for each in remote]
    if any(each.kind in _OUTGOING or each.peer for each in below) or span.peer == span.service:
        return []
    is_outgoing = span.peer or (span.kind in _OUTGOING and not is_entry)
    return [OutgoingCall(span.peer, span, None)] if is_outgoing else []


def _address_unanswered(visits: list[Visit]) -> None:
    """A callee that is down, or is not handed the trace's id, sends no span."""
    answered: defaultdict[tuple[str | None, ...], Counter[str]] = defaultdict(Counter)
    for visit in visits:
        for _, sent, answer in visit.calls:
            if sent and answer:
                for key in _keys_of(sent, visit):
                    answered[key][answer.service] += 1
    usual = {
        key: callee
        for key, callees in answered.items()
        for callee, count in callees.most_common(1)
        if count >= _NEARLY_ALL * callees.total()
    }
    for visit in visits:
        calls = {call.sent.span_id: call for call in visit.calls if call.sent}
        parents = {span.parent_id for span in visit.spans}
        for span in visit.spans[1:]:
            call = calls.get(span.span_id)
            may_be_one = not call.answer if call else not (span.kind or span.span_id in parents)
            keys = _keys_of(span, visit) if may_be_one else ()
            callee = next(filter(None, map(usual.get, keys)), None)
            if callee and callee != span.service:
                visit.calls = [each for each in visit.calls if each is not call]
                visit.calls.append(OutgoingCall(callee, span, None))
                if visit.first_error is span:
                    visit.first_error = None


def _keys_of(sent: Span, visit: Visit) -> list[tuple[str | None, ...]]:
    """The most exact first. A name like `HTTP GET` says nothing outside its own operation."""
    exact = (sent.name, sent.peer, sent.service, visit.entry.name)
    return [exact, exact[:2]] if sent.peer or "/" in sent.name else [exact]
