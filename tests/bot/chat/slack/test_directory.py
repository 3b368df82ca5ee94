import asyncio

import pytest

from bot.chat.adapter import DeliveryError
from bot.chat.messages import Button, Buttons, Message
from bot.chat.slack import directory
from memory.keys import Person, Thread


def in_channel(channel):
    return Thread(platform="slack", tenant="T1", channel=channel, id="1.1")


def person(user):
    return Person(platform="slack", tenant="T1", id=user)


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """So that a busy machine changes no answer."""
    monkeypatch.setattr(directory, "HURRIED_SECONDS", 30)
    monkeypatch.setattr(directory, "LOOKUP_SECONDS", 30)


async def test_only_a_channel_known_to_be_public_is_public(adapter, slack):
    known = slack.workspace.channels
    known |= {"CVAGUE": {}, "CINVITED": known["C1"] | {"is_pending_ext_shared": True}}
    known["CGRID"] = known["C1"] | {"is_shared": True, "is_org_shared": True}
    threads = [in_channel(channel) for channel in (*known, "CGONE")]
    public = {t.channel for t in threads if await adapter.visibility(t) == "public"}
    shared = {t.channel for t in threads[:-1] if await adapter.is_shared(t)}
    assert (public, shared) == ({"C1", "C2", "CGRID"}, {"CSHARED", "CINVITED"})


async def test_visibility_is_remembered_briefly_and_a_failure_not_at_all(adapter, slack, clock):
    slack.fail_next("conversations.info", 500)
    assert await adapter.visibility(in_channel("C1")) == "private"
    assert await adapter.visibility(in_channel("C1")) == "public"
    slack.workspace.channels["C1"]["is_private"] = True
    assert await adapter.visibility(in_channel("C1")) == "public"
    await clock.sleep(61)
    assert await adapter.visibility(in_channel("C1")) == "private"


async def test_callers_share_one_request_even_if_the_first_gives_up(adapter, slack):
    thread = in_channel("CSHARED")
    first = asyncio.create_task(adapter.is_shared(thread))
    others = asyncio.gather(adapter.is_shared(thread), adapter.visibility(thread))
    await asyncio.sleep(0)
    first.cancel()
    assert await others == [True, "private"]
    assert await adapter.is_shared(thread)
    assert slack.calls.count("conversations.info") == 1


@pytest.mark.parametrize("fault", [{"status": 500}, {"error": "missing_scope"}, {"hang": True}])
async def test_no_answer_is_not_taken_for_unshared(adapter, slack, monkeypatch, fault):
    monkeypatch.setattr(directory, "LOOKUP_SECONDS", 0.2)
    slack.fail_next("conversations.info", **fault)
    with pytest.raises(DeliveryError):
        await adapter.is_shared(in_channel("CSHARED"))


@pytest.mark.parametrize(
    "change",
    [
        {"is_restricted": True},
        {"is_ultra_restricted": True},
        {"is_stranger": True},
        {"deleted": True},
        {"team_id": "T9"},
        {"team_id": "T9", "enterprise_user": {"enterprise_id": "E9"}},
        {"team_id": None},
    ],
)
async def test_whoever_stops_being_a_member_is_soon_a_guest(adapter, slack, clock, change):
    assert not await adapter.is_guest(person("U1"))
    slack.workspace.users["U1"] |= change
    assert not await adapter.is_guest(person("U1"))
    await clock.sleep(61)
    assert await adapter.is_guest(person("U1"))


@pytest.mark.parametrize("fault", [{"status": 429}, {"error": "missing_scope"}, {"hang": True}])
async def test_a_person_is_a_guest_unless_slack_says_not(adapter, slack, monkeypatch, fault):
    monkeypatch.setattr(directory, "LOOKUP_SECONDS", 0.2)
    slack.fail_next("users.info", **fault)
    assert await adapter.is_guest(person("U1"))


@pytest.mark.parametrize(
    ("channel", "team", "tenant"),
    [("C1", "T2", "T1"), ("CSHARED", "T2", "T1"), ("CSHARED", "E1", "T1"), ("CSHARED", "T9", "T9")],
)
async def test_our_grids_members_are_not_outsiders(start, slack, inbox, channel, team, tenant):
    slack.workspace.join_grid("T2")
    adapter = await start()
    await slack.mention("hello", user="U7", channel=channel, team=team)
    [mention] = inbox.mentions
    await adapter.post(mention.thread, Message("?", [Buttons([Button("Yes", "yes", "1")])]))
    await slack.click(slack.messages[0], "Yes", user="U7", team=team)
    assert (mention.sender.tenant, inbox.clicks[0].person.tenant) == (tenant, tenant)
    assert await adapter.is_guest(mention.sender) == (tenant != "T1")


async def test_without_an_answer_only_an_unshared_channel_vouches(start, slack, inbox):
    slack.workspace.join_grid("T2")
    await start()
    slack.fail_next("users.info", 500)
    for channel in ("C1", "CSHARED"):
        await slack.mention("hello", user="U7", channel=channel, team="T2")
    assert [mention.sender.tenant for mention in inbox.mentions] == ["T1", "T2"]
