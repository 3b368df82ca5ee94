"""What a message that orders no action most likely asks for, or else the best guesses."""

from bot.understanding.clauses import ScoredClause
from bot.understanding.intents import Intent, Reading
from bot.understanding.lexicon import lexicon
from bot.understanding.masking import Masked
from bot.understanding.moods import ASKING, is_a_question
from bot.understanding.parsing import ParsedMessage
from bot.understanding.repertoire import (
    HEALTH,
    INVESTIGATE,
    NEXT_STEP,
    NOT_NOW,
    REMARK,
    RULE_OUT,
    WHAT_IF,
    Askable,
)
from bot.understanding.which_service import stranger_in

MOST_REQUESTS = MOST_GUESSES = 3
LEAST_GUESS = 0.1
# An investigation that scores this share of the best score is a close second.
_CLOSE = 0.5
# Whatever led up to it, a message that ends so asks for a cause.
_JUST_INVESTIGATE = {"investigate", "please investigate", "排查", "排查一下", "请排查"}
_ASKING_WORDS = (
    "show",
    "search",
    "write",
    "watch",
    "notify",
    "graph",
    "summary",
    "before",
    "similar",
)
# Below this, words that name a service or a trouble are not waved away as a remark.
_FAINT = 0.3
# In characters. A shorter clause is like too many things.
_SHORTEST_REQUEST = 12


def added_requests(message: ParsedMessage) -> dict[int, Intent]:
    """By position, the clauses that are plain requests, and are joined by "and" to another."""
    clauses, spoken = message.clauses, {each.position for each in message.talk}
    return {
        position: message.intent_for(best.name, scored.clause.words)
        for position, scored in enumerate(clauses)
        if position not in spoken
        and any(each.clause.is_added for each in clauses[position : position + 2])
        and (best := message.best(scored.scores, clearly=True))
        and _is_a_plain_request(best)
    }


def _is_a_plain_request(askable: Askable) -> bool:
    is_grave = askable.cues or askable.needs_confirming
    return askable.sort in ("look", "command") and askable.family != REMARK and not is_grave


def plain_request(message: ParsedMessage, declines: bool, has_report: bool) -> Reading:
    # An action that the words unsay is no rival to the rest.
    unsaid = {each.action for each in message.talk if each.mood == "mere"}
    best = message.best(
        {name: score for name, score in message.scores.items() if name not in unsaid}
    )
    several = {each.name: each for each in added_requests(message).values()}
    if len(several) > 1 and best and best.name in several:
        return Reading(list(several.values())[:MOST_REQUESTS])
    if declines and not (best and best.teaches and not message.needs_confirming(best)):
        return Reading(_beside_declining(message))
    name = _reply_to_talk(message, best, has_report) or _meant(message, best)
    if best and name == best.name and not has_report and _wants_the_cause(message, best):
        name = INVESTIGATE
    if (
        name is None
        and message.has_paste
        and " " in message.text.strip()
        and not any(each.mood in ASKING for each in message.talk)
    ):
        name = INVESTIGATE
    return Reading([message.intent_for(name)]) if name else Reading(guesses=guesses_at(message))


def _reply_to_talk(message: ParsedMessage, best: Askable | None, has_report: bool) -> str | None:
    """The command that answers a supposed action, or one that is for later."""
    moods = {each.mood for each in message.talk}
    leading = message.repertoire.by_name.get(next(iter(message.scores), ""))
    if leading is None or moods.isdisjoint(("later", "wonders")):
        return None
    if leading.name == NEXT_STEP and has_report:
        return NEXT_STEP
    is_undecided = lexicon().moods["should"].find(message.masked.text) and not has_report
    if is_undecided and any(map(_reports_trouble, message.clauses[:-1])):
        # Whether it should be done depends on the cause, which nobody has looked for yet.
        return INVESTIGATE
    is_of_the_action = leading.sort in ("action", "remark") or leading.name in (NEXT_STEP, WHAT_IF)
    if is_of_the_action or (leading.name == INVESTIGATE and not _asks_why(message.masked)):
        return NOT_NOW if "later" in moods else WHAT_IF
    return None


def _meant(message: ParsedMessage, best: Askable | None) -> str | None:
    for last in message.clauses[1:][-1:]:
        if last.masked.text in _JUST_INVESTIGATE:
            return INVESTIGATE
    if best is None or best.sort == "action" or message.needs_confirming(best):
        return None
    tells_of_trouble = lexicon().synonyms["trouble"].find(message.masked.text)
    if best.name == INVESTIGATE:
        # It may end in a card and a case, so a faint likeness is not enough.
        is_plain = _asks_why(message.masked) or (
            tells_of_trouble and not is_a_question(message.masked.text)
        )
        return best.name if is_plain or message.best(message.scores, clearly=True) else None
    if best.family not in (HEALTH, REMARK) and not best.teaches and _is_rather_a_complaint(message):
        return INVESTIGATE
    if best.family == HEALTH and _names_a_topic(message):
        # Only an investigation can tell whether its readings speak to what was asked.
        return INVESTIGATE
    if best.family == REMARK:
        if any(_tells_of_trouble(each) for each in message.clauses[1:]) and not message.talk:
            # "Thanks, but payments is down now".
            return INVESTIGATE
        # "Every line with abc123, please and thank you" is no thanks.
        own = (
            message.best(each.scores, clearly=True)
            for each in message.clauses
            if len(each.clause.words) > _SHORTEST_REQUEST
        )
        if request := next((each for each in own if each and _is_a_plain_request(each)), None):
            return request.name if not message.talk else best.name
        is_faint = message.scores[best.name] < _FAINT
        return (
            None
            if is_faint and (tells_of_trouble or message.masked.all("service")) and not message.talk
            else best.name
        )
    return best.name


def _tells_of_trouble(scored: ScoredClause) -> bool:
    text = scored.masked.text
    is_of_a_service = "{service}" in text or lexicon().moods["still"].find(text)
    is_bad = lexicon().synonyms["trouble"].find(text) or "{code}" in text
    return bool(is_of_a_service and is_bad)


def _is_rather_a_complaint(message: ParsedMessage) -> bool:
    """It asks for nothing, and tells of trouble, as "the logs are full of timeouts" does."""
    scores, text, synonyms = message.scores, message.masked.text, lexicon().synonyms
    is_close = scores[INVESTIGATE] >= _CLOSE * next(iter(scores.values()))
    asks = any(is_a_question(each.masked.text) for each in message.clauses) or any(
        synonyms[name].find(text) for name in _ASKING_WORDS
    )
    is_quoted = synonyms["trouble"].find(" ".join(message.masked.all("quote"))) and lexicon().moods[
        "reported"
    ].find(text)
    return not asks and bool(
        message.has_paste or is_quoted or (is_close and synonyms["trouble"].find(text))
    )


def _reports_trouble(scored: ScoredClause) -> bool:
    """Of anything, be it a service or not."""
    words, text = lexicon(), scored.masked.text
    is_bad = words.synonyms["trouble"].find(text) or words.moods["errs"].find(text)
    return not is_a_question(text) and bool(is_bad or _tells_of_trouble(scored))


def _wants_the_cause(message: ParsedMessage, best: Askable) -> bool:
    """It reports trouble, and then only tells what it has seen, or asks what brought it about."""
    if best.sort != "look" or not message.clauses[1:]:
        return False
    words, rest = lexicon(), [each.masked.text for each in message.clauses[1:]]
    asks = any(words.synonyms[name].find(text) for name in _ASKING_WORDS for text in rest)
    if asks or not _reports_trouble(message.clauses[0]):
        return False
    return bool(words.moods["blames" if is_a_question(rest[-1]) else "states"].find(rest[-1]))


def _names_a_topic(message: ParsedMessage) -> bool:
    """As "is the disk ok?" does, and "are the errors gone?" does not."""
    words, text = lexicon(), message.masked.text
    metrics = (said for name, said in words.metrics.items() if name not in ("error", "latency"))
    named = (
        each.find(text.replace("everything", ""))
        for each in (words.things, words.settings, *metrics)
    )
    return any(named) or bool(stranger_in(text))


def _beside_declining(message: ParsedMessage) -> list[Intent]:
    """What the other clauses ask for. A reason for declining is no call to investigate."""
    moods = {each.position: each.mood for each in message.talk}
    for position, scored in enumerate(message.clauses):
        best = message.best(scored.scores, clearly=True)
        is_still_so = lexicon().moods["still"].find(scored.masked.text) and _tells_of_trouble(
            scored
        )
        if is_still_so and "tried" in moods.values():
            return [message.intent_for(INVESTIGATE)]
        if best and best.sort == "investigate":
            is_the_news = position < min(moods) and "tried" not in moods.values()
            if _asks_why(scored.masked) or is_the_news or best.name == RULE_OUT:
                return [message.intent_for(INVESTIGATE)]
        elif best and position not in moods and _is_a_plain_request(best):
            text = scored.masked.text
            if (
                is_a_question(text)
                or scored.clause.is_added
                or lexicon().synonyms["show"].find(text)
            ):
                return [message.intent_for(best.name, scored.clause.words)]
    return []


def guesses_at(message: ParsedMessage) -> list[Intent]:
    """An investigation is always among them."""
    by_name = message.repertoire.by_name
    likely = (by_name[name] for name, score in message.scores.items() if score >= LEAST_GUESS)
    intents = [message.intent_for(each.name) for each in likely if each.family != REMARK]
    spoken_of = {each.action for each in message.talk if each.mood not in ASKING}
    guesses = [each for each in intents if each.name not in spoken_of][:MOST_GUESSES]
    if any(each.kind == "investigate" for each in guesses):
        return guesses
    return [*guesses[: MOST_GUESSES - 1], message.intent_for(INVESTIGATE)]


def _asks_why(message: Masked) -> bool:
    synonyms = lexicon().synonyms
    return bool(synonyms["why"].find(message.text) or synonyms["investigate"].find(message.text))
