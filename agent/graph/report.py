"""Assembles the report. Its evidence and its gaps come from code, whoever reasoned."""

from agent.actions.action import describe_action
from agent.events import ReportEvent
from agent.evidence import SimilarCase
from agent.graph.remember import cause_signature
from agent.graph.run import Run
from agent.graph.state import State
from agent.reasoners.reasoner import Briefing, Conclusion
from agent.report import Citation, Report
from agent.tools.gateway import subject_of
from memory.phrases import Phrase, say

_MOST_FACTS = 3
_MOST_GAPS = 8


async def report(run: Run, state: State) -> None:
    conclusion = state.conclusion
    assert conclusion is not None
    briefing = await run.briefing(state)
    by_id = {item.id: item for item in briefing.evidence}
    verdict = [conclusion.headline, _next_move(state, conclusion)]
    if earlier := _same_trouble(conclusion, briefing):
        key = "verdict.seen_before.fix" if earlier.resolution else "verdict.seen_before"
        verdict.append(say(key, id=earlier.id, fix=earlier.resolution))
    mitigation = [conclusion.mitigation]
    if state.refusal:
        mitigation.append(say("mitigation.no_card", why=state.refusal))
    state.report = Report(
        environment=state.request.environment,
        conclusion=conclusion,
        verdict=verdict,
        citations=[
            Citation(id=e.id, subject=subject_of(e.call), facts=e.finding.facts[:_MOST_FACTS])
            for e in map(by_id.__getitem__, conclusion.key_evidence)
        ],
        mitigation=mitigation,
        unchecked=_unchecked(state, briefing),
        similar=briefing.similar,
        reasoner=_reasoner(run, state),
    )
    await run.parts.store.audit.record(
        state.request.entry(
            "report",
            data={
                "status": conclusion.status,
                "suspects": [suspect.service for suspect in conclusion.suspects[:3]],
                "proposes": state.proposal and state.proposal.call.model_dump(),
            },
            text=run.word(state, say("sentences", parts=verdict)),
        )
    )
    await run.emit(ReportEvent(report=state.report))


def _next_move(state: State, conclusion: Conclusion) -> Phrase:
    if state.proposal:
        key = "verdict.card" if state.request.mode == "chat" else "verdict.proposal"
        return say(key, action=describe_action(state.proposal.call))
    return say(f"verdict.no_action.{conclusion.status}")


def _same_trouble(conclusion: Conclusion, briefing: Briefing) -> SimilarCase | None:
    """A like symptom is not enough: the service and the kind of cause must match too."""
    if conclusion.status != "diagnosed":
        return None
    service = conclusion.suspects[0].service
    signature = cause_signature(service, briefing.ranking)
    same = [c for c in briefing.similar if c.service == service and signature in c.signatures]
    return max(same, key=lambda case: case.fix_verified, default=None)


def _unchecked(state: State, briefing: Briefing) -> list[Phrase]:
    gaps: list[Phrase] = []
    failed_first = sorted(briefing.evidence, key=lambda item: item.ok)
    for gap in (gap for item in failed_first for gap in item.finding.gaps):
        if gap not in gaps:
            gaps.append(gap)
    if len(gaps) > _MOST_GAPS:
        gaps[_MOST_GAPS:] = [say("gap.more", count=len(gaps) - _MOST_GAPS)]
    return [*gaps, *state.blind_spots]


def _reasoner(run: Run, state: State) -> Phrase:
    if state.model_failure:
        return say("reasoner.fallback", why=state.model_failure)
    name = run.parts.settings.model.name
    return say("reasoner.model", name=name) if name else say("reasoner.rules")
