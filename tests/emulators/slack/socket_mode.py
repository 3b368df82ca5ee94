"""Socket Mode: connections, envelopes, the acknowledgement deadline and redelivery."""

import asyncio
import uuid

from aiohttp import WSMsgType, web

# Slack waits 0 s, 1 min and 5 min.
RETRY_DELAYS = (0, 0.1, 0.5)


class NotAcknowledged(AssertionError):
    pass


class SocketMode:
    def __init__(self, workspace, ack_seconds):
        self.address = None
        self.tickets = set()
        # Each open socket, with its transport.
        self.live = {}
        self.opened = 0
        self.envelopes = []
        # So many of the next handshakes fail, using up their URL.
        self.refusals = 0
        self._workspace = workspace
        self.ack_seconds = ack_seconds
        self._waiting = {}

    async def is_up(self):
        return bool(self.live)

    def new_url(self):
        ticket = uuid.uuid4().hex
        self.tickets.add(ticket)
        return f"ws://{self.address}/link?ticket={ticket}"

    async def handle(self, request):
        ticket = request.query.get("ticket")
        if ticket not in self.tickets or not self._workspace.settings["socket_mode_enabled"]:
            raise web.HTTPUnauthorized
        self.tickets.remove(ticket)
        if self.refusals:
            self.refusals -= 1
            raise web.HTTPServiceUnavailable
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self.live[socket] = request.transport
        self.opened += 1
        try:
            await socket.send_json({"type": "hello", "num_connections": len(self.live)})
            async for frame in socket:
                if frame.type == WSMsgType.TEXT:
                    self._acknowledge(frame.json())
        finally:
            self.live.pop(socket, None)
            for receiver, acked in self._waiting.values():
                if receiver is socket and not acked.done():
                    acked.set_result(False)
        return socket

    def _acknowledge(self, frame):
        if frame.get("envelope_id") not in self._waiting:
            self._workspace.violations.append(f"an acknowledgement of nothing: {frame}")
            return
        _, acked = self._waiting[frame["envelope_id"]]
        if not acked.done():
            acked.set_result(True)

    async def send_event(self, payload, attempt=0):
        """Waits for a connection, and sends until acknowledged, four times at most."""
        for retry, delay in enumerate((0, *RETRY_DELAYS), attempt):
            await asyncio.sleep(delay)
            while not self.live:
                await asyncio.sleep(0.01)
            reason = "timeout" if retry else ""
            if await self._send("events_api", payload, retry_attempt=retry, retry_reason=reason):
                return
        raise NotAcknowledged(f"Slack gave up on {payload['event']}")

    async def send_once(self, kind, payload):
        if not self.live:
            raise NotAcknowledged(f"No socket is open, so the {kind} payload is lost")
        if not await self._send(kind, payload):
            raise NotAcknowledged(f"The {kind} payload was not acknowledged, and is lost")

    async def _send(self, kind, payload, **retry):
        # Each payload goes to just one of the connections.
        socket = list(self.live)[len(self.envelopes) % len(self.live)]
        envelope = {
            "envelope_id": str(uuid.uuid4()),
            "type": kind,
            "payload": payload,
            "accepts_response_payload": False,
            **retry,
        }
        self.envelopes.append(envelope)
        acked = asyncio.get_running_loop().create_future()
        self._waiting[envelope["envelope_id"]] = socket, acked
        try:
            await socket.send_json(envelope)
            return await asyncio.wait_for(acked, self.ack_seconds)
        except ConnectionError:
            self.live.pop(socket, None)
        except TimeoutError:
            self._workspace.violations.append(f"{kind}: no ack within {self.ack_seconds} s")
        return False

    async def disconnect(self, reason):
        closing, self.live = self.live, {}
        for socket, transport in closing.items():
            if reason:
                await socket.send_json({"type": "disconnect", "reason": reason})
            else:
                transport.abort()
