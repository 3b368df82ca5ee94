"""Reads the time of an incident as people and trackers write it, and never guesses."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

_YEAR_2200 = 7_258_118_400


def parse_time(value: str, zone: tzinfo) -> float:
    """Unix seconds. A time with no zone is in `zone`. Raises `ValueError`, naming the fix."""
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{12,13}", value):
        seconds = float(value) / (1000 if float(value) >= 1e11 else 1)
        if seconds < _YEAR_2200:
            return seconds
    text = re.sub(r"(\d+)年(\d+)月(\d+)日", r"\1-\2-\3 ", value)
    # dateutil reads GMT+8 the POSIX way, as eight hours behind.
    text = re.sub(r"(?:UTC|GMT)(?=[+-]\d)", "", text)
    year_first = bool(re.match(r"\d{4}", text))
    try:
        # Two readings differ if a part of the date is missing, or day and month could be swapped.
        one = _read(text, datetime(2000, 1, 1, tzinfo=zone), day_first=False)
        other = _read(text, datetime(2004, 3, 3, tzinfo=zone), day_first=not year_first)
        if one == other and 0 <= one.timestamp() < _YEAR_2200:
            return one.timestamp()
        problem = "is ambiguous" if one != other else "is out of range"
    except (ValueError, ArithmeticError):
        problem = "is not a date with a known time zone" if ":" in text else "is not a date"
    raise ValueError(f"created: {value[:40]!r} {problem}; write it as 2026-03-01T10:00:00Z")


def _read(text: str, default: datetime, *, day_first: bool) -> datetime:
    def zone_of(name: str | None, offset: int | None) -> tzinfo:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name:  # CST is Chicago's, and Shanghai's.
            raise ValueError(name)
        return default.tzinfo or UTC

    return parser.parse(text, default=default, dayfirst=day_first, tzinfos=zone_of)
