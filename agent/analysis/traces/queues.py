"""How long messages wait for their consumers, and those that no consumer takes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from agent.analysis.traces.change_point import LEAST_REQUESTS
from agent.analysis.traces.critical_path import end_of
from agent.analysis.traces.measures import Measure, MeasuredValue
from agent.analysis.traces.span import Span
from agent.analysis.traces.visits import Visit

# A message younger than this, and than twice the usual wait, may yet be taken.
_DUE_SECONDS = 30


def queue_values(visits: Sequence[Visit]) -> Iterator[tuple[Visit, MeasuredValue]]:
    """Both are the consumer's. Its producer has done its part."""
    sent: defaultdict[tuple[str, str], list[tuple[Visit, Span]]] = defaultdict(list)
    taken: defaultdict[tuple[str, str | None], dict[str, Span]] = defaultdict(dict)
    for visit in visits:
        if (entry := visit.entry).kind == "consumer":
            taken[entry.trace_id, entry.parent_id].setdefault(entry.service, entry)
        for span in visit.spans:
            if span.kind == "producer" and not span.error:
                sent[span.service, span.name].append((visit, span))
    latest = max((visit.time for visit in visits), default=0)
    for (producer, name), messages in sent.items():
        takers = [taken.get((span.trace_id, span.span_id), {}) for _, span in messages]
        waits = defaultdict(list)
        for (visit, span), own in zip(messages, takers, strict=True):
            for consumer, entry in own.items():
                waits[consumer].append(wait := max(0.0, entry.start - end_of(span)))
                measure = Measure("queue_time", consumer, name, producer)
                yield visit, MeasuredValue(measure, wait * 1000, entry, entry.instance)
        for consumer, seconds in waits.items():
            due = latest - _DUE_SECONDS - 2 * median(seconds)
            measure = Measure("unconsumed", consumer, name, producer)
            for (visit, span), own in zip(messages, takers, strict=True):
                if len(seconds) >= LEAST_REQUESTS and span.start <= due:
                    yield visit, MeasuredValue(measure, consumer not in own, span)
