"""Planning and acting on a real control plane, as the ServiceAccount of rbac-act.yaml."""

import time

import pytest

from agent.actions.kinds.rollback import RollbackService
from agent.actions.kinds.scale import ScaleService
from agent.catalog import Service
from agent.sources.protocols import Runtime, Signal, SourceError, Workload
from agent.tools.overview import Survey
from memory.keys import ServiceKey
from memory.phrases import Refusal, verbatim
from tests.servers.cluster import manifest
from tests.servers.kubernetes_world import in_words, status_when

KINDS = ["Deployment", "StatefulSet", "DaemonSet"]


@pytest.fixture
def web(place):
    return place.hosting(role="act")


def service_of(web):
    capabilities = {Runtime: web.status, Workload: Signal(web.workload, "web")}
    return Service(ServiceKey(environment="production", name="web"), capabilities=capabilities)


async def carry_out(place, web, change):
    [operation], controls, began = change.operations, place.controls(), time.time()
    assert await controls.took_effect(operation, began) is False
    await controls.perform(operation, began)
    assert await controls.took_effect(operation, began) is True
    return await status_when(web, lambda status: not status.converging)


async def refusal(plan):
    with pytest.raises(Refusal) as refused:
        await plan
    return in_words(refused.value.reason)


def budget(c, place, least):
    spec = {"minAvailable": least, "selector": {"matchLabels": {"app": "web"}}}
    c.apply(manifest("PodDisruptionBudget", "keep", place.namespace, spec=spec))

    def is_seen():
        status = place.get("PodDisruptionBudget", "keep")["status"]
        return (status["desiredHealthy"], status["currentHealthy"]) == (least, len(place.pods()))

    c.wait(is_seen)


@pytest.mark.parametrize("kind", KINDS)
async def test_a_restart_replaces_every_pod_once(place, web, kind):
    place.deploy(kind=kind)
    before = await web.status.reader.status()
    change = await web.workload.plan_restart(None)
    assert place.get(kind)["metadata"]["generation"] == 1
    assert ("down until" in in_words(*change.warnings)) == (kind == "DaemonSet")
    after = await carry_out(place, web, change)
    assert len(after.running) == change.running_after == before.desired
    assert not {i.incarnation for i in before.instances} & {i.incarnation for i in after.instances}
    with pytest.raises(SourceError, match="has changed since"):
        await place.controls().perform(change.operations[0], time.time())
    assert await place.controls().took_effect(change.operations[0], 0) is None


async def test_an_approval_outlasts_flapping_pods_but_not_an_edit(c, place, web):
    place.deploy()
    change = await web.workload.plan_scale(3)
    c.kubelet.report(place.pods()[0], "crash_loop")
    c.wait(lambda: place.get()["status"]["readyReplicas"] == 1)
    assert (await web.workload.plan_scale(3)).does_the_same_as(change)
    c.set_image("web", "web:2", place.namespace)
    assert (await web.workload.plan_scale(3)).fingerprint != change.fingerprint
    with pytest.raises(SourceError, match="has changed since"):
        await place.controls().perform(change.operations[0], time.time())
    assert place.get()["spec"]["replicas"] == 2


async def test_the_server_itself_refuses_an_edit_that_slips_in_before_the_write(
    place, web, monkeypatch
):
    place.deploy()
    change, controls = await web.workload.plan_scale(3), place.controls()
    locate = controls.cluster.locate

    async def locate_then_edit(name):
        found = await locate(name)
        place.patch({"spec": {"replicas": 5}})
        return found

    monkeypatch.setattr(controls.cluster, "locate", locate_then_edit)
    with pytest.raises(SourceError, match="422"):
        await controls.perform(change.operations[0], time.time())
    assert place.get()["spec"]["replicas"] == 5


async def test_one_pod_is_evicted_within_its_budget(c, place, web):
    place.deploy()
    gone, kept = (pod["metadata"]["name"] for pod in place.pods())
    budget(c, place, 2)
    assert "keep needs 2 healthy pods" in await refusal(web.workload.plan_restart(gone))
    budget(c, place, 1)
    change = await web.workload.plan_restart(gone)
    assert "takes traffic from Service web; 1 other ready pod carries on" in in_words(
        *change.effect
    )
    assert not change.warnings and "deletionTimestamp" not in place.get("Pod", gone)["metadata"]
    budget(c, place, 2)
    with pytest.raises(SourceError, match="disruption budget"):
        await place.controls().perform(change.operations[0], time.time())
    budget(c, place, 1)
    running = {each.name for each in (await carry_out(place, web, change)).running}
    assert len(running) == 2 and kept in running and gone not in running
    assert "has no pod" in await refusal(web.workload.plan_restart(gone))


async def test_a_pods_namesake_is_not_evicted_in_its_place(place, web):
    place.deploy(kind="StatefulSet", replicas=1)
    change = await web.workload.plan_restart("web-0")
    assert "the only ready pod, so web is down" in in_words(*change.warnings)
    await carry_out(place, web, change)
    with pytest.raises(SourceError, match="409"):
        await place.controls().perform(change.operations[0], time.time())
    assert (await web.workload.plan_restart("web-0")).fingerprint != change.fingerprint


async def test_a_scaling_card_says_what_it_costs_and_what_stands_in_its_way(c, place, web):
    place.deploy(container={"resources": {"requests": {"cpu": "250m", "memory": "512Mi"}}})
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    c.apply(
        manifest("ResourceQuota", "team", place.namespace, spec={"hard": {"requests.cpu": "1"}}),
        manifest(
            "HorizontalPodAutoscaler",
            "auto",
            place.namespace,
            spec={"scaleTargetRef": target, "maxReplicas": 6},
        ),
    )
    place.patch({"metadata": {"labels": {"kustomize.toolkit.fluxcd.io/name": "apps"}}})
    budget(c, place, 2)
    c.wait(
        lambda: place.get("ResourceQuota", "team")["status"].get("used") == {"requests.cpu": "500m"}
    )
    assert "allows at most 6 replicas" in await refusal(web.workload.plan_scale(7))
    past_the_quota = await web.workload.plan_scale(6)
    assert "room for only 2 more" in in_words(*past_the_quota.futile)
    assert "Flux (apps)" in in_words(*past_the_quota.warnings)
    assert "fewer than the 2 that" in in_words(*(await web.workload.plan_scale(1)).warnings)
    change = await ScaleService.plan(service_of(web), 4)
    assert in_words(*change.effect).startswith(
        "2 → 4 instances; requests 0.5 more CPU cores and 1Gi more memory; "
        "quota team has room for 2"
    )
    assert not change.futile
    assert (change.extra_cpu_cores, change.extra_memory_bytes) == (0.5, 2**30)
    assert change.undo.written == 'scale_service(service="web", replicas=2)'
    assert len((await carry_out(place, web, change)).running) == change.running_after == 4
    assert not (await carry_out(place, web, await web.workload.plan_scale(0))).instances
    assert "nothing to restart" in await refusal(web.workload.plan_restart(None))
    assert (await web.workload.plan_scale(1)).was_down


async def test_an_edit_sets_one_field_of_the_spec(place, web):
    place.deploy()
    await carry_out(place, web, await web.workload.plan_edit("paused", True, verbatim("Pauses")))
    assert place.get()["spec"]["paused"] is True


@pytest.mark.parametrize("kind", KINDS)
async def test_a_rollback_skips_restarts_and_can_be_undone(c, place, web, kind):
    c.apply(manifest("ConfigMap", "settings", place.namespace))
    uses = {"envFrom": [{"configMapRef": {"name": "settings"}}]}
    place.deploy(kind=kind, env={"API_KEY": "first-value"}, container=uses)
    assert "no earlier revision" in await refusal(web.workload.plan_rollback(None))
    original = place.get(kind)["spec"]["template"]
    place.deploy("web:2", kind=kind, env={"NEW": "1"}, container=uses)
    await carry_out(place, web, await web.workload.plan_restart(None))
    assert "same as the current" in await refusal(web.workload.plan_rollback(2))
    assert "It has 3, 2, 1" in await refusal(web.workload.plan_rollback(9))
    change = await RollbackService.plan(service_of(web), web.workload)
    assert in_words(*change.effect).startswith(
        "Returns to revision 1; image web:2 → web:1; variable"
    )
    assert "the contents of ConfigMap settings; database migrations" in in_words(*change.warnings)
    assert "first-value" not in change.model_dump_json()
    await carry_out(place, web, change)
    assert place.get(kind)["spec"]["template"] == original
    assert [each.revision for each in await web.workload.history()] == [4, 3, 2]
    await carry_out(place, web, await web.workload.plan_rollback(change.undo.args["revision"]))
    assert {pod["spec"]["containers"][0]["image"] for pod in place.pods()} == {"web:2"}


@pytest.mark.parametrize("is_edited", [True, False])
async def test_a_rollback_that_leaves_an_edited_config_map_is_futile(c, place, web, is_edited):
    c.apply(manifest("ConfigMap", "settings", place.namespace, data={"mode": "old"}))
    uses = {"envFrom": [{"configMapRef": {"name": "settings"}}]}
    place.deploy(container=uses)
    # The server keeps times to the second.
    began = time.time()
    c.wait(lambda: time.time() > began + 1.1)
    if is_edited:
        place.patch({"data": {"mode": "new"}}, "ConfigMap", "settings")
    place.deploy("web:2", container=uses)
    futile = in_words(*(await web.workload.plan_rollback(None)).futile)
    assert ("ConfigMap settings was changed too" in futile) == is_edited


async def test_so_is_one_across_a_checksum_of_its_secret(c, place, web):
    c.apply(manifest("Secret", "keys", place.namespace))
    place.deploy(container={"envFrom": [{"secretRef": {"name": "keys"}}]})
    for checksum in ("aaa", "bbb"):
        notes = {"annotations": {"checksum/secret": checksum}}
        place.patch({"spec": {"template": {"metadata": notes}}})
        await status_when(web, lambda status: not status.converging)
    futile = in_words(*(await web.workload.plan_rollback(None)).futile)
    assert "checksum/secret differs" in futile


async def test_a_survey_finds_the_unwell_from_the_lists(c, place, web):
    place.deploy(name="fine")
    place.deploy()
    c.kubelet.report(place.pods()[0], "crash_loop")
    c.wait(lambda: place.get()["status"]["readyReplicas"] == 1)
    unwell = await place.source(namespaces=[place.namespace]).shared_capabilities()[Survey].unwell()
    assert [(each.subject.name, each.subject.kind) for each in unwell] == [("web", "Deployment")]


async def test_a_rollout_that_crashes_is_rolled_back(c, place, web):
    place.deploy()
    c.kubelet.behave("web:bad", "crash_loop")
    c.set_image("web", "web:bad", place.namespace, wait=False)
    status = await status_when(web, lambda status: status.problems)
    assert status.converging and len(status.running) == 2
    assert "A rollout is unfinished" in in_words(*(await web.workload.plan_restart(None)).warnings)
    change, began = await web.workload.plan_rollback(None), int(time.time())
    assert change.was_down and not (await carry_out(place, web, change)).problems
    assert (await web.workload.history())[0].at >= began


async def test_what_cannot_work_is_refused(place, web):
    place.deploy()
    reader = place.hosting(role="read").workload
    for plan in (reader.plan_scale(3), reader.plan_restart(place.pods()[0]["metadata"]["name"])):
        assert "rbac-act.yaml" in await refusal(plan)
    place.patch({"spec": {"paused": True}})
    assert "is paused" in await refusal(web.workload.plan_restart(None))
    assert "is paused" in await refusal(web.workload.plan_rollback(None))
    place.deploy(name="agent", kind="DaemonSet", updateStrategy={"type": "OnDelete"})
    agent = place.hosting("agent", "act").workload
    assert "cannot be scaled" in await refusal(agent.plan_scale(3))
    assert "Name one pod" in await refusal(agent.plan_restart(None))


async def test_a_restart_warns_when_it_would_stall_or_stop_everything(c, place, web):
    place.deploy()
    c.apply(manifest("ResourceQuota", "team", place.namespace, spec={"hard": {"pods": "2"}}))
    c.wait(lambda: place.get("ResourceQuota", "team")["status"].get("used"))
    assert "may stall" in in_words(*(await web.workload.plan_restart(None)).warnings)
    place.patch({"spec": {"strategy": {"type": "Recreate", "rollingUpdate": None}}})
    assert "all 2 pods at once" in in_words(*(await web.workload.plan_restart(None)).warnings)


@pytest.mark.parametrize("role", ["read", "act", "exec"])
def test_no_shipped_role_reads_secrets_or_deletes(c, place, role):
    headers, root = (
        {"Authorization": f"Bearer {c.token(role)}"},
        f"/api/v1/namespaces/{place.namespace}",
    )
    assert c.http.get(f"{root}/pods", headers=headers).status_code == 200
    assert c.http.get(f"{root}/secrets", headers=headers).status_code == 403
    assert c.http.delete(f"{root}/pods/any", headers=headers).status_code == 403
