"""Asking about past cases, and following on from the answer."""

from datetime import UTC, datetime

import pytest

from agent.environments import Environments
from bot.commands import recall
from bot.commands.registry import declared_commands, repertoire
from bot.understanding.by_example import read_by_example
from bot.understanding.parsing import ParsedMessage
from bot.understanding.shown_cases import read_follow_up
from memory.cases.repository import Cases
from memory.search.embeddings import Embeddings
from tests.emulators.model import Call, Failure, ScriptedModel
from tests.memory.search.write_ups import WRITE_UPS
from tests.support.replies import told


async def stocked(bot):
    for each in WRITE_UPS:
        await Cases(bot.core.store).remember(each)

    async def ask(text, **where):
        [answer] = await bot.say(text, **where)
        return answer.text

    return ask


@pytest.mark.parametrize(
    ("text", "about"),
    [
        ("have we ever had a split brain?", "a split brain"),
        ("how did we fix varnish last time?", "varnish"),
        ("replica is lagging after a vacuum, seen before?", "lagging after a vacuum"),
        ("did anyone ever drop a table by accident?", "drop a table"),
        ("下单一直重复扣款，以前出现过吗？", "重复扣款"),
        ("之前有没有机房断电的故障", "机房断电"),
        ("上次 varnish 是怎么解决的", "varnish"),
        ("is there a postmortem on the varnish purge?", "varnish purge"),
        ("wasn't there an outage when a route leaked?", "route leaked"),
        ("logins hang after the switch. ring any bells?", "logins hang"),
        ("uploads hang at 99%, only on mobile. had this before?", "uploads hang"),
        ("varnish purges take minutes since noon. known?", "varnish purges"),
        ("缓存被打爆，有先例吗", "缓存被打爆"),
        ("what caused the varnish outage?", "varnish"),
        ("remember that time varnish crashed?", "varnish crashed"),
        ("有没有关于 varnish 的复盘", "varnish"),
        ("has clock drift ever bitten us", "clock drift"),
        ("uploads hang at 99%. is this a repeat of something", "uploads hang"),
        ("a route leaked, revert no help. feels like deja vu", "route leaked"),
        ("varnish purge storm, find me the postmortem", "varnish purge storm"),
        ("the mail queue filled its disk once, right? what did they do", "mail queue"),
        ("why was varnish slow in that purge thing", "varnish slow"),
        ("机房断电那次影响了多少客户", "机房断电"),
        ("主从切换丢数据，这个坑有人踩过吗", "主从切换丢数据"),
        ("升级后证书不认了，上回是不是直接回滚的", "证书不认了"),
        ("ERROR: split brain detected\nDETAIL: two primaries\nhave we had this", "split brain"),
        ("how did we fix this last time?", ""),
        ("does this ring a bell", ""),
        ("上次怎么解决的", ""),
    ],
)
def test_a_question_about_the_past_keeps_its_subject(text, about):
    nowhere = Environments("", [])
    [intent] = read_by_example(ParsedMessage(text, nowhere, repertoire())).intents
    found = declared_commands()[intent.name].arguments(intent, nowhere)["about"]

    assert intent.name == "recall"
    assert about in found if about else found == ""


@pytest.mark.parametrize(
    "text",
    [
        "was there a deploy right before the errors",
        "why did checkout fail?",
        "it has been failing ever since the release",
        "uploads hang, seen this before? why is it failing?",
        "the certificate expired on 2026-12-31 and the site is down, why?",
        "did the restart help",
        "write a postmortem on the varnish purge",
        "把刚才那次发布回滚掉",
        "出问题之前有人改过配置吗",
        "2026-03-01 10:00:01 ERROR split brain detected",
    ],
)
def test_the_past_tense_alone_is_no_question_about_past_cases(text):
    reading = read_by_example(ParsedMessage(text, Environments("", []), repertoire()))

    assert "recall" not in [each.name for each in reading.intents]


async def test_a_day_alone_finds_that_day_s_case(bot):
    for day, each in enumerate(WRITE_UPS):
        created = datetime(2025, 8, 11 + day, 12, tzinfo=UTC).timestamp()
        await Cases(bot.core.store).remember(each.model_copy(update={"created": created}))

    for thread, text in enumerate(["aug 12 2025, what happened", "2025年8月12号出了什么故障"]):
        [answer] = await bot.say(text, thread=f"t{thread}")
        assert "leader election" in answer.text
        assert "Varnish" not in answer.text and "disk full" not in answer.text


async def test_the_memory_decides_what_the_words_leave_in_doubt(bot):
    ask = await stocked(bot)

    assert "Varnish" in await ask("lessons from varnish purges pls")
    assert "Case " not in await ask("lessons from payroll runs pls", thread="t2")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("What was the fix?", {"part": "fix"}),
        ("and how did they fix the second one?", {"part": "fix", "nth": "second"}),
        ("root cause of R3?", {"part": "cause", "case_id": "R3"}),
        ("tell me more about the last one", {"nth": "last"}),
        ("第二个", {"nth": "第二"}),
        ("上次怎么解决的", {"part": "fix"}),
        ("第1个是什么原因？", {"part": "cause", "nth": "第1"}),
        ("how did we fix varnish last time?", None),
        ("why is orders failing?", None),
        ("restart the second one", None),
    ],
)
def test_what_follows_on_from_a_list(text, wanted):
    assert read_follow_up(text) == wanted


async def test_a_hit_tells_the_story_and_follow_ups_stay_with_it(bot):
    ask = await stocked(bot)

    hit = await ask("have we seen upstream prematurely closed before?")
    for line in (
        "Yes, one past case looks like this.",
        "Storefront answers 502 · 2023-11-14",
        "What happened: Visitors got an error page",
        "Cause: Workers were OOM killed",
        "It says: “The log said: upstream prematurely closed connection.”",
        "Read more: /wiki/proxy.md",
    ):
        assert line in hit
    fix = await ask("what was the fix?")
    assert "Capped the size" in fix and "Workers" not in fix

    listed = await ask("any past incidents with the broker?")
    first, second = sorted(WRITE_UPS[:2], key=lambda each: listed.index(each.title))
    assert second.root_cause in await ask("open the second one")
    assert second.resolution in await ask("上次怎么解决的")
    assert first.title in await ask("第一个")
    assert first.root_cause in await ask("what caused it?")
    assert await ask("the fifth one") == "The list ends at number 2."
    assert "Cause (excerpt): Purges" in await ask("how did we fix varnish last time?")
    assert "listed no cases" in await ask("open the second one", thread="t2")


async def test_a_doubtful_hit_is_the_closest_and_no_needs_a_full_search(bot, monkeypatch):
    ask = await stocked(bot)

    closest = await ask("have we seen varnish segfault before?")
    assert closest.startswith("Nothing on record is clearly the same.")
    assert "it does not mention segfault" in closest
    wordy = await ask("have we seen varnish segfault currently before?", thread="t2")
    assert "it does not mention segfault." in wordy
    assert await ask("have we seen payroll twice before?") == "No, I know of nothing similar."

    monkeypatch.setattr(recall, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(Embeddings, "wanted", True)
    assert "could not search in full" in await ask("have we seen payroll twice before?")


async def test_what_keeps_happening_includes_imported_cases(bot):
    ask = await stocked(bot)

    answer = await ask("what keeps happening?")

    assert "Out of memory: 2 imported cases (proxy, election)" in answer
    assert "disk" not in answer


async def test_a_model_judges_the_best_hits_and_the_search_stands_if_it_fails(world):
    verdicts = [
        {"id": "disk", "verdict": "related", "difference": "The disk was full, not corrupt."},
        {"id": "election", "verdict": "unrelated"},
        {"id": "proxy", "verdict": "same"},
    ]
    async with ScriptedModel() as model:
        world.use_model(model)
        model.verdicts = [Call("compare", {"cases": verdicts}), Failure(400)]
        async with world.running():
            ask = await stocked(world)
            judged = await ask("have we seen a corrupt broker disk before?")
            unjudged = await ask("have we seen broker disk full before?")

    assert "Retention had been turned off" in told(model.comparisons[0])
    assert judged.startswith("Nothing on record is clearly the same.")
    assert "How it differs: The disk was full, not corrupt." in judged
    assert "election" not in judged and "Storefront" not in judged
    assert unjudged.startswith("Yes, one past case") and model.violations == []
