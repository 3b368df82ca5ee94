"""The target and the arguments of a request for an action."""

import math
import re
from dataclasses import replace
from typing import Any

from agent.actions.registry import declared_actions
from agent.change import Change
from agent.environments import Environments
from agent.tools.phrasing import SPAN, example_pattern, has_words_of
from agent.tools.registry import declared_tools
from agent.tools.tool import Tool
from bot.understanding.action_words import ActionWords, action_words, plain_rest
from bot.understanding.examples import is_strange
from bot.understanding.figures import figures_in, wants_more_of
from bot.understanding.intents import Intent
from bot.understanding.lexicon import lexicon, word_list
from bot.understanding.masking import Masked, mask
from bot.understanding.phrasing import number, whole
from bot.understanding.slots import amount_in, values_in
from bot.understanding.which_environment import (
    is_namespace,
    sounds_like_an_environment,
    without_places,
)
from bot.understanding.which_service import could_be_service

_IDENTIFIER = r"[A-Za-z0-9][A-Za-z0-9_.:@-]*"
_PLACE = re.compile(
    r"(?i)\b(?:in|on) (?:the )?([a-z][\w-]*)(?: (?:env|environment|namespace|cluster))?"
    r"(?= to | please| now|\W*$)|\((\S+)\)|在([^\s{}]+?)环境"
)
_REVISION = re.compile(r"(?:\bto|\brev(?:ision)?|版本|[到至第]) ?\{count\}")
_JUST_ONE = re.compile(
    r"\b(?:one|a single|that|this) (?:of the |\{service\} )?(?:pod|instance|replica)"
    r"|[一那这][个台](?:实例|副本|pod)|一台"
)
_LETS_PODS_ON = re.compile(r"un-?cordon|\bschedulable|解除|取消|解封|恢复|(?<!不)可调度")
_NODE_OF_A_POD = re.compile(r"\{instance\} ?(?:is on|is running on|runs on|'s node|所在)|node of ")
_UNTIL = re.compile(r"\b(?:until|till|til|overnight|tonight|weekend|forever)\b|[到至]|今晚|永久")
_PRONOUN = re.compile(r"\b(?:it|them|this|that)\b|它")
# Beyond so many words of no known use, a clause that names no service is no plain order.
_MOST_OTHER_WORDS = 2
_IS_ABOUT = re.compile(r"^(?:the )?([a-z][\w-]*?)(?:'s| is| are| looks| seems| keeps| has)\b")


def order_for(name: str, words: str, line: str, environments: Environments) -> Intent:
    """`words` is the clause that asks. What it leaves out, the rest of the line may give."""
    tool, spoken = declared_tools()[name], action_words()[name]
    parameters = tool.schema()["properties"]
    own, around = (mask(without_places(each, environments), environments) for each in (words, line))
    args = values_in(words, own, parameters) | _as_in_an_example(tool, words)
    args |= figures_in(words, line, spoken, parameters)
    if "minutes" in parameters and "minutes" not in args:
        args |= values_in(line, around, ["minutes"])
    # In "restart orders and cordon node-2" it is another clause's node.
    is_free = len(around.all("instance")) == 1 and not re.search("cordon|封锁|调度", around.text)
    if "instance" in parameters and "instance" not in args and is_free:
        args["instance"] = around.all("instance")[0]
    vague = {}
    if "replicas" in parameters:
        amount = amount_in(own)
        vague["replicas"] = (
            amount_in(around) if amount in "+-" and _gives_one_count(around) else amount
        )
    if "instance" in parameters and "instance" not in args and _JUST_ONE.search(own.text):
        vague["instance"] = ""
    if "minutes" in parameters:
        is_open_ended = "minutes" not in args and _UNTIL.search(own.text)
        if is_open_ended or args.get("minutes", 0) > parameters["minutes"].get("maximum", math.inf):
            args.pop("minutes", None)
            vague["minutes"] = words if is_open_ended else ""
    if "memory_limit" in parameters and not args and (limit := wants_more_of(words)):
        vague[limit] = ""
    if "cordoned" in parameters:
        args |= {"cordoned": False} if _LETS_PODS_ON.search(own.text) else {}
        # "Cordon and drain node-3".
        args = values_in(line, around, ["node"]) | args
        if "node" in args and _NODE_OF_A_POD.search(around.text):
            vague["node"] = args.pop("node")
    if "revision" in parameters:
        vague |= _revision(own, args)
    if "alert" in parameters and "alert" not in args:
        args |= values_in(line, around, ["alert"])
        vague |= {} if "alert" in args else {"alert": " ".join(spoken.others_in(own.text))}
    place = _place(words, args, environments)
    said = (value for name, value in vague.items() if name != "minutes")
    given = " ".join(map(str, [place, *args.values(), *said])).casefold()
    about, is_elsewhere = (
        ("", False)
        if "instance" in args and not own.all("service")
        else _target(own, around, spoken, given)
    )
    if lexicon().moods["excepts"].find(own.text):
        about, is_elsewhere = "", True
    elif not tool.is_about_a_service:
        named = (own.all("service") or around.all("service")) if "service" in parameters else ()
        about, is_elsewhere = "".join(named[:1]), False
    return Intent("act", name, args, about, place, words, vague, is_elsewhere)


def corrected(order: Intent, correction: Masked | None) -> Intent:
    """For "restart orders, sorry, payments". The asker confirms what came of it."""
    if correction is None:
        return order
    vague = dict(order.vague)
    if (counts := correction.all("count")) and "replicas" in vague:
        sign = vague["replicas"][0] if vague["replicas"][0] in "+-" else ""
        vague["replicas"] = f"{sign}{number(counts[-1]):.0f}"
    about = "".join(correction.all("service")[-1:]) or order.about
    return replace(order, about=about, vague=vague, is_guess=True)


def is_misaimed(order: Intent, environments: Environments, *, is_vouched_for: bool) -> bool:
    """Whether it may not be about the service, as "restart the redis of orders" is not.

    Where a model vouches for it, words that are merely unknown are no reason to doubt.
    """
    spoken, words = action_words()[order.name], lexicon()
    masked = mask(without_places(order.words, environments), environments)
    text, given = masked.text, " ".join(map(str, [order.about, *order.args.values()])).casefold()
    others = [word for word in spoken.others_in(text) if word not in given and not is_vouched_for]
    if not declared_tools()[order.name].is_about_a_service:
        return len(others) > 1 and not (any(masked.values.values()) or spoken.objects.find(text))
    values = order.args.values()
    # "Memory" and "job" name something else only for an action that is not about them.
    things, settings = (
        word_list(",".join(word for word in each.words if word not in spoken.objects.words))
        for each in (words.things, words.settings)
    )
    if "{service}" in text and any(each[0] not in values for each in things.find_all(text)):
        return True
    if len(_services_in(masked)) > 1 and re.search(r"\{service\}(?:'s| of|的)", text):
        return True
    if "{service}" not in text:
        is_wordy = (
            sum(1 if word.isascii() else len(word) / 2 for word in others) > _MOST_OTHER_WORDS
        )
        return bool(settings.find(text)) or (is_wordy and not masked.all("count"))
    before, _, after = words.moods["polite"].removed_from(text).partition("{service}")
    verb = spoken.verbs.find(before) or spoken.idioms.find(before)
    following = re.match(r"(?:'s)? ?(?:[a-z]+|的(?:\{\w+\}|.){1,4})|", after)
    round_it = f"{before[verb.end() :] if verb else ''} {following[0] if following else ''}"
    # The cut may fall inside a known word.
    beside = [word for word in spoken.others_in(round_it) if word in " ".join(others)]
    # Chinese has no spaces to tell where the target ends, so only a known word is a reason.
    return bool(
        settings.find(round_it) or any(map(str.isascii, beside)) or (beside and "的" in round_it)
    )


def _target(own: Masked, around: Masked, spoken: ActionWords, given: str) -> tuple[str, bool]:
    """The service as typed, and whether "it" may be something other than the thread's.

    `given` holds the other arguments.
    """
    if named := _services_in(own):
        return (named[0], False) if len(named) == 1 else ("", True)
    things, verb = lexicon().things, spoken.verbs.find(own.text)
    others = [word for word in spoken.others_in(own.text) if word not in given]
    if thing := things.find(" ".join(others)):
        return thing[0], False
    unknown = [*others, *(each for each in own.all("id") if each.casefold() not in given)]
    if verb and len(unknown) == 1 and not _PRONOUN.search(own.text):
        is_after = not others or others[0] in own.text[verb.end() :]
        # One unknown word after the verb is a name, or a slip for one.
        if (is_after and unknown[0].isascii()) or f"{unknown[0]}服务" in own.text:
            return unknown[0], False
    if len(named := _services_in(around)) == 1:
        return named[0], False
    subject = _IS_ABOUT.match(around.text)
    return "", bool(named or things.find(around.text) or (subject and is_strange(subject[1])))


def _services_in(masked: Masked) -> list[str]:
    return list(dict.fromkeys(each.casefold() for each in masked.all("service")))


def _place(words: str, args: dict[str, Any], environments: Environments) -> str | None:
    """Where it is to happen, if that is no known environment: a namespace, or a mistake."""
    found = _PLACE.search(without_places(words, environments))
    place = next(filter(None, found.groups())) if found else ""
    # "In there" and "in parallel" name none.
    is_known = is_namespace(place, environments) or sounds_like_an_environment(place)
    is_a_place = place and (is_known or is_strange(place)) and place not in args.values()
    return place if is_a_place and not could_be_service(place, environments) else None


def _revision(own: Masked, args: dict[str, Any]) -> dict[str, str]:
    """A revision's number goes into `args`. Any other name of one has to be looked up."""
    if _REVISION.search(own.text) and own.all("count")[-1].isdecimal():
        args["revision"] = int(number(own.all("count")[-1]))
        return {}
    named = [*own.all("version"), *own.all("id"), *own.all("count")]
    return {"revision": named[0]} if named else {}


def _gives_one_count(line: Masked) -> bool:
    """As the second clause of "scale orders, 4 replicas" does."""
    return len(line.all("count")) == 1 and bool(
        re.search(r"(?:to|it|[,到]) ?\{count\} ?(?:replicas|pods|instances|个|台|$)", line.text)
    )


def exact_order(words: str, environments: Environments) -> str | None:
    """The action of which the words are an example, with a known service and nothing more."""
    for tool in declared_actions():
        match = _example_fitting(tool, words)
        typed = match.groupdict().get("service") if match else None
        if typed and any(catalog.find(typed) for catalog in environments.catalogs.values()):
            return tool.name
    return None


def _example_fitting(tool: Tool[Change], words: str) -> re.Match[str] | None:
    def slot(name: str) -> str:
        known = {
            "service": "(?P<service>.+?)",
            "minutes": SPAN,
            "replicas": r"\d+",
            "revision": r"\d+",
            **dict.fromkeys(("min_replicas", "max_replicas"), r"\d+"),
            **dict.fromkeys(("cpu_limit", "memory_limit"), r"\d[\w.]*"),
        }
        return known.get(name, rf"(?P<{name}>{_IDENTIFIER})")

    examples = sorted(tool.asked.examples if tool.asked else (), key=lambda each: -each.count("{"))
    likely = (example_pattern(each, slot) for each in examples if has_words_of(each, words))
    return next(filter(None, (whole(pattern, words) for pattern in likely)), None)


def _as_in_an_example(tool: Tool[Change], words: str) -> dict[str, Any]:
    """The arguments that no reader of slots knows, from an example that fits word for word."""
    fields, match = tool.schema()["properties"], _example_fitting(tool, words)
    objects = action_words()[tool.name].objects
    return {
        name: int(value) if _is_a_count(fields[name]) else value
        for name, value in (match.groupdict() if match else {}).items()
        if name in fields.keys() - {"service"} and plain_rest(value.casefold(), objects)
        if value.isdecimal() or not _is_a_count(fields[name])
    }


def _is_a_count(field: dict[str, Any]) -> bool:
    return bool(field.get("anyOf", [field])[0].get("type") == "integer")
