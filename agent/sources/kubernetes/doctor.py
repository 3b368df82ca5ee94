"""What `watchmate doctor` says of a cluster: the connection, and each permission."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.discovery import WorkloadDiscoverer
from agent.sources.kubernetes.rights import CORDON, may
from agent.sources.protocols import SourceError
from agent.sources.source import Check, failed_check
from memory.phrases import Phrase

_WORKLOADS = ("deployments", "statefulsets", "daemonsets")
_MOST_NAMESPACES = 20
_GAPS = {
    "one_namespace": "it may not list the whole cluster, so only {namespace} is read",
    "forbidden": "it may not list {namespace}",
    "too_many": "only the first {most} {resource} are read",
    "no_services": "it cannot list Services",
    "empty": "{namespace} has none",
    "nothing": "there are none outside Kubernetes' own namespaces",
    "unread_kind": "it may not list all {resource}",
}


@dataclass(frozen=True)
class Rights:
    name: str
    # Each is "VERB RESOURCE".
    needed: tuple[str, ...]
    without: Literal["warning", "failed"]
    fix: str


def _listing(*resources: str) -> tuple[str, ...]:
    return tuple(f"list {resource}" for resource in resources)


RIGHTS = (
    Rights(
        "reading",
        (
            *_listing(
                *_WORKLOADS, "replicasets", "controllerrevisions", "pods", "services", "events"
            ),
            "get pods/log",
        ),
        "failed",
        "Run: kubectl apply -f config/kubernetes/rbac-read.yaml",
    ),
    Rights(
        "optional reading",
        (
            "get nodes",
            "list nodes",
            "get configmaps",
            *_listing(
                "persistentvolumeclaims",
                "resourcequotas",
                "horizontalpodautoscalers",
                "poddisruptionbudgets",
                # These stand for the many kinds that only a model reads.
                *("configmaps", "jobs", "cronjobs", "ingresses", "networkpolicies"),
            ),
        ),
        "warning",
        "For fuller findings and cards, run: kubectl apply -f config/kubernetes/rbac-read.yaml",
    ),
    Rights(
        "acting",
        (*(f"patch {resource}" for resource in _WORKLOADS), "create pods/eviction"),
        "warning",
        "To restart, scale and roll back, add the namespace to the Helm value rbac.act, or run: "
        "kubectl apply -n NAMESPACE -f config/kubernetes/rbac-act.yaml",
    ),
    Rights(
        "remedies",
        (
            *(f"patch {each}" for each in ("horizontalpodautoscalers", *_WORKLOADS, "cronjobs")),
            "create jobs",
        ),
        "warning",
        "To set autoscaling, set CPU and memory, and rerun Jobs, "
        "add the namespace to the Helm value rbac.remedy, or run: "
        "kubectl apply -n NAMESPACE -f config/kubernetes/rbac-remedy.yaml",
    ),
    Rights(
        "cordoning",
        (CORDON,),
        "warning",
        "To cordon nodes, set the Helm value rbac.cordon, or run: "
        "kubectl apply -f config/kubernetes/rbac-cordon.yaml",
    ),
)


async def check_cluster(cluster: Cluster) -> list[Check]:
    try:
        version = await cluster.api.get("/version")
        # Anyone may read the version, so this is what tries the credentials.
        await may(cluster, "list pods", "default")
    except SourceError as error:
        return [failed_check("connection", error)]
    checks = [Check("connection", "ok", f"{cluster.api.label}, {version.get('gitVersion')}")]
    namespaces = list(cluster.settings.namespaces)
    try:
        found = await WorkloadDiscoverer(cluster).discover([])
        namespaces = namespaces or sorted({each.subject.namespace or "" for each in found.services})
        checks.append(_describe_discovery(cluster, len(found.services), found.gaps))
    except SourceError as error:
        checks.append(failed_check("workloads", error, "Check namespaces and selector."))
    try:
        namespaces = namespaces or [(await cluster.api.access()).namespace]
        checks += [await _check_rights(cluster, rights, namespaces) for rights in RIGHTS]
        checks += await _check_extras(cluster, namespaces[:_MOST_NAMESPACES])
    except SourceError as error:
        checks.append(failed_check("permissions", error))
    return checks


def _describe_discovery(cluster: Cluster, count: int, gaps: list[Phrase]) -> Check:
    said = f"{count} found" if cluster.settings.discover else "discovery is off"
    if not gaps:
        return Check("workloads", "ok", said)
    notes = [_GAPS[gap.key.rpartition(".")[2]].format(**gap.params) for gap in gaps]
    return Check(
        "workloads",
        "warning",
        "; ".join([said, *notes]),
        "Check namespaces, and the account's rights in them.",
    )


async def _check_rights(cluster: Cluster, rights: Rights, namespaces: list[str]) -> Check:
    if rights.needed == (CORDON,):
        if await may(cluster, CORDON):
            return Check(rights.name, "ok", "allowed")
        return Check(rights.name, rights.without, f"may not {CORDON}", rights.fix)
    asked = namespaces[:_MOST_NAMESPACES]
    answers = await asyncio.gather(*(_where(cluster, right, asked) for right in rights.needed))
    missing: dict[str, list[str]] = {}
    for right, allowed in zip(rights.needed, answers, strict=True):
        if denied := [namespace for namespace in asked if namespace not in allowed]:
            missing.setdefault(", ".join(denied), []).append(right)
    if missing:
        said = "; ".join(
            f"may not {', '.join(some)} in {places}" for places, some in missing.items()
        )
        return Check(rights.name, rights.without, said, rights.fix)
    unasked = f" ({len(namespaces) - len(asked)} more not checked)" if asked != namespaces else ""
    return Check(rights.name, "ok", f"allowed in {', '.join(asked)}{unasked}")


async def _check_extras(cluster: Cluster, namespaces: list[str]) -> list[Check]:
    rights = ("get pods/exec", "create pods/exec", "get secrets", "list secrets")
    get, create, *secrets = await asyncio.gather(
        *(_where(cluster, each, namespaces) for each in rights)
    )
    refused = "not allowed in pods; the Helm value rbac.exec or rbac-exec.yaml would allow them"
    commands = Check("commands", "ok", refused)
    if allowed := [namespace for namespace in get if namespace in create]:
        commands = Check("commands", "ok", f"allowed in pods of {', '.join(allowed)}")
    if exposed := sorted({namespace for each in secrets for namespace in each}):
        said = f"this account can read Secrets in {', '.join(exposed)}, which Watchmate never needs"
        fix = "Use the ServiceAccount of config/kubernetes/rbac-read.yaml."
        return [commands, Check("secrets", "warning", said, fix)]
    return [commands, Check("secrets", "ok", "cannot be read")]


async def _where(cluster: Cluster, right: str, namespaces: list[str]) -> list[str]:
    """Those of the namespaces in which it is allowed."""
    if await may(cluster, right, ""):
        return namespaces
    if right.endswith(" nodes"):
        return []
    answers = await asyncio.gather(*(may(cluster, right, each) for each in namespaces))
    return [namespace for namespace, allowed in zip(namespaces, answers, strict=True) if allowed]
