from collections import Counter
from types import SimpleNamespace

import pytest

from bot.chat.adapter import Attachment, DeliveryError
from bot.chat.messages import Button, Buttons, Link, Message, Note, Section, Text, Title
from bot.chat.slack import calls
from memory.keys import Person, Thread
from tests.emulators.slack import web_api
from tests.emulators.slack.uploads import PNG_SIGNATURE

HELLO = Message("hello", [Section([[Text("hello")]])])
U2 = Person(platform="slack", tenant="T1", id="U2")
CHART = Attachment("p99.png", "p99 > 2 s & order_service", PNG_SIGNATURE + bytes(range(256)))
UPLOAD = ["files.getUploadURLExternal", "upload", "files.completeUploadExternal"]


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
        ({"error": "invalid_auth"}, False, 0),
        ({"error": "token_revoked"}, False, 0),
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


async def test_a_message_outlasts_an_expired_token(adapter, slack, thread):
    slack.expire_token()
    for _ in range(2):
        with pytest.raises(DeliveryError, match="token_expired") as caught:
            await adapter.post(thread, HELLO, "k")
        assert not caught.value.permanent
    await adapter.post(thread, HELLO, "k")
    assert [message.text for message in slack.messages] == ["hello"]


async def test_a_retry_adopts_the_message_whose_answer_was_lost(adapter, slack, thread):
    await adapter.post(thread, HELLO, "earlier")
    slack.fail_next("chat.postMessage", drop=True)
    with pytest.raises(DeliveryError):
        await adapter.post(thread, HELLO, "k")
    ts = await adapter.post(thread, Message("further on", []), "k")
    assert [message.text for message in slack.messages] == ["hello", "further on"]
    assert (ts, slack.violations) == (slack.messages[1].ts, [])


async def test_another_bot_cannot_pass_for_the_lost_message(adapter, slack, thread):
    await adapter.post(thread, HELLO, "k")
    copy = {"bot_id": "B9", "text": "hello", "metadata": slack.messages.pop().metadata}
    await slack.post(copy, thread_ts=thread.id)
    slack.fail_next("chat.postMessage", 500)
    with pytest.raises(DeliveryError):
        await adapter.post(thread, HELLO, "k")
    assert await adapter.post(thread, HELLO, "k") == slack.messages[0].ts


@pytest.mark.parametrize(
    ("fault", "lookups"),
    [({"status": 500}, 1), ({"status": 429}, 0), ({"error": "invalid_auth"}, 0)],
)
async def test_the_thread_is_read_only_when_in_doubt(adapter, slack, thread, fault, lookups):
    slack.fail_next("chat.postMessage", **fault)
    with pytest.raises(DeliveryError):
        await adapter.post(thread, HELLO, "k")
    await adapter.post(thread, HELLO, "k")
    assert (len(slack.messages), slack.calls.count("conversations.replies")) == (1, lookups)


async def test_a_thread_that_cannot_be_read_loses_no_message(adapter, slack, thread):
    slack.fail_next("chat.postMessage", 500)
    slack.fail_next("conversations.replies", 429)
    with pytest.raises(DeliveryError):
        await adapter.post(thread, HELLO, "k")
    assert await adapter.post(thread, HELLO, "k") == slack.messages[0].ts


@pytest.mark.parametrize("file", [CHART, Attachment("日志.txt", "日志", "订单 <b>\n".encode())])
async def test_a_file_is_one_message_in_the_thread(adapter, slack, thread, file):
    await adapter.attach(thread, file)
    [message] = slack.replies(thread.id)
    assert (message.file.name, message.file.content) == (file.name, file.content)
    assert (message.text, slack.calls[-3:], slack.violations) == (file.title, UPLOAD, [])


async def test_a_files_title_is_inert(adapter, slack, thread):
    title = "<!channel> <@U2> *a* `b`\n<https://example.com|x> " * 100
    await adapter.attach(thread, Attachment(CHART.name, title, CHART.content))
    [message] = slack.messages
    assert (message.shown.mentions, message.shown.links, slack.violations) == ([], [], [])
    assert "://" not in message.text


@pytest.mark.parametrize(
    ("step", "fault"),
    [*((step, {"status": 500}) for step in UPLOAD), (UPLOAD[-1], {"drop": True})],
)
async def test_an_upload_that_fails_at_any_step_arrives_once(adapter, slack, thread, step, fault):
    slack.fail_next(step, **fault)
    with pytest.raises(DeliveryError) as caught:
        await adapter.attach(thread, CHART, "k")
    assert not caught.value.permanent
    await adapter.attach(thread, CHART, "k")
    assert [message.file.content for message in slack.messages] == [CHART.content]


@pytest.mark.parametrize("editing", [False, True])
async def test_whoever_keeps_to_the_rates_is_never_throttled(
    adapter, slack, inbox, monkeypatch, editing
):
    now = SimpleNamespace(seconds=0.0)
    monkeypatch.setattr(web_api, "time", SimpleNamespace(monotonic=lambda: now.seconds))
    places = []
    for channel in ("C1", "C1", "C2", "D1"):
        await slack.mention("hello", channel=channel)
        thread = inbox.mentions[-1].thread
        places.append((thread, await adapter.post(thread, HELLO) if editing else None))
    spent = Counter()
    for now.seconds in range(0, 120, 3) if editing else range(20):
        for thread, ts in places:
            [rate] = adapter.rates(thread, ts)
            while spent[rate.key] + 1 <= rate.burst + rate.per_second * now.seconds:
                spent[rate.key] += 1
                await (adapter.edit(thread, ts, HELLO) if ts else adapter.post(thread, HELLO))
    assert (len(spent), slack.rate_limited) == (1 if editing else 3, [])
    assert spent.total() > 60
