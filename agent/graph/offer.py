"""Posts the card for a proposal."""

from agent.actions.action import Action, Terms
from agent.graph.run import Run
from agent.graph.state import State


async def offer(run: Run, state: State) -> None:
    request = state.request
    assert state.proposal is not None
    # The id follows from the run's, so running this node twice still makes one action.
    state.action_id = f"{request.run_id}-1"
    await run.parts.ledger.propose(
        Action(
            id=state.action_id,
            run_id=request.run_id,
            terms=Terms(
                proposal=state.proposal,
                asker=request.asker,
                address=request.address,
                origin=request.origin,
                approvers=run.parts.policy.approvers_on(request.thread.platform),
            ),
            deadline=run.parts.store.clock.now() + run.parts.policy.expiry_seconds,
        )
    )
