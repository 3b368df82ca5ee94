"""HTTP mode: signed requests to the bot's port, the deadline for an answer, and redelivery."""

import asyncio
import hmac
import json
import time
import uuid
from urllib.parse import urlencode

import aiohttp

from tests.emulators.slack.socket_mode import RETRY_DELAYS, NotAcknowledged
from tests.emulators.slack.workspace import SIGNING_SECRET


def signed(body, *, secret=SIGNING_SECRET, age_seconds=0):
    """The headers that vouch for these bytes."""
    timestamp = str(int(time.time() - age_seconds))
    digest = hmac.new(secret.encode(), f"v0:{timestamp}:".encode() + body, "sha256").hexdigest()
    return {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": f"v0={digest}"}


class HttpMode:
    def __init__(self, workspace, ack_seconds, port):
        self.url = f"http://127.0.0.1:{port}/slack/events"
        self.ack_seconds = ack_seconds
        self._workspace = workspace

    async def is_up(self):
        """Whether the bot passes the URL challenge."""
        challenge = uuid.uuid4().hex
        body = json.dumps({"type": "url_verification", "token": "t", "challenge": challenge})
        try:
            status, answer = await self._post(body, "application/json", {})
        except (aiohttp.ClientError, TimeoutError):
            return False
        return status == 200 and challenge in answer

    async def send_event(self, payload, attempt=0):
        """Waits for the port to open, and sends until answered with 200, four times at most."""
        body = json.dumps(payload)
        for retry, delay in enumerate((0, *RETRY_DELAYS), attempt):
            await asyncio.sleep(delay)
            headers = {"X-Slack-Retry-Num": str(retry), "X-Slack-Retry-Reason": "http_error"}
            while True:
                try:
                    if await self._send(body, "application/json", headers if retry else {}):
                        return
                    break
                except aiohttp.ClientConnectorError:
                    # Slack's retries span minutes, which is long enough for a restart.
                    await asyncio.sleep(0.01)
        raise NotAcknowledged(f"Slack gave up on {payload['event']}")

    async def send_once(self, kind, payload):
        body = urlencode({"payload": json.dumps(payload)})
        try:
            if await self._send(body, "application/x-www-form-urlencoded", {}):
                return
        except aiohttp.ClientConnectorError:
            raise NotAcknowledged(f"The port is closed, so the {kind} payload is lost") from None
        raise NotAcknowledged(f"The {kind} payload was not acknowledged, and is lost")

    async def _send(self, body, content_type, headers):
        try:
            status, _ = await self._post(body, content_type, headers)
        except TimeoutError:
            self._workspace.violations.append(f"http: no answer within {self.ack_seconds} s")
            return False
        except aiohttp.ClientConnectorError:
            raise
        except aiohttp.ClientError:
            return False
        if status != 200:
            self._workspace.violations.append(f"http: answered with {status}")
        return status == 200

    async def _post(self, text, content_type, headers):
        body = text.encode()
        headers = {"Content-Type": content_type, **signed(body), **headers}
        async with (
            asyncio.timeout(self.ack_seconds),
            aiohttp.request("POST", self.url, data=body, headers=headers) as response,
        ):
            return response.status, await response.text()
