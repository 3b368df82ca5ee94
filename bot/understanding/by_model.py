"""Takes a model's word for what a message means. Code still fills the slots, and guards actions."""

import re
from dataclasses import replace

from agent.reasoners.understanding import Understanding, Utterance, Wish
from agent.request import Declined, Request
from bot.understanding.examples import further_examples
from bot.understanding.intents import Intent, Reading
from bot.understanding.parsing import ParsedMessage
from bot.understanding.phrasing import own_line
from bot.understanding.plain_requests import MOST_REQUESTS
from bot.understanding.repertoire import QUESTION, UNDO, Askable, Repertoire

_AMOUNT = re.compile(r"[+-]?\d{1,5}|x\d(?:\.\d)?|max|min")


def utterance(request: Request, repertoire: Repertoire, *, has_report: bool) -> Utterance:
    askables = repertoire.by_name.values()
    meanings = {
        each.name: _examples_of(each)
        for each in askables
        if not each.is_free_question and each.sort != "remark"
    }
    meanings[QUESTION] = ["which pods run the old image?", "why {service} and not the database?"]
    actions = [each.name for each in askables if each.sort == "action" and each.name != UNDO]
    has_paste = "\n" in request.text.strip()
    return Utterance(request, own_line(request.text), meanings, actions, has_report, has_paste)


def _examples_of(askable: Askable) -> list[str]:
    """Its fixed form, and one in free words."""
    further = further_examples().get(askable.name, [])
    return [askable.examples[0], *[each for each in further if len(each.split()) > 4][:1]]


def as_understood(
    understood: Understanding, by_example: Reading, message: ParsedMessage
) -> Reading:
    wishes = understood.requests[:MOST_REQUESTS]
    intents = [_intent_for(wish, message, by_example, is_alone=len(wishes) == 1) for wish in wishes]
    if all(each.kind in ("question", "investigate") for each in intents) and not understood.unsure:
        # One run takes the whole message.
        intents = sorted(intents, key=lambda each: each.kind == "question")[:1]
    doubted = [each for each in intents if _is_doubted(each, message)]
    if doubted or (understood.unsure and intents):
        return replace(by_example, intents=[], guesses=doubted or intents)
    asked = {each.name for each in intents}
    named = [
        name
        for name in (*understood.forbidden, *understood.tried)
        if name in message.repertoire.by_name
    ]
    known = {each.tool for each in by_example.declined}
    declined = [
        *by_example.declined,
        *(Declined(tool=name) for name in dict.fromkeys(named) if name not in known | asked),
    ]
    is_tried = not understood.forbidden and (by_example.is_tried or not by_example.declined)
    return Reading(intents, declined=declined, is_tried=is_tried)


def as_a_question(by_example: Reading) -> Intent:
    reports_trouble = any(each.kind == "investigate" for each in by_example.intents)
    return Intent("question", QUESTION, reports_trouble=reports_trouble)


def _intent_for(
    wish: Wish, message: ParsedMessage, by_example: Reading, *, is_alone: bool
) -> Intent:
    """Only what stands in the message is taken from the model."""
    words = "" if is_alone or wish.words not in message.line else wish.words
    if wish.meaning == QUESTION:
        return replace(as_a_question(by_example), words=words)
    intent = message.intent_for(wish.meaning, words)
    if intent.kind != "act":
        return intent
    if (
        wish.service
        and wish.service.casefold() in message.line.casefold()
        and message.is_a_name(wish.service)
    ):
        intent = replace(intent, about=wish.service, is_elsewhere=False)
    if "replicas" in intent.vague and _AMOUNT.fullmatch(wish.count):
        intent = replace(intent, vague={**intent.vague, "replicas": wish.count})
    return intent


def _is_doubted(intent: Intent, message: ParsedMessage) -> bool:
    if intent.kind in ("act", "undo"):
        return message.doubts(intent, is_vouched_for=True)
    askable = message.repertoire.by_name.get(intent.name)
    return bool(askable and (askable.needs_confirming or message.denies(askable)))
