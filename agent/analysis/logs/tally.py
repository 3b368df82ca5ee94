"""Counts entries, in any order and in bounded memory, and condenses them to a digest."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from math import floor

from agent.analysis.digests import ErrorSurge, LogDigest, LogPattern, Unread, Window
from agent.analysis.logs.entry import LogEntry
from agent.analysis.logs.examples import Redact
from agent.analysis.logs.latencies import SLOW_SECONDS, Latencies
from agent.analysis.logs.levels import ERROR_LEVELS
from agent.analysis.logs.listing import candidates, most_important
from agent.analysis.logs.patterns import Groups, PatternGroup, TimeSpan
from agent.analysis.logs.routes import without_false_recoveries
from agent.analysis.logs.scatter import Scatter, find_scatter
from agent.analysis.logs.sink import EntrySink
from agent.analysis.logs.stretches import Stretch, Timeline
from agent.analysis.logs.trends import Course, Trends
from agent.analysis.logs.vanishing import Vanishing

MAX_PATTERNS = 50
# Past these, slots of time are made twice as wide.
_MAX_SLOTS = 20_000
_MAX_GROUP_SLOTS = 400_000
# From this share of entries without a level, or without a time, the log is not understood.
_UNREAD_SHARE = 0.8
_LEAST_SLOW_SHARE = 0.05


class LogTally(EntrySink):
    def __init__(
        self, window: Window | None, keyword: str | None = None, instances: int = 0
    ) -> None:
        """Errors are counted for each of `instances`."""
        super().__init__(window)
        self._instances = instances
        self._window = window
        self._keyword = keyword.casefold() if keyword else None
        self._groups = Groups()
        # The errors, and the other entries, for whose kind there was no room.
        self._unsorted = PatternGroup("error", [], LogEntry("", ""))
        self._unsorted_calm = PatternGroup("info", [], LogEntry("", ""))
        self._lines = self._entries = self._errors = 0
        self._unlevelled = self._undated = self._given_up = 0
        self._latencies = Latencies()
        self._statuses: defaultdict[int, int] = defaultdict(int)
        self._slot_seconds = 1
        self._all_slots: defaultdict[int, int] = defaultdict(int)
        self._error_slots: defaultdict[int, int] = defaultdict(int)
        self._slow_slots: defaultdict[int, int] = defaultdict(int)
        self._baseline_entries = self._baseline_errors = self._baseline_slow = 0
        self._baseline_span = TimeSpan()
        self._saw_calm = self._calm_before_window = False

    def add(self, entry: LogEntry) -> None:
        """An entry without a time is counted, but says nothing about trends."""
        time, is_error = entry.time, entry.level in ERROR_LEVELS
        slot = 0
        if time is not None:
            if self.newest_seen is None or time > self.newest_seen:
                self.newest_seen = time
            if time < self._start or time > self._end:
                self._calm_before_window |= time < self._start and not is_error
                self.ahead.saw(time)
                return
            slot = floor(time) // self._slot_seconds
            self._all_slots[slot] += 1
            if not is_error:
                self._saw_calm = True
        if self._keyword is None or entry.mentions(self._keyword):
            self._lines += entry.lines
            self._entries += 1
            # Most entries are ordinary, and a call for each would be slow.
            if is_error or entry.status or entry.basis or entry.too_long or not entry.names_level:
                self._note(entry, is_error, slot)
            group = self._groups.group_of(entry) or self._without_room(is_error)
            group.count += 1
            if self._instances > 1 and (is_error or group.level == "warning"):
                group.instances[self.instance] += 1
            if time is None or entry.undated:
                self._undated += 1
            if time is not None:
                group.slots[slot] += 1
                # As `saw` does, for the usual case.
                if group.last is not None and time >= group.last:
                    group.last = time
                else:
                    group.saw(time)
                if self._entries % 50_000 == 0 and self._group_slots() > _MAX_GROUP_SLOTS:
                    self._widen_slots()
        if len(self._all_slots) > _MAX_SLOTS:
            self._widen_slots()

    def add_baseline(self, entry: LogEntry) -> None:
        """Counts an entry from a healthy period. Add these last, so that they give no example."""
        self._baseline_entries += 1
        if entry.time is not None:
            self._baseline_span.cover(entry.time, entry.time)
        if self._keyword is None or entry.mentions(self._keyword):
            self._baseline_errors += entry.level in ERROR_LEVELS
            self._baseline_slow += bool(
                entry.request and (entry.request.seconds or 0) > SLOW_SECONDS
            )
            if group := self._groups.group_of(entry):
                group.baseline_count += 1
                if entry.time is not None:
                    group.baseline_span.cover(entry.time, entry.time)

    def digest(self, redact: Redact, max_patterns: int = MAX_PATTERNS) -> LogDigest:
        trends = self._trends()
        slow = self._surge(trends, self._slow_slots, self._baseline_slow)
        return LogDigest(
            lines=self._lines,
            entries=self._entries,
            errors=self._errors,
            first=self._first,
            last=self._last if self._entries else self.newest_seen,
            statuses={str(status): count for status, count in sorted(self._statuses.items())},
            patterns=self._patterns(trends, redact, max_patterns),
            surge=self._surge(trends, self._error_slots, self._baseline_errors),
            limits_hit=sorted(self.limits_hit),
            instances=self._instances,
            ahead=self.ahead.newest(self._entries),
            unread=self._unread(),
            latency=self._latencies.summary(),
            slowdown=slow if slow and slow.share >= _LEAST_SLOW_SHARE else None,
        )

    def _unread(self) -> list[Unread]:
        """A keyword's matches say nothing of the whole log."""
        most = _UNREAD_SHARE * self._entries
        found: dict[Unread, bool] = {
            "levels": self._unlevelled > most,
            "times": self._undated > most,
            "format": self._given_up > 0,
        }
        return [what for what in found if found[what] and self._keyword is None]

    def _note(self, entry: LogEntry, is_error: bool, slot: int) -> None:
        if is_error:
            self._errors += 1
            if entry.time is not None:
                self._error_slots[slot] += 1
        if entry.status:
            self._statuses[entry.status] += 1
            seconds = entry.request and entry.request.seconds
            if isinstance(seconds, float):
                self._latencies.add(seconds)
                if seconds > SLOW_SECONDS and entry.time is not None:
                    self._slow_slots[slot] += 1
        elif not entry.names_level and entry.basis in ("", "words"):
            self._unlevelled += 1
        if entry.basis == "too_slow":
            self._given_up += 1
        if entry.too_long:
            self.limits_hit.add("line_length")

    def _without_room(self, is_error: bool) -> PatternGroup:
        self.limits_hit.add("patterns")
        return self._unsorted if is_error else self._unsorted_calm

    def _every_group(self) -> tuple[PatternGroup, ...]:
        return *self._groups, self._unsorted, self._unsorted_calm

    @property
    def _first(self) -> float | None:
        return min((g.first for g in self._every_group() if g.first is not None), default=None)

    @property
    def _last(self) -> float | None:
        return max((g.last for g in self._every_group() if g.last is not None), default=None)

    def _group_slots(self) -> int:
        return sum(len(group.slots) for group in self._groups)

    def _widen_slots(self) -> None:
        self._slot_seconds *= 2
        own = (self._all_slots, self._error_slots, self._slow_slots)
        for slots in (*own, *(group.slots for group in self._every_group())):
            narrow = list(slots.items())
            slots.clear()
            for slot, count in narrow:
                slots[slot // 2] += count

    def _trends(self) -> Trends | None:
        """None when there is nothing to compare with."""
        if not self._all_slots:
            return None
        if not (self._saw_calm or self._calm_before_window or self._baseline_entries):
            return None
        window, width = self._window, self._slot_seconds
        start, end = float(min(self._all_slots) * width), float(max(self._all_slots) * width)
        if window:
            end = window.end
            if self._calm_before_window and not self.limits_hit & {"bytes", "time"}:
                start = window.start
        timeline = Timeline(self._all_slots, width, start, end)
        return Trends(timeline, window.alert_time if window else None)

    def _healthy(self, hits: int) -> Stretch | None:
        entries = self._baseline_entries
        return Stretch(hits=hits, entries=entries, weight=entries) if entries else None

    def _surge(self, trends: Trends | None, slots: dict[int, int], usual: int) -> ErrorSurge | None:
        burst = trends.course(slots, self._healthy(usual)).burst if trends and slots else None
        if burst is None:
            return None
        return ErrorSurge(
            onset=max(burst.during.start, self._first or 0),
            errors=round(burst.during.hits),
            share=burst.during.share,
            baseline_share=burst.baseline.share,
        )

    def _patterns(self, trends: Trends | None, redact: Redact, limit: int) -> list[LogPattern]:
        course_of = partial(self._course, trends=trends)
        scatter = self._scatter(course_of)
        found = candidates(self._groups, scatter, course_of, self._vanishing_test(), redact, limit)
        if self._window and self._window.alert_time is None:
            found = without_false_recoveries(found, self._window.end)
        return most_important(found, limit)

    def _scatter(self, course_of: Callable[[PatternGroup], Course]) -> Scatter | None:
        """Only of a view of the present. Around an alert, even a single error counts as current."""
        if not self._window or self._window.alert_time is not None or self._keyword:
            return None
        return find_scatter(list(self._groups), self._unsorted, course_of, self._last or 0)

    def _course(self, group: PatternGroup, trends: Trends | None) -> Course:
        if not (trends and group.slots):
            return Course(None)
        return trends.course(group.slots, self._healthy(group.baseline_count))

    def _vanishing_test(self) -> Callable[[PatternGroup], bool]:
        if not self._all_slots:
            return lambda group: False
        alert_time = self._window.alert_time if self._window else None
        vanishing = Vanishing(self._all_slots, self._slot_seconds, alert_time)
        healthy = self._baseline_entries, self._baseline_span.seconds
        return lambda group: vanishing.stopped(group) or vanishing.never_came(group, *healthy)
