"""What a test does as a person in the workspace, and what it sees there."""

import asyncio
import time
import uuid

from aiohttp import web

from tests.emulators import loopback
from tests.emulators.slack import markup
from tests.emulators.slack.socket_mode import SocketMode
from tests.emulators.slack.web_api import Fault, WebApi
from tests.emulators.slack.workspace import APP_TOKEN, BOT_ID, BOT_TOKEN, BOT_USER, TEAM, Workspace

_EVENT_SCOPES = {"app_mention": "app_mentions:read", "message.im": "im:history"}


class SlackEmulator:
    """Channels: C1 and C2 are public, CPRIVATE is private, CSHARED is shared with another
    organisation, and D1 and D2 are direct messages.

    `violations` lists calls that Slack refuses, missed acknowledgements, and text that Slack
    would interpret. Injected faults are not violations, nor are 429s: see `rate_limited`.
    """

    def __init__(self, *, ack_seconds=3, rate_limits=True):
        self.workspace = Workspace()
        self.sockets = SocketMode(self.workspace, ack_seconds)
        self._api = WebApi(
            self.workspace, self.sockets, rate_limits=rate_limits, on_post=self._echo
        )
        self.messages = self.workspace.messages
        self.ephemerals = self.workspace.ephemerals
        self.violations = self.workspace.violations
        # Both hold method names, in order.
        self.calls = self._api.calls
        self.rate_limited = self._api.rate_limited
        self._payloads = {}
        self._deliveries = []

    async def __aenter__(self):
        self._runner, self.sockets.address = await loopback.serve(
            [
                web.route("*", "/api/{method}", self._api.handle),
                web.get("/link", self.sockets.handle),
            ]
        )
        self.env = {
            "SLACK_BOT_TOKEN": BOT_TOKEN,
            "SLACK_APP_TOKEN": APP_TOKEN,
            "SLACK_API_URL": f"http://{self.sockets.address}/api/",
        }
        return self

    async def __aexit__(self, *_):
        for delivery in self._deliveries:
            delivery.cancel()
        await asyncio.gather(*self._deliveries, return_exceptions=True)
        await self.sockets.disconnect(None)
        await self._runner.cleanup()

    # What people do

    async def mention(self, text, user="U1", channel="C1", thread_ts=None, *, team=TEAM, wait=True):
        """Returns the ts, after the ack unless `wait` is false. A direct message needs no @."""
        event = {"user": user, "team": team, "channel": channel, "ts": self.workspace.new_ts()}
        event["event_ts"] = event["ts"]
        if thread_ts:
            event["thread_ts"] = thread_ts
        if team != TEAM:
            event["user_team"] = team
        if self.workspace.channel(channel).get("is_im"):
            home = self.workspace.app_home
            assert home["messages_tab_enabled"] and not home["messages_tab_read_only_enabled"]
            event |= {"type": "message", "channel_type": "im", "text": markup.encode(text)}
        else:
            event |= {"type": "app_mention", "text": markup.encode(f"<@{BOT_USER}> {text}")}
        subscription = "message.im" if event["type"] == "message" else "app_mention"
        assert subscription in self.workspace.events, f"The manifest lacks {subscription}"
        self.workspace.require(_EVENT_SCOPES[subscription])
        self.workspace.said[event["ts"]] = event
        self._payloads[event["ts"]] = payload = self._callback(event)
        await self._deliver(payload, wait=wait)
        return event["ts"]

    async def redeliver(self, ts):
        """Sends the same event again, as Slack does when an ack is lost."""
        await self._deliver(self._payloads[ts], attempt=1)

    async def edit(self, ts, text):
        """Edits a mention in a channel, which Slack announces as a new event."""
        event = self.workspace.said[ts]
        edited = {"user": event["user"], "ts": self.workspace.new_ts()}
        text = markup.encode(f"<@{BOT_USER}> {text}")
        await self.send_event(event | {"text": text, "edited": edited, "event_ts": edited["ts"]})

    async def send_event(self, event):
        """Delivers any event exactly as given, and returns after the ack."""
        await self._deliver(self._callback(event))

    async def click(self, message, label, user="U2", *, team=TEAM, stale=False):
        """Returns after the ack. `stale` clicks on a screen that has missed the latest edits."""
        assert self.workspace.settings["interactivity"]["is_enabled"]
        found = [
            (version, button)
            for version in (message.versions if stale else [message.shown])
            for button in version.buttons
            if button["text"]["text"] == label
        ]
        assert found, f"No button {label!r} on {message}"
        version, button = found[-1]
        thread = {"thread_ts": message.thread_ts} if message.thread_ts else {}
        place = {"channel_id": message.channel, "message_ts": message.ts, **thread}
        payload = {
            "type": "block_actions",
            "api_app_id": "A1",
            "team": {"id": TEAM, "domain": "example"},
            "user": {"id": user, "team_id": team},
            "channel": {"id": message.channel},
            "container": {"type": "message", "is_ephemeral": bool(message.user), **place},
            "actions": [{**button, "block_id": "b1", "action_ts": self.workspace.new_ts()}],
        }
        if not message.user:
            author = {"user": BOT_USER, "bot_id": BOT_ID}
            payload["message"] = {"ts": message.ts, "blocks": version.blocks, **author, **thread}
        await self.sockets.send_once("interactive", payload)

    # What people see

    def replies(self, thread_ts):
        return [message for message in self.messages if message.thread_ts == thread_ts]

    async def wait_for(self, thread_ts, wanted, timeout=30):
        """Returns the first reply that now holds the substring, or satisfies the predicate."""
        matches = wanted if callable(wanted) else lambda message: wanted in message.text

        def describe():
            thread = "".join(f"\n--- {m.ts}\n{m.text}" for m in self.replies(thread_ts))
            return f"{wanted!r}. Violations: {self.violations}. The thread:{thread or ' empty'}"

        return await loopback.until(
            lambda: next(filter(matches, self.replies(thread_ts)), None), timeout, describe
        )

    async def wait_until(self, condition, timeout=30):
        """Returns the first true value of `condition()`, which may be async."""
        return await loopback.until(
            condition,
            timeout,
            lambda: (
                f"{condition}. Violations: {self.violations}. "
                f"Messages: {self.messages}. Ephemerals: {self.ephemerals}"
            ),
        )

    async def connected(self, timeout=30):
        await loopback.until(lambda: self.sockets.live, timeout, lambda: "a connection")

    async def disconnected(self, timeout=30):
        """After killing the bot, wait for this before waiting for its successor."""
        await loopback.until(lambda: not self.sockets.live, timeout, lambda: "a disconnection")

    # What goes wrong

    def fail_next(self, method, status=500, *, error=None, retry_after=1, drop=False, hang=False):
        """The next call gets an HTTP `status` or Slack's `error`, or hangs. With `drop` it takes
        effect, and the connection breaks before the answer."""
        self._api.faults[method].append(Fault(status, error, retry_after, drop, hang))

    async def disconnect(self, reason="refresh_requested"):
        """Asks the client to reconnect. With no reason, cuts the connection without a word."""
        await self.sockets.disconnect(reason)

    def _callback(self, event):
        channel = self.workspace.channels.get(str(event.get("channel")), {})
        return {
            "type": "event_callback",
            "team_id": TEAM,
            "api_app_id": "A1",
            "event_id": f"Ev{uuid.uuid4().hex[:10].upper()}",
            "event_time": int(time.time()),
            "authorizations": [{"team_id": TEAM, "user_id": BOT_USER, "is_bot": True}],
            "is_ext_shared_channel": channel.get("is_ext_shared", False),
            "event": event,
        }

    def _start_delivery(self, payload, attempt=0):
        self._deliveries.append(asyncio.create_task(self.sockets.send_event(payload, attempt)))
        return self._deliveries[-1]

    async def _deliver(self, payload, *, attempt=0, wait=True):
        delivery = self._start_delivery(payload, attempt)
        if wait:
            await loopback.until(delivery.done, 60, lambda: f"the ack of {payload['event']}")
            delivery.result()

    def _echo(self, message):
        """The bot hears its own direct messages."""
        if self.workspace.channels[message.channel].get("is_im"):
            event = {"type": "message", "channel_type": "im", "user": BOT_USER, "bot_id": BOT_ID}
            event |= {"channel": message.channel, "ts": message.ts, "text": message.shown.summary}
            self._start_delivery(self._callback(event))
