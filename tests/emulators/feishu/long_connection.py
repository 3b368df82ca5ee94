"""The long connection: its endpoint, the handshake, and frames in both directions."""

import asyncio
import base64
import json
import random
import uuid

from aiohttp import WSMsgType, web

from tests.emulators.feishu.delivery import Link
from tests.emulators.feishu.frames import CONTROL, DATA, Frame

SERVICE = 33554678
CLIENT_CONFIG = {
    "ReconnectCount": -1,
    "ReconnectInterval": 120,
    "ReconnectNonce": 30,
    "PingInterval": 90,
}


class LongConnection(Link):
    def __init__(self, tenant, ack_seconds):
        super().__init__(tenant, ack_seconds)
        self.address = None
        # Each open socket, with its transport.
        self.live = {}
        self.opened = self.pings = 0
        # Every URL handed out.
        self.urls = []
        # So many of the next handshakes fail, using up their URL.
        self.refusals = 0
        # Larger payloads are split, and the parts sent out of order.
        self.frame_bytes = 4096
        # "card" is the other type that clicks are reported to arrive under.
        self.click_frame_type = "event"
        self._tickets = set()
        self._silenced = {}
        self._waiting = {}
        self._random = random.Random(0)

    def endpoint(self):
        self._tickets.add(ticket := uuid.uuid4().hex)
        query = f"device_id={len(self.urls) + 1}&service_id={SERVICE}&ticket={ticket}"
        self.urls.append(f"ws://{self.address}/ws/v2?{query}")
        return {"URL": self.urls[-1], "ClientConfig": CLIENT_CONFIG}

    async def handle(self, request):
        ticket = request.query.get("ticket")
        valid = ticket in self._tickets and not self.refusals
        self._tickets.discard(ticket)
        if not valid:
            self.refusals = max(self.refusals - 1, 0)
            headers = {"Handshake-Status": "403", "Handshake-Msg": "forbidden"}
            return web.Response(status=403, headers=headers)
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        self.live[socket] = request.transport
        self.opened += 1
        try:
            async for message in socket:
                if socket not in self._silenced:
                    await self._receive(socket, message)
        except ConnectionError:
            pass
        finally:
            self.live.pop(socket, None)
            self._silenced.pop(socket, None)
            for receiver, answered in self._waiting.values():
                if receiver is socket and not answered.done():
                    answered.set_result(None)
        return socket

    async def reachable(self):
        return bool(self.live)

    async def exchange(self, payload):
        # Each payload goes to just one of the connections.
        socket = self._random.choice(list(self.live))
        message_id = str(uuid.uuid4())
        answered = asyncio.get_running_loop().create_future()
        self._waiting[message_id] = socket, answered
        try:
            for frame in self._frames(payload, message_id):
                await socket.send_bytes(frame.encode())
        except ConnectionError:
            self.live.pop(socket, None)
            return None
        return await answered

    async def disconnect(self, reason):
        closing, self.live = self.live, {}
        for socket, transport in closing.items():
            if reason == "silence":
                self._silenced[socket] = transport
            elif reason:
                await socket.close(message=reason.encode())
            else:
                transport.abort()

    def _frames(self, payload, message_id):
        body = json.dumps(payload, ensure_ascii=False).encode()
        parts = [body[at : at + self.frame_bytes] for at in range(0, len(body), self.frame_bytes)]
        is_click = payload.get("header", {}).get("event_type") == "card.action.trigger"
        headers = {
            "type": self.click_frame_type if is_click else "event",
            "message_id": message_id,
            "trace_id": uuid.uuid4().hex,
            "sum": str(len(parts)),
        }
        log_id = self._random.getrandbits(64)
        frames = [
            Frame(len(self.sent), log_id, SERVICE, DATA, headers | {"seq": str(seq)}, part)
            for seq, part in enumerate(parts)
        ]
        self._random.shuffle(frames)
        return frames

    async def _receive(self, socket, message):
        if message.type == WSMsgType.PING:
            await socket.pong(message.data)
        elif message.type in (WSMsgType.BINARY, WSMsgType.TEXT):
            try:
                await self._read(socket, Frame.decode(message.data))
            except (ValueError, KeyError, TypeError) as error:
                self._tenant.violations.append(f"a bad frame: {error!r}")

    async def _read(self, socket, frame):
        if frame.service != SERVICE:
            raise ValueError(f"service {frame.service}")
        if frame.method == CONTROL and frame.headers["type"] == "ping":
            self.pings += 1
            config = json.dumps(CLIENT_CONFIG).encode()
            await socket.send_bytes(
                Frame(0, 0, SERVICE, CONTROL, {"type": "pong"}, config).encode()
            )
            return
        _, answered = self._waiting[frame.headers["message_id"]]
        ack = json.loads(frame.payload)
        answer = json.loads(base64.b64decode(ack["data"], validate=True)) if "data" in ack else {}
        if not answered.done():
            answered.set_result(answer if ack["code"] == 200 else None)
