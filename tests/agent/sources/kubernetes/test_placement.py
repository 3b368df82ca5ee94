"""Why a pod has no node, or its claim no volume."""

import pytest

from tests.support.snapshots import (
    ago,
    assert_told,
    changed,
    event,
    named,
    pod,
    problems,
    told,
    up,
)


def pending(message=None, age=200, **spec):
    refused = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
    status = {"phase": "Pending", "conditions": [refused | {"message": message}] if message else []}
    return changed(pod({}, age=age), {"nodeName": "", **spec}) | {"status": status}


def node(name, ready="True", why="", labels=None, **spec):
    status = {"conditions": [{"type": "Ready", "status": ready, "message": why}]}
    return named(name, spec=spec, status=status, metadata={"labels": labels or {}})


HEAD = node("head", labels={"node-role.kubernetes.io/control-plane": ""}, unschedulable=True)
POOL = {"pool": "blue"}
PLACES = {
    "no scheduler": (pending(), [HEAD], ["[scheduler kube-scheduler]", "control plane (head)"]),
    "a gate": (
        pending("x", schedulingGates=[{"name": "queue"}])
        | {"status": {"conditions": [{"type": "PodScheduled", "status": "False"}]}},
        [],
        ["scheduling_gate", "queue"],
    ),
    "a cordon": (
        pending("2 node(s) were unschedulable"),
        [HEAD, node("n1", unschedulable=True)],
        ["kubectl uncordon n1"],
    ),
    "its only node is dead": (
        pending("1 node(s) had untolerated taint(s)", nodeSelector=POOL),
        [HEAD, node("n1", "Unknown", "Kubelet stopped posting node status.", POOL)],
        ["[node n1]", "stopped posting", "restart its kubelet"],
    ),
    "its only node has no runtime": (
        pending("1 node(s) had untolerated taint(s)"),
        [node("n1", "False", "container runtime is down")],
        ["containerd"],
    ),
    "a host port": (pending("1 node(s) didn't have free ports"), [], ["hostPort"]),
    "a spread": (pending("1 node(s) didn't match pod topology spread"), [], ["ScheduleAnyway"]),
    "affinity": (pending("1 node(s) didn't match pod affinity rules"), [], ["run beside"]),
    "a zone": (pending("1 node(s) had volume node affinity conflict"), [], ["zone of its volume"]),
    "attachments": (pending("1 node(s) exceed max volume count"), [], ["attach no more"]),
}


@pytest.mark.parametrize("case", PLACES)
def test_why_a_pod_has_no_node(case):
    waiting_pod, nodes, parts = PLACES[case]
    assert_told(problems(waiting_pod, related={"nodes": nodes}), *parts)


@pytest.mark.parametrize(
    ("maker", "kind"), [("web-5d8", "quota"), ("web-admin-5d8", "pods_refused")]
)
def test_the_latest_refusal_counts(maker, kind):
    first = {
        "type": "ReplicaFailure",
        "status": "True",
        "message": "no",
        "lastTransitionTime": ago(90),
    }
    said = "Error creating: exceeded quota: q, requested: pods=1, used: pods=1, limited: pods=1"
    later = event("FailedCreate", said) | {"involvedObject": {"kind": "ReplicaSet", "name": maker}}
    [problem] = problems(pod(up(900), ready=True), replicas=2, conditions=[first], events=[later])
    assert problem.kind == kind


def test_a_scheduler_is_given_time():
    assert problems(pending(age=20)) == []


USES_DATA = {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]}
UNBOUND = pending("pod has unbound immediate PersistentVolumeClaims", **USES_DATA)
FAST = named("fast", provisioner="disk.csi.example")


def claim(metadata=None, **spec):
    asks = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return named("data", spec=asks | spec, metadata=metadata or {})


def volume(name="pv", phase="Available", **spec):
    offers = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}}
    return named(name, spec=offers | spec, status={"phase": phase})


TAKEN = volume("taken", "Bound", claimRef={"namespace": "shop", "name": "other"})
CLAIMS = [
    (claim(), [], "no volume is free"),
    (claim(), [TAKEN], "already bound to claim other"),
    (claim(), [volume(claimRef={"namespace": "theirs", "name": "x"})], "no volume is free"),
    (claim(), [TAKEN, volume(capacity={"storage": "500Mi"})], "capacity of volume pv is 500Mi"),
    (claim(accessModes=["ReadWriteMany"]), [volume()], "access mode ReadWriteMany"),
    (claim(volumeMode="Block"), [volume()], "volume mode Block"),
    (claim(selector={"matchLabels": {"a": "b"}}), [volume()], "selector a=b does not match"),
    (claim(), [volume(storageClassName="local")], "differs from local"),
    (claim(storageClassName="fats"), [], "class fats does not exist"),
    (claim(storageClassName="fastt"), [], "storageClassName: fast;"),
    (claim(storageClassName="hand"), [volume(storageClassName="hand", accessModes=[])], "mode"),
    (claim(storageClassName="fast"), [], "[StorageClass fast]"),
    (claim(volumeName="gone"), [volume()], "PersistentVolume gone does not exist"),
    (claim({"deletionTimestamp": ago(5)}), [], "being deleted"),
    (claim(), None, "has no volume (storage class: none)"),
]


@pytest.mark.parametrize(("asked", "volumes", "said"), CLAIMS)
def test_why_a_claim_is_not_bound(asked, volumes, said):
    related = {"volumes": volumes, "storage_classes": [FAST]}
    assert_told(problems(UNBOUND, claims=[asked], related=related), said)


def test_a_wait_for_a_provisioner_is_not_put_down_to_the_scheduler():
    chosen = {"annotations": {"volume.kubernetes.io/selected-node": "n1"}}
    [problem] = problems(
        pending(**USES_DATA),
        claims=[claim(chosen, storageClassName="fast")],
        events=[event("ProvisioningFailed", "rpc error: desc = disk quota spent", uid="data")],
        related={"volumes": [], "storage_classes": [FAST]},
    )
    assert "from disk.csi.example (disk quota spent)" in told(problem)
