"""A request as the rows of a waterfall. Repeated calls share a row."""

from collections import defaultdict
from dataclasses import dataclass, field

from agent.analysis.traces.critical_path import SpanTree
from agent.analysis.traces.span import Span
from memory.keys import Record

_MOST_ROWS = 18
_MOST_BARS = 60


class Bar(Record):
    # In milliseconds, from the start of the request.
    start: float
    length: float
    failed: bool = False


class WaterfallRow(Record):
    service: str
    name: str
    peer: str | None = None
    depth: int
    calls: int
    # Of all its calls, which may overlap.
    total_ms: float
    bars: list[Bar]
    # Where it is on the critical path.
    critical: list[Bar]


class Waterfall(Record):
    trace_id: str
    rows: list[WaterfallRow]
    # How many spans no row stands for.
    hidden: int = 0


@dataclass(eq=False)
class _Group:
    spans: list[Span]
    children: list["_Group"] = field(default_factory=list)


def waterfall_of(tree: SpanTree, top: Span) -> Waterfall:
    """Of too many rows, it keeps the failure and those that took the most of the path."""

    def bar(start: float, ms: float, failed: bool) -> Bar:
        return Bar(start=round((start - top.start) * 1000, 3), length=round(ms, 3), failed=failed)

    critical = defaultdict(list)
    for span, start, end in tree.critical_path(top):
        critical[span.span_id].append(bar(start, (end - start) * 1000, span.error))
    groups, failure = _grouped(tree, top), tree.failure(top)

    def weight(group: _Group) -> tuple[bool, float, float]:
        on_path = sum(each.length for span in group.spans for each in critical[span.span_id])
        return failure in group.spans, on_path, sum(span.duration_ms for span in group.spans)

    kept = {groups[0], *sorted(groups[1:], key=weight, reverse=True)[: _MOST_ROWS - 1]}
    rows, waiting = [], [(groups[0], 0)]
    while waiting:
        group, depth = waiting.pop()
        waiting += [(child, depth + (group in kept)) for child in reversed(group.children)]
        if group in kept:
            first, spans = group.spans[0], group.spans
            row = WaterfallRow(
                service=first.service,
                name=first.name,
                peer=first.peer,
                depth=depth,
                calls=len(spans),
                total_ms=round(sum(span.duration_ms for span in spans), 3),
                bars=_few([bar(span.start, span.duration_ms, span.error) for span in spans]),
                critical=_few([each for span in spans for each in critical[span.span_id]]),
            )
            rows.append(row)
    hidden = sum(len(group.spans) for group in groups if group not in kept)
    return Waterfall(trace_id=top.trace_id, rows=rows, hidden=hidden)


def _grouped(tree: SpanTree, top: Span) -> list[_Group]:
    groups = [_Group([top])]
    for group in groups:
        alike = defaultdict(list)
        children = (child for span in group.spans for child in tree.children(span))
        for child in sorted(children, key=lambda each: each.start):
            alike[child.service, child.name, child.peer].append(child)
        group.children = [_Group(spans) for spans in alike.values()]
        groups += group.children
    return groups


def _few(bars: list[Bar]) -> list[Bar]:
    """Neighbours are joined, where there are more than a picture can tell apart."""
    bars = sorted(bars, key=lambda each: each.start)
    size = -(-len(bars) // _MOST_BARS) or 1
    runs = (bars[first : first + size] for first in range(0, len(bars), size))
    return [
        Bar(
            start=run[0].start,
            length=round(max(each.start + each.length for each in run) - run[0].start, 3),
            failed=any(each.failed for each in run),
        )
        for run in runs
    ]
