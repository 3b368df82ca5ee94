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
_SECOND = re.compile(r"(?:....-..-.....|../.../....:..):..:([0-5][0-9](?:[.,]([0-9]+))?)(?![\d:])")
_FRACTION_AT = len("2026-03-01 10:00:00.")
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?[/-]\d\d?[/-]\d{2,4}\b")
_SHORT_YEAR_FIRST = re.compile(r"\d\d[-/.][01]\d[-/.][0-3]\d ")
_DAY_FIRST = re.compile(r"\d\d?\.\d\d?\.\d{2,4}\b")
_LATEST_SECONDS = 1e11
_DAY = 86_400


class TimeReader:
    """`parse_time` for the lines of one log, with short cuts for what most of them hold."""

    def __init__(self, zone: tzinfo, written: float) -> None:
        self._zone, self._written = zone, written
        self._latest = ""
        self._seconds: float | None = None
        # The latest minute and second as they were written, and when each began.
        self._minute = "", ""
        self._minute_start: float | None = None
        self._second: str | None = None
        self._second_start = 0.0

    def read(self, value: str | float) -> float | None:
        if not isinstance(value, str):
            return _from_unix(value)
        if value[:_FRACTION_AT] == self._second and (fraction := value[_FRACTION_AT:]).isdecimal():
            return self._second_start + float("." + fraction)
        if value == self._latest:
            return self._seconds
        if value[4:5] == "-" and (value[-1] == "Z" or "+" in value):
            try:
                if (moment := datetime.fromisoformat(value)).tzinfo:
                    return moment.timestamp()
            except (ValueError, OverflowError):
                pass
        self._latest, self._seconds = value, self._read_by_minute(value)
        return self._seconds

    def _read_by_minute(self, text: str) -> float | None:
        """The lines of one minute differ only in the seconds, and a zone is slow to apply."""
        if not (found := _SECOND.match(text)):
            return self._read(text)
        minute = text[: found.start(1)], text[found.end() :]
        if minute != self._minute:
            self._minute, self._minute_start = minute, self._read("00".join(minute))
        if not (start := self._minute_start):
            return start
        if found.start(2) == _FRACTION_AT and found.end() == len(text):
            self._second, self._second_start = text[:_FRACTION_AT], start + int(found[1][:2])
        return start + float(found[1].replace(",", "."))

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
