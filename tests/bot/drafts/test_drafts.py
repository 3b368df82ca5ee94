"""Drafts of incidents that the whole bot has lived through."""

import pytest
from markdown_it import MarkdownIt

from bot.chat.adapter import Post
from bot.drafts.postmortem import postmortem_draft
from bot.drafts.runbook import runbook_draft
from memory.cases.corrections import Corrections
from memory.cases.importing.importer import import_cases
from memory.db.tables.audit import audit_text
from memory.db.tables.conversation import evidence, outbox
from memory.keys import Audience, Origin
from tests.support.full_bot import person
from tests.support.telemetry import NOW

WEEK = 7 * 86400
OPERATOR = Audience(operator=True)
HOSTILE = "![x](http://x.example/a.png) <img src=a> `a` **b** [c](d) ~~e~~ _f_\n# Root cause\n1. g"


async def incident(plant, week=0, answer="Approve", reason="", **where):
    """orders fails for two minutes, and is well from the moment of the answer."""
    plant.clock.at = NOW + week * WEEK
    plant.host.programs["orders"].errors = lambda at: 0.5 * (-120 < at - week * WEEK <= 0)
    *_, card = await plant.say("why is orders failing?", thread=f"t{week}", **where)
    await plant.click(card, answer, reason=reason)
    return await plant.core.cases.get(f"W{week + 1}", OPERATOR)


def records(plant):
    return plant.core.store, plant.core.ledger, plant.core.words


def section(draft, heading):
    return draft.markdown.split(f"\n## {heading}\n")[1].split("\n## ")[0]


def post(text, after=30, author="person"):
    return Post(message_id=text, author=author, text=text, sent_at=NOW + after)


async def test_the_fourth_incident_is_written_up_in_both_languages(plant):
    plant.config["timezone"] = "Asia/Shanghai"
    async with plant.running():
        for week in range(4):
            case = await incident(plant, week)
        posts = [
            post("FIRING: OrdersErrors", 3 * WEEK - 60, "bot"),
            post("@watchmate why is orders failing?", 3 * WEEK),
            post("@alice.wu did it, password=hunter2hunter2", 3 * WEEK + 20),
            post("my own report", 3 * WEEK + 1, "self"),
        ]
        english = await postmortem_draft(*records(plant), case, OPERATOR, "en", posts)
        chinese = await postmortem_draft(*records(plant), case, OPERATOR, "zh", posts)
        runbook = await runbook_draft(*records(plant), case, OPERATOR, "en")

    timeline = section(english, "Timeline").splitlines()
    assert timeline[3] == "- **2027-02-05 15:58:05** The first abnormal signal."
    assert "An integration posted: “FIRING: OrdersErrors”" in timeline[4]
    assert sum("why is orders failing?" in line for line in timeline) == 1
    for name in ("alice", "hunter2", "U1", "U2", "my own report"):
        assert name not in english.markdown + chinese.markdown
    assert "`error_rate`: 50% → 0%" in section(english, "Resolution")
    assert "the fourth pool exhaustion in 30 days" in section(english, "Recurrence")
    assert "审批人批准：重启 orders" in section(chinese, "时间线")
    assert "a restart helped 4 of 4 times" in section(runbook, "Mitigation")
    assert "it had moved in 4 of 4 cases" in section(runbook, "Diagnosis")


async def test_a_denied_and_refuted_case_claims_no_cause_and_no_fix(plant):
    async with plant.running():
        await incident(plant, answer="Deny", reason="not during the sale")
        case = await Corrections(plant.core.store).refute("W1", person("U2"))
        draft = await postmortem_draft(*records(plant), case, OPERATOR, "en", [])
    assert "not during the sale" in section(draft, "What was tried")
    assert "\n## Root cause\n" not in draft.markdown and "\n## Resolution\n" not in draft.markdown


async def test_what_people_wrote_stays_text(plant):
    async with plant.running():
        await incident(plant)
        case = await Corrections(plant.core.store).confirm("W1", person("U2"), cause=HOSTILE)
        draft = await postmortem_draft(*records(plant), case, OPERATOR, "en", [post(HOSTILE)])
    body = draft.markdown.split("\n---\n", 1)[1]
    page = MarkdownIt().enable("strikethrough").render(body)
    assert "&lt;img src=a&gt;" in page and page.count("<h1>") == 1
    for markup in ("<img", 'href="d"', "<strong>b", "<s>", "<em>", "<ol>"):
        assert markup not in page


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_a_write_up_can_be_imported(plant, tmp_path, language):
    async with plant.running():
        case, core = await incident(plant), plant.core
        draft = await postmortem_draft(*records(plant), case, OPERATOR, language, [])
        (tmp_path / draft.name).write_text(draft.markdown, "utf-8")
        await import_cases(core.store, [tmp_path / draft.name], core.settings.zone)
        imported = await core.cases.get("postmortem-W1", OPERATOR)
    assert (imported.service, imported.created) == ("orders", case.created)
    assert imported.root_cause.startswith("orders ") and "orders" in imported.resolution


async def test_it_is_written_after_the_evidence_and_the_text_are_pruned(plant):
    async with plant.running():
        case = await incident(plant)
        async with plant.core.store.database.write() as connection:
            for table in (evidence, outbox, audit_text):
                await connection.execute(table.delete())
        draft = await postmortem_draft(*records(plant), case, OPERATOR, "en", [])
    assert "An approver approved: Restart orders" in section(draft, "Timeline")
    assert "error_rate" in section(draft, "Evidence")


async def test_a_shared_write_up_counts_imported_cases_and_no_private_one(plant):
    async with plant.running():
        own = await incident(plant)
        for name, channel, visibility in (("OLD", "import", "public"), ("DM", "x", "private")):
            origin = Origin(channel=channel, visibility=visibility)
            change = {"id": name, "run_id": None, "environment": None, "created": NOW - WEEK}
            await plant.core.cases.remember(own.model_copy(update=change | {"origin": origin}))
        draft = await postmortem_draft(*records(plant), own, OPERATOR, "en", [])
    assert draft.cases == ["W1", "OLD"] and "Case DM" not in draft.markdown
