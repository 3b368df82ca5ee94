"""The words of vocabulary.yaml, and text split into such words."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Annotated

from pydantic import BeforeValidator

from agent.analysis.digests import SignalKind
from config.tables import read_table
from memory.keys import Record

WordSet = Annotated[frozenset[str], BeforeValidator(str.split)]

_TOKEN = re.compile(r"[a-z0-9]+|[^\W\d_a-z]+")
AMOUNT = re.compile(r"v?\d+(?:am|pm|[smhd]|ms|mins?|hrs?|ish)?")
_ENDINGS = (
    *((ending, "") for ending in ("s", "es", "ed", "ing", "ly", "nt")),
    *((ending, "e") for ending in ("ed", "ing")),
)
_LONGEST_CHINESE_WORD = 4
_SHORTEST_MISSPELT = 5
_OFTEN_ASKED = ("healthy", "health", "status", "normal", "everything", "anything", "service")


class Topic(Record):
    words: WordSet
    kinds: list[SignalKind] = []
    # A pattern for a word of a metric's name.
    named: str | None = None
    status: bool = False


class Vocabulary(Record):
    topics: dict[str, Topic]
    failures: WordSet
    asking: WordSet
    wondering: WordSet
    asking_why: WordSet
    ordinary: WordSet
    glossary: dict[str, str]
    subjects: WordSet
    denials: WordSet
    hedges: WordSet
    wellness: WordSet
    checking: WordSet
    good_openings: WordSet
    good_endings: WordSet
    bad_news: WordSet

    def topic_of(self, word: str) -> str | None:
        return next((name for name, topic in self.topics.items() if word in topic.words), None)

    @staticmethod
    def is_form_of(word: str, among: frozenset[str]) -> bool:
        stems = [word[: -len(end)] + rest for end, rest in _ENDINGS if word.endswith(end)]
        # As in "running" and "shipped".
        stems += [stem[:-1] for stem in stems if stem[-1:] == stem[-2:-1]]
        return not among.isdisjoint([word, *stems])

    def knows(self, word: str) -> bool:
        lists = (self.failures, self.asking, self.wondering, self.asking_why, self.subjects)
        return (
            any(self.is_form_of(word, each) for each in (self.ordinary, self.checking))
            or bool(AMOUNT.fullmatch(word))
            or any(word in each for each in lists)
            or bool(self.topic_of(word))
        )

    def in_english(self, text: str) -> str:
        """With the glossary's words translated, so that "支付服务" can find a payment service."""
        return re.sub("|".join(self.glossary), lambda word: f" {self.glossary[word[0]]} ", text)

    def respelt(self, word: str, also: Iterable[str]) -> str:
        """For an unknown word, the reading or name that is one slip of the finger away."""
        if len(word) < _SHORTEST_MISSPELT or self.knows(word):
            return word
        meant = [*also, *self.failures, *_OFTEN_ASKED]
        meant += [each for topic in self.topics.values() for each in topic.words]
        return next((each for each in sorted(meant) if word in _slips(each)), word)

    def split(self, text: str, also: Iterable[str] = ()) -> list[str]:
        """Chinese is cut at the longest words known here or in `also`, else at each character."""
        tokens = _TOKEN.findall(text.casefold())
        if text.isascii():
            return tokens
        lists = [each for _, each in self if isinstance(each, frozenset)]
        known = frozenset(also).union(*lists, *(topic.words for topic in self.topics.values()))
        return [
            word for each in tokens for word in ([each] if each.isascii() else _cut(each, known))
        ]


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary.model_validate(read_table(__package__, "vocabulary.yaml"))


def _slips(word: str) -> Iterator[str]:
    """A letter left out, doubled, or swapped with the next. Another letter makes another word."""
    for at in range(1, len(word)):
        yield word[:at] + word[at + 1 :]
        yield word[:at] + word[at] + word[at:]
        yield word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]


def _cut(run: str, known: frozenset[str]) -> Iterator[str]:
    start = 0
    while start < len(run):
        candidates = (run[start : start + size] for size in range(_LONGEST_CHINESE_WORD, 1, -1))
        word = next((each for each in candidates if each in known), run[start])
        yield word
        start += len(word)
