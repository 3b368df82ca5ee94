"""Deadlines and redelivery, which are the same over a long connection and over HTTP."""

import asyncio
import time
import uuid

from tests.emulators.feishu.tenant import APP_ID, TENANT, VERIFICATION_TOKEN

# Feishu waits 15 s, 5 min, 1 h and 6 h.
RETRY_DELAYS = (0.05, 0.1, 0.2, 0.5)


class NotAcknowledged(AssertionError):
    pass


def envelope(event_type, event):
    # Events count milliseconds, and callbacks microseconds.
    per_second = 10**6 if event_type.startswith("card.") else 10**3
    header = {
        "event_id": uuid.uuid4().hex,
        "event_type": event_type,
        "create_time": str(int(time.time() * per_second)),
        "token": VERIFICATION_TOKEN,
        "app_id": APP_ID,
        "tenant_key": TENANT,
    }
    return {"schema": "2.0", "header": header, "event": event}


class Link:
    """A subclass has `reachable()`, and `exchange(payload)`, which gives the bot's answer, or None
    if there is no acknowledgement."""

    def __init__(self, tenant, ack_seconds):
        self.ack_seconds = ack_seconds
        # Every payload sent, repeats included.
        self.sent = []
        self._tenant = tenant

    async def send_event(self, payload):
        """Waits for the bot to be reachable, and sends until acknowledged, five times at most."""
        for delay in (0, *RETRY_DELAYS):
            await asyncio.sleep(delay)
            while not await self.reachable():
                await asyncio.sleep(0.01)
            if await self._attempt(payload) is not None:
                return
        raise NotAcknowledged(f"Feishu gave up on {payload}")

    async def send_once(self, payload):
        answer = await self._attempt(payload) if await self.reachable() else None
        if answer is None:
            raise NotAcknowledged("The click was not answered, and is lost")
        return answer

    async def _attempt(self, payload):
        self.sent.append(payload)
        try:
            async with asyncio.timeout(self.ack_seconds):
                return await self.exchange(payload)
        except TimeoutError:
            kind = payload.get("header", {}).get("event_type")
            self._tenant.violations.append(f"{kind}: no answer within {self.ack_seconds} s")
            return None
