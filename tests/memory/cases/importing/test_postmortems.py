"""Write-ups as people type them."""

from datetime import UTC
from pathlib import Path

import pytest

from memory.cases.importing.importer import import_cases
from memory.cases.record import Case
from memory.cases.repository import Cases
from memory.keys import Origin
from tests.memory.cases.importing.samples import MARCH, load, reasons, stored, write

MIDNIGHT = MARCH - 10 * 3600
PLAIN = "# Pool full\n\n## Root cause\n\nA leak\n\n## Resolution\n\nRestart\n"
LAYOUTS = {
    "no-break spaces": PLAIN.replace(" ", "\xa0"),
    "spaces at line ends": PLAIN.replace("\n", " \n"),
    "colour codes": PLAIN.replace("# Pool full", "\x1b[1m# Pool full\x1b[0m"),
    "bold lines": "# Pool full\n\n**Root cause:**\nA leak\n\n**Fix**\n\nRestart\n\n"
    "**Next**\n\nMore",
    "wrapped labels": "# Pool full\n\n**Root causes**: A\nleak\n**Resolution**: Restart\n\nMore",
    "no space after the signs": "# Pool full\n##根因\nA leak\n##解决方案\nRestart",
    "the surest heading": "# Pool full\n## 一、处理过程\nPaged\n## 二、根因分析\nA leak\n"
    "## 三、解决方案\nRestart",
    "a heading about time": "# Pool full\n## Cause\nA leak\n## Resolution time\n1 h\n"
    "## Mitigation steps\nRestart",
    "an empty section": "# Pool full\n## Cause\nA leak\n## Resolution\n## Mitigation\nRestart",
    "no title": "# Summary\nOrders hung\n# Root cause\nA leak\n# Resolution\nRestart",
    "TOML": '+++\ntitle = "Pool full"\ncause = "A leak"\n+++\n## Fix\nRestart',
}


@pytest.mark.parametrize("layout", LAYOUTS)
async def test_the_cause_and_the_fix_are_found_in_any_layout(store, layout):
    name = "Pool full.md" if layout == "no title" else "a.md"

    report = await load(store, name, LAYOUTS[layout])

    [found] = await stored(store)
    assert report.rejected == [] and ["no date" in each for each in reasons(report.notes)] == [True]
    assert (found.title, found.resolution) == ("Pool full", "Restart")
    assert found.root_cause.split() == ["A", "leak"]


async def test_the_time_of_day_counts_only_where_its_zone_is_certain(store):
    written = {
        "2026-03-01 10:00": MARCH,
        "2026-03-01T10:00:00Z": MARCH,
        "2026-03-01 18:00 UTC+8": MARCH,
        "March 1, 2026 at 10:00 AM UTC": MARCH,
        "2026-03-01 10:00 ~ 10:40": MARCH,
        "2026-03-01 10:00 PST": MIDNIGHT,
        "2026-03-01 10:00-11:00 Berlin time": MIDNIGHT,
    }
    for number, time in enumerate(written):
        await load(store, f"{number}.md", f"# Pool full\n**Date:** {time}\n")

    assert [found.created for found in await stored(store)] == list(written.values())


async def test_a_service_is_never_cut_to_its_first_word(store):
    written = {"Order Service": "Order Service", "`orders`, cart": "orders"}
    written["All of them but the gateway"] = None
    for number, name in enumerate(written):
        await load(store, f"{number}.md", f"# Pool full\nService: {name}\n")

    assert [found.service for found in await stored(store)] == list(written.values())


async def test_several_incidents_in_one_file_are_pointed_out(store):
    text = "# 2026\n## Pool\n### Root cause\nA leak\n## Disk\n### Root cause\nOld logs"

    [note] = reasons((await load(store, "2026-03-01.md", text)).notes)

    assert "give each a file of its own" in note
    assert "Old logs" in (await stored(store))[0].body


async def test_labelled_lines_of_a_postmortem_fill_its_fields(store):
    text = """# 支付超时
| 故障时间 | 2026年3月1日 10:00 |
|---|---|
| 影响服务 | pay |

- **根因**：证书过期
```
service: pasted-from-a-log
```
"""
    write("docs/README.md", "# How we write postmortems")
    write("docs/pay.md", text)

    report = await import_cases(store, [Path("docs")], UTC)

    [found] = await stored(store)
    assert (found.created, found.service) == (MARCH, "pay")
    assert found.root_cause == "证书过期"
    assert [place.file for place, _ in report.skipped] == ["docs/README.md"]


async def test_a_templates_id_never_leads_to_advice_to_forget_one_of_the_bots_cases(store):
    origin = Origin(channel="slack:T1:C1", visibility="public")
    own = Case(id="", title="Down", body="", created=0, standing="guessed", origin=origin)
    assert (await Cases(store).remember(own)).id == "W1"
    Path("template.md").write_text("---\nid: 1\n---\n# Postmortem template\n\n## Root cause\n")
    report = await import_cases(store, [Path("template.md")], UTC)
    assert (len(report.skipped), report.notes) == (1, [])
