"""Has a model pick the cause and the fix out of a thread, in one call."""

import time
from collections.abc import Sequence
from importlib.resources import files

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.utils.json_schema import dereference_refs
from pydantic import ValidationError

from agent.reasoners.base import LimitReached, ReasonerError, Usage
from agent.reasoners.lessons import ThreadExcerpts
from agent.reasoners.model.client import ModelClient, PromptTooLong
from agent.reasoners.model.layout import section
from agent.reasoners.model.prompt import Prompt
from agent.reasoners.model.toolbox import function_schema, plain_schema
from agent.reasoners.model.understanding import OwnAccount
from agent.request import Request
from config.reasoning import AgentSettings
from memory.phrases import shorten

TOOL = "quote"
_LONGEST_MESSAGE = 1000
# A thread's end says most, and this much of it fits a small context window.
_MOST_CHARACTERS = 8000
_INSTRUCTIONS = (files(__package__) / "lessons.txt").read_text("utf-8")


async def read_thread(
    client: ModelClient, request: Request, said: Sequence[str], limits: AgentSettings, wait: float
) -> ThreadExcerpts | None:
    """None if the model gave nothing of use within `wait` seconds."""
    lines = [f"{n}. {shorten(text, _LONGEST_MESSAGE)}" for n, text in enumerate(said, 1)]
    while sum(map(len, lines)) > _MOST_CHARACTERS:
        del lines[0]
    news = section("The messages:", lines)
    schema = plain_schema(dereference_refs(ThreadExcerpts.model_json_schema()), described=True)
    tool = function_schema(TOOL, schema.pop("description"), schema)
    prompt = Prompt([SystemMessage(_INSTRUCTIONS), HumanMessage(news)], [tool], news)
    account = OwnAccount(request, limits, Usage())
    try:
        reply = await client.complete(TOOL, prompt, account, time.monotonic() + wait)
        given = next((call["args"] for call in reply.tool_calls if call["name"] == TOOL), None)
        return ThreadExcerpts.model_validate(given)
    except (ReasonerError, LimitReached, PromptTooLong, ValidationError):
        return None
