"""What stands around a change: quotas, disruption budgets, and whoever would undo it."""

import asyncio
import math
from collections.abc import Iterator
from dataclasses import dataclass

from agent.sources.kubernetes.api import optional
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.objects import (
    Json,
    annotations_of,
    created,
    dig,
    labels_of,
    name_of,
    owner_of,
    pod_needs,
    quantity,
    scales,
    selects,
)
from agent.sources.kubernetes.snapshot import Snapshot
from memory.phrases import Phrase, Refusal, names, say

_RESOURCES = ("resourcequotas", "poddisruptionbudgets", "horizontalpodautoscalers")


@dataclass(frozen=True)
class QuotaRoom:
    """How many more pods the tightest quota has room for."""

    pods: int
    quota: str
    resource: str


@dataclass(frozen=True)
class Preflight:
    seen: Snapshot
    quotas: list[Json]
    # These two hold only the workload's own.
    budgets: list[Json]
    autoscalers: list[Json]
    unread: list[str]

    @property
    def newest_pod(self) -> Json:
        """Or the template. A real one has the sidecars and defaults that admission adds."""
        return max(self.seen.pods, key=created, default=self.seen.workload.template)

    def needs(self, side: str, resource: str) -> float:
        """Of one pod."""
        return pod_needs(self.newest_pod, side, resource)

    def room(self) -> QuotaRoom | None:
        return quota_room(self.quotas, self.newest_pod)

    def blind_spots(self) -> Iterator[Phrase]:
        if self.unread:
            yield say("kubernetes.warn.unread", resources=names(self.unread))

    def budgets_broken_at(self, replicas: int) -> Iterator[Phrase]:
        for budget in self.budgets:
            least = budget["spec"].get("minAvailable")
            if isinstance(least, int) and replicas < least:
                yield say("kubernetes.warn.below_budget", budget=name_of(budget), least=least)

    def budget_states(self) -> Iterator[Phrase]:
        for budget in self.budgets:
            allowed = dig(budget, "status", "disruptionsAllowed") or 0
            yield say("kubernetes.plan.budget", budget=name_of(budget), count=allowed)

    def autoscaling(self, replicas: int) -> Iterator[Phrase]:
        """Refuses a size that an autoscaler would undo at once."""
        for each in self.autoscalers:
            name, spec = name_of(each), each["spec"]
            least, most = spec.get("minReplicas", 1), spec["maxReplicas"]
            if replicas == 0:
                yield say("kubernetes.warn.autoscaler_off", name=name)
            elif least <= replicas <= most:
                yield say("kubernetes.warn.autoscaler", name=name, least=least, most=most)
            else:
                key = "above" if replicas > most else "below"
                raise Refusal(
                    say(f"kubernetes.refusal.autoscaler.{key}", name=name, least=least, most=most)
                )

    def owners(self) -> Iterator[Phrase]:
        return owners_of(self.seen.workload.body)


def owners_of(body: Json) -> Iterator[Phrase]:
    """Whoever would undo a change to this object."""
    marks = {**labels_of(body), **annotations_of(body)}
    managers = [each.get("manager", "") for each in body["metadata"].get("managedFields", [])]
    argo = marks.get("argocd.argoproj.io/tracking-id") or marks.get("argocd.argoproj.io/instance")
    if not argo and any(manager.startswith("argocd") for manager in managers):
        argo = marks.get("app.kubernetes.io/instance", name_of(body))
    flux = marks.get("kustomize.toolkit.fluxcd.io/name") or marks.get("helm.toolkit.fluxcd.io/name")
    if argo:
        yield say("kubernetes.warn.argo", name=argo.partition(":")[0])
    elif flux:
        yield say("kubernetes.warn.flux", name=flux)
    elif release := marks.get("meta.helm.sh/release-name"):
        yield say("kubernetes.warn.helm", name=release)
    if owner := owner_of(body):
        yield say("kubernetes.warn.operator", kind=owner["kind"], name=owner["name"])


def quota_lines(quotas: list[Json]) -> Iterator[tuple[str, str, float]]:
    """The quota, the resource, and how much of it is left."""
    for quota in quotas:
        if not (quota["spec"].get("scopes") or quota["spec"].get("scopeSelector")):
            for resource, hard in quota["spec"].get("hard", {}).items():
                used = quantity(dig(quota, "status", "used", resource))
                yield name_of(quota), resource, quantity(hard) - used


def counted(pod: Json, resource: str) -> float:
    """How much of this line of a quota the pod takes."""
    if resource in ("pods", "count/pods"):
        return 1
    side, _, rest = resource.partition(".")
    if side in ("requests", "limits"):
        return pod_needs(pod, side, rest)
    return pod_needs(pod, "requests", resource)


def quota_room(quotas: list[Json], pod: Json) -> QuotaRoom | None:
    rooms = [
        QuotaRoom(max(0, math.floor(round(left / each, 6))), quota, resource)
        for quota, resource, left in quota_lines(quotas)
        if (each := counted(pod, resource))
    ]
    return min(rooms, key=lambda room: room.pods, default=None)


async def look_around(cluster: Cluster, seen: Snapshot) -> Preflight:
    target, labels = seen.workload.target, labels_of(seen.workload.template)
    reads = [optional(cluster.lists.at_least(each, target.namespace)) for each in _RESOURCES]
    answers = await asyncio.gather(*reads)
    quotas, budgets, autoscalers = (each or [] for each in answers)
    return Preflight(
        seen,
        quotas,
        [each for each in budgets if selects(each["spec"].get("selector"), labels)],
        [each for each in autoscalers if scales(each, target)],
        [resource for resource, answer in zip(_RESOURCES, answers, strict=True) if answer is None],
    )
