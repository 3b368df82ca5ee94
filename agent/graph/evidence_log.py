"""The evidence of one run, numbered in the order in which it came."""

from collections.abc import Sequence

from agent.actions.ledger import Ledger
from agent.evidence import SWEEP, Evidence, load_evidence
from agent.graph.budget import Budget
from agent.graph.state import Scope
from agent.request import Quote, Request, ToolCall
from agent.tools.gateway import Gateway
from memory.audit import Entry
from memory.db.store import Store
from memory.phrases import Phrase

# An action goes on changing things after it starts, so nothing cached is used for this long.
_UNSETTLED_SECONDS = 3600


class EvidenceLog:
    def __init__(
        self, request: Request, gateway: Gateway, store: Store, ledger: Ledger, budget: Budget
    ) -> None:
        self.items: Sequence[Evidence] = ()
        self._request = request
        self._gateway = gateway
        self._store = store
        self._ledger = ledger
        self._budget = budget

    async def rewind(self, count: int) -> None:
        """To a checkpoint. A node that was interrupted may have stored more."""
        if len(self.items) != count:
            self.items = (await load_evidence(self._store.database, self._request.run_id))[:count]

    async def read(
        self, scope: Scope, calls: Sequence[tuple[ToolCall, Phrase]], quotes: Sequence[Quote] = ()
    ) -> list[Evidence]:
        is_sweep = all(why == SWEEP for _, why in calls)
        found = await self._gateway.read(
            calls,
            len(self.items) + 1,
            scope.guidance.since,
            quotes,
            may_reuse=await self._may_reuse(scope, is_sweep),
            # The sweep always finishes, or there would be nothing to report.
            deadline=None if is_sweep else self._budget.deadline,
        )
        self.items = [*self.items, *found]
        return found

    async def add(self, evidence: list[Evidence], *calls: Entry) -> None:
        """What no tool was called for. It is already numbered."""
        await self._gateway.keep(evidence, *calls)
        self.items = [*self.items, *evidence]

    async def _may_reuse(self, scope: Scope, is_sweep: bool) -> bool:
        """A person who asks in their own words, asks again or steers wants the present state."""
        request = self._request
        asks_again = request.follows or request.earlier_runs or scope.remarks
        is_alert = any(quote.source == "alert" for quote in request.quotes)
        if asks_again or request.mode == "replay" or (is_sweep and not is_alert):
            return False
        lately = self._store.clock.now() - _UNSETTLED_SECONDS
        return not await self._ledger.started_since(lately)
