"""Whether any node has room for a pod. A dry run does not ask the scheduler."""

from agent.sources.kubernetes.api import optional
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.objects import (
    Json,
    amount,
    dig,
    is_live,
    is_ready,
    labels_of,
    name_of,
    pod_needs,
    quantity,
)
from agent.sources.kubernetes.placement import untolerated
from memory.phrases import Phrase, say

_RESOURCES = ("cpu", "memory")
# Each takes a request.
_MOST_NODES = 12


def takes_pods(node: Json, pod: Json | None = None) -> bool:
    """By default, those that tolerate nothing."""
    is_open = is_ready(node) and not node["spec"].get("unschedulable")
    return is_open and not untolerated(pod or {"spec": {}}, node)


async def pods_on(cluster: Cluster, node: str) -> list[Json] | None:
    """None if they cannot be read, or the source is set to read only some namespaces."""
    if cluster.settings.namespaces:
        return None
    pods = await optional(cluster.lists.exactly("pods", None, fields=f"spec.nodeName={node}"))
    return None if pods is None else list(filter(is_live, pods))


async def lack_of_room(cluster: Cluster, pod: Json) -> Phrase | None:
    """None also if that cannot be told. Affinity is not weighed, so there may be less room."""
    needs = {resource: pod_needs(pod, "requests", resource) for resource in _RESOURCES}
    nodes = await optional(cluster.lists.exactly("nodes", None)) if any(needs.values()) else None
    if not nodes:
        return None

    def fits(node: Json, others: list[Json]) -> bool:
        return all(
            need + sum(pod_needs(each, "requests", resource) for each in others)
            <= quantity(dig(node, "status", "allocatable", resource)) + 1e-9
            for resource, need in needs.items()
        )

    selector = pod["spec"].get("nodeSelector", {})
    large_enough = [
        node
        for node in nodes
        if takes_pods(node, pod) and selector.items() <= labels_of(node).items()
        if fits(node, [])
    ]
    if len(large_enough) > _MOST_NODES:
        return None
    for node in large_enough:
        others = await pods_on(cluster, name_of(node))
        if others is None or fits(node, others):
            return None
    cpu, memory = (amount(resource, need) for resource, need in needs.items())
    return say("remedy.warn.no_room", cpu=cpu, memory=memory)
