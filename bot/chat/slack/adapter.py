"""Slack as a `ChatAdapter`."""

import asyncio
from dataclasses import dataclass

import structlog
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_sdk.socket_mode.aiohttp import SocketModeClient

from bot.chat.adapter import DeliveryError, Inbound
from bot.chat.messages import Message
from bot.chat.slack import credentials
from bot.chat.slack.calls import attempt, web_client
from bot.chat.slack.decoding import PLATFORM, is_direct
from bot.chat.slack.listeners import bolt_app
from bot.chat.slack.rendering import render
from config.settings import SlackSettings
from memory.clock import Clock
from memory.keys import Person, Thread, Visibility

log = structlog.get_logger()

# Also the SDK's pause between attempts to reconnect.
PING_SECONDS = 10.0
# Short, because a channel can be made private at any time.
VISIBILITY_SECONDS = 60


@dataclass(frozen=True)
class _Known:
    visibility: Visibility
    until: float


class SlackAdapter:
    platform = PLATFORM
    edit_interval = 1.0

    def __init__(self, settings: SlackSettings, clock: Clock | None = None) -> None:
        self._settings = settings
        self._clock = clock or Clock()
        token = settings.bot_token.get_secret_value() if settings.bot_token else None
        self._client = web_client(settings.api_url, token)
        self._socket: SocketModeClient | None = None
        self._url_refresher: asyncio.Task[None] | None = None
        self._channels: dict[str, _Known] = {}

    async def start(self, inbound: Inbound) -> None:
        app_token = credentials.checked_app_token(self._settings)
        bot = await credentials.identify(self._client)
        url = await credentials.socket_url(self._client, app_token)
        app = bolt_app(self._settings.api_url, bot, inbound)
        self._socket = AsyncSocketModeHandler(app, app_token, ping_interval=PING_SECONDS).client
        self._socket.wss_uri = url
        try:
            await _connect(self._socket)
        except BaseException:
            await self.stop()
            raise
        self._url_refresher = asyncio.create_task(_discard_spent_urls(self._socket))
        log.info("connected to slack", team=bot.team, bot=bot.user)

    async def stop(self) -> None:
        if self._url_refresher:
            self._url_refresher.cancel()
        if self._socket:
            await self._socket.close()  # type: ignore[no-untyped-call]
        self._socket = self._url_refresher = None

    async def post(self, thread: Thread, message: Message) -> str:
        answer = await attempt(
            self._client.chat_postMessage(
                channel=thread.channel,
                thread_ts=thread.id,
                mrkdwn=False,
                unfurl_links=False,
                unfurl_media=False,
                **render(message),
            )
        )
        if not (ts := answer.get("ts") or (answer.get("message") or {}).get("ts")):
            # It was posted, so another attempt would post it twice.
            raise DeliveryError("Slack did not name the new message", permanent=True)
        return str(ts)

    async def edit(self, thread: Thread, message_id: str, message: Message) -> None:
        await attempt(
            self._client.chat_update(channel=thread.channel, ts=message_id, **render(message))
        )

    async def whisper(self, thread: Thread, person: Person, message: Message) -> None:
        await attempt(
            self._client.chat_postEphemeral(
                channel=thread.channel, thread_ts=thread.id, user=person.id, **render(message)
            )
        )

    async def visibility(self, thread: Thread) -> Visibility:
        if is_direct(thread.channel):
            return "private"
        known = self._channels.get(thread.channel)
        if known and self._clock.now() < known.until:
            return known.visibility
        try:
            answer = await attempt(self._client.conversations_info(channel=thread.channel))
        except DeliveryError as error:
            log.warning("channel treated as private", channel=thread.channel, reason=str(error))
            return "private"
        channel = answer.get("channel") or {}
        closed = any(channel.get(flag) for flag in ("is_im", "is_mpim", "is_ext_shared"))
        public = channel.get("is_private") is False and not closed
        known = _Known("public" if public else "private", self._clock.now() + VISIBILITY_SECONDS)
        self._channels[thread.channel] = known
        return known.visibility


async def _connect(socket: SocketModeClient) -> None:
    try:
        async with asyncio.timeout(credentials.PROBE_SECONDS):
            await socket.connect()  # type: ignore[no-untyped-call]
    except TimeoutError:
        raise credentials.unreachable("its API answers, but no WebSocket opens") from None


async def _discard_spent_urls(socket: SocketModeClient) -> None:
    """A socket URL works once. After a failed handshake the SDK would retry the same one for
    ever, leaving the bot deaf; with none, it asks for another."""
    while True:
        await asyncio.sleep(PING_SECONDS / 2)
        if not await socket.is_connected():
            log.warning("not connected to slack; reconnecting")
            socket.wss_uri = None
