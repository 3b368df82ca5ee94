"""Has a model judge the few best hits of a search, in one small call."""

import time
from importlib.resources import files

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.utils.json_schema import dereference_refs
from pydantic import ValidationError

from agent.evidence import SimilarCase
from agent.reasoners.base import LimitReached, ReasonerError, Usage
from agent.reasoners.comparing import CasesToCompare, Verdicts
from agent.reasoners.model.client import ModelClient, PromptTooLong
from agent.reasoners.model.layout import clipped, section
from agent.reasoners.model.prompt import Prompt
from agent.reasoners.model.toolbox import function_schema, plain_schema
from agent.reasoners.model.understanding import OwnAccount, without_nulls
from config.reasoning import AgentSettings

TOOL = "compare"
_INSTRUCTIONS = (files(__package__) / "comparing.txt").read_text("utf-8")
_TROUBLE_TOKENS = 300
# The asker waits for it, and the search has a verdict of its own.
_USUAL_SECONDS = 15


async def compare(
    client: ModelClient, asked: CasesToCompare, limits: AgentSettings, patience: float
) -> Verdicts | None:
    """None if the model gave nothing of use in time."""
    question = section("The question:", [clipped(asked.trouble, _TROUBLE_TOKENS)])
    news = "\n".join([question, *map(_described, asked.cases)])
    schema = plain_schema(dereference_refs(Verdicts.model_json_schema()), described=True)
    tool = function_schema(TOOL, schema.pop("description"), schema)
    prompt = Prompt([SystemMessage(_INSTRUCTIONS), HumanMessage(news)], [tool], news)
    account = OwnAccount(asked.request, limits, Usage())
    deadline = time.monotonic() + max(min(_USUAL_SECONDS, patience), patience / 4)
    try:
        reply = await client.complete(TOOL, prompt, account, deadline)
        given = next((call["args"] for call in reply.tool_calls if call["name"] == TOOL), None)
        return Verdicts.model_validate(without_nulls(given))
    except (ReasonerError, LimitReached, PromptTooLong, ValidationError):
        return None


def _described(case: SimilarCase) -> str:
    parts = {
        "title": case.title,
        "what happened": case.summary,
        "cause": case.root_cause,
        "errors": clipped("; ".join(case.signatures), 80),
        "passage": case.passage,
    }
    return section(f"Case {case.label}:", (f"{n}: {text}" for n, text in parts.items() if text))
