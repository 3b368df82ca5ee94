"""The agent's front door: starts a run, or continues one from its checkpoint."""

from dataclasses import dataclass, replace
from typing import Literal

import structlog
from langchain_core.runnables import RunnableConfig

from agent.actions.guard import Guard
from agent.actions.ledger import Ledger
from agent.actions.policy import Policy
from agent.analysis.digests import Window
from agent.catalog import Catalog
from agent.change import Change
from agent.events import CompleteEvent, ErrorEvent, Listener
from agent.evidence import Evidence
from agent.graph.briefer import Briefer
from agent.graph.budget import Budget
from agent.graph.checkpoints import Stored, dump_state, load_state
from agent.graph.context import Experience, Run
from agent.graph.evidence_log import EvidenceLog
from agent.graph.fallback import FallbackReasoner
from agent.graph.flow import build_graph
from agent.graph.plan_cache import PlanCache
from agent.graph.state import State
from agent.reasoners.base import LanguageModel
from agent.reasoners.comparing import CasesToCompare, CaseVerdict
from agent.reasoners.lessons import ThreadExcerpts
from agent.reasoners.understanding import Understanding, Utterance
from agent.report import ActionResult, Result
from agent.request import Mailbox, Request, ToolCall
from agent.tools.cache import ReadCache
from agent.tools.context import ToolContext
from agent.tools.gateway import Gateway
from config.settings import Settings
from memory.cases.episodes import Episodes
from memory.cases.ongoing import OpenCases
from memory.cases.precedents import PrecedentIndex
from memory.cases.repository import Cases
from memory.clock import StoppedClock
from memory.db.database import StorageError, as_storage_error
from memory.db.outbox import Outbox
from memory.db.store import Store
from memory.db.thread_locks import Checkpointer
from memory.phrases import Wording, say
from memory.runbooks import Runbooks
from memory.search.recall import CaseSearch

RunEnding = Literal["done", "waiting", "failed"]

log = structlog.get_logger()


@dataclass(frozen=True)
class Scene:
    """What a run looks at."""

    catalog: Catalog
    # For a recorded incident: the span of the recording. The run's clock stands at its end.
    recorded: Window | None = None


async def _no_remarks() -> list[Request]:
    return []


class Agent:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        outbox: Outbox,
        ledger: Ledger,
        policy: Policy,
        search: CaseSearch,
        runbooks: Runbooks,
        wording: Wording,
        model: LanguageModel | None,
    ) -> None:
        self._settings = settings
        self._store = store
        self._outbox = outbox
        self._ledger = ledger
        self._guard = Guard(store, ledger, policy)
        self._runbooks = runbooks
        self._wording = wording
        self._model = model
        self._past = Experience(
            Cases(store), Episodes(store), search, PrecedentIndex(), PlanCache(), OpenCases(store)
        )
        self._readings = ReadCache()

    async def run(
        self,
        request: Request,
        scene: Scene,
        checkpointer: Checkpointer,
        listener: Listener,
        mailbox: Mailbox = _no_remarks,
    ) -> RunEnding:
        """Call it again with the same request after a crash, or once a card has been decided.

        Raises `StorageError` when the database fails. Any other failure is an error event.
        """
        closed = self._settings.closed_to_model()
        if closed and request.environment not in closed:
            # Their cases would reach the model as precedents.
            request = request.model_copy(update={"hidden": [*request.hidden, *closed]})
        run = self.begin(request, scene, listener, mailbox)
        try:
            with as_storage_error():
                state = await self._advance(run, request, checkpointer)
            if state is None:
                return "waiting"
            await listener(CompleteEvent(result=await _result(run, state)))
        except StorageError:
            raise
        except Exception as error:
            log.exception("a run failed", run_id=request.run_id)
            await self._store.audit.record(request.entry("run_failed", text=repr(error)))
            reason = say("error.run", error=type(error).__name__, run=request.run_id)
            await listener(ErrorEvent(reason=reason))
            return "failed"
        return "done"

    async def look(
        self, request: Request, scene: Scene, *calls: ToolCall, first: int = 1
    ) -> list[Evidence]:
        """Runs read-only tools, with no investigation. Their evidence replaces whatever the run
        has from the number `first` on."""
        asked = [(call, say("goal.asked")) for call in calls]
        return await self._gateway(request, scene).read(asked, first=first)

    async def preview(
        self, request: Request, scene: Scene, call: ToolCall
    ) -> tuple[ToolCall, Change]:
        """What an action would do. Nothing is proposed. Raises `Refusal`."""
        call, change = await self._gateway(request, scene).preflight(call)
        return call, change.redacted(self._store.redactor)

    async def compare(self, asked: CasesToCompare) -> dict[str, CaseVerdict]:
        """The model's verdicts, by case. None on what it may not read, or if it cannot say."""
        closed = self._settings.closed_to_model()
        shown = {case.label: case for case in asked.cases if case.environment not in closed}
        if not shown or asked.request.environment in closed:
            return {}
        if self._model is None or await self._model.outage():
            return {}
        asked = replace(asked, cases=list(shown.values()))
        given = await self._model.compare(asked, self._settings.agent)
        return {shown[v.id].id: v for v in given.cases if v.id in shown} if given else {}

    async def understand(self, said: Utterance) -> Understanding | None:
        """What the model takes a message to ask for. None if there is none, or it cannot say."""
        if self._model is None or await self._model.outage():
            return None
        return await self._model.understand(said, self._settings.agent)

    async def read_thread(self, request: Request, said: list[str]) -> ThreadExcerpts | None:
        """Where the model finds the cause and fix. None if there is none, or it cannot say."""
        if self._model is None or await self._model.outage():
            return None
        return await self._model.read_thread(request, said, self._settings.agent)

    def begin(self, request: Request, scene: Scene, listener: Listener, mailbox: Mailbox) -> Run:
        """What the graph's nodes work with, for one request."""
        settings, catalog = self._settings, scene.catalog
        gateway, budget = self._gateway(request, scene), Budget(settings.agent)
        evidence = EvidenceLog(request, gateway, self._store, self._ledger, budget)
        barred = None
        if catalog.environment in settings.closed_to_model():
            barred = say("policy.closed_model", environment=catalog.environment)
        return Run(
            settings=settings,
            store=self._store,
            catalog=catalog,
            gateway=gateway,
            evidence=evidence,
            budget=budget,
            reasoner=FallbackReasoner(self._model, barred, budget, listener),
            briefing=Briefer(
                catalog, evidence, budget, gateway, self._runbooks, settings.memory.hits
            ),
            past=self._past,
            ledger=self._ledger,
            guard=self._guard,
            outbox=self._outbox,
            emit=listener,
            mailbox=mailbox,
            word=lambda phrase: self._wording(phrase, request.language),
        )

    async def _advance(
        self, run: Run, request: Request, checkpointer: Checkpointer
    ) -> State | None:
        """None while the run waits on a card."""
        config: RunnableConfig = {
            "configurable": {"thread_id": request.run_id},
            # A backstop: every round of the loop spends a step, or takes in a remark.
            "recursion_limit": 3 * self._settings.agent.max_steps + 100,
        }
        start: Stored | None = None
        if await checkpointer.aget_tuple(config) is None:
            start = dump_state(State(request))
        graph = build_graph(checkpointer)
        values = await graph.ainvoke(start, config, context=run, durability="sync")
        return None if "__interrupt__" in values else load_state(values)

    def _gateway(self, request: Request, scene: Scene) -> Gateway:
        recorded = scene.recorded
        limits = self._settings.agent
        context = ToolContext(
            catalog=scene.catalog,
            clock=StoppedClock(recorded.end) if recorded else self._store.clock,
            zone=self._settings.zone,
            store=self._store,
            search=self._past.search,
            runbooks=self._runbooks,
            audience=request.audience,
            case_limit=self._settings.memory.hits,
            window_seconds=recorded.end - recorded.start
            if recorded
            else limits.window_minutes * 60,
            run_id=request.run_id,
            wording=self._wording,
            alert_time=recorded.alert_time if recorded else None,
            is_replay=request.mode == "replay",
            tool_timeout_seconds=limits.tool_timeout_seconds,
        )
        return Gateway(
            self._store,
            request,
            context,
            self._wording,
            limits.tool_timeout_seconds,
            self._readings,
            limits.cache_seconds,
        )


async def _result(run: Run, state: State) -> Result:
    outcome, proposal = state.outcome, state.outcome.proposal
    await run.resume(state.spent)
    return Result(
        report=outcome.report,
        answer=outcome.sent_answer,
        evidence=list(run.evidence.items),
        actions=[ActionResult(call=proposal.call, state=outcome.action_state)] if proposal else [],
        refusal=outcome.no_card.reason if outcome.no_card else None,
        usage=state.spent.usage,
        seconds=state.spent.seconds,
    )
