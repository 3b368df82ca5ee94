"""Autoscalers that cannot add pods, and Ingresses that bring no requests."""

import pytest

from tests.support.snapshots import ago, judged, pod, up
from tests.support.sources import worded

CPU = {"name": "cpu", "target": {"averageUtilization": 70}, "current": {"averageUtilization": 105}}
QUEUE = {
    "metric": {"name": "waiting"},
    "target": {"averageValue": "30"},
    "current": {"averageValue": "1520400m"},
}
HELD = ("ScalingLimited", "True", "TooManyReplicas")
BLIND = ("ScalingActive", "False", "FailedGetResourceMetric")
WEB = {"metadata": {"name": "web"}, "spec": {"ports": [{"name": "http", "port": 80}]}}


def problems(**seen):
    pods = [pod(up(3000), ready=True, name=f"web-{n}") for n in range(4)]
    return judged(*pods, **seen).problems


def hpa(said, metric=CPU, most=4, of="web", age=600, message="", **metadata):
    condition = dict(zip(("type", "status", "reason"), said, strict=True))
    condition |= {"lastTransitionTime": ago(age), "message": message}
    metrics = [{"type": "Resource", "resource": metric}]
    goal = {"kind": "Deployment", "name": of}
    made = {
        "metadata": {"name": "web", **metadata},
        "spec": {"scaleTargetRef": goal, "maxReplicas": most, "metrics": metrics},
        "status": {"conditions": [condition], "currentMetrics": metrics},
    }
    return {"horizontalpodautoscalers": [made]}


def test_an_autoscaler_at_its_maximum_gives_its_figures_and_a_higher_one():
    (found,) = problems(lists=hpa(HELD))
    assert (found.effect, found.fix.need) == ("limit", "more_replicas")
    assert worded(found.detail).endswith("4 replicas, with cpu at 105% against a target of 70%")
    assert found.fix.command.endswith("""hpa web --type merge -p '{"spec":{"maxReplicas":6}}'""")


def test_kedas_maximum_is_raised_in_its_own_object():
    owner = {"kind": "ScaledObject", "name": "queue", "controller": True}
    (found,) = problems(lists=hpa(HELD, QUEUE, ownerReferences=[owner]))
    assert "waiting at 1520 against a target of 30" in worded(found.detail)
    assert "scaledobject queue" in found.fix.command and '"maxReplicaCount":8' in found.fix.command


@pytest.mark.parametrize(
    ("said", "message", "detail", "advice"),
    [
        (BLIND, "the server is down", "cannot read its metrics", "Restore the metrics API"),
        (BLIND, "missing request for cpu", "cannot read its metrics", "resource request"),
        (("AbleToScale", "False", "FailedUpdateScale"), "denied", "cannot change", None),
    ],
)
def test_an_autoscaler_that_fails_says_why(said, message, detail, advice):
    (found,) = problems(lists=hpa(said, message=message))
    assert found.kind == "autoscaler_failing" and found.effect == "limit"
    assert detail in worded(found.detail) and message in worded(found.detail)
    assert advice in worded(found.fix.advice) if advice else found.fix is None


@pytest.mark.parametrize(
    "lists",
    [
        hpa(("ScalingLimited", "True", "TooFewReplicas")),
        hpa(("ScalingLimited", "False", "DesiredWithinRange")),
        hpa(("ScalingActive", "False", "ScalingDisabled"), most=9),
        hpa(HELD, most=9),
        hpa(HELD, of="other"),
        hpa(BLIND, age=30),
        {"horizontalpodautoscalers": None},
    ],
)
def test_an_autoscaler_that_is_not_in_the_way_is_no_problem(lists):
    assert problems(lists=lists) == []


def ingress(*backends, name="shop", wanted="nginx", address=False):
    paths = [
        {
            "backend": {
                "service": {"name": to, "port": {"name" if port == str(port) else "number": port}}
            }
        }
        for to, port in backends
    ]
    return {
        "metadata": {"name": name, "namespace": "shop", "creationTimestamp": ago(600)},
        "spec": {"ingressClassName": wanted, "rules": [{"http": {"paths": paths}}]},
        "status": {"loadBalancer": {"ingress": [{"ip": "203.0.113.7"}] if address else []}},
    }


@pytest.mark.parametrize(
    ("route", "said"),
    [
        (ingress(("web", 80)), None),
        (ingress(("web", "http")), None),
        (ingress(("web", 8080)), "port 8080 of Service web, which has only 80"),
        (ingress(("web-svc", 80)), "Service web-svc, which does not exist"),
        (ingress(("frontend", 80), name="web"), "Service frontend, which does not exist"),
        (ingress(("billing", 80)), None),
        (ingress(("web-old", 80), ("web", 80)), None),
        (ingress(("ssl-redirect", "use-annotation"), name="web"), None),
        (ingress(("web", 80), wanted="ngnix"), "class ngnix, and the cluster has nginx"),
        (ingress(("web", 80), wanted="other", address=True), None),
        (ingress(("web", 80), wanted=None), None),
    ],
)
def test_an_ingress_that_brings_no_requests(route, said):
    classes = [{"metadata": {"name": "nginx"}}]
    lists = {"services": [WEB], "ingresses": [route], "ingressclasses": classes}
    found = [p for p in problems(services=[WEB], lists=lists) if p.kind.startswith("ingress")]
    assert len(found) == bool(said)
    for each in found:
        assert said in worded(each.detail) and "ingress " in each.fix.command
        assert worded(each.detail, each.fix.advice, language="zh")
