"""A question to a model outside any run, which it answers by one call of one tool."""

import time
from dataclasses import dataclass, field
from typing import Any, TypeVar

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.utils.json_schema import dereference_refs
from pydantic import BaseModel, ValidationError

from agent.reasoners.base import LimitReached, ReasonerError, Usage
from agent.reasoners.model.client import ModelClient, PromptTooLong
from agent.reasoners.model.prompt import Prompt, ToolSchema
from agent.reasoners.model.toolbox import function_schema, plain_schema
from agent.request import Request
from config.reasoning import AgentSettings

ReplyT = TypeVar("ReplyT", bound=BaseModel)


@dataclass(frozen=True)
class OneCall:
    """It is its own `Account`."""

    request: Request
    limits: AgentSettings
    instructions: str
    text: str
    tool: ToolSchema
    usage: Usage = field(default_factory=Usage)

    async def arguments(self, client: ModelClient, seconds: float) -> dict[str, Any] | None:
        """None if the tool was not called. Raises as `ModelClient.complete` does."""
        name = self.tool["function"]["name"]
        messages = [SystemMessage(self.instructions), HumanMessage(self.text)]
        prompt = Prompt(messages, [self.tool], self.text)
        reply = await client.complete(name, prompt, self, time.monotonic() + seconds)
        return next((call["args"] for call in reply.tool_calls if call["name"] == name), None)

    async def reply(
        self, client: ModelClient, shape: type[ReplyT], seconds: float
    ) -> ReplyT | None:
        """None if the model gave nothing of use in time."""
        try:
            return shape.model_validate(_without_nulls(await self.arguments(client, seconds)))
        except (ReasonerError, LimitReached, PromptTooLong, ValidationError):
            return None


def tool_for(name: str, shape: type[BaseModel]) -> ToolSchema:
    schema = plain_schema(dereference_refs(shape.model_json_schema()), described=True)
    return function_schema(name, schema.pop("description"), schema)


def _without_nulls(given: object) -> object:
    if isinstance(given, dict):
        return {name: _without_nulls(value) for name, value in given.items() if value is not None}
    return list(map(_without_nulls, given)) if isinstance(given, list) else given
