"""One model on an OpenAI-compatible server: audited, metered and bounded in time."""

import asyncio
import time
from typing import Any

import openai
from langchain_core.messages import AIMessage, HumanMessage

from agent.reasoners.base import Account, LimitReached
from agent.reasoners.model.chat import chat_model
from agent.reasoners.model.context_window import (
    ContextWindow,
    Counts,
    has_lost_text,
    is_brim_full,
    size_holding,
)
from agent.reasoners.model.failures import ModelFailure, explain, no_tool_calling, short_wait
from agent.reasoners.model.outage import Outage
from agent.reasoners.model.prompt import Prompt, compact, counted_in, tokens_of
from agent.reasoners.model.spending import USUAL_REPLY_TOKENS, UsageMeter
from config.reasoning import ModelSettings
from memory.audit import Entry
from memory.db.store import Store
from memory.phrases import say

_MOST_TRIES = 4
_LONGEST_REPLY = 100_000
_PROBE = Prompt(
    [HumanMessage("This is a test of tool calling. Call the tool ping, and say nothing.")],
    [
        {
            "type": "function",
            "function": {
                "name": "ping",
                "description": "Shows that tool calling works.",
                "parameters": {"type": "object", "properties": {"note": {"type": "string"}}},
            },
        }
    ],
    news="",
)


class PromptTooLong(Exception):
    """The server refused it or cut it. The window has shrunk, so a new one will be shorter."""


class ModelClient:
    def __init__(self, settings: ModelSettings, store: Store) -> None:
        self.window = ContextWindow(settings, store.clock)
        self.meter = UsageMeter(settings, store)
        self.outage = Outage(settings, store, self.probe)
        self._settings = settings
        self._store = store
        self._chat = chat_model(settings)
        # As extra_body they go as written. The library would rename or act on some.
        self._fields: dict[str, Any] = dict(settings.extra_body)
        if settings.temperature is not None:
            self._fields.setdefault("temperature", settings.temperature)

    async def complete(
        self,
        task: str,
        prompt: Prompt,
        account: Account,
        deadline: float,
        before: Counts | None = None,
    ) -> AIMessage:
        """Raises `ReasonerError`, `LimitReached` or `PromptTooLong`.

        `deadline` is by time.monotonic(), and `before` is of the prompt that this one continues.
        """
        answer = await self._answer(task, prompt, account, deadline)
        if not (counted := counted_in(answer)):
            return answer
        was_cut = has_lost_text(counted, prompt, before)
        if not was_cut and is_brim_full(counted):
            # It may be chance. If so, a longer prompt counts for more.
            longer = await self._answer(task, prompt.padded(), account, deadline)
            was_cut = counted_in(longer) <= size_holding(counted)
        if was_cut:
            self.window.shrink(size_holding(counted), prompt.tokens)
            raise PromptTooLong
        self.window.calibrate(counted, prompt.tokens)
        return answer

    async def _answer(
        self, task: str, prompt: Prompt, account: Account, deadline: float
    ) -> AIMessage:
        for tries_left in reversed(range(_MOST_TRIES)):
            fields = dict(self._fields)
            answer = await self._metered(task, prompt, account, deadline)
            if isinstance(answer, AIMessage):
                break
            if time.monotonic() >= deadline:
                raise LimitReached("seconds")
            if _is_refusal(answer) and self.window.shrinks_after(str(answer), prompt.tokens):
                raise PromptTooLong
            if not (tries_left and await self._may_try_again(answer, fields)):
                failure = self._explain(answer)
                await self.outage.begin(failure)
                raise failure from answer
        assert isinstance(answer, AIMessage)
        return answer

    async def probe(self, prompt: Prompt = _PROBE) -> None:
        """One call, outside any run. Raises `ModelFailure`."""
        entry = Entry("model_call", data={"model": self._settings.name, "task": "probe"})
        for tries_left in reversed(range(_MOST_TRIES)):
            await self._store.audit.record(entry)
            fields = dict(self._fields)
            answer = await self._send(prompt, self._settings.timeout_seconds)
            if isinstance(answer, AIMessage):
                if not answer.tool_calls:
                    raise cut_off() if is_cut_off(answer) else no_tool_calling()
                return
            if not (tries_left and await self._may_try_again(answer, fields)):
                raise self._explain(answer) from answer

    async def require_tool_calling(self) -> None:
        """Tells a model that prefers prose from one that cannot call. Raises `ModelFailure`."""
        try:
            await self.probe()
        except ModelFailure as failure:
            await self.outage.begin(failure)
            raise

    async def _metered(
        self, task: str, prompt: Prompt, account: Account, deadline: float
    ) -> AIMessage | Exception:
        request, data = account.request, {"model": self._settings.name, "task": task}
        read = self.window.counted(prompt.tokens)
        entry = request.entry("model_call", data=data, text=prompt.news)
        reserved = await self.meter.reserve(account, read, USUAL_REPLY_TOKENS, entry)
        began = time.monotonic()
        answer = await self._send(prompt, min(self._settings.timeout_seconds, deadline - began))
        if isinstance(answer, Exception):
            unread = isinstance(answer, openai.APIStatusError | openai.APIConnectionError)
            entry = request.entry("model_failed", data=data, text=repr(answer))
            await self.meter.settle(account, reserved, 0 if unread else read, 0, entry)
            return answer
        written = tokens_of(answer)
        if counted := answer.usage_metadata:
            read = counted["input_tokens"]
            # Gemini and xAI count a model's thinking only in the total.
            written = max(counted["output_tokens"], counted["total_tokens"] - read)
        calls = [{"tool": call["name"], "args": call["args"]} for call in answer.tool_calls]
        said = f"{answer.text}\n{compact(self._store.redactor.redact_json(calls))}".strip()
        used = {"read": read, "written": written, "seconds": round(time.monotonic() - began, 3)}
        entry = request.entry("model_reply", data={**data, **used}, text=said[-_LONGEST_REPLY:])
        await self.meter.settle(account, reserved, read, written, entry)
        return answer

    async def _send(self, prompt: Prompt, seconds: float) -> AIMessage | Exception:
        # The choice of tool stays the model's: many servers refuse or ignore a forced one.
        # No length is set either, since a model that thinks would spend it all on that.
        model = self._chat.bind_tools(prompt.tools)
        try:
            # The client's own timeout restarts with every byte that trickles in.
            async with asyncio.timeout(seconds):
                return await model.ainvoke(prompt.messages, extra_body=dict(self._fields))
        except Exception as error:
            # Servers that are only nearly compatible fail in ways that no list would cover.
            return error

    async def _may_try_again(self, error: Exception, sent: dict[str, Any]) -> bool:
        """After a short wait that the server asked for, or without what it objected to."""
        if (seconds := short_wait(error)) is not None:
            await asyncio.sleep(seconds)
            return True
        if _is_refusal(error) and "temperature" in str(error):
            self._fields.pop("temperature", None)
        if _is_refusal(error) and "enable_thinking" in str(error):
            # Some of Qwen's models think only when they stream.
            self._fields.setdefault("enable_thinking", False)
        return self._fields != sent

    def _explain(self, error: Exception) -> ModelFailure:
        return explain(error, self._settings, self._store.redactor)


def is_cut_off(reply: AIMessage) -> bool:
    return reply.response_metadata.get("finish_reason") == "length"


def cut_off() -> ModelFailure:
    fix = "Give the server a larger context, or set model.extra_body: {reasoning_effort: none}."
    return ModelFailure(say("model.cut_off"), fix)


def _is_refusal(error: Exception) -> bool:
    return isinstance(error, openai.APIStatusError) and error.status_code in (400, 413, 422, 500)
