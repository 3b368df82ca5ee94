"""The whole graph, top to bottom."""

from collections.abc import Awaitable, Callable
from functools import cache

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from agent.graph.checkpoints import Stored, dump_state, load_state
from agent.graph.context import Run
from agent.graph.nodes.answer import answer
from agent.graph.nodes.close import close
from agent.graph.nodes.executor import executor
from agent.graph.nodes.illustrate import illustrate
from agent.graph.nodes.offer import offer
from agent.graph.nodes.pause import pause
from agent.graph.nodes.planner import planner
from agent.graph.nodes.preflight import preflight
from agent.graph.nodes.question import question
from agent.graph.nodes.remember import remember
from agent.graph.nodes.replanner import replanner
from agent.graph.nodes.report import report
from agent.graph.nodes.sweep import sweep
from agent.graph.state import CHANNELS, Changes, State
from memory.db.thread_locks import Checkpointer

Node = Callable[[Run, State], Awaitable[Changes]]
Route = Callable[[State], str]


def _from_the_start(state: State) -> str:
    if state.request.command:
        return "preflight"
    return "question" if state.request.may_be_question else "sweep"


def _after_a_question(state: State) -> str:
    if state.outcome.answer:
        return "answer"
    if state.scope.needs_sweep:
        return "sweep"
    # The model has failed, and the bot reads the message by its examples instead.
    return "executor" if state.plan.remaining else END


def _after_a_review(state: State) -> str:
    if state.outcome.answer:
        return "answer"
    return "preflight" if state.outcome.conclusion else "executor"


def _towards_chat(state: State) -> str:
    if state.request.mode != "chat":
        return END
    return "offer" if state.outcome.proposal and not state.outcome.card_is_up else "illustrate"


# Checkpoints hold these nodes' names, so renaming one strands the runs that wait on a card.
_FLOW: dict[Node, str | Route] = {
    question: _after_a_question,
    answer: _towards_chat,
    sweep: "planner",
    planner: "executor",
    executor: lambda state: "question" if state.is_question else "replanner",
    replanner: _after_a_review,
    preflight: lambda state: "report" if state.outcome.conclusion else _towards_chat(state),
    report: "remember",
    remember: _towards_chat,
    offer: "illustrate",
    illustrate: lambda state: "pause" if state.outcome.action_id else END,
    pause: "close",
    close: END,
}


def build_graph(checkpointer: Checkpointer) -> CompiledStateGraph[Stored, Run]:
    """Invoke it with the `Run` as its context."""
    return _compiled().copy({"checkpointer": checkpointer, "auto_validate": False})


@cache
def _compiled() -> CompiledStateGraph[Stored, Run]:
    graph = StateGraph(Stored, context_schema=Run)

    async def begin(stored: Stored) -> str:
        return _from_the_start(load_state(stored))

    graph.add_conditional_edges(START, begin)
    for node, following in _FLOW.items():
        _add(graph, node, following)
    return graph.compile()


def _add(graph: StateGraph[Stored, Run], node: Node, following: str | Route) -> None:
    async def step(state: Stored, runtime: Runtime[Run]) -> Command[str]:
        run, before = runtime.context, load_state(state)
        await run.resume(before.spent)
        changes = [*await node(run, before), run.spent()]
        after = before.having(*changes)
        return Command(
            update=dump_state(after, {CHANNELS[type(part)] for part in changes}),
            goto=following if isinstance(following, str) else following(after),
        )

    graph.add_node(node.__name__, step)
