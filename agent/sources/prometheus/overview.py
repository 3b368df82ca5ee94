"""Whose requests have begun to fail or to slow, of all services: two queries a convention."""

import asyncio
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from agent.analysis.digests import Window
from agent.sources.prometheus.api import EvaluationGrid, PrometheusApi, ResultRow
from agent.sources.prometheus.conventions import Convention, Requests
from agent.sources.prometheus.identity import selectors
from agent.sources.prometheus.locating import candidates
from agent.sources.prometheus.promql import Labels, braced, exactly, joined, like
from agent.sources.prometheus.survey import LabelSurvey, take_survey
from agent.sources.protocols import SourceError, Subject
from agent.tools.overview import Rise

_MOST_ROWS = 50
_RECENT_SECONDS = 300
_BASELINE_SECONDS = 900
# Of the share that fails: the least that is worth a look, and one that is even if it is not new.
_LEAST_SHARE, _BAD_SHARE = 0.01, 0.5
# Fewer requests a second make wild shares and means.
_LEAST_RATE = 0.01
_LEAST_SLOWING_SECONDS = 0.02
_FACTOR = 2
_POD_LABELS = ("pod", "kubernetes_pod_name", "k8s_pod_name")
# All pods of a Deployment get one name, so that a new revision has the old one's baseline.
_REPLICA = "(.+)-[4-9bcdf]{5,10}-[a-z0-9]{5}"
_ANY_REPLICA = "$1-bbbbbbbbbb-bbbbb"
_SAMPLES = (Subject("name"), Subject("name", namespace="namespace", kind="Deployment"))


@dataclass(frozen=True)
class RequestOverview:
    api: PrometheusApi
    # The latest that discovery took.
    survey: Callable[[], LabelSurvey | None]
    matches: Mapping[str, Labels]

    async def risen(self, subjects: Sequence[Subject], window: Window) -> list[Rise]:
        survey = self.survey() or await take_survey(self.api, window.end)
        measured = [(each, each.requests) for each in survey.conventions if each.requests]
        if not measured:
            raise SourceError(f"{self.api.label} has no request metrics of a known convention")
        grid, found = EvaluationGrid.over(window.end, window.end, 1), []
        # One after another, to keep the load on the server low.
        for convention, requests in measured:
            sums = _Sums(self.api, convention, self._naming(convention, survey), window)
            for kind, query in sums.queries(requests, survey.labels):
                rows = await self.api.rows(f"topk({_MOST_ROWS}, {query})", grid)
                owned = await asyncio.to_thread(self._owned, rows, convention, subjects)
                found += [Rise(name, kind == "errors", value) for name, value in owned]
        return found

    def _naming(self, convention: Convention, survey: LabelSurvey) -> list[str]:
        """The labels by which its series can be told to be a service's."""
        ways = [way for each in _SAMPLES for way in selectors(each)[convention.picked_by]]
        ways += map(exactly, self.matches.values())
        return sorted({matcher.label for matcher in chain(*ways)} & survey.labels)

    def _owned(
        self, rows: list[ResultRow], convention: Convention, subjects: Sequence[Subject]
    ) -> list[tuple[str, float]]:
        owned = []
        for row in rows:
            labels = {label.removeprefix("any_"): value for label, value in row.metric.items()}
            text = "\n".join(labels.values())
            owned += [
                (subject.name, row.values[-1][1])
                for subject in subjects
                if subject.name in self.matches or any(name[:40] in text for name in subject.names)
                if any(
                    all(matcher.accepts(labels) for matcher in way)
                    for way in candidates(subject, self.matches.get(subject.name, {}))[
                        convention.picked_by
                    ]
                )
            ]
        return owned


@dataclass(frozen=True)
class _Sums:
    """Rates of one convention, summed for each service, lately and at the window's start."""

    api: PrometheusApi
    convention: Convention
    naming: Sequence[str]
    window: Window

    def queries(self, requests: Requests, labels: Collection[str]) -> Iterator[tuple[str, str]]:
        lately = f"[{_RECENT_SECONDS}s]"
        back = max(_RECENT_SECONDS, round(self.window.end - self.window.start) - _BASELINE_SECONDS)
        before = f"[{_BASELINE_SECONDS}s] offset {back}s"
        failed = [str(like(*pair)) for pair in requests.failed.items() if pair[0] in labels]
        if failed:
            failing, failed_before = (
                self._sum(requests.counter, x, failed) for x in (lately, before)
            )
            share = f"({failing} > {_LEAST_RATE}) / {self._sum(requests.counter, lately)}"
            usual = f"{failed_before} / {self._sum(requests.counter, before)}"
            # A counter of failures that did not yet exist has no usual share.
            excused = f"{share} <= clamp_max({_FACTOR} * {usual}, {_BAD_SHARE})"
            yield "errors", f"({share} > {_LEAST_SHARE}) unless ({excused})"
        if not requests.durations:
            return
        mean, usual = (
            f"({self._sum(f'{requests.durations}_sum', span)}"
            f" / ({self._sum(f'{requests.durations}_count', span)} > {_LEAST_RATE}))"
            for span in (lately, before)
        )
        least = _LEAST_SLOWING_SECONDS * requests.per_second
        yield "latency", f"({mean} > {least}) / ({usual} > 0) > {_FACTOR}"

    def _sum(self, metric: str, span: str, outcomes: Sequence[str] = ("",)) -> str:
        where = joined(*self.api.scope, self.convention.where)
        rates = " or ".join(f"rate({metric}{braced(where, each)}{span})" for each in outcomes)
        query = f"sum by ({', '.join(self.naming)}) ({rates})"
        pods = [label for label in self.naming if label in _POD_LABELS]
        for label in pods:
            for name, pattern in (("$1", "(.*)"), (_ANY_REPLICA, _REPLICA)):
                query = f'label_replace({query}, "any_{label}", "{name}", "{label}", "{pattern}")'
        kept = [f"any_{label}" if label in pods else label for label in self.naming]
        return f"sum by ({', '.join(kept)}) ({query})" if pods else query
