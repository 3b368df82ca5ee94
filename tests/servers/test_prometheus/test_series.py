"""Signals split by a label and compared with an earlier time, against a real Prometheus."""

import pytest

from agent.catalog import Catalog, Shared
from agent.sources.prometheus.conventions import conventions
from agent.sources.prometheus.promql import filled
from agent.sources.prometheus.splitting import split_by
from agent.sources.prometheus.tools.exploring import MetricQueries, list_metrics, query_promql
from agent.tools.series import read_metric_series
from memory.keys import ServiceKey
from memory.phrases import Refusal
from tests.servers.prometheus import prometheus
from tests.servers.prometheus_estate import NOW, Estate, reader, workload
from tests.support.sources import a_service, sharing, worded
from tests.support.tool_calls import called


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    estate = Estate(NOW)
    for number in range(1, 31):
        labels = {"job": "routed", "endpoint": "http", "uri": f"/r{number}", "status": 200}
        estate.summary("http_server_requests_seconds", labels, 1, number / 10)
    failing = {"job": "routed", "endpoint": "http", "uri": "/r1", "status": 500}
    estate.summary("http_server_requests_seconds", failing, 1, 0.1)
    with prometheus(tmp_path_factory.mktemp("prometheus"), history=estate) as running:
        yield running


@pytest.fixture
def read(source):
    async def read(subject, is_limited=False, queries=None, **args):
        metrics = reader(source, subject, queries=queries or {})
        service = a_service(ServiceKey(environment="production", name="it"), metrics=metrics)
        catalog = Catalog("production", [service], Shared(is_limited=is_limited))
        try:
            return (await called(read_metric_series, catalog, NOW + 1, service="it", **args))[1]
        except Refusal as refusal:
            return f"Refused: {worded(refusal.reason)}"

    return read


async def test_the_slowest_endpoints(read):
    text = await read("routed", metric="latency", by="endpoint")
    assert (
        '30 series, 30 of them with a value now. Largest: uri="/r30" = 3; uri="/r29" = 2.9' in text
    )
    assert len(text) < 5000


async def test_a_part_with_no_failures_has_a_share_of_0(read):
    text = await read("routed", metric="error_ratio", by="route")
    assert 'Largest: uri="/r1" = 0.5' in text and "30 series" in text


async def test_a_label_with_one_value_splits_nothing(read):
    text = await read("routed", metric="request_rate", by="job")
    assert "is not split by" in text and 'all of it has job="routed"' in text
    assert "Labels that can be used: endpoint, job, status, uri" in text


async def test_services_are_ranked(source):
    services = [
        a_service(ServiceKey(environment="production", name=name), metrics=reader(source, name))
        for name in ("spring", "routed")
    ]
    _, text = await called(
        read_metric_series, Catalog("production", services), NOW + 1, metric="traffic"
    )
    assert text.startswith("request_rate: 2 series") and "Largest: routed = 31; spring" in text


async def test_an_earlier_period(read):
    text = await read(
        "spring", metric="request_rate", by="status", window_minutes=5, compare_hours_ago=0.5
    )
    assert "0.5 h earlier 10 (now 0.7x that)" in text and "no samples 0.5 h earlier" in text
    assert "no samples 24 h earlier" in await read("spring", metric="p95", compare_hours_ago=24)


async def test_only_its_own_pods(read):
    text = await read(workload("web"), metric="cpu_usage_ratio", by="pod")
    assert "6 series" in text and "web-api" not in text and "web-ui" not in text


async def test_mistakes_are_answered_with_what_would_work(read):
    assert "It has: error_ratio, latency_mean_seconds" in await read("spring", metric="disk")
    for by in ("colour", "uri) (up) or sum by (job", "__name__", "le"):
        assert "can be used: application, status, uri" in await read("spring", metric="p95", by=by)
    queries = {"queued": "sum(jobs_queued)"}
    assert "now 180" in await read("spring", queries=queries, metric="queued")
    assert "Leave out `by`" in await read("spring", queries=queries, metric="queued", by="worker")


async def test_a_limited_channel_cannot_split_by_callers(read):
    args = {"metric": "request_rate", "by": "source_workload"}
    assert '"web"' in await read(workload("meshed"), **args)
    assert (await read(workload("meshed"), True, **args)).endswith("can be used: response_code")
    assert '"503"' in await read(workload("meshed"), True, metric="request_rate", by="status")


async def test_every_signal_can_be_split(source):
    for convention in conventions():
        for template in convention.queries(
            convention.requests.failed if convention.requests else ()
        ).values():
            query = filled(split_by(template, "instance"), {"match": 'job!=""', "range": "60s"})
            assert "vector(0)" not in query and "instance" in query
            await source._api.label_sets(query, NOW)


async def test_free_queries_and_names(source):
    catalog = Catalog(
        "production", [], sharing(queries={"prom": source.shared_capabilities()[MetricQueries]})
    )
    _, text = await called(query_promql, catalog, NOW + 1, promql="topk(2, shard_size)")
    assert 'Largest: shard="29" = 29; shard="28" = 28\n' in text
    finding, text = await called(query_promql, catalog, NOW + 1, promql='jobs_queued{name="x"}')
    assert finding.is_empty and "has no label name; it has queue, worker" in text
    _, text = await called(list_metrics, catalog, NOW + 1, containing="jobs")
    assert "jobs_queued has the labels queue, worker" in text
