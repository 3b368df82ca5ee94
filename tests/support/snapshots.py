"""Pods and events made by hand, and what the Kubernetes checks make of them."""

from agent.sources.kubernetes.kinds.located import LocatedWorkload
from agent.sources.kubernetes.related import Related
from agent.sources.kubernetes.snapshot import Snapshot
from agent.sources.kubernetes.status import judge
from agent.sources.kubernetes.targets import Target
from tests.emulators.kubelet import stamp
from tests.support.sources import worded

NOW = 1_800_000_000
PORTS = [{"containerPort": 8080}]


def ago(seconds):
    return stamp(NOW - seconds)


def up(seconds):
    return {"running": {"startedAt": ago(seconds)}}


def waiting(reason, message=""):
    return {"waiting": {"reason": reason, "message": message}}


def ended(seconds, lasted=5, reason="Error", code=1, **more):
    times = {"startedAt": ago(seconds + lasted), "finishedAt": ago(seconds)}
    return {"terminated": {"reason": reason, "exitCode": code, **times, **more}}


def pod(state, last=None, restarts=0, ready=False, age=3600, changed=None, name="web-1", **spec):
    status = {"name": "web", "image": "web:1", "ready": ready, "restartCount": restarts}
    readiness = {
        "status": str(ready),
        "lastTransitionTime": ago(age if changed is None else changed),
    }
    return {
        "metadata": {"name": name, "uid": f"uid-{name}", "creationTimestamp": ago(age)},
        "spec": {"nodeName": "n1", "containers": [{"name": "web", "image": "web:1", **spec}]},
        "status": {
            "phase": "Running",
            "conditions": [{"type": "Ready", **readiness}],
            "containerStatuses": [{**status, "state": state, "lastState": last or {}}],
        },
    }


def event(reason, message, seconds=10, uid="uid-web-1"):
    about = {"name": "web-1", "uid": uid}
    return {
        "involvedObject": about,
        "reason": reason,
        "message": message,
        "lastTimestamp": ago(seconds),
    }


def judged(*pods, container=None, **seen):
    template = {"metadata": {}, "spec": {"containers": [{"name": "web", **(container or {})}]}}
    body = {
        "metadata": {"name": "web", "uid": "uid-web", "generation": 1},
        "spec": {"replicas": len(pods) or 1, "template": template},
        "status": {"observedGeneration": 1},
    }
    workload = LocatedWorkload(Target("shop", "Deployment", "web"), body)
    return judge(Snapshot(workload, NOW, str, list(pods), **seen))


def problems(*pods, kind="Deployment", replicas=1, related=None, conditions=(), **seen):
    """The workload's template is its first pod's spec."""
    body = {
        "metadata": {"name": "web", "uid": "uid-web", "generation": 1},
        "spec": {"replicas": replicas, "template": {"metadata": {}, "spec": pods[0]["spec"]}},
        "status": {"observedGeneration": 1, "conditions": conditions},
    }
    workload = LocatedWorkload(Target("shop", kind, "web"), body)
    around = Related(**related or {})
    return judge(Snapshot(workload, NOW, str, list(pods), related=around, **seen)).problems


def told(problem):
    assert worded(problem.detail, problem.fix.advice, language="zh")
    said = worded(problem.detail, problem.fix.advice)
    return f"{problem.kind} {problem.effect} [{problem.culprit or ''}] {said} {problem.fix.command}"


def assert_told(found, *parts):
    assert found and [part for part in parts if part not in told(found[0])] == [], told(found[0])


def changed(base, spec=None, status=None, **metadata):
    more = {"spec": spec or {}, "status": status or {}, "metadata": metadata}
    return {part: base[part] | more[part] for part in base}


def http(port=8080, path="/up", **more):
    return {"httpGet": {"port": port, "path": path}, **more}


def named(name, **fields):
    meta = {"name": name, "namespace": "shop", "uid": name, **fields.pop("metadata", {})}
    return {"metadata": meta, "spec": {}, **fields}


LOOPING = waiting("CrashLoopBackOff")
