"""Have we seen this before?"""

import asyncio
import re
from contextlib import suppress

from agent.agent import Agent, Scene
from agent.catalog import Catalog
from agent.environments import Environments
from agent.evidence import SimilarCase
from agent.request import Request
from agent.tools.lookups import as_query, gaps_of, recollect, recollect_hit, search_cases
from bot.commands.definition import Args, HelpLine
from bot.commands.likeness import closest, judged
from bot.commands.registry import command
from bot.inbox.tasks import Task
from bot.understanding.context import ChatContext
from bot.understanding.filters import split_filters
from bot.understanding.past_subject import may_name_a_trouble, names_a_trouble, without_the_asking
from bot.understanding.pastes import asking_line
from bot.understanding.phrasing import own_line
from bot.views.cases import CaseList
from config.settings import Settings
from memory.cases.repository import Cases
from memory.db.store import Store
from memory.files.days import days_in
from memory.phrases import Moment, names
from memory.search.query import Filters
from memory.search.recall import CaseSearch
from memory.wording import message

_LATEST_CONSIDERED = 200
_MOST_LISTED = 8
# Just after a start, for the embedding model.
_PATIENCE_SECONDS = 20

_RECALL = re.compile(
    r"(?:have|did) (?:we|you) (?:ever )?(?:seen?|had|have|hit)\b(?P<about>.*?)"
    r"\bbefore\b(?=\W*$|[?,:.]| (?:on|in|with|for) )"
    r"|(?:has|did) (?P<what>.+?) (?:ever )?happen(?:ed)? before\b"
    r"|\bseen (?:this|it) before\b|\b(?:similar|past|previous) (?:cases?|incidents?)\b|^similar\W*$"
    r"|^(?:(?:search|find|list|show)(?: me)?(?: the)? )?cases\b|^(?:搜索|查找|列出|查看)案例"
    r"|(?:以前|之前|过去|历史上)(?:有没有|是否|有)?(?:也)?(?:见|出现|遇到|发生|碰到|有)过"
    r"|(?:类似|相似|历史)的?(?:案例|故障|事故|问题)",
    re.IGNORECASE,
)
_LISTS = re.compile(r"(?i)^(?!.*(?:similar|类似|相似)).*(?:cases?|incidents?|案例|故障|事故)$")
_FILLER = re.compile(
    r"(?a)\b(?:this|that|it|one|any|anything|something|like|are|there|show|me|of|to|for|please"
    r"|error|issue|problem|incident)\b|这个|这种|这样的|问题|情况|我们|有没有|[有吗么呢]",
    re.IGNORECASE,
)

_EMPTY = message("recall.empty", en="No cases are on record yet.", zh="还没有任何案例记录。")
_LATEST = message(
    "recall.latest",
    en="Tell me the symptom and I will search. These are the latest cases:",
    zh="告诉我现象，我来检索。最近的案例如下：",
)
_FOUND = message(
    "recall.found",
    en="Yes, {count} past cases look like this.",
    zh="是的，有 {count} 个相似的历史案例。",
)
message(
    "recall.found.one", en="Yes, one past case looks like this.", zh="是的，有 1 个相似的历史案例。"
)
_ONLY_THIS = message(
    "recall.only_this",
    en="No, I know of no earlier case. This one is on record:",
    zh="没有更早的相似案例。本次已记录：",
)
_SAME_SERVICE = message(
    "recall.same_service",
    en="No case clearly matches. The latest ones about {services:list}:",
    zh="没有明确匹配的案例。与 {services:list} 有关的最近案例：",
)
_NONE = message("recall.none", en="No, I know of nothing similar.", zh="没有，未找到相似的案例。")
_CLOSEST = message(
    "recall.closest",
    en="Nothing on record is clearly the same. The closest:",
    zh="没有明确相同的案例。最接近的是：",
)
_NONE_SO_FAR = message(
    "recall.none.so_far",
    en="I found nothing similar, but could not search in full.",
    zh="暂未找到相似的案例，但这次检索并不完整。",
)
_FILTERED = message(
    "recall.filtered", en="Cases with {filters:list}:", zh="符合条件（{filters:list}）的案例："
)
_NONE_PASS = message(
    "recall.filtered.none",
    en="No such case, with {filters:list}.",
    zh="没有符合条件（{filters:list}）的案例。",
)
_FILTERS = {
    "environment": message("filter.environment", en="environment {value}", zh="环境 {value}"),
    "error_type": message("filter.error_type", en="error type {value}", zh="错误类型 {value}"),
    "outcome": message("filter.outcome", en="outcome {value}", zh="结果 {value}"),
    "service": message("filter.service", en="service {value}", zh="服务 {value}"),
    "since": message("filter.since", en="a date from {value:date}", zh="自 {value:date} 起"),
    "until": message("filter.until", en="a date before {value:date}", zh="{value:date} 之前"),
}


def _read_question(text: str) -> Args:
    """`lists` means that it asks for a list of cases, and not for those like the thread's own."""
    line, pasted = own_line(text), text.strip().partition("\n")[2]
    if last := asking_line(text):
        pasted = pasted.removesuffix(last) + without_the_asking(last)
    if asked := _RECALL.search(line):
        rest = " ".join([line[: asked.start()], *asked.groups(""), line[asked.end() :]])
        about = _subject_in(f"{rest}\n{pasted}")
        return {"about": about, "lists": bool(_LISTS.search(asked[0]))}
    # With no symptom of its own, it asks after the thread's.
    rest = without_the_asking(line)
    is_named = names_a_trouble(rest) or days_in(rest)
    about = _subject_in(f"{rest if is_named else ''}\n{pasted}")
    return {"about": about, "perhaps": rest if may_name_a_trouble(rest) else ""}


def with_filters(
    task: Task, settings: Settings, room: ChatContext, about: str = "", lists: bool = False
) -> Task:
    about, only = split_filters(about, settings, room.environments, room.now)
    line, newline, pasted = about.partition("\n")
    return Task(
        kind=task.kind,
        request=task.request,
        args=task.args,
        about=_subject_in(without_the_asking(line) + newline + pasted),
        only=None if only == Filters() else only,
        about_this=not lists,
    )


@command(
    examples=["have we seen this before?", "similar cases", "以前出现过吗？", "相似案例"],
    family="past",
    kind="recall",
    reads=_read_question,
    help=HelpLine("have we seen this before?", "以前出现过吗？", "own"),
    queued=True,
    reads_posts=True,
    prepare=with_filters,
)
async def recall(
    task: Task,
    settings: Settings,
    store: Store,
    search: CaseSearch,
    agent: Agent,
    environments: Environments,
    perhaps: str = "",
) -> CaseList:
    """With nothing more said, "this" is the thread's own case, or else the alert above."""
    request, about, limit = task.request, task.about, settings.memory.hits
    await _let_the_search_start(search)
    if task.only:
        return await _filtered(task, task.only, store, search, limit)
    own_id, catalog = request.earlier_case, environments[request.environment]
    if not about and own_id and (own := await Cases(store).get(own_id, request.audience)):
        about = " ".join([own.title, own.service or "", *own.signatures])
    about = about or _alert_above(request) or perhaps
    if not about:
        latest = await _latest(request, store, catalog, [], limit)
        return CaseList(answer=_LATEST() if latest else _EMPTY(), cases=latest)
    [found] = await agent.look(request, Scene(catalog), search_cases.call(query=as_query(about)))
    similar, notes = found.finding.similar, found.finding.gaps
    if not found.ok:
        return CaseList(answer=notes[0], cases=[])
    nearby = await closest(about, request, store, search)
    others = [case for case in [*similar, *nearby] if case.id != own_id]
    earlier = (await judged(about, others, request, agent))[:limit]
    if count := sum(case.is_same for case in earlier):
        return CaseList(answer=_FOUND(count=count), cases=earlier, notes=notes)
    if earlier:
        return CaseList(answer=_CLOSEST(), cases=earlier, notes=notes)
    if own_only := [case for case in similar if case.id == own_id]:
        return CaseList(answer=_ONLY_THIS(), cases=own_only, notes=notes)
    services = catalog.names.mentioned_in(about)
    if services and (latest := await _latest(request, store, catalog, services, limit)):
        answer = _SAME_SERVICE(services=names(services[:3]))
        return CaseList(answer=answer, cases=latest, notes=notes)
    return CaseList(answer=_NONE_SO_FAR() if notes else _NONE(), cases=[], notes=notes)


async def _let_the_search_start(search: CaseSearch) -> None:
    if search.is_starting and await search.count():
        with suppress(TimeoutError):
            await asyncio.wait_for(search.ready(), _PATIENCE_SECONDS)


def _subject_in(text: str) -> str:
    """What to search for. Nothing, if it only says "this" or the like."""
    return text.strip(" \t").rstrip() if re.search(r"\w", _FILLER.sub("", text)) else ""


def _alert_above(request: Request) -> str:
    return " ".join(quote.text for quote in request.quotes if quote.source != "pasted")


async def _filtered(
    task: Task, only: Filters, store: Store, search: CaseSearch, limit: int
) -> CaseList:
    """With no words to search for, the latest that pass."""
    request, about = task.request, task.about
    own = await Cases(store).get(request.earlier_case or "", request.audience)
    if not about and own and task.about_this:
        about = " ".join([own.title, *own.signatures])
    elif not about and task.about_this:
        about = _alert_above(request)
    found = await search.search(
        as_query(about) if about else "",
        request.audience,
        4 * _MOST_LISTED,
        only=only,
        environment=request.environment,
    )
    hits = [
        hit
        for hit in found.hits
        if ((hit.related and hit.case.has_finding) or not about)
        and hit.case.standing != "refuted"
        and not (task.about_this and own and hit.case.id == own.id)
    ][: limit if about else _MOST_LISTED]
    cases = [await recollect_hit(store, request.audience, hit) for hit in hits]
    if not about:
        cases = [case.model_copy(update={"is_same": True}) for case in cases]
    given = [
        _FILTERS[name](value=Moment(at=value) if isinstance(value, float) else value)
        for name, value in only
        if value is not None
    ]
    answer = _FILTERED(filters=given) if cases else _NONE_PASS(filters=given)
    notes = gaps_of(found) if about else []
    return CaseList(answer=answer, cases=cases, notes=notes)


async def _latest(
    request: Request, store: Store, catalog: Catalog, services: list[str], limit: int
) -> list[SimilarCase]:
    latest = [
        case
        for case in await Cases(store).latest(request.audience, _LATEST_CONSIDERED)
        if case.has_finding
        and (not services or {case.service, *catalog.names.mentioned_in(case.title)} & {*services})
    ]
    return [await recollect(store, request.audience, case, 0, []) for case in latest[:limit]]
