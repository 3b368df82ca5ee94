"""Responds once the evidence suffices; else continues; replans only when the plan is wrong."""

from agent.graph.planner import adopt_plan
from agent.graph.run import Run
from agent.graph.state import State


async def replanner(run: Run, state: State) -> None:
    review = await run.consult(state, lambda reasoner, briefing: reasoner.review(briefing))
    if review.decision == "replan":
        await adopt_plan(run, state, review.steps)
    state.conclusion = review.conclusion
