"""The emulator must refuse what Feishu refuses, or tests that pass against it prove nothing."""

import asyncio
import json

import aiohttp
import pytest
from lark_oapi.core.utils import AESCipher
from lark_oapi.ws.pb.pbbp2_pb2 import Frame as SdkFrame

from tests.emulators.feishu import APP_ID, APP_SECRET, FeishuEmulator, NotAcknowledged, clicks
from tests.emulators.feishu.display import Display
from tests.emulators.feishu.frames import Frame
from tests.emulators.feishu.http_mode import encrypted

BUTTON = {
    "tag": "button",
    "text": {"tag": "plain_text", "content": "Approve"},
    "behaviors": [{"type": "callback", "value": {"id": "a1"}}],
}


def card(*elements, **changes):
    body = {"elements": list(elements)}
    return {"schema": "2.0", "config": {"update_multi": True}, "body": body} | changes


def markdown(content):
    return {"tag": "markdown", "content": content}


@pytest.fixture
async def feishu():
    async with FeishuEmulator(ack_seconds=0.05) as emulator:
        yield emulator


@pytest.fixture
async def session(feishu):
    async with aiohttp.ClientSession(feishu.env["FEISHU_DOMAIN"]) as session:
        login = {"app_id": APP_ID, "app_secret": APP_SECRET}
        answer = await session.post("/open-apis/auth/v3/tenant_access_token/internal", json=login)
        session.headers["Authorization"] = f"Bearer {(await answer.json())['tenant_access_token']}"
        yield session


@pytest.fixture
async def send(feishu, session):
    """Replies with a card or, given `to`, updates one. Returns Feishu's code."""
    root = await feishu.say("root")

    async def send(shown, to=None, **fields):
        body = {"msg_type": "interactive", "content": json.dumps(shown)} | fields
        verb, path = ("PATCH", to.id) if to else ("POST", f"{root}/reply")
        answer = await session.request(verb, f"/open-apis/im/v1/messages/{path}", json=body)
        return (await answer.json())["code"]

    return send


def test_the_sdk_reads_its_frames_and_it_reads_the_sdks():
    frame = Frame(300, 2**64 - 1, 33554678, 1, {"type": "event", "sum": "1"}, "订单".encode() * 99)
    theirs = SdkFrame.FromString(frame.encode())
    assert (theirs.SeqID, theirs.LogID, theirs.payload) == (300, 2**64 - 1, frame.payload)
    assert Frame.decode(theirs.SerializeToString()) == frame
    with pytest.raises(ValueError, match="required"):
        Frame.decode(b"\x08\x01")


def test_the_sdk_decrypts_its_bodies():
    secret = json.loads(encrypted({"a": "订单"}, "key"))["encrypt"]
    assert json.loads(AESCipher("key").decrypt_str(secret)) == {"a": "订单"}


@pytest.mark.parametrize(
    ("shown", "fields", "code"),
    [
        (card(markdown("a") | {"colour": "red"}), {}, 230099),
        (card({"tag": "note", "elements": []}), {}, 230099),
        (card(BUTTON | {"behaviors": [{"type": "callback", "value": "a1"}]}), {}, 230099),
        (card(markdown("a"), schema="1.0"), {}, 230099),
        (card(markdown("a"), config={"update_multi": False}), {}, 230099),
        (card(*[BUTTON] * 101), {}, 230099),
        (card(markdown("订" * 10_001)), {}, 230025),
        (None, {"content": card(markdown("a"))}, 230001),
        (card(markdown("a")), {"uuid": "u" * 51}, 230001),
    ],
)
async def test_a_bad_message_is_refused_and_recorded(feishu, send, shown, fields, code):
    assert await send(shown, **fields) == code
    assert (feishu.messages, len(feishu.violations)) == ([], 1)


@pytest.mark.parametrize(
    "source", ["<at id=all></at>", "![a](k)", "*a*", "# a", "<font>", "https://a.example", ":OK:"]
)
async def test_interpreted_text_is_recorded(feishu, send, source):
    assert await send(card(markdown(source))) == 0
    assert feishu.violations


def test_a_text_message_obeys_markup_too():
    shown = Display("text", {"text": '<at user_id="all"></at> [a](https://a.example) <b>'}, {})
    assert (shown.interpreted, shown.links) == (["@all", "<b>"], ["https://a.example"])


async def test_an_update_needs_update_multi_before_and_after(feishu, send):
    await send(card(markdown("a"), config={}))
    await send(card(markdown("a")))
    assert await send(card(markdown("b")), to=feishu.messages[0]) == 230001
    assert await send(card(markdown("b"), config={}), to=feishu.messages[1]) == 230001


async def test_a_flood_is_throttled(feishu, send):
    codes = await asyncio.gather(*(send(card(markdown("a"))) for _ in range(30)))
    assert set(codes) == {0, 230020}
    assert (len(feishu.rate_limited), feishu.violations) == (codes.count(230020), [])


async def test_scopes_and_tokens_are_checked(feishu, send):
    feishu.tenant.scopes.remove("im:message:send_as_bot")
    assert await send(card(markdown("a"))) == 99991672
    feishu.expire_token()
    assert await send(card(markdown("a"))) == 99991663


async def test_an_update_before_the_answer_to_a_click_is_reverted(feishu, send):
    await send(card(BUTTON))
    [message] = feishu.messages
    clicked = message.shown
    await send(card(markdown("Approved")), to=message)
    clicks.settle(feishu.tenant, message, clicked, {}, "U2")
    assert message.history == ["[Approve]", "Approved", "[Approve]"]
    assert len(feishu.violations) == 1


async def test_an_unanswered_event_comes_five_times_and_a_click_once(feishu, session):
    login = {"AppID": APP_ID, "AppSecret": APP_SECRET}
    endpoint = await (await session.post("/callback/ws/endpoint", json=login)).json()
    async with aiohttp.ClientSession() as bare, bare.ws_connect(endpoint["data"]["URL"]):
        with pytest.raises(NotAcknowledged):
            await feishu.mention("anyone?")
        with pytest.raises(NotAcknowledged):
            await feishu.link.send_once({})
        assert len(feishu.link.sent) == len(feishu.violations) == 6
        with pytest.raises(aiohttp.WSServerHandshakeError):
            await bare.ws_connect(endpoint["data"]["URL"])
