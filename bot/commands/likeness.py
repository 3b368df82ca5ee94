"""Sorts the few best hits into the same trouble and related ones."""

from agent.agent import Agent
from agent.evidence import SimilarCase
from agent.reasoners.comparing import CasesToCompare
from agent.request import Request
from agent.tools.lookups import as_query, recollect_hit
from memory.db.store import Store
from memory.phrases import shorten
from memory.search.recall import CaseSearch

# A model may find the right one a little further down.
MOST_JUDGED = 5


async def closest(
    about: str, request: Request, store: Store, search: CaseSearch
) -> list[SimilarCase]:
    """The incidents that have something in common with it, and are not the same trouble."""
    found = await search.search(
        as_query(about), request.audience, MOST_JUDGED, environment=request.environment
    )
    return [
        await recollect_hit(store, request.audience, hit)
        for hit in found.hits
        if hit.related and not hit.relevant and hit.case.kind == "incident"
        if hit.case.has_finding
    ]


async def judged(
    about: str, cases: list[SimilarCase], request: Request, agent: Agent
) -> list[SimilarCase]:
    """The same trouble first. A model's verdict, where there is one, replaces the search's."""
    incidents = [case for case in cases if not case.is_fact][:MOST_JUDGED]
    verdicts = await agent.compare(CasesToCompare(request, about, incidents))
    kept = []
    for case in cases:
        if (own := verdicts.get(case.id)) is None:
            kept.append(case)
        elif own.verdict != "unrelated":
            said = {"is_same": own.verdict == "same", "difference": shorten(own.difference, 200)}
            kept.append(case.model_copy(update=said))
    return sorted(kept, key=lambda case: not case.is_same)
