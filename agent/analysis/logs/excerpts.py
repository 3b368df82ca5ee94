"""Picks the entries to show of a log: the newest that match, one for each kind if they are many."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from agent.analysis.digests import Window
from agent.analysis.logs.cutting import cut_trace
from agent.analysis.logs.entry import LogEntry
from agent.analysis.logs.examples import Redact, whole_text
from agent.analysis.logs.levels import ERROR_LEVELS
from agent.analysis.logs.patterns import Groups, PatternGroup
from agent.analysis.logs.sink import EntrySink

# Older entries are left out rather than cut shorter than this.
_LEAST_CHARACTERS = 1500
# For an entry's time, service and instance, and the count of those like it.
_LABEL_CHARACTERS = 90
_MOST_KINDS = 10_000


@dataclass(frozen=True)
class LineQuery:
    window: Window
    # Plain text, matched in any letter case.
    containing: str | None = None
    errors_only: bool = False
    instance: str | None = None
    # How many entries to give at most, and how much text in all.
    limit: int = 30
    characters: int = 5000


@dataclass(frozen=True)
class LogLine:
    """An entry, redacted, with its stack trace."""

    text: str
    time: float | None
    instance: str = ""
    service: str = ""
    # How many entries it stands for, itself included; since when; and of how many instances.
    count: int = 1
    first: float | None = None
    instances: int = 1


@dataclass(frozen=True)
class LogExcerpt:
    # Newest first.
    lines: list[LogLine]
    matches: int
    errors: int
    # The window holds no entry at all.
    is_silent: bool = False
    # Some of the window was not read.
    is_partial: bool = False
    # The lines are only the examples of a digest's patterns.
    is_of_examples: bool = False
    # As in a `LogDigest`.
    unseen: list[str] = field(default_factory=list)
    ahead: float | None = None


class _Kept(NamedTuple):
    time: float
    order: int
    entry: LogEntry
    instance: str


@dataclass(slots=True)
class _Fold:
    newest: _Kept
    first: float
    count: int = 1
    instances: set[str] = field(default_factory=set)

    def take_in(self, other: "_Fold") -> None:
        self.newest, self.first = max(self.newest, other.newest), min(self.first, other.first)
        self.count += other.count
        self.instances |= other.instances


class LineSampler(EntrySink):
    """Keeps a bounded sample of entries, where a tally would count them."""

    def __init__(self, query: LineQuery) -> None:
        super().__init__(query.window)
        self._entries = self._errors = 0
        self._groups = Groups()
        self._query = query
        self._is_silent = True
        self._folds: dict[PatternGroup, _Fold] = {}
        # Heaps: the newest of all, and the newest of those for whose kind there was no room.
        self._newest: list[_Kept] = []
        self._loose: list[_Kept] = []

    def add(self, entry: LogEntry) -> None:
        time = self._end if entry.time is None else entry.time
        if not self._start <= time <= self._end:
            self.newest_seen = max(time, self.newest_seen or 0)
            self.ahead.saw(time)
            return
        self._is_silent = False
        if not is_wanted(entry, self._query):
            return
        self._entries += 1
        self._errors += entry.level in ERROR_LEVELS
        kept = _Kept(time, self._entries, entry, self.instance)
        self._keep(kept, self._newest)
        if group := self._groups.group_of(entry):
            self._fold(group, _Fold(kept, time, instances={self.instance}))
        else:
            self._keep(kept, self._loose)
        if len(self._folds) > _MOST_KINDS:
            self._follow_merges()

    def excerpt(self, redact: Redact) -> LogExcerpt:
        query, lines = self._query, []
        # A request's lines may well be alike, and each is a step of its story.
        if query.containing and self._entries <= query.limit:
            lines = fit(self._lines_of(_singly(self._newest), redact), query)
        if len(lines) < self._entries:
            self._follow_merges()
            folds = [*self._folds.values(), *_singly(self._loose)]
            lines = fit(self._lines_of(folds, redact), query)
        return LogExcerpt(
            lines,
            self._entries,
            self._errors,
            is_silent=self._is_silent,
            is_partial=bool(self.limits_hit),
            ahead=self.ahead.newest(self._entries),
        )

    def _keep(self, kept: _Kept, heap: list[_Kept]) -> None:
        (heapq.heappush if len(heap) < self._query.limit else heapq.heappushpop)(heap, kept)

    def _fold(self, group: PatternGroup, fold: _Fold) -> None:
        if (known := self._folds.setdefault(group, fold)) is not fold:
            known.take_in(fold)

    def _follow_merges(self) -> None:
        for group in [group for group in self._folds if group.merged_into]:
            self._fold(group.successor(), self._folds.pop(group))

    def _lines_of(self, folds: list[_Fold], redact: Redact) -> Iterator[LogLine]:
        """Lazily, since redacting is slow and few may fit."""
        for fold in sorted(folds, key=lambda fold: fold.newest, reverse=True):
            entry = fold.newest.entry
            yield LogLine(
                whole_text(entry, redact, self._query.characters),
                entry.time,
                fold.newest.instance,
                count=fold.count,
                first=None if entry.time is None else fold.first,
                instances=len(fold.instances),
            )


def is_wanted(entry: LogEntry, query: LineQuery) -> bool:
    if query.errors_only and entry.level not in ERROR_LEVELS:
        return False
    return query.containing is None or entry.mentions(query.containing.casefold())


def fit(lines: Iterable[LogLine], query: LineQuery) -> list[LogLine]:
    """The first that there is room for. The longest of them are cut to an equal length."""
    chosen: list[LogLine] = []
    room = query.characters
    for line in lines:
        room -= min(len(line.text), _LEAST_CHARACTERS) + _LABEL_CHARACTERS
        if room < 0 or len(chosen) == query.limit:
            break
        chosen.append(line)
    longest = room = query.characters - _LABEL_CHARACTERS * len(chosen)
    for n, length in enumerate(sorted(len(line.text) for line in chosen)):
        longest = room // (len(chosen) - n)
        if length > longest:
            break
        room -= length
    return [replace(line, text=cut_trace(line.text, longest)) for line in chosen]


def _singly(kept: list[_Kept]) -> list[_Fold]:
    return [_Fold(each, each.time, instances={each.instance}) for each in kept]
