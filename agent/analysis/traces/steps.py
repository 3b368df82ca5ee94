"""The calls and log lines that are usual in an operation, and the visits that lack them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC
from typing import NamedTuple

from agent.analysis.logs.examples import Redact
from agent.analysis.logs.formats import LineParser
from agent.analysis.logs.templates import mask
from agent.analysis.traces.change_point import LEAST_REQUESTS
from agent.analysis.traces.ids import canonical_id
from agent.analysis.traces.measures import Measure, MeasuredValue, MeasureKind
from agent.analysis.traces.span import Span
from agent.analysis.traces.visits import Visit

# By the id of a span, or else of a trace: the kinds of line that one service logged.
Logged = Mapping[str, Collection[str]]

_ID = re.compile(r"(?<![0-9a-f])(?:[0-9a-f]{32}|[0-9a-f]{16})(?![0-9a-f])")
_LABELLED_ID = re.compile(rf"(?i:(?:trace|span)[_.]?id\W{{1,4}})?{_ID.pattern}")
_DATA = re.compile(r"""[<={"']|:$""")
_CALENDAR = re.compile(
    r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:\d+ )?"
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b"
)
# That such a step is gone is good news.
_OF_A_FAILURE = re.compile(r"error|exception|fail|retry|fallback|rollback", re.I)
_MOST_STEPS = 40
_LEAST_WORDS, _MOST_WORDS = 2, 8
_READ_CHARACTERS = 400


class TracedIds(NamedTuple):
    spans: set[str]
    traces: set[str]


def ids_by_service(spans: Iterable[Span]) -> dict[str, TracedIds]:
    ids: defaultdict[str, TracedIds] = defaultdict(lambda: TracedIds(set(), set()))
    for span in spans:
        ids[span.service].spans.add(span.span_id)
        ids[span.service].traces.add(span.trace_id)
    return dict(ids)


def holds_an_id(text: str) -> bool:
    return bool(_ID.search(text))


def lines_by_id(messages: Sequence[tuple[float, str]], ids: TracedIds, redact: Redact) -> Logged:
    """Of one service's (time, text) pairs, those that hold one of its ids."""
    spans, traces = ({canonical_id(each): each for each in some} for some in ids)
    parser = LineParser(UTC, max((time for time, _ in messages), default=0))
    logged: defaultdict[str, dict[str, None]] = defaultdict(dict)
    statements: dict[str, str] = {}
    for _, text in messages:
        held = list(map(canonical_id, _ID.findall(text)))
        known = (of[each] for of in (spans, traces) for each in held if each in of)
        if found := next(known, None):
            entry, own = parser.parse(text.partition("\n")[0]), logged[found]
            if entry.level in ("debug", "info"):
                if (key := _statement(entry.message)) not in statements:
                    statements[key] = _statement(redact(entry.message))
                own[statements[key]] = None
    return dict(logged)


def _statement(message: str) -> str:
    """Its opening words, which come from the code. The rest is mostly the request's data."""
    words = mask(_CALENDAR.sub("0", _LABELLED_ID.sub(" ", message[:_READ_CHARACTERS]))).split()
    for count, word in enumerate(words[:_MOST_WORDS], start=1):
        if count > _LEAST_WORDS and (data := _DATA.search(word)):
            return " ".join([*words[: count - 1], word[: data.start()]]).strip()
    return " ".join(words[:_MOST_WORDS])


def missing_steps(
    visits: Sequence[Visit], logs: Mapping[str, Logged], healthy: Collection[str]
) -> Iterator[tuple[Visit, MeasuredValue]]:
    """`logs` is by service, and `healthy` holds trace ids."""
    lines = _lines_of(visits, logs, healthy)
    operations: defaultdict[tuple[str, str], list[Visit]] = defaultdict(list)
    for visit in visits:
        answers = (call.answer for call in visit.calls if call.answer and call.is_awaited)
        # One that met an error has a reason to stop short.
        if not any(span.error for span in (visit.entry, *answers)):
            operations[visit.entry.service, visit.entry.name].append(visit)
    for alike in operations.values():
        yield from _lacking("missing_call", [(each, _calls_of(each)) for each in alike])
        yield from _lacking("missing_line", [(v, lines[v]) for v in alike if v in lines])


def _lines_of(
    visits: Iterable[Visit], logs: Mapping[str, Logged], healthy: Collection[str]
) -> dict[Visit, Collection[str]]:
    """Only between an instance's first line and its last. Others may be late, or were not read."""
    by_log = defaultdict(list)
    for visit in sorted(visits, key=lambda each: each.entry.start):
        if (entry := visit.entry).service in logs:
            by_log[entry.service, entry.instance, entry.trace_id in healthy].append(visit)
    lines: dict[Visit, Collection[str]] = {}
    for (service, *_), own in by_log.items():
        logged = logs[service]
        ids = [[v.entry.trace_id, *(span.span_id for span in v.spans)] for v in own]
        if heard := [place for place, some in enumerate(ids) if any(i in logged for i in some)]:
            for place in range(heard[0], heard[-1] + 1):
                found = (line for each in ids[place] for line in logged.get(each, ()))
                lines[own[place]] = dict.fromkeys(found)
    return lines


def _lacking(
    kind: MeasureKind, visits: Sequence[tuple[Visit, Collection[str]]]
) -> Iterator[tuple[Visit, MeasuredValue]]:
    counts = Counter(step for _, steps in visits for step in steps)
    for step, count in counts.most_common(_MOST_STEPS):
        if LEAST_REQUESTS <= count <= len(visits) - LEAST_REQUESTS:
            entry = visits[0][0].entry
            measure = Measure(kind, entry.service, entry.name, step)
            for visit, steps in visits:
                yield (
                    visit,
                    MeasuredValue(measure, step not in steps, visit.entry, visit.entry.instance),
                )


def _calls_of(visit: Visit) -> Collection[str]:
    callees = [call.callee for call in visit.calls if call.callee and call.is_awaited]
    inner = [span.name for span in visit.spans[1:] if not _OF_A_FAILURE.search(span.name)]
    return dict.fromkeys([*callees, *inner])
