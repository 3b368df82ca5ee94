import gzip
import json
import os
from datetime import UTC, datetime

import pytest

from agent.analysis.access.selection import route_of
from agent.catalog import Catalog
from agent.sources.files.access_logs import AccessLogs
from agent.sources.files.tools import query_access_logs
from agent.sources.protocols import SourceError
from config.services import AccessLogSettings
from memory.clock import StoppedClock
from memory.keys import ServiceKey
from memory.phrases import Refusal
from tests.support.log_stores import without_a_worker
from tests.support.sources import a_service, around, tool_context, worded

NOW = datetime(2026, 3, 1, 11, tzinfo=UTC).timestamp()
FORMAT = '[$time_local] "$request" $status $request_time $upstream_addr $upstream_status'


def line(ago, status=200, path="/orders/17?token=a", seconds=0.02, upstream=None):
    stamp = datetime.fromtimestamp(NOW - ago, UTC).strftime("%d/%b/%Y:%H:%M:%S +0000")
    upstream = upstream or f"10.0.0.1:80 {status}"
    return f'[{stamp}] "GET {path} HTTP/1.1" {status} {seconds:.3f} {upstream}\n'


def calm(oldest=3599, newest=0):
    return [line(ago) for ago in range(oldest, newest - 1, -1)]


def incident():
    """A request a second, and for the last five minutes a timeout as well."""
    timeout = {"status": 504, "path": "/pay/9", "seconds": 60, "upstream": "10.0.0.12:80 504"}
    return calm(newest=300) + [e for a in range(299, -1, -1) for e in (line(a), line(a, **timeout))]


@pytest.fixture
def ask(tmp_path, monkeypatch):
    monkeypatch.setattr("agent.sources.files.access_logs.run_in_worker", without_a_worker)

    async def asking(lines=None, log_format=FORMAT, limits=None, name="access.log*", **args):
        if lines is not None:
            (tmp_path / "access.log").write_text("".join(lines))
        settings = AccessLogSettings(path=str(tmp_path / name), log_format=log_format)
        logs = AccessLogs(settings, around().redactor, UTC, **limits or {})
        service = a_service(ServiceKey(environment="production", name="edge"), access_logs=logs)
        catalog = Catalog("production", [service])
        context = tool_context(catalog, StoppedClock(NOW))
        return await query_access_logs.invoke({"service": "edge", **args}, catalog, context)

    return asking


async def test_it_says_what_failed_where_and_since_when(ask):
    finding = await ask(incident())
    assert finding.abnormal and finding.latest == NOW and not finding.gaps
    assert [worded(fact) for fact in finding.facts] == [
        "300 of 3,900 requests failed with a 5xx",
        "5xx answers went from 0% to 50% of requests at 2026-03-01 10:55 UTC",
        "answers slower than 1 s went from 0% to 50% of requests at 2026-03-01 10:55 UTC",
        "statuses: 300× 504, 3,600× 200",
        "upstreams: 10.0.0.12:80 (300 of 300 failed), 10.0.0.1:80 (3,600)",
        "paths: GET /pay/<id> (300 of 300 failed), GET /orders/<id> (3,600)",
        "latency: p50 0.02 s, p95 60 s, p99 60 s, longest 60 s",
    ]
    assert "3,900 个请求中有 300 个返回 5xx" in worded(*finding.facts, language="zh")


@pytest.mark.parametrize(
    ("args", "start", "abnormal"),
    [
        ({"status": 504}, "300 of 3,900", True),
        ({"status": "5XX"}, "300 of 3,900", True),
        ({"status": "200, 50x"}, "3,900 of 3,900", True),
        ({"status": "502"}, "none of 3,900", False),
        ({"path": "/Orders/<id>"}, "3,600 of 3,900", False),
        ({"path": "https://shop/pay/9?x=1"}, "300 of 3,900", True),
        ({"upstream": "10.0.0.1"}, "3,600 of 3,900", False),
        ({"slower_than_seconds": 5, "window_minutes": 1}, "61 of 122", True),
    ],
)
async def test_filters(ask, args, start, abnormal):
    finding = await ask(incident(), **args)
    assert worded(finding.facts[0]).startswith(start) and finding.abnormal == abnormal


async def test_a_status_that_is_none_is_refused(ask):
    with pytest.raises(Refusal):
        await ask(calm(9), status="errors")


async def test_an_upstream_that_got_nothing_is_not_called_healthy(ask):
    finding = await ask(calm(9), upstream="orders-db")
    assert not finding.facts and "upstreams include 10.0.0.1:80" in worded(*finding.gaps)


async def test_a_dead_upstream_shows_though_retries_hide_it(ask):
    saved = [line(ago, upstream="10.0.0.2:80, 10.0.0.1:80 502, 200") for ago in range(99, -1, -1)]
    finding = await ask(calm(newest=100) + saved)
    assert finding.abnormal and "10.0.0.2:80 (100 of 100 failed)" in worded(*finding.facts)


async def test_a_burst_that_is_over_and_the_usual_trickle_are_normal(ask):
    burst = [line(ago, 502 if 1000 < ago < 1400 else 200) for ago in range(3599, -1, -1)]
    finding = await ask(burst)
    assert not finding.abnormal and "(stopped)" in worded(*finding.facts)
    assert not (await ask([line(a, 200 if a % 100 else 500) for a in range(3599, -1, -1)])).abnormal


@pytest.mark.parametrize("name", ["access.log", "access.log*"])
async def test_a_rotation_counts_once_even_while_it_is_being_packed(ask, tmp_path, name):
    earlier = "".join(calm(newest=600))
    (tmp_path / "access.log.1").write_text(earlier)
    (tmp_path / "access.log.1.gz").write_bytes(gzip.compress(earlier.encode())[:-12])
    finding = await ask(calm(oldest=599), name=name)
    assert "3,600 requests" in worded(finding.facts[0])


async def test_rotated_gzipped_and_growing_files_are_one_log(ask, tmp_path):
    (tmp_path / "access.log.2.gz").write_bytes(gzip.compress("".join(calm(5000, 2000)).encode()))
    (tmp_path / "access.log.1").write_text("".join(calm(1999, 1000)), "utf-16", newline="\r\n")
    (tmp_path / "access.log.link").symlink_to(tmp_path / "access.log")
    (tmp_path / "access.log.9.gz").write_bytes(b"\x1f\x8b too old to be opened")
    os.utime(tmp_path / "access.log.9.gz", (NOW - 9000, NOW - 9000))
    finding = await ask(["\ufeff", *calm(999), "\n", line(0, 500)[:40]])
    assert worded(finding.facts[0]).startswith("0 of 3,601") and not finding.gaps


async def test_a_big_file_is_read_only_as_far_as_the_window_and_a_cap_is_said(ask):
    limits = {"max_bytes": 1}
    assert not (await ask(calm(30_000), limits=limits)).gaps
    capped = await ask(limits=limits, window_minutes=500)
    assert "counts are complete only from" in worded(*capped.gaps)


async def test_lines_that_do_not_fit_are_counted_and_redacted(ask):
    finding = await ask([*calm(9, 5), "oops password=hunter2hunter2\n" * 2, *calm(4)])
    said = worded(*finding.gaps)
    assert "2 lines do not fit" in said and "hunter2" not in said


@pytest.mark.parametrize(
    ("lines", "options", "cause"),
    [
        (None, {}, "no access log matches"),
        (["some other log\n"], {}, "does not fit log_format"),
        (['{"status": 200}\n'], {"log_format": None}, "with a time and status"),
        ([], {"log_format": "main"}, r"no \$variable"),
        ([], {"log_format": "$status"}, r"no \$time_local"),
        ([], {"log_format": "combined", "slower_than_seconds": 1}, r"on \$request_time"),
    ],
)
async def test_what_cannot_be_read_is_an_error(ask, lines, options, cause):
    with pytest.raises(SourceError, match=cause):
        await ask(lines, **options)


async def test_silence_is_a_gap(ask):
    finding = await ask(calm(5000, 4000))
    assert not finding.facts and finding.latest == NOW - 4000
    assert (await ask(calm(newest=600))).stale


async def test_lines_are_read_inside_a_container_runtimes_wrapping(ask):
    docker = json.dumps({"log": line(2, 502), "stream": "stdout"}) + "\n"
    finding = await ask([docker, "2026-03-01T10:59:59.1Z stdout F " + line(1)])
    assert worded(finding.facts[0]).startswith("1 of 2")


@pytest.mark.parametrize(
    ("path", "route"),
    [
        ("/api/v2/oauth2/users/7/cart", "/api/v2/oauth2/users/<id>/cart"),
        ("/o/4d2a46c7-71cb-4cf1-b5bb-b68406d9da6f/G1234", "/o/<id>/<id>"),
        ("/img/12345.png", "/img/<id>.png"),
        ("/u/li@example.com/deadbe3f", "/u/<id>/<id>"),
    ],
)
def test_ids_are_folded(path, route):
    assert route_of(path) == route


def hours_of(length, trouble, **how):
    """A request every four seconds, of which every `trouble(ago)`th is troubled, or none."""
    return [
        line(ago, **how if trouble(ago) and ago % (4 * trouble(ago)) == 0 else {})
        for ago in range(length * 3600, -1, -4)
    ]


@pytest.mark.parametrize(("kind", "how"), [("5xx", {"status": 502}), ("slower", {"seconds": 4})])
@pytest.mark.parametrize(("age", "onset"), [(4200, "09:50:00"), (5 * 3600, "06:00:00")])
async def test_trouble_older_than_the_window_is_dated(ask, kind, how, age, onset):
    finding = await ask(hours_of(7, lambda ago: 25 * (ago <= age), **how))
    said = worded(finding.facts[1])
    assert finding.abnormal and kind in said and "from 0% to 4% of requests" in said
    assert onset[:5] in said


@pytest.mark.parametrize(("hours", "abnormal"), [(26, False), (3, True)])
@pytest.mark.parametrize(("every", "how"), [(12, {"status": 502}), (1, {"seconds": 4})])
async def test_much_trouble_is_usual_only_if_it_was_yesterday(ask, hours, abnormal, every, how):
    assert (await ask(hours_of(hours, lambda ago: every, **how))).abnormal == abnormal


async def test_requests_dated_hours_ahead_are_not_taken_for_the_present(ask, tmp_path):
    with pytest.raises(Refusal) as refusal:
        await ask([line(ago) for ago in range(3600, -8 * 3600 - 1, -60)])
    assert "edge access log: its times run 8 hours ahead" in worded(refusal.value.reason)
