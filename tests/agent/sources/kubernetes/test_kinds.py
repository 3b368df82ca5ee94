"""Runs, schedules and owners of pods, in states that take hours or an operator to reach."""

import re

import pytest

from agent.analysis.digests import LogDigest, LogPattern, Observation
from agent.analysis.logs.sporadic import without_routine
from agent.analysis.ranking.ranker import rank
from agent.analysis.runtime_state import Instance, ServiceStatus
from agent.sources.kubernetes.kinds.located import located
from agent.sources.kubernetes.kinds.pod_owners import lasting, name_pattern_of, owners_of
from agent.sources.kubernetes.kinds.runs import lone_jobs
from agent.sources.kubernetes.kinds.schedules import longest_pause
from agent.sources.kubernetes.kinds.system import role_of
from agent.sources.kubernetes.snapshot import Snapshot
from agent.sources.kubernetes.status import judge
from agent.sources.prometheus.identity import pod_pattern
from agent.sources.protocols import Subject
from tests.emulators.kubelet import stamp
from tests.support.sources import worded

NOW, MINUTE, HOUR, DAY = 1_800_000_000, 60, 3600, 86400
POD = {"containers": [{"name": "main", "resources": {"limits": {"memory": "64Mi"}}}]}


def ago(seconds):
    return stamp(NOW - seconds)


def meta(name, age, namespace="shop", **more):
    return {
        "name": name,
        "namespace": namespace,
        "uid": name,
        "creationTimestamp": ago(age),
        **more,
    }


def by(kind, name, version="example.com/v1"):
    return [{"apiVersion": version, "kind": kind, "name": name, "uid": name, "controller": True}]


def job(age, ending=None, took=MINUTE, name=None, failed=1, **spec):
    """`ending` is Complete, or the reason for its failure."""
    kind = "Complete" if ending == "Complete" else "Failed"
    said = {"type": kind, "status": "True", "reason": ending, "lastTransitionTime": ago(age - took)}
    return {
        "metadata": meta(name or f"export-{age}", age),
        "spec": {"template": {"spec": POD}, **spec},
        "status": {"conditions": [said] if ending else [], "failed": failed},
    }


def failed_pod(age, reason="Error", **status):
    ended = {"terminated": {"exitCode": 1, "reason": reason}}
    return {
        "metadata": meta(f"export-{age}-x7k2p", age, ownerReferences=by("Job", f"export-{age}")),
        "spec": POD,
        "status": {"phase": "Failed", "containerStatuses": [{"name": "main", "state": ended}]}
        | status,
    }


def warning(name, reason, message):
    about = {"name": name}
    return {"involvedObject": about, "reason": reason, "message": message, "lastTimestamp": ago(9)}


def judged(runs, pods=(), events=(), **spec):
    template = {"spec": {"template": {"spec": POD}}}
    body = {
        "metadata": meta("export", 30 * DAY),
        "spec": {"schedule": "5 * * * *", "jobTemplate": template, **spec},
        "status": {"lastScheduleTime": runs[0]["metadata"]["creationTimestamp"]},
    }
    workload = located("CronJob", body, runs)
    return judge(Snapshot(workload, NOW, str, list(pods), events=list(events), service="export"))


GOOD, LIMIT = job(HOUR + 600, "Complete"), "BackoffLimitExceeded"
FORBID = {"concurrencyPolicy": "Forbid"}
WELL = {
    "idle": lambda: judged([job(600, "Complete")]),
    "a failure, then a success": lambda: judged(
        [job(600, "Complete"), job(4200, LIMIT)], [failed_pod(4200)]
    ),
    "a retry that worked": lambda: judged([job(600, "Complete")], [failed_pod(600)]),
    "a little slow": lambda: judged([job(500), GOOD]),
    "always outlasts its period": lambda: judged(
        [job(2 * HOUR), job(5 * HOUR, "Complete", took=2 * HOUR)], **FORBID
    ),
    "one run late": lambda: judged([job(HOUR + 900, "Complete")]),
    "a weekend": lambda: judged([job(2 * DAY, "Complete")], schedule="0 9 * * 1-5"),
}


@pytest.mark.parametrize("case", WELL)
def test_a_batch_is_well(case):
    status = WELL[case]()
    assert status.is_whole and not status.problems
    ranking = rank({"export": Observation(status=status)}, [], now=NOW)
    assert not ranking.suspects and not ranking.parked


RERUN, QUOTA = "--from=cronjob/export", warning("export", "FailedCreate", "exceeded quota: jobs")
PULL = warning("export-600-x7k2p", "Failed", 'Failed to pull image "export:9": not found')
EVICTED = failed_pod(600, reason="ContainerStatusUnknown")
EVICTED["status"] |= {"reason": "Evicted", "message": "The node was low on memory."}
# What is seen; the problem, its words, a part of its command, and whether a card is proposed.
FAULTS = [
    (([job(600, LIMIT), GOOD], [failed_pod(600)]), {}, "job_failed", "status 1", RERUN, True),
    (
        ([job(600, LIMIT, failed=4), GOOD], [failed_pod(600)]),
        *({}, "job_failed", "4 attempts", RERUN, False),
    ),
    (
        ([job(600, LIMIT), job(4200, LIMIT)], [failed_pod(600)]),
        *({}, "job_failed", "status 1", RERUN, False),
    ),
    (
        ([job(600, LIMIT), GOOD], [failed_pod(600, "OOMKilled")]),
        *({}, "job_failed", "limit of 64Mi", RERUN, False),
    ),
    (([job(600, LIMIT)], [EVICTED]), {}, "job_failed", "low on memory", RERUN, True),
    (([job(60), job(600, LIMIT)], [EVICTED]), {}, "job_failed", "low on memory", RERUN, False),
    (([job(600, LIMIT, failed=2)],), {}, "job_failed", "no pod is left", RERUN, False),
    (
        ([job(600, "DeadlineExceeded", activeDeadlineSeconds=300)],),
        *({}, "job_failed", "300 s", '"activeDeadlineSeconds":600', False),
    ),
    (([job(600, "DeadlineExceeded")], [], [PULL]), {}, "job_failed", "not found", RERUN, False),
    (([job(1800), GOOD],), {}, "job_stuck", "30 min (usually 1 min)", "delete job", False),
    (([job(3 * HOUR)],), FORBID, "job_stuck", "holds up the next", "delete job", False),
    (([job(3 * HOUR, "Complete")],), {}, "job_missed", "no run has started", RERUN, True),
    (([job(HOUR, "Complete")], [], [QUOTA]), {}, "job_missed", "exceeded quota", RERUN, False),
    (([job(DAY, "Complete")],), {"suspend": True}, "job_suspended", "suspend", "false", False),
]


@pytest.mark.parametrize(("seen", "spec", "kind", "words", "command", "has_card"), FAULTS)
def test_a_fault_of_a_batch_and_its_fix(seen, spec, kind, words, command, has_card):
    [problem] = [each for each in judged(*seen, **spec).problems if each.kind != "evicted"]
    assert problem.kind == kind and words in worded(problem.detail)
    assert command in problem.fix.command
    assert problem.fix.tool == ("rerun_job" if has_card else None)
    assert worded(problem.detail, problem.fix.advice, language="zh")


def test_a_long_suspension_is_parked_and_an_old_failure_is_not():
    suspended = judged([job(9 * DAY, "Complete")], suspend=True)
    failed = judged([job(9 * HOUR, LIMIT)], schedule="@daily")
    seen = {"suspended": Observation(status=suspended), "failed": Observation(status=failed)}
    ranking = rank(seen, [], now=NOW)
    assert ranking.parked == ["suspended"] and ranking.status != "healthy"


@pytest.mark.parametrize(
    ("schedule", "pause"),
    [
        ("* * * * *", MINUTE),
        ("*/25 * * * *", 25 * MINUTE),
        ("5,10 * * * *", 55 * MINUTE),
        ("10/20 * * * *", 20 * MINUTE),
        ("@hourly", HOUR),
        ("@every 1h30m", 90 * MINUTE),
        ("0 */6 * * ?", 7 * HOUR),
        ("*/5 9-17 * * *", 17 * HOUR),
        ("CRON_TZ=Asia/Shanghai 0 3 * * *", 25 * HOUR),
        ("0 3 * * MON", 7 * DAY + HOUR),
        ("0 3 1,15 * *", 31 * DAY + HOUR),
        ("0 0 31 * *", None),
        ("0 0 1 1 *", None),
        ("nonsense", None),
    ],
)
def test_the_longest_pause_of_a_schedule(schedule, pause):
    assert longest_pause(schedule) == pause


def test_only_the_newest_of_a_series_of_lone_jobs_is_a_service_and_not_for_long():
    jobs = [
        job(HOUR, LIMIT, name="migrate-41"),
        job(600, "Complete", name="migrate-42"),
        job(2 * DAY, "Complete", name="seed"),
        job(2 * DAY, LIMIT, name="reindex"),
        job(9 * DAY, name="backfill"),
    ]
    kept = [each["metadata"]["name"] for each in lone_jobs(jobs, NOW)]
    assert kept == ["migrate-42", "reindex", "backfill"]


def pod(name, owner=None, age=HOUR, policy="Always", **more):
    spec = {**POD, "restartPolicy": policy, "nodeName": "cp-1"}
    return {"metadata": meta(name, age, ownerReferences=owner or [], **more), "spec": spec}


@pytest.mark.parametrize(
    ("one", "target"),
    [
        (pod("events-kafka-0", by("StrimziPodSet", "events-kafka")), "strimzipodset/events-kafka"),
        (pod("db-0", by("StatefulSet", "db", "apps.kruise.io/v1beta1")), "statefulset/db"),
        (pod("db-0", by("StatefulSet", "db", "apps/v1")), None),
        (
            pod("old-x7k2p", by("ReplicaSet", "old", "apps/v1"), generateName="old-"),
            "replicaset/old",
        ),
        (pod("kube-scheduler-cp-1", by("Node", "cp-1", "v1")), "staticpod/kube-scheduler"),
        (pod("bastion"), "pod/bastion"),
        (pod("debug", age=MINUTE), None),
        (pod("runner-8", policy="Never"), None),
        (pod("build-step", by("Workflow", "build"), policy="Never"), None),
        (pod("stream-driver", by("Spark", "stream"), 2 * DAY, "Never"), "spark/stream"),
        (pod("stream-exec-1", by("Pod", "stream-driver", "v1"), 2 * DAY, "Never"), None),
    ],
)
def test_which_pods_make_a_service(one, target):
    found = lasting(owners_of([one]), NOW)
    assert [each.target.typed for each in found] == ([target] if target else [])
    assert all(re.fullmatch(name_pattern_of(each), one["metadata"]["name"]) for each in found)


def test_bare_pods_do_not_flood():
    assert len(lasting(owners_of(pod(f"user-{n}") for n in range(500)), NOW)) == 20


@pytest.mark.parametrize(
    ("kind", "own", "other"),
    [
        ("Rollout", "web-5d4f8c7b9-x7k2p", "web-admin-x7k2p"),
        ("CronJob", "web-29979311-x7k2p", "web-sync-29979311-x7k2p"),
        ("Job", "web-x7k2p", "web-5d4f8c7b9-x7k2p"),
    ],
)
def test_metrics_are_matched_by_the_names_that_a_kind_gives_its_pods(kind, own, other):
    pattern = pod_pattern(Subject("web", namespace="shop", kind=kind))
    assert re.fullmatch(pattern, own) and not re.fullmatch(pattern, other)


@pytest.mark.parametrize(
    ("place", "role"),
    [
        ("kube-system/coredns", "dns"),
        ("kube-system/coredns-autoscaler", None),
        ("kube-system/external-dns", None),
        ("calico-system/calico-node", "network"),
        ("kube-system/kube-proxy", "network"),
        ("kube-system/ebs-csi-controller", "storage"),
        ("kube-system/csi-azuredisk-node", "storage"),
        ("kube-system/etcd", "control_plane"),
        ("shop/etcd", None),
        ("kube-system/metrics-server", None),
    ],
)
def test_what_everything_relies_on(place, role):
    namespace, name = place.split("/")
    body = {"metadata": meta(name, DAY, namespace), "spec": {"template": {"spec": POD}}}
    assert role_of(located("Deployment", body)) == role


@pytest.mark.parametrize(
    ("trend", "count", "state", "is_kept"),
    [
        ("steady", 900, "running", False),
        ("new", 4, "running", False),
        ("new", 400, "running", True),
        ("new", 4, "failed", True),
    ],
)
def test_the_usual_errors_of_a_system_component_are_no_trouble(trend, count, state, is_kept):
    said = "E0101 Failed to watch *v1.Pod: connection refused"
    pattern = LogPattern(template=said, example=said, count=count, level="error", trend=trend)
    digest = LogDigest(lines=count, entries=count, errors=count, patterns=[pattern])
    status = ServiceStatus(instances=[Instance(name="a", state=state)], desired=1)
    seen = Observation(status=status, logs=without_routine(digest, status))
    assert (rank({"scheduler": seen}, [], now=NOW).status != "healthy") == is_kept
