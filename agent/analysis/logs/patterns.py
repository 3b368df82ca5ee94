"""Sorts entries into groups of one kind.

Groups are told apart by masked text that has not been redacted, since redacting every line is
slow. That text is never shown: `Group.template` masks a redacted example afresh.
"""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import eq

from agent.analysis.digests import Level
from agent.analysis.logs.cutting import cut_between_words, cut_middle
from agent.analysis.logs.entry import LogEntry
from agent.analysis.logs.examples import telling_lines
from agent.analysis.logs.shapes import chatter_key, precise_key
from agent.analysis.logs.templates import MASKED_CHARACTERS, mask
from agent.analysis.logs.traces import PYTHON_START

# For each level, so that chatter cannot crowd errors out.
MAX_GROUPS = 1000
WILDCARD = "<*>"

_PART_CHARACTERS = 200
_EXAMPLE_CHARACTERS = 8000
# Errors are kept longer than that, with their ends, until they have taken this much together.
_LONG_EXAMPLES_CHARACTERS = 1_000_000
_CACHED_KEYS = 40_000
_COMPARED_GROUPS = 40
_SIMILAR_SHARE = 0.7
# How many near-twins show that a word is a value. An error naming a few hosts stays apart.
_TWINS: dict[Level, int] = {"debug": 4, "info": 4, "warning": 8, "error": 12, "critical": 12}


@dataclass(slots=True)
class TimeSpan:
    first: float = math.inf
    last: float = -math.inf

    @property
    def seconds(self) -> float:
        return max(0, self.last - self.first)

    def cover(self, first: float, last: float) -> None:
        self.first, self.last = min(self.first, first), max(self.last, last)


@dataclass(slots=True, eq=False)
class PatternGroup:
    level: Level
    words: list[str]
    example: LogEntry
    count: int = 0
    baseline_count: int = 0
    baseline_span: TimeSpan = field(default_factory=TimeSpan)
    first: float | None = None
    last: float | None = None
    # Entries in each slot of time.
    slots: defaultdict[int, int] = field(default_factory=lambda: defaultdict(int))
    # Entries from each instance, where they are counted.
    instances: Counter[str] = field(default_factory=Counter)
    merged_into: "PatternGroup | None" = None

    def saw(self, time: float) -> None:
        if self.first is None or time < self.first:
            self.first = time
        if self.last is None or time > self.last:
            self.last = time

    def successor(self) -> "PatternGroup":
        return self if self.merged_into is None else self.merged_into.successor()

    def take_in(self, other: "PatternGroup") -> None:
        if other.count > self.count:
            self.example = other.example
        self.count += other.count
        self.instances.update(other.instances)
        self.baseline_count += other.baseline_count
        self.baseline_span.cover(other.baseline_span.first, other.baseline_span.last)
        for slot, count in other.slots.items():
            self.slots[slot] += count
        for time in (other.first, other.last):
            if time is not None:
                self.saw(time)

    def template(self, redact: Callable[[str], str]) -> str:
        words = _masked(self.example, redact).split()
        if len(words) == len(self.words):
            words = [
                own if own == WILDCARD else w for w, own in zip(words, self.words, strict=True)
            ]
        return " ".join(words)


class Groups:
    def __init__(self) -> None:
        self._groups: dict[Level, dict[PatternGroup, None]] = defaultdict(dict)
        self._by_text: dict[tuple[Level, str], PatternGroup] = {}
        # A cache, by quick key and by masked text.
        self._by_key: dict[tuple[Level, Hashable], PatternGroup] = {}
        self._without_room: set[tuple[Level, Hashable]] = set()
        self._by_shape: dict[tuple[object, ...], deque[PatternGroup]] = {}
        self._room = _LONG_EXAMPLES_CHARACTERS

    def __iter__(self) -> Iterator[PatternGroup]:
        return (group for groups in self._groups.values() for group in groups)

    def group_of(self, entry: LogEntry) -> PatternGroup | None:
        """None once there is no room for another kind."""
        level = entry.level
        key: tuple[Level, Hashable]
        if entry.causes:
            key = level, tuple(map(precise_key, _parts(entry)))
        elif entry.status is None and (level == "info" or level == "debug"):
            key = level, entry.key or chatter_key(entry.message)
        else:
            key = level, precise_key(entry.message)
        group = self._by_key.get(key)
        if group is not None:
            if group.merged_into is not None:
                group = self._by_key[key] = group.successor()
            return group
        if key in self._without_room:
            return None
        if len(self._by_key) + len(self._without_room) > _CACHED_KEYS:
            self._by_key.clear()
            self._without_room.clear()
        if group := self._look_up(entry):
            self._by_key[key] = group
        else:
            self._without_room.add(key)
        return group

    def _look_up(self, entry: LogEntry) -> PatternGroup | None:
        masked = _masked(entry, lambda part: part)
        key = entry.level, masked
        group = (
            self._by_text.get(key) or self._by_key.get(key) or self._place(entry, masked.split())
        )
        if group is None:
            return None
        # Text that a wildcard took in stays there, even once the group is no longer compared.
        self._by_key[key] = group
        return group.successor()

    def _place(self, entry: LogEntry, words: list[str]) -> PatternGroup | None:
        statuses = [word for word in words if len(word) == 3 and word.isdigit()]
        shape = (entry.level, len(words), entry.status, *statuses)
        peers = self._by_shape.get(shape) or deque(maxlen=_COMPARED_GROUPS)
        twins = []
        for peer in peers:
            same = sum(map(eq, words, peer.words))
            if same + peer.words.count(WILDCARD) >= len(words):
                peers.remove(peer)
                peers.append(peer)
                return peer
            if same >= _SIMILAR_SHARE * len(words):
                twins.append(peer)
        groups = self._groups[entry.level]
        group = PatternGroup(entry.level, words, self._example(entry))
        if len(twins) >= _TWINS[entry.level] and self._merge(group, twins):
            for twin in twins:
                peers.remove(twin)
                del groups[twin]
        elif len(groups) >= MAX_GROUPS:
            return None
        groups[group] = None
        peers.append(group)
        self._by_shape[shape] = peers
        self._by_text[entry.level, " ".join(group.words)] = group
        return group

    def _example(self, entry: LogEntry) -> LogEntry:
        """A copy that is small enough to keep for every group."""
        parts = [entry.text, entry.message, *entry.causes]
        excess = sum(max(0, len(part) - _EXAMPLE_CHARACTERS) for part in parts)
        more = []
        if excess <= self._room and entry.level not in ("debug", "info"):
            self._room -= excess
            more = telling_lines(entry)
        else:
            parts = [cut_between_words(part, _EXAMPLE_CHARACTERS) for part in parts]
        return LogEntry(
            parts[0], parts[1], structured=entry.structured, more_text=more, causes=parts[2:]
        )

    def _merge(self, group: PatternGroup, twins: list[PatternGroup]) -> bool:
        columns = zip(group.words, *(twin.words for twin in twins), strict=True)
        words = [column[0] if len(set(column)) == 1 else WILDCARD for column in columns]
        if words.count(WILDCARD) > (1 - _SIMILAR_SHARE) * len(words):
            return False
        group.words = words
        for twin in twins:
            group.take_in(twin)
            twin.merged_into = group
            self._by_text.pop((twin.level, " ".join(twin.words)), None)
        self._without_room.clear()
        return True


def _masked(entry: LogEntry, prepare: Callable[[str], str]) -> str:
    if not entry.causes:
        return _mask_ends(prepare(entry.message))
    # Each part is shortened alone, so that a long first line leaves room for the root cause.
    parts = (_mask_ends(prepare(part)) for part in _parts(entry))
    return " | ".join(cut_middle(part, _PART_CHARACTERS) for part in parts)


def _mask_ends(text: str) -> str:
    """`mask` reads only the start of a long text, and an error gives its cause last."""
    end = text[MASKED_CHARACTERS:][-MASKED_CHARACTERS:]
    return f"{mask(text)} … {mask(end)}" if end else mask(text)


def _parts(entry: LogEntry) -> Sequence[str]:
    """The message and the exceptions, without repeating any."""
    if entry.message.startswith(PYTHON_START) or entry.message in entry.causes[0]:
        return entry.causes
    return [entry.message, *(cause for cause in entry.causes if cause not in entry.message)]
