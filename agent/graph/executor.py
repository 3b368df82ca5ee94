"""Runs every step that waits for no other, together, with no model call."""

from agent.events import StepCompleteEvent
from agent.graph.remember import remember_steps
from agent.graph.run import Run
from agent.graph.state import State


async def executor(run: Run, state: State) -> None:
    waiting = {step.number for step in state.remaining}
    ready = [step for step in state.remaining if waiting.isdisjoint(step.needs)]
    found = await run.read(state, [(step.call, step.goal) for step in ready])
    await remember_steps(run, state, found)
    for step, evidence in zip(ready, found, strict=True):
        await run.emit(StepCompleteEvent(step=step.number, evidence=evidence.id, ok=evidence.ok))
    state.remaining = [step for step in state.remaining if step not in ready]
    state.steps_run += len(ready)
