"""Turns a wanted action into an exact proposal, or into the reason why there is none."""

from agent.actions.action import Proposal, Symptom, describe_action
from agent.actions.symptoms import symptoms_in
from agent.graph.run import Run
from agent.graph.state import State
from agent.reasoners.reasoner import Briefing, Conclusion
from agent.request import ToolCall
from memory.phrases import Phrase, Refusal, say


async def preflight(run: Run, state: State) -> None:
    if command := state.request.command:
        await _propose(run, state, command, say("why.asked"), [])
    elif state.conclusion and (call := state.conclusion.action):
        briefing = await run.briefing(state)
        target = call.args["service"]
        if call.tool in state.guidance.declined:
            state.refusal = say("refusal.declined", action=describe_action(call))
        elif not _is_justified(target, state.conclusion, briefing):
            state.refusal = say("refusal.unjustified", service=target)
        if state.refusal:
            await run.gateway.record_refusal(state.refusal)
            return
        victims = [v for s in briefing.ranking.suspects if s.service == target for v in s.victims]
        symptoms = symptoms_in(briefing.observations, [target, *victims])
        await _propose(run, state, call, state.conclusion.headline, symptoms)
        state.card_is_up = await _is_waiting_already(run, state)


def _is_justified(target: str, conclusion: Conclusion, briefing: Briefing) -> bool:
    """The target's own signals must be abnormal. What others' logs say of it is not enough, and
    neither is a model's word (invariant 6)."""
    return conclusion.culprit == target and any(
        item.finding.abnormal and item.finding.observation for item in briefing.about(target)
    )


async def _is_waiting_already(run: Run, state: State) -> bool:
    thread, proposal = state.request.thread, state.proposal
    return proposal is not None and any(
        (action.state, action.terms.address.thread) == ("proposed", thread)
        and (action.proposal.target, action.proposal.change) == (proposal.target, proposal.change)
        for action in await run.parts.ledger.unfinished([thread.platform])
    )


async def _propose(
    run: Run, state: State, call: ToolCall, why: Phrase, symptoms: list[Symptom]
) -> None:
    try:
        call, change = await run.gateway.preflight(call)
    except Refusal as refusal:
        state.refusal = refusal.reason
        return
    platform = state.request.thread.platform
    if not run.parts.policy.approvers_on(platform):
        warning = say("change.no_approver", id=state.request.asker.handle)
        change = change.model_copy(update={"warnings": [*change.warnings, warning]})
    target = run.catalog.services[call.args["service"]].key
    state.proposal = Proposal(call=call, target=target, change=change, why=why, symptoms=symptoms)
