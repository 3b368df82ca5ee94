"""Spans and thresholds in people's words, and when a change is sure."""

from zoneinfo import ZoneInfo

import pytest

from agent.analysis.digests import MetricDigest
from bot.understanding.end_times import read_end
from bot.watches.thresholds import read_level
from bot.watches.track import Track
from tests.support.telemetry import NOW

LEVELS = {"error_rate": 0, "latency_p99_seconds": 0.1, "cpu_percent": 30, "memory_mb": 500}


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("watch it for an hour", 60),
        ("for the next hour please", 60),
        ("for half an hour", 30),
        ("for an hour and a half", 90),
        ("watch api-2 for 1h30m", 90),
        ("for a couple of hours", 120),
        ("for over 2 hours", 120),
        ("overnight", 17 * 60),
        ("until 6", 120),
        ("until 6am", 14 * 60),
        ("till 18:30", 150),
        ("until 9am UTC", 60),
        ("until 6pm tomorrow", 26 * 60),
        ("until noon", 20 * 60),
        ("盯到明天中午1点", 21 * 60),
        ("盯到今晚1点", 9 * 60),
        ("盯半小时", 30),
        ("帮我盯一个半小时", 90),
        ("盯一下，二十分钟", 20),
        ("今晚帮我盯着", 17 * 60),
        ("盯到晚上 8 点", 240),
        ("盯到明早8点", 16 * 60),
        ("if p99 goes over 500 ms in the next 2h", 120),
        ("we deployed 10 minutes ago, keep an eye on it", None),
        ("I am off, check every 5 minutes", None),
        ("if errors are over 5% for 2 minutes", None),
        ("十五分钟前发布的，每 5 分钟看一下", None),
        ("watch it\nwaited for 3 hours", None),
    ],
)
def test_a_span(text, minutes):
    # It is four in the afternoon there.
    level = read_level(text, [])
    end = read_end(text, NOW, ZoneInfo("Asia/Shanghai"), level.end if level else 0)
    assert (end and (end - NOW) / 60) == minutes


@pytest.mark.parametrize(
    ("text", "metric", "value"),
    [
        ("ping me if p99 goes over 500 ms", "latency_p99_seconds", 0.5),
        ("if error-pages latency > 2s", "latency_p99_seconds", 2),
        ("错误率超过 5% 叫我", "error_rate", 0.05),
        ("错误率降到1％以下告诉我", "error_rate", 0.01),
        ("CPU 90% 以上就叫我", "cpu_percent", 90),
        ("when memory is above 1.5GB.", "memory_mb", 1500),
        ("if latency is over 5%", None, None),
        ("if the queue is over 1,000", None, None),
    ],
)
def test_a_threshold(text, metric, value):
    asked = read_level(text, ["error-pages"])
    steady = {name: level for name, level in LEVELS.items() if (asked.name or "") in name}
    found = asked.threshold_in(MetricDigest(series=4, last_sample=0, shifts=[], steady=steady))
    assert (found and found.metric, found and found.value) == (metric, value)


@pytest.mark.parametrize(
    "text", ["watch it for over 2 hours", "盯超过 30 分钟", "tell me if it is over"]
)
def test_no_threshold(text):
    assert read_level(text, []) is None


def told_of(checks):
    conditions, track, told = {"+": "well", "-": "unwell", "?": "unknown"}, Track(told="well"), ""
    for check in checks:
        before, track = track, track.after(conditions[check], 0)
        told += check if track.told != before.told else " "
    return told


@pytest.mark.parametrize(
    ("checks", "told"),
    [
        ("-+-+?+", "      "),
        ("--?+?++", " -    +"),
        ("??--", " ? -"),
        ("--++--++--++--++--", " - + - + -        "),
    ],
)
def test_a_change_is_told_once_it_holds(checks, told):
    assert told_of(checks) == told
