import asyncio
import logging

import pytest
from aiohttp import web

from bot.chat.adapter import Attachment
from bot.chat.messages import Message
from bot.chat.slack import adapter as adapter_module
from bot.chat.slack import credentials
from config.errors import ConfigError
from tests.emulators import loopback
from tests.emulators.slack import APP_TOKEN, BOT_TOKEN


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"bot_token": None}, "SLACK_BOT_TOKEN is not set"),
        ({"app_token": None}, "SLACK_APP_TOKEN is not set"),
        ({"app_token": " "}, "SLACK_APP_TOKEN is not set"),
        (
            {"bot_token": APP_TOKEN, "app_token": BOT_TOKEN},
            "BOT_TOKEN and SLACK_APP_TOKEN are swap",
        ),
        ({"bot_token": "xoxp-of-a-person"}, "SLACK_BOT_TOKEN is the wrong kind"),
        ({"bot_token": "xoxb-two\nlines"}, "SLACK_BOT_TOKEN holds a space"),
        ({"bot_token": "xoxb-revoked"}, r"SLACK_BOT_TOKEN was rejected by Slack \(invalid_auth"),
        ({"app_token": "xapp-revoked"}, r"SLACK_APP_TOKEN was rejected by Slack \(invalid_auth"),
        ({"app_token": BOT_TOKEN}, "SLACK_APP_TOKEN was rejected"),
    ],
)
async def test_a_bad_token_is_named_and_never_shown(start, changes, expected):
    with pytest.raises(ConfigError, match=expected) as caught:
        await start(**changes)
    assert not any(t in str(caught.value) for t in changes.values() if t and t.strip())


@pytest.mark.parametrize(
    ("status", "content_type", "body"),
    [
        (200, "text/html", "<h1>Sign in</h1>"),
        (200, "text/plain", "hello"),
        (200, "application/json", "{broken"),
        (200, "application/json", "[1]"),
        (404, "application/json", "null"),
        (404, "application/json", '{"error": {"message": "no such route"}}'),
        (502, "text/plain", "Bad Gateway"),
    ],
)
async def test_a_server_that_is_not_slack_names_the_url(start, status, content_type, body):
    async def answer(request):
        return web.Response(status=status, content_type=content_type, text=body)

    runner, address = await loopback.serve([web.post("/{method}", answer)])
    with pytest.raises(ConfigError, match="SLACK_API_URL"):
        await start(api_url=f"http://{address}")
    await runner.cleanup()


async def test_a_stopped_server_names_the_url(start):
    runner, address = await loopback.serve([])
    await runner.cleanup()
    with pytest.raises(ConfigError, match="SLACK_API_URL"):
        await start(api_url=f"http://{address}/api/")


async def test_a_silent_server_names_the_url(start, slack, monkeypatch):
    monkeypatch.setattr(credentials, "PROBE_SECONDS", 0.1)
    slack.fail_next("auth.test", hang=True)
    with pytest.raises(ConfigError, match=r"no answer.*SLACK_API_URL"):
        await start()


async def test_a_blocked_websocket_stops_start_up(start, slack, monkeypatch):
    monkeypatch.setattr(credentials, "PROBE_SECONDS", 1)
    slack.sockets.refusals = 100
    with pytest.raises(ConfigError, match=r"no WebSocket.*SLACK_API_URL"):
        await start()


async def test_a_throttled_start_says_how_long_to_wait(start, slack):
    slack.fail_next("apps.connections.open", 429, retry_after=30)
    with pytest.raises(ConfigError, match="Try again in 30 s"):
        await start()


async def test_a_good_start_is_quiet_and_stop_leaves_nothing(start, slack, monkeypatch, caplog):
    for name, value in slack.env.items():
        monkeypatch.setenv(name, value)
    before = asyncio.all_tasks()
    adapter = await start(api_url=slack.env["SLACK_API_URL"].rstrip("/"))
    await slack.mention("hello")
    await adapter.stop()
    await slack.disconnected()
    await slack.wait_until(lambda: asyncio.all_tasks() <= before)
    assert (slack.calls, adapter.routes()) == (["auth.test", "apps.connections.open"], [])
    assert [record for record in caplog.records if record.levelno >= logging.WARNING] == []


@pytest.mark.parametrize("reason", ["refresh_requested", "warning", None])
@pytest.mark.parametrize("failed_handshakes", [0, 2])
async def test_it_reconnects(start, slack, inbox, monkeypatch, reason, failed_handshakes):
    monkeypatch.setattr(adapter_module, "PING_SECONDS", 0.3)
    await start()
    slack.sockets.refusals = failed_handshakes
    await slack.disconnect(reason)
    ts = await slack.mention("still there?")
    assert {mention.message_id for mention in inbox.mentions} == {ts}
    assert slack.sockets.opened >= 2


async def test_the_manifest_asks_for_exactly_what_is_used(adapter, slack, inbox):
    for channel in ("C1", "CPRIVATE", "D1"):
        await slack.mention("hello", channel=channel)
        await adapter.visibility(inbox.mentions[-1].thread)
        await adapter.context(inbox.mentions[-1])
        await adapter.is_guest(inbox.mentions[-1].sender)
        await adapter.post(inbox.mentions[-1].thread, Message("hi", []))
        await adapter.attach(inbox.mentions[-1].thread, Attachment("a.txt", "A", b"a"))
    slack.set_group("sre", ["U2"])
    await adapter.group_members(slack.group_handle("sre").removeprefix("slack-group:"))
    assert slack.workspace.scopes_used == slack.workspace.scopes
    assert slack.workspace.events == {"app_mention", "message.im"}
    assert slack.violations == []


async def test_it_knows_whether_it_is_connected(start, slack, monkeypatch):
    monkeypatch.setattr(adapter_module, "PING_SECONDS", 0.3)
    adapter = await start()
    assert await adapter.is_connected()

    async def is_cut_off():
        return not await adapter.is_connected()

    slack.sockets.refusals = 1000
    await slack.disconnect(None)
    await slack.wait_until(is_cut_off)
    slack.sockets.refusals = 0
    await slack.wait_until(adapter.is_connected)
    await adapter.stop()
    assert await is_cut_off()
