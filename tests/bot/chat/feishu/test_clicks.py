import asyncio

import pytest

from bot.chat.adapter import Click, Toast
from bot.chat.feishu import receiver
from memory.keys import Person
from tests.emulators.feishu import TENANT, NotAcknowledged, clicks, open_id

pytestmark = pytest.mark.parametrize("mode", ["socket", "http"])


async def test_a_click_names_the_card_the_person_and_the_button(feishu, inbox, thread, card):
    assert await feishu.click(card, "Deny", user="U3") is None
    assert inbox.clicks == [
        Click(
            thread=thread.model_copy(update={"id": card.id}),
            person=Person(platform="feishu", tenant=TENANT, id=open_id("U3")),
            button="deny",
            value="a1",
            shows_toast=True,
        )
    ]
    assert feishu.violations == []


async def test_an_outsiders_click_is_in_the_same_tenant_as_the_mention(feishu, inbox, thread, card):
    await feishu.click(card, "Approve", user="UGUEST")
    assert inbox.clicks[0].thread.channel_key == thread.channel_key
    assert inbox.clicks[0].person.tenant != TENANT


async def test_a_click_without_tenants_is_in_the_same_tenant_too(feishu, inbox, thread, card):
    payload = clicks.payload(feishu.tenant, card, card.shown.buttons[0], "U1")
    del payload["header"]["tenant_key"], payload["event"]["operator"]["tenant_key"]
    await feishu.link.send_once(payload)
    assert inbox.clicks[0].thread.channel_key == thread.channel_key
    assert inbox.clicks[0].person == inbox.mentions[0].sender


@pytest.mark.parametrize(("accepted", "kind"), [(True, "success"), (False, "error")])
async def test_the_toast_is_shown(feishu, inbox, card, accepted, kind):
    inbox.toast = Toast(text="已记录", accepted=accepted)
    toast = await feishu.click(card, "Approve")
    assert (toast.type, toast.text) == (kind, "已记录")
    assert feishu.ephemerals == ([] if accepted else [toast])


async def test_a_click_that_is_not_stored_is_not_acknowledged(
    adapter, feishu, inbox, thread, card, saying
):
    async def fail():
        raise OSError("disk full")

    inbox.on_click = fail
    with pytest.raises(NotAcknowledged):
        await feishu.click(card, "Approve")
    await adapter.edit(thread, card.id, saying("still editable"))
    assert card.text == "still editable"


async def test_a_slow_click_is_answered_in_time_and_still_stored(feishu, inbox, card, monkeypatch):
    monkeypatch.setattr(receiver, "CLICK_SECONDS", 0.05)
    disk = asyncio.Event()
    inbox.on_click = disk.wait
    toast = await feishu.click(card, "Approve")
    assert (toast.type, inbox.clicks) == ("warning", [])
    disk.set()
    await feishu.wait_until(lambda: inbox.clicks)
    assert feishu.violations == []


async def test_a_slow_mention_does_not_delay_a_click(feishu, inbox, card):
    entered, disk = asyncio.Event(), asyncio.Event()

    async def store_slowly():
        entered.set()
        await disk.wait()

    inbox.on_mention = store_slowly
    await feishu.mention("and payment?", wait=False)
    await entered.wait()
    await feishu.click(card, "Approve")
    assert (len(inbox.mentions), len(inbox.clicks)) == (1, 1)
    disk.set()


async def test_an_edit_waits_for_the_answer_to_the_click(
    adapter, feishu, inbox, thread, card, saying
):
    other = await adapter.post(thread, saying("working"))
    edits = []

    async def edit_at_once():
        edits.append(asyncio.create_task(adapter.edit(thread, card.id, saying("Approved"))))
        # Another message's edit is not held, and gives this one time to escape.
        await adapter.edit(thread, other, saying("restarting"))
        await adapter.edit(thread, other, saying("restarted"))

    inbox.on_click = edit_at_once
    await feishu.click(card, "Approve")
    assert len(card.history) == 1
    await edits[0]
    assert (card.text, feishu.violations) == ("Approved", [])


async def test_an_edit_that_crosses_a_click_is_not_undone(adapter, feishu, thread, card, saying):
    clicked = card.shown
    on_its_way = clicks.payload(feishu.tenant, card, clicked.buttons[0], "U3")
    await adapter.edit(thread, card.id, saying("Approved by U2"))
    clicks.settle(feishu.tenant, card, clicked, await feishu.link.send_once(on_its_way), "U3")
    assert (card.text, feishu.violations) == ("Approved by U2", [])


@pytest.mark.parametrize("value", ["a1", None, {"other": "app"}])
async def test_a_foreign_value_is_answered_and_ignored(feishu, inbox, card, value):
    payload = clicks.payload(feishu.tenant, card, {"behaviors": [{"value": value}]}, "U2")
    assert await feishu.link.send_once(payload) == {}
    assert inbox.clicks == []
