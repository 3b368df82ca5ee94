"""Nodes that are lost, that throw pods out, or that cannot set them up."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from agent.analysis.fixes import Fix
from agent.analysis.things import Thing
from agent.sources.kubernetes.checking import Defect, check
from agent.sources.kubernetes.checks.scheduling import scheduler_refusal
from agent.sources.kubernetes.containers import KILLED_AT_START, setbacks
from agent.sources.kubernetes.mending import (
    describe_pod,
    edit_workload,
    in_cluster,
    patch_pods,
    set_in_container,
)
from agent.sources.kubernetes.objects import (
    Json,
    condition,
    created,
    dig,
    is_live,
    name_of,
    quantity,
    seconds,
)
from agent.sources.kubernetes.placement import eligible, is_lost
from agent.sources.kubernetes.snapshot import RECENT_SECONDS, STARTING_SECONDS, Snapshot
from agent.tools.describing import at_most
from memory.phrases import names, say

_MOST_NAMED = 3
# By what the node's Ready condition says. Otherwise it is the kubelet.
_BROKEN_PARTS = {"network": r"NetworkReady=false|network plugin|cni ", "runtime": "runtime|PLEG"}
_SHORTAGES = {"disk": "ephemeral|inodes|disk|imagefs|nodefs", "pids": r"\bpid", "memory": ""}
_NO_ADDRESSES = re.compile(
    r"(?i)no IP addresses available|failed to assign an IP|range is full|no more free"
    r"|no available addresses|no IPs available|IP.{0,20}exhausted"
)
_OWN_LIMIT = re.compile(
    r'EmptyDir volume "(?P<volume>[^"]+)" exceeds the limit "(?P<size>[^"]+)"'
    r'|Container (?P<container>\S+) exceeded its local ephemeral storage limit "(?P<limit>[^"]+)"'
    r"|usage exceeds the total limit of containers"
)
_REJECTIONS = re.compile(r"OutOf|UnexpectedAdmissionError|NodeAffinity|NodePorts|Sysctl|Topology")


@check(
    order=20,
    name={"en": "its node is not ready", "zh": "所在节点未就绪"},
    advice={
        "en": "Repair or drain the node, so that the pods of {service} move.",
        "zh": "修复或排空该节点，让 {service} 的 Pod 迁走。",
    },
)
def node_not_ready(seen: Snapshot) -> Iterator[Defect]:
    for pod in [*seen.stuck_ending, *seen.pods]:
        name, outage = pod["spec"].get("nodeName", ""), seen.node_outage(pod)
        allowed = eligible(pod, seen.related.nodes) if scheduler_refusal(pod) else []
        if allowed and all(map(is_lost, allowed)):
            name, outage = name_of(allowed[0]), condition(allowed[0], "Ready")
        if outage:
            why = outage.get("message", "")
            part = next((k for k, v in _BROKEN_PARTS.items() if re.search(v, why)), "kubelet")
            look = in_cluster(seen, "describe", "node", name)
            yield Defect(
                say("kubernetes.problem.node", node=name),
                seconds(outage.get("lastTransitionTime")),
                pod if is_live(pod) else None,
                why,
                Thing(kind="node", name=name),
                Fix(advice=say(f"kubernetes.fix.node.{part}", node=name), command=look),
            )


@check(
    order=75,
    name={"en": "its node cannot set its pod up", "zh": "节点无法创建 Pod 沙箱"},
    advice={
        "en": "Check the network plugin and the container runtime on the node of {service}.",
        "zh": "检查 {service} 所在节点的网络插件和容器运行时。",
    },
)
def sandbox_failure(seen: Snapshot) -> Iterator[Defect]:
    for pod in seen.reachable_pods:
        events = setbacks(seen, pod, "FailedCreatePodSandBox", "NetworkNotReady")
        # Each try has its own sandbox id, and so its own event.
        tries = sum(each.get("count", 1) for each in events)
        is_overdue = tries >= 3 or seen.now - created(pod) > STARTING_SECONDS
        if not (events and is_overdue) or KILLED_AT_START in (said := events[0].get("message", "")):
            continue
        node = pod["spec"].get("nodeName", "")
        part = "network" if re.search(r"(?i)network|\bcni\b", said) else "runtime"
        part = "addresses" if _NO_ADDRESSES.search(said) else part
        advice = say(f"kubernetes.fix.node.{part}", node=node)
        yield Defect(
            say(f"kubernetes.fault.sandbox.{part}", node=node),
            created(pod),
            pod,
            re.split(r'[0-9a-f]{32}"?: |desc = ', said)[-1],
            Thing(kind="node", name=node),
            Fix(advice=advice, command=in_cluster(seen, "describe", "node", node)),
        )


@check(
    order=155,
    name={"en": "its pods outgrow their storage limit", "zh": "Pod 超出临时存储上限"},
    advice={
        "en": "Raise the storage limit of {service}, or make it write less.",
        "zh": "调高 {service} 的临时存储上限，或减少其写入。",
    },
    is_one_fault=True,
)
def storage_limit(seen: Snapshot) -> Iterator[Defect]:
    for pod in _evicted(seen):
        if said := _OWN_LIMIT.search(message := pod["status"].get("message", "")):
            fix = Fix(advice=say("kubernetes.fix.storage_limits"), command=edit_workload(seen))
            more = f"{math.ceil(2 * quantity(said['size'] or said['limit']) / 2**20)}Mi"
            if volume := said["volume"]:
                body = {"volumes": [{"name": volume, "emptyDir": {"sizeLimit": more}}]}
                advice = say("kubernetes.fix.storage_limit", name=volume, size=more)
                fix = Fix(advice=advice, command=patch_pods(seen, body))
            elif name := said["container"]:
                raised = set_in_container(
                    seen, name, "resources", f"--limits=ephemeral-storage={more}"
                )
                fix = Fix(
                    advice=say("kubernetes.fix.storage_limit", name=name, size=more), command=raised
                )
            detail = say("kubernetes.problem.evicted", why=seen.clip(message))
            yield Defect(detail, _ended_at(pod), pod, fix=fix)


@check(
    order=160,
    name={"en": "its pods are being evicted", "zh": "Pod 被驱逐"},
    advice={
        "en": "Relieve the pressure on the node, or raise the requests of {service}.",
        "zh": "缓解节点的资源压力，或调高 {service} 的资源请求。",
    },
    is_one_fault=True,
)
def evicted(seen: Snapshot) -> Iterator[Defect]:
    pods = [p for p in _evicted(seen) if not _OWN_LIMIT.search(p["status"].get("message", ""))]
    if not pods:
        return
    nodes = Counter(pod["spec"].get("nodeName", "?") for pod in pods)
    why, node = pods[0]["status"].get("message", ""), nodes.most_common(1)[0][0]
    detail = say(
        "kubernetes.problem.evicted_from",
        pods=at_most(names(map(name_of, pods)), _MOST_NAMED),
        nodes=at_most(names(nodes), _MOST_NAMED),
        why=seen.clip(why),
    )
    gist = why.partition(". ")[0]
    short = next(key for key, words in _SHORTAGES.items() if re.search(words, gist, re.I))
    fix = _cordon(seen, node, f"kubernetes.fix.pressure.{short}")
    for pod in pods:
        yield Defect(detail, _ended_at(pod), pod, culprit=Thing(kind="node", name=node), fix=fix)


@check(
    order=165,
    name={"en": "its node turns its pods away", "zh": "节点拒绝运行其 Pod"},
    advice={
        "en": "See why the kubelet refuses the pods of {service}.",
        "zh": "查明 kubelet 为何拒绝 {service} 的 Pod。",
    },
    is_one_fault=True,
)
def rejected_by_node(seen: Snapshot) -> Iterator[Defect]:
    for pod in seen.all_pods if len(seen.ready) < seen.workload.desired else []:
        reason, node = dig(pod, "status", "reason") or "", pod["spec"].get("nodeName", "")
        said = dig(pod, "status", "message") or ""
        # Pressure and a shutdown are told in the same words, and pass.
        is_refused = said.startswith("Pod was rejected") and reason not in (
            "Evicted",
            "NodeShutdown",
        )
        if (is_refused or _REJECTIONS.match(reason)) and seen.now - _ended_at(pod) < RECENT_SECONDS:
            fix = Fix(
                advice=say("kubernetes.fix.rejected", node=node), command=describe_pod(seen, pod)
            )
            detail = say("kubernetes.fault.rejected", node=node, reason=seen.clip(reason))
            yield Defect(detail, _ended_at(pod), pod, said or None, fix=fix)


def _cordon(seen: Snapshot, node: str, advice: str) -> Fix:
    command = in_cluster(seen, "cordon", node)
    return Fix(
        advice=say(advice, node=node), command=command, tool="cordon_node", args={"node": node}
    )


def _evicted(seen: Snapshot) -> list[Json]:
    """Lately, and newest first."""
    every = [pod for pod in seen.all_pods if dig(pod, "status", "reason") == "Evicted"]
    recent = [pod for pod in every if seen.now - _ended_at(pod) < RECENT_SECONDS]
    return sorted(recent, key=_ended_at, reverse=True)


def _ended_at(pod: Json) -> float:
    changes = [each.get("lastTransitionTime") for each in pod["status"].get("conditions", [])]
    return max([created(pod), *map(seconds, changes)])
