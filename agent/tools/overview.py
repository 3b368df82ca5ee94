"""The tools that take in all services at a glance, to tell the sweep which to read."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from agent.analysis.digests import Window
from agent.catalog import Catalog
from agent.evidence import Finding
from agent.sources.protocols import Subject
from agent.tools.context import ToolContext
from agent.tools.registry import read_tool
from agent.tools.traits import Swept, ToolTraits
from memory.phrases import names
from memory.wording import message

_MOST_NAMED = 8

_UNWELL = message(
    "survey.unwell",
    en="{count} with an instance that is not ready, or a failed run: {services:list}",
    zh="{count} 个有未就绪的实例或失败的任务：{services:list}",
)
_WELL = message("survey.well", en="each has all its instances ready", zh="所有实例均已就绪")
_FAILING = message(
    "survey.failing",
    en="{count} with more failing requests than before: {services:list}",
    zh="{count} 个服务的失败请求增多：{services:list}",
)
_SLOWER = message(
    "survey.slower",
    en="{count} at least twice as slow as before: {services:list}",
    zh="{count} 个服务的耗时达到此前的两倍以上：{services:list}",
)
_STEADY = message(
    "survey.steady",
    en="errors and latency have not risen in any service that has request metrics",
    zh="有请求指标的服务，错误率和延迟均未上升",
)


@dataclass(frozen=True)
class Unwell:
    subject: Subject
    since: float | None = None


class Survey(Protocol):
    async def unwell(self) -> list[Unwell]:
        """Of all that the source runs, in a few requests: those that lack a ready instance, or
        whose last run failed. The latest first."""


@dataclass(frozen=True)
class Rise:
    service: str
    # Otherwise it is slower.
    is_failing: bool
    # The share of requests that fail, or how many times as long they take.
    size: float


class RequestSurvey(Protocol):
    async def risen(self, subjects: Sequence[Subject], window: Window) -> list[Rise]:
        """Of all these, in a few requests: those whose errors or latency rose in the window."""


@read_tool(
    title={"en": "All workloads", "zh": "全部工作负载"},
    traits=ToolTraits(
        useful=lambda catalog: False,
        swept=Swept(order=20, when=lambda catalog: catalog.has(Survey), overview="only"),
    ),
)
async def list_unwell_services(catalog: Catalog) -> Finding:
    """Which services lack a ready instance, of all that there are."""
    answers = await asyncio.gather(*(each.unwell() for each in catalog.shared.all(Survey).values()))
    placed = {
        (at.namespace, at.kind, service.runs_as): service.name
        for service in catalog.services.values()
        if (at := service.subject)
    }
    unwell = {
        name: each.since
        for answer in answers
        for each in answer
        if (name := placed.get((each.subject.namespace, each.subject.kind, each.subject.names[0])))
    }
    shown = names(list(unwell)[:_MOST_NAMED])
    return Finding(
        facts=[_UNWELL(count=len(unwell), services=shown) if unwell else _WELL()],
        abnormal=bool(unwell),
        worth_a_look=list(unwell),
        began={name: since for name, since in unwell.items() if since},
        source=", ".join(catalog.shared.all(Survey)),
    )


@read_tool(
    title={"en": "All request metrics", "zh": "全部请求指标"},
    traits=ToolTraits(
        useful=lambda catalog: False,
        swept=Swept(order=25, when=lambda catalog: catalog.has(RequestSurvey), overview="only"),
    ),
)
async def list_degraded_services(context: ToolContext, catalog: Catalog) -> Finding:
    """Which services' requests have begun to fail or to slow, of all that there are."""
    sources = catalog.shared.all(RequestSurvey)
    subjects = [each.subject or Subject(each.name) for each in catalog.services.values()]
    answers = await asyncio.gather(*(s.risen(subjects, context.window()) for s in sources.values()))
    worst_first = sorted((rise for each in answers for rise in each), key=lambda rise: -rise.size)
    failing = list(dict.fromkeys(rise.service for rise in worst_first if rise.is_failing))
    slower = list(dict.fromkeys(rise.service for rise in worst_first if not rise.is_failing))
    facts = [
        fact(count=len(some), services=names(some[:_MOST_NAMED]))
        for fact, some in ((_FAILING, failing), (_SLOWER, slower))
        if some
    ]
    return Finding(
        facts=facts or [_STEADY()],
        abnormal=bool(facts),
        worth_a_look=list(dict.fromkeys([*failing, *slower])),
        source=", ".join(sources),
    )
