"""Whether the model answers, calls tools, and is quick enough."""

import asyncio
import math
import time
from importlib import import_module

from agent.sources.source import Check
from config.errors import ConfigError
from config.reasoning import AgentSettings, ModelSettings
from config.settings import Settings
from memory.db.store import Store
from memory.phrases import Wording

_USUAL_CALLS_A_RUN = 3
# A real incident brings more evidence than the sample.
_MARGIN = 2


async def check_model(settings: Settings, store: Store, wording: Wording) -> list[Check]:
    model = settings.model
    if not model.name:
        return [Check("model", "ok", "none is named, so the built-in rules reason")]
    try:
        model.check_usable()
    except ConfigError as error:
        return [Check(model.name, "failed", str(error))]
    await asyncio.to_thread(import_module, "agent.reasoners.model.client")
    checks = [await _probe(model, store, wording, settings.agent)]
    if model.small:
        checks.append(await _probe(model.small, store, wording))
    if closed := settings.closed_to_model():
        detail = f"{model.endpoint} may not be sent {', '.join(closed)}, so the rules reason there"
        checks.append(Check("environments", "warning", detail, "See their model_endpoints."))
    return checks


async def _probe(
    model: ModelSettings, store: Store, wording: Wording, limits: AgentSettings | None = None
) -> Check:
    """With the `limits` of an investigation, it also times the model on a sample of one."""
    from agent.reasoners.model.client import ModelClient
    from agent.reasoners.model.failures import ModelFailure
    from bot.admin.setup.sample_incident import sample_incident

    name, client, began = model.name or "", ModelClient(model, store), time.monotonic()
    try:
        await client.probe()
    except ModelFailure as failure:
        reason = wording(failure.reason, "en")
        return Check(name, "failed", f"the model {reason}, so the rules would reason", failure.fix)
    if limits is None:
        return Check(name, "ok", f"called a tool in {time.monotonic() - began:.1f} s")
    # The first call has loaded a local model, so this one is timed fairly.
    began = time.monotonic()
    try:
        await client.probe(sample_incident())
    except ModelFailure as failure:
        detail = f"on a sample incident, the model {wording(failure.reason, 'en')}"
        return Check(name, "failed" if failure.hung else "warning", detail, failure.fix)
    return check_speed(time.monotonic() - began, model, limits)


def check_speed(seconds: float, model: ModelSettings, limits: AgentSettings) -> Check:
    name, detail = model.name or "", f"answered on a sample incident in {seconds:.1f} s"
    call = math.ceil(seconds * _MARGIN)
    needs = (
        ("model.timeout_seconds", model.timeout_seconds, call),
        ("agent.max_seconds", limits.max_seconds, call * _USUAL_CALLS_A_RUN),
    )
    if short := [
        f"{setting} to at least {needed}" for setting, has, needed in needs if has < needed
    ]:
        fix = (
            f"Raise {' and '.join(short)}. "
            "If it thinks for long, try model.extra_body: {reasoning_effort: low}."
        )
        return Check(name, "warning", f"{detail}, so a real one may run out of time", fix)
    return Check(name, "ok", detail)
