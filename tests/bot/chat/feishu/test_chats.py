import pytest

from bot.chat.adapter import DeliveryError
from memory.keys import Person
from tests.emulators.feishu import TENANT, chat_id, open_id

MEMBER = Person(platform="feishu", tenant=TENANT, id=open_id("U1"))


@pytest.mark.parametrize(
    ("channel", "visibility", "shared"),
    [
        ("C1", "public", False),
        ("CPRIVATE", "private", False),
        ("CSHARED", "private", True),
        ("D1", "private", False),
    ],
)
async def test_a_chat_is_described(adapter, feishu, inbox, channel, visibility, shared):
    await feishu.mention("status", channel=channel)
    thread = inbox.mentions[0].thread
    assert (await adapter.visibility(thread), await adapter.is_shared(thread)) == (
        visibility,
        shared,
    )
    assert feishu.calls.count("chat") == (channel != "D1")


async def test_a_chat_made_private_is_noticed_within_a_minute(adapter, feishu, clock, thread):
    assert await adapter.visibility(thread) == "public"
    feishu.tenant.chats[chat_id("C1")].chat_type = "private"
    await clock.sleep(61)
    assert await adapter.visibility(thread) == "private"


async def test_a_failed_look_up_means_private_for_a_moment(adapter, feishu, clock, thread, saying):
    feishu.fail_next("chat", 404)
    assert (await adapter.visibility(thread), await adapter.is_shared(thread)) == ("private", False)
    await adapter.post(thread, saying("hello"))
    await clock.sleep(6)
    assert await adapter.visibility(thread) == "public"


async def test_no_answer_is_not_taken_for_unshared(adapter, feishu, thread):
    feishu.fail_next("chat", 502)
    with pytest.raises(DeliveryError):
        await adapter.is_shared(thread)
    assert not await adapter.is_shared(thread)


async def test_a_failed_look_up_does_not_unshare_a_chat(adapter, feishu, inbox, clock):
    await feishu.mention("status", channel="CSHARED")
    assert await adapter.is_shared(inbox.mentions[0].thread)
    await clock.sleep(61)
    feishu.fail_next("chat", 502)
    assert await adapter.is_shared(inbox.mentions[0].thread)


async def test_a_member_is_known_before_any_event(adapter):
    assert not await adapter.is_guest(MEMBER)


async def test_without_the_tenant_all_are_guests_until_an_event(start, feishu):
    feishu.fail_next("tenant", 404)
    adapter = await start()
    assert await adapter.is_guest(MEMBER)
    await feishu.mention("status", user="UGUEST", channel="CSHARED")
    assert not await adapter.is_guest(MEMBER)
