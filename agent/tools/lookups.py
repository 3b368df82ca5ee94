"""Tools that need no monitored system."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from agent.evidence import Finding, SimilarCase
from agent.tools.tool import ToolContext
from memory.cases import Case
from memory.phrases import say, shorten
from memory.redaction import without_placeholders

MAX_QUERY_LENGTH = 2000
# Among the signatures of a case in which nothing was wrong. Such a case explains no incident.
FALSE_ALARM = "status:healthy"


async def search_cases(
    context: ToolContext, query: Annotated[str, Field(min_length=1, max_length=MAX_QUERY_LENGTH)]
) -> Finding:
    """Past incidents that resemble a symptom or an error line, with their cause and fix."""
    found = await context.search.search(query, context.audience, context.case_limit * 4)
    similar = [
        summarise_case(hit.case, hit.score)
        for hit in found.hits
        if hit.relevant and FALSE_ALARM not in hit.case.signatures
    ][: context.case_limit + 1]  # one may be the asking thread's own
    facts = [say("cases.hit", id=case.id, title=case.title) for case in similar]
    gaps = [say("gap.keywords_only")] if found.keywords_only else []
    return Finding(facts=facts or [say("cases.none")], gaps=gaps, similar=similar)


async def get_current_time(context: ToolContext) -> Finding:
    """The date and time now, in the team's time zone."""
    now = datetime.fromtimestamp(context.clock.now(), context.zone)
    return Finding(facts=[say("time.now", time=now.strftime("%Y-%m-%d %H:%M:%S %Z (%z)"))])


def as_query(text: str) -> str:
    """Redacted text, made fit to pass to `search_cases`."""
    return without_placeholders(text)[:MAX_QUERY_LENGTH].strip() or "?"


def summarise_case(case: Case, score: float) -> SimilarCase:
    return SimilarCase(
        id=case.id,
        title=shorten(case.title or case.body, 160),
        score=round(score, 3),
        created=case.created,
        service=case.service,
        root_cause=shorten(case.root_cause, 400),
        resolution=shorten(case.resolution, 400),
        fix_verified=case.fix_verified,
        confirmed=case.standing == "confirmed",
        signatures=case.signatures,
        link=case.origin.link,
    )
