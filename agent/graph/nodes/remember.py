"""Stores the finished investigation as a case, or adds it to the case that its thread has."""

from dataclasses import replace

from agent.analysis.ranking.suspects import Ranking
from agent.graph.context import Run
from agent.graph.episodes import error_type
from agent.graph.other_threads import link_to_first_thread
from agent.graph.past_outcomes import cause_signature
from agent.graph.state import Changes, State
from agent.graph.thread_case import case_to_add_to, is_better, may_write_in, thread_cases
from agent.reasoners.base import Briefing, Conclusion
from agent.reasoners.repeats import is_empty
from agent.reasoners.rules.reasoner import signatures_of
from agent.report import Report
from agent.tools.registry import traits_of
from memory.cases.history import CaseHistory, DevelopmentKind
from memory.cases.record import FALSE_ALARM, Case, Caution
from memory.phrases import Phrase, say, shorten

_MOST_DEAD_ENDS = 5


async def remember(run: Run, state: State) -> Changes:
    request, report, guidance = state.request, state.outcome.report, state.scope.guidance
    if report is None or request.mode == "replay":
        return []
    if guidance.ruled_out and not guidance.by_guest:
        for earlier in await thread_cases(run, request):
            if earlier.root_cause and earlier.service in guidance.ruled_out:
                await run.past.cases.refute(earlier.id)
    found = await case_from(run, state, report)
    if case := await case_to_add_to(run, state, found):
        case = await _add_to(run, state, case, found)
    else:
        for earlier in await thread_cases(run, request) if found.culprit else []:
            if earlier.fix_verified:
                # From here on, the thread is about the new fault.
                await run.past.cases.close(earlier.id)
        found = found.model_copy(update={"created": run.store.clock.now()})
        case = await run.past.cases.remember(found)
    kind = _development(report.conclusion, case, await run.briefing(state))
    await CaseHistory(run.store).add(case.id, request.run_id, kind)
    if case.run_id == request.run_id:
        await link_to_first_thread(run, request, case.culprit)
    return [replace(state.outcome, case_id=case.id)]


async def _add_to(run: Run, state: State, case: Case, found: Case) -> Case:
    cases = run.past.cases
    if state.request.unasked and FALSE_ALARM not in found.signatures:
        await cases.reopen(case.id)
    if not may_write_in(case, state.request):
        return case
    if is_better(found, case, state.scope.guidance):
        return await cases.rediagnose(case.id, found) or case
    known = {case.culprit, *(each.service for each in case.cautions if each.kind == "dead_end")}
    for dead_end in found.cautions:
        is_ruled_out = dead_end.service in state.scope.guidance.ruled_out
        # Once the trouble is over, every search finds nothing.
        if dead_end.service not in known and (found.culprit or is_ruled_out):
            await cases.caution(case.id, dead_end)
    return case


def _development(conclusion: Conclusion, case: Case, briefing: Briefing) -> DevelopmentKind:
    """That another service is well says nothing of this incident."""
    if conclusion.culprit or case.service is None or case.run_id == briefing.request.run_id:
        return conclusion.status
    is_left_out = case.service in briefing.guidance.ruled_out
    return conclusion.status if briefing.about(case.service) and not is_left_out else "aside"


async def case_from(run: Run, state: State, report: Report) -> Case:
    """What this run alone has found. It is not stored."""
    request, conclusion = state.request, report.conclusion
    culprit = conclusion.culprit
    briefing = await run.briefing(state)
    ranking = briefing.ranking
    verdicts = [FALSE_ALARM] if conclusion.status == "healthy" else []
    if culprit:
        verdicts.append(cause_signature(culprit, ranking))
    # Only what was seen: a person may yet replace the cause.
    story = [
        # It may quote the question.
        *([] if state.scope.guidance.by_guest else [conclusion.symptom]),
        *(
            say("finding", subject=cited.subject, fact=cited.facts[0])
            for cited in report.citations
            if not traits_of(cited.call.tool).recalls
        ),
    ]
    question = "" if state.scope.guidance.by_guest else request.question
    return Case(
        id="",
        title=shorten(question, 160) or run.word(conclusion.headline),
        body="\n".join(run.word(phrase) for phrase in story),
        created=run.store.clock.now(),
        environment=request.environment,
        service=culprit or next(iter(state.scope.guidance.focus), None),
        root_cause=run.word(conclusion.headline) if culprit else "",
        signatures=[*report.signatures, *verdicts],
        standing="guessed",
        origin=request.origin,
        run_id=request.run_id,
        error_type=error_type(culprit, ranking),
        fingerprint=ranking.fingerprint,
        cautions=[
            Caution(kind="dead_end", text=run.word(text), service=service)
            for service, text in _dead_ends(state, briefing, culprit).items()
        ],
    )


def signatures(conclusion: Conclusion, ranking: Ranking) -> list[str]:
    """Those of the culprit, or else of the first suspect."""
    return [
        signature
        for suspect in ranking.suspects
        if suspect.service == (conclusion.culprit or ranking.suspects[0].service)
        for signature in signatures_of(suspect)
    ]


def _dead_ends(state: State, briefing: Briefing, culprit: str | None) -> dict[str, Phrase]:
    """By service: suspects that were cleared, and searches of others that found nothing."""
    ruled_out = [] if state.scope.guidance.by_guest else state.scope.guidance.ruled_out
    ends = {name: say("caution.ruled_out", service=name) for name in ruled_out}
    by_id = {item.id: item for item in briefing.evidence}
    for attempt in state.progress.tried:
        if (item := by_id.get(attempt.evidence or "")) is None:
            continue
        if cleared := attempt.cleared:
            ends.setdefault(cleared, say("caution.cleared", service=cleared, subject=item.subject))
        elif item.service and is_empty(item):
            nothing = say("caution.nothing", subject=item.subject, fact=item.finding.facts[0])
            ends.setdefault(item.service, nothing)
    return {name: ends[name] for name in list(ends)[:_MOST_DEAD_ENDS] if name != culprit}
