"""JSON over HTTP, with a source's credentials, CA, timeout, retries and a cap on size."""

import asyncio
import json
import re
import ssl
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

import httpx
import stamina
from pydantic import SecretStr, TypeAdapter, ValidationError

from agent.sources.protocols import SourceError
from config.sources import HttpSourceSettings
from memory.capped_http import TOO_LARGE, BadAnswer, capping_hooks
from memory.redaction import Redactor
from memory.tls import default_tls

AnswerT = TypeVar("AnswerT")
SettingsT = TypeVar("SettingsT", bound=HttpSourceSettings)

_WORTH_RETRYING = (429, 502, 503, 504)
_MOST_CONNECTIONS = 8
_LONGEST_EXCERPT = 2000


class HttpError(SourceError):
    """`status` is None if nothing came back."""

    def __init__(
        self, message: str, fix: str = "", status: int | None = None, body: str = ""
    ) -> None:
        super().__init__(message, fix)
        self.status = status
        self.body = body


class Transient(HttpError):
    """A read that fails so is tried again."""


class TooLarge(HttpError):
    """The answer went past the cap on size, so asking for less may work."""


class HttpApi:
    def __init__(self, product: str, settings: HttpSourceSettings, redactor: Redactor) -> None:
        # Without any password that the address may hold.
        self.url = re.sub(r"^(https?://)[^/]*@", r"\1", settings.url).rstrip("/")
        self.label = f"{product} at {self.url}"
        self._product = product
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
        return await retrying(lambda: self._send(method, path, request), self._settings.retries)

    async def send_once(self, method: str, path: str, **request: Any) -> Any:
        return await self._decoded(await self._send(method, path, request))

    async def shaped(self, answer: Any, shape: type[AnswerT], fix: str) -> AnswerT:
        try:
            return await asyncio.to_thread(TypeAdapter(shape).validate_python, answer)
        except ValidationError:
            raise HttpError(f"{self.label} did not answer as {self._product} does", fix) from None

    async def _send(self, method: str, path: str, request: Mapping[str, Any]) -> bytes:
        seconds = self._settings.timeout_seconds
        try:
            async with self._turns, asyncio.timeout(seconds):
                status, body = await self._exchange(method, path, request)
        except TimeoutError:
            fix = "Check the url and the network, or raise timeout_seconds."
            raise HttpError(f"{self.label} did not answer within {seconds:g} s", fix) from None
        except BadAnswer as error:
            kind = TooLarge if str(error) == TOO_LARGE else HttpError
            raise kind(f"{self.label} {error}") from None
        except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError) as error:
            reason = f"cannot reach {self.label}: {str(error) or 'the connection was lost'}"
            if "CERTIFICATE_VERIFY_FAILED" in reason:
                raise HttpError(reason, "Set ca_file to the CA of its certificate.") from None
            raise Transient(reason, "Check the url, and that the server runs.") from None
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
        headers = {
            **await asyncio.to_thread(request_headers, self._settings),
            **request.get("headers", {}),
        }
        response = await self._client.request(method, path, **{**request, "headers": headers})
        return response.status_code, response.content

    def _open(self) -> httpx.AsyncClient:
        settings = self._settings
        return httpx.AsyncClient(
            base_url=settings.url,
            auth=basic_auth(settings.username, settings.password),
            verify=tls_context(settings),
            timeout=None,
            event_hooks=capping_hooks(),
        )

    def _refusal(self, status: int, body: str) -> HttpError:
        said = f"{self.label} answered HTTP {status}"
        if status in (401, 403):
            fix = "Check its token, or username and password, and what they may read."
            return HttpError(f"{said}: the credentials were refused", fix, status, body)
        detail = "" if body.lstrip().startswith("<") else self._excerpt(body)
        fix = "Check the url, with its path." if status == 404 or 300 <= status < 400 else ""
        kind = Transient if status in _WORTH_RETRYING else HttpError
        return kind(f"{said}: {detail}" if detail else said, fix, status, body)

    def _excerpt(self, body: str) -> str:
        """One line, cut between words, so that a secret in it is whole or absent."""
        start = body[: 10 * _LONGEST_EXCERPT]
        line = " ".join(self._redactor.redact(start).split())
        if len(line) <= _LONGEST_EXCERPT and start == body:
            return line
        return line[:_LONGEST_EXCERPT].rpartition(" ")[0] + "…"


async def retrying(read: Callable[[], Awaitable[AnswerT]], retries: int) -> AnswerT:
    attempts = stamina.retry_context(
        on=Transient, attempts=retries + 1, wait_max=2, wait_jitter=0.2
    )
    async for attempt in attempts:
        with attempt:
            answer = await read()
    return answer


def with_header(settings: SettingsT, name: str, value: str | None) -> SettingsT:
    headers = {**settings.headers, name: SecretStr(value)} if value else settings.headers
    return settings.model_copy(update={"headers": headers})


def basic_auth(username: str | None, password: SecretStr | None) -> tuple[str, str] | None:
    if username is None:
        return None
    return username, password.get_secret_value() if password else ""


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
