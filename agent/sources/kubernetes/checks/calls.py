"""Settings that keep a pod from reaching what it calls.

A variable may be unused, so these are mere limits unless a container is failing.
"""

import difflib
import re
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network

from agent.analysis.fixes import Fix
from agent.analysis.runtime_state import ProblemEffect
from agent.sources.kubernetes.addresses import Address
from agent.sources.kubernetes.checking import Defect, check
from agent.sources.kubernetes.containers import containers_in
from agent.sources.kubernetes.mending import (
    edit_workload,
    merge_patch,
    patch_pods,
    set_in_container,
)
from agent.sources.kubernetes.objects import Json, created, dig, name_of
from agent.sources.kubernetes.routing import names_for
from agent.sources.kubernetes.sensitive import hints_at_a_secret
from agent.sources.kubernetes.snapshot import Snapshot
from memory.phrases import names, say

_ALIKE = 0.85
# No cluster's range of Service addresses is wider.
_SERVICE_PREFIX = 12


@check(
    order=87,
    effect="limit",
    name={"en": "its pods do not use cluster DNS", "zh": "Pod 未使用集群 DNS"},
    advice={
        "en": "Set the dnsPolicy of {service} to ClusterFirst.",
        "zh": "把 {service} 的 dnsPolicy 设为 ClusterFirst。",
    },
    misdirects_calls=True,
)
def dns_policy(seen: Snapshot) -> Iterator[Defect]:
    spec, own = seen.workload.template["spec"], seen.workload.target.namespace
    policy, on_host = spec.get("dnsPolicy") or "ClusterFirst", spec.get("hostNetwork")
    servers = dig(spec, "dnsConfig", "nameservers") or []
    needed = [each.host for each in seen.related.addresses if _service_of(each, seen)]
    if policy == "None" and not any(_may_be_cluster_dns(each, seen) for each in servers):
        how = say("kubernetes.fault.dns.servers", servers=names(servers))
    elif policy == "None" and not dig(spec, "dnsConfig", "searches"):
        how, needed = say("kubernetes.fault.dns.searches"), [h for h in needed if ".svc." not in h]
    elif policy == "Default" or (policy == "ClusterFirst" and on_host):
        how = say(
            "kubernetes.fault.dns.host" if on_host else "kubernetes.fault.dns.node", policy=policy
        )
    else:
        return
    if needed and own in seen.related.services:
        right = "ClusterFirstWithHostNet" if on_host else "ClusterFirst"
        fields: Json = {"dnsPolicy": right}
        if servers:
            fields["dnsConfig"] = {"nameservers": None}
        fix = Fix(advice=say("kubernetes.fix.dns", policy=right), command=patch_pods(seen, fields))
        detail = say("kubernetes.fault.dns", how=how, host=seen.clip(needed[0]))
        yield Defect(detail, _since(seen), fix=fix, effect=_effect(seen))


@check(
    order=88,
    effect="limit",
    name={"en": "a variable holds a wrong address", "zh": "环境变量中的地址有误"},
    advice={
        "en": "Correct the address in the variables of {service}.",
        "zh": "更正 {service} 环境变量中的地址。",
    },
    misdirects_calls=True,
)
def wrong_address(seen: Snapshot) -> Iterator[Defect]:
    spec = seen.workload.template["spec"]
    aliases = {host for each in spec.get("hostAliases", []) for host in each.get("hostnames", [])}
    for address in (each for each in seen.related.addresses if each.host not in aliases):
        variable, written = address.variable, seen.clip(str(address))
        if service := _service_of(address, seen):
            ports = _ports(service)
            if _serves(service, address.port):
                continue
            listed = names(map(str, ports))
            detail = say(
                "kubernetes.fault.address.port",
                service=name_of(service),
                ports=listed,
                variable=variable,
                address=written,
            )
            behind = [
                p["port"] for p in service["spec"]["ports"] if p.get("targetPort") == address.port
            ]
            port = min(behind or ports, key=lambda each: abs(each - (address.port or 0)))
            wrong, right = str(address), f"{address.host}:{port}"
        elif near := _meant(address, seen):
            detail = say(
                "kubernetes.fault.address.host", near=near, variable=variable, address=written
            )
            wrong, right = address.host, near
        else:
            continue
        fix = _correct(address, wrong, right, seen)
        yield Defect(detail, _since(seen), fix=fix, effect=_effect(seen, address.container))


def _service_of(address: Address, seen: Snapshot) -> Json | None:
    known = seen.related.services
    namespace, name = address.service(seen.workload.target.namespace, known) or ("", "")
    return next((each for each in known.get(namespace, []) if name_of(each) == name), None)


def _meant(address: Address, seen: Snapshot) -> str | None:
    """The host to write instead. With no likely one, the variable is taken to be unused."""
    known, own = seen.related.services, seen.workload.target.namespace
    namespace, name = address.service(own, known) or ("", "")
    # A workload of that name lacks its Service, which is that workload's fault.
    is_its_fault = namespace == own and any(
        name in names_for(name_of(each)) for each in seen.related.workloads
    )
    if namespace not in known or is_its_fault:
        return None
    used = [*(seen.services or []), *(_service_of(each, seen) for each in seen.related.addresses)]
    alike = [
        (difflib.SequenceMatcher(None, name, other).ratio(), other)
        for each in known[namespace]
        if _is_alike(name, other := name_of(each))
        and _serves(each, address.port)
        and each not in used
    ]
    if alike:
        return re.sub(rf"(?<![^.]){re.escape(name)}(?![^.])", max(alike)[1], address.host, count=1)
    elsewhere = [
        space
        for space, services in known.items()
        for each in services
        if name_of(each) == name and _serves(each, address.port)
    ]
    return f"{name}.{elsewhere[0]}.svc" if len(elsewhere) == 1 else None


def _is_alike(name: str, other: str) -> bool:
    is_extended = name.startswith(f"{other}-") or other.startswith(f"{name}-")
    return is_extended or difflib.SequenceMatcher(None, name, other).ratio() >= _ALIKE


def _ports(service: Json) -> list[int]:
    return sorted({each["port"] for each in service["spec"].get("ports", [])})


def _serves(service: Json, port: int | None) -> bool:
    """A Service with no address of its own lets any port through."""
    spec = service["spec"]
    is_open = spec.get("clusterIP") == "None" or spec.get("externalName") or not spec.get("ports")
    return port is None or bool(is_open) or port in _ports(service)


def _correct(address: Address, wrong: str, right: str, seen: Snapshot) -> Fix:
    value = re.sub(rf"(?i)(?<![\w.-]){re.escape(wrong)}(?![\w-])", right, address.value)
    is_secret = re.search("[@?;]", value) or hints_at_a_secret(address.variable, value)
    is_plain = not is_secret and seen.clip(value) == value
    variable, before = address.variable, seen.clip(wrong)
    if name := address.config_map:
        patch = merge_patch(seen, f"configmap/{name}", {"data": {address.entry: value}})
        command = patch if is_plain else seen.kubectl("edit", f"configmap/{name}")
        return Fix(
            advice=say(
                "kubernetes.fix.address.config_map",
                name=name,
                variable=variable,
                before=before,
                after=right,
            ),
            command=command,
        )
    setting = set_in_container(seen, address.container, "env", f"{address.variable}={value}")
    return Fix(
        advice=say("kubernetes.fix.address", variable=variable, before=before, after=right),
        command=setting if is_plain else edit_workload(seen),
    )


def _may_be_cluster_dns(server: str, seen: Snapshot) -> bool:
    """It lies among the Services' addresses, or is a cache on the node or in the pod."""
    with suppress(ValueError):
        address = IPv4Address(server)
        near = IPv4Network((server, _SERVICE_PREFIX), strict=False)
        every = [
            s["spec"].get("clusterIP", "") for each in seen.related.services.values() for s in each
        ]
        known = [IPv4Address(each) for each in every if "." in each]
        is_local = address.is_link_local or address.is_loopback
        return is_local or not known or any(each in near for each in known)
    return True


def _effect(seen: Snapshot, container: str | None = None) -> ProblemEffect:
    failing = {each.name for each in containers_in(seen, "loop", "unready")}
    return "instances" if failing & {container} or (failing and not container) else "limit"


def _since(seen: Snapshot) -> float:
    """No later than when its oldest failing pod was made. Unknown if none fails."""
    return min((created(each.pod) for each in containers_in(seen, "loop", "unready")), default=0)
