"""Reads the plain JSON of Kubernetes objects."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from agent.sources.kubernetes.targets import Target

Json = dict[str, Any]

_QUANTITY = re.compile(r"([+-]?[\d.]+(?:[eE][+-]?\d+)?)([numkKMGTPE]i?)?")
_POWERS = {"n": -3, "u": -2, "m": -1, "k": 1, "K": 1, "M": 2, "G": 3, "T": 4, "P": 5, "E": 6}
_MESH_PROXIES = ("istio-proxy", "linkerd-proxy")


def dig(value: Any, *keys: str) -> Any:
    """None if any key on the way is missing."""
    for key in keys:
        value = (value or {}).get(key)
    return value


def name_of(item: Json) -> str:
    return str(item["metadata"]["name"])


def labels_of(item: Json) -> dict[str, str]:
    return dig(item, "metadata", "labels") or {}


def annotations_of(item: Json) -> dict[str, str]:
    return dig(item, "metadata", "annotations") or {}


def owner_of(item: Json) -> Json:
    owners = item["metadata"].get("ownerReferences", [])
    return next((owner for owner in owners if owner.get("controller")), {})


def seconds(stamp: str | None) -> float:
    """0 for a time that is not set."""
    return datetime.fromisoformat(stamp).timestamp() if stamp else 0


def created(item: Json) -> float:
    return seconds(item["metadata"].get("creationTimestamp"))


def condition(item: Json, kind: str) -> Json:
    conditions = dig(item, "status", "conditions") or []
    return next((each for each in conditions if each["type"] == kind), {})


def is_ready(item: Json) -> bool:
    return condition(item, "Ready").get("status") == "True"


def is_live(pod: Json) -> bool:
    has_ended = dig(pod, "status", "phase") in ("Succeeded", "Failed")
    return not has_ended and "deletionTimestamp" not in pod["metadata"]


def containers_of(pod: Json) -> list[Json]:
    """Of a pod or a pod template, with init containers last."""
    return [*pod["spec"]["containers"], *pod["spec"].get("initContainers", [])]


def statuses_of(pod: Json) -> list[Json]:
    status = pod.get("status", {})
    return [*status.get("containerStatuses", []), *status.get("initContainerStatuses", [])]


def own_containers(pod: Json) -> list[str]:
    """The main one first, and without a mesh's proxy."""
    every = [container["name"] for container in pod["spec"]["containers"]]
    own = [name for name in every if name not in _MESH_PROXIES] or every
    main = annotations_of(pod).get("kubectl.kubernetes.io/default-container")
    return sorted(own, key=lambda name: name != main)


def images_of(template: Json) -> list[str]:
    return list(dict.fromkeys(each.get("image", "") for each in template["spec"]["containers"]))


def references(template: Json, kind: str) -> list[str]:
    """The names of the objects of this kind, "configMap" or "secret", that a pod uses."""
    found = []
    for container in containers_of(template):
        found += [dig(each, f"{kind}Ref", "name") for each in container.get("envFrom", [])]
        for variable in container.get("env", []):
            found.append(dig(variable, "valueFrom", f"{kind}KeyRef", "name"))
    for volume in template["spec"].get("volumes", []):
        for source in (volume, *(dig(volume, "projected", "sources") or [])):
            found.append(dig(source, kind, "name") or dig(source, kind, "secretName"))
    return [name for name in dict.fromkeys(found) if name]


def claims_of(pod: Json) -> list[str]:
    volumes = pod["spec"].get("volumes", [])
    return [name for each in volumes if (name := dig(each, "persistentVolumeClaim", "claimName"))]


def quantity(text: str | int | None) -> float:
    """500m is 0.5, and 1Ki is 1024."""
    match = _QUANTITY.fullmatch(str(text or 0))
    if not match:
        return 0
    number, unit = float(match[1]), match[2] or ""
    return number * float(1024 if unit.endswith("i") else 1000) ** _POWERS.get(unit[:1], 0)


def pod_needs(pod: Json, side: str, resource: str) -> float:
    """Its "requests" or "limits", added up as the scheduler and quotas do."""

    def need(container: Json) -> float:
        limit = dig(container, "resources", "limits", resource)
        return quantity(dig(container, "resources", side, resource) or limit)

    first = pod["spec"].get("initContainers", [])
    sidecars = [each for each in first if each.get("restartPolicy") == "Always"]
    together = sum(map(need, [*pod["spec"]["containers"], *sidecars]))
    whole = quantity(dig(pod, "spec", "resources", side, resource))
    return whole or max([together, *map(need, first)])


def selects(selector: Json | None, labels: Mapping[str, str]) -> bool:
    """For a label selector, as workloads and disruption budgets have."""
    if selector is None:
        return False
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        holds(each, labels) for each in selector.get("matchExpressions", [])
    )


def fronts(service: Json, pods: Iterable[Json]) -> bool:
    """Whether a Service selects any of these pods or pod templates."""
    selector = service["spec"].get("selector")
    return bool(selector) and any(selector.items() <= labels_of(pod).items() for pod in pods)


def written(labels: Mapping[str, str]) -> str:
    return ",".join(f"{key}={value}" for key, value in sorted(labels.items()))


def written_selector(selector: Json) -> str:
    expressions = [
        f"{each['key']} {each['operator']} {','.join(each.get('values', []))}".strip()
        for each in selector.get("matchExpressions", [])
    ]
    return "; ".join(filter(None, [written(selector.get("matchLabels", {})), *expressions]))


def last_seen(event: Json) -> float:
    stamps = (
        dig(event, "series", "lastObservedTime"),
        *map(event.get, ("lastTimestamp", "eventTime")),
    )
    return max(map(seconds, stamps)) or created(event)


def gist_of(said: Json) -> str:
    """The message of an event or a status. An eviction's goes on with each pod's own figures."""
    message = str(said.get("message") or "")
    return message.partition(". ")[0] if said.get("reason") == "Evicted" else message


def about(item: Json, events: list[Json]) -> list[Json]:
    """Newest first. By uid, since a StatefulSet's next pod has the same name."""
    uid, name = item["metadata"]["uid"], name_of(item)
    own = [
        event
        for event in events
        if (subject := event["involvedObject"]).get("uid") == uid
        or (not subject.get("uid") and subject.get("name") == name)
    ]
    return sorted(own, key=last_seen, reverse=True)


def last_written(body: Json, *field: str) -> float:
    entries = body["metadata"].get("managedFields", [])
    writers = [each for each in entries if dig(each, "fieldsV1", *field) is not None]
    return max((seconds(each.get("time")) for each in writers), default=0)


def describe_probe(probe: Json) -> str:
    if http := probe.get("httpGet"):
        return f"GET :{http['port']}{http.get('path', '/')}"
    if "exec" in probe:
        return " ".join(probe["exec"].get("command", []))
    kind = "grpc" if "grpc" in probe else "tcpSocket"
    return f"{kind.removesuffix('Socket').upper()} :{dig(probe, kind, 'port')}"


def amount(resource: str, value: float) -> str:
    if "memory" not in resource and "storage" not in resource:
        return f"{round(value, 3):g}"
    return f"{value / 2**30:.4g}Gi" if value >= 2**30 else f"{value / 2**20:.4g}Mi"


def holds(expression: Json, labels: Mapping[str, str]) -> bool:
    key, operator = str(expression["key"]), str(expression["operator"])
    if operator in ("In", "NotIn"):
        return (labels.get(key) in expression["values"]) == (operator == "In")
    if operator in ("Gt", "Lt"):
        more = quantity(labels.get(key)) - quantity(expression["values"][0])
        return key in labels and (more > 0 if operator == "Gt" else more < 0)
    return (key in labels) == (operator == "Exists")


def compact(body: object) -> str:
    return json.dumps(body, separators=(",", ":"), ensure_ascii=False)


def written_as(resource: str, value: float) -> str:
    """As a person would write it in a manifest, rounded up: 1500m, 2, 768Mi or 4Gi."""
    if resource == "cpu":
        millis = math.ceil(round(value * 1000, 3))
        return f"{millis}m" if millis % 1000 else str(millis // 1000)
    mebibytes = math.ceil(value / 2**20)
    return f"{mebibytes}Mi" if mebibytes % 1024 else f"{mebibytes // 1024}Gi"


def scales(hpa: Json, target: Target) -> bool:
    reference = hpa["spec"]["scaleTargetRef"]
    return (reference.get("kind"), reference.get("name")) == (target.kind, target.name)


def settings_text(template: Json) -> str:
    """Its variables and options, each as NAME=VALUE on a line."""
    lines = []
    for container in containers_of(template):
        lines += [f"{each['name']}={each.get('value', '')}" for each in container.get("env", [])]
        argv = "\n".join([*container.get("command", []), *container.get("args", [])])
        lines.append(re.sub(r"(?m)^(-[\w.-]+)\n(?!-)", r"\1=", argv))
    return "\n".join(lines)


def data_text(config_map: Json) -> str:
    return "\n".join(f"{key}={value}" for key, value in config_map.get("data", {}).items())
