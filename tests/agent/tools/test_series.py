"""A series' points from files, recordings and plugins, and how many series are worded."""

from datetime import UTC
from types import SimpleNamespace

import pytest

from agent.analysis.digests import MetricDigest
from agent.catalog import Catalog
from agent.evidence import SWEEP, Evidence
from agent.graph.nodes.illustrate import illustrate
from agent.sources.files.metric_files import MetricFiles
from agent.sources.prometheus.tools.exploring import QueryResult, list_metrics, query_promql
from agent.sources.protocols import Series
from agent.sources.recorded.incident import load_incident
from agent.tools.series import read_metric_series
from memory.phrases import Refusal
from tests.support.log_stores import without_a_worker
from tests.support.readings import HOUR, KEY, NOW, written
from tests.support.sources import a_service, around, sharing, worded
from tests.support.tool_calls import called

TIMES = [NOW - ago for ago in range(HOUR, -1, -60)]


def catalog_of(metrics):
    return Catalog("production", [a_service(KEY, metrics=metrics)])


@pytest.fixture(params=["file", "recording"])
async def api(request, tmp_path, monkeypatch):
    monkeypatch.setattr("agent.sources.files.metric_files.run_in_worker", without_a_worker)
    rows = [
        f"{NOW - ago},{20 if ago > 2 * HOUR else 40},{900 if ago <= 600 else 80},{1e6 - 3 * ago}\n"
        for ago in range(26 * HOUR, -1, -60)
    ]
    path = written(
        tmp_path / "metrics.csv", "time,api|rps,api|p95_ms,api|jobs_total\n" + "".join(rows)
    )
    if request.param == "file":
        return catalog_of(MetricFiles(path, "api", UTC))
    (tmp_path / "incident.json").write_text(f'{{"time": {NOW}}}')
    return catalog_of((await load_incident(tmp_path, around().redactor)).metrics["api"])


async def test_traffic_is_compared_with_yesterdays(api):
    finding, _ = await called(
        read_metric_series, api, NOW, service="api", metric="RPS", compare_hours_ago=24
    )
    assert "constant at 40; 24 h earlier 20 (now 2x that)" in worded(finding.facts[0])
    assert finding.chart is None


async def test_points_a_step_and_a_running_total(api):
    _, text = await called(read_metric_series, api, NOW, service="api", metric="p95")
    assert "went from 80 to 900 at 2026-03-01 10:50" in text
    assert f"points {'80 | ' * 9}900 | 900 | 900\nPoints are 5 min apart" in text
    _, text = await called(read_metric_series, api, NOW, service="api", metric="jobs")
    assert "constant at 3" in text and "per second" in text


class Plugin:
    async def digest(self, window, metric=None):
        return MetricDigest(series=1, last_sample=NOW, shifts=[], steady={"depth": 5})

    async def series(self, window, name):
        times = [at for at in TIMES if name == "depth" and window.start <= at <= window.end]
        return Series(name, times, [5] * len(times))


async def test_a_plugin_needs_only_the_metrics_protocol():
    catalog = catalog_of(Plugin())
    _, text = await called(
        read_metric_series, catalog, NOW, service="api", metric="dep", compare_hours_ago=3
    )
    assert text.startswith("depth: constant at 5; no samples 3 h earlier\n")
    for args, said in (
        ({"metric": "cpu"}, "It has: depth"),
        ({"metric": "depth", "by": "pod"}, "Leave out `by`"),
        ({"metric": "depth", "compare_hours_ago": -1}, "greater than 0"),
    ):
        with pytest.raises(Refusal) as refusal:
            await called(read_metric_series, catalog, NOW, service="api", **args)
        assert said in worded(refusal.value.reason)


def serving(*series, names=()):
    async def query(promql, window):
        return QueryResult(list(series), len(series))

    async def metric_names(window, subject):
        return list(names)

    server = SimpleNamespace(query=query, metric_names=metric_names)
    return Catalog("production", [], sharing(queries={"prom": server}))


def flat(name, value, times=TIMES):
    return Series(name, times, [value] * len(times))


async def test_the_largest_now_come_first_and_a_former_leader_last():
    catalog = serving(
        flat('{job="a",pod="old"}', 99, TIMES[:-1]),
        flat('{job="a",pod="x"}', 1_234_567),
        flat('{job="a",pod="y"}', 0.9995),
    )
    _, text = await called(query_promql, catalog, NOW, promql="topk(2, m)")
    assert (
        '3 series, 2 of them with a value now. Largest: pod="x" = 1,234,567; pod="y" = 0.9995\n'
        in text
    )
    assert text.count('job="a"') == 1 and "99; in the result only until" in text
    _, text = await called(query_promql, catalog, NOW, promql="bottomk(2, m)")
    assert 'Smallest: pod="y"' in text


async def test_a_long_result_is_cut_and_keeps_what_stands_out():
    well = [flat(f'up{{node="n{n}",pod="p{n}"}}', 1) for n in range(2000)]
    flapped = Series('up{node="n",pod="flapped"}', TIMES, [float(at != TIMES[30]) for at in TIMES])
    catalog = serving(*well, flapped, flat('up{node="n",pod="down"}', 0))
    finding, text = await called(query_promql, catalog, NOW, promql="up", chart=True)
    assert len(text) < 5000 and "of the 2,002 series are not shown" in text
    assert "n, down: constant at 0" in text and "lowest at 2026-03-01 10:30" in text
    assert (len(finding.chart.curves), finding.chart.total) == (6, 2002)


async def test_a_timestamp_is_given_whole_and_as_a_date():
    _, text = await called(query_promql, serving(flat("cert_expiry", NOW + 1)), NOW, promql="m")
    assert f"{NOW + 1:.0f} (2026-03-01 11:00 UTC)" in text


async def test_secrets_in_labels_are_hidden_before_they_are_cut_or_lose_their_names():
    token = "ghp_" + "aB3dE5gH7j" * 3 + "K9mN1p"
    series = [
        flat(f'm{{password="hunter{n}hunter",url="{"x" * 140} {token}{n}"}}', n) for n in range(2)
    ]
    finding, _ = await called(query_promql, serving(*series), NOW, promql="m", chart=True)
    assert "hunter" not in finding.model_dump_json() and "ghp_aB" not in finding.model_dump_json()


async def test_nothing_matching_is_a_fact():
    for tool, args in ((query_promql, {"promql": "m"}), (list_metrics, {"containing": "zz"})):
        finding, _ = await called(tool, serving(names=["up"]), NOW, **args)
        assert finding.is_empty and finding.facts


async def test_metric_names_are_compact_and_bounded():
    names = ["a_bucket", "a_count", "a_sum", *(f"node_{n}" for n in range(100))]
    _, text = await called(list_metrics, serving(names=names), NOW)
    assert "103\na_{bucket,count,sum}, node_0" in text and "21 more" in text


async def test_the_last_two_charts_asked_for_are_posted_with_no_report(api):
    evidence, shown = [], {}
    for number, metric in enumerate(["jobs", "rps", "p95"], 1):
        args = {"service": "api", "metric": metric, "window_minutes": 1440, "chart": True}
        finding, _ = await called(read_metric_series, api, NOW, **args)
        call = read_metric_series.call(**args)
        evidence.append(Evidence(number=number, call=call, why=SWEEP, at=NOW, finding=finding))

    async def show(slot, address, view):
        shown[slot] = view

    run = SimpleNamespace(
        catalog=api, evidence=SimpleNamespace(items=evidence), outbox=SimpleNamespace(show=show)
    )
    request, outcome = SimpleNamespace(run_id="r", address=None), SimpleNamespace(report=None)
    await illustrate(run, SimpleNamespace(request=request, outcome=outcome))
    assert [(chart.service, chart.metric) for chart in shown.values()] == [
        (KEY, "rps"),
        (KEY, "p95_ms"),
    ]
    assert all(len(chart.curves[0].times) <= 120 for chart in shown.values())


async def test_two_periods_never_overlap(api):
    args = {"service": "api", "metric": "p95", "compare_hours_ago": 0.25}
    _, text = await called(read_metric_series, api, NOW, **args)
    assert "0.25 h earlier 80 (now 11.2x that), mean 80" in text
    assert "the 15 min from 2026-03-01 10:45" in text
    assert "earlier one is from 2026-03-01 10:30" in text
    _, text = await called(read_metric_series, api, NOW, window_minutes=10, chart=True, **args)
    assert "the 10 min from" in text and "attached to the reply in chat" in text
    with pytest.raises(Refusal) as refusal:
        await called(read_metric_series, api, NOW, window_minutes=16, **args)
    assert "would overlap" in worded(refusal.value.reason)


async def test_a_gradual_decline_is_no_step():
    times = [NOW - ago for ago in range(3 * HOUR, -1, -60)]

    async def told(seconds):
        values = [50 - 46 * min(1, max(0, (at - NOW + 2 * HOUR) / seconds)) for at in times]
        catalog = serving(Series("value", times, values))
        return (await called(query_promql, catalog, NOW, promql="free", window_minutes=1440))[1]

    text = await told(HOUR)
    assert text.startswith("One series: now 4;") and "the 1,440 min from" in text
    assert "gradually, passing 50 at 2026-03-01 09:00 UTC and 4 at 2026-03-01 10:00" in text
    # The points are spread over the hours that have data.
    assert "points 50 | 50 | 50 | 50 | 39.3 | 27.8 | 16.3 | 4.77 | 4 | 4 | 4 | 4" in text
    assert "went from 50 to 4 at" in await told(300)


@pytest.mark.parametrize(
    ("word", "metric", "signal"),
    [
        ("latency", "http_server_requests_seconds_{count,sum}", "latency_mean_seconds"),
        ("Duration", "http_server_requests_seconds_{count,sum}", "latency_mean_seconds"),
        ("fs", "kubelet_volume_stats_capacity_bytes", "volume_usage_ratio"),
        ("zz", "", "request_rate"),
    ],
)
async def test_a_signals_word_leads_to_its_metrics(word, metric, signal):
    names = [
        "container_cpu_cfs_periods_total",
        "http_server_requests_seconds_count",
        "http_server_requests_seconds_sum",
        "kubelet_volume_stats_capacity_bytes",
    ]
    services = [a_service(KEY, metrics=Plugin())]
    catalog = Catalog("production", services, serving(names=names).shared)
    _, text = await called(list_metrics, catalog, NOW, containing=word)
    assert metric in text and signal in text.partition("read_metric_series")[2]
