"""A message key with parameters: stored as it is, and worded in the reader's language later."""

from collections.abc import Callable
from typing import TypeAlias, Union

from memory.keys import Language, Person, Record


class Moment(Record):
    """A time, shown in the configured zone."""

    at: float


Parameter: TypeAlias = Union[str, int, float, Moment, Person, "Phrase", list["Phrase"]]


class Phrase(Record):
    key: str
    params: dict[str, Parameter] = {}


Wording = Callable[[Phrase, Language], str]


def say(key: str, /, **params: Parameter) -> Phrase:
    return Phrase(key=key, params=params)


def verbatim(text: str) -> Phrase:
    """Text that is already worded: a model's, a log's or a person's."""
    return say("verbatim", text=text)
