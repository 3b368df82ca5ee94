"""JSON over HTTP, with a source's credentials, CA, timeout, retries and a cap on size."""

import asyncio
import json
import re
import ssl
from collections.abc import Mapping
from typing import Any

import httpx
import stamina

from agent.sources.protocols import SourceError
from agent.sources.source import Check
from config.sources import HttpSourceSettings
from memory.capped_http import BadAnswer, capping_hooks
from memory.redaction import Redactor
from memory.tls import default_tls

_WORTH_RETRYING = (429, 502, 503, 504)
_MOST_CONNECTIONS = 8
_LONGEST_EXCERPT = 2000


class HttpError(SourceError):
    """`status` is None if nothing came back. `fix` is for `watchmate doctor`."""

    def __init__(
        self, message: str, fix: str = "", status: int | None = None, body: str = ""
    ) -> None:
        super().__init__(message)
        self.fix = fix
        self.status = status
        self.body = body


class _Transient(HttpError):
    pass


class HttpApi:
    def __init__(
        self, product: str, settings: HttpSourceSettings, redactor: Redactor | None = None
    ) -> None:
        # Without any password that the address may hold.
        self.url = re.sub(r"^(https?://)[^/]*@", r"\1", settings.url).rstrip("/")
        self.label = f"{product} at {self.url}"
        self._settings = settings
        self._redactor = redactor
        self._client: httpx.AsyncClient | None = None
        self._opening = asyncio.Lock()
        # A request's timeout starts when it gets its turn.
        self._turns = asyncio.Semaphore(_MOST_CONNECTIONS)

    async def read(self, method: str, path: str, **request: Any) -> Any:
        """For a request that changes nothing, and so is retried. Takes httpx's arguments."""
        return await self._decoded(await self.read_bytes(method, path, **request))

    async def read_bytes(self, method: str, path: str, **request: Any) -> bytes:
        """The same, for an answer that is decoded in a worker."""
        attempts = stamina.retry_context(
            on=_Transient, attempts=self._settings.retries + 1, wait_max=2, wait_jitter=0.2
        )
        async for attempt in attempts:
            with attempt:
                body = await self._send(method, path, request)
        return body

    async def send_once(self, method: str, path: str, **request: Any) -> Any:
        return await self._decoded(await self._send(method, path, request))

    async def _send(self, method: str, path: str, request: Mapping[str, Any]) -> bytes:
        seconds = self._settings.timeout_seconds
        try:
            async with self._turns, asyncio.timeout(seconds):
                status, body = await self._exchange(method, path, request)
        except TimeoutError:
            fix = "Check the url and the network, or raise timeout_seconds."
            raise HttpError(f"{self.label} did not answer within {seconds:g} s", fix) from None
        except BadAnswer as error:
            raise HttpError(f"{self.label} {error}") from None
        except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError) as error:
            reason = f"cannot reach {self.label}: {str(error) or 'the connection was lost'}"
            if "CERTIFICATE_VERIFY_FAILED" in reason:
                raise HttpError(reason, "Set ca_file to the CA of its certificate.") from None
            raise _Transient(reason, "Check the url, and that the server runs.") from None
        if not 200 <= status < 300:
            raise self._refusal(status, body.decode(errors="replace"))
        return body

    async def _decoded(self, body: bytes) -> Any:
        try:
            return await asyncio.to_thread(json.loads, body) if body.strip() else None
        except ValueError:
            fix = "Point url at the API itself, not at a login page or a dashboard."
            raise HttpError(f"{self.label} did not answer in JSON", fix, 200) from None

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()

    async def _exchange(
        self, method: str, path: str, request: Mapping[str, Any]
    ) -> tuple[int, bytes]:
        async with self._opening:
            # The first client imports its transport and loads certificates.
            self._client = self._client or await asyncio.to_thread(self._open)
        headers = {**await asyncio.to_thread(self._headers), **request.get("headers", {})}
        response = await self._client.request(method, path, **{**request, "headers": headers})
        return response.status_code, response.content

    def _open(self) -> httpx.AsyncClient:
        settings, auth = self._settings, None
        if settings.username is not None:
            password = settings.password.get_secret_value() if settings.password else ""
            auth = (settings.username, password)
        return httpx.AsyncClient(
            base_url=settings.url,
            auth=auth,
            verify=tls_context(settings),
            timeout=None,
            event_hooks=capping_hooks(),
        )

    def _headers(self) -> dict[str, str]:
        return request_headers(self._settings)

    def _refusal(self, status: int, body: str) -> HttpError:
        said = f"{self.label} answered HTTP {status}"
        if status in (401, 403):
            fix = "Check its token, or username and password, and what they may read."
            return HttpError(f"{said}: the credentials were refused", fix, status, body)
        detail = "" if body.lstrip().startswith("<") else self._excerpt(body)
        fix = "Check the url, with its path." if status == 404 or 300 <= status < 400 else ""
        kind = _Transient if status in _WORTH_RETRYING else HttpError
        return kind(f"{said}: {detail}" if detail else said, fix, status, body)

    def _excerpt(self, body: str) -> str:
        """One line, cut between words, so that a secret in it is whole or absent."""
        start = body[: 10 * _LONGEST_EXCERPT]
        line = " ".join((self._redactor.redact(start) if self._redactor else start).split())
        if len(line) <= _LONGEST_EXCERPT and start == body:
            return line
        return line[:_LONGEST_EXCERPT].rpartition(" ")[0] + "…"


def tls_context(settings: HttpSourceSettings) -> ssl.SSLContext:
    """It reads files."""
    if not (settings.ca_file or settings.cert_file):
        return default_tls()
    setting = "ca_file"
    try:
        own = settings.ca_file
        context = ssl.create_default_context(cafile=own) if own else httpx.create_ssl_context()
        setting = "cert_file"
        if settings.cert_file:
            # With no password given, OpenSSL would ask for one at the terminal.
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
    except OSError as error:
        reason = f"cannot use {setting} {getattr(settings, setting)}: {error.strerror or error}"
        raise HttpError(reason, f"Point {setting} at a readable PEM file.") from None
    return context


def request_headers(settings: HttpSourceSettings) -> dict[str, str]:
    """It may read a file."""
    headers = {name: value.get_secret_value() for name, value in settings.headers.items()}
    token = settings.token.get_secret_value() if settings.token else None
    if settings.token_file:
        try:
            token = settings.token_file.read_text("utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise HttpError(f"cannot read token_file: {error}", "Check token_file.") from None
    if token:
        headers["Authorization"] = f"Bearer {token.strip()}"
    if not all(value.isascii() and value.isprintable() for value in headers.values()):
        raise HttpError("a token or header is not one line of ASCII", "Copy it again.")
    return headers


def failed_check(name: str, error: SourceError) -> Check:
    return Check(name, "failed", str(error), error.fix if isinstance(error, HttpError) else "")
