"""Addresses, DNS policies and protocols that lead a call astray."""

import pytest

from agent.sources.kubernetes.addresses import addresses_of
from tests.support.snapshots import (
    LOOPING,
    PORTS,
    assert_told,
    changed,
    ended,
    http,
    named,
    pod,
    problems,
    told,
    up,
)


def service(name, port=80, **spec):
    return named(name, spec={"clusterIP": "10.96.4.4", "ports": [{"port": port}], **spec})


SERVICES = {
    "shop": [service("orders"), service("db", 5432), service("peers", clusterIP="None")],
    "mail": [service("smtp", 2525)],
}


def calling(env, state=None, **spec):
    variables = [{"name": name, "value": value} for name, value in env.items()]
    caller = changed(pod(state or up(900), state and ended(5), 3, not state, env=variables), spec)
    addresses = list(addresses_of(caller, {}))
    workloads = [named("orders-v2")]
    related = {"services": SERVICES, "addresses": addresses, "workloads": workloads}
    return problems(caller, related=related)


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ("http://order/v1", "URL=http://orders/v1"),
        ("orders-old.shop.svc.cluster.local:80", "URL=orders.shop.svc.cluster.local:80"),
        ("http://orders:8080", "URL=http://orders:80"),
        ("smtp:2525", "URL=smtp.mail.svc:2525"),
        ("postgres://app:hunter2@db:5433/x", "db:5433 to db:5432 in URL. kubectl -n shop edit"),
    ],
)
def test_a_wrong_address_is_named_with_the_one_meant(value, said):
    assert_told(found := calling({"URL": value}), "wrong_address limit", said)
    assert "hunter2" not in told(found[0])
    assert_told(calling({"URL": value}, LOOPING), "wrong_address instances")


@pytest.mark.parametrize(
    "env",
    [
        {"URL": "http://orders", "DB_HOST": "db", "MAIL": "smtp.mail:2525"},
        {"URL": "https://order.example.com"},
        {"URL": "http://assistant:80"},
        {"URL": "http://order.unread.svc"},
        {"URL": "http://order:9999"},
        {"URL": "peers:7000"},
        {"URL": "http://orders-v2"},
        {"URL": "http://order$(SUFFIX)"},
        {"URL": "db:5432", "SPARE": "db-replica:5432"},
    ],
)
def test_an_address_that_may_be_right_or_unused_is_no_fault(env):
    assert calling(env) == []


def own_dns(server, **more):
    return {"dnsPolicy": "None", "dnsConfig": {"nameservers": [server], **more}}


@pytest.mark.parametrize(
    ("spec", "said"),
    [
        (own_dns("8.8.8.8"), "lookups to 8.8.8.8, so it cannot resolve orders"),
        (own_dns("10.96.0.10"), "no DNS search domains"),
        ({"dnsPolicy": "Default"}, '"dnsPolicy":"ClusterFirst"'),
        ({"hostNetwork": True}, "ClusterFirstWithHostNet"),
        (own_dns("10.96.0.10", searches=["shop.svc.cluster.local"]), None),
        (own_dns("169.254.20.10", searches=["shop.svc.cluster.local"]), None),
    ],
)
def test_a_dns_policy_is_wrong_only_if_it_hides_a_service_that_is_called(spec, said):
    found = calling({"URL": "http://orders"}, **spec)
    assert said in told(found[0]) if said else found == []
    assert calling({"URL": "https://example.com"}, **spec) == []


@pytest.mark.parametrize(
    ("offered", "container", "is_wrong"),
    [
        (["UDP"], {"readinessProbe": http()}, True),
        (["UDP"], {"ports": [{"containerPort": 8080, "name": "http"}]}, True),
        (["TCP"], {"ports": [{"containerPort": 8080, "protocol": "UDP"}]}, True),
        (["UDP"], {}, False),
        (["UDP", "TCP"], {"readinessProbe": http()}, False),
    ],
)
def test_a_protocol_is_wrong_only_if_the_containers_is_certain(offered, container, is_wrong):
    front = service("web", ports=[{"port": 8080, "protocol": each} for each in offered])
    found = problems(pod(up(900), ready=True, **{"ports": PORTS} | container), services=[front])
    assert [each.kind for each in found] == ["service_protocol"] * is_wrong
