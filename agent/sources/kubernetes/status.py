"""Judges a snapshot: the state of each pod, and the faults that it shows."""

from typing import Literal

from agent.analysis.runtime_state import Instance, Problem, ServiceStatus
from agent.sources.kubernetes.checking import Defect, WorkloadCheck, declared_checks
from agent.sources.kubernetes.kinds.runs import failure_of, is_of, last_ended
from agent.sources.kubernetes.objects import (
    Json,
    condition,
    created,
    dig,
    is_live,
    is_ready,
    name_of,
    seconds,
    statuses_of,
)
from agent.sources.kubernetes.snapshot import Snapshot
from memory.phrases import say

_MOST_PROBLEMS = 10
_MOST_ENDED = 10
# Unready for this long with no known cause, a pod is no longer just starting.
_OVERDUE_SECONDS = 600


def judge(seen: Snapshot) -> ServiceStatus:
    found = [(check, list(check.find(seen))) for check in declared_checks()]
    faulty = {each.pod["metadata"]["uid"] for _, faults in found for each in faults if each.pod}
    instances = [_instance(pod, pod["metadata"]["uid"] in faulty, seen) for pod in seen.pods]
    problems = [problem for check, faults in found for problem in _merged(check, faults, seen)]
    problems.sort(key=lambda problem: problem.effect == "limit")
    if seen.workload.is_batch:
        return ServiceStatus(
            instances=[*instances, *_just_ended(seen)],
            problems=problems[:_MOST_PROBLEMS],
            desired=seen.workload.desired,
            is_batch=True,
        )
    is_starting = any(instance.state == "starting" for instance in instances)
    return ServiceStatus(
        instances=instances,
        problems=problems[:_MOST_PROBLEMS],
        desired=seen.workload.desired,
        converging=is_starting or seen.is_rolling or len(instances) != seen.workload.desired,
    )


def _instance(pod: Json, is_faulty: bool, seen: Snapshot) -> Instance:
    statuses = statuses_of(pod)
    restarts = sum(each.get("restartCount", 0) for each in statuses)
    started = max(
        (seconds(dig(each, "state", "running", "startedAt")) for each in statuses), default=0
    )
    unready_since = seconds(condition(pod, "Ready").get("lastTransitionTime")) or created(pod)
    state: Literal["running", "starting", "failed"] = "starting"
    # A Job's pod turns unready as soon as one of its containers has done its work.
    is_at_work = seen.workload.is_batch and started and not is_faulty
    if (is_ready(pod) or is_at_work) and not seen.node_outage(pod):
        state = "running"
    elif is_faulty or seen.now - unready_since > _OVERDUE_SECONDS:
        state = "failed"
    return Instance(
        name=name_of(pod),
        state=state,
        incarnation=f"{pod['metadata']['uid']}/{restarts}",
        started_at=started or None,
        node=pod["spec"].get("nodeName", ""),
        revision=seen.revisions.get(name_of(pod)),
        detail="" if state == "running" else _as_kubectl_says(pod),
    )


def _just_ended(seen: Snapshot) -> list[Instance]:
    """Of the last run that is over, newest first. A failed attempt of a good run is no failure."""
    if (run := last_ended(seen.workload.runs)) is None:
        return []
    own = [pod for pod in seen.all_pods if is_of(run, pod) and not is_live(pod)]
    return [
        Instance(
            name=name_of(pod),
            state="failed" if failure_of(run) and not _has_succeeded(pod) else "stopped",
            started_at=seconds(dig(pod, "status", "startTime")) or created(pod),
            node=pod["spec"].get("nodeName", ""),
            detail="Completed" if _has_succeeded(pod) else _as_kubectl_says(pod),
        )
        for pod in sorted(own, key=created, reverse=True)[:_MOST_ENDED]
    ]


def _has_succeeded(pod: Json) -> bool:
    return bool(dig(pod, "status", "phase") == "Succeeded")


def _as_kubectl_says(pod: Json) -> str:
    reasons = [
        dig(status, "state", state, "reason")
        for status in statuses_of(pod)
        for state in ("waiting", "terminated")
    ]
    telling = [each for each in reasons if each not in (None, "Completed", "PodInitializing")]
    phase = dig(pod, "status", "phase") or "Pending"
    return str(telling[0] if telling else "NotReady" if phase == "Running" else phase)


def _merged(check: WorkloadCheck, faults: list[Defect], seen: Snapshot) -> list[Problem]:
    """One for each fault, however many pods have it and whatever each of them quotes."""
    groups: dict[str, list[Defect]] = {}
    for fault in faults:
        groups.setdefault("" if check.is_one_fault else repr(fault.detail), []).append(fault)
    problems = []
    for group in groups.values():
        detail = group[0].detail
        if why := next((each.why for each in group if each.why), None):
            detail = say("kubernetes.because", what=detail, why=seen.clip(why))
        pods = list(dict.fromkeys(name_of(each.pod) for each in group if each.pod))
        since = min((each.since for each in group if each.since), default=None)
        problems.append(
            Problem(
                kind=check.kind,
                detail=detail,
                instances=pods,
                since=since,
                effect=group[0].effect or check.effect,
                culprit=group[0].culprit,
                fix=group[0].fix,
                is_symptom=check.is_symptom,
                misdirects_calls=check.misdirects_calls,
            )
        )
    return sorted(problems, key=lambda each: -len(each.instances))
