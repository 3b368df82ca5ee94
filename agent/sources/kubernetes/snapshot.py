"""What the checks are given: a workload and its surroundings, at one moment."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from agent.analysis.fixes import kubectl
from agent.sources.kubernetes.objects import (
    Json,
    about,
    condition,
    containers_of,
    dig,
    is_live,
    is_ready,
    last_seen,
    name_of,
    seconds,
    statuses_of,
)
from agent.sources.kubernetes.related import Related

if TYPE_CHECKING:
    # It brings the HTTP client, and the checks are imported at every start.
    from agent.sources.kubernetes.kinds.located import LocatedWorkload

# How long a kill, an eviction or a warning still says something about the present.
RECENT_SECONDS = 900
# How long a pod may take to start, beyond what its probes allow for.
STARTING_SECONDS = 120


@dataclass
class Snapshot:
    workload: LocatedWorkload
    now: float
    clip: Callable[[str], str]
    # Those that are ending or have ended included.
    all_pods: list[Json] = field(default_factory=list)
    # The Services that select it. None, here and below, means that they could not be read.
    services: list[Json] | None = None
    # Those that were meant for it, and select no pod at all.
    stray_services: list[Json] = field(default_factory=list)
    events: list[Json] = field(default_factory=list)
    claims: list[Json] | None = None
    # Those of its troubled pods.
    nodes: dict[str, Json] = field(default_factory=dict)
    related: Related = field(default_factory=Related)
    # By resource: all of the namespace, of those that a check says it `reads`.
    lists: dict[str, list[Json] | None] = field(default_factory=dict)
    # What it is called, for a fix that proposes an action on it.
    service: str = ""
    # The number of each pod's revision, by the pod's name.
    revisions: dict[str, int] = field(default_factory=dict)

    # The kubeconfig's, if the configuration names one.
    context: str | None = None

    def kubectl(self, *argv: str) -> str:
        """A command to copy, for the workload's namespace."""
        return kubectl(self.context, self.workload.target.namespace, *argv)

    @cached_property
    def pods(self) -> list[Json]:
        return list(filter(is_live, self.all_pods))

    @cached_property
    def ready(self) -> list[Json]:
        return list(filter(is_ready, self.pods))

    @property
    def stuck_ending(self) -> list[Json]:
        """Pods that should have been gone a minute ago."""
        ends = [(pod, seconds(pod["metadata"].get("deletionTimestamp"))) for pod in self.all_pods]
        return [pod for pod, end in ends if 0 < end < self.now - 60]

    @property
    def is_rolling(self) -> bool:
        """Whether pods of an earlier revision are still to be replaced."""
        workload, status = self.workload, self.workload.body.get("status", {})
        if workload.is_batch or workload.members:
            return False
        if status.get("observedGeneration", 0) < workload.generation:
            return True
        strategy = workload.spec.get("updateStrategy", {})
        if strategy.get("type") == "OnDelete":
            return False
        if workload.target.kind == "DaemonSet":
            return bool(status.get("updatedNumberScheduled", 0) < workload.desired)
        held_back = dig(strategy, "rollingUpdate", "partition") or 0
        return bool(status.get("updatedReplicas", 0) < status.get("replicas", 0) - held_back)

    @cached_property
    def reachable_pods(self) -> list[Json]:
        """Nothing that a pod on a lost node says is current."""
        return [pod for pod in self.pods if not self.node_outage(pod)]

    @cached_property
    def recent_events(self) -> dict[str, list[Json]]:
        """By the name of the pod, newest first."""
        by_subject = defaultdict(list)
        for each in self.events:
            if self.now - last_seen(each) < RECENT_SECONDS:
                subject = each["involvedObject"]
                uid = subject.get("uid") or ""
                by_subject[uid, "" if uid else subject.get("name")].append(each)
        return {
            name_of(pod): about(
                pod, [*by_subject[pod["metadata"]["uid"], ""], *by_subject["", name_of(pod)]]
            )
            for pod in self.pods
        }

    @cached_property
    def proven_containers(self) -> list[Json]:
        """The specs of those that are ready, well past their start, and have never ended."""
        return [
            spec
            for pod in self.reachable_pods
            for status in statuses_of(pod)
            if status.get("ready")
            and not any(dig(status, state, "terminated") for state in ("state", "lastState"))
            and self.now - seconds(dig(status, "state", "running", "startedAt")) > STARTING_SECONDS
            for spec in containers_of(pod)
            if spec["name"] == status["name"]
        ]

    def node_outage(self, pod: Json) -> Json | None:
        """The condition that shows its node to be down."""
        if node := self.nodes.get(pod["spec"].get("nodeName", "")):
            ready = condition(node, "Ready")
            return ready if ready.get("status") in ("False", "Unknown") else None
        # Only the node controller marks a pod unready while all its containers are ready.
        ready, statuses = condition(pod, "Ready"), dig(pod, "status", "containerStatuses") or []
        is_marked = ready.get("status") == "False" and not ready.get("reason")
        return ready if is_marked and statuses and all(each["ready"] for each in statuses) else None
