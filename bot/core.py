"""Wires together what an investigation needs. `app.py` adds the chat platforms and the loops."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from agent.actions.guard import Guard
from agent.actions.ledger import Ledger
from agent.actions.policy import Policy
from agent.agent import Agent
from agent.environments import Environments
from agent.inventory.inventory import Inventory, open_inventory
from agent.reasoners.base import LanguageModel
from agent.tracing import switch_off_tracing
from bot.commands.injection import Injector
from bot.views.words import Words
from config.settings import Settings
from memory.cases.episodes import Episodes
from memory.cases.repository import Cases
from memory.clock import Clock
from memory.db.outbox import Outbox
from memory.db.store import Store, open_store
from memory.deploys.versions import ConfigVersions
from memory.phrases import Wording
from memory.runbooks import Runbooks
from memory.search.recall import CaseSearch, open_search


@dataclass(frozen=True)
class Core:
    """Enough to investigate. Acting takes the performer, which only `running_bot` makes."""

    settings: Settings
    store: Store
    outbox: Outbox
    ledger: Ledger
    policy: Policy
    cases: Cases
    episodes: Episodes
    search: CaseSearch
    runbooks: Runbooks
    agent: Agent
    inventory: Inventory
    words: Words

    @property
    def environments(self) -> Environments:
        return self.inventory.environments


@asynccontextmanager
async def open_core(settings: Settings, clock: Clock | None = None) -> AsyncIterator[Core]:
    """Discovered services are known after `core.inventory.refresh()`."""
    switch_off_tracing()
    async with (
        open_store(settings, clock) as store,
        open_search(store, settings) as search,
        open_inventory(settings, store.redactor, store.clock, ConfigVersions(store)) as inventory,
        AsyncExitStack() as stack,
    ):
        words = Words(settings.zone, store.clock)
        outbox, runbooks = Outbox(store), Runbooks(store, settings, search)
        ledger, policy = Ledger(store, outbox, words.text), Policy(settings, inventory.environments)
        model = await asyncio.to_thread(_language_model, settings, store, words.text)
        if model:
            stack.push_async_callback(model.close)
        agent = Agent(settings, store, outbox, ledger, policy, search, runbooks, words.text, model)
        yield Core(
            settings=settings,
            store=store,
            outbox=outbox,
            ledger=ledger,
            policy=policy,
            cases=Cases(store),
            episodes=Episodes(store),
            search=search,
            runbooks=runbooks,
            agent=agent,
            inventory=inventory,
            words=words,
        )


def for_commands(core: Core) -> Injector:
    """What any command may name as a parameter. Nothing here can act on a service."""
    guard = Guard(core.store, core.ledger, core.policy)
    return Injector(
        core.settings,
        core.store,
        core.outbox,
        core.ledger,
        core.policy,
        core.cases,
        core.search,
        core.runbooks,
        core.agent,
        core.words,
        guard,
    )


def _language_model(settings: Settings, store: Store, wording: Wording) -> LanguageModel | None:
    model = settings.model
    if not model.name:
        return None
    model.check_usable()
    from agent.reasoners.model.reasoner import ServedModel

    return ServedModel(model, store, wording)
