"""Containers that start, and do not stay up or do not finish.

Other runtimes report the kinds oom_killed and crash_loop too, in these words.
"""

import math
from collections.abc import Iterator

from agent.analysis.fixes import Fix
from agent.sources.kubernetes.checking import Defect, check
from agent.sources.kubernetes.containers import KILLED_AT_START, Container, containers_in, setbacks
from agent.sources.kubernetes.mending import edit_workload, set_in_container
from agent.sources.kubernetes.objects import (
    Json,
    containers_of,
    created,
    dig,
    name_of,
    quantity,
    seconds,
)
from agent.sources.kubernetes.snapshot import Snapshot
from memory.phrases import say
from memory.wording import message

# The exit statuses that have one usual meaning.
_TELLING_CODES = (0, 126, 127, 139)
_LEAST_MEBIBYTES = 128
# Crashes that are further apart than this, on average, are no pattern.
_OFTEN_SECONDS = 3 * 3600
_RECURS = message(
    "kubernetes.fault.recurring_crash",
    en="container {container} exits with status {code} about every {minutes} minutes",
    zh="容器 {container} 每运行约 {minutes} 分钟就以状态 {code} 退出",
)
# An init container may run a migration, so it gets this long.
_INIT_SECONDS = 600


@check(
    order=80,
    name={"en": "killed for lack of memory", "zh": "因内存不足被终止"},
    advice={
        "en": "Raise the memory limit of {service}, or find what is using the memory.",
        "zh": "调高 {service} 的内存上限，或查明内存用在了哪里。",
    },
)
def oom_killed(seen: Snapshot) -> Iterator[Defect]:
    for container in containers_in(seen, "oom"):
        since = seconds(container.ended.get("finishedAt"))
        yield _out_of_memory(seen, container.pod, container.spec, since)
    for pod in seen.reachable_pods:
        # With too low a limit, the runtime is killed while it sets the pod up.
        events = setbacks(seen, pod, "FailedCreatePodSandBox")
        if events and KILLED_AT_START in events[0].get("message", ""):
            smallest = min(pod["spec"]["containers"], key=lambda c: quantity(_limit(c)) or math.inf)
            yield _out_of_memory(seen, pod, smallest, created(pod))


@check(
    order=85,
    name={"en": "two of its containers use one port", "zh": "两个容器占用同一端口"},
    advice={
        "en": "Give each container of {service} a port of its own.",
        "zh": "让 {service} 的每个容器使用各自的端口。",
    },
)
def port_conflict(seen: Snapshot) -> Iterator[Defect]:
    for container in containers_in(seen, "loop"):
        first = container.pod["spec"].get("initContainers", [])
        together = [
            each
            for each in containers_of(container.pod)
            if each not in first or each.get("restartPolicy") == "Always"
        ]
        for other in together if container.spec in together else []:
            shared = _ports(container.spec) & _ports(other)
            if shared and other is not container.spec:
                port, rival = str(min(shared)[0]), other["name"]
                detail = say(
                    "kubernetes.fault.port_conflict",
                    container=container.name,
                    other=rival,
                    port=port,
                )
                advice = say(
                    "kubernetes.fix.port_conflict", container=container.name, other=rival, port=port
                )
                fix = Fix(advice=advice, command=edit_workload(seen))
                yield Defect(detail, container.looping_since, container.pod, fix=fix)


@check(
    order=90,
    name={"en": "crashing again and again", "zh": "反复崩溃"},
    advice={
        "en": "Read the last lines that {service} logged before it crashed. A restart"
        " will not help.",
        "zh": "查看 {service} 崩溃前最后的日志。重启没有帮助。",
    },
    is_symptom=True,
)
def crash_loop(seen: Snapshot) -> Iterator[Defect]:
    for container in containers_in(seen, "loop"):
        code = container.ended.get("exitCode")
        key = "kubernetes.fault.init_loop" if container.is_init else "kubernetes.problem.crash_loop"
        detail = say(key, container=container.name, code="?" if code is None else str(code))
        if code in _TELLING_CODES:
            detail = say(
                "kubernetes.fault.since", what=detail, why=say(f"kubernetes.fault.exit.{code}")
            )
        advice = say("kubernetes.fix.crash_loop", container=container.name)
        fix = Fix(advice=advice, command=_logs(container, "--previous"))
        why = container.ended.get("message")
        yield Defect(detail, container.looping_since, container.pod, why, fix=fix)


@check(
    order=92,
    name={"en": "crashing every so often", "zh": "每隔一段时间崩溃"},
    advice={
        "en": "Read the last lines that {service} logged before it crashed.",
        "zh": "查看 {service} 崩溃前最后的日志。",
    },
    is_one_fault=True,
    is_symptom=True,
)
def recurring_crash(seen: Snapshot) -> Iterator[Defect]:
    for container in containers_in(seen, None):
        restarts, ended = container.status.get("restartCount", 0), container.ended
        age = seen.now - created(container.pod)
        is_frequent = restarts >= 2 and age / restarts < _OFTEN_SECONDS
        # It has not yet outlived its last run, which was too long for a crash loop.
        is_due = 0 < seen.now - container.up_since < 1.5 * container.lasted
        has_crashed = ended.get("exitCode") not in (None, 0, 143) and not container.fatal_probe
        if is_frequent and is_due and has_crashed:
            minutes, code = round(container.lasted / 60), str(ended["exitCode"])
            detail = _RECURS(container=container.name, minutes=minutes, code=code)
            advice = say("kubernetes.fix.crash_loop", container=container.name)
            fix = Fix(advice=advice, command=_logs(container, "--previous"))
            yield Defect(detail, created(container.pod), container.pod, fix=fix)


@check(
    order=95,
    name={"en": "an init container does not finish", "zh": "初始化容器一直未完成"},
    advice={
        "en": "See what the init container of {service} is waiting for.",
        "zh": "查看 {service} 的初始化容器在等待什么。",
    },
    is_symptom=True,
)
def init_stuck(seen: Snapshot) -> Iterator[Defect]:
    for container in containers_in(seen, None):
        if container.is_init and 0 < container.up_since < seen.now - _INIT_SECONDS:
            advice = say("kubernetes.fix.init_stuck", container=container.name)
            detail = say("kubernetes.fault.init_stuck", container=container.name)
            fix = Fix(advice=advice, command=_logs(container))
            yield Defect(detail, container.up_since, container.pod, fix=fix)


def _out_of_memory(seen: Snapshot, pod: Json, spec: Json, since: float) -> Defect:
    name = spec.get("name", "")
    if not (limit := _limit(spec)):
        advice = say("kubernetes.fix.oom_node", container=name)
        usage = seen.kubectl("top", "pod", name_of(pod), "--containers")
        fix = Fix(advice=advice, command=usage, need="more_memory")
        return Defect(say("kubernetes.problem.oom_node", container=name), since, pod, fix=fix)
    more = f"{max(_LEAST_MEBIBYTES, math.ceil(2 * quantity(limit) / 2**20))}Mi"
    fix = Fix(
        advice=say("kubernetes.fix.oom", container=name, before=limit, after=more),
        command=set_in_container(seen, name, "resources", f"--limits=memory={more}"),
        need="more_memory",
    )
    return Defect(say("kubernetes.problem.oom", container=name, limit=limit), since, pod, fix=fix)


def _limit(spec: Json) -> str:
    return str(dig(spec, "resources", "limits", "memory") or "")


def _ports(spec: Json) -> set[tuple[int, str]]:
    return {(each["containerPort"], each.get("protocol", "TCP")) for each in spec.get("ports", [])}


def _logs(container: Container, *more: str) -> str:
    return container.seen.kubectl("logs", name_of(container.pod), "-c", container.name, *more)
