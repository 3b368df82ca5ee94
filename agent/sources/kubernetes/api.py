"""Requests to the API server, in plain JSON: bounded in time and size, and retried if reads.

The library's ApiClient sends a redirected write again, keeps one of several impersonated groups,
reads certificates on the event loop, and leaves the proxy out of an exec.
"""

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator, Awaitable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import aiohttp

from agent.sources.common.http import HttpError, Transient, retrying
from agent.sources.kubernetes.credentials import Access, Credentials
from agent.sources.kubernetes.objects import Json
from agent.sources.kubernetes.settings import KubernetesSettings
from memory.capped_http import MAX_BYTES, TOO_LARGE
from memory.phrases import shorten
from memory.redaction import Redactor

AnswerT = TypeVar("AnswerT")
Parameters = Mapping[str, str]

GROUPS = {
    **dict.fromkeys(("deployments", "statefulsets", "daemonsets"), "apps/v1"),
    **dict.fromkeys(("replicasets", "controllerrevisions"), "apps/v1"),
    **dict.fromkeys(("jobs", "cronjobs"), "batch/v1"),
    **dict.fromkeys(("ingresses", "ingressclasses", "networkpolicies"), "networking.k8s.io/v1"),
    "rollouts": "argoproj.io/v1alpha1",
    "horizontalpodautoscalers": "autoscaling/v2",
    "poddisruptionbudgets": "policy/v1",
    "storageclasses": "storage.k8s.io/v1",
    "selfsubjectaccessreviews": "authorization.k8s.io/v1",
}
PAGE_ITEMS = 250
MOST_ITEMS = 5000
# A server that cannot leave out the rest sends whole objects.
_ONLY_METADATA = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
_MOST_CONNECTIONS = 8
_RELOAD_SECONDS = 60
_WORTH_RETRYING = (401, 429, 500, 502, 503, 504)


class TooMany(HttpError):
    """A list went past its bound. `items` is its beginning."""

    def __init__(self, message: str, items: list[Json]) -> None:
        super().__init__(message, "Narrow it down with namespaces or selector.")
        self.items = items


def path_of(resource: str, namespace: str | None = None, *rest: str) -> str:
    root = f"/apis/{GROUPS[resource]}" if resource in GROUPS else "/api/v1"
    return "/".join([root, *(("namespaces", namespace) if namespace else ()), resource, *rest])


async def optional(read: Awaitable[AnswerT]) -> AnswerT | None:
    """For a read that only adds detail."""
    with suppress(HttpError):
        return await read
    return None


class KubernetesApi:
    def __init__(self, settings: KubernetesSettings, redactor: Redactor) -> None:
        self.label = "Kubernetes"
        self._settings = settings
        self._redactor = redactor
        self._credentials = Credentials(settings)
        self._access: Access | None = None
        self._loaded_at = 0.0
        self._loading = asyncio.Lock()
        self._session: aiohttp.ClientSession | None = None
        # A request's timeout starts when it gets its turn. Slow logs must not hold up the rest.
        self._turns = asyncio.Semaphore(_MOST_CONNECTIONS)
        self._log_turns = asyncio.Semaphore(_MOST_CONNECTIONS)

    async def access(self) -> Access:
        async with self._loading:
            if self._access is None or time.monotonic() > self._loaded_at + _RELOAD_SECONDS:
                self._access = await asyncio.to_thread(self._credentials.load)
                self._loaded_at = time.monotonic()
                self.label = f"Kubernetes at {re.sub('//[^/]*@', '//', self._access.url)}"
            return self._access

    async def get(self, path: str, query: Parameters | None = None) -> Json:
        return await retrying(lambda: self.send_once("GET", path, query), self._settings.retries)

    async def items(
        self, path: str, query: Parameters | None = None, *, only_metadata: bool = False
    ) -> list[Json]:
        found: list[Json] = []
        paging = {"limit": str(PAGE_ITEMS)}
        content = {"headers": [("Accept", _ONLY_METADATA)]} if only_metadata else {}
        while True:
            page = await retrying(
                lambda: self._json("GET", path, {**(query or {}), **paging}, content),
                self._settings.retries,
            )
            if "items" not in page:
                raise self._not_the_api()
            found += page["items"] or []
            if not (more := page["metadata"].get("continue")):
                return found
            if len(found) >= MOST_ITEMS:
                raise TooMany(f"{path} holds more than {MOST_ITEMS} objects", found)
            paging["continue"] = more

    async def log(self, path: str, query: Parameters) -> bytes | None:
        """None if the server has no log to give, which is not the same as an empty one."""

        async def read() -> bytes | None:
            async with self._log_turns:
                status, body = await self._exchange("GET", path, query, {})
            return None if status == 204 else body

        return await retrying(read, self._settings.retries)

    async def send_once(
        self,
        method: str,
        path: str,
        query: Parameters | None = None,
        body: Json | list[Json] | None = None,
    ) -> Json:
        """A list for a body is a JSON Patch."""
        kind = "application/json-patch+json" if isinstance(body, list) else "application/json"
        content = {} if body is None else {"data": aiohttp.JsonPayload(body, content_type=kind)}
        return await self._json(method, path, query or {}, content)

    @asynccontextmanager
    async def socket(
        self, path: str, query: Sequence[tuple[str, str]], protocol: str
    ) -> AsyncIterator[aiohttp.ClientWebSocketResponse]:
        access = await self.access()
        async with self._connecting():
            socket = await self._open().ws_connect(
                access.url + path,
                params=query,
                protocols=[protocol],
                timeout=aiohttp.ClientWSTimeout(ws_close=1),
                **_options(access),
            )
        async with socket:
            yield socket

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    def _open(self) -> aiohttp.ClientSession:
        self._session = self._session or aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(), headers={"User-Agent": "watchmate"}
        )
        return self._session

    async def _json(self, method: str, path: str, query: Parameters, content: Json) -> Json:
        async with self._turns:
            _, raw = await self._exchange(method, path, query, content)
        with suppress(ValueError):
            if isinstance(answer := await asyncio.to_thread(json.loads, raw), dict):
                return answer
        raise self._not_the_api()

    async def _exchange(
        self, method: str, path: str, query: Parameters, content: Json
    ) -> tuple[int, bytes]:
        access, body = await self.access(), bytearray()
        request = {"params": query, "allow_redirects": False, **content, **_options(access)}
        if "headers" in content:
            request["headers"] = [*access.headers, *content["headers"]]
        async with (
            self._connecting(),
            self._open().request(method, access.url + path, **request) as response,
        ):
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise TooMany(f"{self.label} {TOO_LARGE}", [])
        if response.status == 401 and self._access is access:
            self._access = None
            self._credentials.forget()
        if not 200 <= response.status < 300:
            raise self._refusal(response.status, body.decode(errors="replace"))
        return response.status, bytes(body)

    @asynccontextmanager
    async def _connecting(self) -> AsyncIterator[None]:
        seconds = self._settings.timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                yield
        except TimeoutError:
            fix = "Check the network, or raise timeout_seconds."
            raise HttpError(f"{self.label} did not answer within {seconds:g} s", fix) from None
        except aiohttp.WSServerHandshakeError as error:
            raise self._refusal(error.status, "") from None
        except aiohttp.ClientConnectorCertificateError as error:
            reason = f"{self.label} is not trusted: {error.certificate_error}"
            fix = "Give the cluster's CA, in ca_file or in the kubeconfig."
            raise HttpError(reason, fix) from None
        except (aiohttp.ClientError, OSError) as error:
            reason = f"cannot reach {self.label}: {str(error) or 'the connection was lost'}"
            raise Transient(reason, "Check its address, and the network.") from None

    def _refusal(self, status: int, body: str) -> HttpError:
        """Its `body` is the server's own message, redacted."""
        message = "" if body.lstrip().startswith("<") else body
        with suppress(ValueError, KeyError, TypeError):
            answer = json.loads(body)
            message = answer["message"]
            if status == 429:
                message += " " + answer["details"]["causes"][0]["message"]
        message = shorten(self._redactor.redact(message[:20_000]), 400)
        fix = {
            401: "Renew the token or the client certificate.",
            403: "Apply config/kubernetes/rbac-read.yaml, and use its ServiceAccount.",
        }.get(status, "")
        detail = "the credentials were refused" if status == 401 else message
        kind = Transient if status in _WORTH_RETRYING else HttpError
        said = f"{self.label} answered HTTP {status}"
        return kind(f"{said}: {detail}" if detail else said, fix, status, message)

    def _not_the_api(self) -> HttpError:
        fix = "Point it at the API server, not at a login page or a dashboard."
        return HttpError(f"{self.label} did not answer as an API server does", fix)


def _options(access: Access) -> dict[str, Any]:
    return {
        "headers": access.headers,
        "ssl": access.tls,
        "server_hostname": access.server_name,
        "proxy": access.proxy,
    }
