"""Keeps every environment's catalog up to date. A source that fails keeps its last answer."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog

from agent.catalog import Environments, Shared
from agent.change import Change
from agent.inventory.binding import Binder
from agent.inventory.roster import Member, roster
from agent.sources.protocols import Controls, SourceError
from agent.sources.registry import make_sources
from agent.sources.source import Discovery, Source
from agent.tools.commands import diagnostic_tool
from config.services import RuntimeSettings
from config.settings import Settings
from memory.clock import Clock
from memory.keys import ServiceKey
from memory.phrases import Moment, Phrase, say
from memory.redaction import Redactor

REFRESH_SECONDS = 60
# Until a source has answered once, its services are unknown, so it is asked more often.
_RETRY_SECONDS = 10
_LONGEST_DISCOVERY_SECONDS = 45
_LONGEST_CLOSE_SECONDS = 10

log = structlog.get_logger()


class Inventory:
    def __init__(self, settings: Settings, redactor: Redactor, clock: Clock) -> None:
        """It imports what the sources need, which can be slow."""
        self._settings = settings
        self._redactor = redactor
        self._clock = clock
        self.sources = make_sources(settings, redactor, clock)
        self.discoveries: dict[str, Discovery] = {}
        # Why a source's latest discovery failed.
        self.failures: dict[str, str] = {}
        self._answered_at: dict[str, float] = {}
        self._members: dict[ServiceKey, Member] = {}
        self.environments = Environments(settings.environment, [])
        self._rebuild()

    async def refresh(self) -> None:
        for runs_services in (True, False):
            turn = [s for s in self.sources.values() if s.runs_services == runs_services]
            await asyncio.gather(*map(self._discover, turn))
            if turn:
                await asyncio.to_thread(self._rebuild)

    async def keep_fresh(self) -> None:
        while True:
            is_complete = self.sources.keys() <= self.discoveries.keys()
            await asyncio.sleep(REFRESH_SECONDS if is_complete else _RETRY_SECONDS)
            try:
                await self.refresh()
            except Exception:
                log.exception("the list of services could not be renewed")

    def runtime_of(self, service: ServiceKey) -> RuntimeSettings | None:
        member = self._members.get(service)
        return member.settings.runtime if member else None

    def controls(self, target: ServiceKey, change: Change) -> Controls | None:
        """For the performer alone (invariant 1)."""
        if change.source:
            source = self.sources.get(change.source)
            return source.controls("") if source else None
        runtime = self.runtime_of(target)
        return self.sources[runtime.source].controls(runtime.name) if runtime else None

    async def close(self) -> None:
        closing = (
            asyncio.wait_for(source.close(), _LONGEST_CLOSE_SECONDS)
            for source in self.sources.values()
        )
        for failure in filter(None, await asyncio.gather(*closing, return_exceptions=True)):
            log.warning("a source did not close", error=repr(failure))

    async def _discover(self, source: Source) -> None:
        # Without its own earlier finds, or it would take them for known and leave them out.
        others = {name: found for name, found in self.discoveries.items() if name != source.name}
        known = [
            member.subject
            for member in await asyncio.to_thread(roster, self._settings, self.sources, others)
            if member.key.environment == source.around.environment
        ]
        try:
            async with asyncio.timeout(_LONGEST_DISCOVERY_SECONDS):
                self.discoveries[source.name] = await source.discover(known)
        except TimeoutError:
            failure = f"no answer within {_LONGEST_DISCOVERY_SECONDS} s"
        except SourceError as error:
            failure = str(error)
        except Exception as error:
            log.exception("discovery failed", source=source.name)
            failure = f"an internal error ({type(error).__name__})"
        else:
            self._answered_at[source.name] = self._clock.now()
            self.failures.pop(source.name, None)
            return
        if source.name not in self.failures:
            log.warning("a source cannot be listed", source=source.name, why=failure)
        self.failures[source.name] = self._redactor.redact(failure)

    def _rebuild(self) -> None:
        members = roster(self._settings, self.sources, self.discoveries)
        callees = defaultdict(list)
        for name, discovery in self.discoveries.items():
            for caller, callee in discovery.calls:
                callees[self.sources[name].around.environment, caller].append(callee)
        binder = Binder(self.sources, self._redactor, self._settings.log_zone)
        services = [binder.service(m, callees[m.key.environment, m.key.name]) for m in members]
        self._members = {member.key: member for member in members}
        shared = {name: self._shared(name) for name in self._settings.environment_names}
        self.environments.update(services, shared)

    def _shared(self, environment: str) -> Shared:
        near = [s for s in self.sources.values() if s.around.environment == environment]
        commands = diagnostic_tool(self._settings.commands, environment, self._redactor)
        return Shared(
            alerts={s.name: alerts for s in near if (alerts := s.alerts())},
            queries={s.name: queries for s in near if (queries := s.queries())},
            tools=(*filter(None, [commands]), *(tool for s in near for tool in s.tools())),
            gaps=tuple(gap for source in near for gap in self._gaps(source.name)),
            records_changes=self._settings.alerts.token is not None,
        )

    def _gaps(self, name: str) -> list[Phrase]:
        if name not in self.failures:
            return self.discoveries.get(name, Discovery()).gaps
        if name not in self._answered_at:
            return [say("gap.discovery", source=name, why=self.failures[name])]
        at = Moment(at=self._answered_at[name])
        return [say("gap.discovery.stale", source=name, why=self.failures[name], at=at)]


@asynccontextmanager
async def open_inventory(
    settings: Settings, redactor: Redactor, clock: Clock
) -> AsyncIterator[Inventory]:
    """Holds the configured services alone until the first `refresh`."""
    inventory = await asyncio.to_thread(Inventory, settings, redactor, clock)
    try:
        yield inventory
    finally:
        await inventory.close()
