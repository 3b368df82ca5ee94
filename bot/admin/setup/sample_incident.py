"""A request that makes a model think as an investigation does, with none of the user's data."""

from importlib.resources import files

from langchain_core.messages import HumanMessage

from agent.reasoners.model.prompt import Prompt
from agent.reasoners.model.toolbox import function_schema

_ASKED = ("service_at_fault", "cause", "evidence", "what_was_ruled_out", "fix")


def sample_incident() -> Prompt:
    text = (files("bot.admin.setup") / "sample_incident.txt").read_text("utf-8")
    parameters = {"properties": {name: {"type": "string"} for name in _ASKED}}
    tool = function_schema("diagnose", "Reports what broke and why.", parameters)
    return Prompt([HumanMessage(text)], [tool], news="")
