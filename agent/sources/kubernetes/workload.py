"""One workload, as the `Runtime` and the `Workload` of a service."""

import asyncio
from dataclasses import dataclass, replace

from pydantic import JsonValue

from agent.analysis.digests import Window
from agent.analysis.runtime_state import Rollout, ServiceStatus
from agent.change import Change
from agent.sources.kubernetes.api import optional
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.events import read_events
from agent.sources.kubernetes.gathering import take_snapshot
from agent.sources.kubernetes.logs import PodLogs
from agent.sources.kubernetes.objects import name_of
from agent.sources.kubernetes.off_limits import Verb, refuse_if_off_limits
from agent.sources.kubernetes.plans import Planner
from agent.sources.kubernetes.preflight import look_around
from agent.sources.kubernetes.revisions import read_revisions, rollouts_of
from agent.sources.kubernetes.status import judge
from agent.sources.kubernetes.undoing import undo_of
from agent.sources.protocols import Logs, RuntimeEvent
from memory.phrases import Phrase


@dataclass(frozen=True)
class KubernetesWorkload:
    cluster: Cluster
    # As `Cluster.locate` takes it.
    name: str
    service: str

    async def status(self) -> ServiceStatus:
        workload = await self.cluster.locate(self.name)
        seen, revisions = await asyncio.gather(
            take_snapshot(self.cluster, workload), optional(read_revisions(self.cluster, workload))
        )
        seen.service = self.service
        seen.revisions = {
            name_of(pod): each.number
            for each in revisions or []
            for pod in seen.pods
            if each.made(pod)
        }
        return await asyncio.to_thread(judge, seen)

    async def history(self) -> list[Rollout]:
        cluster, workload = self.cluster, await self.cluster.locate(self.name)
        revisions, pods = await asyncio.gather(
            read_revisions(cluster, workload), cluster.pods(workload)
        )
        redact = cluster.around.redactor.redact
        rollouts = await asyncio.to_thread(rollouts_of, workload, revisions, pods, redact)
        undos = [
            undo_of(cluster, workload, self.service, revisions, replace(revision, at=rollout.at))
            for rollout, revision in zip(rollouts, revisions, strict=False)
        ]
        return [
            rollout.model_copy(update={"undo": undo})
            for rollout, undo in zip(rollouts, await asyncio.gather(*undos), strict=True)
        ]

    async def events(self, window: Window) -> list[RuntimeEvent]:
        return await read_events(self.cluster, await self.cluster.locate(self.name), window)

    def instance_logs(self, instance: str | None, previous: bool) -> Logs:
        return PodLogs(self.cluster, self.name, "previous" if previous else "current", instance)

    async def plan_restart(self, instance: str | None) -> Change:
        planner = await self._planner("restart" if instance is None else "evict")
        return await (planner.restart() if instance is None else planner.evict(instance))

    async def plan_scale(self, replicas: int) -> Change:
        return await (await self._planner("scale", replicas)).scale(replicas)

    async def plan_rollback(self, revision: int | None) -> Change:
        return await (await self._planner("roll_back", revision)).roll_back(revision)

    async def plan_edit(self, field: str, value: JsonValue, effect: Phrase) -> Change:
        return await (await self._planner()).edit(field, value, effect)

    async def _planner(self, verb: Verb | None = None, number: int | None = None) -> Planner:
        cluster, workload = self.cluster, await self.cluster.locate(self.name)
        refuse_if_off_limits(cluster, workload, self.service, verb, number)
        around = await look_around(cluster, await take_snapshot(cluster, workload))
        return Planner(cluster, around, self.service, await asyncio.to_thread(judge, around.seen))
