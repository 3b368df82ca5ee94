"""Embeddings from an OpenAI-compatible server.

The openai client would send it the chat model's headers, which it takes from the environment.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx
import numpy as np
import stamina

from config.endpoints import may_use_proxy
from config.memory import MemorySettings
from memory.capped_http import BadAnswer, capping_hooks
from memory.search.embedder import EmbeddingError, Vectors
from memory.tls import default_tls

_ATTEMPTS = 3
_ADVICE = {
    401: "check WATCHMATE_EMBEDDING_API_KEY",
    403: "check WATCHMATE_EMBEDDING_API_KEY",
    404: "check memory.embedding_url and memory.embedding_model",
}


class _BusyError(EmbeddingError):
    """Worth another try."""


class EmbeddingEndpoint:
    # The least that well-known hosted services accept in one request.
    batch_size = 10

    def __init__(self, client: httpx.AsyncClient, settings: MemorySettings) -> None:
        self._client, self._settings = client, settings
        self._dimensions: int | None = None

    async def embed(self, texts: list[str]) -> Vectors:
        """A unit vector a text."""
        async for attempt in stamina.retry_context(on=_BusyError, attempts=_ATTEMPTS, timeout=None):
            with attempt:
                response = await self._post(texts)
        vectors = _read(response, len(texts))
        self._dimensions = self._dimensions or vectors.shape[1]
        if vectors.shape[1] != self._dimensions:
            raise EmbeddingError("the endpoint changed the size of its vectors")
        return vectors

    async def check(self) -> None:
        """There is no process to watch; each request stands alone."""

    async def _post(self, texts: list[str]) -> httpx.Response:
        seconds = self._settings.embedding_timeout_seconds
        body = {
            "model": self._settings.embedding_model,
            # An empty string is refused.
            "input": [text or "." for text in texts],
            "encoding_format": "float",
        }
        try:
            async with asyncio.timeout(seconds):
                response = await self._client.post("embeddings", json=body)
        except TimeoutError:
            raise EmbeddingError(f"no answer within {seconds:g} seconds") from None
        except BadAnswer as error:
            raise EmbeddingError(f"the endpoint {error}") from None
        except httpx.HTTPError as error:
            raise _BusyError(f"the endpoint cannot be reached ({type(error).__name__})") from None
        status = response.status_code
        if status == 200:
            return response
        # The body is left out: servers quote the key and the input in it.
        why = "; ".join(filter(None, [f"the endpoint answered {status}", _ADVICE.get(status)]))
        raise _BusyError(why) if status == 429 or status >= 500 else EmbeddingError(why)


def _read(response: httpx.Response, count: int) -> Vectors:
    try:
        items = response.json()["data"]
        # Gemini leaves out an index of 0, and some servers leave out all.
        has_indexes = any("index" in item for item in items)
        places = [item.get("index", 0) for item in items] if has_indexes else range(len(items))
        by_place = {place: item["embedding"] for place, item in zip(places, items, strict=True)}
        vectors = np.array([by_place[place] for place in range(count)], np.float32)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise EmbeddingError("the endpoint's answer is not a vector for each text") from None
    if vectors.ndim != 2 or not (np.isfinite(lengths) & (lengths > 0)).all():
        raise EmbeddingError("the endpoint's answer holds an unusable vector")
    unit: Vectors = vectors / lengths
    return unit


@asynccontextmanager
async def open_endpoint(settings: MemorySettings) -> AsyncIterator[EmbeddingEndpoint]:
    key, url = settings.embedding_api_key, settings.embedding_url or ""
    client = httpx.AsyncClient(
        verify=await asyncio.to_thread(default_tls),
        base_url=url.rstrip("/").removesuffix("/embeddings"),
        headers={"Authorization": f"Bearer {key.get_secret_value().strip()}"} if key else {},
        trust_env=may_use_proxy(url),
        timeout=None,  # `_post` limits the whole exchange
        event_hooks=capping_hooks(),
    )
    async with client:
        yield EmbeddingEndpoint(client, settings)
