"""Whether words that speak of an action ask for it.

Similarity cannot be trusted with this, since "restart it" and "don't restart it" are so alike.
So an order must both be like the action's examples and be free of all that would unsay it.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from bot.understanding.action_words import ActionWords, action_words, plain_rest
from bot.understanding.clauses import ScoredClause
from bot.understanding.lexicon import WordList, lexicon
from bot.understanding.repertoire import DECLINED, TRIED

Mood = Literal[
    "order",
    "doubtful",  # it may be an order
    "forbids",
    "tried",
    "later",  # at another time, or on a condition
    "wonders",
    "mere",  # it only speaks of one
]
ASKING = ("order", "doubtful")

# An action that scores this share of the best score may still be what is meant.
_NEAR = 0.6
# What a clause must score for an idiom in it, such as "kick", to be taken for an order.
_IDIOM_SCORE = 0.3
_INFLECTED = re.compile(r"[a-z]{2}(?:ed|ing|(?<!s)s)\b")
# As in "try restarting it" and "I need it restarted".
_TAKES_A_PARTICIPLE = re.compile(r"\b(?:try|needs?|get|want|have|mind|with)\b")
_ASKS_OF_THE_PAST = re.compile(r"^(?:who|why|when|did|was)\b|谁|为什么|为啥")
_STILL_WANTS = re.compile("forget|i want|忘")
_JOINED_VERB = re.compile(r"\b(?:or|and|nor)\b|[或和、/]")


def is_a_question(text: str) -> bool:
    """Of a masked text. "Can you restart it?" is none."""
    moods = lexicon().moods
    if moods["polite"].find(text) and not _ASKS_OF_THE_PAST.search(text):
        return False
    chinese = (mark for mark in moods["question"].find_all(text) if not mark[0].isascii())
    return text.endswith(("?", "么")) or moods["question"].opens(text) or any(chinese)


def _tells_when(times: WordList, text: str) -> bool:
    """ "Tonight's deploy" only tells which."""
    return any(not re.match(r"'s|那?次| ?的", text[mark.end() :]) for mark in times.find_all(text))


class SpokenOf:
    """One verb of an action, in its clause and its message."""

    def __init__(
        self,
        words: ActionWords,
        verb: re.Match[str],
        clauses: Sequence[ScoredClause],
        position: int,
    ) -> None:
        self._marks = lexicon().moods
        plain = self._marks["polite"].removed_from
        self._words, self._verb, self._scored = words, verb[0], clauses[position]
        self._text = self._scored.masked.text
        self._before, self._after = (
            plain(self._text[: verb.start()]),
            plain(self._text[verb.end() :]),
        )
        self._earlier = [plain(each.masked.text) for each in clauses[:position]]
        self._later = [plain(each.masked.text) for each in clauses[position + 1 :]]
        self._as_typed_later = [each.masked.text for each in clauses[position + 1 :]]

    @property
    def mood(self) -> Mood:
        marks, best = self._marks, self._scored.best
        if is_a_question(self._text) and not (best == TRIED and "?" not in self._text):
            if _ASKS_OF_THE_PAST.search(self._text):
                return "mere"
            return "doubtful" if self._is_bare or best == self._words.name else "wonders"
        if self._is_forbidden:
            others = (self._after, *self._earlier, *self._later)
            return (
                "doubtful"
                if any(map(marks["unable"].find, others)) and "can" in self._before
                else "forbids"
            )
        if self._is_told and self._is_governed_by(marks["denies"]):
            return "mere"
        if self._is_put_off:
            asks = any(map(is_a_question, self._later)) or best in ("what_if", "next_step")
            return "wonders" if asks else "later"
        if marks["wish"].find(self._before):
            return "wonders"
        if self._is_tried:
            return "tried"
        if marks["reported"].find(self._before):
            return "doubtful" if best == self._words.name and not self._is_told else "mere"
        if self._is_told or not (self._is_bare or self._is_near):
            if best == DECLINED and not self._is_past and not _STILL_WANTS.search(self._text):
                return "forbids"
            return "tried" if best == TRIED else "mere"
        return "order" if self._is_like_an_order and not self._may_be_unsaid else "doubtful"

    @cached_property
    def _is_plain_verb(self) -> bool:
        return bool(self._words.verbs.find(self._verb))

    @cached_property
    def _is_inflected(self) -> bool:
        is_listed = self._verb in self._words.idioms.words
        return bool(_INFLECTED.search(self._verb.split()[0])) and not is_listed

    @cached_property
    def _is_past(self) -> bool:
        if self._verb.isascii():
            is_past = self._is_inflected and self._verb.split()[0].endswith("ed")
            return is_past and not _TAKES_A_PARTICIPLE.search(self._text)
        # 把它重启了 is an order, and 它重启了 is news.
        is_done = re.search("了(?![吧没])", self._after) and not re.search("[把给帮]", self._text)
        return bool(is_done or re.match("到?过", self._after))

    @property
    def _is_told(self) -> bool:
        return self._is_past or (self._is_inflected and not _TAKES_A_PARTICIPLE.search(self._text))

    @cached_property
    def _is_bare(self) -> bool:
        """It has nothing but the verb and what an order needs, whatever it may be like."""
        return self._is_plain_verb and not (self._is_inflected or self._words.others_in(self._text))

    @property
    def _is_near(self) -> bool:
        scores, best = self._scored.scores, self._scored.best
        return best in action_words() or scores.get(self._words.name, 0) >= _NEAR * scores.get(
            best, 1
        )

    @property
    def _is_like_an_order(self) -> bool:
        scored, name = self._scored, self._words.name
        if not self._is_plain_verb:
            return scored.best == name and scored.scores[name] >= _IDIOM_SCORE
        return self._is_bare or scored.best in action_words()

    @property
    def _is_forbidden(self) -> bool:
        is_governed = self._is_governed_by(self._marks["forbids"]) and not self._is_past
        return is_governed or bool(self._marks["is_out"].find(self._after))

    @property
    def _is_tried(self) -> bool:
        """By a person. "Orders restarted" tells of the service alone."""
        if self._is_governed_by(self._marks["done"]) or self._marks["in_vain"].find(self._after):
            return True
        if not self._verb.isascii() and _tells_when(self._marks["back_then"], self._before):
            return True
        has_an_object = self._verb.isascii() and re.match(
            r" ?(?:the )?(?:\{service\}|it\b)", self._after
        )
        is_said_so = any(
            self._marks[name].find(text)
            for name in ("tried", "in_vain")
            for text in (self._text, *self._later)
        )
        is_by_a_person = has_an_object or is_said_so or self._after.startswith(("过", "到过"))
        return self._is_past and bool(is_by_a_person) and self._scored.best != "investigate"

    @property
    def _is_put_off(self) -> bool:
        marks, own = self._marks, f"{self._before} {self._after}"
        # The 自动 of 自动扩缩容 and the 定时 of 定时任务 tell no time.
        for name in self._words.objects.words:
            if name not in marks["later"].words and marks["later"].find(name):
                own = own.replace(name, " ")
        if any(map(marks["condition"].find, [*self._earlier, own])):
            return True
        # "Mute it until 3:00" tells for how long.
        if (
            _tells_when(marks["later"], own) or marks["sequence"].find(own)
        ) and not self._words.lasts:
            return True
        later = marks["later"]
        return any(
            later.find(text) and not plain_rest(text, later)
            for text in (*self._earlier, *self._later)
        )

    @property
    def _may_be_unsaid(self) -> bool:
        marks = self._marks
        waits = (text for text in self._earlier if plain_rest(text, marks["sequence"]))
        return bool(
            marks["forbids"].find(self._before)
            or self._is_somebody_elses
            or any(map(marks["sequence"].opens, waits))
            or any(map(marks["reported"].find, self._earlier[-1:]))
            or any(map(marks["retracts"].find, [self._after, *self._as_typed_later]))
            or any(map(marks["condition"].opens, self._later))
            or any(map(marks["sequence"].opens, self._later))
        )

    @property
    def _is_somebody_elses(self) -> bool:
        """As in "Bob will restart it" and "Bob, restart it". A reason may run on into an order."""
        synonyms = lexicon().synonyms
        known = [synonyms[name] for name in ("trouble", "greeting", "thanks", "you", "well")]
        # What stands after 把, or before one of its objects, describes the target.
        subject = re.split("[把将给]", self._before)[0]
        leading = not self._words.objects.find(subject) and self._words.others_in(subject)
        called = [text for text in self._earlier[:1] if re.fullmatch(r"[a-z]+|[小老]\w", text)]
        return (
            any("{link}" in text for text in (*self._earlier, self._before))
            or bool(leading and not synonyms["trouble"].find(self._before))
            or any(plain_rest(text, *known, self._marks["corrects"]) for text in called)
        )

    def _is_governed_by(self, marks: WordList) -> bool:
        """Such a word stands before the verb, with nothing of weight in between."""
        verbs = [each.verbs for each in action_words().values()]
        gaps = (self._before[mark.end() :] for mark in marks.find_all(self._before))
        return any(
            not plain_rest(gap, *(verbs if _JOINED_VERB.search(gap) else ())) for gap in gaps
        )
