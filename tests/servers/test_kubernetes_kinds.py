"""Workloads beyond Deployments, against the real API server and Job controller.

No controller of Argo's or of an operator's runs, so the tests write what those would.
"""

import re
import subprocess
import time
from pathlib import Path

import pytest

from agent.alerts.subjects import subject_of
from agent.analysis.alert import Alert
from agent.analysis.digests import Observation
from agent.analysis.ranking.ranker import rank
from agent.catalog import Catalog
from agent.inventory.capabilities import Binder
from agent.inventory.merge import merge_services
from agent.sources.protocols import Subject
from agent.tools.logs import fetch_logs
from bot.admin.setup.initial import Pointers, write_configuration
from config.settings import Settings
from config.source_types import types_for_init
from memory.clock import StoppedClock
from memory.phrases import Refusal
from tests.emulators.kubelet import stamp
from tests.servers.cluster import CONTROLLERS, cluster, manifest, service, workload
from tests.servers.kubernetes_world import in_words, last_hour, status_when
from tests.servers.programs import program
from tests.support.sources import tool_context

HASH = "rollouts-pod-template-hash"


@pytest.fixture(scope="module")
def c(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster"), f"{CONTROLLERS},job") as made:
        define(made, "argoproj.io", "Rollout")
        define(made, "db.example.com", "Cluster")
        yield made


def define(c, group, kind):
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    version = {"name": "v1alpha1", "served": True, "storage": True, "schema": schema}
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}}
    body = {"metadata": {"name": f"{plural}.{group}"}}
    body["spec"] = spec | {"versions": [version | {"subresources": {"status": {}}}]}
    c.http.post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", json=body)
    c.wait(lambda: c.http.get(f"/apis/{group}/v1alpha1/{plural}").is_success)


def owned(child, owner, **metadata):
    pointer = {key: owner[key] for key in ("apiVersion", "kind")} | {"controller": True}
    pointer |= {key: owner["metadata"][key] for key in ("name", "uid")}
    child["metadata"] |= {"ownerReferences": [pointer], **metadata}
    return child


def a_pod(place, name, labels=None, **spec):
    made = manifest("Pod", name, place.namespace, spec=spec)
    made["spec"]["containers"] = [{"name": "main", "image": f"{name}:1"}]
    made["metadata"]["labels"] = labels or {}
    return made


def run(place, command):
    """As a person would, who copied it."""
    folder = str(Path(program("kubectl")).parent)
    env = {"PATH": folder, "KUBECONFIG": str(place.cluster.kubeconfig("admin"))}
    env["HOME"] = str(place.cluster.folder)
    done = subprocess.run(["/bin/sh", "-c", command], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


async def catalog_of(place, **settings):
    source = place.source(**{"namespaces": place.namespace} | settings)
    sources, found = {"cluster": source}, await source.discover([])
    assert found.gaps == []
    binder = Binder(sources, source.around.redactor, source.around.zone)
    members = merge_services(Settings(), sources, {"cluster": found})
    return Catalog("production", [binder.service(member, []) for member in members])


async def refusal(plan):
    with pytest.raises(Refusal) as refused:
        await plan
    return in_words(refused.value.reason)


def roll_out(place, *, by_reference):
    """Two stable pods of quotes:1, and a canary of quotes:2."""
    c, namespace = place.cluster, place.namespace
    rollout = workload("quotes", "quotes:2", 3, namespace, {"RATES_URL": "http://rates:80"})
    if by_reference:
        c.apply(rollout | {"spec": rollout["spec"] | {"replicas": 0}})
        pointer = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "quotes"}
        rollout["spec"] = {"replicas": 3, "workloadRef": pointer}
    rollout["spec"]["strategy"] = {"canary": {"canaryService": "early"}}
    c.apply(service("early", namespace, {"app": "quotes", HASH: "7c9b6"}))
    c.apply(manifest("Rollout", "quotes", namespace, spec=rollout["spec"]))
    c.apply(service("quotes", namespace))
    for number, digest, count in ((1, "5d4f8", 2), (2, "7c9b6", 1)):
        made = workload("quotes", f"quotes:{number}", count, namespace, kind="ReplicaSet")
        labels = {"app": "quotes", HASH: digest}
        made["spec"]["selector"]["matchLabels"] = labels
        made["spec"]["template"]["metadata"]["labels"] = labels
        notes = {"rollout.argoproj.io/revision": str(number)}
        owner = place.get("Rollout", "quotes")
        c.apply(owned(made, owner, name=f"quotes-{digest}", labels=labels, annotations=notes))
    status = {"observedGeneration": "1", "stableRS": "5d4f8", "currentPodHash": "7c9b6"}
    c.patch("Rollout", "quotes", {"status": status}, namespace, "status")


@pytest.mark.parametrize("by_reference", [False, True])
async def test_rollout_with_a_canary(c, place, by_reference):
    roll_out(place, by_reference=by_reference)
    hosting = place.hosting("quotes")
    status = await status_when(hosting, lambda status: len(status.running) == 3)
    assert sorted(each.revision for each in status.instances) == [1, 1, 2] and not status.problems
    found = await place.source(namespaces=place.namespace).discover([])
    [subject] = [each.subject for each in found.services]
    assert (subject.name, subject.kind, subject.host_names) == (
        "quotes",
        "Rollout",
        ("early", "quotes"),
    )
    assert found.likely_calls == [("quotes", "rates")]

    canary, stable = await hosting.workload.history()
    abort = f"kubectl argo rollouts abort quotes -n {place.namespace}"
    assert (canary.is_canary, canary.undo.command, canary.undo.tool) == (True, abort, None)
    assert (stable.is_canary, stable.undo) == (False, None) and HASH not in in_words(
        *canary.changes
    )
    assert abort in await refusal(hosting.workload.plan_rollback(None))
    assert "rollouts restart quotes" in await refusal(hosting.workload.plan_restart(None))
    assert "rollout/quotes --replicas=5" in await refusal(hosting.workload.plan_scale(5))
    assert await place.hosting("quotes", "act").workload.plan_restart(status.instances[0].name)

    aborted = {"abort": True, "message": "RolloutAborted: metric errors failed"}
    c.patch("Rollout", "quotes", {"status": aborted}, place.namespace, "status")
    [problem] = (await hosting.status.reader.status()).problems
    assert problem.kind == "rollout_aborted" and "metric errors" in in_words(problem.detail)

    done = {"abort": None, "stableRS": "7c9b6"}
    c.patch("Rollout", "quotes", {"status": done}, place.namespace, "status")
    promoted, _ = await hosting.workload.history()
    assert not promoted.is_canary and "undo quotes --to-revision=1" in promoted.undo.command


async def test_the_undo_of_a_paused_rollout_runs_as_it_is_shown(c, place):
    place.deploy("shop:1.0")
    c.kubelet.behave("shop:1.1", "starting")
    c.set_image("web", "shop:1.1", place.namespace, wait=False)
    hosting = place.hosting()
    await status_when(hosting, lambda status: len(status.instances) == 3)
    newest, _ = await hosting.workload.history()
    assert (newest.is_canary, in_words(newest.undo.advice)) == (False, "Roll back to 1.0.")
    assert newest.undo.args == {"service": "web", "revision": 1}

    place.patch({"spec": {"paused": True}})
    newest, _ = await hosting.workload.history()
    assert newest.is_canary and newest.undo.tool is None
    run(place, newest.undo.command)
    assert place.get()["spec"]["template"]["spec"]["containers"][0]["image"] == "shop:1.0"


async def test_helm_undoes_a_release_that_changed_settings(c, place):
    def release(checksum):
        uses = {"envFrom": [{"configMapRef": {"name": "web-settings"}}]}
        made = workload("web", "web:1", 1, place.namespace, container=uses)
        made["metadata"]["annotations"] = {"meta.helm.sh/release-name": "store"}
        made["spec"]["template"]["metadata"]["annotations"] = {"checksum/config": checksum}
        c.apply(manifest("ConfigMap", "web-settings", place.namespace, data={"a": checksum}), made)
        c.settle("web", place.namespace)

    release("1")
    release("2")
    undo = (await place.hosting().workload.history())[0].undo
    assert (undo.command, undo.tool) == (f"helm rollback store -n {place.namespace}", None)


def schedule(place, name="export", image="export:1", **spec):
    pod = {"restartPolicy": "Never", "containers": [{"name": "main", "image": image}]}
    job = {"backoffLimit": 0, "template": {"metadata": {"labels": {"app": name}}, "spec": pod}}
    spec = {"schedule": "0 3 * * *", "jobTemplate": {"spec": job}, **spec}
    place.cluster.apply(manifest("CronJob", name, place.namespace, spec=spec))


def end_pod(place, code, name="export"):
    """The one that is running."""
    c = place.cluster
    [pod] = c.wait(lambda: [p for p in place.pods(name) if p["status"]["phase"] == "Running"])
    ended = {"exitCode": code, "startedAt": stamp(), "finishedAt": stamp(), "reason": "Error"}
    container = pod["status"]["containerStatuses"][0] | {"ready": False, "started": False}
    status = {"phase": "Failed" if code else "Succeeded"}
    status["containerStatuses"] = [container | {"state": {"terminated": ended}}]
    c.patch("Pod", pod["metadata"]["name"], {"status": status}, place.namespace, "status")


async def test_a_cron_job_from_idle_through_a_failure_to_a_good_run(c, place):
    async def judged(hours_later=0):
        catalog = await catalog_of(place)
        context = tool_context(catalog, StoppedClock(time.time() + 5 + hours_later * 3600))
        logs = await fetch_logs.invoke({"service": "export"}, catalog, context)
        assert not logs.gaps and not logs.stale
        seen = Observation(status=await hosting.status.reader.status(), logs=logs.observation.logs)
        return seen, rank({"export": seen}, [], focus=["export"])

    schedule(place)
    hosting = place.hosting("export")
    idle, ranking = await judged()
    assert idle.status.is_whole and not (idle.status.problems or ranking.suspects or ranking.parked)
    assert "runs to its end" in await refusal(hosting.workload.plan_restart(None))

    c.kubelet.logs["export:1"] = [(time.time(), "ERROR could not open the ledger")]
    run(place, f"kubectl -n {place.namespace} create job by-hand --from=cronjob/export")
    running = await status_when(hosting, lambda status: status.running)
    assert running.instances[0].started_at and not running.problems
    end_pod(place, 3)
    await status_when(hosting, lambda status: status.problems)
    failed, ranking = await judged(hours_later=9)
    [problem] = failed.status.problems
    assert "by-hand exited with status 3" in in_words(problem.detail).replace("`", "")
    assert "open the ledger" in failed.logs.patterns[0].example
    assert (ranking.status, ranking.suspects[0].service) == ("diagnosed", "export")
    events = await hosting.workload.events(last_hour())
    assert ("Job/by-hand", "BackoffLimitExceeded") in [(e.about, e.reason) for e in events]
    alert = Alert(name="KubeJobFailed", since=0, labels={"job_name": "by-hand"})
    assert subject_of(alert, await catalog_of(place)).service == "export"

    time.sleep(1)  # creation times are whole seconds
    run(place, problem.fix.command)
    end_pod(place, 0)
    await status_when(hosting, lambda status: not status.problems)
    good, ranking = await judged()
    assert [each.state for each in good.status.instances] == ["stopped"] and not good.logs.errors
    assert ranking.status == "healthy"


async def test_a_run_that_fails_with_a_new_image_gets_the_old_one_back(place):
    hosting = place.hosting("export")
    for number, code in ((1, 0), (2, 1)):
        schedule(place, image=f"export:{number}")
        run(place, f"kubectl -n {place.namespace} create job run-{number} --from=cronjob/export")
        end_pod(place, code)
        time.sleep(1)  # creation times are whole seconds
    [problem] = (await status_when(hosting, lambda status: status.problems)).problems
    run(place, problem.fix.command)
    pod = place.get("CronJob", "export")["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    assert pod["containers"][0]["image"] == "export:1"


async def test_a_suspended_cron_job_is_resumed_by_its_fix(place):
    schedule(place, suspend=True)
    [problem] = (await place.hosting("export").status.reader.status()).problems
    run(place, problem.fix.command)
    assert not (await place.hosting("export").status.reader.status()).problems


async def test_a_job_never_takes_the_name_of_a_deployment(c, place):
    place.deploy(replicas=1)
    schedule(place, "web")
    job = place.get("CronJob", "web")["spec"]["jobTemplate"]["spec"]
    job["template"]["metadata"] = {"labels": {"app": "migrate"}}
    c.apply(manifest("Job", "migrate", place.namespace, spec=job))
    catalog = await catalog_of(place)
    kinds = {name: each.subject.kind for name, each in catalog.services.items()}
    named = f"web.{place.namespace}.cronjob"
    assert kinds == {"web": "Deployment", named: "CronJob", "migrate": "Job"}
    assert catalog.find(f"{place.namespace}/web").name == "web"
    assert not (await place.hosting().status.reader.status()).is_batch
    end_pod(place, 1, "migrate")
    status = await status_when(place.hosting("migrate"), lambda status: status.problems)
    assert [each.state for each in status.instances] == ["failed"]


async def test_an_operators_pods_are_a_service_though_their_owner_cannot_be_read(c, place):
    path = f"/apis/db.example.com/v1alpha1/namespaces/{place.namespace}/clusters"
    kind = {"apiVersion": "db.example.com/v1alpha1", "kind": "Cluster"}
    owner = c.http.post(path, json=kind | {"metadata": {"name": "ledger"}}).json()
    c.kubelet.behave("ledger-2:1", "oom_killed")
    c.kubelet.logs["ledger-1:1"] = [(time.time(), "checkpoint complete")]
    for name, role in (("ledger-1", "primary"), ("ledger-2", "replica")):
        c.apply(owned(a_pod(place, name, {"db": "ledger", "role": role}), owner))
    c.apply(service("ledger-rw", place.namespace, {"db": "ledger", "role": "primary"}))
    c.apply(a_pod(place, "debug"))
    hosting = place.hosting("ledger")
    status = await status_when(hosting, lambda status: status.problems and status.running)
    assert [(p.kind, p.instances) for p in status.problems] == [("oom_killed", ["ledger-2"])]
    [found] = (await catalog_of(place)).services.values()
    assert (found.subject.kind, found.subject.host_names) == ("Cluster", ("ledger-rw",))
    assert re.fullmatch(found.subject.pod_name_pattern, "ledger-7")
    assert (await hosting.logs.reader.digest(last_hour())).lines == 1
    assert await hosting.workload.history() == []
    assert "controller of Cluster" in await refusal(hosting.workload.plan_scale(3))


async def test_the_clusters_own_workloads_are_read_and_left_alone(c, place, tmp_path):
    c.deploy("coredns", "coredns:1", 1, "kube-system")
    nowhere = {"nodeSelector": {"accelerator": "gpu"}}
    c.apply(workload("gpu-plugin", "gpu:1", 0, "kube-system", kind="DaemonSet", pod=nowhere))
    mirror = a_pod(place, "etcd-node-1", nodeName="node-1", automountServiceAccountToken=False)
    notes = {"kubernetes.io/config.mirror": "1"}
    mirror["metadata"] |= {"namespace": "kube-system", "annotations": notes}
    c.apply(mirror)
    catalog = await catalog_of(place, namespaces=[])
    own = {s.name: s.subject.role for s in catalog.services.values() if s.subject.is_system}
    assert own == {"coredns": "dns", "etcd": "control_plane"}

    options = dict.fromkeys(each.name for _, kind in types_for_init() for each in kind.init_options)
    pointers = Pointers(options=options | {"kubeconfig": str(c.kubeconfig("read"))})
    place.deploy(replicas=0, name="till")
    await write_configuration(pointers, tmp_path / "watchmate.yaml", force=False)
    written = (tmp_path / "watchmate.yaml").read_text()
    assert "till" in written and "coredns" not in written

    def workload_of(name, **settings):
        source = place.source("act", **settings)
        return source.hosting(Subject(name), f"kube-system/{name}").workload

    dns = workload_of("coredns")
    for plan in (dns.plan_restart(None), dns.plan_scale(2), dns.plan_rollback(None)):
        assert "act_on_system" in await refusal(plan)
    assert await workload_of("coredns", act_on_system=True).plan_scale(2)
    assert "static pods" in await refusal(
        workload_of("etcd", act_on_system=True).plan_restart(None)
    )


async def test_an_object_leads_to_its_service(c, place):
    claim = {"name": "files", "persistentVolumeClaim": {"claimName": "user-uploads"}}
    settings = {"name": "settings", "configMap": {"name": "feature-toggles"}}
    place.deploy(replicas=0, pod={"volumes": [claim, settings]})
    place.deploy(replicas=0, name="api")
    scaled = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    spec = {"scaleTargetRef": scaled, "maxReplicas": 3}
    c.apply(manifest("HorizontalPodAutoscaler", "peak-hours", place.namespace, spec=spec))
    rule = "api.store.example/*=web:80"
    run(place, f"kubectl -n {place.namespace} create ingress front-door --rule='{rule}'")
    catalog = await catalog_of(place)
    for label, name in {
        "persistentvolumeclaim": "user-uploads",
        "configmap": "feature-toggles",
        "horizontalpodautoscaler": "peak-hours",
        "ingress": "front-door",
        "host": "api.store.example",
        "instance": "https://api.store.example/up",
    }.items():
        alert = Alert(name="Trouble", since=0, labels={label: name, "namespace": place.namespace})
        assert subject_of(alert, catalog).service == "web", label
        assert catalog.names.mentioned_in(f"what is wrong with {name}?") == ["web"], label


async def test_an_account_that_may_not_list_jobs_or_rollouts_says_so(c, place):
    place.deploy(replicas=0)
    roll_out(place, by_reference=False)
    await status_when(place.hosting("quotes"), lambda status: len(status.running) == 3)
    resources = ["deployments", "statefulsets", "daemonsets", "pods", "services"]
    rules = [{"apiGroups": ["", "apps"], "resources": resources, "verbs": ["list"]}]
    binding = {
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "few"},
        "subjects": [{"kind": "ServiceAccount", "name": "few", "namespace": "watchmate"}],
    }
    c.apply(manifest("Role", "few", place.namespace, rules=rules))
    c.apply(manifest("RoleBinding", "few", place.namespace, **binding))
    source = place.source("few", namespaces=place.namespace)
    found = await source.discover([])
    assert [each.subject.name for each in found.services] == ["web", "quotes"]
    assert {gap.params["resource"] for gap in found.gaps} == {"jobs", "cronjobs", "rollouts"}
    hosting = source.hosting(Subject("quotes"), found.services[1].runtime_name)
    assert (await hosting.status.reader.status()).is_whole
