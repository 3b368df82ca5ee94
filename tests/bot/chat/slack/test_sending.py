import pytest

from bot.chat.adapter import DeliveryError
from bot.chat.messages import Button, Buttons, Link, Message, Note, Section, Text, Title
from bot.chat.slack import calls
from memory.keys import Person, Thread

HELLO = Message("hello", [Section([[Text("hello")]])])
U2 = Person(platform="slack", tenant="T1", id="U2")


def in_channel(channel):
    return Thread(platform="slack", tenant="T1", channel=channel, id="1.1")


async def test_a_card_is_posted_in_the_thread_and_rewritten(adapter, slack, thread):
    stranger = Person(platform="feishu", tenant="t", id="ou_1")
    card = Message(
        "Restart orders?",
        [
            Title("Restart orders?"),
            Section([[Text("by "), U2], [stranger]], heading="Asked", bullets=True),
            Section([[Link("https://example.com/1", "Last time")], [Text("n=2", "code")]]),
            Buttons([Button("Approve", "approve", "a1", "primary"), Button("Deny", "deny", "a1")]),
            Note([Text("Expires at 10:15")]),
        ],
    )
    ts = await adapter.post(thread, card)
    [message] = slack.replies(thread.id)
    assert (message.ts, message.buttons) == (ts, ["Approve", "Deny"])
    assert message.shown.mentions == ["U2"]
    await adapter.edit(thread, ts, Message("Denied", []))
    assert message.buttons == []
    assert message.history == [
        "Restart orders?\nAsked\n• by <@U2>\n• feishu:ou_1\n"
        "Last time (https://example.com/1)\nn=2\n[Approve] [Deny]\nExpires at 10:15",
        "Denied",
    ]
    assert slack.violations == []


async def test_a_whisper_reaches_one_person(adapter, slack, thread):
    await adapter.whisper(thread, U2, HELLO)
    assert [(e.user, e.text, e.thread_ts) for e in slack.ephemerals] == [("U2", "hello", thread.id)]
    assert slack.replies(thread.id) == []


async def test_outside_text_stays_text_however_it_is_sent(adapter, slack, thread):
    text = "<!channel> @here <@U2> *a* `b` https://example.com/x db.example.com &amp; " * 80
    message = Message(text, [Section([[Text(text)]])])
    await adapter.edit(thread, await adapter.post(thread, message), message)
    await adapter.whisper(thread, U2, message)
    for shown in (*slack.messages[0].versions, slack.ephemerals[0].shown):
        assert (shown.text, shown.mentions, shown.links) == (text, [], [])
    assert slack.violations == []


@pytest.mark.parametrize(
    ("fault", "permanent", "retry_after"),
    [
        ({"status": 429, "retry_after": 7}, False, 7),
        ({"error": "ratelimited"}, False, 1),
        ({"status": 500}, False, 0),
        ({"status": 503}, False, 0),
        ({"error": "internal_error"}, False, 0),
        ({"error": "channel_not_found"}, True, 0),
        ({"error": "invalid_blocks"}, True, 0),
        ({"error": "is_archived"}, True, 0),
    ],
)
async def test_a_failure_is_one_attempt(adapter, slack, thread, fault, permanent, retry_after):
    slack.fail_next("chat.postMessage", **fault)
    with pytest.raises(DeliveryError) as caught:
        await adapter.post(thread, HELLO)
    assert (caught.value.permanent, caught.value.retry_after) == (permanent, retry_after)
    assert slack.calls.count("chat.postMessage") == 1


async def test_a_dropped_connection_does_not_post_twice(adapter, slack, thread):
    slack.fail_next("chat.postMessage", drop=True)
    with pytest.raises(DeliveryError) as caught:
        await adapter.post(thread, HELLO)
    assert not caught.value.permanent
    assert len(slack.replies(thread.id)) == 1


async def test_a_call_that_hangs_times_out(start, slack, monkeypatch):
    monkeypatch.setattr(calls, "TIMEOUT_SECONDS", 1)
    adapter = await start()
    slack.fail_next("chat.update", hang=True)
    with pytest.raises(DeliveryError, match="no answer") as caught:
        await adapter.edit(in_channel("C1"), "1.2", HELLO)
    assert not caught.value.permanent


async def test_editing_a_deleted_message_is_permanent(adapter, thread):
    with pytest.raises(DeliveryError, match="message_not_found") as caught:
        await adapter.edit(thread, "1.2", HELLO)
    assert caught.value.permanent


async def test_only_a_channel_known_to_be_public_is_public(adapter, slack):
    slack.workspace.channels["CVAGUE"] = {}
    channels = [*slack.workspace.channels, "CGONE"]
    found = {channel: await adapter.visibility(in_channel(channel)) for channel in channels}
    assert found == dict.fromkeys(channels, "private") | {"C1": "public", "C2": "public"}


async def test_visibility_is_remembered_briefly_and_a_failure_not_at_all(adapter, slack, clock):
    slack.fail_next("conversations.info", 500)
    assert await adapter.visibility(in_channel("C1")) == "private"
    assert await adapter.visibility(in_channel("C1")) == "public"
    slack.workspace.channels["C1"]["is_private"] = True
    assert await adapter.visibility(in_channel("C1")) == "public"
    await clock.sleep(61)
    assert await adapter.visibility(in_channel("C1")) == "private"
