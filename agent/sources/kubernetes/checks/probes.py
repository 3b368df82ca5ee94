"""Pods that fail a probe or a readiness gate."""

from collections.abc import Iterator

from agent.analysis.fixes import Fix
from agent.sources.kubernetes.checking import Defect, check
from agent.sources.kubernetes.containers import Container, containers_in
from agent.sources.kubernetes.mending import describe_pod
from agent.sources.kubernetes.objects import (
    condition,
    describe_probe,
    name_of,
    seconds,
)
from agent.sources.kubernetes.probing import ProbeFlaw, flaw_of
from agent.sources.kubernetes.snapshot import RECENT_SECONDS, Snapshot
from memory.phrases import say

# A load balancer takes minutes to register a pod and open its readiness gate.
_GATE_SECONDS = 300


@check(
    order=130,
    name={"en": "a health probe fails", "zh": "健康检查失败"},
    advice={
        "en": "Check the probe's port and path against what {service} serves, and "
        "what its health depends on.",
        "zh": "核对探针的端口、路径与 {service} 是否一致，并检查其健康状态依赖什么。",
    },
    is_symptom=True,
)
def probe_failing(seen: Snapshot) -> Iterator[Defect]:
    for container in containers_in(seen, "killed", "unready", "warming"):
        changed = seconds(condition(container.pod, "Ready").get("lastTransitionTime"))
        kind, since = "readiness", max(container.up_since, changed)
        if container.trouble == "killed" and container.fatal_probe:
            kind, since = container.fatal_probe, container.looping_since
        flaw = flaw_of(container, kind)
        if container.trouble != "warming" or (flaw and flaw.is_lasting):
            yield _defect(container, kind, since, flaw)


@check(
    order=300,
    effect="limit",
    name={"en": "its liveness probe restarts it now and then", "zh": "不时被存活探针重启"},
    advice={
        "en": "Find why {service} stops answering its liveness probe.",
        "zh": "查明 {service} 为何不再响应存活探针。",
    },
)
def liveness_kills(seen: Snapshot) -> Iterator[Defect]:
    for container in containers_in(seen, None):
        ended = seconds(container.ended.get("finishedAt"))
        is_repeated = container.status.get("restartCount", 0) > 1
        if (
            is_repeated
            and seen.now - ended < RECENT_SECONDS
            and container.fatal_probe == "liveness"
        ):
            found = _defect(container, "liveness", ended, flaw_of(container, "liveness"))
            yield Defect(found.detail, ended, why=found.why, fix=found.fix)


@check(
    order=135,
    name={"en": "a readiness gate is not met", "zh": "就绪门控未满足"},
    advice={
        "en": "Check the controller that sets the readiness gate of {service}.",
        "zh": "检查负责设置 {service} 就绪门控的控制器。",
    },
)
def readiness_gate(seen: Snapshot) -> Iterator[Defect]:
    for pod in seen.reachable_pods:
        ready = condition(pod, "Ready")
        since = seconds(ready.get("lastTransitionTime"))
        if ready.get("reason") == "ReadinessGatesNotReady" and seen.now - since > _GATE_SECONDS:
            for gate in (each["conditionType"] for each in pod["spec"].get("readinessGates", [])):
                if (state := condition(pod, gate)).get("status") != "True":
                    fix = Fix(
                        advice=say("kubernetes.fix.gate", gate=gate),
                        command=describe_pod(seen, pod),
                    )
                    detail = say("kubernetes.fault.readiness_gate", gate=gate)
                    yield Defect(detail, since, pod, state.get("message"), fix=fix)


def _defect(container: Container, kind: str, since: float, flaw: ProbeFlaw | None) -> Defect:
    seen, probe = container.seen, container.spec.get(f"{kind}Probe")
    detail = say(
        f"kubernetes.problem.{kind}",
        container=container.name,
        probe=seen.clip(describe_probe(probe)) if probe else kind,
    )
    if flaw:
        detail = say("kubernetes.fault.since", what=detail, why=flaw.what)
        return Defect(detail, since, container.pod, fix=flaw.fix)
    previous = ["--previous"] if container.trouble != "unready" else []
    logs = seen.kubectl("logs", name_of(container.pod), "-c", container.name, *previous)
    fix = Fix(advice=say("kubernetes.fix.probe.logs", container=container.name), command=logs)
    why = container.complaint(kind).get("message", "").partition(": ")[2]
    return Defect(detail, since, container.pod, why, fix=fix)
