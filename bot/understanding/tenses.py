"""What time each clause of a message speaks of. The words are under `past` in lexicon.yaml."""

import re
from dataclasses import dataclass

from bot.understanding.clauses import ScoredClause
from bot.understanding.lexicon import lexicon
from bot.understanding.moods import is_a_question
from bot.understanding.parsing import ParsedMessage
from bot.understanding.repertoire import RECALL
from memory.files.days import days_in

_LIKE_A_REQUEST = 0.5
_MONTH = "january|february|march|april|june|july|august|september|october|november|december"
_LONG_AGO = re.compile(
    rf"\b(?:(?:in|last|from|of) (?:may|20[12]\d)\b(?![-/:.]\d)|(?:in|last|of|the) (?:{_MONTH})\b"
    r"|(?:months?|years?) (?:ago|back))|[\d一二三四五六七八九十] ?月(?:份|初|底|中|那)",
    re.IGNORECASE,
)
_THAT_INCIDENT = re.compile(
    r"(?i)\b(?:in|from|during|after|of|with|about|was) that (?:\S+ ){1,3}"
    r"(?:thing|incident|outage|mess|saga|fiasco)\b"
    r"|那[个场起](?:事故|故障|事儿?|锅)"
)
_LATELY = re.compile(
    r"\b(?:past|last) (?:\d+ ?|few |couple (?:of )?|half an? )?"
    r"(?:m|mins?|minutes?|h|hrs?|hours?|night)\b"
    r"|\b(?:mins?|minutes?|hours?) ago\b|\d ?[ap]m\b|\d:\d\d|分钟|小时|钟头",
    re.IGNORECASE,
)
# Where "before" has an object, as "before lunch" and 出问题之前 have, it is about the present.
_BEFORE = re.compile(
    r"(?<!than )(?<!as )(?<!like )\bbefore\b(?= ?(?:[?,.:;!]|$|(?:and|or|on|in|with|where|when)\b))"
    r"|(?<![题警挂现生障错布线启滚级前钟时点这那在跟和比])之前",
    re.IGNORECASE,
)
_COMPARED = re.compile(
    r"(?i)\b(?:like|as|than|since|from) (?:the )?last time\b|[跟和像比]上一?[次回]"
)
_EXPERIENCED = re.compile(r"(?<![不通经超难错跳绕穿透])过(?![期载多高低大小滤程来去热慢快长短量])")
_HOW_IT_WAS = re.compile(r"(?:怎么|咋|如何|哪|啥|什么|谁|是).*的\W*$|了(?:吗|没|多|哪|啥|什么|几)")
_OPENS_A_QUESTION = re.compile(
    r"(?i)^(?:(?:so|and|btw|hey|ok|also) )?(?:did|didn'?t|was|wasn'?t|were)\b"
)
_ASKED_ZH = re.compile(r"(?:[吗么没不]|没有)\W*$|哪|啥|什么|多少|多久|几[次回]")


@dataclass(frozen=True)
class ClauseTime:
    is_sure: bool
    is_asked: bool
    is_past_tense: bool
    # "Have we", "did they" or 过, as against any past tense.
    is_of_experience: bool
    is_earlier: bool
    # As "…, seen this before? why is it failing?" does. An investigation recalls as well.
    wants_a_cause: bool
    is_lately: bool
    names_a_record: bool
    likeness: float
    # It is like a request for something else, and of a service that runs here.
    is_another_request: bool


def times_of(message: ParsedMessage) -> list[ClauseTime]:
    return [_time_of(each, message) for each in message.clauses]


def _time_of(scored: ScoredClause, message: ParsedMessage) -> ClauseTime:
    words, past = scored.clause.words, lexicon().past
    # Clauses are cut at "before", so what follows a clause is read with it.
    at = message.line.find(words) + len(words)
    with_ending = words + (m[0] if (m := re.match(r" before\b\W*\w*", message.line[at:])) else "")
    is_last = not message.line[at:].strip(" ?!.。") or with_ending != words
    is_marked = is_last and message.line.rstrip("! ").endswith("?")
    if message.line.startswith(" since", at):
        words = words.removesuffix(" ever")
    opens = past["asking"].find(words) or _OPENS_A_QUESTION.search(words)
    is_asked = bool(opens or is_marked or is_a_question(words) or _ASKED_ZH.search(words))
    is_compared = _COMPARED.search(words)
    best = message.best(scored.scores, clearly=True)
    is_sure = bool(
        (past["sure"].find(words) and not is_compared)
        or _THAT_INCIDENT.search(words)
        or (is_marked and len(message.clauses) > 1 and past["closing"].opens(words))
    )
    is_earlier = not is_compared and bool(
        past["earlier"].find(words) or _BEFORE.search(with_ending) or is_long_ago(words)
    )
    is_of_experience = bool(opens or _EXPERIENCED.search(words))
    is_past_tense = is_of_experience or bool(_HOW_IT_WAS.search(words))
    why, look_into = (lexicon().synonyms[name] for name in ("why", "investigate"))
    asks_why = (why.find(words) and is_a_question(words)) or look_into.opens(words)
    return ClauseTime(
        is_sure=is_sure,
        is_asked=is_asked,
        is_past_tense=is_past_tense,
        is_of_experience=is_of_experience and not (best and best.sort == "look"),
        is_earlier=is_earlier,
        wants_a_cause=bool(asks_why) and not (is_sure or is_earlier or is_past_tense),
        is_lately=bool(past["lately"].find(words) or _LATELY.search(words)),
        names_a_record=bool(past["record"].find(words)),
        likeness=scored.scores.get(RECALL, 0),
        is_another_request=_is_another_request(scored, message),
    )


def _is_another_request(scored: ScoredClause, message: ParsedMessage) -> bool:
    # "When was the last time it was deployed" names no trouble, so a narrow lead is enough.
    is_calm = not lexicon().synonyms["trouble"].find(scored.masked.text)
    is_like = is_calm and scored.scores.get(scored.best, 0) >= _LIKE_A_REQUEST
    best = message.best(scored.scores, clearly=not is_like)
    return bool(best and best.sort in ("look", "action") and scored.masked.all("service"))


def is_long_ago(words: str) -> bool:
    """A day with a time of day beside it is of the present trouble, or from its log."""
    is_dated = any(day.has_year for day in days_in(words)) and not _LATELY.search(words)
    return is_dated or bool(_LONG_AGO.search(words))


def names_a_day(words: str) -> bool:
    return bool(days_in(words)) and not _LATELY.search(words)
