"""Which signals the bot can see of each service, found by reading them."""

import asyncio
from collections.abc import Awaitable
from typing import Any

from agent.analysis.digests import Window
from agent.analysis.metrics.signals import tells_of_requests
from agent.catalog import Catalog, Service
from agent.sources.protocols import Logs, Metrics, NotStarted, Runtime, SourceError, Workload
from agent.sources.source import Check
from agent.tools.describing import describe_status
from bot.admin.setup.draft import inline_yaml
from bot.admin.setup.proposals import proposed_calls
from config.settings import Settings
from memory.clock import Clock, iso_time
from memory.phrases import Refusal, Wording, say

_WHERE = "in watchmate.yaml, or with Helm under config in your values"
_FIXES = {
    "status": "Set its runtime, with the name that it has on Kubernetes, systemd or supervisor.",
    "metrics": "Add a prometheus source, or set its metrics.match or metrics.path.",
    "logs": "Add a log store under sources, or set its logs.match, logs.index or logs.path.",
    "rollouts": "Apply config/kubernetes/rbac-read.yaml.",
}
_UNREAD = {
    "levels": "its levels could not be read",
    "times": "its times could not be read",
    "format": "a pattern in log_formats was too slow on it",
}


def check_catalog(catalog: Catalog, settings: Settings) -> list[Check]:
    if not catalog.services:
        fix = f"Add sources or services {_WHERE}."
        return [Check("services", "warning", "none is configured or found", fix)]
    checks = [Check("services", "ok", f"{len(catalog.services)} configured or found")]
    if catalog.calls:
        checks.append(Check("call graph", "ok", f"{len(catalog.calls)} known dependencies"))
    elif len(catalog.services) > 1:
        checks.append(
            Check("call graph", "warning", "there is none", _add_calls(catalog, settings))
        )
    for name, channel in settings.channels.items():
        if (channel.environment or settings.environment) == catalog.environment and (
            unknown := sorted(set(channel.services or []) - set(catalog.services))
        ):
            fix = f"Correct channels.{name}.services."
            checks.append(Check(name, "warning", f"no service is called {', '.join(unknown)}", fix))
    return checks


def _add_calls(catalog: Catalog, settings: Settings) -> str:
    entries: dict[str, dict[str, Any]] = {}
    for caller, callee in proposed_calls(catalog):
        if catalog.environment == settings.environment:
            entry = entries.setdefault(caller, {})
        else:
            whose = {"name": caller, "environment": catalog.environment}
            entry = entries.setdefault(f"{caller}-{catalog.environment}", whose)
        entry.setdefault("depends_on", []).append(callee)
    if not entries:
        return f"Say what each service calls, {_WHERE}: services: {{NAME: {{depends_on: [OTHER]}}}}"
    return (
        f"The workloads' settings suggest these calls. Check them, and add them {_WHERE}: "
        f"services: {inline_yaml(entries)}"
    )


async def check_service(
    service: Service, settings: Settings, clock: Clock, wording: Wording
) -> list[Check]:
    window = Window(start=clock.now() - settings.agent.window_minutes * 60, end=clock.now())
    runtime, metrics, logs = service.get(Runtime), service.get(Metrics), service.get(Logs)
    readings: dict[str, Awaitable[Check] | None] = {
        "status": _status(runtime, wording) if runtime else None,
        "metrics": _metrics(metrics, window) if metrics else None,
        "logs": _logs(logs, window) if logs else None,
    }
    if workload := service.get(Workload):
        readings["rollouts"] = _rollouts(workload)
    return await asyncio.gather(*(_read(name, work, wording) for name, work in readings.items()))


async def _read(signal: str, reading: Awaitable[Check] | None, wording: Wording) -> Check:
    if reading is None:
        return Check(signal, "warning", "no source has any", _FIXES[signal])
    try:
        return await reading
    except Refusal as refusal:
        return Check(signal, "failed", wording(refusal.reason, "en"), _FIXES[signal])
    except NotStarted as error:
        return Check(signal, "warning", str(error), "Check again once it runs.")
    except SourceError as error:
        return Check(signal, "failed", str(error), error.fix or _FIXES[signal])


async def _status(runtime: Runtime, wording: Wording) -> Check:
    status = describe_status(await runtime.status())
    return Check("status", "ok", wording(say("joined", parts=status), "en"))


async def _rollouts(workload: Workload) -> Check:
    return Check("rollouts", "ok", f"revisions on record: {len(await workload.history())}")


async def _metrics(metrics: Metrics, window: Window) -> Check:
    digest = await metrics.digest(window)
    if digest.stale:
        detail = f"no sample since {iso_time(digest.last_sample)}"
        return Check("metrics", "warning", detail, "Check that they are still collected.")
    signals = sorted({*digest.steady, *(shift.metric for shift in digest.shifts)})
    detail = f"{digest.series} series: {', '.join(signals)}"
    if not any(map(tells_of_requests, signals)):
        fix = "Nothing here shows errors or latency. Add them under its metrics.queries."
        return Check("metrics", "warning", detail, fix)
    return Check("metrics", "ok", detail)


async def _logs(logs: Logs, window: Window) -> Check:
    digest = await logs.digest(window)
    if digest.ahead:
        detail = f"its times run ahead of the clock, to {iso_time(digest.ahead)}"
        return Check("logs", "warning", detail, "Set timezone to the zone that it is written in.")
    minutes = round((window.end - window.start) / 60)
    if not digest.entries:
        last = f"; the last is from {iso_time(digest.last)}" if digest.last else ""
        fix = "If it does log, check its logs settings, and timezone."
        return Check("logs", "warning", f"no entry in the last {minutes} minutes{last}", fix)
    detail = (
        f"{digest.entries} entries in the last {minutes} minutes, {digest.errors} of them errors"
    )
    if digest.unread:
        causes = "; ".join(_UNREAD[what] for what in digest.unread)
        fix = "Describe its format under log_formats, and try that with: watchmate logs FILE"
        return Check("logs", "warning", f"{causes}, so it cannot show that all is well", fix)
    return Check("logs", "ok", detail)
