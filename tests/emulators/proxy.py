"""A company's forward proxy, which asks for a password and opens TLS with its own certificate.

The emulators speak plain HTTP, so an https:// address of theirs works through this proxy alone.
"""

import asyncio
import base64
import ssl
import subprocess
from contextlib import suppress
from urllib.parse import urlsplit

PASSWORD = "heron-4-meadow"
_AUTHORIZATION = base64.b64encode(f"bot:{PASSWORD}".encode())


class Proxy:
    """It reaches only the `allowed` loopback ports. `asked` lists the port of each request."""

    def __init__(self, folder, allowed):
        self.certificate, self._key = folder / "proxy.pem", folder / "proxy.key"
        self._allowed = allowed
        self._tasks = set()
        self.asked = []

    async def __aenter__(self):
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1"
        argv = [*request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
        files = ["-keyout", self._key, "-out", self.certificate]
        subprocess.run([*argv, *files], check=True, capture_output=True, timeout=60)
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(self.certificate, self._key)
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"http://bot:{PASSWORD}@127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept(self, reader, writer):
        task = asyncio.create_task(self._tunnel(reader, writer))
        task.add_done_callback(lambda _: writer.close())
        self._tasks.add(task)

    async def _tunnel(self, reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        method, target = head.decode().split()[:2]
        address = urlsplit(target if "://" in target else f"//{target}")
        self.asked.append(address.port)
        if _AUTHORIZATION not in head:
            return writer.write(_answer("407 Proxy Authentication Required"))
        if (method, address.hostname) != ("CONNECT", "127.0.0.1") or (
            address.port not in self._allowed
        ):
            return writer.write(_answer("403 Forbidden"))
        from_server, to_server = await asyncio.open_connection("127.0.0.1", address.port)
        try:
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            await writer.start_tls(self._tls)
            await asyncio.gather(_pipe(reader, to_server), _pipe(from_server, writer))
        finally:
            to_server.close()


def _answer(status):
    return f"HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode()


async def _pipe(reader, writer):
    with suppress(OSError):
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()
    writer.close()
