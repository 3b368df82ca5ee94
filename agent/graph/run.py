"""What the nodes of one run work with."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from agent.actions.ledger import Ledger
from agent.actions.policy import Policy
from agent.analysis.ranking import rank
from agent.catalog import Catalog
from agent.events import Listener, StatusEvent
from agent.evidence import Evidence, load_evidence, observations_in, similar_in
from agent.graph.state import State
from agent.reasoners.reasoner import Briefing, Reasoner, ReasonerError
from agent.reasoners.rules import RulesReasoner
from agent.request import ToolCall
from agent.tools.gateway import Gateway
from config.settings import Settings
from memory.cases import Cases
from memory.episodes import Episodes
from memory.outbox import Outbox
from memory.phrases import Phrase, Wording, say
from memory.search.recall import CaseSearch
from memory.store import Store

ResultT = TypeVar("ResultT")


@dataclass(frozen=True)
class Parts:
    """What all runs share."""

    settings: Settings
    store: Store
    outbox: Outbox
    ledger: Ledger
    policy: Policy
    cases: Cases
    episodes: Episodes
    search: CaseSearch
    wording: Wording
    model: Reasoner | None


@dataclass
class Run:
    parts: Parts
    catalog: Catalog
    gateway: Gateway
    emit: Listener
    _evidence: list[Evidence] = field(default_factory=list)

    async def evidence(self, state: State) -> list[Evidence]:
        if len(self._evidence) != state.evidence_count:
            stored = await load_evidence(self.parts.store.database, state.request.run_id)
            self._evidence = stored[: state.evidence_count]
        return self._evidence

    async def read(self, state: State, calls: list[tuple[ToolCall, Phrase]]) -> list[Evidence]:
        earlier = await self.evidence(state)
        found = await self.gateway.read(calls, first=len(earlier) + 1)
        self._evidence = [*earlier, *found]
        state.evidence_count = len(self._evidence)
        return found

    async def briefing(self, state: State) -> Briefing:
        evidence = await self.evidence(state)
        observations = observations_in(evidence)
        ranking = await asyncio.to_thread(rank, observations, self.catalog.calls)
        unseen = self.catalog.strangers_in(state.request.text) or any(
            item.service and not item.ok for item in evidence[: state.swept]
        )
        if ranking.status == "healthy" and unseen:
            # "Could not check" is never "fine".
            ranking = ranking.model_copy(update={"status": "inconclusive"})
        return Briefing(
            request=state.request,
            catalog=self.catalog,
            focus=state.focus,
            evidence=evidence,
            swept=state.swept,
            observations=observations,
            ranking=ranking,
            similar=similar_in(evidence)[: self.parts.settings.memory.hits],
            remaining=state.remaining,
            next_step_number=state.steps_planned + 1,
            steps_left=max(0, self.parts.settings.agent.max_steps - state.steps_run),
            check_read=self.gateway.check_read,
            check_action=self.gateway.check_action,
            usage=state.usage,
        )

    async def consult(
        self, state: State, ask: Callable[[Reasoner, Briefing], Awaitable[ResultT]]
    ) -> ResultT:
        """Asks the model. Once it has failed, the rules answer for the rest of the run."""
        briefing = await self.briefing(state)
        if self.parts.model and not state.model_failure:
            try:
                return await ask(self.parts.model, briefing)
            except ReasonerError as error:
                state.model_failure = error.reason
                await self.emit(StatusEvent(notice=say("reasoner.fallback", why=error.reason)))
        return await ask(RulesReasoner(), briefing)

    def word(self, state: State, phrase: Phrase) -> str:
        return self.parts.wording(phrase, state.request.language)
