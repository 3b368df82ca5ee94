"""Responds once the evidence suffices; else continues; replans only when the plan is wrong."""

from agent.graph.planner import adopt_plan
from agent.graph.run import Run
from agent.graph.state import State
from agent.graph.steering import take_remarks


async def replanner(run: Run, state: State) -> None:
    await take_remarks(run, state)
    review = await run.consult(state, lambda reasoner, briefing: reasoner.review(briefing))
    if review.decision == "replan":
        await adopt_plan(run, state, review.steps)
    # A conclusion that a remark has overtaken is drawn again.
    if review.conclusion and not await take_remarks(run, state):
        state.conclusion = review.conclusion
