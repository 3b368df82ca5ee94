"""Which objects are a service's, and what takes an edit back."""

import pytest

from tests.emulators.kubelet import stamp
from tests.support.sources import worded
from tests.support.surrounded_services import (
    ABORT,
    FRONT,
    NOW,
    OLD,
    applied,
    cilium,
    ingress,
    made,
    policy,
    surrounded_services,
    virtual,
)


@pytest.fixture
async def cluster():
    async with surrounded_services() as started:
        yield started


MIDDLE = {"traefik.ingress.kubernetes.io/router.middlewares": "shop-it@kubernetescrd"}
ROUTES = [{"services": [{"name": "db", "port": 80}], "middlewares": [{"name": "it"}]}]
BOUND = {
    "subjects": [{"kind": "ServiceAccount", "name": "db"}],
    "roleRef": {"kind": "Role", "name": "it"},
}
HOOK = {"rules": [{"resources": ["pods"]}], "namespaceSelector": FRONT}
USES = [
    ([made("ConfigMap", "api-env", edited=60, data={})], "api"),
    ([made("ConfigMap", "api-env", edited=8 * 3600, data={})], ""),
    ([made("ConfigMap", "api-env", where="front", data={})], ""),
    ([made("ConfigMap", "unused", data={})], ""),
    ([made("ServiceAccount", "db", edited=60)], "db"),
    ([made("Role", edited=60, rules=[]), made("RoleBinding", "own", OLD, **BOUND)], "db"),
    ([made("RoleBinding", edited=60, notes=applied(**BOUND), subjects=[])], "db"),
    ([ingress("dbs", edited=60)], "db"),
    ([made("ResourceQuota", spec={})], "api db"),
    ([made("ValidatingWebhookConfiguration", webhooks=[HOOK])], "web"),
    (
        [
            made(
                "HorizontalPodAutoscaler",
                spec={"scaleTargetRef": {"kind": "StatefulSet", "name": "db"}},
            )
        ],
        "db",
    ),
    ([made("Middleware", spec={}), ingress("api", age=OLD, notes=MIDDLE)], "api"),
    (
        [made("Middleware", spec={}), made("IngressRoute", "own", OLD, spec={"routes": ROUTES})],
        "db",
    ),
    (
        [
            made(
                "Certificate",
                age=OLD,
                spec={"secretName": "db-keys"},
                status={"notBefore": stamp(NOW)},
            )
        ],
        "db",
    ),
    ([policy("db", age=OLD, ingress=[{}])], ""),
    ([virtual(age=OLD, fault=ABORT)], ""),
    ([ingress("other", edited=60, notes=applied(spec={"rules": 7, "hosts": 7}))], ""),
]


async def test_an_edit_goes_to_the_services_that_use_the_object(cluster):
    for objects, users in USES:
        found = await cluster.edits(*objects)
        assert sorted(found) == users.split(), objects
        assert all(edit.thing.kind == objects[0]["kind"] for (edit,) in found.values())


async def test_a_scheduled_refresh_is_marked_as_routine(cluster):
    fetched = made("ExternalSecret", "db-keys", OLD, spec={}, status={"refreshTime": stamp(NOW)})
    (edit,) = (await cluster.edits(fetched))["db"]
    assert edit.is_routine and "may have changed nothing" in cluster.text


SCALER = {"scaleTargetRef": {"kind": "StatefulSet", "name": "db"}}
HELM = {"meta.helm.sh/release-name": "shop"}
UNDOS = [
    ([policy("db", ingress=[])], "Delete the new NetworkPolicy it", "delete networkpolicy it"),
    ([cilium("db", ingress=[{}])], "Delete the new", "delete ciliumnetworkpolicies.cilium.io it"),
    (
        [policy("db", ingress=[]), policy("db", "closed", OLD, ingress=[])],
        "Correct NetworkPolicy it so that api can reach db.",
        "edit networkpolicy it",
    ),
    (
        [
            made(
                "ConfigMap",
                "db-env",
                edited=60,
                notes=applied(data={"MS": "it's"}),
                data={"MS": "2"},
            )
        ],
        "Set MS back to it's in ConfigMap db-env. Then restart db",
        """patch configmap db-env --type merge -p '{"data":{"MS":"it'"'"'s"}}'""",
    ),
    (
        [
            made(
                "ConfigMap",
                "db-env",
                edited=60,
                notes=applied(data={"PASSWORD": "marmalade"}),
                data={},
            )
        ],
        "Revert the edit of ConfigMap db-env.",
        "edit configmap db-env",
    ),
    (
        [
            made(
                "ConfigMap",
                "db-files",
                edited=60,
                notes=applied(data={"a.yml": "ms: 9"}),
                data={"a.yml": "ms: 2"},
            )
        ],
        "Set ms back to 9 in ConfigMap db-files.",
        "edit configmap db-files",
    ),
    (
        [made("ConfigMap", "db-files", edited=60, by="helm", notes=HELM, data={})],
        "Roll back the Helm release shop",
        "rollback shop",
    ),
    (
        [made("ConfigMap", "db-files", edited=60, by="argocd-controller", data={})],
        "or Argo CD will put it back",
        "edit configmap db-files",
    ),
    (
        [
            made(
                "HorizontalPodAutoscaler",
                edited=60,
                notes=applied(spec={"maxReplicas": 9}),
                spec=SCALER | {"maxReplicas": 2},
            )
        ],
        "Set maxReplicas back to 9",
        """patch horizontalpodautoscaler it --type merge -p '{"spec":{"maxReplicas":9}}'""",
    ),
]


async def test_what_takes_an_edit_back(cluster):
    for objects, advice, command in UNDOS:
        (edit,) = (await cluster.edits(*objects))["db"]
        assert advice in worded(edit.undo.advice)
        assert edit.undo.command in (f"kubectl -n shop {command}", f"helm {command} -n shop")
        assert "marmalade" not in cluster.finding.model_dump_json()


async def test_each_kind_is_listed_once_and_those_forbidden_are_one_gap(cluster):
    assert await cluster.edits(made("ConfigMap", "db-env", OLD, data={})) == {}
    assert cluster.finding.is_empty and not cluster.finding.gaps
    assert not any("/namespaces/" in path for path in cluster.paths)
    assert cluster.paths.count("/api/v1/configmaps") == 1

    cluster.forbidden = ("ciliumnetworkpolicies", "sidecars")
    assert await cluster.edits(policy("db", age=OLD, ingress=[])) == {}
    (gap,) = cluster.finding.gaps
    assert "CiliumNetworkPolicy, Sidecar" in worded(gap) and not cluster.finding.source_failed


async def test_a_limited_channel_hears_of_no_other_service(cluster):
    found = await cluster.edits(
        policy("api", ingress=[]), made("ConfigMap", "db-env"), only=["api"]
    )
    assert list(found) == ["api"] and "web" not in cluster.text and "db" not in cluster.text
