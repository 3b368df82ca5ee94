"""Compares the requests of a sample with a healthy period's, or with its own earlier ones."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from agent.analysis.traces.change_point import LEAST_REQUESTS, Values, rise_in
from agent.analysis.traces.chronic import Chronic, chronic_in
from agent.analysis.traces.measures import TIMES, Measure, MeasuredValue, values_of
from agent.analysis.traces.queues import queue_values
from agent.analysis.traces.span import Span
from agent.analysis.traces.steps import Logged, missing_steps
from agent.analysis.traces.visits import Visit, visits_in

# Added to both sides of a ratio, so that a change that nobody could feel stays small.
_NEGLIGIBLE_MS, _NEGLIGIBLE_QUEUED_MS = 10.0, 2000.0
_NEGLIGIBLE_OF_REQUEST = 0.1
_NEGLIGIBLE_SHARE = 0.02
_LEAST_RATIO = 1.5
# Fewer traces than this, within that time, may have met one and the same pause.
_FEW_TRACES, _PAUSE_SECONDS = 10, 10
# A recording may go on until after the trouble is over.
_AFTER_THE_ALERT_SECONDS = 180


@dataclass(frozen=True)
class Deviation:
    measure: Measure
    # Milliseconds, or a share of requests.
    usual: float
    value: float
    # The logarithm of their ratio.
    size: float
    evidence: float
    onset: float
    # The traces since then that it was measured in, and those of them that show it.
    traces: int
    affected: frozenset[str]
    # It is the slower requests that are compared, as most are as fast as ever.
    is_of_the_tail: bool
    may_be_a_pause: bool
    example: Span
    # How far each instance is above the usual.
    by_instance: dict[str, float]


@dataclass(frozen=True)
class TraceComparison:
    # Largest first.
    deviations: list[Deviation]
    # Those with enough requests to show a change.
    compared: set[Measure]
    calls: list[tuple[str, str]]
    # How many traces pass through each service or peer, the healthy period's left out.
    traces: dict[str, int]
    chronic: dict[str, Chronic]

    def within(self, services: Container[str]) -> "TraceComparison":
        """Without whatever names another."""

        def is_shown(measure: Measure) -> bool:
            names = {measure.service, measure.other}.intersection(known)
            return all(name in services for name in names)

        known = {*self.traces, *chain(*self.calls)}
        return TraceComparison(
            [each for each in self.deviations if is_shown(each.measure)],
            set(filter(is_shown, self.compared)),
            [call for call in self.calls if all(name in services for name in call)],
            {name: count for name, count in self.traces.items() if name in services},
            {name: each for name, each in self.chronic.items() if name in services},
        )


@dataclass(slots=True)
class _Row:
    """The calls of one request rise and fall together, so they count as one."""

    visit: Visit
    instance: str | None
    worst: Span
    total: float
    count: int = 1

    @property
    def mean(self) -> float:
        return self.total / self.count


def _add(rows: list[_Row], visit: Visit, value: MeasuredValue) -> None:
    """The visits of one trace come together."""
    for row in reversed(rows):
        if row.worst.trace_id != value.span.trace_id:
            break
        if row.instance == value.instance:
            row.worst = value.span if value.value > row.mean else row.worst
            row.total, row.count = row.total + value.value, row.count + 1
            return
    rows.append(_Row(visit, value.instance, value.span, value.value))


def compare(
    spans: Sequence[Span],
    healthy: Sequence[Span] = (),
    logs: Mapping[str, Logged] | None = None,
    alert_time: float | None = None,
) -> TraceComparison:
    """`logs` has each service's lines of both periods."""
    well = {span.trace_id for span in healthy} - {span.trace_id for span in spans}
    visits = visits_in(chain(healthy, spans))
    measured = ((visit, value) for visit in visits for value in values_of(visit))
    series: defaultdict[Measure, list[_Row]] = defaultdict(list)
    for visit, value in chain(
        measured, queue_values(visits), missing_steps(visits, logs or {}, well)
    ):
        _add(series[value.measure], visit, value)
    deviations, compared = [], set()
    for measure, rows in series.items():
        rows.sort(key=lambda row: row.visit.time)
        before = [row for row in rows if row.visit.entry.trace_id in well]
        since = [row for row in rows if row.visit.entry.trace_id not in well]
        if len(rows) >= 3 * LEAST_REQUESTS and len(since) >= LEAST_REQUESTS:
            compared.add(measure)
            found = (_deviation(measure, before, part) for part in _stretches(since, alert_time))
            deviations += list(filter(None, found))[:1]
    deviations.sort(key=lambda each: (-each.size, each.measure))
    present = [visit for visit in visits if visit.entry.trace_id not in well]
    return TraceComparison(
        deviations, compared, _calls_in(visits), _count(present), chronic_in(present)
    )


def _stretches(rows: list[_Row], alert_time: float | None) -> Iterator[list[_Row]]:
    yield rows
    if alert_time and rows[-1].visit.time > (end := alert_time + _AFTER_THE_ALERT_SECONDS):
        early = [row for row in rows if row.visit.time <= end]
        if early and early[-1].visit.time >= alert_time:
            yield early


def _deviation(measure: Measure, healthy: list[_Row], rows: list[_Row]) -> Deviation | None:
    rows = [*healthy, *rows]
    values = np.array([row.mean for row in rows])
    if (rise := rise_in(values, len(healthy))) is None:
        return None
    before, after = values[: rise.at], values[rise.at :]
    quantile = None
    negligible = _NEGLIGIBLE_SHARE
    if measure.kind in TIMES:
        request_ms = np.median([row.visit.trace_ms for row in rows[: rise.at]])
        least = _NEGLIGIBLE_QUEUED_MS if measure.kind == "queue_time" else _NEGLIGIBLE_MS
        negligible = least + _NEGLIGIBLE_OF_REQUEST * float(request_ms)
        has_doubled = np.median(after) + negligible >= 2 * (np.median(before) + negligible)
        quantile = 0.5 if rise.share > 0.6 or has_doubled else 1 - rise.share / 2
    usual, value = _level(before, quantile), _level(after, quantile)
    size = math.log((value + negligible) / (usual + negligible))
    if size < math.log(_LEAST_RATIO):
        return None
    since = rows[rise.at :]
    affected = [row for row in since if row.mean >= (usual + value) / 2]
    lasted = affected[-1].visit.time - affected[0].visit.time
    return Deviation(
        measure=measure,
        usual=usual,
        value=value,
        size=size,
        evidence=rise.evidence,
        onset=affected[0].visit.time,
        traces=len(since),
        affected=frozenset(row.visit.entry.trace_id for row in affected),
        is_of_the_tail=bool(quantile and quantile > 0.5),
        may_be_a_pause=len(affected) < _FEW_TRACES and lasted < _PAUSE_SECONDS,
        example=affected[len(affected) // 2].worst,
        by_instance=_by_instance(since, _level(before, quantile and 0.5), quantile and 0.5),
    )


def _level(values: Values, quantile: float | None) -> float:
    return float(np.quantile(values, quantile) if quantile else values.mean())


def _by_instance(rows: list[_Row], usual: float, quantile: float | None) -> dict[str, float]:
    values = defaultdict(list)
    for row in rows:
        if row.instance:
            values[row.instance].append(row.mean)
    return {
        instance: max(0.0, _level(np.array(own), quantile) - usual)
        for instance, own in values.items()
        if len(own) >= LEAST_REQUESTS
    }


def _calls_in(visits: Iterable[Visit]) -> list[tuple[str, str]]:
    calls = {(v.entry.service, call.callee) for v in visits for call in v.calls if call.callee}
    return sorted(call for call in calls if call[0] != call[1])


def _count(visits: Iterable[Visit]) -> dict[str, int]:
    traces = defaultdict(set)
    for visit in visits:
        for name in filter(None, (visit.entry.service, *(call.callee for call in visit.calls))):
            traces[name].add(visit.entry.trace_id)
    return {name: len(ids) for name, ids in sorted(traces.items())}
