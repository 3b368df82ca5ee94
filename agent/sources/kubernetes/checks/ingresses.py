"""Ingresses that were meant for a workload, and bring it no requests."""

from collections.abc import Iterator

from agent.analysis.fixes import Fix
from agent.sources.kubernetes.browsing.dating import last_write
from agent.sources.kubernetes.checking import Defect, check
from agent.sources.kubernetes.objects import Json, compact, dig, name_of, seconds
from agent.sources.kubernetes.snapshot import Snapshot
from agent.sources.kubernetes.surroundings.backends import backends_of, dead_end, is_meant_for
from memory.phrases import names, say
from memory.wording import message

# GKE's controller takes these without any IngressClass.
_BUILT_IN_CLASSES = ("gce", "gce-internal")

_DEAD_END = message(
    "kubernetes.ingress.dead_end", en="Ingress {name} {flaw}", zh="Ingress {name} {flaw}"
)
_POINT = message(
    "kubernetes.ingress.point",
    en="Point Ingress {name} at Service {service}, port {port}.",
    zh="把 Ingress {name} 指向 Service {service} 的 {port} 端口。",
)
_NO_CLASS = message(
    "kubernetes.ingress.no_class",
    en="Ingress {name} asks for class {wanted}, and the cluster has {classes:list}",
    zh="Ingress {name} 指定的类是 {wanted}，而集群中的类为：{classes:list}",
)
_SET_CLASS = message(
    "kubernetes.ingress.set_class",
    en="Set the class of Ingress {name} to {wanted}.",
    zh="把 Ingress {name} 的类改为 {wanted}。",
)


@check(
    order=160,
    effect="cut_off",
    reads=["ingresses"],
    name={"en": "its Ingress leads nowhere", "zh": "Ingress 的后端不存在"},
    advice={
        "en": "Point the Ingress at a Service and a port of {service}.",
        "zh": "把 Ingress 指向 {service} 的 Service 和端口。",
    },
)
def ingress_backend(seen: Snapshot) -> Iterator[Defect]:
    """One way in that works is enough, since a forgotten path is common, and harms nobody."""
    if (listed := seen.lists.get("services")) is None:
        return
    services, own = {name_of(each): each for each in listed}, _own_services(seen)
    known_as = {seen.workload.target.name, *own}
    ways = [
        (ingress, backend, dead_end(backend, services))
        for ingress in seen.lists.get("ingresses") or []
        for backend in backends_of(ingress, "Ingress")
        if backend.name in own
        or (backend.name not in services and is_meant_for(ingress, backend, known_as))
    ]
    flaws = [(ingress, backend, flaw) for ingress, backend, flaw in ways if flaw]
    for ingress, backend, flaw in flaws[:1] if len(flaws) == len(ways) else ():
        name, fix = name_of(ingress), None
        service = own.get(backend.name) or next(iter(own.values()), None)
        if service and (ports := service["spec"].get("ports")):
            advice = _POINT(name=name, service=name_of(service), port=str(ports[0]["port"]))
            fix = Fix(advice=advice, command=seen.kubectl("edit", "ingress", name))
        yield Defect(_DEAD_END(name=name, flaw=flaw), last_write(ingress).at, fix=fix)


@check(
    order=170,
    effect="cut_off",
    reads=["ingresses"],
    name={"en": "no controller serves its Ingress", "zh": "没有控制器处理它的 Ingress"},
    advice={
        "en": "Give the Ingress of {service} a class that the cluster has.",
        "zh": "为 {service} 的 Ingress 指定集群中已有的类。",
    },
)
def ingress_class(seen: Snapshot) -> Iterator[Defect]:
    if (listed := seen.lists.get("ingressclasses")) is None:
        return
    classes, own = sorted(map(name_of, listed)), _own_services(seen)
    for ingress in seen.lists.get("ingresses") or []:
        name, wanted = name_of(ingress), dig(ingress, "spec", "ingressClassName")
        if not wanted or wanted in (*classes, *_BUILT_IN_CLASSES) or _has_been_served(ingress):
            continue
        if any(backend.name in own for backend in backends_of(ingress, "Ingress")):
            offered = names(classes[:4]) or [say("kubernetes.none")]
            detail = _NO_CLASS(name=name, wanted=wanted, classes=offered)
            yield Defect(detail, last_write(ingress).at, fix=_with_class(name, classes, seen))


def _own_services(seen: Snapshot) -> dict[str, Json]:
    return {name_of(each): each for each in seen.services or []}


def _has_been_served(ingress: Json) -> bool:
    """An address that was given before the last edit may be left over."""
    entries = ingress["metadata"].get("managedFields") or []
    given = [seconds(each.get("time")) for each in entries if each.get("subresource") == "status"]
    has_address = bool(dig(ingress, "status", "loadBalancer", "ingress"))
    write = last_write(ingress)
    is_left_over = "spec.ingressClassName" in write.fields and max(given, default=0) < write.at
    return has_address and not is_left_over


def _with_class(name: str, classes: list[str], seen: Snapshot) -> Fix | None:
    """Of several, one may be public, so it is not for the bot to choose."""
    if len(classes) != 1:
        return None
    patch = compact({"spec": {"ingressClassName": classes[0]}})
    line = seen.kubectl("patch", "ingress", name, "--type", "merge", "-p", patch)
    return Fix(advice=_SET_CLASS(name=name, wanted=classes[0]), command=line)
