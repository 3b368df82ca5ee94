"""A strict OpenAI-compatible server that answers from a script, with tool calls."""

import asyncio
import inspect
import json
import time
from dataclasses import dataclass, field

from aiohttp import web
from pydantic import ValidationError

from tests.emulators import loopback
from tests.emulators.model_requests import ChatRequest
from tests.emulators.model_servers import AZURE_VERSION, SERVERS, signature

MODEL = "scripted-model"
SMALL_MODEL = "scripted-small-model"
API_KEY = "scripted-model-key"
_BEARER = "Authorization", f"Bearer {API_KEY}"
THINKING_TOKENS = 500


@dataclass(frozen=True)
class Call:
    """`args` that are text are sent as they are, and so may be broken."""

    name: str
    args: dict | str = field(default_factory=dict)


@dataclass(frozen=True)
class Failure:
    status: int = 500
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Hang:
    """Never answers."""


@dataclass(frozen=True)
class CutOff:
    """It thought until it reached the server's limit."""


def _roughly(text):
    return len(text) // 4 + 1


class ScriptedModel:
    """Each request takes the first of `replies`: a `Call`, a list of them, a str of prose, a
    `Failure`, a `Hang`, a `CutOff`, or a function from the request's body to one of those, which
    may be async.

    What `server` refuses by its nature goes to `refused`, and is no violation. One that offers only
    `understand` goes to `readings`, and gets the first of `understandings`, or no opinion. One that
    offers only the tool `ping` goes to `probes`, and gets `probe_reply`; so does doctor's
    sample incident, which gets `sample_reply`. One that was padded to check a count goes to
    `recounts`."""

    def __init__(self, replies=(), server="openai", count_tokens=_roughly):
        self.replies = list(replies)
        self.probe_reply = Call("ping")
        self.sample_reply = Call("diagnose")
        self.server = SERVERS[server] if isinstance(server, str) else server
        self.requests = []
        self.probes = []
        self.understandings = []
        self.readings = []
        # As those two, for the tool `compare`.
        self.verdicts = []
        self.comparisons = []
        self.refused = []
        self.recounts = []
        self.violations = []
        self._count_tokens = count_tokens
        self._closing = asyncio.Event()

    async def __aenter__(self):
        self._runner, address = await loopback.serve([web.route("*", "/{path:.*}", self._handle)])
        base = "" if self.server.is_dated_azure else self.server.path.partition("/chat")[0]
        self.env = {
            "WATCHMATE_MODEL": MODEL,
            "OPENAI_BASE_URL": f"http://{address}{base}",
            "OPENAI_API_KEY": API_KEY,
        }
        return self

    async def __aexit__(self, *_):
        self._closing.set()
        await self._runner.cleanup()

    def tokens_in(self, body):
        """With four for each turn's frame, and the tools."""
        read = [
            f"{turn['content'] or ''}{_compact(turn.get('tool_calls'))}"
            for turn in body["messages"]
        ]
        return sum(self._count_tokens(text) + 4 for text in (*read, _compact(body.get("tools"))))

    def is_cut(self, body):
        """Whether the server read only a part of it, and said nothing."""
        return (
            bool(self.server.context_tokens) and self.tokens_in(body) > self.server.context_tokens
        )

    async def _handle(self, request):
        server = self.server
        if (request.method, request.path) != ("POST", server.path.format(model=MODEL)):
            return self._refuse(404, f"unknown endpoint {request.method} {request.path}")
        if server.is_dated_azure and request.query.get("api-version") != AZURE_VERSION:
            return self._refuse(404, "api-version is missing or unknown")
        header, key = ("api-key", API_KEY) if server.is_dated_azure else _BEARER
        if request.headers.get(header) != key:
            return self._refuse(401, "incorrect API key")
        if request.content_type != "application/json":
            return self._refuse(400, f"the body is {request.content_type}, not JSON")
        body = await request.json()
        try:
            known = {name: value for name, value in body.items() if name not in server.extra_fields}
            asked = ChatRequest.model_validate_json(json.dumps(known))
        except ValidationError as error:
            return self._refuse(400, f"bad request: {error}")
        if asked.model not in (MODEL, SMALL_MODEL):
            return self._refuse(404, f"the model {asked.model} does not exist")
        if refusal := self._natural_refusal(body):
            self.refused.append(body)
            return _error(*refusal)
        if [tool.function.name for tool in asked.tools] == ["ping"]:
            self.probes.append(body)
            return await self._answer(self.probe_reply, body)
        if [tool.function.name for tool in asked.tools] == ["diagnose"]:
            self.probes.append(body)
            return await self._answer(self.sample_reply, body)
        if [tool.function.name for tool in asked.tools] == ["compare"]:
            self.comparisons.append(body)
            reply = self.verdicts.pop(0) if self.verdicts else Call("compare")
            return await self._answer(reply, body)
        if [tool.function.name for tool in asked.tools] == ["understand"]:
            self.readings.append(body)
            reply = self.understandings.pop(0) if self.understandings else Call("understand")
            return await self._answer(reply, body)
        if self.is_cut(body):
            # What it says to a prompt without its beginning is of no use, so no reply is spent.
            self.refused.append(body)
            return await self._answer("Could you say more?", body)
        if body["messages"][-1]["content"].endswith(" ." * 10):
            self.recounts.append(body)
            return await self._answer("It was only padded.", body)
        self.requests.append(body)
        if not self.replies:
            return self._refuse(500, f"no reply is scripted for request {len(self.requests)}")
        return await self._answer(self.replies.pop(0), body)

    def _natural_refusal(self, body):
        server = self.server
        if server.too_long and self.is_cut(body):
            asked = self.tokens_in(body)
            return 400, server.too_long.format(context=server.context_tokens, asked=asked)
        return server.refuses(body)

    async def _answer(self, reply, body):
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
            return _error(reply.status, reply.message, reply.headers)
        message, server = self._message(reply), self.server
        read = min(self.tokens_in(body), server.context_tokens or 10**9)
        written = self._count_tokens(_compact(message))
        hidden = THINKING_TOKENS if server.counts_thinking_only_in_total else 0
        usage = {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written + hidden,
        }
        ending = "tool_calls" if "tool_calls" in message else "stop"
        ending = "length" if isinstance(reply, CutOff) else ending
        return web.json_response(
            {
                "id": f"chatcmpl-{len(self.requests)}",
                "object": "chat.completion",
                "created": int(time.time()),
                "model": MODEL,
                "choices": [{"index": 0, "message": message, "finish_reason": ending}],
                **({"usage": usage} if server.counts_tokens else {}),
            }
        )

    def _message(self, reply):
        server = self.server
        if isinstance(reply, CutOff):
            return {"role": "assistant", "content": "", "reasoning": server.thought}
        message = {"role": "assistant", "content": reply if isinstance(reply, str) else None}
        if not isinstance(reply, str):
            calls = reply if isinstance(reply, list) else [reply]
            wire = [self._call(call, position) for position, call in enumerate(calls)]
            message |= {"content": _compact(wire)} if server.ignores_tools else {"tool_calls": wire}
        if server.thinks_in == "content":
            message["content"] = f"<think>\n{server.thought}\n</think>\n{message['content'] or ''}"
        elif server.thinks_in:
            message[server.thinks_in] = server.thought
        return message

    def _call(self, call, position):
        arguments = call.args if isinstance(call.args, str) else json.dumps(call.args)
        wire = {
            "id": f"call_{len(self.requests)}_{position}" if self.server.gives_call_ids else "",
            "type": "function",
            "function": {"name": call.name, "arguments": arguments},
        }
        if self.server.signs_thoughts and position == 0:
            wire["extra_content"] = signature(call.name)
        return wire

    def _refuse(self, status, reason):
        self.violations.append(reason)
        return _error(status, reason)


def _compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")) if value else ""


def _error(status, message, headers=None):
    kind = "server_error" if status >= 500 else "invalid_request_error"
    error = {"message": message, "type": kind, "param": None, "code": None}
    return web.json_response({"error": error}, status=status, headers=headers)
