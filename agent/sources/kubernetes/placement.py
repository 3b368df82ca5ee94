"""Which nodes a pod may run on."""

from agent.sources.kubernetes.objects import Json, condition, dig, holds, labels_of, name_of

CORDON = "node.kubernetes.io/unschedulable"
ZONE = "topology.kubernetes.io/zone"
_CONTROL_PLANE = ("control-plane", "controlplane", "master")
_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def required(pod: Json, affinity: str) -> list[Json]:
    """The terms of its nodeAffinity, podAffinity or podAntiAffinity."""
    terms = dig(pod, "spec", "affinity", affinity, _REQUIRED) or []
    return list(terms["nodeSelectorTerms"] if isinstance(terms, dict) else terms)


def eligible(pod: Json, nodes: list[Json]) -> list[Json]:
    """Those that its selector and node affinity allow."""
    selector, terms = pod["spec"].get("nodeSelector", {}), required(pod, "nodeAffinity")
    return [
        node
        for node in nodes
        if selector.items() <= labels_of(node).items()
        and (not terms or any(_meets(node, term) for term in terms))
    ]


def untolerated(pod: Json, node: Json) -> list[Json]:
    """The node's taints that keep the pod off it, but for a cordon's."""
    tolerations = pod["spec"].get("tolerations", [])
    return [
        taint
        for taint in node["spec"].get("taints", [])
        if taint["effect"] != "PreferNoSchedule"
        and taint["key"] != CORDON
        and not any(_tolerates(each, taint) for each in tolerations)
    ]


def is_control_plane(node: Json) -> bool:
    labels = labels_of(node)
    has_role = any(f"node-role.kubernetes.io/{role}" in labels for role in _CONTROL_PLANE)
    return has_role or labels.get("kubernetes.io/role") in _CONTROL_PLANE


def is_lost(node: Json) -> bool:
    return condition(node, "Ready").get("status") in ("False", "Unknown")


def _meets(node: Json, term: Json) -> bool:
    fields = {"metadata.name": name_of(node)}
    return all(holds(each, labels_of(node)) for each in term.get("matchExpressions", [])) and all(
        holds(each, fields) for each in term.get("matchFields", [])
    )


def _tolerates(toleration: Json, taint: Json) -> bool:
    is_about_it = all(toleration.get(each) in (None, "", taint[each]) for each in ("key", "effect"))
    is_any_value = toleration.get("operator") == "Exists"
    return is_about_it and (is_any_value or toleration.get("value", "") == taint.get("value", ""))
