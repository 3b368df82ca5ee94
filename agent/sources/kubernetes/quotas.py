"""A ResourceQuota as the cause of a fault."""

import math
from collections.abc import Iterator, Mapping

from agent.analysis.fixes import Fix
from agent.analysis.things import Thing
from agent.sources.kubernetes.mending import merge_patch
from agent.sources.kubernetes.objects import Json, dig, name_of, quantity, written, written_as
from agent.sources.kubernetes.snapshot import Snapshot
from memory.phrases import Phrase, say


def quota_thing(seen: Snapshot, name: str) -> Thing:
    return Thing(kind="ResourceQuota", name=f"{seen.workload.target.namespace}/{name}")


def raise_quota(seen: Snapshot, name: str, needed: Mapping[str, float]) -> Fix:
    hard = {resource: _rounded_up(resource, value) for resource, value in needed.items()}
    return Fix(
        advice=say("kubernetes.fix.quota", quota=name, limits=written(hard)),
        command=merge_patch(seen, f"resourcequota/{name}", {"spec": {"hard": hard}}),
    )


def used_up(seen: Snapshot, *resources: str) -> Iterator[tuple[Json, str]]:
    """The quotas that leave nothing of one of these resources, with that resource."""
    for quota in seen.related.quotas:
        hard, used = (dig(quota, "status", side) or {} for side in ("hard", "used"))
        for resource in hard:
            if resource.endswith(resources) and quantity(used.get(resource)) >= quantity(
                hard[resource]
            ):
                yield quota, resource


def describe_use(quota: Json, resource: str) -> Phrase:
    used, hard = (str(dig(quota, "status", side, resource) or 0) for side in ("used", "hard"))
    return say(
        "kubernetes.fault.quota_use", quota=name_of(quota), resource=resource, used=used, hard=hard
    )


def room_for_one(seen: Snapshot, quota: Json, resource: str) -> Fix:
    used = quantity(dig(quota, "status", "used", resource))
    return raise_quota(seen, name_of(quota), {resource: used + 1})


def _rounded_up(resource: str, value: float) -> str:
    if resource.endswith("cpu"):
        return written_as("cpu", value)
    is_bytes = resource.endswith(("memory", "storage")) or "hugepages" in resource
    return written_as("memory", value) if is_bytes else str(math.ceil(value))
