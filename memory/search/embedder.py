"""Runs the embedding model in a child process, where importing torch stalls nobody."""

import asyncio
import base64
import hashlib
import json
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

LOAD_TIMEOUT_SECONDS = 600
EMBED_TIMEOUT_SECONDS = 120
_MOST_RECENT = 256
WORKER = Path(__file__).with_name("worker.py")
_WORKER_ENVIRONMENT = {
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "TOKENIZERS_PARALLELISM": "false",
    "OMP_NUM_THREADS": str(min(4, os.cpu_count() or 1)),
    # Idle threads would otherwise spin on cores that the bot needs.
    "OMP_WAIT_POLICY": "PASSIVE",
}


class EmbeddingError(Exception):
    """The model cannot be loaded, or has stopped answering."""


class Embedder:
    # Small, because a query waits for the batch before it.
    batch_size = 8

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._process, self._requests, self._replies = process, process.stdin, process.stdout
        self._turn = asyncio.Lock()
        self._unread = 0
        # Threads on one incident search for the same errors. By the text's hash, oldest first.
        self._recent: dict[bytes, Vectors] = {}
        self.dimensions = 0

    async def wait_until_loaded(self) -> None:
        self.dimensions = (await self._reply(LOAD_TIMEOUT_SECONDS))["dimensions"]

    async def embed(self, texts: list[str]) -> Vectors:
        """A unit vector a text. Callers are served in order, and may give up at any time."""
        keys = {text: hashlib.sha256(text.encode(errors="replace")).digest() for text in texts}
        async with self._turn:
            if new := [text for text, key in keys.items() if key not in self._recent]:
                for text, vector in zip(new, await self._ask(new), strict=True):
                    self._recent[keys[text]] = vector
            vectors = np.stack([self._recent[keys[text]] for text in texts])
            while len(self._recent) > _MOST_RECENT:
                del self._recent[next(iter(self._recent))]
        return vectors

    async def check(self) -> None:
        """Raises if the process has died, or hangs on a request whose caller gave up."""
        async with self._turn:
            if self._unread or self._process.returncode is not None:
                await self._ask(["ready"])

    async def _ask(self, texts: list[str]) -> Vectors:
        self._requests.write(json.dumps(texts).encode() + b"\n")
        self._unread += 1
        # Replies to callers that gave up come first.
        while self._unread:
            reply = await self._reply(EMBED_TIMEOUT_SECONDS)
            self._unread -= 1
        return np.frombuffer(base64.b64decode(reply["vectors"]), np.float32).reshape(len(texts), -1)

    async def _reply(self, seconds: float) -> dict[str, Any]:
        try:
            async with asyncio.timeout(seconds):
                line = await self._replies.readline()
        except TimeoutError:
            raise EmbeddingError(f"no answer within {seconds:g} seconds") from None
        if not line.endswith(b"\n"):
            raise EmbeddingError("its process ended")
        reply: dict[str, Any] = json.loads(line)
        if "error" in reply:
            raise EmbeddingError(reply["error"].splitlines()[0])
        return reply


@asynccontextmanager
async def open_embedder(model: str) -> AsyncIterator[Embedder]:
    """Entering waits until the model is loaded. Leaving kills the process."""
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",  # Keeps the modules beside the worker from hiding libraries of the same name.
        WORKER,
        model,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        env={**_WORKER_ENVIRONMENT, **os.environ},
        limit=2**24,
    )
    try:
        embedder = Embedder(process)
        await embedder.wait_until_loaded()
        yield embedder
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
