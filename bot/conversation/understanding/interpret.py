"""Reads a message against its room. Raises `Unclear` to ask, and `Refusal` to say no."""

import math
import re
from dataclasses import dataclass, field

from agent.catalog import Catalog
from agent.request import Guidance, ToolCall
from agent.tools.registry import READ_TOOLS
from bot.conversation.understanding.intents import Intent, Kind, plain_words
from bot.conversation.understanding.remarks import read_remarks
from bot.conversation.understanding.room import ALL_SERVICES, Room, which_service
from bot.conversation.understanding.times import read_since
from memory.phrases import Refusal, say

_LONGEST_LOOK_BACK_HOURS = 24
_BARE_WHY = re.compile(r"(?i)(?:why|为什么|为啥)?\W*")


@dataclass(frozen=True)
class Meaning:
    kind: Kind
    environment: str
    call: ToolCall | None = None
    # All that the thread has said so far, this message included.
    guidance: Guidance = field(default_factory=Guidance)
    # It builds on the evidence so far.
    is_follow_up: bool = False
    asks_after: list[str] = field(default_factory=list)


def interpret(text: str, intent: Intent, room: Room) -> Meaning:
    if intent.kind == "act":
        return _action(text, intent, room)
    if intent.kind in ("recall", "handover") or intent.tool == "get_current_time":
        # These are about no one environment, so none is asked for.
        environment = room.earlier.environment if room.earlier else room.environments.default
        call = ToolCall(tool=intent.tool) if intent.tool else None
        return Meaning(intent.kind, environment, call, _so_far(room, environment))
    if intent.kind == "look":
        return _look(text, intent, room)
    return _investigation(text, room)


def is_bare(text: str) -> bool:
    """Whether it says nothing by itself, and can only be about what came before it."""
    return bool(_BARE_WHY.fullmatch(plain_words(text[:100])))


def _action(text: str, intent: Intent, room: Room) -> Meaning:
    if intent.place:
        room.check_place(intent.place)
    catalog = room.environment_for(text, acting=True)
    args = {"service": room.service_to_act_on(intent.about, catalog), **intent.args}
    call = ToolCall(tool=intent.tool, args=args)
    return Meaning("act", catalog.environment, call, _so_far(room, catalog.environment))


def _look(text: str, intent: Intent, room: Room) -> Meaning:
    catalog = room.environment_for(text, acting=False)
    guidance = _so_far(room, catalog.environment)
    args = {**intent.args, "service": room.service_to_look_at(text, catalog)}
    since = _since(text, room)
    if since and intent.tool != "check_service_status":
        args["window_minutes"] = max(1, math.ceil((room.now - since) / 60))
    return Meaning("look", catalog.environment, ToolCall(tool=intent.tool, args=args), guidance)


def _investigation(text: str, room: Room) -> Meaning:
    remarks = read_remarks(text)
    only_remarks = not remarks.rest
    if remarks.declines and only_remarks and not (remarks.rules_out or remarks.asks_after):
        environment = room.earlier.environment if room.earlier else room.environments.default
        guidance = _so_far(room, environment).then(Guidance(declined=remarks.declines))
        return Meaning("hold", environment, guidance=guidance)
    asked = room.earlier and room.earlier.command
    if (
        asked
        and asked.tool in READ_TOOLS
        and "service" in asked.args
        and only_remarks
        and remarks.asks_after
    ):
        # "And payment?", after a plain question, is the same question.
        return _look(text, Intent("look", asked.tool, asked.args), room)
    catalog = room.environment_for(text, acting=False)
    before = _so_far(room, catalog.environment)
    continues = room.earlier is not None and room.earlier.environment == catalog.environment
    strict = only_remarks and continues
    ruled_out = [name for typed in remarks.rules_out for name in _meant(typed, catalog, strict)]
    asks_after = [name for typed in remarks.asks_after for name in _meant(typed, catalog, strict)]
    named = [name for name in catalog.mentioned_in(text) if name not in ruled_out]
    said = Guidance(
        focus=[*asks_after, *named],
        ruled_out=ruled_out,
        declined=remarks.declines,
        since=_since(text, room),
    )
    guidance = before.then(said)
    is_follow_up = continues and bool(ruled_out or asks_after)
    if not is_follow_up:
        focus = said.focus or before.focus or _focus_from_room(text, room, catalog, continues)
        guidance = guidance.model_copy(update={"focus": focus})
    # Asking after a service puts it back among the suspects.
    still_out = [name for name in guidance.ruled_out if name not in asks_after]
    return Meaning(
        "investigate",
        catalog.environment,
        guidance=guidance.model_copy(update={"ruled_out": still_out}),
        is_follow_up=is_follow_up and said.since is None,
        asks_after=asks_after if continues else [],
    )


def _focus_from_room(text: str, room: Room, catalog: Catalog, continues: bool) -> list[str]:
    """With nothing to go by, looking everywhere beats asking."""
    if chosen := room.chosen.get("service"):
        return [] if chosen == ALL_SERVICES else [chosen]
    if quoted := catalog.mentioned_in(room.alert or " ".join(q.text for q in room.quotes)):
        return quoted
    if continues or room.quotes or "\n" in text:
        return []
    options = list(catalog.services) if is_bare(text) else catalog.guess(text)
    if len(options) > 1:
        raise which_service(options, catalog, or_all=True)
    return []


def _meant(typed: str, catalog: Catalog, strict: bool) -> list[str]:
    """ "It's not working" names no service, and is an ordinary remark. "And paymnt?" is a slip."""
    is_short = len(typed.split()) <= 2 and len(typed) <= 40
    found = catalog.guess(typed) if is_short else []
    if strict and is_short and not found and catalog.sounds_like_service(typed):
        catalog.resolve(typed)
    return found


def _so_far(room: Room, environment: str) -> Guidance:
    if room.earlier is None:
        return Guidance()
    if room.earlier.environment != environment:
        return Guidance(declined=room.earlier.guidance.declined)
    return room.earlier.guidance


def _since(text: str, room: Room) -> float | None:
    since = read_since(text, room.now, room.zone)
    if since and room.now - since > _LONGEST_LOOK_BACK_HOURS * 3600:
        raise Refusal(say("refusal.too_far_back", hours=_LONGEST_LOOK_BACK_HOURS))
    return since
