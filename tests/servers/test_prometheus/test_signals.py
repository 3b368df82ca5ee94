"""Signals of services, from a real Prometheus with an hour of history."""

import asyncio

import httpx
import pytest

from agent.analysis.metrics.signals import is_harmful
from agent.sources.prometheus.tools.exploring import MetricQueries
from agent.sources.protocols import SourceError, Subject
from tests.servers.prometheus_estate import (
    CACHE,
    CONVENTIONS,
    HOUR,
    MB,
    MINUTE,
    NOW,
    ODD_NAME,
    reader,
    workload,
)


def levels(digest):
    return digest.steady | {shift.metric: shift.value for shift in digest.shifts}


def harmful(digest):
    return {shift.metric: shift.value for shift in digest.shifts if is_harmful(shift)}


def requests_served(server):
    lines = httpx.get(f"{server.url}/metrics").text.splitlines()
    counted = [line for line in lines if line.startswith("prometheus_http_requests_total")]
    return sum(int(line.split()[-1]) for line in counted if "/api/v1/" in line)


@pytest.mark.parametrize("subject", [workload, Subject])
@pytest.mark.parametrize("name", CONVENTIONS)
async def test_each_convention_shows_its_fault(source, name, subject):
    if subject is Subject and name == "plain-code":
        metrics = reader(source, name, match={"pod": "plain-code-7d9f8c6b5d-x2k4z"})
    else:
        metrics = reader(source, subject(name))
    digest = await metrics.digest(HOUR)
    prefix = "".join(name.partition("_")[:2]) if "_" in name else ""
    assert harmful(digest) == pytest.approx(
        {
            f"{prefix}error_ratio": 0.3,
            f"{prefix}latency_mean_seconds": 0.8,
            f"{prefix}latency_p95_seconds": 0.975,
        }
    )
    assert digest.steady == pytest.approx({f"{prefix}request_rate": 10})
    errors = next(shift for shift in digest.shifts if shift.kind == "errors")
    assert errors.baseline == 0 and NOW - 600 <= errors.onset <= NOW - 555
    assert not digest.stale and digest.has_baseline


async def test_rollouts_make_no_shift_and_namesakes_stay_apart(source):
    digest = await reader(source, workload("web")).digest(HOUR)
    assert digest.shifts == []
    assert digest.steady == pytest.approx(
        {
            "request_rate": 10,
            "error_ratio": 0,
            "cpu_usage_cores": 0.2,
            "cpu_usage_ratio": 0.2,
            "cpu_throttled_ratio": 0,
            "memory_used_bytes": 100 * MB,
            "memory_usage_ratio": 0.25,
            "restarts_per_10m": 0,
        },
        rel=0.35,
    )
    for namesake in (workload("web-api"), workload("web", "staging")):
        assert levels(await reader(source, namesake).digest(HOUR))["error_ratio"] == 1


async def test_a_shared_app_label_does_not_lend_another_workloads_requests(source):
    digest = await reader(source, workload("web-ui", host_names=("web-ui", "web"))).digest(HOUR)
    assert "cpu_usage_cores" in levels(digest) and "request_rate" not in levels(digest)
    assert harmful(digest) == {"probe_success_ratio": 0}


async def test_a_name_in_two_namespaces_is_not_added_up(source):
    with pytest.raises(SourceError, match=r"several namespaces \(shop, staging\)"):
        await reader(source, "web").digest(HOUR)


async def test_saturation_on_kubernetes(source):
    digest = await reader(source, workload("busy")).digest(HOUR)
    assert harmful(digest) == pytest.approx(
        {
            "cpu_usage_cores": 0.98,
            "cpu_usage_ratio": 0.98,
            "cpu_throttled_ratio": 0.7,
            "memory_used_bytes": 490 * MB,
            "memory_usage_ratio": 0.98,
            "replicas_waiting_ratio": 0.75,
            "pool_usage_ratio": 1,
            "pool_waiting": 40,
            "pool_timeouts_per_second": 2,
        }
    )
    assert digest.steady["heap_retained_ratio"] == pytest.approx(0.2)
    assert {shift.metric: shift.value for shift in digest.shifts}["restarts_per_10m"] == 5


@pytest.mark.parametrize("kind", ["StatefulSet", "DaemonSet"])
async def test_other_workloads_count_their_replicas(source, kind):
    digest = await reader(source, workload("busy", kind=kind)).digest(HOUR)
    assert levels(digest) == {"replicas_waiting_ratio": 0.75}


async def test_a_process_on_plain_machines_has_its_hosts_signals(source):
    digest = await reader(source, "billing").digest(HOUR)
    assert harmful(digest) == pytest.approx(
        {
            "up": 0.5,
            "cpu_usage_cores": 0.9,
            "descriptor_usage_ratio": 1,
            "heap_retained_ratio": 0.95,
            "host_disk_usage_ratio": 0.98,
        }
    )
    assert digest.steady == pytest.approx(
        {
            "memory_used_bytes": 64 * MB,
            "restarts_per_10m": 0,
            "host_cpu_usage_ratio": 0.25,
            "host_memory_usage_ratio": 0.3,
        }
    )


@pytest.mark.parametrize(
    ("subject", "count", "fault"),
    [
        (
            "ledger-db",
            6,
            {"postgres_connection_usage_ratio": 0.98},
        ),
        ("mysql", 6, {"mysql_availability": 0, "mysql_row_locks_waiting": 12}),
        (CACHE, 6, {"redis_memory_usage_ratio": 0.99}),
        ("shop.example", 2, {"probe_success_ratio": 0}),
    ],
)
async def test_exporters(source, subject, count, fault):
    digest = await reader(source, subject).digest(HOUR)
    assert (harmful(digest), digest.series) == (pytest.approx(fault), count)


async def test_only_active_transactions_show_a_lock(source):
    ages = await reader(source, "ledger-db").series(MINUTE, "postgres_longest_transaction_seconds")
    assert set(ages.values) == {70}


async def test_no_failures_is_zero_and_no_traffic_is_no_sample(source):
    idle = reader(source, "idle")
    assert set((await idle.series(HOUR, "error_ratio")).values) == {0}
    assert (await idle.series(MINUTE, "error_ratio")).values == []
    assert set((await idle.series(MINUTE, "request_rate")).values) == {0}
    assert (await idle.series(MINUTE, "unheard_of")).values == []


async def test_requests_without_a_status_have_no_error_share(source):
    assert list(levels(await reader(source, "no-status").digest(HOUR))) == ["request_rate"]


async def test_data_that_stopped_is_stale(source):
    digest = await reader(source, "stopped").digest(HOUR)
    assert digest.stale and NOW - 180 <= digest.last_sample <= NOW - 150
    with pytest.raises(SourceError, match="no samples of stopped in the window"):
        await reader(source, "stopped").digest(MINUTE)


async def test_a_convention_that_stopped_gives_way_to_one_that_goes_on(source):
    digest = await reader(source, "moved").digest(HOUR)
    assert not digest.stale and digest.steady["request_rate"] == pytest.approx(6)


async def test_the_step_follows_the_scrape_interval(source, connect):
    slow = await reader(source, "slowly-scraped").series(HOUR, "request_rate")
    assert len(slow.times) == 58 and slow.values == pytest.approx([3] * 58)
    latest = await reader(source, "slowly-scraped").series(MINUTE, "request_rate")
    assert latest.values == pytest.approx([3])
    told = reader(connect(scrape_interval_seconds=120), "idle")
    assert len((await told.series(HOUR, "request_rate")).times) == 28


async def test_a_name_stays_text(source):
    for metrics in (reader(source, ODD_NAME), reader(source, workload(ODD_NAME))):
        assert (await metrics.digest(HOUR)).steady["request_rate"] == pytest.approx(4)
    queries = {"load": "sum(rate(http_requests_total{job='$service'}[$range]))"}
    digest = await reader(source, ODD_NAME, queries=queries).digest(HOUR)
    assert digest.steady["load"] == pytest.approx(4)
    with pytest.raises(SourceError, match="no known metrics"):
        await reader(source, ".*").digest(HOUR)


async def test_nothing_matching_names_what_was_tried(source):
    with pytest.raises(SourceError, match=r'biling in the labels service_name, .*job="billing"'):
        await reader(source, "biling").digest(HOUR)
    with pytest.raises(SourceError, match="in the namespace shpo"):
        await reader(source, workload("web", "shpo")).series(MINUTE, "error_ratio")
    # The metrics of its pods must not hide that its `match` is wrong.
    with pytest.raises(SourceError, match=r'tried \{app="Web"\}; did you mean \{app="web"\}'):
        await reader(source, workload("web"), match={"app": "Web"}).digest(HOUR)


async def test_match_overrides_the_labels_and_keeps_the_pods(source):
    digest = await reader(source, workload("web"), match={"service.name": "spans"}).digest(HOUR)
    assert harmful(digest)["error_ratio"] == pytest.approx(0.3)
    assert digest.steady["memory_usage_ratio"] == 0.25


async def test_labels_narrow_a_shared_server(connect):
    europe = connect(labels={"cluster": "eu"})
    digest = await reader(europe, "shared").digest(HOUR)
    assert digest.steady == pytest.approx({"request_rate": 2, "error_ratio": 0})
    found = await europe.discover([])
    assert ([each.subject.name for each in found.services], found.calls) == (["shared"], [])
    assert europe.metrics(Subject("idle"), None) is None
    assert await europe.shared_capabilities()[MetricQueries].metric_names(HOUR, None) == [
        "http_requests_total"
    ]
    assert (
        'add {cluster="eu"}'
        in (await europe.shared_capabilities()[MetricQueries].query("up", HOUR)).warnings[0]
    )
    checks = {check.name: check for check in await connect(labels={"cluster": "ue"}).check()}
    assert checks["conventions"].state == "failed" and "ue" in checks["conventions"].detail


async def test_a_services_queries_replace_and_add_signals(source):
    queries = {"error_ratio": "vector(0.5)", "queue_length": "max by (queue) (jobs_queued)"}
    metrics = reader(source, "otel", queries=queries)
    digest = await metrics.digest(HOUR)
    assert digest.steady == pytest.approx({"error_ratio": 0.5, "request_rate": 10})
    assert harmful(digest)['queue_length{queue="sms"}'] == 90
    assert set((await metrics.series(MINUTE, 'queue_length{queue="sms"}')).values) == {90}
    assert list(levels(await metrics.digest(HOUR, "P95"))) == ["latency_p95_seconds"]


async def test_a_sources_queries_serve_every_service_that_has_their_series(connect):
    source = connect(queries={"request_rate": 'sum(jobs_queued{worker="$service",$labels})'})
    await source.discover([])
    sender = source.metrics(Subject("sender"), None).reader
    assert levels(await sender.digest(HOUR)) == {"request_rate": 180}
    assert levels(await reader(source, "moved").digest(HOUR))["request_rate"] == pytest.approx(6)
    with pytest.raises(SourceError, match="no known metrics of nobody"):
        await reader(source, "nobody").digest(HOUR)


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("sum(", "failed: .*parse error"),
        ("jobs_qeued", "gave no samples"),
        ("shard_size", "gave 30"),
    ],
)
async def test_a_failing_query_is_named(source, query, said):
    with pytest.raises(SourceError, match=f"the query for backlog {said}"):
        await reader(source, "otel", queries={"backlog": query}).digest(HOUR)


async def test_a_sweep_takes_three_requests_a_service_and_more_only_for_trouble(server, source):
    subjects = [workload(name) for name in (*CONVENTIONS, "web", "busy")] * 5
    before = requests_served(server)
    await asyncio.gather(*(reader(source, subject).digest(HOUR) for subject in subjects))
    # The day before, for a level in doubt; and each pod's part, of those that count their own.
    assert len(subjects) == 100 and requests_served(server) - before == 3 * 100 + 5 + 75


@pytest.mark.parametrize("claims", [{"claim_templates": ("data",)}, {"claims": ("data-store-1",)}])
async def test_the_fullest_of_a_workloads_own_volumes_counts(source, claims):
    digest = await reader(source, workload("store", kind="StatefulSet", **claims)).digest(HOUR)
    assert [(each.metric, each.share) for each in digest.near_limit] == [
        ("volume_usage_ratio", 0.97)
    ]
    assert digest.steady["volume_inodes_usage_ratio"] == pytest.approx(0.2)
