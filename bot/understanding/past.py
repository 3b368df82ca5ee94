"""Whether a message asks about earlier incidents.

People tell a symptom at length, and turn to the past in a few words, anywhere in the message. So
each clause is judged by itself: by its tense, the time that it speaks of, and what it is like.
"""

import re

from bot.understanding.action_words import action_words
from bot.understanding.intents import Reading
from bot.understanding.lexicon import lexicon
from bot.understanding.parsing import ParsedMessage
from bot.understanding.past_subject import is_a_whole_symptom, names_a_trouble, without_the_asking
from bot.understanding.pastes import asking_line, is_pasted
from bot.understanding.repertoire import INVESTIGATE, RECALL
from bot.understanding.tenses import ClauseTime, is_long_ago, names_a_day, times_of

_BY_NAME = re.compile(
    r"(?i)^(?:what (?:caused|happened (?:with|in|during)|was the (?:root )?cause of)"
    r"|how did we (?:fix|solve|handle)|tell me about) (?:the|that) (?!current|ongoing|latest|whole)"
    r"(?:\S+ ){1,3}(?:outage|incident|problem|issue|thing|bug|attack)\W*$"
)
# How like the examples a clause must be: alone, beside a word for "earlier", or in the past tense.
_LIKE, _LIKE_IN_PART, _A_LITTLE_LIKE = 0.5, 0.35, 0.2
_MOST_READ = 2000


def asks_about_the_past(message: ParsedMessage, *, has_report: bool = False) -> bool:
    if line := asking_line(message.text):
        last = message.of_line(line)
        if last.scores.get(RECALL, 0) >= _LIKE or _asks(last, has_report=True):
            return True
    return _asks(message, has_report)


def surely_asks_about_the_past(message: ParsedMessage) -> bool:
    return any(
        time.is_sure and not time.is_lately and clause.best not in action_words()
        for clause, time in zip(message.clauses, times_of(message), strict=True)
    )


def may_ask_about_the_past(message: ParsedMessage, reading: Reading, *, has_sources: bool) -> bool:
    """Too little to go by, unless a past case turns out to be about the same thing.

    It names nothing that runs here, and is not clearly another request.
    """
    intents, best = reading.intents, message.best(message.scores, clearly=True)
    is_plain = (best and best.name not in (RECALL, INVESTIGATE)) or any(
        each.name == RECALL or each.kind in ("act", "undo", "call") for each in intents
    )
    if is_plain or reading.is_exact or reading.declined or message.masked.all("service"):
        return False
    if not names_a_trouble(without_the_asking(message.text[:_MOST_READ])):
        return False
    every = times_of(message)
    hints = _hints(message, every, is_a_report=best is not None and best.name == INVESTIGATE)
    if not has_sources:
        # There is nothing to look at but the memory.
        return all(each.kind != "command" for each in intents) or hints
    if any(each.is_lately for each in every[-1:]):
        return False
    return hints or (reading.is_unsure and any(each.is_asked for each in every))


def _hints(message: ParsedMessage, every: list[ClauseTime], *, is_a_report: bool) -> bool:
    past = lexicon().past
    if is_a_report and any(each.wants_a_cause for each in every):
        return False
    if is_long_ago(message.line) or names_a_day(message.line):
        return not (message.has_paste or is_pasted(message.line))
    if any(each.names_a_record for each in every) and past["seeking"].find(message.line):
        return not past["ordering"].find(message.line)
    # "Why did checkout fail?" is in the past tense too.
    if lexicon().synonyms["why"].find(message.line) or past["ordering"].find(message.line):
        return False
    return bool(past["hinting"].find(message.line)) or any(
        not each.is_lately and (each.is_earlier or (each.is_asked and each.is_past_tense))
        for each in every
    )


def _asks(message: ParsedMessage, has_report: bool) -> bool:
    every = times_of(message)
    open_ones = [each for each in every if not (each.is_lately or each.is_another_request)]
    subject = without_the_asking(message.line)
    # With a report above, or a service named, "did it restart?" is about the present trouble.
    is_of_here = has_report or bool(message.masked.all("service"))
    is_elsewhere = names_a_trouble(subject) and not (
        is_of_here or any(each.is_lately for each in every[-1:])
    )
    if is_elsewhere and _BY_NAME.search(message.line) and not message.has_paste:
        return not lexicon().things.find(message.line)
    # In "the certificate expired on 2026-03-01, why?" the date is only a part of the symptom.
    is_dated = is_long_ago(message.line) and not (
        is_of_here or message.has_paste or lexicon().synonyms["trouble"].find(subject)
    )
    opens_surely = any(each.is_sure for each in every[:1])
    if any(each.wants_a_cause for each in every) and not (opens_surely or is_dated):
        return False
    if any(each.names_a_record for each in open_ones) and _wants_to_read(message, subject):
        return True
    best = message.best(message.scores, clearly=True)
    rival = best.name if best and best.name != RECALL else None
    is_outdone = rival is not None and rival != INVESTIGATE and message.scores[rival] >= _LIKE
    if any(each.is_sure for each in open_ones):
        return is_elsewhere or not is_outdone
    if is_outdone:
        return False
    asked = [each for each in open_ones if each.is_asked]
    if any(each.is_earlier for each in open_ones):
        return (is_dated and bool(asked)) or any(
            each.is_past_tense or (each.is_earlier and each.likeness >= _LIKE_IN_PART)
            for each in asked
        )
    # Only the tense is left to tell by, which "did someone deploy?" has too.
    follows_a_symptom = len(every) > 1 and rival in (None, INVESTIGATE)
    if follows_a_symptom and any(each.likeness >= _LIKE for each in asked):
        return True
    is_like_nothing = (
        message.best(message.scores) is None or message.scores.get(RECALL, 0) >= _A_LITTLE_LIKE
    )
    return (
        is_elsewhere
        and is_a_whole_symptom(subject)
        and (follows_a_symptom or (is_like_nothing and not rival))
        and any(each.is_of_experience for each in asked)
    )


def _wants_to_read(message: ParsedMessage, subject: str) -> bool:
    """A postmortem, and not to have one written."""
    past = lexicon().past
    is_sought = past["seeking"].find(message.line) and not any(
        past[name].find(message.line) for name in ("ordering", "writing")
    )
    return bool(is_sought) and names_a_trouble(subject)
