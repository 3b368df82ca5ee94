"""Metric names and free PromQL, within bounds."""

import asyncio
import difflib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from agent.analysis.digests import Window
from agent.sources.common.together import together
from agent.sources.prometheus.api import EvaluationGrid, PrometheusApi, ResultRow
from agent.sources.prometheus.bounds import check_bounds, metrics_in
from agent.sources.prometheus.links import graph_link
from agent.sources.prometheus.locating import candidates
from agent.sources.prometheus.promql import Labels, Matcher, braced, series_name
from agent.sources.prometheus.tools.exploring import QueryResult
from agent.sources.protocols import Series, SourceError, Subject

MOST_POINTS = 120
_MOST_MATCHERS_CHECKED = 4
_MOST_VALUES_LISTED = 15
_LONGEST_VALUE_LISTED = 100
# Label values can only be asked for with GET, and proxies limit the length of an address.
_SELECTORS_IN_A_REQUEST = 6


@dataclass(frozen=True)
class Queries:
    api: PrometheusApi
    graph_url: str
    # Each service's `match`, by its name.
    matches: Mapping[str, Labels]

    async def metric_names(self, window: Window, subject: Subject | None) -> list[str]:
        scope = self.api.scope
        selectors = [braced(*scope)] if scope else []
        if subject:
            ways = candidates(subject, self.matches.get(subject.name, {})).values()
            selectors = list(dict.fromkeys(braced(*way, *scope) for some in ways for way in some))
        size = _SELECTORS_IN_A_REQUEST
        answers = await together(
            self.api.label_values("__name__", window, selectors[start : start + size])
            for start in range(0, max(1, len(selectors)), size)
        )
        if names := sorted({name for answer in answers for name in answer}):
            return names
        whose = f" labelled as {' or '.join(subject.names)}" if subject else ""
        within = f" with {braced(*scope)}" if scope else ""
        raise SourceError(f"{self.api.label} has no series{whose}{within} in the window")

    async def label_names(self, metric: str, window: Window) -> list[str]:
        selector = braced(Matcher("__name__", metric), *self.api.scope)
        return [x for x in await self.api.label_names(window, [selector]) if x != "__name__"]

    async def query(self, promql: str, window: Window) -> QueryResult:
        check_bounds(promql)
        step = max(1, math.ceil((window.end - window.start) / (MOST_POINTS - 1)))
        grid = EvaluationGrid.over(window.start, window.end, step)
        # One that timed out would only strain the server again.
        rows, warnings = await self.api.rows_and_warnings(promql, grid, retry=False)
        series = await asyncio.to_thread(_finite_series, rows)
        if not rows:
            await self._refuse_unknown_metrics(promql, window)
            warnings += await self._wrong_labels(promql, window)
        if self.api.scope and not all(str(matcher) in promql for matcher in self.api.scope):
            warnings.append(f"the server is shared; add {braced(*self.api.scope)} to each selector")
        link = graph_link(self.graph_url, promql, window)
        return QueryResult(series, len(series), warnings, link)

    async def _refuse_unknown_metrics(self, promql: str, window: Window) -> None:
        known = await self.api.label_values("__name__", window)
        unknown = [name for name in metrics_in(promql) if name not in known]
        if unknown:
            nearest = await asyncio.to_thread(difflib.get_close_matches, unknown[0], known, 1)
            hint = f"; did you mean {nearest[0]}?" if nearest else ""
            raise SourceError(f"{self.api.label} has no metric {unknown[0]} in the window{hint}")

    async def _wrong_labels(self, promql: str, window: Window) -> list[str]:
        """For the first label="value" that no series of its metric has: what they do have."""
        matchers = [
            (metric, label, value)
            for metric, inside in re.findall(r"([a-zA-Z_:][\w:]*)\{([^}]*)\}", promql, re.ASCII)
            for label, value in re.findall(r'\b([a-zA-Z_]\w*)\s*=\s*"([^"\\]+)"', inside, re.ASCII)
        ]
        for metric, label, value in list(dict.fromkeys(matchers))[:_MOST_MATCHERS_CHECKED]:
            selector = braced(Matcher("__name__", metric), *self.api.scope)
            values = await self.api.label_values(label, window, [selector])
            if not values:
                known = ", ".join((await self.label_names(metric, window))[:40])
                return [f"{metric} has no label {label}; it has {known or 'none'}"]
            if value not in values:
                short = [each for each in values if len(each) <= _LONGEST_VALUE_LISTED]
                nearest = await asyncio.to_thread(
                    difflib.get_close_matches, value, short, _MOST_VALUES_LISTED, 0
                )
                known = ", ".join(str(Matcher(label, each)) for each in nearest)
                lacking = f"{metric} has no {Matcher(label, value)}"
                return [f"{lacking}; the nearest of its {len(values)} values: {known}"]
        return []


def _finite_series(rows: list[ResultRow]) -> list[Series]:
    series = []
    for row in rows:
        if samples := [sample for sample in row.values if math.isfinite(sample[1])]:
            name = series_name(row.metric.get("__name__", ""), row.metric) or "value"
            times, values = zip(*samples, strict=True)
            series.append(Series(name, list(times), list(values)))
    return series
