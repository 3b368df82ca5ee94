"""The words of lexicon.yaml, and how they are found in a message."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from importlib.resources import files

from config.tables import parse_table

_START, _END = r"(?<![a-z0-9{])(?<![a-z]')", r"(?![a-z0-9}]|'t)"


@cache
def word_list(words: str) -> "WordList":
    """Of words parted by commas."""
    return WordList(words.split(","))


class WordList:
    """Words and phrases in both languages. English ones are found with their endings too."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = sorted(filter(None, map(str.strip, words)), key=len, reverse=True)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        # Edges are stated once for a group, which compiles several times quicker.
        groups: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for word in self.words:
            before = _START if re.match("[a-z0-9]", word) else ""
            groups[before, _END if re.search("[a-z0-9]$", word) else ""].append(_pattern_of(word))
        patterns = (
            f"{before}(?:{'|'.join(own)}){after}" for (before, after), own in groups.items()
        )
        return re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)

    def find(self, text: str) -> re.Match[str] | None:
        return self._pattern.search(text)

    def find_all(self, text: str) -> list[re.Match[str]]:
        return list(self._pattern.finditer(text))

    def opens(self, text: str) -> bool:
        return bool(self._pattern.match(text.lstrip()))

    def removed_from(self, text: str) -> str:
        """What a phrase's "…" stands for stays."""
        return self._pattern.sub(lambda found: f" {''.join(found.groups(''))} ", text)


def _pattern_of(phrase: str) -> str:
    if "…" in phrase:
        parts = (_pattern_of(part.strip()) for part in phrase.split("…"))
        return r" ([^,.;]{1,30}?) ".join(parts)
    first, space, rest = phrase.partition(" ")
    head = re.escape(first)
    if first.isascii() and first.isalpha() and len(first) > 2:
        head = (
            f"{first[:-1]}(?:e[sd]?|ing)"
            if first.endswith("e")
            else f"{first}(?:e?s|{first[-1]}?(?:ed|ing))?"
        )
    return head + re.escape(space + rest)


class Lexicon:
    def __init__(self, source: str) -> None:
        lists = parse_table(source)
        self.synonyms = _named(lists["synonyms"])
        self.metrics = _named(lists["metrics"])
        self.loose_metrics = _named(lists["loose_metrics"])
        self.moods = _named(lists["moods"])
        self.past = _named(lists["past"])
        self.amounts = _named(lists["amounts"])
        self.fillers = word_list(lists["fillers"])
        self.things = word_list(lists["things"])
        self.settings = word_list(lists["settings"])
        self.simplified = str.maketrans(dict(lists["traditional"].split()))
        self.closing = word_list(lists["closing"])


def _named(lists: Mapping[str, str]) -> dict[str, WordList]:
    return {name: word_list(words) for name, words in lists.items()}


@cache
def lexicon() -> Lexicon:
    return Lexicon((files(__package__) / "lexicon.yaml").read_text("utf-8"))
