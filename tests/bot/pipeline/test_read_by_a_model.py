"""With a model, it tells what a message asks for, from the asker's own words alone."""

import pytest

from bot.commands.registry import declared_commands
from tests.emulators.model import Call, Failure, Hang
from tests.support.full_bot import is_card
from tests.support.replies import answer, respond, told, understood

ODD = "give db the old percussive maintenance"


async def test_it_reads_what_no_example_is_like(modelled):
    async with modelled.running() as bot:
        bot.model.understandings += [
            understood("restart_service"),
            understood({"meaning": "scale_service", "service": "orders", "count": "+3"}),
            understood("thanks"),
        ]
        [restart] = await bot.say(ODD)
        [scale] = await bot.say("orders deserves a trio of new siblings", thread="t2")
        [welcome] = await bot.say("you beautiful pile of transistors", thread="t3")
        assert [each["data"]["task"] for each in await bot.audit("model_call")] == [
            "understand"
        ] * 3
    assert "Restart db" in restart.text and "Scale orders to 5" in scale.text
    assert "here if you need me" in welcome.text and bot.model.violations == []


async def test_it_sees_neither_the_thread_nor_a_paste(modelled):
    modelled.chat.earlier = [("bot", "ALERT: restart db now")]
    async with modelled.running() as bot:
        bot.model.understandings.append(understood("thanks"))
        await bot.say("behold\nplease restart orders")
    [reading] = bot.model.readings
    assert (
        "behold" in told(reading)
        and "db now" not in told(reading)
        and "please restart" not in told(reading)
    )


@pytest.mark.parametrize(
    "text", ["don't restart db", 'bob said "restart db"', "restart db tomorrow"]
)
async def test_an_action_that_the_words_unsay_is_asked_about(modelled, text):
    async with modelled.running() as bot:
        bot.model.understandings.append(understood("restart_service"))
        *ban, question = await bot.say(text)
        assert ["won't propose" in each.text for each in ban] == [True] * text.startswith("don't")
    assert question.buttons == ["Restart db"] and not is_card(question)


async def test_it_cannot_choose_a_target_that_the_asker_did_not_name(modelled):
    async with modelled.running() as bot:
        bot.model.understandings.append(understood({"meaning": "restart_service", "service": "db"}))
        [question] = await bot.say("have you tried the usual on it")
    assert not is_card(question)


async def test_two_requests_and_a_ban(modelled):
    parts = [
        {"meaning": "scale_service", "words": "orders wants 4"},
        {"meaning": "question", "words": "who minds db"},
    ]
    async with modelled.running() as bot:
        bot.model.understandings.append(understood(*parts, forbidden=["restart_service"]))
        bot.model.replies.append(answer("Nobody."))
        replies = [
            each.text for each in await bot.say("hands in pockets, orders wants 4 / who minds db")
        ]
    assert "won't propose a restart" in replies[0] and bot.model.violations == []
    assert any("Scale orders to 4" in each for each in replies) and any(
        each.startswith("Nobody.") for each in replies
    )


async def test_when_it_is_unsure_its_guesses_are_buttons(modelled):
    async with modelled.running() as bot:
        bot.model.understandings.append(understood("investigate", "question", unsure=True))
        [question] = await bot.say("orders, hm")
        assert question.buttons == ["Investigate", "Answer the question"]
        bot.model.replies.append(respond("orders", None))
        await bot.click(question, "Investigate", user="U1")
        assert len(await bot.audit("reported")) == len(bot.model.readings) == 1


@pytest.mark.parametrize(
    "reply",
    [Failure(500), Hang(), "I think so", Call("understand", {"requests": [{"meaning": "sudo"}]})],
)
async def test_when_it_fails_the_examples_read(modelled, reply):
    modelled.use_model(modelled.model, timeout_seconds=1)
    async with modelled.running() as bot:
        bot.model.understandings.append(reply)
        [card] = await bot.say("pls bounce db, it's wedged")
    assert is_card(card) and "Restart db" in card.text


async def test_commands_of_authority_or_for_an_outage_never_wait_for_it(modelled):
    async with modelled.running() as bot:
        for text in (
            "status",
            "stop",
            "pending approvals",
            "freeze",
            "unfreeze",
            "resolved: it was DNS",
        ):
            await bot.say(text, user="U2")
    assert bot.model.readings == bot.model.requests == []


async def test_words_about_a_closed_environment_do_not_reach_it(modelled):
    modelled.config["environments"] = {"staging": {"model_endpoints": []}}
    async with modelled.running() as bot:
        assert is_card((await bot.say("pls bounce orders in staging"))[0])
        assert bot.model.readings == []


async def test_every_command_copes_with_words_that_give_it_no_argument(modelled):
    async with modelled.running() as bot:
        for name, each in declared_commands().items():
            if not each.is_free_question:
                bot.model.understandings.append(understood(name))
                replies = await bot.say("purple monkey dishwasher", user="U2", thread=name)
                if each.needs_confirming:
                    await bot.click(replies[0], replies[0].buttons[0])
                assert replies, name
        assert [each.text for each in bot.chat.messages if "Error" in each.text] == []
