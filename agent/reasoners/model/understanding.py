"""Has a model tell what a message asks for, in one small call."""

from importlib.resources import files

from agent.reasoners.model.client import ModelClient
from agent.reasoners.model.layout import section
from agent.reasoners.model.one_call import OneCall, tool_for
from agent.reasoners.model.prompt import ToolSchema
from agent.reasoners.understanding import Understanding, Utterance
from config.reasoning import AgentSettings

TOOL = "understand"
# The thread's next message waits for it, and the examples can read the message instead.
_USUAL_SECONDS = 10
_INSTRUCTIONS = (files(__package__) / "understanding.txt").read_text("utf-8")


async def understand(
    client: ModelClient, said: Utterance, limits: AgentSettings, patience: float
) -> Understanding | None:
    """None if the model gave nothing of use in time. A long `patience`, in seconds, allows more."""
    meanings = (f"{name}: {' | '.join(examples)}" for name, examples in said.meanings.items())
    notes = [
        "The bot has reported a cause in this thread."
        if said.has_report
        else "The thread has no report yet.",
        *(["Pasted lines follow the message."] if said.has_paste else []),
    ]
    news = "\n".join([*notes, section("The message:", [said.words])])
    call = OneCall(said.request, limits, _INSTRUCTIONS + "\n".join(meanings), news, _tool(said))
    seconds = max(min(_USUAL_SECONDS, patience), patience / 6)
    if (understood := await call.reply(client, Understanding, seconds)) is None:
        return None
    is_known = all(each.meaning in said.meanings for each in understood.requests)
    says_something = understood.requests or understood.forbidden or understood.tried
    return understood if is_known and says_something else None


def _tool(said: Utterance) -> ToolSchema:
    tool = tool_for(TOOL, Understanding)
    fields = tool["function"]["parameters"]["properties"]
    fields["requests"]["items"]["properties"]["meaning"]["enum"] = list(said.meanings)
    for name in ("forbidden", "tried"):
        fields[name]["items"]["enum"] = list(said.actions)
    return tool
