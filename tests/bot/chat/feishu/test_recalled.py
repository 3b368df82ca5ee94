"""Anyone may recall the message that heads a thread, as when mending a typo."""

import pytest

from bot.chat.adapter import Attachment, DeliveryError


async def test_replies_go_under_the_mention_and_stay_in_the_thread(adapter, feishu, inbox, saying):
    root = await feishu.say("orders are slow")
    await feishu.mention("look into it", thread_ts=root)
    feishu.recall(root)
    thread = inbox.mentions[-1].thread
    await adapter.post(thread, saying("report"))
    await adapter.attach(thread, Attachment("a.txt", "A", b"a"))
    assert [reply.kind for reply in feishu.replies(root)] == ["interactive", "file"]
    assert feishu.violations == []


@pytest.mark.parametrize("channel", ["C1", "CNOTOPICS", "D1"])
async def test_with_nothing_left_a_new_thread_takes_them(adapter, feishu, inbox, saying, channel):
    feishu.recall(await feishu.mention("ordres are slow", channel=channel))
    thread = inbox.mentions[-1].thread
    for text in ("report", "card"):
        await adapter.post(thread, saying(text))
    head, reply = feishu.messages
    assert (head.text, head.channel, head.root, reply.root) == ("report", channel, None, head)
    feishu.recall(head.id)
    await adapter.post(thread, saying("outcome"))
    assert feishu.messages[-1].text == "outcome" and feishu.violations == []


async def test_a_topic_may_go_with_its_first_message(adapter, feishu, inbox, saying):
    root = await feishu.say("orders are slow")
    await feishu.mention("look into it", thread_ts=root)
    feishu.recall(root, with_topic=True)
    await adapter.post(inbox.mentions[-1].thread, saying("report"))
    assert [(m.text, m.root) for m in feishu.messages] == [("report", None)]
    assert feishu.violations == []


async def test_a_retry_after_the_recall_doubles_nothing(adapter, feishu, thread, saying):
    feishu.fail_next("reply", drop=True)
    with pytest.raises(DeliveryError):
        await adapter.post(thread, saying("report"), "slot")
    feishu.recall(thread.id)
    sent = await adapter.post(thread, saying("report"), "slot")
    assert [message.id for message in feishu.messages] == [sent]


async def test_a_spent_quota_is_named_and_waited_out(adapter, feishu, thread, saying):
    feishu.fail_next("reply", 429, error=99991403)
    with pytest.raises(DeliveryError, match="monthly quota") as failure:
        await adapter.post(thread, saying("report"))
    assert (failure.value.permanent, failure.value.retry_after) == (False, 60)
