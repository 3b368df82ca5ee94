"""Trouble that a window alone does not show, from files to the word "healthy"."""

import os
import random
import time
from datetime import UTC, datetime, timedelta, timezone

import pytest

from agent.analysis.ranking import rank
from agent.analysis.warning_signs import warning_signs
from agent.catalog import Catalog, Service
from agent.sources.log_files import LogFiles
from agent.sources.metric_files import MetricFiles
from agent.tools.telemetry import fetch_logs, query_metrics
from config.settings import Settings
from memory.clock import StoppedClock
from memory.keys import ServiceKey
from memory.phrases import Refusal
from tests.log_stores import without_a_worker
from tests.sources import around, tool_context, worded

NOW = datetime(2026, 3, 1, 11, tzinfo=UTC).timestamp()
MINUTE, HOUR = 60, 3600
KEY = ServiceKey(environment="production", name="api")
TIMEOUT = "ERROR call to stock timed out"
COUPON = "ERROR coupon is not valid"
WORDS = [a + b for a in ("oak", "elm", "ash", "fir") for b in ("leaf", "bark", "root", "seed")]


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch):
    for module in ("log_files", "metric_files"):
        monkeypatch.setattr(f"agent.sources.{module}.run_in_worker", without_a_worker)


def written(path, text):
    path.write_text(text)
    os.utime(path, (NOW, NOW))
    return str(path)


async def read(tool, **sources):
    service = Service(KEY, **sources)
    return await tool(tool_context(Catalog("production", [service]), StoppedClock(NOW)), service)


@pytest.fixture
def read_log(tmp_path):
    """Of (seconds ago, text) pairs, written without a zone."""

    async def reading(lines, written_in=UTC, read_in=UTC, **limits):
        text = "".join(
            f"{datetime.fromtimestamp(NOW - ago, written_in):%Y-%m-%d %H:%M:%S} {line}\n"
            for ago, line in sorted(lines, key=lambda pair: -pair[0])
        )
        files = LogFiles(written(tmp_path / "api.log", text), around().redactor, read_in, **limits)
        return await read(fetch_logs, logs=files)

    return reading


@pytest.fixture
def read_metrics(tmp_path):
    """Each column is a function of the seconds ago."""

    async def reading(length, newest=0, **columns):
        noise, columns = random.Random(1), {"rps": lambda ago: 50, **columns}
        rows = [["time", *columns]] + [
            [NOW - ago, *(value(ago) * noise.gauss(1, 0.003) for value in columns.values())]
            for ago in range(length, newest - 1, -30)
        ]
        text = "".join(",".join(map(str, row)) + "\n" for row in rows)
        path = written(tmp_path / "api.csv", text)
        return await read(query_metrics, metrics=MetricFiles(path, "api", UTC))

    return reading


def status(finding):
    return rank({"api": finding.observation}, [], now=NOW).status


def log(length, share, error=TIMEOUT, every=4):
    chance = random.Random(1)
    return [
        (ago, error if chance.random() < share(ago) else "INFO served")
        for ago in range(length, -1, -every)
    ]


def since(age, before, after):
    return lambda ago: after if ago <= age else before


def climbing(start, end, over=HOUR):
    return lambda ago: end - (end - start) * min(1, ago / over)


def always(value):
    return lambda ago: value


@pytest.mark.parametrize("usual", [0, 0.02])
@pytest.mark.parametrize(
    ("age", "length"),
    [
        (70 * MINUTE, 90 * MINUTE),
        (70 * MINUTE, 4 * HOUR),
        (3 * HOUR, 5 * HOUR),
        (11 * HOUR, 26 * HOUR),
    ],
)
async def test_errors_older_than_the_window_are_dated(read_log, age, length, usual):
    finding = await read_log(log(length, since(age, usual, 0.19)))
    logs = finding.observation.logs
    assert logs.surge.onset == pytest.approx(NOW - age, abs=5 * MINUTE)
    assert logs.surge.baseline_share == pytest.approx(usual, abs=0.015)
    assert logs.patterns[0].trend == ("surging" if usual else "new")
    assert finding.abnormal and status(finding) == "diagnosed"


async def test_an_old_outage_shows_among_errors_that_were_always_there(read_log):
    lines = log(26 * HOUR, always(0.16), COUPON, every=8) + log(
        26 * HOUR, since(2 * HOUR, 0, 0.1), every=8
    )
    logs = (await read_log(lines)).observation.logs
    assert [(p.template, p.trend) for p in logs.patterns[:2]] == [
        ("call to stock timed out", "new"),
        ("coupon is not valid", "steady"),
    ]


@pytest.mark.parametrize(
    ("length", "share", "error"),
    [
        (26 * HOUR, 0.16, TIMEOUT),
        (26 * HOUR, 0.4, COUPON),
        (4 * HOUR, 0.11, TIMEOUT),
        (HOUR, 0.11, COUPON),
        (HOUR, 0.04, TIMEOUT),
    ],
)
async def test_errors_that_were_always_there_are_harmless(read_log, length, share, error):
    finding = await read_log(log(length, always(share), error))
    assert "(as usual)" in worded(finding.facts[1])
    assert not finding.abnormal and status(finding) == "healthy"


async def test_errors_that_come_at_this_time_every_day_are_harmless(read_log):
    finding = await read_log(log(26 * HOUR, lambda ago: 0.08 * (ago % (24 * HOUR) < 2 * HOUR)))
    assert status(finding) == "healthy"


@pytest.mark.parametrize(
    ("length", "share", "error"),
    [
        (HOUR, 0.13, TIMEOUT),
        (4 * HOUR, 0.19, COUPON),
        (3 * HOUR, 0.13, "ERROR java.lang.OutOfMemoryError: Java heap space"),
    ],
)
async def test_many_errors_with_too_short_a_past_are_not_called_usual(
    read_log, length, share, error
):
    finding = await read_log(log(length, always(share), error))
    assert "going on for as far back as I could read" in worded(finding.facts[0])
    assert status(finding) == "inconclusive"


@pytest.mark.parametrize(("age", "is_dated"), [(4.5 * HOUR, True), (7 * HOUR, False)])
async def test_the_past_of_a_log_beyond_the_cap_is_sought(read_log, age, is_dated):
    lines = log(9 * HOUR, since(age, 0, 0.12), every=2)
    padded = [(ago, f"{line} {'x' * 800}") for ago, line in lines]
    surge = (await read_log(padded, max_bytes=3_000_000)).observation.logs.surge
    assert surge.is_dated == is_dated
    assert NOW - age <= surge.onset <= NOW - (age - MINUTE if is_dated else 4 * HOUR)


def varied(agos):
    chance = random.Random(1)
    return [
        (ago, f"ERROR no match for {' '.join(chance.sample(WORDS, chance.randint(4, 8)))}")
        for ago in agos
    ]


CALM = [(ago, "INFO served") for ago in range(1800, 0, -1)]
RETRIES = [ago for ago in range(320, 0, -30) for _ in range(40)]


@pytest.mark.parametrize(
    "lines",
    [
        pytest.param(CALM[:1500] + varied(range(300, 15, -1)), id="nothing else"),
        pytest.param(CALM[:1000] + varied(range(800, 500, -1)), id="and then silence"),
        pytest.param(CALM[:1500] + varied(range(300, 20, -15)), id="slowly"),
        pytest.param(CALM + varied(range(300, 8, -4)), id="among other lines"),
        pytest.param(CALM[:1710] + varied(range(300, 92, -3)), id="in a log that lags"),
        pytest.param(CALM + varied(RETRIES), id="in batches"),
        pytest.param(CALM + varied([*range(300, 0, -1)] * 10), id="past the cap on patterns"),
    ],
)
async def test_errors_of_varying_text_go_on_as_a_whole(read_log, lines):
    finding = await read_log(lines)
    first = worded(finding.facts[0])
    assert "errors of varying text, such as no match for" in first and first.endswith("(new)")
    assert status(finding) == "diagnosed"


async def test_a_few_varied_errors_with_nothing_after_them_are_no_health(read_log):
    assert status(await read_log(CALM[:1500] + varied(range(300, 20, -35)))) == "inconclusive"


async def test_one_error_in_batches_goes_on_between_them(read_log):
    finding = await read_log(CALM + [(ago, TIMEOUT) for ago in RETRIES])
    assert finding.observation.logs.surge.onset == NOW - 320
    assert status(finding) == "diagnosed"


@pytest.mark.parametrize("agos", [range(900, 600, -1), range(1800, 0, -50), RETRIES[:200]])
async def test_varied_errors_that_are_over_or_a_trickle_are_harmless(read_log, agos):
    assert status(await read_log(CALM + varied(agos))) == "healthy"


async def test_varied_errors_older_than_the_window(read_log):
    lines = log(4 * HOUR, always(0)) + varied(range(80 * MINUTE, 0, -30))
    finding = await read_log(lines)
    assert finding.observation.logs.surge.onset == pytest.approx(NOW - 80 * MINUTE, abs=MINUTE)
    assert status(finding) == "diagnosed"


@pytest.fixture
def host_zone(monkeypatch):
    def move(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield move
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(("name", "hours"), [("CST-8", 8), ("EST5EDT,M3.2.0,M11.1.0", -5)])
async def test_times_without_a_zone_are_the_hosts(read_log, host_zone, name, hours):
    host_zone(name)
    lines = log(10 * HOUR, since(5 * MINUTE, 0, 1), every=10)
    finding = await read_log(lines, timezone(timedelta(hours=hours)), Settings().log_zone)
    assert finding.observation.logs.surge.onset == NOW - 5 * MINUTE


def test_a_configured_zone_comes_before_the_hosts(host_zone):
    host_zone("CST-8")
    assert Settings(timezone="UTC").log_zone.utcoffset(None) == timedelta(0)


@pytest.mark.parametrize("length", [HOUR, 10 * HOUR])
async def test_a_log_in_a_zone_ahead_is_not_taken_for_the_present(read_log, length):
    with pytest.raises(Refusal) as refusal:
        await read_log(log(length, always(0), every=10), timezone(timedelta(hours=8)))
    assert "api logs: its times run 8 hours ahead" in worded(refusal.value.reason)


async def test_a_clock_that_is_minutes_ahead_is_said(read_log):
    finding = await read_log(CALM, timezone(timedelta(minutes=6)))
    assert finding.stale and "6 minutes ahead" in worded(finding.gaps[0])


async def test_one_misdated_line_is_no_clock(read_log):
    finding = await read_log([*CALM, (-5 * HOUR, "INFO next run")])
    assert not finding.stale and not finding.gaps


async def test_metrics_ahead_of_the_clock_are_not_taken_for_the_present(read_metrics):
    with pytest.raises(Refusal) as refusal:
        await read_metrics(2 * HOUR, newest=-8 * HOUR, latency_ms=always(40))
    assert "api metrics: its times run 8 hours ahead" in worded(refusal.value.reason)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("p95_ms", 80, 4000),
        ("p95_ms", 80, 700),
        ("error_ratio", 0.001, 0.03),
        ("success_pct", 99, 70),
    ],
)
@pytest.mark.parametrize(
    ("age", "length"), [(70 * MINUTE, 80 * MINUTE), (5 * HOUR, 8 * HOUR), (20 * HOUR, 30 * HOUR)]
)
async def test_a_shift_older_than_the_window_is_dated(
    read_metrics, name, before, after, age, length
):
    finding = await read_metrics(length, **{name: since(age, before, after)})
    [shift] = finding.observation.metrics.shifts
    assert (shift.baseline, shift.value) == pytest.approx((before, after), rel=0.02)
    assert NOW - age <= shift.onset <= NOW - age + 10 * MINUTE
    assert finding.abnormal and status(finding) != "healthy"


@pytest.mark.parametrize("age", [20 * MINUTE, 70 * MINUTE])
@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("rps", 50, 0),
        ("queue_depth", 10, 50_000),
        ("replication_lag_seconds", 0.2, 900),
        ("pool_pending", 0, 80),
        ("disk_free_gb", 40, 1),
    ],
)
async def test_a_warning_sign_is_found_whatever_its_age(read_metrics, name, before, after, age):
    finding = await read_metrics(27 * HOUR, p95_ms=always(80), **{name: since(age, before, after)})
    assert [sign.metric for sign in warning_signs(finding.observation.metrics)] == [name]
    assert finding.abnormal


@pytest.mark.parametrize(
    "columns",
    [
        {"rps": lambda ago: 0 if ago % (24 * HOUR) < 4 * HOUR else 50},
        {"rps": since(20 * MINUTE, 50, 20)},
        {"queue_depth": lambda ago: 900 if ago % (24 * HOUR) < 4 * HOUR else 5},
        {"queue_depth": since(20 * MINUTE, 2, 9)},
        {"cpu_percent": always(95)},
        {"disk_free_gb": climbing(400, 300, over=26 * HOUR)},
    ],
)
async def test_daily_rhythms_and_small_moves_are_no_warning_signs(read_metrics, columns):
    finding = await read_metrics(27 * HOUR, p95_ms=always(80), **columns)
    assert (warning_signs(finding.observation.metrics), status(finding)) == ([], "healthy")


@pytest.mark.parametrize(("name", "before", "after"), [("cpu_pct", 30, 99), ("p95_ms", 900, 2000)])
async def test_a_level_unlike_yesterdays_is_no_health(read_metrics, name, before, after):
    columns = {"p95_ms": always(80), name: since(70 * MINUTE, before, after)}
    assert status(await read_metrics(27 * HOUR, **columns)) == "inconclusive"


async def test_an_old_overload_is_told_by_its_traffic(read_metrics):
    moved = {"rps": (50, 200), "p95_ms": (80, 3000), "pool_usage_ratio": (0.2, 0.99)}
    finding = await read_metrics(5 * HOUR, **{n: since(2 * HOUR, *v) for n, v in moved.items()})
    assert rank({"api": finding.observation}, [], now=NOW).suspects[0].cause == "overload"


@pytest.mark.parametrize(
    ("length", "name", "value", "expected"),
    [
        (26 * HOUR, "p95_ms", lambda ago: 900 if ago % (24 * HOUR) < 4 * HOUR else 200, "healthy"),
        (26 * HOUR, "p95_ms", always(4000), "healthy"),
        (26 * HOUR, "error_ratio", always(0.08), "healthy"),
        (3 * HOUR, "p95_ms", always(900), "healthy"),
        (3 * HOUR, "p95_ms", always(4000), "inconclusive"),
        (3 * HOUR, "error_ratio", always(0.08), "inconclusive"),
        (26 * HOUR, "error_ratio", always(0.5), "inconclusive"),
    ],
)
async def test_a_bad_level_is_usual_only_if_it_was_yesterday(
    read_metrics, length, name, value, expected
):
    finding = await read_metrics(length, **{name: value})
    assert (status(finding), finding.abnormal) == (expected, expected != "healthy")


@pytest.mark.parametrize(
    ("columns", "share"),
    [
        ({"disk_used_percent": climbing(72, 97)}, 0.97),
        ({"disk_pct": always(96)}, 0.96),
        ({"disk_usage": climbing(72, 97)}, 0.97),
        ({"tablespace_used_percent": climbing(72, 97)}, 0.97),
        ({"conntrack_used_ratio": always(0.97)}, 0.97),
        ({"磁盘使用率": always(96)}, 0.96),
        ({"volume_usage_ratio": climbing(0.6, 0.75)}, 0.75),
        ({"disk_used_percent": climbing(60, 80, over=12 * MINUTE)}, 0.79),
        ({"disk_free_percent": always(3)}, 0.97),
        ({"disk_free_bytes": always(4e9), "disk_total_bytes": always(1e11)}, 0.96),
        ({"inodes_used_percent": always(98)}, 0.98),
        ({"memory_usage_ratio": climbing(0.7, 0.82)}, 0.82),
        ({"memory_used_mb": always(1980), "memory_limit_mb": always(2048)}, 0.97),
        ({"process_open_fds": always(1000), "process_max_fds": always(1024)}, 0.98),
        ({"pool_in_use": always(19), "pool_size": always(20)}, 0.95),
        ({"connections": always(97), "max_connections": always(100)}, 0.97),
    ],
)
async def test_a_level_near_its_limit_or_heading_for_it(read_metrics, columns, share):
    finding = await read_metrics(HOUR, p95_ms=always(80), **columns)
    [near] = finding.observation.metrics.near_limit
    assert (near.metric, near.share) == (next(iter(columns)), pytest.approx(share, abs=0.012))
    assert finding.abnormal and status(finding) == "inconclusive"


async def test_it_says_when_a_disk_will_be_full(read_metrics):
    finding = await read_metrics(HOUR, disk_used_percent=climbing(60, 80))
    said = worded(finding.facts[0])
    assert said.startswith("disk_used_percent is at 80% of its limit, and grows by 20% an hour")
    assert "full in about 1 hour" in said


@pytest.mark.parametrize(
    "columns",
    [
        {"disk_used_percent": always(85)},
        {"disk_used_percent": climbing(70, 70.5)},
        {"disk_used_percent": since(10 * MINUTE, 70, 80)},
        {"memory_usage_ratio": always(0.92)},
        {"memory_usage_ratio": lambda ago: 0.8 - 0.3 * min(1, ago / HOUR) ** 4},
        {"heap_usage_ratio": lambda ago: 0.85 - 0.4 * (ago % 1200) / 1200},
        {"redis_memory_usage_ratio": always(0.99)},
        {"buffer_pool_hit_ratio": always(0.99)},
        {"pool_idle": always(1), "pool_size": always(20)},
        {"pool_open_connections": always(20), "pool_in_use": always(3), "pool_size": always(20)},
        {"memory_used_bytes": always(1000), "memory_limit_mb": always(1024)},
    ],
)
async def test_levels_with_room_to_spare_are_healthy(read_metrics, columns):
    finding = await read_metrics(26 * HOUR, p95_ms=always(80), **columns)
    assert finding.observation.metrics.near_limit == []
