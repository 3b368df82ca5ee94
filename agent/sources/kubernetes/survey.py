"""Every workload's state at a glance, from the lists alone."""

import asyncio
from dataclasses import dataclass

from agent.sources.kubernetes.api import optional
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.kinds.located import LocatedWorkload
from agent.sources.kubernetes.kinds.runs import (
    ended_at,
    failure_of,
    is_active,
    last_ended,
    started_at,
)
from agent.sources.kubernetes.objects import condition, created, dig, is_live, is_ready, seconds
from agent.sources.protocols import Subject
from agent.tools.overview import Unwell

# Dating one takes a list of pods.
_MOST_DATED = 200


@dataclass(frozen=True)
class WorkloadSurvey:
    cluster: Cluster

    async def unwell(self) -> list[Unwell]:
        workloads = (await self.cluster.workloads()).workloads
        short = [each for each in workloads if not each.is_batch and _is_short(each)]
        dates = await asyncio.gather(*map(self._short_since, short[:_MOST_DATED]))
        found = [
            *map(_unwell, short, dates),
            *(_unwell(each, None) for each in short[_MOST_DATED:]),
            *(_unwell(each, at) for each in workloads if (at := _failed_at(each))),
        ]
        return sorted(found, key=lambda each: -(each.since or 0))

    async def _short_since(self, workload: LocatedWorkload) -> float | None:
        pods = await optional(self.cluster.pods(workload)) or []
        unready = [
            seconds(condition(pod, "Ready").get("lastTransitionTime")) or created(pod)
            for pod in pods
            if is_live(pod) and not is_ready(pod)
        ]
        # With no such pod, none could be made.
        conditions = dig(workload.body, "status", "conditions") or []
        changed = [seconds(each.get("lastTransitionTime")) for each in conditions]
        return (min(unready) if unready else max(changed, default=0)) or None


def _unwell(workload: LocatedWorkload, since: float | None) -> Unwell:
    at = workload.target
    return Unwell(Subject(at.name, at.name, at.namespace, at.kind), since)


def _failed_at(workload: LocatedWorkload) -> float | None:
    """When its last run failed, or when one began that is still trying again."""
    if (last := last_ended(workload.runs)) and failure_of(last):
        return ended_at(last)
    retrying = (run for run in workload.runs if is_active(run) and dig(run, "status", "failed"))
    return max(map(started_at, retrying), default=None)


def _is_short(workload: LocatedWorkload) -> bool:
    """Of ready pods. A rollout that is stuck has one more pod than it wants, which is not ready."""
    status = workload.body.get("status", {})
    ready: int = status.get("readyReplicas", status.get("numberReady", 0))
    existing: int = status.get("replicas", 0)
    return ready < max(workload.desired, existing)
