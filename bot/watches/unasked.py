"""The watches that the configuration calls for: on a schedule, and on each recorded deploy."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import structlog

from agent.environments import Environments
from bot.chat.adapter import ChatAdapter
from bot.inbox.channels import check_channel, check_environment
from bot.inbox.inbox import new_run_id
from bot.inbox.received import Envelope
from bot.watches.track import Track
from bot.watches.watch import ServiceWatch, end_watch, live_watches, save_watch
from config.errors import ConfigError
from config.settings import ChannelSettings, Settings
from config.watches import Schedule
from memory.db.store import Store
from memory.deploys.record import RecordedChange
from memory.deploys.repository import deploys_since
from memory.keys import NOBODY
from memory.watches import unused_keys

# A summary that is later than this is no longer the one that people expected.
_LATEST_SUMMARY_SECONDS = 3 * 3600

log = structlog.get_logger()


@dataclass(frozen=True)
class UnaskedWatches:
    settings: Settings
    store: Store
    environments: Environments
    # Those that have started.
    adapters: Mapping[str, ChatAdapter]

    async def wanted(self) -> list[ServiceWatch]:
        """Those that should have been stored by now, and are not. It changes nothing."""
        limits, now = self.settings.watches, self.store.clock.now()
        found = [self._scheduled(name, each, now) for name, each in limits.schedules.items()]
        if limits.deploy_channels:
            start = now - limits.deploy_minutes * 60
            deploys = await deploys_since(self.store, list(self.environments.catalogs), start)
            found += [self._on_deploy(key, each, now) for key, each in deploys.items()]
        current = {watch.key: watch for watch in found if watch and now < watch.ends_at}
        if not current:
            return []
        async with self.store.database.read() as connection:
            new = await unused_keys(connection, current)
        return [watch for key, watch in current.items() if key in new]

    async def enrol(self) -> None:
        store = self.store
        for watch in await self.wanted():
            async with store.database.write() as connection:
                if not await unused_keys(connection, [watch.key]):
                    continue
                others = [each for each in await live_watches(connection) if each.deploy]
                watch = await save_watch(connection, store, watch)
                await store.audit.append(connection, watch.entry("watch_started"))
                if watch.deploy is None:
                    continue
                # One that has just seen harm sees it through, or that would pass for the usual.
                replaced = [
                    each
                    for each in others
                    if (each.environment, each.service) == (watch.environment, watch.service)
                    and each.track.latest != "unwell"
                ]
                for each in replaced:
                    await end_watch(connection, store, each, "replaced")
                if len(others) - len(replaced) >= self.settings.watches.max_deploys:
                    log.warning("too many deploys are watched already", service=watch.service)
                    await end_watch(connection, store, watch, "too_many")

    def _scheduled(self, name: str, schedule: Schedule, now: float) -> ServiceWatch | None:
        """Only its latest time counts, so runs that were missed are not made up one by one."""
        at = schedule.latest(now, self.settings.zone)
        if (place := self._top_of(schedule.channel)) is None:
            return None
        return ServiceWatch(
            kind="schedule",
            key=f"schedule:{name}:{at:.0f}",
            run_id=new_run_id(),
            place=place,
            environment=_environment_of(schedule, self.settings),
            services=schedule.services,
            created_at=now,
            ends_at=at + _LATEST_SUMMARY_SECONDS,
            due_at=now,
        )

    def _on_deploy(self, key: str, deploy: RecordedChange, now: float) -> ServiceWatch | None:
        service = self.environments[deploy.environment].find(deploy.service or "")
        if service is None:
            return None
        channels = self.settings.watches.deploy_channels
        channel = next((c for c in channels if self._shows(c, deploy, service.name)), None)
        if channel is None or (place := self._top_of(channel)) is None:
            return None
        return ServiceWatch(
            kind="deploy",
            key=f"deploy:{key}",
            run_id=new_run_id(),
            place=place,
            environment=deploy.environment,
            services=[service.name],
            created_at=now,
            ends_at=deploy.at + self.settings.watches.deploy_minutes * 60,
            due_at=now,
            deploy=deploy,
            track=Track(told="well", was_well=True),
        )

    def _shows(self, channel: str, deploy: RecordedChange, service: str) -> bool:
        own = self.settings.channels.get(channel, ChannelSettings())
        return (
            deploy.environment not in self.settings.closed_to(channel)
            and own.environment in (None, deploy.environment)
            and (own.services is None or service in own.services)
        )

    def _top_of(self, channel: str) -> Envelope | None:
        platform, _, channel_id = channel.partition(":")
        if (adapter := self.adapters.get(platform)) is None:
            return None
        own = self.settings.channels.get(channel, ChannelSettings())
        language = own.language or self.settings.language
        return Envelope(thread=adapter.top_of(channel_id), sender=NOBODY, language=language)


def check_watches(settings: Settings, platforms: Collection[str]) -> None:
    """Raises `ConfigError` for whatever would leave a summary or a deploy with nowhere to go."""
    schedules = {f"watches.schedules.{n}": each for n, each in settings.watches.schedules.items()}
    named = [(f"{where}.channel", each.channel) for where, each in schedules.items()]
    named += [("watches.deploy_channels", each) for each in settings.watches.deploy_channels]
    for where, channel in named:
        check_channel(where, channel, settings, platforms)
    if settings.watches.deploy_channels and not settings.alerts.token:
        raise ConfigError(
            "watches.deploy_channels: no deploy can be recorded, since WATCHMATE_WEBHOOK_TOKEN "
            "(alerts.token) is not set."
        )
    for where, schedule in schedules.items():
        _check_schedule(where, schedule, settings)


def _check_schedule(where: str, schedule: Schedule, settings: Settings) -> None:
    name, channel = _environment_of(schedule, settings), schedule.channel
    check_environment(f"{where}.environment", name, channel, settings)
    if not any(source.discovers for source in settings.sources.values()):
        configured = {
            spelling.casefold()
            for label, service in settings.services.items()
            for spelling in (service.name or label, *service.aliases)
        }
        if unknown := [each for each in schedule.services if each.casefold() not in configured]:
            raise ConfigError(f"{where}.services: {unknown[0]!r} is not under services.")


def _environment_of(schedule: Schedule, settings: Settings) -> str:
    own = settings.channels.get(schedule.channel, ChannelSettings())
    return schedule.environment or own.environment or settings.environment
