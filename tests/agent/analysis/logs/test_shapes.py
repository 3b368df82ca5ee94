"""What is remembered for one line must be right for every line that shares its key."""

import random
import re
from datetime import UTC
from zoneinfo import ZoneInfo

import pytest

from agent.analysis.logs import formats
from agent.analysis.logs.entries import read_entries
from agent.analysis.logs.formats import LineParser
from agent.analysis.logs.layouts import find_layout
from agent.analysis.logs.shapes import chatter_key, precise_key, shape_of
from agent.analysis.logs.templates import mask
from agent.analysis.logs.times import TimeReader
from tests.benchmarks.log_lines import generated

WRITTEN = 1_772_400_000
LINES = [
    "2026-03-01 10:00:00.123456789 INFO 订单 9f8e7d6c5b4a saved",
    "订单 [x] 2026-03-01 10:00:00 WARN slow",
    "[main] ERROR 2026-03-01 10:00:00 no stock",
    "2026-03-01 10:00:00 finished, 0 failed",
    "2026-03-01 10:00:00 INFO GET /orders/1 503 12ms",
    "1772359200 INFO started",
    "[1772359200123] started",
    "Sun Mar  1 10:00:00 2026 started",
    "Sun Mar  1 10:00:00 UTC 2026 started",
    "2026-03-01T10:00:00Z 1772359200 started",
    "E0301 10:00:00.000001   12 main.go:7] gone",
    "Mar  1 10:00:00 web-1 orders[12]: level=error msg=gone status=503",
    'shop.example 10.0.0.1 - - [01/Mar/2026:10:00:00 +0000] "GET / HTTP/1.1" 502 9',
    "10:00:00.123 DEBUG a1b2c3d4e5f6 done",
    "\tat com.shop.Orders.save(Orders.java:40)",
]
MESSAGES = [
    "db-2.internal:5432 timed out after 1.5s",
    "host redis1 at 10.0.3.200:6379 returned 503",
    "GET /v1/orders/88 404",
    "upstream got 502 Bad Gateway, retry 1 of 3 in 250 ms",
    "OAuth2Client: x509 failed for s3 bucket, code=429",
    "request 0d8e7d6c-1b4a-4c3d-9e8f-5a4b3c2d1e0f to node worker-12 took 130.25",
]


def with_other_digits(text, chance):
    return re.sub(r"\d", lambda d: d[0] if chance.random() < 0.7 else chance.choice("01259"), text)


def test_a_remembered_layout_reads_as_a_fresh_one(monkeypatch):
    chance = random.Random(0)
    lines = [*LINES, *(with_other_digits(line, chance) for line in LINES * 30), *generated(2000)]
    remembered = list(map(LineParser(UTC, WRITTEN).parse, lines))
    monkeypatch.setattr(formats, "layout_of", find_layout)
    for line, entry in zip(lines, remembered, strict=True):
        assert entry == LineParser(UTC, WRITTEN).parse(line)
        assert entry.key in (None, chatter_key(entry.message))


@pytest.mark.parametrize("message", MESSAGES)
def test_a_precise_key_settles_the_template(message):
    chance, templates = random.Random(0), {}
    for _ in range(600):
        other = with_other_digits(message, chance)
        assert templates.setdefault(precise_key(other), mask(other)) == mask(other)


def test_ids_and_sizes_share_a_key_and_words_do_not():
    assert precise_key("no 9f8e7d6c5b4a in 1234ms") == precise_key("no 0a1b2c3d4e5f in 9876ms")
    assert shape_of("service-a is down") != shape_of("service-b is down")


def test_threads_share_a_key_unless_it_hides_part_of_the_message():
    def keys(message):
        return {precise_key(f"1 --- [exec-{thread}] Orders : {message}") for thread in (1, 2, 35)}

    assert len(keys("db-2:5432 timed out")) == 1
    assert keys("db-2:5432 timed out") != keys("db-3:5432 timed out")
    assert len(keys("no 9f8e7d6c5b4a")) == len(keys("x" * 700)) == 3


def test_a_plain_frame_joins_its_entry_as_any_other_frame_does():
    frame = "\tat com.shop.Orders.save(Orders.java:40)"
    error = "2026-03-01 10:00:00 ERROR failed"
    lines = [frame, frame, *generated(2000), error, *[frame] * 1000, "Caused by: gone"]
    lines += ["2026-03-01 10:00:01", frame, frame, f"web | {error}", frame, frame]

    def entries(end):
        ended = (line + end if line.startswith("\tat ") else line for line in lines)
        return list(read_entries(ended, LineParser(UTC, WRITTEN)))

    # With a blank at its end, a frame is not plain.
    assert entries("") == entries("\n") == entries(" ")


def test_a_remembered_second_reads_as_a_fresh_one():
    ends = ["0.1", "0.25", "0.000001", "0.5Z", "0.5 +0800", "0.", "0,5", "0", "1.5", "0.x", "0.75"]
    times = [f"2026-03-01 10:0{minute}:0{end}" for minute in (0, 1) for end in ends]
    zone = ZoneInfo("Europe/Berlin")
    fresh = [TimeReader(zone, WRITTEN).read(time) for time in times]
    assert list(map(TimeReader(zone, WRITTEN).read, times)) == fresh
    assert fresh[:2] == [1_772_355_600.1, 1_772_355_600.25]


def test_a_count_of_none_is_no_error_even_after_its_twin():
    parse = LineParser(UTC, WRITTEN).parse
    assert [parse(f"done, {n} failed").level for n in (3, 0, 3)] == ["error", "info", "error"]
