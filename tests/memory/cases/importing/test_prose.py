"""Causes, fixes, impacts and dates, in the templates and the prose that companies use."""

import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

from memory.cases.importing.postmortems import read_postmortem
from memory.cases.importing.prose.findings import with_findings
from memory.cases.importing.rows import ImportNote, Row, SkippedFile
from memory.cases.record import Case
from memory.keys import Origin
from tests.memory.cases.importing.samples import MARCH, jsonl, load, reasons, stored


def read(body, is_write_up=True):
    origin = Origin(channel="import", visibility="public")
    case = Case(id="1", title="", body=body, created=None, standing="confirmed", origin=origin)
    return with_findings(case, body, is_write_up=is_write_up)


EN, ZH = ("A leak", "Rolled back", "No logins"), ("连接泄漏", "回滚版本", "无法登录")
TEMPLATES = {
    "labels in bold": "**Impact:** {2}\n\n**Root Causes:** {0}\n\n**Trigger:** A sale\n\n"
    "**Resolution:** {1}\n\n**Detection:** A page\n\n## Lessons learned\n### What went wrong\nSlow",
    "a two-column table": "| | |\n|---|---|\n| **Leadup** | A release |\n| **Impact** | {2} |\n"
    "| **Recovery** | {1} |\n| **Root cause** | {0} |",
    "a table of one row": "| Impact | Root cause | Fix |\n|---|---|---|\n| {2} | {0} | {1} |",
    "contributing factors": "## Overview\nBad day\n## Contributing Factors\n{0}\n## Resolution\n{1}"
    "\n## Impact\n{2}\n## How'd We Do?\n### What Went Well?\nAll",
    "what went wrong": "#### What went wrong?\n{0}\n#### How we fixed it\n{1}\n"
    "#### Who was impacted by this incident?\n{2}",
    "numbered, plain": "1. Customer impact\n{2}\n2. Root cause & trigger\n{0}\n3. Mitigation\n{1}\n"
    "4. Action items\nMore tests",
    "capitals": "IMPACT\n{2}\n\nROOT CAUSE\n{0}\n\nSTEPS TAKEN\n{1}\n\nNEXT STEPS\nTests",
    "Jira's markup": "h2. Impact\n{2}\nh2. Root Cause\n{0}\n{{code}}\nFix: no\n{{code}}\n"
    "*Fix:* {1}",
    "a wiki's markup": "== Impact ==\n{2}\n== Cause ==\n{0}\n== Solution ==\n{1}",
    "emoji and hints": "## 💥 Impact\n{2}\n## 🔍 Root cause\n<!-- Say why. -->\n{0}\n## 🛠 Fix\n{1}",
    "in the heading": "## Impact: {2}\n## Root cause: {0}\n## Fix: {1}",
    "plans left out": "## Impact\n{2}\n## Cause\n{0}\n## Remediation\n### Immediate actions\n{1}\n"
    "### Long-term improvements\nRewrite it",
    "an unfilled section": "## Impact\n{2}\n## Root cause\nTBD\n## Trigger\n{0}\n## Resolution\n"
    "No comments added\n## Workaround\n{1}",
    "a list of questions": "1. **Who was impacted? (i.e. whom)**\n   1. {2}\n"
    "1. **What were the root causes?**\n   1. {0}\n1. **How was it detected?**\n   1. A page\n"
    "1. **How was it fixed?**\n   1. {1}",
    "emoji by name": "## :boom: Impact\n{2}\n## :mag: What were the root causes?\n{0}\n"
    "## :wrench: Fix\n{1}",
    "instructions in the cell": "| Instructions | Report |\n|---|---|\n"
    "| **Impact** Describe it. | {2} |\n| Recovery<br>Say how. | {1} |\n"
    "| **Blameless root cause** Note it. | {0} |",
    "answers beside questions": "Customer Impact\n{2}\n\nIncident Response Analysis\n"
    "How was the event detected? A page\nHow was the event mitigated? {1}\n\n5 Whys\n{0}",
    "a list of labels": "- Impact: {2}\n- Cause: {0}\n- Fix: {1}\n- Team: web",
    "中文编号": "一、故障概述\n出错了\n二、影响范围\n{2}\n三、原因分析\n{0}\n四、止损措施\n{1}\n"
    "五、改进措施\n加测试",
    "中文括号": "【故障影响】{2}\n【故障原因】{0}\n【临时解决方案】{1}\n【后续改进】加测试",
    "中文四列表": "| 故障等级 | P2 | 影响面 | {2} |\n|--|--|--|--|\n"
    "| 根本原因 | {0} | 恢复措施 | {1} |",
    "中文小节": "## 2 分析\n### 2.1 直接原因\n超时\n### 2.2 根本原因\n{0}\n## 3 应急处置\n{1}\n"
    "## 4 业务影响\n{2}",
    "中英对照": "## 影响 Impact\n{2}\n## 根因 Root Cause\n{0}\n## 解决方案 (Resolution)\n{1}",
}


@pytest.mark.parametrize("is_write_up", [True, False])
@pytest.mark.parametrize("template", TEMPLATES)
def test_a_template_gives_its_cause_fix_and_impact(template, is_write_up):
    texts = EN if template.isascii() else ZH

    case = read(TEMPLATES[template].format(*texts), is_write_up)

    assert (case.root_cause, case.resolution, case.impact) == texts
    assert case.cause_from == case.fix_from == "stated"


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        (
            "## 处理过程\n- 14:05 告警\n- 14:30 重启，无效\n- 15:10 回滚版本\n- 15:20 业务恢复",
            "15:10 回滚版本",
        ),
        (
            "We reverted it, which restored service.\n## Remediation\nWe will add a canary.",
            "We reverted it, which restored service.",
        ),
    ],
)
def test_a_log_or_a_promise_under_the_fixs_heading_gives_way_to_what_helped(text, fix):
    case = read(text)

    assert (case.resolution, case.fix_from) == (fix, "excerpt")


def test_the_summarys_cause_goes_before_what_only_contributed():
    case = read("## Summary\nIt was caused by a leak.\n## Contributing factors\nIt was Friday.")

    assert (case.root_cause, case.cause_from) == (
        "It was caused by a leak.\nIt was Friday.",
        "excerpt",
    )


def test_the_last_of_five_whys_comes_first():
    whys = ["it fail? The disk was full.", "was it full? Logs grew.", "did they? Rotation was off."]

    case = read("## 5 Whys\n" + "\n".join(f"{n}. Why {w}" for n, w in enumerate(whys, start=1)))

    assert case.root_cause.startswith("Why did they? Rotation was off.")


# The text, what the cause has, what the fix has, and what neither has.
PROSE = [
    (
        "## Summary\nMail was late. We traced it to an expired\nrelay certificate. Renewing the "
        "certificate restored the service.\n## Action items\nWe should alert because it hurts.",
        "expired relay certificate",
        "Renewing",
        "alert",
    ),
    (
        "## Summary\nA migration locked the invoices table. This caused checkout to hang.\n"
        "## Timeline\n- 10:00 We initially suspected it was caused by DNS.\n"
        "- 10:10 Restarted the API. It did not help.\n- 10:20 Reverted the migration.\n"
        "- 10:22 Checkout is back to normal.",
        "A migration locked the invoices table. This caused",
        "Reverted the migration",
        "DNS|Restarted",
    ),
    (
        "## Lessons\n### What went well\nIt was found fast because Ann was awake.\n"
        "### What went wrong\n- No alert fired. This is because the pager was off.\n"
        "- The cron job ran twice and billed everybody twice.",
        "cron job ran twice",
        "",
        "Ann|pager",
    ),
    (
        "3月1日上午，下单接口大量超时。经排查，促销脚本没有走索引，导致数据库连接被打满。"
        "10:20 下线该脚本后业务恢复。后续计划增加慢查询告警。",
        "没有走索引",
        "下线该脚本",
        "后续",
    ),
    (
        "Requests failed for an hour. A change removed the health check from the balancers. "
        "We rolled the change back and errors returned to normal.",
        "removed the health check",
        "rolled the change back",
        "an hour",
    ),
    (
        "It was noticed because Ann looked. The node ran out of memory.\n## Timeline\n"
        "- Bob suggests restarting it.\n- It recovered.",
        "out of memory",
        "",
        "Ann|Bob",
    ),
    ("## Summary\nSearch was slow for an hour. The root cause is still unknown.", "", "", "."),
]


@pytest.mark.parametrize(("text", "cause", "fix", "neither"), PROSE, ids=range(len(PROSE)))
def test_without_a_heading_the_sentences_that_say_it_are_excerpts(text, cause, fix, neither):
    case = read(text)

    assert cause in case.root_cause and fix in case.resolution
    assert (case.cause_from == "excerpt", case.fix_from == "excerpt") == (bool(cause), bool(fix))
    assert not re.search(neither, case.root_cause + case.resolution)


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("I am filing this because the build is missing a file.", ""),
        ("It crashes.\nCaused by: java.io.IOException: disk full", ""),
        (
            "It crashes. This is caused by a stale lock file.",
            "This is caused by a stale lock file.",
        ),
        ("<p><b>根因：</b>证书过期</p><p>其他</p>", "证书过期"),
    ],
)
def test_a_ticket_gives_a_cause_only_where_it_says_so_outright(description, cause):
    assert read(description, is_write_up=False).root_cause == cause


async def test_a_column_goes_before_the_description_and_further_columns_count(store):
    row = {"title": "Down", "body": "Cause: a guess", "RCA": "A leak", "止损措施": "回滚"}

    await load(store, "a.jsonl", jsonl(row | {"Impact": "No logins"}))

    [case] = await stored(store)
    assert (case.root_cause, case.resolution, case.impact) == ("A leak", "回滚", "No logins")


async def test_a_further_column_is_no_part_of_the_last_section(store):
    await load(store, "a.csv", 'title,body,Remarks\nDown,"h2. Fix\nRestart",checked\n```\n')

    assert [case.resolution for case in await stored(store)] == ["Restart"]


def items(name, text, order=None):
    return list(read_postmortem(text, Path(name), order))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# Down\n### Date\n\n1 March 2026"),
        ("a.md", "# Down\nLast updated: 2026-04-09\n\nIncident date: Sunday, March 1st, 2026"),
        ("a.md", "# Down\n复盘时间：2026-03-09\n\n故障时间：2026 年 3 月 1 日"),
        ("a.md", "# Down\n**Date:** March 1-3, 2026"),
        ("a.md", "# Down\n## What happened?\n2026-03-01: mail was late."),
        ("a.md", "# Outage of 1 Mar 2026\nText"),
        ("a.md", "# Down\nMeeting scheduled for: 2026-03-04\n## Overview\nOn March 1st it hung."),
        ("a.md", "---\ntitle: The outage of March 1\ndate: 2026-03-09\n---\nIt hung."),
        ("a.md", "# Down\nCreated: 2026-03-20\n## Timeline\n| 2026/03/01 10:00 | It began |"),
        ("a.md", "# Down\n## Summary\nBetween March 1 and March 4, 2026, mail was late."),
        ("a.md", "# Down\n## Timeline\n01/03/2026 It began\n\n14/03/2026 Reviewed"),
        ("a.md", "# Down\nDate: 03/01/2026\n## Summary\nOn March 1, mail was late."),
        ("20260301_mail.md", "# Down\nSee https://example.com/2025/01/02/x about 1.2.26."),
        ("mail-1-mar-2026.md", "# Down\nText"),
        ("2026-03-01-mail/README.md", "# Down\n## Root cause\nA leak"),
        ("2026-03-06-mail.md", "# Down\n## Summary\nOn March 1, mail was late."),
        ("2026-03-01-mail.md", "# Down\n## Summary\nA bug from June 2, 2025 woke up."),
        ("2026/邮件.md", "# 邮件延迟\n3月1日上午邮件延迟。"),
    ],
)
def test_the_day_that_it_began(name, text):
    [row] = items(name, text)

    assert dict(zip(row.names, row.cells, strict=True))["created"] == "2026-03-01"


@pytest.mark.parametrize(
    "written",
    [
        "March 1, 2026 10:00 AM → March 2, 2026",
        "March 1, 2026 6:00 PM (GMT+8) → 7:00 PM",
        "2026/03/01 11:00 (Europe/Berlin)",
        "March 1, 2026 2:00 AM (PST)",
    ],
)
async def test_notions_dates_and_a_trackers_reference(store, written):
    reference = {"link": "https://desk.example.com/ci/0f1e", "value": "0f1e"}

    await load(store, "a.jsonl", jsonl({"Name": "Down", "Date": written, "cmdb_ci": reference}))

    assert [(case.created, case.service) for case in await stored(store)] == [(MARCH, None)]


async def test_an_ambiguous_day_is_not_guessed(store):
    text = "# Down\n## Summary\nOn 01/03/2026 mail was late."

    told = await load(store, "a.md", text)
    [undated] = await stored(store)
    labelled = await load(store, "b.md", "# Down\nDate: 01/03/2026")
    await load(store, "a.md", text, date_order="day")

    assert undated.created is None and "--day-first" in reasons(told.notes)[0]
    assert "--day-first" in reasons(labelled.rejected)[0]
    assert [c.created for c in await stored(store)] == [
        datetime(2026, 3, 1, tzinfo=UTC).timestamp()
    ]


def test_days_that_disagree_are_pointed_out():
    _, note = items("2026-03-01-a.md", "# 2025-06-02 Down\n## Timeline\n2026-03-01 It began")

    assert note == ImportNote(None, "dated 2026-03-01, though its title or name says 2025-06-02")


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("postmortem_template_v2.md", "# Title\n## Root cause\nSay why.", SkippedFile),
        ("new.md", "# Incident report template\nDate: 2020-01-01\n## Cause\nSay why.", SkippedFile),
        ("blank.md", "# {{ name }}\nDate: YYYY-MM-DD\n## Cause\n{{ why }}", SkippedFile),
        ("故障复盘模板.md", "## 故障原因\n请填写", SkippedFile),
        ("all.md", "# All\n" + "- [2026-03-01 Mail](a.md)\n" * 4, SkippedFile),
        ("README.md", "# How we write them\nBe kind. See [this](a.md).", SkippedFile),
        ("mail-template.md", "# Mail template broke\n## Cause\nA bad {{ name }}", Row),
        ("index.md", "# Mail delay\nDate: 2026-03-01\n## Cause\nA leak", Row),
    ],
)
def test_templates_and_indexes_are_no_cases(name, text, kind):
    assert type(items(name, text)[0]) is kind


@pytest.mark.parametrize(
    ("body", "cause", "fix"),
    [
        ("We rolled back the release, which fixed it.", "", None),
        ("Fixed by removing a node that had no address.", "", None),
        (
            "It was caused by an expired certificate, and was fixed by renewing it.",
            "It was caused by an expired certificate",
            "was fixed by renewing it.",
        ),
        (
            "由于证书过期导致登录失败，通过续期证书恢复。",
            "由于证书过期导致登录失败",
            "通过续期证书恢复。",
        ),
        ("A leak caused an outage that was solved by recycling all nodes.", None, ""),
    ],
)
def test_one_sentence_is_not_both_cause_and_fix(body, cause, fix):
    case = read(body)
    expected = tuple(body if part is None else part for part in (cause, fix))
    assert (case.root_cause, case.resolution) == expected
