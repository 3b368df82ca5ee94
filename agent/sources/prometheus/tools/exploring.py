"""Tools with which a model explores a metric server by itself."""

import asyncio
import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Protocol, runtime_checkable

from pydantic import Field

from agent.analysis.digests import Window
from agent.analysis.metrics.curves import Curve, span_of
from agent.catalog import Catalog, Service
from agent.evidence import Finding
from agent.sources.prometheus.hints import is_named, signals_among
from agent.sources.protocols import Metrics, Series, Subject
from agent.tools.context import ToolContext
from agent.tools.registry import read_tool
from agent.tools.series_figures import TableStyle
from agent.tools.series_readers import listed
from agent.tools.series_table import SeriesTable, with_chart
from agent.tools.tool import Minutes, ShortText
from agent.tools.traits import ToolTraits
from memory.phrases import Phrase, Refusal, names, say, verbatim
from memory.wording import message

_MOST_NAMES = 80
_MOST_WITH_LABELS = 5
# For each of many series, and of a few.
_POINTS, _POINTS_OF_A_FEW = 6, 12
_FEW = 3

_FOUND = message("metrics.found", en="Metric names: {count}", zh="指标名：{count} 个")
_LABELS = message(
    "metrics.labels",
    en="{metric} has the labels {labels:list}",
    zh="{metric} 的标签：{labels:list}",
)
_NEAREST = message("metrics.nearest", en="Nearest: {names:list}", zh="最接近的：{names:list}")
_MORE_NAMES = message(
    "metrics.more_names",
    en="{count} more are not shown. Narrow it with `containing` or `service`. "
    "They begin: {stems:list}",
    zh="另有 {count} 个未显示，可用 `containing` 或 `service` 缩小范围。其前缀：{stems:list}",
)
_BEHIND = message(
    "metrics.behind",
    en="Under other names, these measure it: {names:list}",
    zh="以下名称不同的指标可以度量它：{names:list}",
)
_SIGNALS = message(
    "metrics.signals",
    en="read_metric_series needs no metric name, for one service or to rank all: {signals:list}",
    zh="read_metric_series 无需指标名，可读取单个服务或对所有服务排序：{signals:list}",
)
_ONLY = message("metrics.only_series", en="One series: {figures}", zh="一条序列：{figures}")
_NOTHING = message(
    "metrics.nothing",
    en="The query gave no series. Either nothing meets its conditions, or a label is wrong, "
    "or a range is too short to hold two samples.",
    zh="查询没有返回序列：可能没有满足条件的数据，也可能是标签有误，或区间太短、不足两个样本。",
)


@dataclass(frozen=True)
class QueryResult:
    series: list[Series]
    # How many there were before the cap.
    total: int
    warnings: Sequence[str] = ()
    link: str | None = None


class MetricQueries(Protocol):
    async def metric_names(self, window: Window, subject: Subject | None) -> list[str]: ...

    async def query(self, promql: str, window: Window) -> QueryResult: ...


@runtime_checkable
class _ListsLabels(Protocol):
    async def label_names(self, metric: str, window: Window) -> list[str]: ...


def _can_query(catalog: Catalog) -> bool:
    return catalog.has(MetricQueries)


@read_tool(
    title={"en": "Metric names", "zh": "指标名称"},
    traits=ToolTraits(reads="metric_names", useful=_can_query, priority=18),
)
async def list_metrics(
    context: ToolContext,
    containing: ShortText | None = None,
    service: Service | None = None,
    source: ShortText | None = None,
) -> Finding:
    """Names of the metrics that Prometheus has, with their labels if few match."""
    name, server = _server(context.catalog, source)
    window, part = context.window(), (containing or "").casefold()
    every = await server.metric_names(window, service.subject if service else None)
    found = [metric for metric in every if part in metric.casefold()]
    leads = await asyncio.to_thread(_leads, part, found, every, context.catalog.has(Metrics))
    if not found:
        nearest = await asyncio.to_thread(difflib.get_close_matches, part, every, 5, 0.5)
        hint = [_NEAREST(names=names(nearest))] if nearest else []
        facts = [say("gap.no_such_metric", count=len(every)), *leads, *hint]
        return Finding(facts=facts, is_empty=True, source=name)
    families = _families(found)
    shown, rest = list(families)[:_MOST_NAMES], list(families.values())[_MOST_NAMES:]
    facts = [_FOUND(count=len(found)), say("metrics.names", names=names(shown)), *leads]
    if len(families) <= _MOST_WITH_LABELS and isinstance(server, _ListsLabels):
        firsts = [members[0] for members in families.values()]
        labels = await asyncio.gather(*(server.label_names(each, window) for each in firsts))
        pairs = zip(firsts, labels, strict=True)
        facts += [_LABELS(metric=metric, labels=listed(own)) for metric, own in pairs if own]
    if rest:
        stems = {members[0].partition("_")[0] for members in rest}
        facts.append(_MORE_NAMES(count=sum(map(len, rest)), stems=listed(stems)))
    return Finding(facts=facts, source=name)


@read_tool(
    title={"en": "PromQL", "zh": "PromQL"},
    traits=ToolTraits(useful=_can_query, priority=19, judges=False),
)
async def query_promql(
    context: ToolContext,
    promql: Annotated[str, Field(min_length=1, max_length=1000)],
    window_minutes: Minutes | None = None,
    source: ShortText | None = None,
    chart: bool = False,
) -> Finding:
    """Runs PromQL over the window. Gives each series' value now, its range and when it moved,
    largest first. `chart` posts a picture."""
    name, server = _server(context.catalog, source)
    window = context.window(window_minutes)
    result = await server.query(promql, window)
    redact = context.store.redactor.redact
    finding = await asyncio.to_thread(_finding, promql, result, window, chart, redact)
    return finding.model_copy(update={"source": name, "link": result.link})


def _finding(
    promql: str, result: QueryResult, window: Window, chart: bool, redact: Callable[[str], str]
) -> Finding:
    warnings = [verbatim(warning) for warning in result.warnings[:3]]
    curves = [Curve(name=x.name, times=x.times, values=x.values) for x in result.series if x.times]
    if not curves:
        return Finding(facts=[_NOTHING(), *warnings], is_empty=True)
    is_ascending = bool(re.match(r"\s*(bottomk|sort)\b", promql))
    points = _POINTS if len(curves) > _FEW else _POINTS_OF_A_FEW
    span = span_of(curves, window)
    # The last evaluation is at the window's end.
    style = TableStyle(
        promql, window, span, slack_seconds=0.5, points=points, is_ascending=is_ascending
    )
    table = SeriesTable(curves, style, redact)
    summary = table.summary() if curves[1:] else _ONLY(figures=style.figures(curves[0]))
    finding = Finding(
        facts=[summary, *table.rows(), *table.legend()],
        gaps=warnings,
        latest=max(curve.times[-1] for curve in curves),
    )
    return with_chart(finding, table) if chart else finding


def _leads(part: str, found: list[str], every: list[str], has_signals: bool) -> list[Phrase]:
    """Where to look, if the words are a signal's, or begin no word of any name."""
    signals = signals_among(every)
    named = [signal for signal in signals if is_named(signal, part)]
    behind = sorted({metric for signal in named for metric in signals[signal]} - set(found))
    leads = [_BEHIND(names=listed(_families(behind)))] if behind else []
    is_matched = any(f"_{part.lstrip('_')}" in f"_{metric.casefold()}" for metric in found)
    if has_signals and (offered := named or ([] if is_matched else list(signals))):
        leads.append(_SIGNALS(signals=listed(offered)))
    return leads


def _families(metrics: list[str]) -> dict[str, list[str]]:
    """A histogram's three names are written as one."""
    by_stem = defaultdict(list)
    for metric in metrics:
        by_stem[re.sub(r"(?<=_)(bucket|count|sum)$", "", metric)].append(metric)
    return {
        f"{stem}{{{','.join(x.removeprefix(stem) for x in own)}}}" if own[1:] else own[0]: own
        for stem, own in by_stem.items()
    }


def _server(catalog: Catalog, name: str | None) -> tuple[str, MetricQueries]:
    servers = catalog.shared.all(MetricQueries)
    if not servers:
        raise Refusal(say("gap.unconfigured.promql"))
    name = name or next(iter(servers))
    if name not in servers:
        raise Refusal(say("refusal.unknown_source", name=name, known=names(servers)))
    return name, servers[name]
