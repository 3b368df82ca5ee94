"""Checks every connection, and changes nothing."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Mapping
from dataclasses import replace

import structlog

from agent.actions.people import groups_on
from agent.inventory.inventory import Inventory, open_inventory
from agent.sources.shell.tools import check_commands
from agent.sources.source import Check
from bot.admin.setup.chat_checks import (
    check_alerts,
    check_approvers,
    check_feishu,
    check_slack,
    check_watch_channels,
)
from bot.admin.setup.memory_checks import check_memory
from bot.admin.setup.model_checks import check_model
from bot.admin.setup.policy_checks import check_names
from bot.admin.setup.service_checks import check_catalog, check_service
from bot.views.words import Words
from config.settings import Settings
from memory.db.store import open_store
from memory.deploys.versions import ConfigVersions
from memory.phrases import say
from memory.redaction import Redactor

_LONGEST_CHECK_SECONDS = 180
_MOST_SERVICES_AT_ONCE = 4

log = structlog.get_logger()


async def examine(settings: Settings) -> AsyncIterator[tuple[str, list[Check]]]:
    """Gives each area with its checks, in a fixed order, though they run together."""
    async with (
        open_store(settings) as store,
        open_inventory(settings, store.redactor, store.clock, ConfigVersions(store)) as inventory,
    ):
        yield "storage", [Check("database", "ok", f"opened at {store.database.location}")]
        words = Words(settings.zone, store.clock)
        await inventory.refresh()
        levels = (settings.approvals, *settings.approvals.rules)
        listed = [each for level in levels for each in (*level.approvers, *(level.askers or []))]
        connections = {
            "model": check_model(settings, store, words.text),
            "slack": check_slack(settings.slack, bool(groups_on("slack", listed))),
            "feishu": check_feishu(settings.feishu, bool(groups_on("feishu", listed))),
            "chat": check_approvers(settings),
            **{f"source {name}": _source(name, inventory, words) for name in inventory.sources},
            "commands": check_commands(settings.commands),
            "alerts": check_alerts(settings),
            "watches": check_watch_channels(settings),
            "memory": check_memory(settings, store),
        }
        # The model's check makes up to three calls, each with its own timeout.
        seconds = max(_LONGEST_CHECK_SECONDS, 4 * settings.model.timeout_seconds)
        async for result in _together(connections, store.redactor, len(connections), seconds):
            yield result
        yield "policy", check_names(settings, inventory.environments)
        for environment, catalog in inventory.environments.catalogs.items():
            yield f"environment {environment}", check_catalog(catalog, settings)
            services = {
                f"service {service.key}": check_service(service, settings, store.clock, words.text)
                for service in catalog.services.values()
            }
            async for result in _together(services, store.redactor, _MOST_SERVICES_AT_ONCE):
                yield result


async def _source(name: str, inventory: Inventory, words: Words) -> list[Check]:
    checks = await inventory.sources[name].check()
    if name in inventory.failures and all(check.state != "failed" for check in checks):
        fix = "Mend what it names; until then its services are unknown."
        checks.append(Check("discovery", "failed", inventory.failures[name], fix))
    if (discovery := inventory.discoveries.get(name)) and discovery.gaps:
        checks.append(
            Check("discovery", "warning", words.text(say("joined", parts=discovery.gaps), "en"))
        )
    return checks


async def _together(
    areas: Mapping[str, Awaitable[list[Check]]],
    redactor: Redactor,
    at_once: int,
    seconds: float = _LONGEST_CHECK_SECONDS,
) -> AsyncIterator[tuple[str, list[Check]]]:
    turns = asyncio.Semaphore(at_once)

    async def bounded(work: Awaitable[list[Check]]) -> list[Check]:
        try:
            async with turns, asyncio.timeout(seconds):
                return await work
        except TimeoutError:
            detail = f"no answer within {seconds:g} s"
            return [Check("connection", "failed", detail, "Check its address and the network.")]
        except Exception as error:
            # One broken check must not hide the others.
            log.exception("a check failed")
            return [Check("check", "failed", f"an internal error ({type(error).__name__})")]

    tasks = {area: asyncio.create_task(bounded(work)) for area, work in areas.items()}
    for area, task in tasks.items():
        yield (
            area,
            [
                replace(check, detail=redactor.redact(check.detail), fix=redactor.redact(check.fix))
                for check in await task
            ],
        )
