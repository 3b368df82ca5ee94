"""Workloads that are stopped, or whose pods are not being replaced."""

import json
from collections.abc import Iterator
from contextlib import suppress

from agent.analysis.fixes import Fix
from agent.sources.kubernetes.checking import Defect, check
from agent.sources.kubernetes.mending import in_cluster
from agent.sources.kubernetes.objects import (
    annotations_of,
    condition,
    dig,
    last_written,
    name_of,
    seconds,
)
from agent.sources.kubernetes.snapshot import Snapshot
from memory.phrases import names, say


@check(
    order=10,
    name={"en": "scaled to zero", "zh": "副本数为零"},
    advice={
        "en": "Scale {service} up, unless it was stopped on purpose.",
        "zh": "如果不是有意停止，请为 {service} 扩容。",
    },
)
def zero_replicas(seen: Snapshot) -> Iterator[Defect]:
    workload = seen.workload
    if workload.is_batch:
        return
    if workload.desired == 0 and workload.target.kind != "DaemonSet":
        since, count = last_written(workload.body, "f:spec", "f:replicas"), _applied_size(seen)
        fix = Fix(
            advice=say("kubernetes.fix.scale_up", service=workload.target.name, replicas=count),
            command=seen.kubectl("scale", seen.workload.target.typed, f"--replicas={count}"),
        )
        yield Defect(say("kubernetes.problem.zero_replicas"), since, fix=fix)
    elif workload.desired == 0 and not seen.is_rolling:
        look = in_cluster(seen, "get", "nodes", "--show-labels")
        fix = Fix(advice=say("kubernetes.fix.place.labels"), command=look)
        yield Defect(say("kubernetes.problem.no_nodes"), fix=fix)


@check(
    order=168,
    name={"en": "a finalizer holds up its pod", "zh": "Pod 被 finalizer 卡住"},
    advice={
        "en": "Check the controller that owns the finalizer on the pod of {service}.",
        "zh": "检查负责 {service} 的 Pod 上该 finalizer 的控制器。",
    },
)
def finalizer_stuck(seen: Snapshot) -> Iterator[Defect]:
    """It matters only where the next pod waits for this one to go."""
    for pod in seen.stuck_ending if len(seen.pods) < seen.workload.desired else []:
        if (held := pod["metadata"].get("finalizers")) and not seen.node_outage(pod):
            fix = Fix(
                advice=say("kubernetes.fix.finalizer", finalizers=names(held)),
                command=seen.kubectl("edit", "pod", name_of(pod)),
            )
            detail = say("kubernetes.fault.finalizer", pod=name_of(pod), finalizers=names(held))
            yield Defect(detail, seconds(pod["metadata"]["deletionTimestamp"]), fix=fix)


@check(
    order=170,
    name={"en": "its rollout is stuck", "zh": "发布停滞"},
    advice={
        "en": "See why the new pods of {service} do not become ready, or roll it back.",
        "zh": "查明 {service} 的新 Pod 为何未就绪，或将其回滚。",
    },
    is_symptom=True,
)
def rollout_stuck(seen: Snapshot) -> Iterator[Defect]:
    workload = seen.workload
    progress = condition(workload.body, "Progressing")
    is_over = not seen.is_rolling and len(seen.ready) >= workload.desired
    is_current = dig(workload.body, "status", "observedGeneration") == workload.generation
    if progress.get("reason") == "ProgressDeadlineExceeded" and is_current and not is_over:
        limit = workload.spec.get("progressDeadlineSeconds", 600)
        since = seconds(progress.get("lastTransitionTime"))
        detail = say("kubernetes.problem.rollout_stuck", seconds=limit)
        fix = Fix(
            advice=say("mitigation.problem.rollout_stuck", service=workload.target.name),
            command=seen.kubectl("describe", "pods", "-l", workload.labels),
        )
        yield Defect(detail, since - limit if since else 0, fix=fix)


@check(
    order=310,
    effect="limit",
    name={"en": "its disruption budget holds up a drain", "zh": "中断预算阻止了节点排空"},
    advice={
        "en": "Give {service} a spare replica, or loosen its disruption budget.",
        "zh": "为 {service} 增加一个副本，或放宽其中断预算。",
    },
)
def drain_blocked(seen: Snapshot) -> Iterator[Defect]:
    placed = {pod["spec"].get("nodeName") for pod in seen.pods}
    cordoned = [
        n for n, node in seen.nodes.items() if n in placed and node["spec"].get("unschedulable")
    ]
    for budget in seen.related.spent_budgets if cordoned else []:
        name, count = name_of(budget), seen.workload.desired + 1
        fix = Fix(
            advice=say("kubernetes.fix.budget", budget=name),
            command=seen.kubectl("edit", "pdb", name),
        )
        # A share or a most-unavailable of 0 would grow with it.
        least = budget["spec"].get("minAvailable")
        if least == seen.workload.desired == len(seen.ready):
            advice = say(
                "kubernetes.fix.budget.scale", service=seen.workload.target.name, replicas=count
            )
            scale = seen.kubectl("scale", seen.workload.target.typed, f"--replicas={count}")
            fix = Fix(advice=advice, command=scale)
        yield Defect(say("kubernetes.fault.budget", budget=name, node=cordoned[0]), fix=fix)


def _applied_size(seen: Snapshot) -> int:
    """What its manifest asks for, or else 1."""
    applied = annotations_of(seen.workload.body).get(
        "kubectl.kubernetes.io/last-applied-configuration"
    )
    with suppress(ValueError, TypeError, KeyError):
        return max(1, int(json.loads(applied or "")["spec"]["replicas"]))
    return 1
