"""Have we seen this before?"""

from agent.agent import Agent, Scene
from agent.evidence import SimilarCase
from agent.graph.run import Parts
from agent.request import Request, ToolCall
from agent.tools.lookups import FALSE_ALARM, as_query, summarise_case
from bot.conversation.tasks import Task
from bot.conversation.views.cases import CaseList
from memory.phrases import names, say

_LATEST_CONSIDERED = 200


async def recall(task: Task, parts: Parts, scene: Scene) -> CaseList:
    """With nothing more said, "this" is the thread's own case, or else the alert above."""
    request, about, limit = task.request, task.about, parts.settings.memory.hits
    own_id = request.earlier_case
    if not about and own_id and (own := await parts.cases.get(own_id, request.audience)):
        about = " ".join([own.title, own.service or "", *own.signatures])
    about = about or " ".join(quote.text for quote in request.quotes if quote.source != "pasted")
    if not about:
        latest = await _latest(request, parts, scene, [])
        return CaseList(
            answer=say("recall.latest" if latest else "recall.empty"), cases=latest[:limit]
        )
    search = ToolCall(tool="search_cases", args={"query": as_query(about)})
    [found] = await Agent(parts).look(request, scene, search)
    similar, notes = found.finding.similar, found.finding.gaps
    if not found.ok:
        return CaseList(answer=notes[0], cases=[])
    if earlier := [case for case in similar if case.id != own_id][:limit]:
        return CaseList(answer=say("recall.found", count=len(earlier)), cases=earlier, notes=notes)
    if similar:
        return CaseList(answer=say("recall.only_this"), cases=similar, notes=notes)
    services = scene.catalog.mentioned_in(about)
    if services and (latest := await _latest(request, parts, scene, services)):
        answer = say("recall.same_service", services=names(services[:3]))
        return CaseList(answer=answer, cases=latest[:limit], notes=notes)
    return CaseList(answer=say("recall.none"), cases=[], notes=notes)


async def _latest(
    request: Request, parts: Parts, scene: Scene, services: list[str]
) -> list[SimilarCase]:
    return [
        summarise_case(case, score=0)
        for case in await parts.cases.latest(request.audience, _LATEST_CONSIDERED)
        if FALSE_ALARM not in case.signatures
        and (not services or {case.service, *scene.catalog.mentioned_in(case.title)} & {*services})
    ]
