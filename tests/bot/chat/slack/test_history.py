import pytest

from bot.chat.adapter import DeliveryError, Post
from bot.chat.messages import Message, Section, Text
from bot.chat.slack import history


@pytest.fixture
def read(adapter, slack, inbox):
    async def read(**place):
        await slack.mention("why?", **place)
        return [post.text for post in await adapter.context(inbox.mentions[-1])]

    return read


@pytest.mark.parametrize("channel", ["C1", "CPRIVATE", "D1"])
async def test_a_thread_is_read_up_to_the_mention(adapter, slack, inbox, channel):
    await slack.say("elsewhere", channel=channel)
    root = await slack.alert("Orders: p99 > 2 s", "on db.example.com", channel=channel)
    place = {"channel": channel, "thread_ts": root}
    asked = await slack.mention("is it db.example.com?", **place)
    answer = Message("Looking", [Section([[Text("Looking at <orders> &amp;")]])])
    answered = await adapter.post(inbox.mentions[-1].thread, answer)
    await slack.mention("why?", **place)
    mention = inbox.mentions[-1]
    await slack.say("afterwards", **place)
    assert await adapter.context(mention) == [
        Post(message_id=ts, author=author, text=text, sent_at=float(ts))
        for ts, author, text in [
            (root, "bot", "Orders: p99 > 2 s\non db.example.com"),
            (asked, "person", ("" if channel == "D1" else "@UBOT ") + "is it db.example.com?"),
            (answered, "self", "Looking at <orders> &amp;"),
        ]
    ]
    assert slack.violations == []


async def test_outside_a_thread_the_channels_last_few_are_read(slack, read):
    assert await read(channel="C2") == []
    for number in range(8):
        await slack.say("a reply", thread_ts=await slack.say(str(number)))
        await slack.post({"subtype": "channel_join", "user": "U3", "text": "<@U3> has joined"})
    assert await read() == ["3", "4", "5", "6", "7"]


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("old_replies", [0, 5000])
async def test_a_long_thread_gives_its_first_and_latest(slack, read, newest_first, old_replies):
    slack.history.page_size, slack.history.newest_replies_first = 15, newest_first
    root = await slack.post({"user": "U1", "text": "first"}, age_seconds=9000)
    for _ in range(old_replies):
        await slack.post({"user": "U1", "text": "old"}, thread_ts=root, age_seconds=8000)
    for number in range(40):
        await slack.say(str(number), thread_ts=root)
    assert await read(thread_ts=root) == ["first", *map(str, range(20, 40))]
    assert slack.calls.count("conversations.replies") == (6 if old_replies else 3)


async def test_a_refused_thread_still_gives_its_alert(slack, read):
    root = await slack.alert("Orders down", "since 10:00")
    await slack.say("newer")
    slack.fail_next("conversations.replies", error="not_allowed_token_type")
    assert await read(thread_ts=root) == ["Orders down\nsince 10:00"]


async def test_a_deleted_first_message_is_left_out(slack, read):
    root = await slack.post({"subtype": "tombstone", "text": "This message was deleted."})
    await slack.say("still slow", thread_ts=root)
    assert await read(thread_ts=root) == ["still slow"]


@pytest.mark.parametrize("in_thread", [False, True])
@pytest.mark.parametrize("fault", [{"status": 429}, {"error": "missing_scope"}, {"hang": True}])
async def test_a_failed_read_is_not_an_empty_one(slack, read, monkeypatch, fault, in_thread):
    monkeypatch.setattr(history, "READ_SECONDS", 0.2)
    root = await slack.say("first")
    for method in ("conversations.replies", "conversations.history"):
        slack.fail_next(method, **fault)
    with pytest.raises(DeliveryError):
        await read(thread_ts=root if in_thread else None)
