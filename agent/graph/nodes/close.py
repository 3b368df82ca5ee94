"""Remembers what came of the action, and tells the thread."""

from dataclasses import replace

from agent.actions.action import Action, call_owners, describe_action
from agent.events import StatusEvent
from agent.graph.context import Run
from agent.graph.episodes import episode
from agent.graph.nodes.remember import case_from
from agent.graph.state import Changes, State
from agent.graph.thread_case import may_write_in, thread_case
from memory.cases.episodes import ACTION_STEP
from memory.cases.history import CaseHistory
from memory.cases.record import Case, Caution
from memory.db.outbox import Notice
from memory.keys import Audience, Outcome
from memory.phrases import Phrase, say

_NEEDS_A_PERSON = ("no_effect", "worse", "failed", "interrupted")
_OUTCOMES: dict[str, Outcome] = {
    "verified": "helped",
    **dict.fromkeys(("no_effect", "worse", "failed"), "failed"),
}
# An action that was seen to help, or not to, teaches the most.
_QUALITY = {"helped": 1.0, "failed": 0.8, "inconclusive": 0.3}


async def close(run: Run, state: State) -> Changes:
    actions = await run.ledger.of_run(state.request.run_id)
    outcome = state.outcome
    for action in actions:
        # A void card that another replaced has nothing more to say.
        if action.state != "void" or action is actions[-1]:
            await _close(run, state, action)
            if action.proposal.undoes is None:
                outcome = replace(outcome, action_state=action.state)
    return [outcome]


async def _close(run: Run, state: State, action: Action) -> None:
    is_undo = action.proposal.undoes is not None
    call = action.proposal.call
    ending = say(f"ending.{action.state}", action=describe_action(call))
    outcome = _OUTCOMES.get(action.state, "inconclusive")
    case = await _case_of(run, state, action)
    await run.past.episodes.add(
        episode(
            run,
            state,
            "undo" if is_undo else ACTION_STEP,
            action.proposal.why,
            call,
            [ending, *action.outcome],
            outcome,
            quality=_QUALITY[outcome],
            error_type=case.error_type if case else "",
        )
    )
    if case and not is_undo and (caution := _caution(run, action, ending)):
        await run.past.cases.caution(case.id, caution)
    lines = [ending]
    if case and action.started_at and not is_undo:
        if action.state == "verified":
            await _bear_out(run, state, case)
        await _record_fix(run, action, case.id, ending)
        lines.append(say("ending.remembered", id=case.id))
    if action.state in _NEEDS_A_PERSON:
        lines += call_owners(action, run.catalog)
    if state.outcome.report and action.state in ("verified", "done") and not is_undo:
        # An investigation has had its three messages, and good news can do with an edit.
        await run.emit(StatusEvent(ending=lines))
    elif action.votes and action.state not in ("denied", "relapsed"):
        # An edit notifies nobody, and this somebody should know.
        await run.outbox.show(action.ending_slot, action.terms.address, Notice(lines=lines))


async def _case_of(run: Run, state: State, action: Action) -> Case | None:
    """An action that was asked for outright belongs to the thread's case, while that is open."""
    if case_id := action.case_id or state.outcome.case_id:
        return await run.past.cases.get(case_id, Audience(operator=True))
    earlier = await thread_case(run, state)
    return earlier if earlier and not earlier.fix_verified else None


async def _bear_out(run: Run, state: State, case: Case) -> None:
    """A fix confirms the diagnosis that proposed it, though the case may since hold another."""
    report = state.outcome.report
    is_another = report and report.conclusion.culprit not in (None, case.culprit)
    if report and is_another and may_write_in(case, state.request):
        await run.past.cases.rediagnose(case.id, await case_from(run, state, report))


def _caution(run: Run, action: Action, ending: Phrase) -> Caution | None:
    call = action.proposal.call
    if action.state == "denied":
        if reasons := [vote.reason for vote in action.votes if vote.reason]:
            ending = say("caution.denied", ending=ending, reason=reasons[-1])
        text = run.word(ending)
        return Caution(kind="denied", text=text, tool=call.tool, service=call.service)
    if _OUTCOMES.get(action.state) != "failed":
        return None
    # One that could not be carried out says nothing of whether it would have helped.
    tool = None if action.state == "failed" else call.tool
    return Caution(kind="failed_fix", text=run.word(ending), tool=tool, service=call.service)


async def _record_fix(run: Run, action: Action, case_id: str, ending: Phrase) -> None:
    # First: once the fix is recorded the case is not open, and a rerun would not find it.
    await run.ledger.link_case(action, case_id)
    if action.state == "verified":
        await CaseHistory(run.store).add(case_id, action.run_id, "fixed")
    approvers = [vote.person.handle for vote in action.votes if vote.approves]
    await run.past.cases.record_fix(
        case_id,
        run.word(ending),
        verified=action.state == "verified",
        by=approvers[-1] if approvers else None,
    )
