"""Keeps every environment's catalog up to date. A source that fails keeps its last answer."""

import asyncio
import math
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pkgutil import resolve_name

import structlog

from agent.actions.controls import Controls
from agent.catalog import Shared
from agent.change import Change
from agent.definitions import import_definitions
from agent.environments import Environments
from agent.inventory.capabilities import Binder
from agent.inventory.merge import Member, merge_services
from agent.sources.git.settings import implied_sources
from agent.sources.protocols import Alerts, SourceError
from agent.sources.shell.tools import diagnostic_tool
from agent.sources.source import Discovery, Source, Surroundings
from agent.tools.tool import Tool
from config.services import RuntimeSettings
from config.settings import Settings
from memory.clock import Clock
from memory.deploys.versions import ConfigVersions
from memory.keys import ServiceKey
from memory.phrases import Moment, Phrase, say
from memory.redaction import Redactor

REFRESH_SECONDS = 60
# For this long after the start, even a question about a known service waits for every source.
PATIENCE_SECONDS = 3.0
# After this long, an alert is routed by what is known so far. Its sender would not wait longer.
ALERT_PATIENCE_SECONDS = 8.0
# Until a source has answered once, its services are unknown, so it is asked more often.
_RETRY_SECONDS = 10
_LONGEST_DISCOVERY_SECONDS = 45
_LONGEST_CLOSE_SECONDS = 10

log = structlog.get_logger()


class Inventory:
    def __init__(
        self,
        settings: Settings,
        redactor: Redactor,
        clock: Clock,
        versions: ConfigVersions | None = None,
    ) -> None:
        """It imports what the sources need, which can be slow."""
        self._settings = settings
        self._redactor = redactor
        self._clock = clock
        self.sources = make_sources(settings, redactor, clock, versions)
        self.discoveries: dict[str, Discovery] = {}
        # Why a source's latest discovery failed.
        self.failures: dict[str, str] = {}
        self._answered_at: dict[str, float] = {}
        self._members: dict[ServiceKey, Member] = {}
        # The sources whose first discovery has neither ended nor failed.
        self.awaited = set(self.sources)
        self._heard = asyncio.Condition()
        self._began = -math.inf
        self.environments = Environments(settings.environment, [])
        self._rebuild()

    async def refresh(self) -> None:
        for runs_services in (True, False):
            turn = [s for s in self.sources.values() if s.runs_services == runs_services]
            is_renewal = bool(turn) and self.awaited.isdisjoint(s.name for s in turn)
            await asyncio.gather(*map(self._discover if is_renewal else self._hear_first, turn))
            if is_renewal:
                await self._renew()

    @asynccontextmanager
    async def kept_fresh(self) -> AsyncIterator[None]:
        """Discovers in the background. Whatever needs the services awaits `listed`."""
        self._began = asyncio.get_running_loop().time()
        refreshing = asyncio.create_task(self._keep_fresh())
        try:
            yield
        finally:
            refreshing.cancel()
            await asyncio.wait([refreshing])

    async def listed(self, about: str = "") -> None:
        """Returns when each source has answered or failed once, or the late ones cannot change
        which service the text is about. Those are then among the catalog's gaps."""
        await self.listed_or_late()
        await self._until(lambda: self.knows_enough_for(about))

    async def listed_or_late(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(self._began + PATIENCE_SECONDS):
                await self._until(lambda: not self.awaited)

    async def listed_for_alert(self, about: str) -> None:
        if self.awaited:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(self._began + ALERT_PATIENCE_SECONDS):
                    await self.listed(about)

    async def listed_for_action(self, target: ServiceKey, change: Change) -> None:
        """Returns when the source that would carry it out has answered or failed once."""

        def is_listed() -> bool:
            runtime = self.runtime_of(target)
            source = change.source or (runtime and runtime.source)
            return source not in self.awaited if source else not self.awaited

        await self.listed_or_late()
        await self._until(is_listed)

    def knows_enough_for(self, text: str) -> bool:
        unsure = {self.sources[name].around.environment for name in self.awaited}
        return all(self.environments[name].names.mentioned_in(text) for name in unsure)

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

    async def _until(self, is_so: Callable[[], bool]) -> None:
        if not is_so():
            async with self._heard:
                await self._heard.wait_for(is_so)

    async def _keep_fresh(self) -> None:
        while True:
            await self.refresh()
            is_complete = self.sources.keys() <= self.discoveries.keys()
            await asyncio.sleep(REFRESH_SECONDS if is_complete else _RETRY_SECONDS)

    async def _hear_first(self, source: Source) -> None:
        """What one source finds is in use at once, however long another takes."""
        await self._discover(source)
        async with self._heard:
            await self._renew()
            self.awaited.discard(source.name)
            self._heard.notify_all()

    async def _renew(self) -> None:
        try:
            await asyncio.to_thread(self._rebuild)
        except Exception:
            log.exception("the list of services could not be renewed")

    async def _discover(self, source: Source) -> None:
        # Without its own earlier finds, or it would take them for known and leave them out.
        others = {name: found for name, found in self.discoveries.items() if name != source.name}
        try:
            known = [
                member.subject
                for member in await asyncio.to_thread(
                    merge_services, self._settings, self.sources, others
                )
                if member.key.environment == source.around.environment
            ]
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
        # It runs in a thread, while other sources go on answering.
        discoveries, failures = dict(self.discoveries), dict(self.failures)
        members = merge_services(self._settings, self.sources, discoveries)
        callees = defaultdict(list)
        for name, discovery in discoveries.items():
            for caller, callee in discovery.calls:
                callees[self.sources[name].around.environment, caller].append(callee)
        binder = Binder(self.sources, self._redactor, self._settings.log_zone)
        services = [binder.service(m, callees[m.key.environment, m.key.name]) for m in members]
        self._members = {member.key: member for member in members}
        gaps = {
            name: self._gaps(name, discoveries.get(name), failures.get(name))
            for name in self.sources
        }
        shared = {
            name: self._shared(name, gaps, discoveries) for name in self._settings.environment_names
        }
        self.environments.update(services, shared)

    def _shared(
        self, environment: str, gaps: dict[str, list[Phrase]], listed: dict[str, Discovery]
    ) -> Shared:
        near = [s for s in self.sources.values() if s.around.environment == environment]
        commands = diagnostic_tool(self._settings.commands, environment, self._redactor)
        tools = [*filter(None, [commands]), *(tool for source in near for tool in source.tools())]
        capabilities: dict[type, dict[str, object]] = {}
        for source in near:
            for kind, reader in {Alerts: source.alerts(), **source.shared_capabilities()}.items():
                if reader:
                    capabilities.setdefault(kind, {})[source.name] = reader
        # Only `Source.tools` gives tools, since that is where a plugin's are held to approval.
        capabilities[Tool] = {tool.name: tool for tool in tools}
        return Shared(
            capabilities,
            gaps=tuple(gap for source in near for gap in gaps[source.name]),
            unlisted=tuple(gap for s in near if s.name not in listed for gap in gaps[s.name]),
            records_changes=self._settings.alerts.token is not None,
            likely_calls=tuple(
                call for s in near if s.name in listed for call in listed[s.name].likely_calls
            ),
        )

    def _gaps(self, name: str, found: Discovery | None, failure: str | None) -> list[Phrase]:
        if found is None:
            return [say("gap.discovery", source=name, why=failure or say("starting.no_answer"))]
        if failure is None:
            return found.gaps
        at = Moment(at=self._answered_at[name])
        return [say("gap.discovery.stale", source=name, why=failure, at=at)]


def make_sources(
    settings: Settings, redactor: Redactor, clock: Clock, versions: ConfigVersions | None
) -> dict[str, Source]:
    """It imports, which can be slow."""
    return {
        name: resolve_name(source.implementation)(
            source,
            Surroundings(
                name,
                source.environment or settings.environment,
                redactor,
                settings.log_zone,
                clock,
                versions,
                settings.data_dir,
            ),
        )
        for name, source in {**settings.sources, **implied_sources(settings)}.items()
    }


@asynccontextmanager
async def open_inventory(
    settings: Settings, redactor: Redactor, clock: Clock, versions: ConfigVersions | None = None
) -> AsyncIterator[Inventory]:
    """Holds the configured services alone until the first `refresh`."""
    await asyncio.to_thread(import_definitions)
    inventory = await asyncio.to_thread(Inventory, settings, redactor, clock, versions)
    try:
        yield inventory
    finally:
        await inventory.close()
