"""HTTP mode: encrypted, signed requests to a port on loopback."""

import asyncio
import base64
import hashlib
import json
import os
import time
import uuid

import aiohttp
from Crypto.Cipher import AES
from Crypto.Util.Padding import pad

from tests.emulators.feishu.delivery import Link
from tests.emulators.feishu.tenant import ENCRYPT_KEY, VERIFICATION_TOKEN


def encrypted(payload, key=ENCRYPT_KEY):
    iv = os.urandom(16)
    cipher = AES.new(hashlib.sha256(key.encode()).digest(), AES.MODE_CBC, iv)
    secret = cipher.encrypt(pad(json.dumps(payload, ensure_ascii=False).encode(), 16))
    return json.dumps({"encrypt": base64.b64encode(iv + secret).decode()}).encode()


def signature_headers(body, key=ENCRYPT_KEY, timestamp=None):
    timestamp = str(int(time.time()) if timestamp is None else timestamp)
    nonce = uuid.uuid4().hex
    return {
        "X-Lark-Request-Timestamp": timestamp,
        "X-Lark-Request-Nonce": nonce,
        "X-Lark-Signature": hashlib.sha256(f"{timestamp}{nonce}{key}".encode() + body).hexdigest(),
    }


class HttpMode(Link):
    def __init__(self, tenant, ack_seconds, port):
        super().__init__(tenant, ack_seconds)
        self.port = port

    async def post(self, body, headers):
        """Returns the status and the body of the answer."""
        url = f"http://127.0.0.1:{self.port}/feishu/events"
        headers = {"Content-Type": "application/json; charset=utf-8", **headers}
        async with aiohttp.request("POST", url, data=body, headers=headers) as response:
            return response.status, await response.read()

    async def challenge(self):
        """Whether the console would accept the address. It does not sign this request."""
        asked = {"challenge": uuid.uuid4().hex}
        payload = {"type": "url_verification", "token": VERIFICATION_TOKEN, **asked}
        try:
            status, body = await self.post(encrypted(payload), {})
        except aiohttp.ClientError:
            return False
        return status == 200 and json.loads(body) == asked

    async def reachable(self):
        try:
            _, writer = await asyncio.open_connection("127.0.0.1", self.port)
        except OSError:
            return False
        writer.close()
        return True

    async def exchange(self, payload):
        body = encrypted(payload)
        try:
            status, answer = await self.post(body, signature_headers(body))
        except aiohttp.ClientError:
            return None
        return json.loads(answer or "{}") if status == 200 else None
