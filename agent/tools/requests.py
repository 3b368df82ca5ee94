"""The tools that show one request: by its id, as the slowest or a failed one, or as typical."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Annotated, Literal

from pydantic import Field

from agent.analysis.traces.critical_path import SpanTree
from agent.analysis.traces.span import Span, TraceSample
from agent.catalog import Catalog, Service
from agent.evidence import Finding
from agent.sources.protocols import FailureSearch, Traces
from agent.tools.context import ToolContext
from agent.tools.fan_out import ask_each
from agent.tools.one_request import Traced, request_finding, visible_trees
from agent.tools.registry import read_tool
from agent.tools.request_facts import describe_path, describe_request, written_ms
from agent.tools.tool import Minutes, ShortText, reader_of
from agent.tools.traits import ToolTraits
from memory.phrases import Moment, Phrase, Refusal, names, say
from memory.wording import message

_SAMPLE, _FAILED = 60, 20
_MOST_WAYS_IN = 4
_TRAITS = ToolTraits(priority=30, judges=False, useful=lambda catalog: catalog.has(Traces))

_NO_SOURCE = message(
    "refusal.no_traces",
    en="no source of traces is configured, or it has none; add Jaeger or Tempo",
    zh="未配置链路来源，或其中没有数据；请添加 Jaeger 或 Tempo",
)
_UNKNOWN = message(
    "gap.request.unknown",
    en="{source} has no trace {id:code}; it may not have been sampled, or has expired",
    zh="{source} 中没有链路 {id:code}，可能未被采样或已过期",
)
_NO_TRACES = message(
    "gap.request.none",
    en="there are no traces of {what:list} since {since:minute}",
    zh="{since:minute} 以来没有 {what:list} 的链路",
)
_UNREAD = message(
    "gap.request.unread", en="the traces of {service} ({why})", zh="{service} 的链路（{why}）"
)
_NONE_FAILED = message(
    "request.none_failed",
    en="I found no failed request among the traces of {services:list}. They may be only a sample.",
    zh="在 {services:list} 的链路中没有找到失败的请求。链路可能只是抽样。",
)
_SLOWEST = message(
    "request.slowest", en="The slowest traced request: {request}", zh="链路中最慢的请求：{request}"
)
_ON_AVERAGE = message(
    "request.on_average",
    en="{name:code} in {service} takes {took} on average, in a sample of {count} requests",
    zh="在抽样的 {count} 个请求中，{service} 的 {name:code} 平均耗时 {took}",
)
message(
    "request.on_average.one",
    en="{name:code} in {service} took {took}, in a sample of one request",
    zh="抽样中只有 1 个请求：{service} 的 {name:code} 耗时 {took}",
)
_TYPICAL = message("request.typical", en="A typical one: {request}", zh="典型的一次：{request}")


@read_tool(title={"en": "A trace", "zh": "链路"}, traits=_TRAITS)
async def read_trace(
    context: ToolContext, trace_id: Annotated[str, Field(pattern=r"^[0-9A-Fa-f]{1,32}$")]
) -> Finding:
    """One request by its trace id: critical path, where it failed, its log lines. Posts a
    waterfall."""
    stores = {each.capabilities[Traces].label: each for each in _traced(context.catalog)}
    answers, failures = await ask_each(
        stores,
        lambda label: reader_of(stores[label], Traces).trace(trace_id),
        context.tool_timeout_seconds,
    )
    catalog = context.catalog
    for label, spans in answers.items():
        is_ours = any(span.service in catalog.services for span in spans)
        if spans and (is_ours or not catalog.shared.is_limited):
            [tree] = await visible_trees(spans, catalog)
            return await _shown(context, Traced(stores[label], tree, tree.root))
    unknown = [_UNKNOWN(source=label, id=trace_id) for label in answers]
    return Finding(gaps=[*failures.values(), *unknown], source_failed=bool(failures))


@read_tool(title={"en": "A request", "zh": "单个请求"}, traits=_TRAITS)
async def find_request(
    context: ToolContext,
    which: Literal["slowest", "failed"],
    service: Service | None = None,
    window_minutes: Minutes | None = None,
) -> Finding:
    """The slowest traced request, or a recent failed one, shown as by read_trace."""
    window = context.window(window_minutes)

    async def read(traces: Traces) -> TraceSample:
        if which == "slowest":
            return await traces.slowest(window.start, window.end, 1)
        # A store finds only the errors that are marked as such, which a 500 may not be.
        spans = (await traces.sample(window.start, window.end, _SAMPLE)).spans
        if isinstance(traces, FailureSearch):
            spans = [*spans, *(await traces.failed(window.start, window.end, _FAILED)).spans]
        return TraceSample(spans)

    requests, gaps, has_failed = await _requests(context, service, read, window.start)
    if not requests:
        return Finding(gaps=gaps, source_failed=has_failed)
    if which == "slowest":
        slowest = max(requests, key=lambda each: each.top.duration_ms)
        return await _shown(context, _widened(slowest), gaps, _SLOWEST)
    failed = [each for each in requests if each.top.error]
    if failed := failed or ([] if service else _failed_further_on(requests, context.catalog)):
        latest = max(failed, key=lambda each: (each.tree.is_whole, each.top.start))
        return await _shown(context, _widened(latest), gaps)
    searched = names(dict.fromkeys(each.through.name for each in requests))
    source = requests[0].through.capabilities[Traces].label
    return Finding(facts=[_NONE_FAILED(services=searched)], gaps=gaps, is_empty=True, source=source)


@read_tool(title={"en": "Where the time goes", "zh": "耗时分布"}, traits=_TRAITS)
async def break_down_time(
    context: ToolContext,
    service: Service | None = None,
    operation: ShortText | None = None,
    window_minutes: Minutes | None = None,
) -> Finding:
    """Where a service's requests spend their time, by the critical paths of a sample, and a
    typical one. `operation`: part of its name; by default the one that takes most time in all."""
    window = context.window(window_minutes)
    requests, gaps, has_failed = await _requests(
        context, service, lambda t: t.sample(window.start, window.end, _SAMPLE), window.start
    )
    by_name = defaultdict(list)
    for each in requests:
        if (operation or "").casefold() in each.top.name.casefold():
            by_name[each.top.service, each.top.name].append(each)
    if not by_name:
        none = _NO_TRACES(what=names([operation or ""]), since=Moment(at=window.start))
        gaps = [none, *gaps] if requests else gaps
        return Finding(gaps=gaps, source_failed=has_failed)
    alike = max(by_name.values(), key=lambda some: sum(each.top.duration_ms for each in some))
    mean = sum(each.top.duration_ms for each in alike) / len(alike)
    typical = min(alike, key=lambda each: abs(each.top.duration_ms - mean))
    top = typical.top
    opening = [
        _ON_AVERAGE(name=top.name, service=top.service, took=written_ms(mean), count=len(alike)),
        *await asyncio.to_thread(describe_path, [(each.tree, each.top) for each in alike]),
        _TYPICAL(request=describe_request(top)),
    ]
    return await request_finding(context, typical, opening, gaps)


async def _shown(
    context: ToolContext,
    request: Traced,
    gaps: list[Phrase] | None = None,
    heading: Callable[..., Phrase] | None = None,
) -> Finding:
    said = describe_request(request.top)
    path = await asyncio.to_thread(describe_path, [(request.tree, request.top)])
    opening = [heading(request=said) if heading else said, *path]
    return await request_finding(context, request, opening, gaps or [])


async def _requests(
    context: ToolContext,
    service: Service | None,
    read: Callable[[Traces], Awaitable[TraceSample]],
    since: float,
) -> tuple[list[Traced], list[Phrase], bool]:
    """Each time that a request came into the service, the gaps, and whether a store failed.

    If there is no request, a gap says why.
    """
    asked = {each.name: each for each in ([service] if service else _ways_in(context.catalog))}
    if service and not service.get(Traces):
        _traced(context.catalog)
        return [], [_NO_TRACES(what=names(asked), since=Moment(at=since))], False
    answers, failures = await ask_each(
        asked, lambda name: read(reader_of(asked[name], Traces)), context.tool_timeout_seconds
    )
    requests = [
        Traced(asked[name], tree, entry)
        for name, sample in answers.items()
        for tree in await visible_trees(sample.spans, context.catalog)
        for entry in _served(tree, name)
    ]
    gaps = [_UNREAD(service=name, why=why) for name, why in failures.items()]
    if not (requests or gaps):
        gaps = [_NO_TRACES(what=names(asked), since=Moment(at=since))]
    return requests, gaps, bool(failures)


def _served(tree: SpanTree, service: str) -> list[Span]:
    """Without the spans that only lack their parent, unless there are no others."""
    entries = tree.entries(service)
    served = [
        span
        for span in entries
        if span.kind in ("server", "consumer") or not span.parent_id or span.parent_id in tree.spans
    ]
    return served or entries


def _failed_further_on(requests: list[Traced], catalog: Catalog) -> list[Traced]:
    """A consumer's failure, or one that was retried, does not show where the request came in."""
    return [
        Traced(each.through, each.tree, span)
        for each in requests
        for span in each.tree.spans.values()
        if span.error and span.kind in ("server", "consumer") and span.service in catalog.services
    ]


def _widened(request: Traced) -> Traced:
    """The whole request, if it shares the fate of this part."""
    root, top = request.tree.root, request.top
    is_alike = root.error == top.error and (top.error or top.duration_ms > root.duration_ms / 2)
    return Traced(request.through, request.tree, root) if is_alike else request


def _traced(catalog: Catalog) -> list[Service]:
    if traced := [each for each in catalog.services.values() if each.get(Traces)]:
        return traced
    raise Refusal(say("joined", parts=[*catalog.shared.unlisted[:1]] or [_NO_SOURCE()]))


def _ways_in(catalog: Catalog) -> list[Service]:
    """Those that no traced service calls, and first those that lead to the most."""
    traced = {each.name: each for each in _traced(catalog)}
    first = [name for name in traced if not traced.keys() & set(catalog.callers(name))]
    ranked = sorted(first or traced, key=lambda name: -len(catalog.around([name])))
    return [traced[name] for name in ranked[:_MOST_WAYS_IN]]
