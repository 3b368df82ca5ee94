"""Names in an error or a line of `watchmate doctor`."""

import difflib
from collections.abc import Iterable, Mapping

_MOST_NAMED = 8


def did_you_mean(wrong: str, spellings: Mapping[str, str]) -> str:
    """To follow a message, and empty if none is near. `spellings` gives the name for each."""
    folded = {spelling.casefold(): name for spelling, name in spellings.items()}
    near = difflib.get_close_matches(wrong.casefold(), folded, n=1)
    return f"; did you mean {folded[near[0]]}?" if near else ""


def suggestion(wrong: str, right: Iterable[str]) -> str:
    """The nearest right name or, if none is near, a few that exist."""
    names = sorted(set(right))
    near = did_you_mean(wrong, {name: name for name in names})
    return near or (f"; it has {some_of(names)}" if names else "")


def some_of(names: Iterable[str]) -> str:
    every = list(names)
    more = len(every) - _MOST_NAMED
    return ", ".join(every[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
