"""Judging pods in states that take a real kubelet, or hours, to reach."""

import pytest

from agent.tools.describing import describe_status
from tests.support.snapshots import (
    ago,
    ended,
    event,
    judged,
    pod,
    up,
    waiting,
)
from tests.support.sources import worded

PROBE = {"httpGet": {"path": "/up", "port": 8080}}


UNREADY = "Readiness probe failed: connection refused"
NO_SECRET = 'MountVolume.SetUp failed for volume "v" : secret "tls" not found'
CALM = {
    "an old OOM kill": (pod(up(7000), ended(7000, 9000, "OOMKilled"), 1, True, 20000), []),
    "crashes at start-up, outlived": (pod(up(300), ended(340), 4, True), []),
    "one restart": (pod(up(5), ended(6), 1, True), []),
    "a restart after days": (pod(up(5), ended(6, 200_000), 9, True, 10**6), []),
    "pulling its image": (pod(waiting("ContainerCreating"), age=40), []),
    "warming up": (pod(up(30), age=35, readinessProbe=PROBE), [event("Unhealthy", UNREADY)]),
    "a long initial delay": (
        pod(up(200), age=205, readinessProbe={**PROBE, "initialDelaySeconds": 180}),
        [],
    ),
    "a mount that worked in the end": (pod(up(20), ready=True), [event("FailedMount", NO_SECRET)]),
    "a slow mount": (pod(waiting("ContainerCreating"), age=9), [event("FailedMount", "timed out")]),
    "a namesake's event": (
        pod(waiting("ContainerCreating"), age=9),
        [event("FailedMount", NO_SECRET, uid="earlier")],
    ),
    "a refusal that is over": (
        pod(up(20), ready=True),
        [event("FailedCreate", "exceeded quota: q, requested", uid="uid-web")],
    ),
}


@pytest.mark.parametrize("case", CALM)
def test_no_false_alarm(case):
    status = judged(CALM[case][0], events=CALM[case][1])
    assert status.problems == [] and status.instances[0].state != "failed"


PULL = 'Failed to pull image "web:1": failed to resolve reference "docker.io/web:1": not found'
FAULTS = [
    ("crash_loop", pod(up(8), ended(90), 5, True), [], "keeps exiting, with status 1"),
    ("crash_loop", pod(ended(2), ended(50), 3), [], "keeps exiting"),
    ("crash_loop", pod(up(200), ended(260, 180), 6, True), [], "keeps exiting"),
    ("oom_killed", pod(up(60), ended(61, 4000, "OOMKilled", 137), 1, True), [], "no memory limit"),
    (
        "probe_failing",
        pod(up(50), age=55, changed=5, readinessProbe=PROBE),
        [event("Unhealthy", UNREADY)],
        "GET :8080/up (connection refused)",
    ),
    (
        "probe_failing",
        pod(up(300), age=305, readinessProbe={"tcpSocket": {"port": 80}}),
        [],
        "TCP :80",
    ),
    (
        "probe_failing",
        pod(waiting("CrashLoopBackOff"), ended(20, 30, code=137), 5, livenessProbe=PROBE),
        [event("Unhealthy", "Liveness probe failed: timeout", 25)],
        "liveness probe GET :8080/up (timeout)",
    ),
    (
        "crash_loop",
        pod(waiting("CrashLoopBackOff"), ended(20, 30), 5, livenessProbe=PROBE),
        [event("Unhealthy", "Liveness probe failed: refused", 25)],
        "status 1",
    ),
    ("image_pull", pod(waiting("ImagePullBackOff")), [event("Failed", PULL)], "pulled (not found)"),
    (
        "missing_secret",
        pod(waiting("CreateContainerConfigError", "couldn't find key url in Secret shop/db")),
        [],
        "Secret db has no key url",
    ),
    (
        "missing_config_map",
        pod(waiting("ContainerCreating")),
        [
            event(
                "FailedMount",
                'failed for volume "v" : configmap references non-existent config key: a',
            )
        ],
        "volume v has no key a",
    ),
    (
        "bad_container_config",
        pod(waiting("CreateContainerConfigError", "image will run as root")),
        [],
        "(image will run as root)",
    ),
    (
        "bad_container_config",
        pod(waiting("CrashLoopBackOff"), ended(9, reason="StartError", message="no such file"), 3),
        [],
        "cannot be started (no such file)",
    ),
    (
        "unbound_volume",
        pod(waiting("ContainerCreating")),
        [event("FailedAttachVolume", "Multi-Attach error")],
        "Multi-Attach",
    ),
]


@pytest.mark.parametrize(("kind", "broken", "events", "said"), FAULTS)
def test_a_fault_is_named(kind, broken, events, said):
    [problem] = judged(broken, events=events).problems
    assert (problem.kind, problem.instances) == (kind, ["web-1"])
    assert said in worded(problem.detail) and worded(problem.detail, language="zh")


def test_an_init_container_counts_until_it_has_succeeded():
    starting = pod(waiting("PodInitializing"), age=60)
    starting["spec"]["initContainers"] = [{"name": "migrate"}]
    status = {"name": "migrate", "restartCount": 3, "lastState": ended(30)}
    starting["status"]["initContainerStatuses"] = [status]
    status["state"] = waiting("CrashLoopBackOff")
    assert "container migrate keeps" in worded(judged(starting).problems[0].detail)
    status["state"] = ended(1, reason="Completed", code=0)
    assert judged(starting).problems == []


def test_pods_with_one_fault_share_a_problem_and_ending_ones_are_left_out():
    pods = [pod(waiting("CrashLoopBackOff"), ended(5), 4, name=f"web-{n}") for n in range(3)]
    pods[2]["metadata"]["deletionTimestamp"] = ago(1)
    status = judged(*pods)
    assert [problem.instances for problem in status.problems] == [["web-0", "web-1"]]
    assert [(each.state, each.detail) for each in status.instances] == [
        ("failed", "CrashLoopBackOff")
    ] * 2
    assert status.instances[0].incarnation == "uid-web-0/4"


def test_a_lost_node_is_seen_even_if_nodes_cannot_be_read():
    stranded = pod(up(900), ready=True)
    stranded["status"]["conditions"][0]["status"] = "False"
    assert [problem.kind for problem in judged(stranded).problems] == ["node_not_ready"]
    stranded["status"]["conditions"][0]["reason"] = "ReadinessGatesNotReady"
    assert judged(stranded).problems == []


def test_a_pod_that_never_starts_has_failed_in_the_end():
    assert judged(pod(waiting("ContainerCreating"), age=700)).instances[0].state == "failed"


def test_each_reason_of_the_scheduler_is_worded():
    pending = pod({}, resources={"requests": {"memory": "8Gi"}})
    message = (
        "0/9 nodes are available: 1 node(s) had untolerated taint {dedicated: gpu}, 3 Insufficient "
        "memory, 2 node(s) didn't match pod anti-affinity rules, 3 node(s) had volume node "
        "affinity conflict. preemption: 0/9 nodes are available: 9 No preemption victims found."
    )
    refused = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
    pending["status"] = {"phase": "Pending", "conditions": [{**refused, "message": message}]}
    assert worded(judged(pending).problems[0].detail).split("; ") == [
        "no node can take the pod: taint dedicated=gpu on 1 node is not tolerated",
        "too little memory free on 3 nodes for its request of 8Gi",
        "pod anti-affinity rules out 2 nodes",
        "its volume cannot be reached from 3 nodes",
    ]


@pytest.mark.parametrize(
    ("target", "container", "is_wrong"),
    [
        (8080, {}, False),
        (8080, {"ports": [{"containerPort": 9090, "name": "metrics"}]}, False),
        (8080, {"ports": [{"containerPort": 80}], "args": ["--port=8080"]}, False),
        (80, {"ports": [{"containerPort": 8080}]}, True),
        ("http", {"ports": [{"containerPort": 80, "name": "web"}]}, True),
    ],
)
def test_a_port_is_wrong_only_if_nothing_speaks_for_it(target, container, is_wrong):
    service = {"metadata": {"name": "web"}, "spec": {"ports": [{"port": 80, "targetPort": target}]}}
    assert bool(judged(container=container, services=[service]).problems) == is_wrong


def test_an_eviction_names_its_pods_and_nodes_and_gives_its_reason_once():
    pods = [pod(up(60), age=100, name=f"web-{n}") for n in range(12)]
    for each in pods:
        each["status"] = {"phase": "Failed", "reason": "Evicted", "message": "low on memory"}
    (problem,) = judged(*pods).problems
    said = "the kubelet evicted web-0, web-1, web-2, and 9 more from n1 (low on memory)"
    assert worded(problem.detail) == said


def test_a_failing_extra_pod_is_told_with_the_count():
    crashing = pod(waiting("CrashLoopBackOff"), ended(5), 3, name="web-2")
    status = judged(pod(up(9000), ready=True), crashing).model_copy(update={"desired": 1})
    said = "1 of 1 instance running, and 1 more not ready (web-2 CrashLoopBackOff)"
    assert worded(describe_status(status)[0]) == said
