"""Has a model judge the few best hits of a search, in one small call."""

from importlib.resources import files

from agent.evidence import SimilarCase
from agent.reasoners.comparing import CasesToCompare, Verdicts
from agent.reasoners.model.client import ModelClient
from agent.reasoners.model.layout import clipped, section
from agent.reasoners.model.one_call import OneCall, tool_for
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
    call = OneCall(asked.request, limits, _INSTRUCTIONS, news, tool_for(TOOL, Verdicts))
    return await call.reply(client, Verdicts, max(min(_USUAL_SECONDS, patience), patience / 4))


def _described(case: SimilarCase) -> str:
    parts = {
        "title": case.title,
        "what happened": case.summary,
        "cause": case.root_cause,
        "errors": clipped("; ".join(case.signatures), 80),
        "passage": case.passage,
    }
    return section(f"Case {case.label}:", (f"{n}: {text}" for n, text in parts.items() if text))
