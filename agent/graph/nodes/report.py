"""Assembles the report. Its evidence and its gaps come from code, whoever reasoned."""

from dataclasses import replace

from agent.events import ReportEvent
from agent.evidence import SimilarCase, shown_cases
from agent.graph.commits import commit_evidence, commit_lines, unproven_rollout
from agent.graph.context import Run
from agent.graph.damage import how_bad
from agent.graph.nodes.remember import signatures
from agent.graph.partial_report import stop_line, unfinished
from agent.graph.state import Changes, State
from agent.graph.thread_case import is_same_incident, thread_case
from agent.graph.verdict import advice_of, seen_before, under_headline, verdict_of
from agent.reasoners.base import Briefing, Conclusion
from agent.report import Report, cite
from agent.tools.describing import at_most
from agent.tools.knowledge import describe_runbook, runbook_in_brief
from memory.cases.recurrence import recurrence_of
from memory.phrases import Phrase, names, say

_MOST_GAPS = 8


async def report(run: Run, state: State) -> Changes:
    conclusion, no_card = state.outcome.conclusion, state.outcome.no_card
    assert conclusion is not None
    briefing = await run.briefing(state)
    verdict = verdict_of(state, conclusion, briefing)
    if run.budget.stop:
        verdict[2:] = [stop_line(run.budget.stop, conclusion, verdict[:2], briefing)]
    earlier = await thread_case(run, state) if state.request.follows else None
    unchanged = earlier is not None and is_same_incident(earlier, conclusion.culprit)
    of_commits = commit_evidence(conclusion, briefing)
    likeliest, commits = commit_lines(of_commits)
    likeliest = [*unproven_rollout(conclusion, briefing), *likeliest]
    below = verdict.index(conclusion.headline) + 1
    if unchanged and conclusion.culprit:
        verdict[below:below] = how_bad(state.scope.asked_after, briefing)
    else:
        verdict[below:below] = [*under_headline(conclusion, briefing), *likeliest]
    about_question = [
        item.id for name in state.scope.asked_after for item in briefing.about(name)[:3]
    ]
    cited = about_question if unchanged else [*conclusion.key_evidence, *about_question]
    cited = cited if unchanged else [*cited, *(item.id for item in of_commits)]
    notes = briefing.ranking.notes if conclusion.suspects else []
    matches = [item.id for item in briefing.evidence if item.is_match]
    if not unchanged and (notes or state.request.mode == "replay"):
        cited = [*cited, *matches]
    by_id = {item.id: item for item in briefing.evidence}
    mitigation = [advice_of(conclusion)]
    if no_card and no_card.kind == "futile":
        # The advice would be to do that very thing.
        mitigation = [no_card.reason]
    elif no_card and no_card.reason not in verdict:
        mitigation.append(say("mitigation.no_card", why=no_card.reason))
    mitigation += [warning for warning in state.outcome.warnings if warning not in verdict]
    if conclusion.status != "healthy":
        mitigation += map(describe_runbook, briefing.runbooks[:1])
        verdict += [] if unchanged else runbook_in_brief(briefing.runbooks)
    written = Report(
        environment=state.request.environment,
        conclusion=conclusion,
        verdict=verdict,
        brief=unchanged and not run.budget.stop,
        citations=[cite(by_id[cited_id]) for cited_id in dict.fromkeys(cited)],
        commits=commits,
        mitigation=mitigation,
        unchecked=_unchecked(state, conclusion, briefing),
        similar=await _similar(run, conclusion, briefing),
        reasoner=_reasoner(run, state),
        unfinished=unfinished(state, briefing) if run.budget.stop else None,
        caveats=[
            *(say("precedent.cited", note=note, id=matches[-1]) for note in notes),
            *_caveats(conclusion),
            *filter(None, [run.reasoner.notice]),
        ],
        fingerprint=briefing.ranking.fingerprint,
        signatures=signatures(conclusion, briefing.ranking),
        run_id=state.request.run_id,
    )
    await run.store.audit.record(
        state.request.entry(
            "report",
            data={
                "status": conclusion.status,
                "suspects": [suspect.service for suspect in conclusion.suspects[:3]],
                "proposes": state.outcome.proposal and state.outcome.proposal.call.model_dump(),
            },
            text=run.word(say("sentences", parts=verdict)),
        )
    )
    await run.emit(ReportEvent(report=written))
    return [replace(state.outcome, report=written)]


async def _similar(run: Run, conclusion: Conclusion, briefing: Briefing) -> list[SimilarCase]:
    """The case of the same trouble comes first, and counts this time among its recurrences."""
    audience, same = briefing.request.audience, seen_before(conclusion, briefing)
    case = await run.past.cases.get(same.id, audience) if same else None
    if same is None or case is None:
        return briefing.similar
    is_new = briefing.request.mode != "replay" and not briefing.request.follows
    recurring = await recurrence_of(run.store, case, audience, counting_now=is_new)
    similar = [same.model_copy(update={"recurrence": recurring.phrase() if recurring else None})]
    for other in briefing.similar:
        if other.id != same.id:
            similar.append(other.model_copy(update={"recurrence": None}))
    return shown_cases(similar, run.settings.memory.hits)


def _unchecked(state: State, conclusion: Conclusion, briefing: Briefing) -> list[Phrase]:
    gaps: list[Phrase] = []
    failed_first = sorted(briefing.evidence, key=lambda item: item.ok)
    for gap in (gap for item in failed_first for gap in item.finding.gaps):
        if gap not in gaps:
            gaps.append(gap)
    gaps = at_most(gaps, _MOST_GAPS)
    if ruled_out := state.scope.guidance.ruled_out:
        abnormal = any(item.finding.abnormal for name in ruled_out for item in briefing.about(name))
        key = "gap.ruled_out.abnormal" if abnormal else "gap.ruled_out"
        gaps.insert(0, say(key, services=names(ruled_out)))
    gaps += state.scope.blind_spots
    # What a question speaks of matters little once its cause is found.
    unseen = briefing.ranking.unseen if conclusion.status == "inconclusive" else []
    return [*(doubt for doubt in unseen if doubt not in gaps), *gaps]


def _caveats(conclusion: Conclusion) -> list[Phrase]:
    caveats = []
    if conclusion.overruled:
        caveats.append(say("caveat.overruled", service=conclusion.overruled))
    if conclusion.left_out:
        caveats.append(say("caveat.left_out", claims=conclusion.left_out))
    return caveats


def _reasoner(run: Run, state: State) -> Phrase:
    if run.reasoner.failure:
        return say("reasoner.fallback", why=run.reasoner.failure)
    name = run.settings.model.name
    if name and state.outcome.rules_concluded:
        return say("reasoner.stopped", name=name)
    return say("reasoner.model", name=name) if name else say("reasoner.rules")
