"""The objects round a service, on the real API server and with the shipped read role."""

import asyncio
import json
import shlex
import time
from dataclasses import replace

import pytest

from agent.catalog import Catalog, Shared
from agent.sources.kubernetes.settings import KubernetesSettings
from agent.sources.kubernetes.source import Kubernetes
from agent.sources.kubernetes.surroundings.kinds import KINDS
from agent.sources.protocols import Subject
from agent.tools.deploys import EditHistory
from agent.tools.edits import UsedObjects
from config.settings import Settings
from memory.db.store import open_store
from memory.deploys.versions import ConfigVersions
from memory.keys import ServiceKey
from tests.emulators.kubelet import stamp
from tests.servers.cluster import manifest, service
from tests.servers.kubernetes_world import in_words, status_when
from tests.servers.test_kubernetes_browsing import PLANTED, create
from tests.support.data_folder import stored_bytes
from tests.support.sources import a_service, around

NETWORKING = "networking.k8s.io/v1"


@pytest.fixture
async def source(place, tmp_path):
    kubeconfig = place.cluster.kubeconfig("read", place.namespace)
    settings = KubernetesSettings(type="kubernetes", kubeconfig=kubeconfig, timeout_seconds=60)
    async with open_store(Settings(data_dir=tmp_path)) as store:
        place.sources.append(
            Kubernetes(settings, replace(around(), versions=ConfigVersions(store)))
        )
        yield place.sources[-1]


async def edits_of(source, place, start=None, **calls):
    services = [
        a_service(
            ServiceKey(environment="production", name=name),
            depends_on=callees,
            workload=source.hosting(Subject(name), f"{place.namespace}/{name}").workload,
        )
        for name, callees in calls.items()
    ]
    catalog = Catalog("production", services, Shared())
    reader = source.shared_capabilities()[UsedObjects]
    read = await reader.edits(catalog, start or time.time() - 3600)
    assert read.gaps == []
    return read.edits


def define(c, resource, kind):
    plural, _, group = resource.partition(".")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}}
    spec["versions"] = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
    definition = ("apiextensions.k8s.io/v1", "CustomResourceDefinition", resource)
    create(c, "customresourcedefinitions", *definition, spec=spec)
    c.wait(lambda: c.http.get(f"/apis/{group}/v1/{plural}").is_success)
    c.wait(lambda: group in c.http.get("/apis").text)


def test_the_role_may_list_every_kind(c):
    rules = c.get("ClusterRole", "watchmate-read")["rules"] if c.token("read") else []
    listable = {
        f"{resource}.{group}".rstrip(".")
        for rule in rules
        for group in rule.get("apiGroups", [])
        for resource in rule["resources"]
        if "list" in rule["verbs"]
    }
    assert KINDS.keys() <= listable


async def test_an_edited_config_map_shows_its_difference_and_its_fix_restores_it(
    c, place, source, tmp_path
):
    data = {"TIMEOUT_MS": "2000", "app.yaml": f"db:\n  password: {PLANTED}\n"}
    c.apply(manifest("ConfigMap", "settings", place.namespace, data=data))
    place.deploy(replicas=1, container={"envFrom": [{"configMapRef": {"name": "settings"}}]})
    await source.discover([])
    assert await edits_of(source, place, web=()) == {}

    # A write that closely follows an object's creation counts as a part of it.
    await asyncio.sleep(7)
    start = time.time() - 1
    c.apply(manifest("ConfigMap", "settings", place.namespace, data=data) | {"immutable": False})
    assert await edits_of(source, place, start, web=()) == {}

    await asyncio.sleep(1)
    place.patch({"data": {"TIMEOUT_MS": "2"}}, "ConfigMap", "settings")
    (edit,) = (await edits_of(source, place, web=()))["web"]
    assert (edit.settings, edit.needs_restart, edit.is_new) == (["TIMEOUT_MS"], True, False)
    assert in_words(*edit.differences) == "TIMEOUT_MS: 2000 → 2"
    listed = await source.shared_capabilities()[EditHistory].since(start, None, [])
    assert "(TIMEOUT_MS: 2000 → 2)" in in_words(*(line for _, line in listed.dated))

    *verb, patch = shlex.split(edit.undo.command)
    assert (
        " ".join(verb) == f"kubectl -n {place.namespace} patch configmap settings --type merge -p"
    )
    assert place.patch(json.loads(patch), "ConfigMap", "settings")["data"] == data
    assert PLANTED.encode() not in stored_bytes(tmp_path) and b"TIMEOUT_MS" in stored_bytes(
        tmp_path
    )


async def test_a_policy_and_a_custom_route_that_cut_a_call(c, place, source):
    define(c, "virtualservices.networking.istio.io", "VirtualService")
    for name in ("web", "db"):
        place.deploy(replicas=1, name=name)
        c.apply(service(name, place.namespace))
    here = f"namespaces/{place.namespace}"
    admitted = [{"from": [{"podSelector": {"matchLabels": {"name": "web"}}}]}]
    spec = {"podSelector": {"matchLabels": {"app": "db"}}, "ingress": admitted}
    create(c, f"{here}/networkpolicies", NETWORKING, "NetworkPolicy", "closed", spec=spec)
    (edit,) = (await edits_of(source, place, web=("db",), db=()))["db"]
    assert edit.cuts == [("web", "db")] and edit.undo.command.endswith(
        "delete networkpolicy closed"
    )
    assert in_words(edit.flaw) == "admits only name=web, a label that the pods of web lack"

    c.http.delete(f"/apis/{NETWORKING}/{here}/networkpolicies/closed").raise_for_status()
    spec = {"hosts": ["db"], "tcp": [{"route": [{"destination": {"host": "db-next"}}]}]}
    create(
        c, f"{here}/virtualservices", "networking.istio.io/v1", "VirtualService", "db", spec=spec
    )
    (edit,) = (await edits_of(source, place, web=("db",), db=()))["web"]
    assert edit.cuts == [("web", "db")] and "db-next, which does not exist" in in_words(edit.flaw)


async def test_an_autoscaler_at_its_maximum_and_an_ingress_that_leads_nowhere(c, place):
    place.deploy(replicas=2)
    goal = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    spec = {"scaleTargetRef": goal, "maxReplicas": 2}
    c.apply(service("web", place.namespace))
    c.apply(manifest("HorizontalPodAutoscaler", "web", place.namespace, spec=spec))
    # No controller runs here, so its status is written as the controller would.
    held = {"type": "ScalingLimited", "status": "True", "reason": "TooManyReplicas"}
    cpu = {"name": "cpu", "current": {"averageUtilization": 120, "averageValue": "120m"}}
    status = {"desiredReplicas": 2, "currentMetrics": [{"type": "Resource", "resource": cpu}]}
    status["conditions"] = [held | {"lastTransitionTime": stamp(time.time())}]
    c.patch("HorizontalPodAutoscaler", "web", {"status": status}, place.namespace, "status")
    backend = {"service": {"name": "web", "port": {"number": 8080}}}
    spec = {"ingressClassName": "gone", "defaultBackend": backend}
    create(c, f"namespaces/{place.namespace}/ingresses", NETWORKING, "Ingress", "shop", spec=spec)

    seen = await status_when(place.hosting(), lambda status: len(status.problems) == 3)
    assert [in_words(each.detail) for each in seen.problems] == [
        "Ingress shop routes to port 8080 of Service web, which has only 80",
        "Ingress shop asks for class gone, and the cluster has none",
        "HPA web allows at most 2 replicas, with cpu at 120% against a target of 80%",
    ]
