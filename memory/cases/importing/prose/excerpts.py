"""Picks the sentences that state a cause, a fix or an impact, where no heading does."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from memory.cases.importing.prose import cues
from memory.cases.importing.prose.outline import Outline
from memory.cases.importing.prose.sentences import joined, sentences
from memory.cases.importing.prose.topics import Topic
from memory.phrases import shorten

# Such a sentence makes no sense without the one before it.
_REFERS_BACK = re.compile(
    r"(?i)(this|that|these|it|as a result)\b(?!.{0,30}(caused by|due to|because))|这|因此|从而"
)
_ADDRESS = re.compile(r"^\W*https?://\S+|(?<=[.:]) https?://\S+$")
_BETWEEN_CLAUSES = re.compile(r"[,;] (and )?| and |[，；]")
_MOST_CHARACTERS = 600
_LONGEST_SENTENCE = 450


class _Sought(NamedTuple):
    # Of a sentence, given the next.
    score: Callable[[str, str], float]
    # What its place adds. Elsewhere it is not looked for.
    places: Mapping[Topic | None, float]
    least: float
    most: int


_TOLD: dict[Topic | None, float] = {None: 1, "summary": 2.5, "timeline": 0, "other": 0}
_SOUGHT = {
    "cause": _Sought(
        cues.as_cause,
        _TOLD
        | {"cause": 3, "factors": 2, "conclusion": 1.5, "went_wrong": 1, "fix": 0.5, "plans": -1.5},
        least=4,
        most=3,
    ),
    "fix": _Sought(
        cues.as_fix, _TOLD | {"summary": 1.5, "conclusion": 1, "cause": 0, "fix": 0}, 4, 2
    ),
    "impact": _Sought(cues.as_impact, {None: 0, "summary": 1}, 3, 1),
}


class Excerpts:
    def __init__(self, outline: Outline, *, outright: bool) -> None:
        self._outright = outright
        topics = outline.topics()
        headings = {each.at for each in outline.headings}
        self._sentences = [each for each in sentences(outline) if each.line not in headings]
        # What stands above the first heading is a summary, by whatever name.
        first = min((each.at for each in outline.headings if each.topic), default=len(topics))
        self._topics: list[Topic | None] = [
            topics[each.line] or ("summary" if each.line < first and place < 12 else None)
            for place, each in enumerate(self._sentences)
        ]

    def of(self, what: str) -> str:
        """The best passage first."""
        sought, scores = _SOUGHT[what], {}
        texts = [each.text[:_LONGEST_SENTENCE] for each in self._sentences] + [""]
        for place, topic in enumerate(self._topics):
            if topic in sought.places and not self._is_of_the_response(place):
                score = sought.score(texts[place], texts[place + 1])
                if score > 0 and (not self._outright or cues.is_outright(what, texts[place])):
                    scores[place] = score + sought.places[topic]
        least = max(sought.least, max(scores.values(), default=0) - 2.5)
        best = sorted((p for p in scores if scores[p] >= least), key=lambda p: -scores[p])
        if what == "cause" and not best:  # A mere hint is worth having, if the summary gives it.
            hints = [place for place in scores if self._topics[place] == "summary"]
            best = sorted(hints, key=lambda place: -scores[place])[:1]
        chosen: list[int] = []
        for place in best[: sought.most]:
            text = texts[place]
            # What such a fix refers back to is the trouble, which the cause tells.
            alone = what == "fix" and bool(cues.ACTED.search(text) or cues.says_why(text))
            passage = self._passage(place, alone=alone)
            passage = [p for p in passage if texts[p] not in {texts[each] for each in chosen}]
            if not chosen or sum(len(texts[p]) for p in chosen + passage) <= _MOST_CHARACTERS:
                chosen += passage
        return self._joined(chosen)

    def of_the_summary(self) -> str:
        """The cause, if the summary gives it in so many words."""
        told = [
            place
            for place, each in enumerate(self._sentences)
            if self._topics[place] == "summary"
            and cues.as_cause(each.text[:_LONGEST_SENTENCE], "") >= 4
        ]
        return self._joined(self._passage(told[0], alone=False)) if told else ""

    def of_what_went_wrong(self) -> str:
        """Without what it says of the response."""
        told = [
            place
            for place, each in enumerate(self._sentences)
            if self._topics[place] == "went_wrong" and len(each.text) > 15
            if not self._is_of_the_response(place) and not cues.NOT_A_FINDING.search(each.text)
        ]
        return self._joined(told[:2])

    def _is_of_the_response(self, place: int) -> bool:
        """Under "What went wrong", an item on alerts or delays explains no fault."""
        line = self._sentences[place].line
        item = (s.text for s in self._sentences[max(0, place - 3) : place + 1] if s.line == line)
        return self._topics[place] == "went_wrong" and any(map(cues.OF_THE_RESPONSE.search, item))

    def _passage(self, place: int, *, alone: bool) -> list[int]:
        """With the sentence that it refers to, or the list that it opens."""
        own, passage = self._sentences[place], [place]
        follows = place and self._sentences[place - 1].line == own.line
        if follows and not alone and _REFERS_BACK.match(own.text):
            passage.insert(0, place - 1)
        if own.text.endswith((":", "：")):
            for after in range(place + 1, min(place + 5, len(self._sentences))):
                if not self._sentences[after].is_item:
                    break
                passage.append(after)
        return passage

    def _joined(self, places: list[int]) -> str:
        """Neighbours stay in their order."""
        runs: list[list[int]] = []
        for place in sorted(places):
            if runs and runs[-1][-1] == place - 1:
                runs[-1].append(place)
            else:
                runs.append([place])
        runs.sort(key=lambda run: min(map(places.index, run)))
        texts = [self._sentences[place].text for run in runs for place in run]
        return joined([shorten(_ADDRESS.sub("", text), _LONGEST_SENTENCE) for text in texts], " ")


def _is_only_a_cure(text: str) -> bool:
    return cues.says_what_cured(text) and not cues.says_why(text)


def cause_and_fix_in(sentence: str) -> tuple[str, str]:
    """Of one that was picked as both. If it tells both and cannot be parted, it is the cause."""
    if not cues.says_why(sentence):
        return "", sentence
    for joint in reversed(list(_BETWEEN_CLAUSES.finditer(sentence))):
        before, after = sentence[: joint.start()], sentence[joint.end() :]
        if cues.says_why(before) and _is_only_a_cure(after):
            return before, after
    return sentence, ""
