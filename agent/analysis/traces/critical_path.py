"""The critical path of a request: at each moment, the span that it was waiting for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from agent.analysis.traces.span import Span


class PathStretch(NamedTuple):
    span: Span
    start: float
    end: float


class PathStep(NamedTuple):
    """What a stretch of the path was spent on."""

    service: str
    name: str
    # The database or host that `service` waited for.
    peer: str | None = None
    # The service that it called, if the time passed before or after that one's own span.
    callee: str | None = None


@dataclass
class TimeSpent:
    step: PathStep
    # The span that took the most.
    longest: Span
    ms: float = 0
    calls: int = 0


def end_of(span: Span) -> float:
    return span.start + span.duration_ms / 1000


class SpanTree:
    """One trace. A callee whose clock is off is moved into the span of its caller."""

    def __init__(self, spans: Sequence[Span]) -> None:
        by_id = {span.span_id: span for span in spans}
        listed: defaultdict[str | None, list[Span]] = defaultdict(list)
        for span in sorted(by_id.values(), key=lambda each: each.start):
            listed[span.parent_id if span.parent_id in by_id else None].append(span)
        # Each after its parent.
        self.spans: dict[str, Span] = {}
        self._children: defaultdict[str, list[Span]] = defaultdict(list)
        # Spans that are each other's parents have no root.
        tops = listed[None] or [spans[0]]
        waiting: list[tuple[Span, Span | None, float]] = [(top, None, 0) for top in tops]
        for span, parent, shift in waiting:
            if span.span_id not in self.spans:
                shift += _skew(span.start + shift, span, parent) if parent else 0
                placed = self.spans[span.span_id] = span._replace(start=span.start + shift)
                if parent:
                    self._children[parent.span_id].append(placed)
                waiting += [(child, placed, shift) for child in listed[span.span_id]]
        self.root = max(tops, key=lambda top: (top.parent_id is None, top.duration_ms))
        self.is_whole = len(tops) == 1 and self.root.parent_id is None

    def children(self, span: Span) -> list[Span]:
        return self._children.get(span.span_id, [])

    def below(self, top: Span) -> list[Span]:
        """Itself included, and each after its parent."""
        found = [top]
        for span in found:
            found += self.children(span)
        return found

    def entries(self, service: str) -> list[Span]:
        """The spans by which the request came into a service."""
        return [
            span
            for span in self.spans.values()
            if span.service == service
            and not ((parent := self.spans.get(span.parent_id or "")) and parent.service == service)
        ]

    def critical_path(self, top: Span) -> list[PathStretch]:
        """Walks back from the end, always into the child that ended last."""
        path, waiting = [], [PathStretch(top, top.start, end_of(top))]
        for span, start, cursor in waiting:
            # Nobody waits for the consumer of a message.
            awaited = (child for child in self.children(span) if child.kind != "consumer")
            for child in sorted(awaited, key=end_of, reverse=True):
                began, ended = max(start, child.start), min(cursor, end_of(child))
                if began < ended:
                    path.append(PathStretch(span, ended, cursor))
                    waiting.append(PathStretch(child, began, ended))
                    cursor = began
            path.append(PathStretch(span, start, cursor))
        return sorted((each for each in path if each.start < each.end), key=lambda s: s.start)

    def step_of(self, span: Span) -> PathStep:
        called = (child for child in self.children(span) if child.service != span.service)
        callee = next(called, None) if span.kind == "client" else None
        if callee:
            return PathStep(span.service, "", callee=callee.service)
        return PathStep(span.service, span.name, span.peer)

    def failure(self, top: Span) -> Span | None:
        """Where an error began: the end of the longest chain of failed spans, or the latest."""
        depth = {top.span_id: int(top.error)}
        spans = self.below(top)
        for span in spans[1:]:
            depth[span.span_id] = depth[span.parent_id or ""] + span.error
        failed = (span for span in spans if span.error)
        return max(failed, key=lambda span: (depth[span.span_id], end_of(span)), default=None)


def trees_of(spans: Iterable[Span]) -> Iterator[SpanTree]:
    traces = defaultdict(list)
    for span in spans:
        traces[span.trace_id].append(span)
    return map(SpanTree, traces.values())


def time_spent(requests: Iterable[tuple[SpanTree, Span]]) -> list[TimeSpent]:
    """Summed over the critical paths of these spans, the most first."""
    found: dict[PathStep, TimeSpent] = {}
    for tree, top in requests:
        counted = set()
        for span, start, end in tree.critical_path(top):
            step = tree.step_of(span)
            spent = found.setdefault(step, TimeSpent(step, span))
            spent.ms += (end - start) * 1000
            spent.calls += span.span_id not in counted
            spent.longest = max(spent.longest, span, key=lambda each: each.duration_ms)
            counted.add(span.span_id)
    return sorted(found.values(), key=lambda spent: -spent.ms)


def _skew(start: float, span: Span, parent: Span) -> float:
    """Nothing begins before its cause, and a caller that got its answer ended after its callee."""
    if span.kind != "server" and span.service == parent.service:
        return 0
    spare = (parent.duration_ms - span.duration_ms) / 1000
    # An error is an answer too. A caller that alone failed may have given up waiting.
    is_awaited = span.kind == "server" and parent.kind in ("client", "server")
    is_answered = is_awaited and spare >= 0 and (span.error or not parent.error)
    if start < parent.start or (is_answered and start > parent.start + spare):
        return parent.start + (max(0, spare) / 2 if is_awaited else 0) - start
    return 0
