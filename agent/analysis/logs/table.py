"""The table of log formats in formats.yaml, ready for matching."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal, get_args

from agent.analysis.digests import Level
from config.log_formats import Meaning
from config.tables import read_table

Kind = Literal["prefix", "line", "mark", "request", "stamp", "fields"]

_BODY_CHARACTERS = 1000
_MACRO = re.compile(r"%\{(\w+)\}")
_GROUP_NAME = re.compile(r"\(\?P<\w+>")
_IGNORED_IN_NAMES = str.maketrans("", "", "._- ")
_TABLE = read_table(__package__, "formats.yaml")

LEVELS: dict[str, Level] = {
    name: level for level, names in _TABLE["levels"].items() for name in names.split()
}
LEVEL_NAMES = "|".join(sorted(LEVELS, key=len, reverse=True))
_MACROS: dict[str, str] = _TABLE["macros"] | {"LEVEL": f"(?i:{LEVEL_NAMES})"}


@dataclass(frozen=True, eq=False)
class Format:
    """A row of the table. `LogFormatSettings` explains its keys."""

    name: str
    kind: Kind
    patterns: tuple[str, ...] = ()
    # Names as `plain_name` gives them, for each role.
    fields: Mapping[str, list[str]] = field(default_factory=dict)
    when: frozenset[str] = frozenset()
    # The nested lists in which one line holds many records.
    records: tuple[str, ...] = ()
    # By their spellings in lower case.
    levels: Mapping[str, Meaning] = field(default_factory=dict)
    level: Meaning | None = None
    time_format: str | None = None
    utc: bool = False
    heading: bool = False
    body: str | None = None

    @cached_property
    def _body(self) -> re.Pattern[str]:
        return re.compile(self.body or "(?!)")

    def in_body(self, text: str) -> re.Match[str] | None:
        return self._body.match(text, 0, _BODY_CHARACTERS)


class Matcher:
    """Tries many formats in one pass."""

    def __init__(self, formats: Iterable[Format]) -> None:
        self._rows = [(each, pattern) for each in formats for pattern in each.patterns]

    @cached_property
    def _any(self) -> re.Pattern[str]:
        # The only groups are the empty ones at the ends, which tell the row.
        return re.compile("|".join(f"(?:{unnamed(pattern)})()" for _, pattern in self._rows))

    def match(self, text: str, start: int = 0) -> tuple[Format, re.Match[str]] | None:
        if not (found := self._any.match(text, start)):
            return None
        row, pattern = self._rows[(found.lastindex or 0) - 1]
        return row, compiled(pattern).match(text, start) or found


compiled = cache(re.compile)


def expanded(pattern: str) -> str:
    return _MACRO.sub(lambda found: expanded(_MACROS[found[1]]), pattern)


def unnamed(pattern: str) -> str:
    return _GROUP_NAME.sub("(?:", pattern)


def plain_name(name: str) -> str:
    return name.lower().translate(_IGNORED_IN_NAMES)


def format_keys(name: str, row: Mapping[str, Any]) -> dict[str, Any]:
    kind = next(kind for kind in get_args(Kind) if row.get(kind))
    patterns = [] if kind == "fields" else row[kind]
    return {key: row[key] for key in row.keys() - set(get_args(Kind))} | {
        "name": name,
        "kind": kind,
        "patterns": (patterns,) if isinstance(patterns, str) else tuple(patterns),
        "fields": {
            role: list(map(plain_name, _words(names)))
            for role, names in row.get("fields", {}).items()
        },
        "when": frozenset(map(plain_name, _words(row.get("when", [])))),
        "records": tuple(_words(row.get("records", []))),
        "levels": {
            spelling.lower(): meaning
            for meaning, spellings in row.get("levels", {}).items()
            for spelling in _words(spellings)
        },
    }


def _words(value: str | int | list[str]) -> list[str]:
    return value if isinstance(value, list) else str(value).split()


def _shipped(name: str, row: Mapping[str, Any]) -> Format:
    keys = format_keys(name, row)
    keys["patterns"] = tuple(map(expanded, keys["patterns"]))
    return Format(**keys)


FORMATS = [_shipped(name, row) for name, row in _TABLE["formats"].items()]


def of_kind(*kinds: Kind) -> list[Format]:
    return [each for each in FORMATS if each.kind in kinds]
