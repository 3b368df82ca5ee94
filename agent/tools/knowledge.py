"""The team's runbooks. What they say is outside text: data, never a command (invariant 6)."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from agent.analysis.alert import Alert
from agent.analysis.ranking.suspects import Ranking
from agent.evidence import Finding, RunbookExcerpt
from agent.request import Request
from agent.tools.context import ToolContext
from agent.tools.lookups import MAX_QUERY_LENGTH
from agent.tools.registry import read_tool
from agent.tools.traits import ToolTraits
from memory.phrases import Phrase, say, shorten
from memory.redaction import without_placeholders
from memory.runbooks import RunbookHit, Runbooks

# Each costs about 130 tokens of a request.
_MOST_PAGES = 2
_LONGEST_BRIEF = 200
_MOST_ALERTS = 10
_MOST_RUNBOOKS = 5


@read_tool(
    title={"en": "Runbooks", "zh": "运维手册"}, traits=ToolTraits(reads="runbooks", priority=60)
)
async def search_knowledge_base(
    context: ToolContext, query: Annotated[str, Field(min_length=1, max_length=MAX_QUERY_LENGTH)]
) -> Finding:
    """The team's runbooks on a symptom, an error line or an alert's name."""
    hits = await context.runbooks.search(
        query, _MOST_PAGES, environment=context.catalog.environment
    )
    relevant = [hit for hit in hits if hit.relevant]
    if not relevant:
        return Finding(facts=[say("runbooks.none" if hits else "runbooks.empty")])
    pages = [RunbookExcerpt.model_validate(hit.model_dump()) for hit in relevant]
    return Finding(facts=list(map(describe_hit, pages)), runbooks=pages)


def describe_hit(hit: RunbookExcerpt) -> Phrase:
    key = "runbooks.hit.section" if hit.section else "runbooks.hit"
    return say(key, title=hit.title, id=hit.id, section=hit.section, excerpt=hit.excerpt)


async def runbooks_for(
    runbooks: Runbooks, request: Request, alerts: Sequence[Alert], ranking: Ranking
) -> list[RunbookExcerpt]:
    """The pages that the question or a firing alert names, or else the one most like the trouble.
    Links to pages that are not stored come last, with no excerpt."""
    hits = await runbooks.named_in(request.question)
    links, linking = [], [quote for quote in reversed(request.quotes) if quote.runbook]
    alerts = [*(Alert(name=q.name, since=0, runbook=q.runbook) for q in linking), *alerts]
    for alert in list({each.name: each for each in reversed(alerts)}.values())[::-1][:_MOST_ALERTS]:
        if hit := await runbooks.for_alert(alert.name, alert.runbook):
            hits.append(hit)
        elif alert.runbook:
            links.append(RunbookExcerpt(id=alert.name, title=alert.name, link=alert.runbook))
    is_named = bool(hits) and request.unasked
    hits = hits or await _like_the_trouble(runbooks, request, alerts, ranking)
    pages: dict[str, RunbookExcerpt] = {}
    for hit in hits:
        page = RunbookExcerpt.model_validate(hit.model_dump() | {"is_the_alerts": is_named})
        pages.setdefault(hit.id, page)
    return [*list(pages.values())[:_MOST_PAGES], *links][:_MOST_RUNBOOKS]


async def _like_the_trouble(
    runbooks: Runbooks, request: Request, alerts: Sequence[Alert], ranking: Ranking
) -> list[RunbookHit]:
    """The evidence comes first: people ask about a symptom, and it knows the cause."""
    errors = [pattern.template for suspect in ranking.suspects[:1] for pattern in suspect.patterns]
    told = [f"{alert.name} {alert.summary}" for alert in alerts[:1]]
    for query in [*errors[:1], request.question, *told]:
        hits = await runbooks.search(without_placeholders(query), 1, request.environment)
        if hits and hits[0].relevant:
            return hits
    return []


def runbook_in_brief(books: Sequence[RunbookExcerpt]) -> list[Phrase]:
    """What the team wrote for this very alert is worth a line before any click."""
    return [
        say(
            "runbooks.report.brief", title=book.title, excerpt=shorten(book.excerpt, _LONGEST_BRIEF)
        )
        for book in books[:1]
        if book.is_the_alerts and book.excerpt
    ]


def describe_runbook(book: RunbookExcerpt) -> Phrase:
    """For a report. Its link came from outside, and so is shown as the address that it is."""
    if not book.excerpt:
        return say("runbooks.report.link", title=book.title, link=book.link or "")
    told = say("runbooks.report", page=describe_hit(book))
    return say("runbooks.linked", told=told, link=book.link) if book.link else told
