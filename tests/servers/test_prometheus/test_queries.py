"""Free queries and checks, against a real Prometheus."""

import pytest

from agent.sources.prometheus.tools.exploring import MetricQueries
from agent.sources.protocols import SourceError, Subject
from tests.servers.prometheus_estate import HOUR, workload


async def test_free_queries(connect):
    queries = connect(graph_url="https://graphs.example/").shared_capabilities()[MetricQueries]
    result = await queries.query("shard_size", HOUR)
    assert (result.total, len(result.series)) == (30, 30)
    assert result.series[0].name == 'shard_size{shard="0"}'
    assert result.link.startswith("https://graphs.example/graph?g0.expr=shard_size&")
    (total,) = (await queries.query("sum(jobs_queued)", HOUR)).series
    assert 100 < len(total.times) <= 120 and total.values[-1] == 180
    empty = await queries.query('sum by (queue) (rate(jobs_queued{queue="post"}[5m]))', HOUR)
    assert empty.total == 0 and 'queue="mail"' in empty.warnings[0]
    with pytest.raises(SourceError, match=r"no metric job_queued .* did you mean jobs_queued"):
        await queries.query("sum(job_queued)", HOUR)
    with pytest.raises(SourceError, match=r'said: .*unknown function with name "rat"'):
        await queries.query("rat(up[5m])", HOUR)


async def test_the_server_stops_a_query_that_takes_too_long(connect):
    heavy = " + ".join(["sum(quantile_over_time(0.5, http_requests_total[1h]))"] * 25)
    source = connect()
    source._api._options["timeout"] = "0.001"
    # Its words depend on the stage at which time runs out.
    with pytest.raises(SourceError, match=r"said: (query timed out|.*deadline exceeded)"):
        await source.shared_capabilities()[MetricQueries].query(heavy, HOUR)


async def test_metric_names(source):
    names = await source.shared_capabilities()[MetricQueries].metric_names(
        HOUR, workload("web-api")
    )
    assert "container_cpu_usage_seconds_total" in names and "http_requests_total" in names
    assert "hikaricp_connections_max" not in names
    assert "jobs_queued" in await source.shared_capabilities()[MetricQueries].metric_names(
        HOUR, None
    )
    with pytest.raises(SourceError, match="no series labelled as nobody"):
        await source.shared_capabilities()[MetricQueries].metric_names(HOUR, Subject("nobody"))


async def test_check(connect, server):
    checks = {check.name: check for check in await connect(queries={"lag": "sum("}).check()}
    assert checks["connection"].state == "ok" and "version 2." in checks["connection"].detail
    found = checks["conventions"].detail.split(", ")
    assert {"cAdvisor", "kube-state-metrics", "HikariCP"} <= set(found)
    assert checks["call graph"].state == "ok"
    assert checks["targets"].detail == "1 of 2 down, in the jobs billing"
    assert checks["query lag"].state == "failed" and "parse error" in checks["query lag"].detail
    (wrong,) = await connect(url=f"{server.url}/prometheus").check()
    assert wrong.state == "failed" and "/api/v1/query" in wrong.fix
