import asyncio
from contextlib import asynccontextmanager

import pytest

from agent.sources.loki.settings import LokiSettings
from agent.sources.loki.source import Loki
from agent.sources.protocols import Part, SourceError, Subject
from config.services import LogSettings
from memory.clock import StoppedClock
from tests.emulators.loki import fake_loki
from tests.support.log_stores import (
    HOUR,
    NOW,
    ODD,
    PAGE,
    StoreContract,
    all_lines,
    deployment,
    digest,
    without_a_worker,
)
from tests.support.sources import around


@pytest.fixture
async def server(monkeypatch):
    monkeypatch.setattr("agent.sources.common.log_stores.source.run_in_worker", without_a_worker)
    monkeypatch.setattr(
        "agent.sources.common.log_stores.excerpting.run_in_worker", without_a_worker
    )
    async with fake_loki(tenant="shop") as started:
        yield started


@asynccontextmanager
async def source(server, **settings):
    settings = {
        "tenant": "shop",
        "page_size": PAGE,
        "retries": 0,
        "timeout_seconds": 120,
    } | settings
    configured = LokiSettings(type="loki", url=server.url, **settings)
    loki = Loki(configured, around("loki", StoppedClock(NOW)))
    try:
        yield loki
    finally:
        await loki.close()


@pytest.fixture
async def log_store(server):
    for line in all_lines():
        labels = {"app": line.service, "namespace": line.namespace, "pod": line.pod_name}
        metadata = {"severity_text": line.level.upper()} if line.level else {}
        server.push(labels, line.at, line.text, **metadata)
    async with source(server) as loki:
        yield loki


class TestLoki(StoreContract):
    pass


async def test_a_transcript_holds_each_record_of_many_pages_once(server):
    texts = [f"INFO line {n}" for n in range(2 * PAGE + 7)]
    for n, text in enumerate(texts):
        server.push({"app": "pay"}, NOW - 3000 + n // 3, text)
    async with source(server) as loki:
        transcript = await loki.logs(Subject("pay"), None).reader.transcript(HOUR)
    assert (sorted(text for _, text in transcript.entries), transcript.is_cut) == (
        sorted(texts),
        False,
    )


@pytest.mark.parametrize(
    ("labels", "subject", "settings"),
    [
        ({"service_name": "pay", "k8s_namespace_name": "shop"}, deployment("pay"), {}),
        ({"job": "shop/pay"}, deployment("pay"), {}),
        ({"pod": "pay-2", "app": "shared"}, Subject("pay", kind="StatefulSet"), {}),
        ({"unit": "payd.service"}, Subject("pay", runs_as="payd"), {}),
        ({"team_app": ODD}, Subject(ODD), {"service_label": "team_app"}),
    ],
)
async def test_it_finds_the_label_that_names_the_service(server, labels, subject, settings):
    server.push(labels, NOW - 1, "ERROR mine")
    server.push(dict.fromkeys(labels, "other"), NOW - 1, "ERROR not mine")
    async with source(server, **settings) as loki:
        assert (await loki.logs(subject, None).reader.digest(HOUR)).entries == 1


@pytest.mark.parametrize(
    ("settings", "own", "cause"),
    [
        ({"tenant": "other"}, {}, "no logs at all .* check the tenant"),
        ({"service_label": "App"}, {}, r"no label App, which service_label .* mean app\?"),
        ({}, {"match": {"ap": "pay"}}, r"no label ap, which logs.match .* mean app\?"),
        ({}, {"match": {"app": "Pay"}}, r"where app is Pay .* mean pay\?"),
        ({}, {"match": {"app": "pay", "zone": "b"}}, "match all of app, zone"),
        ({}, {"index": "logs"}, "no indices"),
    ],
)
async def test_a_wrong_setting_is_named(server, settings, own, cause):
    server.push({"app": "pay", "zone": "a"}, NOW - 1, "fine")
    server.push({"app": "cart", "zone": "b"}, NOW - 1, "fine")
    async with source(server, **settings) as loki:
        with pytest.raises(SourceError, match=cause):
            await loki.logs(Subject("pay"), LogSettings(source="loki", **own)).reader.digest(HOUR)


async def test_a_timeout_or_a_partial_answer_is_no_empty_log(server, log_store):
    server.failing = 504
    with pytest.raises(SourceError, match="504: context deadline exceeded"):
        await digest(log_store, "orders")
    assert [check.state for check in await log_store.check()] == ["failed"]
    server.failing, server.warnings = None, ["too many series; returning partial results"]
    with pytest.raises(SourceError, match="only part"):
        await digest(log_store, "orders")


async def test_a_sweep_costs_one_request_for_a_quiet_service_and_few_for_a_flood(server, log_store):
    names = [f"web{n}" for n in range(30)]
    for name in names:
        server.push({"app": name, "namespace": "shop"}, NOW - 1, "fine")
    await asyncio.gather(*(digest(log_store, name) for name in names))
    assert len(server.requests) <= len(names) + 4
    server.requests.clear()
    await digest(log_store, "flood")
    assert len(server.requests) <= 14


async def test_the_check_names_the_labels_or_the_missing_tenant(server, log_store):
    labels, queries = await log_store.check()
    assert (labels.detail, queries.state) == ("service: app; namespace: namespace; pod: pod", "ok")
    async with source(server, tenant=None) as loki:
        assert [(c.state, c.fix) for c in await loki.check()] == [("failed", "Set tenant.")]


async def test_what_is_known_of_a_cron_jobs_earlier_runs_is_let_go(server):
    server.push({"app": "report"}, NOW - 5, "done")
    async with source(server) as loki:
        held = []
        for run in range(4):
            await loki.discover([Subject("report", parts=(Part("Job", f"report-{run}"),))])
            held.append(len(loki._answers) + len(loki._locks))
            await loki.around.clock.sleep(3600)
    assert len(set(held)) == 1
