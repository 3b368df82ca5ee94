"""Reads the times in logs and metrics: fast, and by when they were written if in doubt."""

import re
from datetime import UTC, datetime, tzinfo
from functools import lru_cache

from agent.analysis.logs.stamps import in_usual_spelling
from memory.files.times import read_moment, respelled

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?")
_COMPACT = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d[0-5]\d")
_PAST_THE_HOUR = re.compile(r"(?<=\d)(?<!\d{4}):([0-5]\d):([0-5]\d)(?:[.,:](\d+))?")
# In ISO 8601 and in the common log format.
_SECOND = re.compile(r"(?:....-..-.....|../.../....:..):..:([0-5][0-9](?:[.,][0-9]+)?)(?![\d:])")
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?[/-]\d\d?[/-]\d{2,4}\b")
_SHORT_YEAR_FIRST = re.compile(r"\d\d[-/.][01]\d[-/.][0-3]\d ")
_DAY_FIRST = re.compile(r"\d\d?\.\d\d?\.\d{2,4}\b")
# With microseconds, which are all that a datetime holds.
_LOCAL_ISO_CHARACTERS = 26
_LATEST_SECONDS = 1e11
_DAY = 86_400


class TimeReader:
    """`parse_time` for the lines of one log, with short cuts for what most of them hold."""

    def __init__(self, zone: tzinfo, written: float) -> None:
        self._zone, self._written = zone, written
        self._latest: str | float = ""
        self._seconds: float | None = None
        self._minute = "", ""
        self._start: float | None = None
        # The latest minute of an ISO time without a zone, and the same in Unix seconds.
        self._local_minute = datetime.max  # noqa: DTZ901
        self._local_start = 0.0

    def read(self, value: str | float) -> float | None:
        """A zone's rules are slow to apply, so that is done once for the lines of a minute."""
        if value == self._latest:
            return self._seconds
        if not isinstance(value, str):
            return _from_unix(value)
        self._latest = value
        try:
            is_local = len(value) <= _LOCAL_ISO_CHARACTERS and value[13] == ":"
            is_iso = value[4] == "-" and (is_local or value[-1] == "Z" or "+" in value)
            moment = datetime.fromisoformat(value) if is_iso else None
        except (IndexError, ValueError):
            moment = None
        if moment is None:
            self._seconds = self._read_by_minute(value)
        elif moment.tzinfo:
            self._seconds = moment.timestamp()
        else:
            past = (moment - self._local_minute).total_seconds()
            if not 0.0 <= past < 60.0:
                self._local_minute = moment.replace(second=0, microsecond=0)
                self._local_start = self._local_minute.replace(tzinfo=self._zone).timestamp()
                past = (moment - self._local_minute).total_seconds()
            self._seconds = self._local_start + past
        return self._seconds

    def _read_by_minute(self, text: str) -> float | None:
        if not (found := _SECOND.match(text)):
            return self._read(text)
        minute = text[: found.start(1)], text[found.end() :]
        if minute != self._minute:
            self._minute, self._start = minute, self._read("00".join(minute))
        return self._start and self._start + float(found[1].replace(",", "."))

    def _read(self, text: str) -> float | None:
        usual = text if text[4:5] == "-" and text[13:14] == ":" else in_usual_spelling(text)
        return parse_time(usual, self._zone, self._written)


def parse_time(value: str | float, zone: tzinfo, written: float | None = None) -> float | None:
    """Unix seconds, or None if the value is not one definite moment.

    `zone` applies where the value names none. A date without a year, or one such as 01/02/2026,
    is read only given `written`, the time by which it had been written down.
    """
    if not isinstance(value, str):
        return _from_unix(value)
    text = value.strip()
    try:
        if _NUMBER.fullmatch(text) and not _COMPACT.fullmatch(text):
            return _from_unix(float(text.replace(",", ".")))
        moment = datetime.fromisoformat(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()
    except (ValueError, OverflowError):
        pass
    # Cut to the hour, a spelling repeats from line to line, and the slow parser is spared.
    past_the_hour = 0.0
    if clock := _PAST_THE_HOUR.search(text):
        past_the_hour = int(clock[1]) * 60 + float(f"{clock[2]}.{clock[3] or 0}")
        text = f"{text[: clock.start()]}:00:00{text[clock.end() :]}"
    seconds = _from_spelling(text, zone, written) if len(text) <= 80 else None
    return None if seconds is None else seconds + past_the_hour


def _from_unix(number: float) -> float | None:
    for per_second in (1, 10**3, 10**6, 10**9):
        if 0 <= number < _LATEST_SECONDS * per_second:
            return number / per_second
    return None


@lru_cache(maxsize=4096)
def _from_spelling(text: str, zone: tzinfo, written: float | None) -> float | None:
    text = respelled(text)
    orders = [False, True] if _DAY_OR_MONTH_FIRST.match(text) else [bool(_DAY_FIRST.match(text))]
    year = 2000 if written is None else datetime.fromtimestamp(written, UTC).year
    readings = {
        _read(text, day_first, datetime(default_year, 1, 1, tzinfo=zone))
        for day_first in orders
        for default_year in (year - 1, year, year + 1)
    }
    if written is not None and _SHORT_YEAR_FIRST.match(text):
        readings.add(_read(f"20{text}", False, datetime(year, 1, 1, tzinfo=zone)))
    moments = sorted(moment for moment in readings if moment is not None)
    if not moments or _read(text, orders[0], datetime(year, 3, 2, tzinfo=zone)) not in moments:
        return None
    if len(moments) == 1:
        return moments[0]
    if written is None:
        return None
    return max((moment for moment in moments if moment <= written + _DAY), default=moments[0])


def _read(text: str, day_first: bool, default: datetime) -> float | None:
    try:
        return read_moment(text, default, day_first=day_first, strict=False)
    except (ValueError, ArithmeticError):
        return None
