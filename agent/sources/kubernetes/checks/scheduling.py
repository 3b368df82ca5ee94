"""Why a pod has no node."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent.analysis.fixes import Fix
from agent.analysis.things import Thing
from agent.sources.kubernetes.checking import Defect, check
from agent.sources.kubernetes.mending import describe_pod, in_cluster, patch_pods
from agent.sources.kubernetes.objects import (
    Json,
    annotations_of,
    claims_of,
    condition,
    created,
    dig,
    last_seen,
    name_of,
    seconds,
)
from agent.sources.kubernetes.placement import is_control_plane
from agent.sources.kubernetes.refusals import fix_placement, reasons_in
from agent.sources.kubernetes.snapshot import RECENT_SECONDS, STARTING_SECONDS, Snapshot
from agent.tools.describing import at_most
from memory.phrases import names, say

_CLAIM_TROUBLE = re.compile(r"(?i)persistentvolumeclaim|persistent volumes to bind")
_DEFAULT_SCHEDULER = "default-scheduler"
# A working scheduler places a pod, or says why not, within seconds.
_UNSEEN_SECONDS = 60


class SchedulerRefusal(NamedTuple):
    message: str
    since: float
    is_for_a_claim: bool


@check(
    order=115,
    name={"en": "its pods were preempted", "zh": "Pod 被抢占"},
    advice={
        "en": "Add nodes, or give {service} a higher priority class.",
        "zh": "增加节点，或为 {service} 设置更高的优先级类。",
    },
    is_one_fault=True,
)
def preempted(seen: Snapshot) -> Iterator[Defect]:
    """Only while the pod that took its place has no node."""
    recent = [e for e in seen.related.preemptions if seen.now - last_seen(e) < RECENT_SECONDS]
    for pod in filter(scheduler_refusal, seen.pods):
        family = name_of(pod).rpartition("-")[0]
        for event in recent:
            if (victim := event["involvedObject"].get("name", "")).rpartition("-")[0] == family:
                advice = say("mitigation.problem.preempted", service=seen.workload.target.name)
                fix = Fix(advice=advice, command=in_cluster(seen, "get", "priorityclass"))
                yield Defect(
                    say("kubernetes.fault.preempted", pod=victim), last_seen(event), pod, fix=fix
                )


@check(
    order=120,
    name={"en": "no node can take its pods", "zh": "Pod 无法调度"},
    advice={
        "en": "Add or uncordon nodes, or ease the requests, affinity or tolerations of {service}.",
        "zh": "增加或解除封锁节点，或放宽 {service} 的资源请求、亲和性、容忍度。",
    },
)
def unschedulable(seen: Snapshot) -> Iterator[Defect]:
    for pod in seen.reachable_pods:
        if (refusal := scheduler_refusal(pod)) and not refusal.is_for_a_claim:
            reasons = reasons_in(refusal.message, pod, seen)
            detail = say("kubernetes.problem.unschedulable", reasons=reasons)
            yield Defect(detail, refusal.since, pod, fix=fix_placement(refusal.message, pod, seen))


@check(
    order=122,
    name={"en": "no scheduler has looked at its pods", "zh": "没有调度器处理其 Pod"},
    advice={
        "en": "Bring back the scheduler that {service} uses.",
        "zh": "恢复 {service} 所用的调度器。",
    },
)
def no_scheduler(seen: Snapshot) -> Iterator[Defect]:
    for pod in seen.pods:
        is_unseen = not pod["spec"].get("nodeName") and not condition(pod, "PodScheduled")
        is_overdue = seen.now - created(pod) > _UNSEEN_SECONDS
        is_pending = dig(pod, "status", "phase") == "Pending"
        if not (is_pending and is_unseen and is_overdue) or awaits_a_volume(pod, seen):
            continue
        if (name := pod["spec"].get("schedulerName") or _DEFAULT_SCHEDULER) != _DEFAULT_SCHEDULER:
            back = patch_pods(seen, {"schedulerName": _DEFAULT_SCHEDULER})
            fix = Fix(advice=say("kubernetes.fix.scheduler.other", scheduler=name), command=back)
            yield Defect(
                say("kubernetes.fault.scheduler", scheduler=name), created(pod), pod, fix=fix
            )
            continue
        name = "kube-scheduler"
        detail = say("kubernetes.fault.scheduler", scheduler=name)
        if hosts := [name_of(node) for node in seen.related.nodes if is_control_plane(node)]:
            detail = say("kubernetes.fault.scheduler.on", nodes=at_most(names(hosts), 3))
        look = in_cluster(seen, "-n", "kube-system", "get", "lease", name, "-o", "yaml")
        fix = Fix(advice=say("kubernetes.fix.scheduler"), command=look)
        yield Defect(detail, created(pod), pod, None, Thing(kind="scheduler", name=name), fix)


@check(
    order=124,
    name={"en": "its pods are held back from scheduling", "zh": "Pod 被调度门控挡住"},
    advice={
        "en": "Check the controller that lifts the scheduling gate of {service}.",
        "zh": "检查负责解除 {service} 调度门控的控制器。",
    },
)
def scheduling_gate(seen: Snapshot) -> Iterator[Defect]:
    for pod in seen.pods:
        gates = pod["spec"].get("schedulingGates")
        if gates and seen.now - created(pod) > STARTING_SECONDS:
            gate = gates[0]["name"]
            fix = Fix(advice=say("kubernetes.fix.gate", gate=gate), command=describe_pod(seen, pod))
            yield Defect(
                say("kubernetes.fault.scheduling_gate", gate=gate), created(pod), pod, fix=fix
            )


def scheduler_refusal(pod: Json) -> SchedulerRefusal | None:
    scheduled = condition(pod, "PodScheduled")
    if scheduled.get("status") != "False" or scheduled.get("reason") != "Unschedulable":
        return None
    message = re.split(r"\.? (?:preemption:|no new claims)", scheduled.get("message", ""))[0]
    since = seconds(scheduled.get("lastTransitionTime"))
    return SchedulerRefusal(message, since, bool(_CLAIM_TROUBLE.search(message)))


def awaits_a_volume(pod: Json, seen: Snapshot) -> bool:
    """The scheduler has chosen a node, and says nothing until a volume is made there."""
    return not pod["spec"].get("nodeName") and any(
        name_of(claim) in claims_of(pod)
        and dig(claim, "status", "phase") != "Bound"
        and "volume.kubernetes.io/selected-node" in annotations_of(claim)
        for claim in seen.claims or []
    )
