"""Plans the checks that could confirm or refute what the sweep suggests."""

from agent.events import PlanEvent
from agent.graph.run import Run
from agent.graph.state import State
from agent.graph.steering import take_remarks
from agent.reasoners.reasoner import Step


async def planner(run: Run, state: State) -> None:
    await take_remarks(run, state)
    steps = await run.consult(state, lambda reasoner, briefing: reasoner.plan(briefing))
    await adopt_plan(run, state, steps)


async def adopt_plan(run: Run, state: State, steps: list[Step]) -> None:
    state.remaining = steps
    state.steps_planned += len(steps)
    await run.emit(PlanEvent(steps=steps))
