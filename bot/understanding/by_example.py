"""Reads a message with no model, by how like the examples it is."""

from dataclasses import replace

from bot.understanding.action_words import action_words
from bot.understanding.calls import read_call
from bot.understanding.figures import is_one_more_figure
from bot.understanding.follow_ups import read_remarks
from bot.understanding.intents import Intent, Reading
from bot.understanding.moods import ASKING
from bot.understanding.orders import exact_order, order_for
from bot.understanding.parsing import ParsedMessage
from bot.understanding.past import (
    asks_about_the_past,
    surely_asks_about_the_past,
)
from bot.understanding.phrasing import command_words
from bot.understanding.plain_requests import (
    LEAST_GUESS,
    MOST_GUESSES,
    MOST_REQUESTS,
    added_requests,
    guesses_at,
    plain_request,
)
from bot.understanding.repertoire import (
    INVESTIGATE,
    RECALL,
)
from bot.understanding.trace_ids import with_trace_id


def read_by_example(message: ParsedMessage, *, has_report: bool = False) -> Reading:
    return with_trace_id(message, _by_words(message, has_report))


def _by_words(message: ParsedMessage, has_report: bool) -> Reading:
    if exact := _exact(message):
        return Reading([exact], is_exact=True)
    declined = message.declined()
    is_forbidden = any(each.mood == "forbids" for each in message.talk)
    orders = _orders(message)
    if _recalls(message, orders, has_report):
        # Of a trouble elsewhere, "pods do not restart" is only the symptom.
        is_ban = is_forbidden and (has_report or any(each.service for each in declined))
        return Reading(
            [message.intent_for(RECALL)], declined=declined if is_ban else [], is_exact=True
        )
    reading = orders or plain_request(message, bool(declined), has_report)
    if any(message.repertoire.by_name[each.name].teaches for each in reading.intents):
        # "We restarted it, and that was the fix" rules nothing out.
        return reading
    return replace(reading, declined=declined, is_tried=not is_forbidden)


def _exact(message: ParsedMessage) -> Intent | None:
    if call := read_call(command_words(message.text)):
        return Intent("call", call.tool, call.args, call.service)
    if action := exact_order(command_words(message.text), message.environments):
        return order_for(action, message.line, message.line, message.environments)
    if not message.line.strip("? "):
        return Intent("investigate", INVESTIGATE)
    example = message.repertoire.exactly(message.masked)
    if example and not (example.teaches or example.needs_confirming):
        return message.intent_for(example.name)
    remarks = read_remarks(message.text)
    names = [*remarks.rules_out, *remarks.asks_after]
    if names and not remarks.rest and all(map(message.is_a_name, names)):
        return Intent("investigate", INVESTIGATE)
    return None


def _recalls(message: ParsedMessage, orders: Reading | None, has_report: bool) -> bool:
    """A symptom sounds like a report of trouble, but "…, seen this before?" asks for the past."""
    if orders and orders.intents:
        # In "hub is down, revert no help, feels like deja vu", nothing is ordered.
        is_aimed = message.masked.all("service") and any(each.about for each in orders.intents)
        return not (is_aimed or has_report) and surely_asks_about_the_past(message)
    is_one_of_several = len({each.name for each in added_requests(message).values()}) > 1
    return asks_about_the_past(message, has_report=has_report) and not (
        is_one_of_several and message.masked.all("service")
    )


def _orders(message: ParsedMessage) -> Reading | None:
    """With whatever else is asked for after an "and"."""
    asking = [each for each in message.talk if each.mood in ASKING]
    orders = {}
    for talk in asking:
        order = message.intent_for(talk.action, message.words_of(talk))
        is_guess = talk.mood == "doubtful" or message.doubts(order)
        # "Restart orders, no wait, restart payments".
        is_replaced = is_guess and any(
            each.mood == "order" and each.position > talk.position for each in asking
        )
        if not is_replaced:
            orders[talk.position] = replace(order, is_guess=is_guess)
    if all(each.is_guess for each in orders.values()):
        best = message.best(message.scores, clearly=True)
        is_something_else = best and best.sort not in ("action", "remark")
        is_plain = any(
            message.clauses[at].best == each.name
            and action_words()[each.name].verbs.find(each.words)
            for at, each in orders.items()
        )
        if not orders or (is_something_else and not is_plain):
            return None
        if len(orders) == 1:
            others = [
                each
                for each in guesses_at(message)
                if each.kind == "investigate"
                or (
                    each.kind not in ("act", "undo")
                    and message.scores[each.name] >= 2 * LEAST_GUESS
                )
            ]
            return Reading(guesses=[*orders.values(), *others][:MOST_GUESSES])
    distinct: list[Intent] = []
    for _, intent in sorted((added_requests(message) | orders).items()):
        if not any(_repeats(intent, earlier) for earlier in distinct):
            distinct.append(intent)
    return Reading(distinct[:MOST_REQUESTS])


def _repeats(intent: Intent, earlier: Intent) -> bool:
    """As the second half of "bounce it, just restart it" does."""
    has_figures = earlier.kind == "act" and any(
        name.endswith(("_replicas", "_limit", "_request")) for name in earlier.args
    )
    if has_figures and is_one_more_figure(intent.words, action_words()[earlier.name]):
        return True
    is_same_target = intent.about.casefold() in ("", earlier.about.casefold())
    return intent.name == earlier.name and is_same_target and intent.args in ({}, earlier.args)
