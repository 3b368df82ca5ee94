"""Requests as people type them, with no model, through the whole bot."""

import pytest
from sqlalchemy import func, select

from memory.db.tables.cases import cases
from tests.emulators.alertmanager import alert, firing
from tests.support.full_bot import is_card, is_report
from tests.support.telemetry import NOW


@pytest.fixture
def failing(plant):
    plant.host.programs["orders"].errors = lambda seconds: 0.5 * (seconds > -120)
    return plant


def titles(messages):
    return [
        each.text.splitlines()[0].removeprefix("[production] ")
        for each in messages
        if is_card(each)
    ]


async def case_count(bot):
    async with bot.core.store.database.read() as connection:
        return await connection.scalar(select(func.count()).select_from(cases))


async def test_chat_and_questions_get_no_report_card_or_case(failing):
    texts = [
        "thanks, good bot",
        "who looks after orders",
        "summarise for my manager",
        "purple monkey dishwasher",
        "辛苦了",
    ]
    async with failing.running() as bot:
        for number, text in enumerate(texts):
            [reply] = await bot.say(text, thread=f"t{number}")
            assert not is_card(reply) and not is_report(reply), text
        assert await case_count(bot) == 0 and await bot.audit("reported") == []


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("add 2 more", 4),
        ("double it", 4),
        ("remove one replica", 1),
        ("max it out", 6),
        ("再加三台", 5),
    ],
)
async def test_a_relative_size_is_worked_out_from_the_present_one(plant, text, size):
    async with plant.running():
        await plant.say("orders status")
        [card] = await plant.say(text)
    assert f'scale_service(service="orders", replicas={size})' in card.text


async def test_with_no_number_it_offers_sizes_and_takes_another(plant):
    async with plant.running():
        [question] = await plant.say("scale up orders")
        assert question.buttons == ["Scale orders to 3", "Scale orders to 4"]
        assert titles(await plant.say("5")) == ["Scale orders to 5"]
        [either] = await plant.say("scale up db 3", thread="t2")
        assert either.buttons == ["Scale db to 5", "Scale db to 3"]


async def test_one_instance_is_asked_for_by_name(plant):
    async with plant.running():
        [question] = await plant.say("restart one instance of db")
        await plant.click(question, "db-1", user="U1")
    assert titles(plant.chat.messages) == ["Restart db-1 of db"]


async def test_two_requests_get_a_card_each_in_the_askers_name(plant):
    async with plant.running():
        cards = await plant.say("bounce db, then scale orders to 4")
        assert titles(cards) == ["Restart db", "Scale orders to 4"]
        assert all("Asked by slack:U1" in card.text for card in cards)
        await plant.click(cards[1], "Approve")
    assert plant.host.done == [("start", "orders-2"), ("start", "orders-3")]


async def test_an_environment_holds_for_both_requests(plant):
    async with plant.running():
        replies = await plant.say("in staging, restart orders and db")
    refusal, card = sorted(replies, key=is_card)
    assert card.text.startswith("[staging] Restart orders") and not is_card(refusal)


async def test_a_request_and_a_question_both_get_their_answer(plant):
    async with plant.running():
        replies = await plant.say("restart db and then show me its status")
    assert titles(replies) == ["Restart db"] and any(
        "db status: 2 of 2" in each.text for each in replies
    )


async def test_it_after_a_glance_at_another_service_is_asked_about(failing):
    async with failing.running() as bot:
        await bot.say("why is orders failing?")
        await bot.say("db status")
        [question] = await bot.say("restart it")
    assert question.buttons == ["db", "orders"]


async def test_a_doubtful_order_waits_for_its_askers_word(plant):
    async with plant.running():
        [question] = await plant.say("restart db?")
        assert question.buttons[0] == "Restart db" and await plant.audit("action_proposed") == []
        assert not (await plant.press(question, "Restart db", user="U2")).accepted
        assert titles(await plant.say("yes")) == ["Restart db"]


async def test_undo_proposes_the_way_back_or_says_why_not(plant):
    async with plant.running():
        assert "changed nothing" in (await plant.say("undo that"))[0].text
        [card] = await plant.say("scale orders to 4")
        assert "has not run" in (await plant.say("undo that"))[0].text
        await plant.click(card, "Approve")
        assert titles(await plant.say("oops, put it back as it was")) == ["Scale orders to 2"]
        [restart] = await plant.say("restart db", thread="t2")
        await plant.click(restart, "Approve")
        assert "无法撤销" in (await plant.say("撤销刚才的操作", thread="t2"))[0].text


@pytest.mark.parametrize("remark", ["I already restarted it twice", "restarting is not an option"])
async def test_what_is_ruled_out_is_said_and_not_proposed(failing, remark):
    async with failing.running() as bot:
        [reply] = await bot.say(remark)
        assert "I won't propose a restart" in reply.text
        assert titles(await bot.say("why is orders failing?")) == []
        assert titles(await bot.say("restart orders")) == ["Restart orders"]


@pytest.mark.parametrize("request_too", ["undo that", "scale db up", "have we seen this before?"])
async def test_a_ban_holds_whatever_becomes_of_the_request_beside_it(failing, request_too):
    async with failing.running() as bot:
        ban, _ = await bot.say(f"don't restart orders, {request_too}")
        assert "I won't propose a restart of orders" in ban.text
        assert titles(await bot.say("why is orders failing?")) == []


async def test_a_fault_in_keeping_a_ban_is_told_and_holds_up_nothing(failing, monkeypatch):
    monkeypatch.setattr("bot.pipeline.responder.hold", None)
    async with failing.running() as bot:
        [told] = await bot.say("don't restart orders, undo that")
        assert "TypeError" in told.text
        assert await bot.say("whoami")


async def test_it_says_so_beside_an_investigation_too(failing):
    async with failing.running() as bot:
        replies = await bot.say("I restarted orders twice already, why is it still failing?")
    assert "won't propose a restart of orders" in replies[0].text
    assert any(map(is_report, replies)) and titles(replies) == []


async def test_a_supposed_action_is_described_and_not_proposed(plant):
    async with plant.running():
        [effect] = await plant.say("what would happen if we scaled db to 4?")
        [later] = await plant.say("restart db tomorrow at 3am")
        assert await plant.audit("action_proposed") == []
    assert "Scale db to 4" in effect.text and "2 → 4" in effect.text and "orders" in effect.text
    assert "never act later" in later.text


async def test_an_alert_is_found_by_its_service_or_its_kind_or_asked_for(plant):
    alerts = [
        alert(name, NOW - 60, {"service": of})
        for name, of in (("HighErrorRate", "orders"), ("DiskFull", "db"), ("SlowQueries", "db"))
    ]
    async with firing(alerts) as (url, _):
        plant.config["sources"]["alerts"] = {"type": "alertmanager", "url": url}
        async with plant.running():
            [card] = await plant.say("mute the orders alert for an hour and a half")
            [which] = await plant.say("silence the db alerts", thread="t2")
            [disk] = await plant.say("把磁盘告警屏蔽半小时", thread="t3")
            [other] = await plant.say("mute the cpu alert on orders", thread="t4")
            [long] = await plant.say("mute SlowQueries for a week", thread="t5")
            await plant.click(long, "24 h", user="U1")
    assert "The most is 24 hours" in long.text and "1,440 minutes" in plant.chat.messages[-1].text
    assert titles([card, disk]) == ["Silence HighErrorRate", "静默 DiskFull"]
    assert "90 minutes" in card.text and "30 分钟" in disk.text
    assert sorted(which.buttons) == ["DiskFull", "SlowQueries"] and other.buttons == [
        "HighErrorRate"
    ]


@pytest.mark.parametrize("text", ["mute it until 9:30am", "mute till 09:30", "告警屏蔽到早上9点半"])
async def test_a_silence_may_be_asked_for_by_its_end(plant, text):
    async with firing([alert("HighErrorRate", NOW - 60, {"service": "orders"})]) as (url, _):
        plant.config["sources"]["alerts"] = {"type": "alertmanager", "url": url}
        async with plant.running():
            # It is eight in the morning.
            [card] = await plant.say(text)
    assert "minutes=90" in card.text


async def test_a_cause_in_free_words_closes_the_case(failing):
    async with failing.running() as bot:
        await bot.say("why is orders failing?")
        await bot.say("was it a bad feature flag?")
        assert await bot.audit("case_confirmed") == []
        [closed] = await bot.say("fyi turned out to be a bad feature flag, we turned it off")
    assert "confirmed cause: a bad feature flag, we turned it off" in closed.text


async def test_a_grave_command_in_free_words_must_be_confirmed(plant):
    async with plant.running():
        [question] = await plant.say("could you freeze all the actions for now", user="U2")
        assert "Freeze" in question.buttons and is_card(
            (await plant.say("restart db", thread="t2"))[0]
        )
        await plant.click(question, "Freeze")
        assert not is_card((await plant.say("restart orders", thread="t3"))[0])


async def test_recovery_is_added_to_the_threads_case(failing):
    async with failing.running() as bot:
        await bot.say("why is orders failing?")
        bot.host.programs["orders"].errors = lambda seconds: 0.5 * (-120 < seconds < 10)
        bot.clock.at += 600
        [good] = await bot.say("ok so are we out of the woods?")
        [update], [_] = await bot.say("status page update"), await bot.say("timeline")
        assert await case_count(bot) == 1
    assert "has recovered" in good.text and update.text.startswith("Monitoring")


async def test_a_case_named_in_free_words_is_the_one_meant(failing):
    async with failing.running() as bot:
        await bot.say("remember: db is slow on Mondays", thread="t0")
        await bot.say("why is orders failing?")
        [question] = await bot.say("could you forget case W1 for me, it is junk", user="U2")
        await bot.click(question, "Forget this case")
        assert "no case" in (await bot.say("case W1"))[0].text
        assert "orders" in (await bot.say("case W2"))[0].text
