"""A strict OpenAI-compatible server that answers from a script."""

import asyncio
import inspect
import json
import time
from dataclasses import dataclass
from typing import Any, Literal

from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tests.emulators import loopback

MODEL = "scripted-model"
API_KEY = "scripted-model-key"


@dataclass(frozen=True)
class Failure:
    status: int = 500


@dataclass(frozen=True)
class Hang:
    """Never answers."""


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _TextPart(_Strict):
    type: Literal["text"]
    text: str


class _Turn(_Strict):
    role: Literal["system", "developer", "user", "assistant"]
    content: str | list[_TextPart]
    name: str | None = None


class _Format(_Strict):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: dict[str, Any] | None = None


class _Request(_Strict):
    """Streaming and tool calls are not emulated, so asking for either is refused."""

    model: str
    messages: list[_Turn] = Field(min_length=1)
    stream: Literal[False] = False
    n: Literal[1] = 1
    response_format: _Format | None = None
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    max_tokens: int | None = Field(None, gt=0)
    max_completion_tokens: int | None = Field(None, gt=0)
    seed: int | None = None
    stop: str | list[str] | None = None


class ScriptedModel:
    """Each request takes the first of `replies`: a str, a dict (sent as JSON text), a `Failure`,
    a `Hang`, or a function from the request's body to one of those, which may be async."""

    def __init__(self, replies=()):
        self.replies = list(replies)
        self.requests = []
        self.violations = []
        self._closing = asyncio.Event()

    async def __aenter__(self):
        self._runner, address = await loopback.serve([web.route("*", "/{path:.*}", self._handle)])
        self.env = {
            "WATCHMATE_MODEL": MODEL,
            "OPENAI_BASE_URL": f"http://{address}/v1",
            "OPENAI_API_KEY": API_KEY,
        }
        return self

    async def __aexit__(self, *_):
        self._closing.set()
        await self._runner.cleanup()

    async def _handle(self, request):
        if (request.method, request.path) != ("POST", "/v1/chat/completions"):
            return self._refuse(404, f"unknown endpoint {request.method} {request.path}")
        if request.headers.get("Authorization") != f"Bearer {API_KEY}":
            return self._refuse(401, "incorrect API key")
        if request.content_type != "application/json":
            return self._refuse(400, f"the body is {request.content_type}, not JSON")
        try:
            asked = _Request.model_validate_json(await request.read())
        except ValidationError as error:
            return self._refuse(400, f"bad request: {error}")
        if asked.model != MODEL:
            return self._refuse(404, f"the model {asked.model} does not exist")
        body = await request.json()
        prompt = json.dumps([turn["content"] for turn in body["messages"]], ensure_ascii=False)
        json_mode = asked.response_format and asked.response_format.type == "json_object"
        if json_mode and "json" not in prompt.lower():
            return self._refuse(400, "json_object needs the word 'json' in the messages")
        self.requests.append(body)
        if not self.replies:
            return self._refuse(500, f"no reply is scripted for request {len(self.requests)}")
        return await self._answer(self.replies.pop(0), body, prompt)

    async def _answer(self, reply, body, prompt):
        try:
            reply = reply(body) if callable(reply) else reply
            reply = await reply if inspect.isawaitable(reply) else reply
        except Exception as error:
            # The bot survives a failing model, so a broken script would go unnoticed.
            return self._refuse(500, f"the script raised {error!r}")
        if isinstance(reply, Hang):
            await self._closing.wait()
            return _error(503, "shutting down")
        if isinstance(reply, Failure):
            return _error(reply.status, "scripted failure")
        content = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
        read, written = len(prompt) // 4 + 1, len(content) // 4 + 1
        message = {"role": "assistant", "content": content}
        return web.json_response(
            {
                "id": f"chatcmpl-{len(self.requests)}",
                "object": "chat.completion",
                "created": int(time.time()),
                "model": MODEL,
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {
                    "prompt_tokens": read,
                    "completion_tokens": written,
                    "total_tokens": read + written,
                },
            }
        )

    def _refuse(self, status, reason):
        self.violations.append(reason)
        return _error(status, reason)


def _error(status, message):
    kind = "server_error" if status >= 500 else "invalid_request_error"
    error = {"message": message, "type": kind, "param": None, "code": None}
    return web.json_response({"error": error}, status=status)
