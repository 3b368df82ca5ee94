"""Remembers what came of the action, and tells the thread."""

from agent.actions.action import Action, describe_action
from agent.graph.remember import Outcome, episode
from agent.graph.run import Run
from agent.graph.state import State
from memory.outbox import Notice
from memory.phrases import Phrase, say

_OUTCOMES: dict[str, Outcome] = {"verified": "helped", "no_effect": "failed", "failed": "failed"}


async def close(run: Run, state: State) -> None:
    action = await run.parts.ledger.get(state.action_id or "")
    assert action is not None
    state.action_state = action.state
    call = action.proposal.call
    ending = say(f"ending.{action.state}", action=describe_action(call))
    outcome = _OUTCOMES.get(action.state, "inconclusive")
    await run.parts.episodes.add(
        episode(run, state, "action", action.proposal.why, call, [ending, *action.outcome], outcome)
    )
    lines = [ending]
    if action.started_at and (case_id := await _record_fix(run, state, action, ending)):
        lines.append(say("ending.remembered", id=case_id))
    # An edit to the card notifies nobody. Whoever denied it, or let it expire, needs no word.
    if action.votes and action.state != "denied":
        await run.parts.outbox.show(
            f"ending:{action.id}", action.terms.address, Notice(lines=lines)
        )


async def _record_fix(run: Run, state: State, action: Action, ending: Phrase) -> str | None:
    """An action that was asked for outright belongs to the thread's case, while that is open."""
    case_id = state.case_id or state.request.earlier_case
    case = await run.parts.cases.get(case_id, state.request.audience) if case_id else None
    if case is None or case.environment != action.proposal.target.environment:
        return None
    if not state.case_id and case.fix_verified:
        return None
    verified = action.state == "verified"
    await run.parts.cases.record_fix(case.id, run.word(state, ending), verified=verified)
    return case.id
