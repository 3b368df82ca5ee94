"""Has a model pick the cause and the fix out of a thread, in one call."""

from collections.abc import Sequence
from importlib.resources import files

from agent.reasoners.lessons import ThreadExcerpts
from agent.reasoners.model.client import ModelClient
from agent.reasoners.model.layout import section
from agent.reasoners.model.one_call import OneCall, tool_for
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
    call = OneCall(request, limits, _INSTRUCTIONS, news, tool_for(TOOL, ThreadExcerpts))
    return await call.reply(client, ThreadExcerpts, wait)
