"""Recall and sweep: before any model call, and all at once."""

from agent.catalog import Catalog, Service
from agent.events import StatusEvent
from agent.graph.remember import remember_steps
from agent.graph.run import Run
from agent.graph.state import State
from agent.reasoners.reasoner import Briefing
from agent.request import ToolCall
from agent.tools.gateway import subject_of
from agent.tools.lookups import as_query
from agent.tools.registry import checks_of
from memory.phrases import Phrase, Refusal, names, say

MOST_SERVICES = 100
_MOST_FINDINGS = 3
_MOST_NAMES = 8


async def sweep(run: Run, state: State) -> None:
    text = state.request.text
    state.focus = run.catalog.mentioned_in(text)
    around = run.catalog.around(state.focus)
    services = around[:MOST_SERVICES]
    calls = [(call, say("goal.sweep")) for service in services for call in checks_of(service)]
    calls.append((ToolCall(tool="search_cases", args={"query": as_query(text)}), say("goal.sweep")))
    found = await run.read(state, calls)
    state.swept = len(found)
    state.blind_spots = _blind_spots(run.catalog, services, text)
    if len(around) > len(services):
        state.blind_spots.append(say("gap.too_many", count=len(around) - len(services)))
    await run.emit(StatusEvent(findings=_first_findings(await run.briefing(state))))
    await remember_steps(run, state, [item for item in found if item.finding.abnormal])


def _first_findings(briefing: Briefing) -> list[Phrase]:
    findings = [
        say("finding", subject=subject_of(item.call), fact=item.finding.facts[0])
        for suspect in briefing.ranking.suspects
        for item in briefing.about(suspect.service)[:2]
        if item.finding.abnormal
    ][:_MOST_FINDINGS]
    failed = [item for item in briefing.evidence if not item.ok]
    if failed:
        findings.append(say("finding.failed", count=len(failed)))
    return findings or [say("finding.nothing")]


def _blind_spots(catalog: Catalog, services: list[Service], text: str) -> list[Phrase]:
    if not catalog.services:
        return [say("refusal.no_services", environment=catalog.environment)]
    spots = []
    for stranger in catalog.strangers_in(text):
        try:
            catalog.resolve(stranger)
        except Refusal as refusal:
            spots.append(refusal.reason)
    callees = [callee for service in services for callee in catalog.callees(service.name)]
    lacking = {
        "status": [service.name for service in services if service.runtime is None],
        "metrics": [service.name for service in services if service.metrics is None],
        "logs": [service.name for service in services if service.logs is None],
        "service": [name for name in dict.fromkeys(callees) if name not in catalog.services],
    }
    for source, missing in lacking.items():
        if len(missing) > _MOST_NAMES:
            spots.append(say(f"gap.unconfigured.{source}", services=[_many(len(missing))]))
        elif missing:
            spots.append(say(f"gap.unconfigured.{source}", services=names(missing)))
    return spots


def _many(count: int) -> Phrase:
    return say("services.many", count=count)
