"""How people ask for a tool in chat."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

# A length of time, as in "90 min", "half an hour" or "一个半小时".
SPAN = (
    r"(?P<span>\d{1,4}(?:\.\d)?|[一二两俩三四五六七八九十几]{1,3}|半"
    r"|(?:half an?|an?|one|two|three|four|five|six|ten|fifteen|twenty|thirty|few|couple(?: of)?)"
    r"(?= \w\w)) ?个?(?P<span_half>半)?"
    r"(?P<span_unit>minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?|分钟|小时|钟头|天|周)"
)

_SLOT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Phrasing:
    """Any number of further examples go in phrasings/NAME.txt, beside the definition."""

    # Whole messages, in English and Chinese, in which each {parameter} stands for its value.
    # The first in each language labels the button by which the bot asks whether this was meant.
    examples: Sequence[str]
    args: Mapping[str, Any] = field(default_factory=dict)
    # Those of one family answer so much alike that the bot does not ask which was meant.
    family: str = ""
    # For an action, parted by commas: the words that always mean it, by default those with which
    # its examples open; those that mean it only in a message like its examples; and the things
    # that such a message may name beside its target. "…" stands for a few words.
    verbs: str = ""
    idioms: str = ""
    objects: str = ""
    # The things of which its verbs mean something else, as in "rerun the investigation".
    unless: str = ""


def example_pattern(example: str, slot: Callable[[str], str]) -> str:
    """`slot` gives the regular expression for each {name}. Chinese needs no space around one."""
    space = " " if example.isascii() else " ?"
    return "".join(
        slot(part) if position % 2 else space.join(map(re.escape, part.split(" ")))
        for position, part in enumerate(_SLOT.split(example))
    )


def has_words_of(example: str, text: str) -> bool:
    """If not, its pattern cannot match, and need not be compiled."""
    folded = text.casefold()
    return all(word in folded for word in " ".join(_SLOT.split(example)[::2]).casefold().split())
