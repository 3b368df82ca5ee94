"""What the kubelet reports of a pod that cannot start or stay up, and the fix."""

import pytest

from tests.support.snapshots import (
    LOOPING,
    PORTS,
    ago,
    assert_told,
    changed,
    ended,
    event,
    pod,
    problems,
    up,
    waiting,
)

REJECTED = {"reason": "PodOSNotSupported", "message": "Pod was rejected: the OS does not match"}
CREATING = pod(waiting("ContainerCreating"), age=200, resources={"limits": {"memory": "4Mi"}})
PULLING = pod(waiting("ImagePullBackOff"))
SANDBOX = "FailedCreatePodSandBox"


def pull(answer):
    return event("Failed", f'Failed to pull image "web:1": failed to resolve "web:1": {answer}')


def evicted(message, reason="Evicted"):
    status = {"phase": "Failed", "reason": reason, "message": message}
    return changed(pod(up(60), age=100), status=status)


def with_init(state, last=None):
    status = {"name": "db", "restartCount": 3 if last else 0, "state": state, "lastState": last}
    first = {"initContainers": [{"name": "db"}]}
    return changed(pod(waiting("PodInitializing")), first, {"initContainerStatuses": [status]})


def gated():
    ready = {"type": "Ready", "status": "False", "reason": "ReadinessGatesNotReady"}
    status = {"conditions": [ready | {"lastTransitionTime": ago(400)}]}
    gates = {"readinessGates": [{"conditionType": "lb/healthy"}]}
    return changed(pod(up(400), ready=True), gates, status)


TWINS = {"containers": [{"name": name, "ports": PORTS} for name in ("web", "proxy")]}
KUBELET = {
    "no address": (
        CREATING,
        [event(SANDBOX, "failed to setup network: no IP addresses available in range set")],
        ["sandbox_failure instances [node n1]", "no IP address left"],
    ),
    "a network plugin": (
        CREATING,
        [event(SANDBOX, 'plugin type="calico" failed (add): network: Unauthorized')],
        ["[node n1]", "(CNI)", "Unauthorized"],
    ),
    "a runtime": (CREATING, [event(SANDBOX, "desc = shim died")], ["runtime on node n1", "(shim"]),
    "too little memory to start": (
        CREATING,
        [event(SANDBOX, "container init was OOM-killed (memory limit too low?)")],
        ["oom_killed instances []", "set resources deployment/web -c web --limits=memory=128Mi"],
    ),
    "a volume on another node": (
        CREATING,
        [
            event("FailedMount", "Unable to attach or mount volumes: timed out", 1),
            event("FailedAttachVolume", 'Multi-Attach error for volume "v" Volume is used by pod'),
        ],
        ["attached to another node", "Recreate"],
    ),
    "a volume on another node, in later words": (
        CREATING,
        [event("FailedAttachVolume", 'Waiting for detach for volume "v" Volume is used by pod')],
        ["attached to another node", "Recreate"],
    ),
    "no signature": (pod(waiting("SignatureValidationFailed", "rejected")), [], ["image_pull"]),
    "a device": (pod(waiting("PreStartHookError", "no device")), [], ["no device"]),
    "no command, in crun's words": (
        pod(waiting("CreateContainerError", "executable file `web` not found in $PATH")),
        [],
        ["a command that its image has"],
    ),
    "a pod that its node cannot run": (
        changed(CREATING, status={"phase": "Failed", "containerStatuses": []} | REJECTED),
        [],
        ["rejected_by_node", "PodOSNotSupported"],
    ),
    "a registry's name": (PULLING, [pull("lookup r on 10.0.0.2:53: no such host")], ["DNS cannot"]),
    "a registry's route": (PULLING, [pull("dial tcp: i/o timeout")], ["cannot reach the regis"]),
    "a registry's login": (PULLING, [pull("401 Unauthorized")], ["imagePullSecret that may"]),
    "a registry's rate": (PULLING, [pull("429 Too Many Requests")], ["mirror"]),
    "a registry's certificate": (PULLING, [pull("x509: expired")], ["certificate of docker.io"]),
    "a full node": (PULLING, [pull("no space left on device")], ["Free disk"]),
    "another architecture": (PULLING, [pull("no match for platform")], ["architecture"]),
    "root": (pod(waiting("CreateContainerConfigError", "has runAsNonRoot")), [], ["runAsUser"]),
    "a hook": (pod(waiting("PostStartHookError", "PostStartHook failed")), [], ["postStart"]),
    "no command": (pod(LOOPING, ended(5, code=127), 3), [], ["was not found", "--previous"]),
    "no server": (pod(LOOPING, ended(5, code=0), 3), [], ["finishes instead"]),
    "one port": (changed(pod(LOOPING, ended(5), 3), TWINS), [], ["port_conflict", "proxy"]),
    "a failing init": (with_init(LOOPING, ended(5)), [], ["init container db keeps", "-c db"]),
    "a waiting init": (with_init(up(700)), [], ["init_stuck", "logs web-1 -c db"]),
    "a readiness gate": (gated(), [], ["readiness_gate", "lb/healthy"]),
    "a node's disk": (
        evicted("The node was low on resource: ephemeral-storage. Container web was using 1Ki"),
        [],
        ["evicted instances [node n1]", "Free disk space", "kubectl cordon n1"],
    ),
    "a node's memory": (evicted("The node was low on resource: memory."), [], ["Free memory"]),
    "an emptyDir": (
        evicted('Usage of EmptyDir volume "tmp" exceeds the limit "1Gi". '),
        [],
        ["storage_limit instances []", '"sizeLimit":"2048Mi"'],
    ),
    "a container's storage": (
        evicted('Container web exceeded its local ephemeral storage limit "50Mi". '),
        [],
        ["--limits=ephemeral-storage=100Mi"],
    ),
    "a pod's storage": (
        evicted("Pod ephemeral local storage usage exceeds the total limit of containers 8Mi. "),
        [],
        ["storage_limit instances []"],
    ),
    "a rejection": (evicted("Pod was rejected", "SysctlForbidden"), [], ["rejected_by_node"]),
    "a finalizer": (
        changed(pod(up(900)), deletionTimestamp=ago(200), finalizers=["a.io/b"]),
        [],
        ["finalizer_stuck", "a.io/b"],
    ),
}


@pytest.mark.parametrize("case", KUBELET)
def test_what_the_kubelet_reports(case):
    broken, events, parts = KUBELET[case]
    assert_told(problems(broken, events=events), *parts)


def test_a_hiccup_or_a_wait_that_holds_nothing_up_is_no_fault():
    hiccup = [event(SANDBOX, "network not ready")]
    assert problems(pod(waiting("ContainerCreating"), age=5), events=hiccup) == []
    assert problems(pod(up(20), ready=True), events=hiccup) == []
    assert problems(with_init(up(200))) == []
    assert problems(KUBELET["a finalizer"][0], pod(up(90), ready=True, name="web-2")) == []


@pytest.mark.parametrize(
    ("kind", "command"),
    [
        (
            "StatefulSet",
            "kubectl -n shop set resources statefulset/web -c web --limits=memory=1024Mi",
        ),
        ("Rollout", "kubectl -n shop edit rollout/web"),
        ("StaticPod", ""),
    ],
)
def test_a_command_suits_the_kind_of_workload(kind, command):
    starved = pod(
        LOOPING, ended(5, reason="OOMKilled"), 3, resources={"limits": {"memory": "512Mi"}}
    )
    [problem] = problems(starved, kind=kind)
    assert (problem.fix.command, problem.fix.need) == (command, "more_memory")
