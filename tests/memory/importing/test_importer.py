import gzip
import json
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import select

from config.errors import InputError
from memory.case_rows import from_row
from memory.cases import Case, Cases
from memory.importing import files
from memory.importing.dates import parse_time
from memory.importing.importer import import_cases
from memory.keys import Audience
from memory.tables.cases import cases
from tests.memory.search.incidents import case

MARCH = datetime(2026, 3, 1, 10, tzinfo=UTC).timestamp()
CSV = """id,title,body,created,root_cause
7,数据库连接池耗尽,"one, two
three",2026-03-01T10:00:00Z,leak
"""
POSTMORTEM = """# Checkout outage

**Date:** 2026-03-01
- Service: checkout

## Summary
Nobody could pay.

```sh
# Root cause
```

## 2. Root cause
An expired certificate.
### Why
No alert.

## 解决方案
Renewed it.
"""


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def jsonl(*rows):
    return "\n".join(map(json.dumps, rows))


async def load(store, name, content):
    return await import_cases(store, [write(name, content)], UTC)


async def stored(store):
    async with store.database.read() as connection:
        rows = await connection.execute(select(cases).order_by(cases.c.id))
        return [from_row(Case, row) for row in rows.mappings()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV.gz", gzip.compress(CSV.encode(), mtime=0)),
        ("a.csv", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", CSV.encode("utf-16")),
        ("a.csv", CSV.encode("gbk")),
        ("a.csv", "Incidents\n\n" + CSV.replace("root_cause", " Root Cause") + ",,,,\n"),
        ("a.csv", CSV.replace(",", ";").replace("one;", "one,")),
        (
            "a.jsonl",
            jsonl(
                {"id": 7, "title": "数据库连接池耗尽", "body": "one, two\nthree"}
                | {"created": MARCH, "root_cause": "leak", "service": None}
            ),
        ),
    ],
    ids=range(8),
)
async def test_a_case_reads_the_same_however_it_was_saved(store, name, content):
    report = await load(store, name, content)

    [found] = await stored(store)
    assert report.rejected == []
    assert (found.id, found.title, found.body) == ("7", "数据库连接池耗尽", "one, two\nthree")
    assert (found.created, found.root_cause, found.service) == (MARCH, "leak", None)
    assert (found.standing, found.origin.visibility) == ("confirmed", "public")


async def test_repeating_adds_nothing_and_an_edit_updates(store):
    rows = [{"id": "a", "title": "One"}, {"title": "No id"}, {"body": "No title\nat all"}]
    first = await load(store, "a.jsonl", jsonl(*rows))
    rows[0]["resolution"] = "Restarted"
    second = await load(store, "copy.jsonl", jsonl(*reversed(rows)))

    assert first.counts() == {"added": 3, "updated": 0, "unchanged": 0}
    assert second.counts() == {"added": 0, "updated": 1, "unchanged": 2}
    assert {(c.title, c.resolution) for c in await stored(store)} == {
        ("One", "Restarted"),
        ("No id", ""),
        ("No title", ""),
    }
    entries = [(entry["kind"], entry["data"]["added"]) async for entry in store.audit.entries()]
    assert entries == [("cases_imported", 3), ("cases_imported", 0)]


async def test_bad_rows_are_named_and_good_ones_kept(store):
    bad = {
        "{oops": "not valid JSON",
        "[1]": "expected an object",
        '{"service": "db"}': "neither a title nor a body",
        '{"title": {"a": 1}}': "title: expected text",
        '{"title": "x", "created": "01/02/2026"}': "ambiguous",
        '{"id": "a", "title": "Another"}': "taken by a.jsonl, line 1",
        json.dumps({"body": "x" * 500_001}): "longer than 500,000",
    }
    report = await load(store, "a.jsonl", "\n".join(['{"id": "a", "title": "Good"}', *bad]))

    assert [c.title for c in await stored(store)] == ["Good"]
    assert [place.line for place, _ in report.rejected] == list(range(2, 9))
    for (_, reason), expected in zip(report.rejected, bad.values(), strict=True):
        assert expected in reason


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.csv", "name,notes\nx,y\n", "no header row"),
        ("a.csv", "title,body\nx,y,z\n", "more cells"),
        ("a.csv", 'title,body\nx,"y\nz,w\n', "quotation mark is unpaired; skipped up to line 3"),
        ("a.csv", "title,Title\nx,y\n", "names title twice"),
        ("a.jsonl", "", "holds no cases"),
        ("a.jsonl.gz", "plain", "cannot be read"),
        ("a.xlsx", "PK", "unknown format"),
        ("a.md", "---\ntitle: a: b\n---\ntext", "front matter"),
        ("a.md", "x" * 1001, "larger than"),
    ],
    ids=range(9),
)
async def test_a_bad_file_is_refused_with_its_cause(store, monkeypatch, name, content, reason):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)

    [(_, given)] = (await load(store, name, content)).rejected

    assert reason in given
    assert await stored(store) == []


async def test_a_missing_path_stops_the_import_before_it_starts(store):
    with pytest.raises(InputError, match=r"gone\.csv: no such file"):
        await import_cases(store, [write("a.csv", CSV), Path("gone.csv")], UTC)

    assert await stored(store) == []


async def test_own_and_imported_ids_never_replace_each_other(store):
    own = await Cases(store).remember(case("Own"))
    rows = [{"id": each, "title": "Imported"} for each in ("1", "W1", "W2")]

    report = await load(store, "a.jsonl", jsonl(*rows))
    later = await Cases(store).remember(case("Later"))

    assert [place.line for place, _ in report.rejected] == [2]
    assert later.id == "W3"
    assert await Cases(store).get("W1", Audience()) == own
    assert (await Cases(store).get("1", Audience())).title == "Imported"


async def test_secrets_and_unknown_fields_are_not_stored(store):
    row = {"body": "x " * 52 + "password=hunter2hunter2 \ud83d", "notes": "aside"}

    report = await load(store, "a.jsonl", jsonl(row))

    [found] = await stored(store)
    assert report.ignored_fields == {"notes"}
    assert "hunter" not in found.model_dump_json()
    assert "aside" not in found.model_dump_json()


async def test_a_folder_of_postmortems_is_read_by_sections_and_follows_edits(store):
    write("docs/2026/checkout.md", POSTMORTEM)
    write("docs/dns.md", "---\nid: 007\ntitle: DNS\ndate: 2026-03-01 10:00\n---\nNo lookups.")
    write("docs/.git/notes.md", "hidden")
    write("docs/graph.png", b"\x89PNG")
    await import_cases(store, [Path("docs")], UTC)

    report = await load(store, "docs/2026/checkout.md", POSTMORTEM + "And added an alert.")

    dns, checkout = await stored(store)
    assert report.updated == 1
    assert (dns.id, dns.title, dns.created, dns.body) == ("007", "DNS", MARCH, "No lookups.")
    assert (checkout.title, checkout.service) == ("Checkout outage", "checkout")
    assert checkout.created == MARCH - 10 * 3600
    assert checkout.root_cause == "An expired certificate.\n### Why\nNo alert."
    assert checkout.resolution == "Renewed it.\nAnd added an alert."
    assert "Nobody could pay." in checkout.body


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-01T10:00:00Z",
        "2026-03-01 10:00 UTC",
        "2026-03-01 18:00 GMT+8",
        "2026/3/1 18:00",
        "2026年3月1日 18:00",
        "1 March 2026 6:00 PM",
        "01/Mar/26 6:00 PM",
        "1772359200",
        "1772359200000",
    ],
)
def test_times_are_read_as_written_or_in_the_configured_zone(written):
    assert parse_time(written, ZoneInfo("Asia/Shanghai")) == MARCH


@pytest.mark.parametrize(
    "written", ["01/03/2026", "March 1", "soon", "46082", "2026-03-01 1:00 CST"]
)
def test_a_time_is_never_guessed(written):
    with pytest.raises(ValueError, match="write it as"):
        parse_time(written, UTC)
