"""A server at a URL, by streamable HTTP or the older SSE.

The SDK hides the HTTP status of a refusal, and reads JSON of any size, so each answer is watched.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client

from agent.sources.common.http import basic_auth, request_headers, tls_context
from agent.sources.mcp.failures import Declined, End, Lost, McpFailure, label_of
from agent.sources.mcp.settings import McpSettings
from memory.capped_http import MAX_BYTES, TOO_LARGE

CHECK_URL = "Check url, with its path (often /mcp, or /sse with transport: sse)."


@asynccontextmanager
async def http_streams(settings: McpSettings, end: End) -> AsyncIterator[tuple[Any, Any]]:
    client = await asyncio.to_thread(_Watch(settings, end).client)
    # `_Capped` limits the size of events too.
    streams = (
        sse_client(settings.url, httpx_client_factory=lambda **_: client, max_sse_event_size=None)  # type: ignore[arg-type]
        if settings.transport == "sse"
        else streamable_http_client(settings.url, http_client=client, max_sse_event_size=None)
    )
    try:
        async with streams as both:
            yield both
    finally:
        await client.aclose()


def unreachable(settings: McpSettings, error: BaseException) -> McpFailure:
    reason = f"cannot reach {label_of(settings)}: {str(error) or 'the connection was lost'}"
    if "CERTIFICATE_VERIFY_FAILED" in reason:
        return McpFailure(reason, "Set ca_file to the CA of its certificate.")
    return Lost(reason, "Check the url, and that the server runs.")


class _Watch:
    def __init__(self, settings: McpSettings, end: End) -> None:
        self._settings = settings
        self._label = label_of(settings)
        self._end = end

    def client(self) -> httpx2.AsyncClient:
        """It reads files."""
        settings = self._settings
        return httpx2.AsyncClient(
            auth=basic_auth(settings.username, settings.password),
            verify=tls_context(settings),
            # A proxy that packs a stream of events also holds them back.
            headers={"Accept-Encoding": "identity", **request_headers(settings)},
            timeout=None,
            event_hooks={"request": [self._sign], "response": [self._inspect]},
        )

    async def _sign(self, request: httpx2.Request) -> None:
        if self._settings.token_file:
            request.headers.update(await asyncio.to_thread(request_headers, self._settings))

    async def _inspect(self, response: httpx2.Response) -> None:
        response.stream = _Capped(response, self._label, self._end)
        # Streamable HTTP does without its GET stream, which many servers refuse or cut.
        is_vital = response.request.method == "POST" or self._settings.transport == "sse"
        if is_vital and response.is_error and (refusal := await self._refusal(response)):
            self._end(refusal)

    async def _refusal(self, response: httpx2.Response) -> McpFailure | None:
        status = response.status_code
        said = f"{self._label} answered HTTP {status}"
        if status in (401, 403):
            fix = "Check its token, or username and password."
            return McpFailure(f"{said}: the credentials were refused", fix)
        has_session = MCP_SESSION_ID in response.request.headers
        if status in (400, 404) and has_session:
            return Lost(f"{self._label} has forgotten the session")
        # Since revision 2026-07-28 an ordinary error has such a status. The SDK passes it on.
        is_json = response.headers.get("content-type", "").startswith("application/json")
        may_be_ordinary = status in (400, 404, 500) and self._settings.transport == "http"
        if may_be_ordinary and is_json and not has_session and b"jsonrpc" in await response.aread():
            return None
        return Lost(said) if status == 429 or status >= 500 else Declined(said, CHECK_URL)


class _Capped(httpx2.AsyncByteStream):
    """The body, unpacked. It breaks off at a message that is too large."""

    def __init__(self, response: httpx2.Response, label: str, end: End) -> None:
        packing = {"Content-Encoding": response.headers.pop("Content-Encoding", "identity")}
        self._packed = httpx2.Response(200, headers=packing, stream=response.stream)
        self._holds_events = "event-stream" in response.headers.get("content-type", "")
        self._label = label
        self._end = end

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._packed.aiter_bytes():
            size += len(chunk)
            if size > MAX_BYTES:
                self._end(McpFailure(f"{self._label} {TOO_LARGE}"))
                raise httpx2.ReadError(TOO_LARGE)
            if self._holds_events and (b"\n\n" in chunk or b"\n\r\n" in chunk):
                size = 0
            yield chunk

    async def aclose(self) -> None:
        await self._packed.aclose()
