"""The emulator refuses what Slack refuses; otherwise the tests that use it prove little."""

import asyncio

import aiohttp
import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from tests.emulators.slack import APP_TOKEN, BOT_TOKEN, NotAcknowledged, SlackEmulator


@pytest.fixture
async def slack():
    async with SlackEmulator() as emulator:
        yield emulator


@pytest.fixture
def client(slack):
    return AsyncWebClient(BOT_TOKEN, base_url=slack.env["SLACK_API_URL"])


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session


@pytest.fixture
def connect(client, http):
    async def connect():
        socket = await http.ws_connect(
            (await client.apps_connections_open(app_token=APP_TOKEN))["url"]
        )
        assert (await socket.receive_json())["type"] == "hello"
        return socket

    return connect


def plain(size=1):
    return {"type": "plain_text", "text": "x" * size}


def section(size=1):
    return {"type": "section", "text": plain(size)}


def mrkdwn(text, **options):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, **options}}


def button(**changes):
    return {"type": "button", "text": plain()} | changes


def actions(*elements):
    return {"type": "actions", "elements": list(elements)}


def rich(*elements):
    paragraph = {"type": "rich_text_section", "elements": list(elements)}
    return {"type": "rich_text", "elements": [paragraph]}


async def refusal(call):
    with pytest.raises(SlackApiError) as caught:
        await call
    return caught.value.response["error"]


@pytest.mark.parametrize(
    ("limit", "build"),
    [
        (50, lambda n: [section()] * n),
        (3000, lambda n: [section(n)]),
        (10, lambda n: [{"type": "section", "fields": [plain()] * n}]),
        (150, lambda n: [{"type": "header", "text": plain(n)}]),
        (75, lambda n: [actions(button(text=plain(n)))]),
        (2000, lambda n: [actions(button(value="v" * n))]),
        (255, lambda n: [actions(button(action_id="a" * n))]),
        (25, lambda n: [actions(*[button()] * n)]),
        (10, lambda n: [{"type": "context", "elements": [plain()] * n}]),
        (6000, lambda n: [{"type": "markdown", "text": "x" * n}] * 2),
        (4, lambda n: [section(3000)] * n),
    ],
)
async def test_each_block_limit_is_exact(slack, client, limit, build):
    await client.chat_postMessage(channel="C1", text="x", blocks=build(limit))
    error = await refusal(client.chat_postMessage(channel="C1", text="x", blocks=build(limit + 1)))
    assert error in ("invalid_blocks", "msg_blocks_too_long")
    assert len(slack.messages) == len(slack.violations) == 1


@pytest.mark.parametrize(
    "blocks",
    [
        [section(0)],
        [{"type": "section"}],
        [{"type": "paragraph"}],
        [section() | {"colour": "red"}],
        [section() | {"block_id": "b"}] * 2,
        [mrkdwn("x") | {"type": "header"}],
        [actions()],
        [actions(button(style="default"))],
        [actions(button(value=""))],
        [actions(button(action_id="a"), button(action_id="a"))],
        [rich()],
        [rich({"type": "text", "text": ""})],
    ],
)
async def test_malformed_blocks_are_refused(client, blocks):
    call = client.chat_postMessage(channel="C1", text="x", blocks=blocks)
    assert await refusal(call) == "invalid_blocks"


@pytest.mark.parametrize(
    ("method", "arguments", "error"),
    [
        ("auth.test", {"token": "xoxb-other"}, "invalid_auth"),
        ("apps.connections.open", {}, "not_allowed_token_type"),
        ("chat.shout", {}, "unknown_method"),
        ("chat.postMessage", {"channel": "C1"}, "no_text"),
        ("chat.postMessage", {"channel": "C9", "text": "x"}, "channel_not_found"),
        ("chat.postMessage", {"channel": "C1", "text": "x", "thread_ts": 1.1}, "invalid_arguments"),
        ("chat.postEphemeral", {"channel": "C1", "text": "x"}, "invalid_arguments"),
        ("chat.update", {"channel": "C1", "ts": "1.1", "text": "x" * 4000}, "message_not_found"),
        ("chat.update", {"channel": "C1", "ts": "1.1", "text": "x" * 4001}, "msg_too_long"),
        (
            "chat.postMessage",
            {"channel": "C1", "text": "x", "metadata": {}},
            "invalid_metadata_format",
        ),
        # These methods do not read JSON.
        ("conversations.replies", {"channel": "C1", "ts": "1.1"}, "invalid_arguments"),
        ("users.info", {"user": "U1"}, "invalid_arguments"),
        ("conversations.info", {"channel": "C1"}, "invalid_arguments"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
async def test_a_bad_call_is_refused_and_recorded(slack, client, method, arguments, error):
    assert await refusal(client.api_call(method, json=arguments)) == error
    assert error in slack.violations[0]


async def test_scopes_come_from_the_manifest(client):
    assert await refusal(client.conversations_info(channel="D1")) == "missing_scope"


@pytest.mark.parametrize(
    "arguments",
    [
        {"text": "<!channel>", "parse": "none"},
        {"text": "*bold*"},
        {"text": "see https://example.com"},
        {"text": "<https://example.com>", "unfurl_links": False},
        {"text": "x" * 40_001},
        {"link_names": True},
        {"thread_ts": "1.1"},
        {"blocks": [mrkdwn("@here")]},
        {"blocks": [mrkdwn("`code`", verbatim=True)]},
        {"blocks": [rich({"type": "broadcast", "range": "here"})]},
    ],
)
async def test_what_slack_accepts_but_would_misread_is_recorded(slack, client, arguments):
    await client.chat_postMessage(**{"channel": "C1", "text": "x"} | arguments)
    assert len(slack.violations) == 1


async def test_posts_are_limited_by_channel_after_a_burst(slack, client):
    posts = [client.chat_postMessage(channel="C1", text="x") for _ in range(30)]
    results = await asyncio.gather(*posts, return_exceptions=True)
    refused = [result.response for result in results if isinstance(result, SlackApiError)]
    assert {(r.status_code, r.headers["Retry-After"]) for r in refused} == {(429, "1")}
    assert len(slack.messages) == 30 - len(slack.rate_limited) >= 5
    assert (await client.chat_postMessage(channel="C2", text="x"))["ok"]


async def test_a_socket_url_works_once(client, http):
    url = (await client.apps_connections_open(app_token=APP_TOKEN))["url"]
    async with http.ws_connect(url):
        with pytest.raises(aiohttp.WSServerHandshakeError):
            await http.ws_connect(url)


async def test_an_unacked_event_is_sent_four_times_and_a_click_once(slack, client, connect):
    slack.sockets.ack_seconds = 0.01
    socket = await connect()
    await client.chat_postMessage(channel="C1", text="x", blocks=[actions(button())])
    with pytest.raises(NotAcknowledged):
        await slack.click(slack.messages[0], "x")
    with pytest.raises(NotAcknowledged):
        await slack.mention("hello")
    envelopes = [await socket.receive_json() for _ in range(5)]
    assert [envelope.get("retry_attempt") for envelope in envelopes] == [None, 0, 1, 2, 3]
    assert len({envelope["payload"]["event_id"] for envelope in envelopes[1:]}) == 1
    assert len(slack.violations) == 5


async def test_an_unacked_event_waits_for_the_next_connection(slack, connect):
    mentioning = asyncio.create_task(slack.mention("a < b"))
    first = await connect()
    lost = await first.receive_json()
    await first.close()
    second = await connect()
    again = await second.receive_json()
    await second.send_json({"envelope_id": again["envelope_id"]})
    assert await mentioning == again["payload"]["event"]["ts"]
    assert (again["payload"], again["retry_attempt"]) == (lost["payload"], 1)
    assert again["payload"]["event"]["text"] == "<@UBOT> a &lt; b"


async def test_a_removed_button_can_be_clicked_only_on_a_stale_copy(slack, client, connect):
    socket = await connect()
    await client.chat_postMessage(channel="C1", text="x", blocks=[actions(button(value="v"))])
    [message] = slack.messages
    await client.chat_update(channel="C1", ts=message.ts, text="done")
    with pytest.raises(AssertionError, match="No button"):
        await slack.click(message, "x")
    clicking = asyncio.create_task(slack.click(message, "x", stale=True))
    envelope = await socket.receive_json()
    await socket.send_json({"envelope_id": envelope["envelope_id"]})
    await clicking
    assert envelope["payload"]["actions"][0]["value"] == "v"


async def test_waiting_finds_a_reply_or_shows_the_thread(slack, client):
    ts = await slack.mention("hello", wait=False)
    await client.chat_postMessage(channel="C1", thread_ts=ts, text="Looking into it")
    assert await slack.wait_for(ts, "Looking") is await slack.wait_for(ts, lambda m: not m.buttons)
    with pytest.raises(AssertionError, match="Looking into it"):
        await slack.wait_for(ts, "Root cause", timeout=0)


@pytest.mark.parametrize(
    ("method", "arguments", "error"),
    [
        ("conversations.replies", {"channel": "C1", "ts": "1.1"}, "thread_not_found"),
        ("conversations.history", {"channel": "C1", "cursor": "x"}, "invalid_cursor"),
        ("conversations.history", {"channel": "C1", "latest": "1e9"}, "invalid_ts_latest"),
        ("conversations.history", {"channel": "C1", "limit": 1000}, "invalid_limit"),
        ("users.info", {"user": "U9"}, "user_not_found"),
        ("files.getUploadURLExternal", {"filename": "a.txt", "length": 0}, "invalid_arguments"),
    ],
)
async def test_a_bad_query_is_refused(client, method, arguments, error):
    assert await refusal(client.api_call(method, params=arguments)) == error


@pytest.mark.parametrize(
    ("scope", "method", "arguments"),
    [
        ("channels:history", "conversations.history", {"channel": "C1"}),
        ("groups:history", "conversations.replies", {"channel": "CPRIVATE", "ts": "1.1"}),
        ("im:history", "conversations.history", {"channel": "D1"}),
        ("users:read", "users.info", {"user": "U1"}),
        ("files:write", "files.getUploadURLExternal", {"filename": "a.txt", "length": 1}),
    ],
)
async def test_each_method_needs_its_scope(slack, client, scope, method, arguments):
    slack.workspace.scopes.remove(scope)
    assert await refusal(client.api_call(method, params=arguments)) == "missing_scope"


async def test_history_is_newest_first_without_replies_and_a_thread_is_paged(slack, client):
    root = await slack.say("root")
    for text in "abc":
        await slack.say(text, thread_ts=root)
    await slack.say("later")
    history = await client.conversations_history(channel="C1")
    assert [message["text"] for message in history["messages"]] == ["later", "root"]
    pages = await client.conversations_replies(channel="C1", ts=root, limit=2)
    texts = [[message["text"] for message in page["messages"]] async for page in pages]
    assert texts == [["root", "a", "b"], ["root", "c"]]


async def test_a_file_is_shared_once_and_only_after_all_its_bytes(slack, client, http):
    async def upload(content):
        ticket = await client.files_getUploadURLExternal(filename="a.txt", length=3)
        async with http.post(ticket["upload_url"], data=content):
            return {"files": [{"id": ticket["file_id"]}], "channel_id": "C1"}

    short, whole = await upload(b"ab"), await upload(b"abc")
    await client.files_completeUploadExternal(**whole)
    for arguments in (short, whole):
        assert await refusal(client.files_completeUploadExternal(**arguments)) == "file_not_found"
    assert [message.file.content for message in slack.messages] == [b"abc"]


async def test_injected_refusals_pass_and_are_no_violation(slack, client):
    slack.expire_token()
    slack.throttle_next_post()
    errors = [await refusal(client.chat_postMessage(channel="C1", text="x")) for _ in range(3)]
    assert errors == ["token_expired", "token_expired", "ratelimited"]
    await client.chat_postMessage(channel="C1", text="x")
    assert (slack.messages[0].file, slack.violations) == (None, [])
