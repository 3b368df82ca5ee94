"""Turns a wanted action into an exact proposal, or into the reason why there is none."""

from dataclasses import replace

from agent.actions.action import Action, Proposal, Symptom, describe_action
from agent.actions.proposing import make_proposal
from agent.actions.registry import action_traits
from agent.actions.symptoms import symptoms_in
from agent.graph.context import Run
from agent.graph.other_threads import card_elsewhere, is_the_same
from agent.graph.past_outcomes import failed_before, warnings
from agent.graph.state import Changes, NoCard, RunOutcome, State
from agent.reasoners.base import Briefing, Conclusion
from agent.request import Declined, ToolCall
from memory.phrases import Phrase, Refusal, say


async def preflight(run: Run, state: State) -> Changes:
    if command := state.request.command:
        asked = await _propose(run, state, command, say("why.asked"), [])
        if isinstance(asked, Proposal) and await _is_waiting(run, state, asked):
            asked = NoCard(reason=say("refusal.card_waits", action=describe_action(command)))
        return [_with(state.outcome, asked)]
    outcome, environment = state.outcome, state.request.environment
    assert outcome.conclusion is not None
    earlier = [
        action
        for action in await run.ledger.of_runs(state.request.earlier_runs)
        if action.proposal.target.environment == environment
    ]
    if call := outcome.conclusion.action:
        outcome = await _consider(run, state, outcome.conclusion, call, earlier)
    for waiting in (action.proposal for action in earlier if action.state == "proposed"):
        if outcome.proposal and is_the_same(waiting, outcome.proposal):
            outcome = replace(outcome, card_is_up=True)
        elif waiting.target.name in state.scope.guidance.ruled_out:
            outcome = replace(outcome, overtaken_card=waiting.call)
    if outcome.proposal and not outcome.card_is_up:
        reason = await card_elsewhere(run, state.request, outcome.proposal)
        if reason:
            no_card = NoCard(reason=reason, kind="forbidden")
            outcome = replace(outcome, proposal=None, no_card=no_card)
    return [outcome]


def _with(outcome: RunOutcome, answer: Proposal | NoCard) -> RunOutcome:
    if isinstance(answer, NoCard):
        return replace(outcome, no_card=answer)
    return replace(outcome, proposal=answer)


async def _is_waiting(run: Run, state: State, proposal: Proposal) -> bool:
    now = run.store.clock.now()
    return any(
        action.state == "proposed"
        and now < action.deadline
        and is_the_same(action.proposal, proposal)
        for action in await run.ledger.of_runs(state.request.earlier_runs)
    )


async def _consider(
    run: Run, state: State, conclusion: Conclusion, call: ToolCall, earlier: list[Action]
) -> RunOutcome:
    briefing, target = await run.briefing(state), call.service or conclusion.culprit or "?"
    if objection := _objection(call, target, conclusion, briefing, earlier):
        await run.gateway.record_refusal(objection.reason)
        return _with(state.outcome, objection)
    victims = [v for s in briefing.ranking.suspects if s.service == target for v in s.victims]
    symptoms = symptoms_in(briefing.observations, [target, *victims])
    answer = await _propose(run, state, call, conclusion.headline, symptoms)
    if isinstance(answer, NoCard):
        return _with(state.outcome, answer)
    against = warnings(call, conclusion.culprit, briefing)
    proposal = answer.model_copy(update={"context": [*against, *answer.context]})
    return replace(state.outcome, proposal=proposal, warnings=against)


def _objection(
    call: ToolCall, target: str, conclusion: Conclusion, briefing: Briefing, earlier: list[Action]
) -> NoCard | None:
    alike, action = Declined(tool=call.tool, service=call.service), describe_action(call)
    endings = {each.state for each in earlier if alike.covers(each.proposal.call)}
    if "denied" in endings or any(each.covers(call) for each in briefing.guidance.declined):
        return NoCard(reason=say("refusal.declined", action=action), kind="forbidden")
    if endings & {"no_effect", "worse"}:
        return NoCard(reason=say("refusal.tried", action=action), kind="tried")
    if not _is_justified(target, conclusion, briefing):
        return NoCard(reason=say("refusal.unjustified", service=target), kind="doubtful")
    if doubts := _dependency_doubts(call, briefing):
        return NoCard(
            reason=say("refusal.dependency", service=target, why=doubts[0]), kind="doubtful"
        )
    failure = failed_before(call, conclusion.culprit, briefing)
    return NoCard(reason=failure, kind="failed_before") if failure else None


def _is_justified(target: str, conclusion: Conclusion, briefing: Briefing) -> bool:
    """The target's own signals must be abnormal. What others' logs say of it is not enough, and
    neither is a model's word (invariant 6). Nor may it be a victim of a diagnosed fault."""
    if briefing.ranking.status == "diagnosed":
        lead = briefing.ranking.suspects[0]
        seen = briefing.observations.get(lead.service)
        checks = briefing.about(lead.service)
        is_cleared = seen and seen.metrics and not any(item.finding.abnormal for item in checks)
        if lead.service != target and target in (*lead.victims, *lead.blamed_by) and not is_cleared:
            return False
    if conclusion.culprit != target:
        return False
    seen = briefing.observations.get(target)
    if seen and seen.is_of_a_node:
        return True  # Only those that are abnormal are told of.
    return any(
        item.finding.abnormal and item.finding.observation for item in briefing.about(target)
    )


def _dependency_doubts(call: ToolCall, briefing: Briefing) -> list[Phrase]:
    if not action_traits(call.tool).needs_sound_dependencies:
        return []
    suspects = (each for each in briefing.ranking.suspects if each.service == call.service)
    return next((suspect.dependency_doubts for suspect in suspects), [])


async def _propose(
    run: Run, state: State, call: ToolCall, why: Phrase, symptoms: list[Symptom]
) -> Proposal | NoCard:
    try:
        call, change = await run.gateway.preflight(call)
    except Refusal as refusal:
        return NoCard(reason=refusal.reason)
    change, prices = change.redacted(run.store.redactor), run.settings.approvals.prices
    if change.futile and not state.request.command:
        reason = say("refusal.futile", action=describe_action(call), why=change.futile[0])
        await run.gateway.record_refusal(reason)
        return NoCard(reason=reason, kind="futile")
    proposal = await make_proposal(call, change, why, symptoms, run.catalog, run.ledger, prices)
    try:
        await run.guard.check_proposal(proposal, state.request.asker)
    except Refusal as refusal:
        await run.gateway.record_refusal(refusal.reason)
        return NoCard(reason=refusal.reason, kind="forbidden")
    return proposal
