"""After an action: did the symptom go away, stay, or get worse?"""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import TypeVar

import structlog

from agent.actions.action import Action, ActionState, Symptom
from agent.actions.ledger import Ledger
from agent.actions.signs import errors_in, is_logged, shifts_in
from agent.actions.symptoms import (
    FELT_BY_USERS,
    describe_reading,
    has_recovered,
    is_back,
    is_new,
    is_worse,
    measure,
    remaining,
    symptoms_in,
)
from agent.analysis.digests import Observation, Window
from agent.analysis.runtime_state import ServiceStatus
from agent.catalog import Catalog, Service
from agent.sources.protocols import Logs, Metrics, Runtime, SourceError
from agent.tools.describing import describe_status, is_down
from config.settings import Settings
from memory.clock import Clock
from memory.phrases import Phrase, say, shorten

ResultT = TypeVar("ResultT")
Verdict = tuple[ActionState, list[Phrase]]

# A share of a symptom's distance from its baseline.
_ALREADY_MENDING = 0.5
_MOST_WATCHED = 8

log = structlog.get_logger()


@dataclass(frozen=True)
class Verifier:
    action: Action
    catalog: Catalog
    ledger: Ledger
    clock: Clock
    settings: Settings

    async def verdict(self) -> Verdict:
        """Watches until the signals have been normal for a whole hold period, or time is up."""
        timing = self.settings.approvals.verification
        symptoms = await self._symptoms()
        before = await self._measure(symptoms, self._started, earliest=0)
        no_credit = None if self.action.proposal.change.was_down else _head_start(symptoms, before)
        settled = (self.action.finished_at or self._started) + timing.settle_seconds
        deadline = settled - timing.settle_seconds + timing.timeout_seconds
        look_at, last = settled + timing.hold_seconds, None
        if not symptoms and no_credit and not self._has_telemetry:
            look_at = settled - timing.settle_seconds  # only the instances can be watched
        while True:
            await self.clock.sleep(max(0, look_at - self.clock.now()))
            if await self.ledger.was_followed(self.action):
                return "unknown", [say("verify.followed")]
            # After downtime this is still the period just after the action, not hours later.
            state, lines = await self._judge(symptoms, before, look_at, settled)
            if state == "verified" and no_credit:
                return "done", [*lines, no_credit]
            # One bad look may be the restart's own dip.
            if state == "verified" or state == last == "worse" or look_at >= deadline:
                if state == "no_effect" and not symptoms and no_credit:
                    return "unknown", [*lines, no_credit]
                return state, lines
            look_at, last = look_at + timing.hold_seconds / 4, state

    async def relapse(self, at: float) -> list[Phrase]:
        """The readings that show the trouble to be back. A source that is silent shows none."""
        symptoms = await self._symptoms()
        values = await self._measure(symptoms, at, earliest=self.action.finished_at or 0)
        lines = [
            describe_reading(symptom, value)
            for symptom, value in zip(symptoms, values, strict=True)
            if value is not None and is_back(symptom, value)
        ]
        is_recent = self.clock.now() - at < self.settings.approvals.verification.hold_seconds
        if self.action.proposal.change.was_down and is_recent:
            status = await self._status()
            if status and is_down(status) and (status.faults or not status.converging):
                lines += describe_status(status)
        return lines

    async def other_fault(self, at: float) -> list[Phrase]:
        """What shows the symptom to have another cause now. Nothing, unless there is a new sign
        and those of the cured fault are all seen to be absent."""
        target, cured = self.action.proposal.target.name, self.action.finished_at or 0
        services = list(
            filter(None, map(self.catalog.find, (target, *self.catalog.callees(target))))
        )
        then, now = [await self._observe(services, end) for end in (self._started, at)]
        if target not in then:
            return []
        old = shifts_in(then, target)
        for sign, value in zip(old, await self._measure(old, at, cured), strict=True):
            if value is None or is_back(sign, value):
                return []
        lately = max(cured, at - self.settings.approvals.verification.hold_seconds)
        for error in errors_in(then[target])[:1]:
            if now[target].logs is None or is_logged(error, now[target], lately):
                return []
        new = shifts_in(now, target)
        earlier = await self._measure(new, self._started, earliest=0)
        current = await self._measure(new, at, earliest=cured)
        lines = [
            describe_reading(sign.model_copy(update={"value": was}), value)
            for sign, was, value in zip(new, earlier, current, strict=True)
            if is_new(sign, was, value)
        ]
        return lines + [
            say("verify.new_error", service=name, line=shorten(error.example, 200))
            for name, seen in now.items()
            for error in errors_in(seen, lately)[:1]
            if then[name].logs and not is_logged(error, then[name])
        ]

    @property
    def _started(self) -> float:
        return self.action.started_at or self.clock.now()

    @property
    def _has_telemetry(self) -> bool:
        return any(service.get(Metrics) or service.get(Logs) for service in self._watched())

    async def _symptoms(self) -> list[Symptom]:
        """An action that was asked for outright has no investigation to go by."""
        return self.action.proposal.symptoms or await self._symptoms_at(self._started)

    async def _judge(
        self, symptoms: list[Symptom], before: list[float | None], at: float, settled: float
    ) -> Verdict:
        values = await self._measure(symptoms, at, earliest=settled)
        status = await self._status()
        readings = list(zip(symptoms, before, values, strict=True))
        lines = [*map(describe_reading, symptoms, values), *_describe(status)]
        if status and status.converging and not status.faults:
            # A slow rollout has not failed, and has not yet had its chance either.
            return "unknown", lines
        harm = await self._new_harm(symptoms, at, settled)
        if harm or self._has_broken(status) or any(is_worse(*reading) for reading in readings):
            return "worse", [*harm, *lines]
        recovered = [None if now is None else has_recovered(s, now) for s, _, now in readings]
        recovered.append(self._is_up(status))
        if False in recovered:
            return "no_effect", lines
        return ("unknown" if None in recovered else "verified"), lines

    async def _new_harm(self, known: list[Symptom], at: float, settled: float) -> list[Phrase]:
        """What users feel now, and did not before the action."""
        old = {(symptom.service, symptom.kind) for symptom in known}
        new = [
            symptom
            for symptom in await self._symptoms_at(at)
            if symptom.kind in FELT_BY_USERS and (symptom.service, symptom.kind) not in old
        ]
        earlier = await self._measure(new, self._started, earliest=0)
        current = await self._measure(new, at, earliest=settled)
        return [
            say(
                "verify.new_harm",
                reading=describe_reading(s.model_copy(update={"value": was}), now),
            )
            for s, was, now in zip(new, earlier, current, strict=True)
            if is_new(s, was, now)
        ]

    def _has_broken(self, status: ServiceStatus | None) -> bool:
        """Instances have failed, and fewer run than before."""
        change = self.action.proposal.change
        fewest = min(change.replicas_before, change.running_after)
        return bool(
            status and not change.was_down and is_down(status) and len(status.running) < fewest
        )

    def _watched(self) -> list[Service]:
        target = self.action.proposal.target.name
        return list(filter(None, map(self.catalog.find, (target, *self.catalog.callers(target)))))

    async def _symptoms_at(self, end: float) -> list[Symptom]:
        observations = await self._observe(self._watched(), end)
        return symptoms_in(observations, observations)

    async def _observe(self, services: list[Service], end: float) -> dict[str, Observation]:
        window = Window(start=end - self.settings.agent.window_minutes * 60, end=end)

        async def observe(service: Service) -> tuple[str, Observation]:
            metrics, logs = service.get(Metrics), service.get(Logs)
            return service.name, Observation(
                metrics=await self._read(metrics.digest(window)) if metrics else None,
                logs=await self._read(logs.digest(window)) if logs else None,
            )

        return dict(await asyncio.gather(*map(observe, services[:_MOST_WATCHED])))

    async def _measure(
        self, symptoms: list[Symptom], end: float, earliest: float
    ) -> list[float | None]:
        window = Window(start=end - self.settings.approvals.verification.hold_seconds, end=end)
        return await asyncio.gather(
            *(
                self._read(measure(s, self.catalog.find(s.service), window, earliest))
                for s in symptoms
            )
        )

    async def _status(self) -> ServiceStatus | None:
        service = self.catalog.find(self.action.proposal.target.name)
        runtime = service.get(Runtime) if service else None
        return await self._read(runtime.status()) if runtime else None

    def _is_up(self, status: ServiceStatus | None) -> bool | None:
        if status is None:
            return None
        change = self.action.proposal.change
        if status.unseen and len(status.running) < change.running_after and not is_down(status):
            return None
        if status.desired is None:
            if all(operation.verb == "restart" for operation in change.operations):
                # A host that could not be reached may be back.
                return len(status.running) >= change.running_after
            return len(status.running) == change.running_after
        # An autoscaler may have changed the count since.
        is_whole = len(status.running) == status.desired and not status.converging
        return is_whole and not (change.was_down and status.faults)

    async def _read(self, reading: Awaitable[ResultT]) -> ResultT | None:
        try:
            async with asyncio.timeout(self.settings.agent.tool_timeout_seconds):
                return await reading
        except (SourceError, TimeoutError) as error:
            log.warning("a source failed during verification", error=str(error) or "timed out")
            return None


def _head_start(symptoms: list[Symptom], before: list[float | None]) -> Phrase | None:
    """Why a recovery would be no credit to the action."""
    if not symptoms:
        return say("verify.no_symptom")
    readings = [(s, was) for s, was in zip(symptoms, before, strict=True) if was is not None]
    if len(readings) < len(symptoms):
        return None
    if all(has_recovered(*reading) for reading in readings):
        return say("verify.gone_before")
    if all(remaining(*reading) <= _ALREADY_MENDING for reading in readings):
        return say("verify.mending_before")
    return None


def _describe(status: ServiceStatus | None) -> list[Phrase]:
    return describe_status(status) if status else [say("verify.status.unseen")]
