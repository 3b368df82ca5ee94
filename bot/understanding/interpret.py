"""Reads a message against its room. Raises `Unclear` to ask, and `Refusal` to say no."""

import re
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any, Literal, TypeGuard

from agent.alerts.subjects import services_in
from agent.catalog import Catalog
from agent.name_matching import names_a_kind
from agent.request import Guidance, ToolCall
from agent.sources.shell.tools import DiagnosticTool
from agent.tools.registry import action_tools, declared_tools, read_tools
from agent.tools.tool import Tool
from bot.understanding.context import ChatContext
from bot.understanding.follow_ups import FollowUp, read_remarks
from bot.understanding.intents import Intent
from bot.understanding.looks import answering_tool, look_back, look_call
from bot.understanding.phrasing import own_line
from bot.understanding.which_environment import (
    check_place,
    which_environment,
    words_for,
)
from bot.understanding.which_service import (
    ask_which,
    owner_of,
    service_called,
    service_to_act_on,
)
from bot.views.question import ALL_SERVICES
from memory.phrases import Phrase, Refusal, names, say

_MOST_TOOLS_NAMED = 5
_BARE_WHY = re.compile(r"(?i)(?:why|为什么|为啥)?\W*")


@dataclass(frozen=True)
class Meaning:
    kind: Literal["investigate", "act", "look"]
    environment: str
    call: ToolCall | None = None
    # All that the thread has said so far, this message included.
    guidance: Guidance = field(default_factory=Guidance)
    # It builds on the evidence so far.
    is_follow_up: bool = False
    asks_after: list[str] = field(default_factory=list)
    gaps: list[Phrase] = field(default_factory=list)
    # As in `Request`.
    may_be_question: bool = False


def interpret(text: str, intent: Intent, room: ChatContext) -> Meaning:
    if intent.kind == "call" or (
        intent.kind == "act" and not declared_tools()[intent.name].is_about_a_service
    ):
        return _call(text, intent, room)
    if intent.kind == "act":
        return _action(text, intent, room)
    if intent.kind == "look":
        tool = answering_tool(intent.name, room)
        return _look(intent.words, tool, dict(tool.asked.args if tool.asked else {}), room, text)
    remarks = read_remarks(text)
    remarks.rules_out += intent.rules_out
    if not remarks.rest and not remarks.rules_out:
        latest = room.latest("investigate", "act", "look")
        if (
            remarks.asks_after
            and latest
            and latest.kind == "look"
            and _is_about_a_service(asked := latest.request.command)
        ):
            # "And payment?", after a plain question, is the same question.
            words = " ".join(remarks.asks_after)
            return _look(words, declared_tools()[asked.tool], asked.args, room, words)
    return _investigation(text, remarks, room)


def _is_about_a_service(call: ToolCall | None) -> TypeGuard[ToolCall]:
    return bool(call and call.service and call.tool in declared_tools())


def is_bare(text: str) -> bool:
    """Whether it says nothing by itself, and can only be about what came before it."""
    return "\n" not in text.strip() and bool(_BARE_WHY.fullmatch(own_line(text)))


def any_environment(room: ChatContext) -> str:
    """For a request that is about no one environment. Nothing is asked, and nothing settled."""
    latest = room.latest("investigate", "act", "look")
    if latest:
        return latest.request.environment
    return room.channel_environment or room.environments.default


def _action(text: str, intent: Intent, room: ChatContext) -> Meaning:
    in_namespace = f"{intent.place}/{intent.about}"
    if any(catalog.find(in_namespace) for catalog in room.environments.catalogs.values()):
        intent = replace(intent, about=in_namespace)
    elif intent.place:
        check_place(intent.place, room.environments)
    catalog = which_environment(text, room, "act")
    typed = intent.about or owner_of(intent.args.get("instance", ""), catalog) or ""
    args = {
        "service": service_to_act_on(
            typed, catalog, replace(room, subject=None) if intent.is_elsewhere else room
        ),
        **intent.args,
    }
    return Meaning("act", catalog.environment, ToolCall(tool=intent.name, args=args))


def _call(text: str, intent: Intent, room: ChatContext) -> Meaning:
    """Whether it acts is the registry's to say."""
    acts = any(intent.name in action_tools(c) for c in room.environments.catalogs.values())
    kind: Literal["act", "look"] = "act" if acts else "look"
    catalog, args, typed = which_environment(text, room, kind), dict(intent.args), intent.about
    # A diagnostic command may be asked for on one instance.
    takes_instance = intent.kind == "call" and not ToolCall(tool=intent.name).is_external
    if typed and not catalog.find(typed) and takes_instance and owner_of(typed, catalog):
        args |= {"service": owner_of(typed, catalog), "instance": typed}
    elif typed and typed.casefold() not in words_for(catalog.environment, room.environments):
        args["service"] = service_called(typed, catalog, room)
    if intent.kind == "call":
        _check_runnable(intent, catalog)
    return Meaning(kind, catalog.environment, ToolCall(tool=intent.name, args=args))


def _check_runnable(intent: Intent, catalog: Catalog) -> None:
    """The gateway's own refusal is for a model, and lists tools that no person can run."""
    tools = [*read_tools(catalog), *action_tools(catalog)]
    if intent.name in tools:
        return
    typed = intent.args["command"] if intent.name == DiagnosticTool.name else intent.name
    external = [name for name in tools if ToolCall(tool=name).is_external]
    if nearest := get_close_matches(typed, external, _MOST_TOOLS_NAMED, cutoff=0):
        raise Refusal(say("refusal.cannot_run.others", name=typed, known=names(nearest)))
    raise Refusal(say("refusal.cannot_run", name=typed))


def _look(
    words: str, tool: Tool[Any], args: dict[str, Any], room: ChatContext, text: str
) -> Meaning:
    environment, call, gaps = look_call(words, tool, args, room, text)
    guidance = Guidance(
        focus=[room.culprit]
        if room.culprit in room.environments[environment].services
        and room.culprit
        and not call.service
        else []
    )
    return Meaning("look", environment, call, guidance, gaps=gaps)


def _investigation(text: str, remarks: FollowUp, room: ChatContext) -> Meaning:
    catalog = which_environment(text, room, "investigate")
    before = room.guidance_in(catalog.environment)
    continues = room.latest("investigate", environment=catalog.environment) is not None
    if continues and not remarks.rest:
        _check_names(remarks, catalog)
    ruled_out = [name for typed in remarks.rules_out for name in catalog.names.called(typed)]
    asks_after = [name for typed in remarks.asks_after for name in catalog.names.called(typed)]
    named = [name for name in catalog.names.mentioned_in(text) if name not in ruled_out]
    line = own_line(text)
    spoken_of = catalog.names.mentioned_in(line) or [
        n for n in catalog.names.guess(line) if n in before.ruled_out
    ]
    since, gaps = look_back(text, room)
    said = Guidance(
        focus=[*asks_after, *named],
        ruled_out=ruled_out,
        restored=[*asks_after, *(name for name in spoken_of if name not in ruled_out)],
        since=since,
    )
    guidance = before.then(said)
    is_follow_up = continues and bool(ruled_out or asks_after)
    if not is_follow_up:
        focus = said.focus or before.focus or _focus_from_room(text, room, catalog, continues)
        guidance = guidance.model_copy(update={"focus": focus})
    return Meaning(
        "investigate",
        catalog.environment,
        guidance=guidance,
        is_follow_up=is_follow_up and since is None,
        asks_after=asks_after if continues else [],
        gaps=gaps,
    )


def _focus_from_room(text: str, room: ChatContext, catalog: Catalog, continues: bool) -> list[str]:
    """With nothing to go by, looking everywhere beats asking."""
    if chosen := room.chosen.get("service"):
        return [] if chosen == ALL_SERVICES else [chosen]
    if quoted := services_in(room.alert or " ".join(q.text for q in room.quotes), catalog):
        return quoted
    if is_bare(text) and not continues and room.subject in catalog.services:
        return [room.subject]
    if continues or room.quotes or "\n" in text:
        return []
    options = list(catalog.services) if is_bare(text) else catalog.names.guess(text)
    if len(options) > 1:
        raise ask_which(options, catalog, or_all=True)
    return []


def _check_names(remarks: FollowUp, catalog: Catalog) -> None:
    """A remark on nothing known is worth a word, and no second investigation."""
    for typed in (*remarks.rules_out, *remarks.asks_after):
        if catalog.names.called(typed):
            return
    for typed in remarks.rules_out:
        if names_a_kind(typed):
            raise Refusal(say("refusal.never_suspected", name=typed))
    for typed in remarks.asks_after:
        if names_a_kind(typed) or (" " not in typed and catalog.names.nearest(typed)):
            catalog.resolve(typed)
