"""What the nodes of one run work with."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from agent.actions.ledger import Ledger
from agent.actions.policy import Policy
from agent.catalog import Catalog
from agent.events import Listener, StatusEvent
from agent.evidence import Evidence, load_evidence, observations_in, similar_in, still_current
from agent.graph.assessment import assess
from agent.graph.state import State
from agent.reasoners.reasoner import Briefing, Reasoner, ReasonerError
from agent.reasoners.rules import RulesReasoner
from agent.request import Mailbox, Quote, ToolCall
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
    mailbox: Mailbox
    _evidence: list[Evidence] = field(default_factory=list)

    async def evidence(self, state: State) -> list[Evidence]:
        if len(self._evidence) != state.evidence_count:
            stored = await load_evidence(self.parts.store.database, state.request.run_id)
            self._evidence = stored[: state.evidence_count]
        return self._evidence

    async def read(
        self, state: State, calls: list[tuple[ToolCall, Phrase]], quotes: Sequence[Quote] = ()
    ) -> list[Evidence]:
        earlier = await self.evidence(state)
        found = await self.gateway.read(calls, len(earlier) + 1, state.guidance.since, quotes)
        self._evidence = [*earlier, *found]
        state.evidence_count = len(self._evidence)
        return found

    async def briefing(self, state: State) -> Briefing:
        request = state.request
        evidence = still_current(await self.evidence(state))
        # The thread's own incident is no precedent, unless it was cured and has come back.
        similar = [
            case
            for case in similar_in(evidence)
            if case.id != request.earlier_case or (case.fix_verified and not request.follows)
        ]
        return Briefing(
            request=request,
            catalog=self.catalog,
            guidance=state.guidance,
            remarks=list(state.remarks.values()),
            evidence=evidence,
            observations=observations_in(evidence),
            ranking=await asyncio.to_thread(assess, evidence, state, self.catalog),
            similar=similar[: self.parts.settings.memory.hits],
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
