"""Which services a sweep reads beyond the call graph, and which it leaves alone."""

from dataclasses import replace

import pytest

from agent.analysis.alert import Alert
from agent.catalog import Catalog, Shared
from agent.request import Guidance
from agent.sources.protocols import Subject
from agent.tools.overview import Unwell
from tests.support.agent_only import Runtime, agent_alone, service, shift
from tests.support.sources import sharing
from tests.support.telemetry import NOW

ONSET = NOW - 120
SLOW = [shift("latency_p95_seconds", "latency", 0.1, 3)]
DNS = Subject("coredns", "coredns", "kube-system", "Deployment", role="dns")
PROXY = Subject("kube-proxy", "kube-proxy", "kube-system", "DaemonSet", role="network")
FLAGS = Subject("flags", "flags", "tools", "Deployment")


class Survey:
    def __init__(self, *unwell):
        self._unwell = list(unwell)

    async def unwell(self):
        return self._unwell


class Alerts:
    def __init__(self, name, on, since=ONSET, **labels):
        labels["service"] = on
        self._alert = Alert(name=name, since=since, severity="warning", labels=labels)

    async def firing(self):
        return [self._alert]


def failing(name, error, *calls):
    return service(name, *calls, errors=[error], shifts=[shift()])


async def read_besides(tmp_path, services, shared=None, text="why is web failing?"):
    """The services whose logs the sweep read, other than the one that was asked about."""
    async with agent_alone(tmp_path, None, Catalog("production", services, shared)) as agent:
        answer = await agent.ask(text=text, guidance=Guidance(focus=["web"]))
    swept = [e for e in answer.result.evidence if e.is_swept and e.call.tool == "fetch_logs"]
    return {item.service for item in swept} - {"web"}


@pytest.mark.parametrize(
    ("error", "read"),
    [
        ("dial tcp: lookup rates.example.com on 10.0.0.10:53: no such host", {"coredns"}),
        ("getaddrinfo EAI_AGAIN rates.example.com", {"coredns"}),
        ("socket.gaierror: [Errno -3] Temporary failure in name resolution", {"coredns"}),
        ("curl: (28) Resolving timed out after 5000 milliseconds", {"coredns"}),
        ("调用失败：域名解析失败", {"coredns"}),
        ("KeyError: 'total'", set()),
    ],
)
async def test_failed_lookups_lead_to_the_dns(tmp_path, error, read):
    beneath = [service(each.name, subject=each) for each in (DNS, PROXY)]
    assert await read_besides(tmp_path, [failing("web", error), *beneath]) == read


@pytest.mark.parametrize(
    ("web", "unwell", "since", "is_read"),
    [
        (failing("web", "KeyError: 'total'"), PROXY, ONSET, True),
        (failing("web", "KeyError: 'total'"), PROXY, NOW - 86400, False),
        (service("web", shifts=SLOW), FLAGS, ONSET - 60, True),
        (service("web", shifts=SLOW), FLAGS, ONSET - 3000, False),
        # Its own error explains it, and a service that is well needs no explaining.
        (failing("web", "KeyError: 'total'"), FLAGS, ONSET, False),
        (service("web"), FLAGS, ONSET, False),
    ],
)
async def test_what_lacks_an_instance_is_read_if_it_may_matter(
    tmp_path, web, unwell, since, is_read
):
    other = service(unwell.name, subject=unwell, runtime=Runtime("failed"))
    shared = sharing(surveys={"cluster": Survey(Unwell(unwell, since))})
    assert await read_besides(tmp_path, [web, other], shared) == (
        {other.name} if is_read else set()
    )


@pytest.mark.parametrize(("since", "read"), [(ONSET + 100, {"flags"}), (ONSET - 7200, set())])
async def test_an_alert_that_began_with_the_trouble_is_followed(tmp_path, since, read):
    shared = sharing(alerts={"alertmanager": Alerts("QueueGrowing", "flags", since)})
    services = [service("web", shifts=SLOW), service("flags")]
    assert await read_besides(tmp_path, services, shared) == read


@pytest.mark.parametrize(
    ("text", "labels", "is_read"),
    [
        ("web gives 502s", {}, True),
        ("web 一直 404", {}, True),
        ("shop.example.com is down, is it web?", {}, True),
        ("why is web failing?", {"ingress": "shop"}, True),
        ("why is web failing since 2.504.1?", {}, False),
        ("why is web failing?", {}, False),
    ],
)
async def test_the_way_in_is_read_when_it_is_spoken_of(tmp_path, text, labels, is_read):
    others = ["ingress-nginx-controller", "ingress-nginx-defaultbackend", "payment-gateway"]
    shared = sharing(alerts={"alertmanager": Alerts("Failing", "web", **labels)})
    read = await read_besides(tmp_path, [service("web"), *map(service, others)], shared, text)
    assert read == set(others[:is_read])


async def test_the_other_users_of_a_suspected_database_are_read(tmp_path):
    services = [
        failing("web", "timeout waiting for orders-db", "orders-db"),
        service("orders-db", errors=["canceling statement due to lock timeout"], shifts=SLOW),
        service("billing", "orders-db"),
        service("nightly-export"),
        service("search"),
    ]
    shared = replace(Shared(), likely_calls=(("nightly-export", "orders-db"), ("search", "web")))
    read = await read_besides(tmp_path, services, shared)
    assert read == {"orders-db", "billing", "nightly-export"}


async def test_errors_are_followed_from_one_service_to_the_next(tmp_path):
    services = [
        failing("web", "call to pricing timed out"),
        failing("pricing", "connection refused by tariffs"),
        service("tariffs", runtime=Runtime("failed")),
        service("search"),
    ]
    assert await read_besides(tmp_path, services) == {"pricing", "tariffs"}
