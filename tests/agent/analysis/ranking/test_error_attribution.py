import pytest

from agent.analysis.ranking.dependencies import host_in
from agent.analysis.runtime_state import Instance, ServiceStatus
from tests.support.digests import FAILING, NOW, keys, line, log, metrics, ranking, verdict

CRASHED = ServiceStatus(instances=[Instance(name="0", state="failed")])
POOL_ERROR = "timed out waiting for a connection from the pool"


@pytest.mark.parametrize(
    ("message", "blamed"),
    [
        ("charge failed: 503 from api.vendor.example", "api.vendor.example"),
        ("POST https://api.vendor.example/v1/charge returned 503", "api.vendor.example"),
        ("connection refused to db:5432", "db"),
        ("redis.exceptions.ConnectionError: Connection refused", "redis"),
    ],
)
@pytest.mark.parametrize(
    "state",
    [
        [metrics(**FAILING)],
        [metrics(**FAILING, pool_in_use=(1, 10))],
        [metrics(**FAILING, memory_percent=(40, 97))],
        [metrics(**FAILING, rps=(20, 60))],
        [CRASHED],
    ],
)
def test_an_unconfigured_dependency_leads_and_its_caller_earns_no_remedy(message, blamed, state):
    result = ranking("edge>shop", edge=[metrics(**FAILING)], shop=[*state, log(line(message))])
    first = result.suspects[0]
    assert (result.status, first.service, first.cause) == ("diagnosed", blamed, "blamed")
    assert (first.blamed_by, first.victims) == (["shop"], ["shop", "edge"])
    assert keys(first.evidence_against) == ["unobserved"]
    assert not {s.cause for s in result.suspects} & {"down", "exhaustion", "memory", "overload"}


def test_a_pool_that_drains_behind_a_failing_vendor_is_the_vendors_doing():
    both = log(line(POOL_ERROR, 90), line("timeout calling api.vendor.example", 30))
    assert verdict("", shop=[both]) == ("diagnosed", "api.vendor.example", "blamed")


def test_a_stray_error_from_outside_does_not_excuse_a_leak():
    both = log(line(POOL_ERROR, 200), line("503 from api.vendor.example", 1))
    assert verdict("", shop=[both]) == ("diagnosed", "shop", "exhaustion")


def test_a_host_is_taken_for_the_declared_dependency_of_its_kind():
    seen = {"shop": [log(line("connection refused to primary:5432"))]}
    assert verdict("shop>orders-db", **seen)[1] == "orders-db"


def test_a_database_that_turns_many_away_is_found_without_a_call_graph():
    refused = [log(line("java.sql.SQLException: Too many connections"))]
    assert verdict("", a=refused, b=refused, mysql0=[log()]) == ("diagnosed", "mysql0", "named")


@pytest.mark.parametrize(
    "message",
    ["SQLException: Access denied for user", "failed to start: cannot connect to mysql0:3307"],
)
def test_one_that_alone_cannot_use_a_live_database_is_at_fault_itself(message):
    dying = log(line(message, 2, first=NOW), line("failed to start", 2, first=NOW), served=0)
    assert verdict("", a=[dying], b=[log()], mysql0=[log()])[:2] == ("diagnosed", "a")


def test_a_warning_that_a_call_failed_blames_too():
    seen = {"web": [log(line("could not get ads: connection refused", level="warning"))]}
    assert verdict("web>ad-service web>cart", **seen)[1:] == ("ad-service", "blamed")


@pytest.mark.parametrize("status", [503, 404])
def test_a_proxys_route_names_the_service_behind_it(status):
    failed = line(f"GET /api/v1/orders/7 {status}", level="error" if status > 499 else "warning")
    calls = "edge>router router>order-service router>user-service"
    assert verdict(calls, edge=[log(failed)])[1] == "order-service"


def test_an_error_that_stopped_gives_way_to_one_that_goes_on():
    earlier = line("connection refused: cart", 300, first=NOW - 200, last=NOW - 100)
    result = ranking("web>cart web>pay", web=[log(earlier, line("connection refused: pay", 100))])
    assert (result.status, result.suspects[0].service) == ("diagnosed", "pay")


@pytest.mark.parametrize(
    ("text", "host"),
    [
        (
            "HTTPSConnectionPool(host='api.vendor.example', port=443): timed out",
            "api.vendor.example",
        ),
        ("dial tcp: lookup cache.internal on 10.0.0.2:53: no such host", "cache.internal"),
        ("connect to amqp://guest:[secret:0a1b2c3d]@broker:5672/ failed", "broker"),
        ("connection refused at client.go:45", None),
        ("timeout from java.net.socket at Main.java:12", None),
        ("dial tcp 10.0.0.7:8080: connection refused", None),
        ("cannot reach http://localhost:9000/", None),
        ("timed out. See https://docs.vendor.example/errors", None),
        ('upstream timed out, referrer: "https://www.visitor.example/"', None),
    ],
)
def test_hosts(text, host):
    assert host_in(text) == host
