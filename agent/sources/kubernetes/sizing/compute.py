"""The CPU and memory of a workload's containers, and how one would be given more."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from agent.analysis.fixes import Fix, kubectl
from agent.sources.kubernetes.kinds.located import LocatedWorkload
from agent.sources.kubernetes.objects import (
    Json,
    compact,
    containers_of,
    created,
    dig,
    own_containers,
    quantity,
    statuses_of,
    written_as,
)
from memory.phrases import Phrase, say

Resource = Literal["cpu", "memory"]

# The kinds whose pod template can be changed, and where it lies. A Job's is fixed.
TEMPLATE_PATHS = {
    **dict.fromkeys(("Deployment", "StatefulSet", "DaemonSet"), "/spec/template"),
    "CronJob": "/spec/jobTemplate/spec/template",
}
# An injected proxy is in no template. Its mesh sizes it by an annotation.
_PROXY_MEMORY_LIMITS = {
    "istio-proxy": "sidecar.istio.io/proxyMemoryLimit",
    "linkerd-proxy": "config.linkerd.io/proxy-memory-limit",
}


def container_path(template: Json, name: str) -> str | None:
    """Within the template, as a JSON Pointer."""
    for field in ("containers", "initContainers"):
        for number, container in enumerate(template["spec"].get(field, [])):
            if container["name"] == name:
                return f"/spec/{field}/{number}"
    return None


@dataclass(frozen=True)
class Compute:
    workload: LocatedWorkload
    # Those that have ended included.
    pods: list[Json]
    limit_ranges: list[Json]

    @property
    def containers(self) -> dict[str, Json]:
        """Their resources. A real pod has the sidecars and defaults that admission adds."""
        newest = max(self.pods, key=created, default=self.workload.template)
        found = {each["name"]: each.get("resources", {}) for each in containers_of(newest)}
        for each in containers_of(self.workload.template):
            found[each["name"]] = {
                side: (dig(found, each["name"], side) or {}) | (dig(each, "resources", side) or {})
                for side in ("requests", "limits")
            }
        return found

    @property
    def main(self) -> str:
        return own_containers(self.workload.template)[0]

    @property
    def last_killed(self) -> str | None:
        kills = [
            (end.get("finishedAt") or "", str(status["name"]))
            for pod in self.pods
            for status in statuses_of(pod)
            for state in ("state", "lastState")
            if (end := dig(status, state, "terminated")) and end.get("reason") == "OOMKilled"
            if status["name"] in self.containers
        ]
        return max(kills)[1] if kills else None

    def describe(self) -> Iterator[Phrase]:
        for name, given in self.containers.items():
            cpu, memory = (_figures(given, resource) for resource in ("cpu", "memory"))
            yield say("capacity.container", container=name, cpu=cpu, memory=memory)

    def more(self, resource: Resource, service: str, context: str | None) -> Fix | None:
        """Twice its limit or, with no limit, twice its request. With neither there is no figure."""
        name = (self.last_killed if resource == "memory" else None) or self.main
        limit, request = (dig(self.containers[name], s, resource) for s in ("limits", "requests"))
        before = limit or request
        if not quantity(before):
            return None
        doubled, ceiling = 2 * quantity(before), self._ceiling(resource)
        # No runtime can even set a container up in a few mebibytes.
        doubled = max(doubled, 64 * 2**20) if resource == "memory" else doubled
        after = written_as(resource, ceiling if quantity(before) < ceiling < doubled else doubled)
        sides = {"limits": after} if limit else {}
        if not limit or quantity(request) == quantity(limit):
            # Equal ones make the pod Guaranteed, which it should stay.
            sides["requests"] = after
        whose: Phrase | str = service
        if name != self.main:
            whose = say("capacity.container_of", container=name, service=service)
        what = say(f"capacity.{resource}_{'limit' if limit else 'request'}")
        argv = self._argv(name, resource, sides)
        fix = Fix(
            advice=say("capacity.raise", what=what, whose=whose, before=before, after=after),
            command=kubectl(context, self.workload.target.namespace, *argv) if argv else "",
        )
        if argv[:1] != ["set"]:
            return fix
        args = {"service": service} | ({"container": name} if name != self.main else {})
        args |= {f"{resource}_{side.removesuffix('s')}": value for side, value in sides.items()}
        return fix.model_copy(update={"tool": "set_resources", "args": args})

    def _ceiling(self, resource: str) -> float:
        limits = [each for found in self.limit_ranges for each in found["spec"].get("limits", [])]
        maxima = [dig(each, "max", resource) for each in limits if each["type"] == "Container"]
        return min(map(quantity, filter(None, maxima)), default=math.inf)

    def _argv(self, name: str, resource: str, sides: Mapping[str, str]) -> list[str]:
        target, path = self.workload.target, container_path(self.workload.template, name)
        named = target.typed
        if self.workload.members or target.kind not in (*TEMPLATE_PATHS, "Rollout"):
            return []  # what its owner makes pods from is not known
        if path and target.kind in TEMPLATE_PATHS:
            flags = [f"--{side}={resource}={value}" for side, value in sides.items()]
            return ["set", "resources", named, "-c", name, *flags]
        if target.kind == "CronJob" or "workloadRef" in self.workload.spec:
            return []
        if path is None:
            if name not in _PROXY_MEMORY_LIMITS or "limits" not in sides:
                return []
            notes = {"annotations": {_PROXY_MEMORY_LIMITS[name]: sides["limits"]}}
            return ["patch", named, *merge_patch({"template": {"metadata": notes}})]
        # kubectl sets the resources only of the kinds that it was built with.
        own = next(each for each in containers_of(self.workload.template) if each["name"] == name)
        given = dict(own.get("resources") or {})
        given |= {side: {**given.get(side, {}), resource: value} for side, value in sides.items()}
        patch = [{"op": "add", "path": f"/spec/template{path}/resources", "value": given}]
        return ["patch", named, "--type=json", "-p", compact(patch)]


def merge_patch(spec: Json) -> list[str]:
    """The arguments with which kubectl patch sets these fields of a spec."""
    return ["--type=merge", "-p", compact({"spec": spec})]


def _figures(given: Json, resource: str) -> Phrase:
    unset = say("kubernetes.unset")
    request, limit = (dig(given, side, resource) or unset for side in ("requests", "limits"))
    return say("capacity.figures", request=request, limit=limit)
