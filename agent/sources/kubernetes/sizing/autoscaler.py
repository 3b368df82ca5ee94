"""A workload's autoscaler, and the object in which its bounds are set."""

from dataclasses import dataclass

from agent.sources.kubernetes.api import path_of
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.objects import Json, dig, name_of, owner_of, scales
from agent.sources.kubernetes.targets import Target


@dataclass(frozen=True)
class Autoscaler:
    """KEDA writes its HorizontalPodAutoscaler anew from a ScaledObject, which is then the place."""

    hpa: Json

    @property
    def is_keda(self) -> bool:
        return owner_of(self.hpa).get("kind") == "ScaledObject"

    @property
    def kind(self) -> str:
        return "ScaledObject" if self.is_keda else "HorizontalPodAutoscaler"

    @property
    def name(self) -> str:
        return str(owner_of(self.hpa)["name"]) if self.is_keda else name_of(self.hpa)

    @property
    def path(self) -> str:
        namespace = self.hpa["metadata"]["namespace"]
        if self.is_keda:
            return f"/apis/keda.sh/v1alpha1/namespaces/{namespace}/scaledobjects/{self.name}"
        return path_of("horizontalpodautoscalers", namespace, self.name)

    @property
    def fields(self) -> tuple[str, str]:
        """Of the spec: the lower bound, and the upper."""
        if self.is_keda:
            return "minReplicaCount", "maxReplicaCount"
        return "minReplicas", "maxReplicas"

    @property
    def least(self) -> int:
        return int(self.hpa["spec"].get("minReplicas", 1))

    @property
    def most(self) -> int:
        return int(self.hpa["spec"]["maxReplicas"])

    @property
    def wanted(self) -> int:
        return int(dig(self.hpa, "status", "desiredReplicas") or 0)


async def autoscalers_of(cluster: Cluster, target: Target) -> list[Autoscaler]:
    every = await cluster.lists.at_least("horizontalpodautoscalers", target.namespace)
    return [Autoscaler(each) for each in every if scales(each, target)]
