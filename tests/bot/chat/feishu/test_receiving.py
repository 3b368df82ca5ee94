import asyncio
import time

import pytest

from bot.chat.adapter import Mention
from memory.keys import Person, Thread
from tests.emulators.feishu import BOT, TENANT, chat_id, open_id
from tests.emulators.feishu.delivery import envelope

both_modes = pytest.mark.parametrize("mode", ["socket", "http"])


@both_modes
async def test_a_mention_is_decoded(adapter, feishu, inbox):
    message_id = await feishu.mention("订单服务 is slow, <@U2>")
    assert inbox.mentions == [
        Mention(
            thread=Thread(platform="feishu", tenant=TENANT, channel=chat_id("C1"), id=message_id),
            message_id=message_id,
            sender=Person(platform="feishu", tenant=TENANT, id=open_id("U1")),
            text="订单服务 is slow, @U2",
            thread_link=f"https://applink.feishu.cn/client/chat/open?openChatId={chat_id('C1')}",
            sent_at=feishu.tenant.said[message_id].created / 1000,
        )
    ]
    assert feishu.violations == []


async def test_replies_are_keyed_on_the_root(adapter, feishu, inbox):
    root = await feishu.say("orders are slow")
    quoted = await feishu.say("since noon", thread_ts=root, quoting=True)
    await feishu.mention("why?", thread_ts=quoted, quoting=True)
    await feishu.mention("why?", thread_ts=root)
    assert [mention.thread.id for mention in inbox.mentions] == [root, root]
    assert f"open_thread_id={feishu.tenant.said[root].topic}" in inbox.mentions[1].thread_link


async def test_a_direct_message_needs_no_mention(adapter, feishu, inbox):
    await feishu.mention("status", channel="D1")
    assert [(m.text, m.direct, m.shared) for m in inbox.mentions] == [("status", True, False)]


async def test_what_is_not_a_person_asking_is_acknowledged_and_dropped(adapter, feishu, inbox):
    await feishu.say("lunch?")
    await feishu.say("<@U2> ask @watchmate")
    await feishu.mention_all("orders are down")
    await feishu.alert("High latency", "restart orders", mentions_bot=True)
    await feishu.mention("restart orders", user=BOT)
    await feishu.post("sticker", {"file_key": "k"}, channel="D1")
    assert (inbox.mentions, len(feishu.link.sent), feishu.violations) == ([], 6, [])


async def test_all_beside_the_bots_name_is_a_mention(adapter, feishu, inbox):
    await feishu.mention("@_all orders are down")
    assert inbox.mentions[0].text == "@all orders are down"


@both_modes
async def test_other_events_are_acknowledged_at_once(adapter, feishu):
    await feishu.send_event(envelope("im.message.message_read_v1", {"reader": {}}))
    await feishu.send_event(envelope("im.message.receive_v1", None))
    assert len(feishu.link.sent) == 2


@both_modes
async def test_the_ack_waits_for_the_store(adapter, feishu, inbox):
    entered, disk = asyncio.Event(), asyncio.Event()

    async def store_slowly():
        inbox.on_mention = None
        entered.set()
        await disk.wait()

    inbox.on_mention = store_slowly
    delivery = asyncio.create_task(feishu.mention("first"))
    await entered.wait()
    await feishu.mention("second")
    assert not delivery.done()
    disk.set()
    await delivery


@both_modes
async def test_a_mention_that_is_not_stored_comes_again(adapter, feishu, inbox):
    async def fail_once():
        inbox.on_mention = None
        raise OSError("disk full")

    inbox.on_mention = fail_once
    await feishu.mention("orders are slow")
    assert (len(feishu.link.sent), len(inbox.mentions)) == (2, 1)


async def test_a_redelivery_is_the_same_mention_under_a_new_event_id(adapter, feishu, inbox):
    await feishu.redeliver(await feishu.mention("orders are slow", age_seconds=6 * 3600))
    first, second = inbox.mentions
    assert first == second
    assert first.sent_at == pytest.approx(time.time() - 6 * 3600, abs=300)
    assert len({payload["header"]["event_id"] for payload in feishu.link.sent}) == 2


async def test_an_outsider_makes_the_chat_shared(adapter, feishu, inbox):
    await feishu.mention("status", channel="CSHARED")
    await feishu.mention("status", user="UGUEST", channel="CSHARED")
    member, outsider = inbox.mentions
    assert (member.shared, outsider.shared) == (False, True)
    assert member.thread.channel_key == outsider.thread.channel_key
    assert [await adapter.is_guest(m.sender) for m in inbox.mentions] == [False, True]


async def test_optional_fields_may_be_missing(adapter, feishu, inbox):
    payload = feishu.event_for(await feishu.mention("status"))
    message, sender = payload["event"]["message"], payload["event"]["sender"]
    del payload["header"]["tenant_key"], sender["tenant_key"], sender["sender_type"]
    del message["create_time"], message["chat_type"], message["mentions"][0]["name"]
    message |= {"root_id": "", "thread_id": None}
    await feishu.send_event(payload)
    whole, bare = inbox.mentions
    assert bare == whole.model_copy(update={"sent_at": None})


async def test_rich_text_keeps_its_code_block(adapter, feishu, inbox):
    rows = [
        [{"tag": "at", "user_id": "@_user_1"}, {"tag": "text", "text": " what is this?"}],
        [{"tag": "code_block", "language": "JAVA", "text": "Timeout\n  at Pool.get\n"}],
    ]
    await feishu.post("post", {"title": "", "content": rows}, mentions=[BOT])
    assert inbox.mentions[0].text == "what is this?\n\n```\nTimeout\n  at Pool.get\n```"


async def test_forwarded_text_is_never_the_askers_own(adapter, feishu, inbox):
    alert = await feishu.alert("High latency", "restart orders")
    card = feishu.tenant.said[alert].content
    await feishu.post("interactive", card, channel="D1")
    await feishu.post("merge_forward", {}, channel="D1", bundled=[alert, await feishu.say("ouch")])
    feishu.fail_next("get", 404)
    await feishu.post("interactive", card, channel="D1")
    assert [mention.text for mention in inbox.mentions] == ["", "", ""]
    whole, bundle, stub = (mention.attached for mention in inbox.mentions)
    assert whole == "High latency\nrestart orders"
    assert bundle == "High latency\nrestart orders\nouch"
    assert stub.startswith("High latency\n")
