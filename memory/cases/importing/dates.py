"""Reads the time of an incident as people and trackers write it, and never guesses."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from memory.files.days import NUMERIC_DATE, DateOrder, readings_of
from memory.files.times import from_serial, read_moment, respelled

TIME_OF_DAY = re.compile(r"(?i)\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m)?")
_YEAR_2200 = 7_258_118_400


def parse_time(value: str, zone: tzinfo) -> float:
    """Unix seconds. A time with no zone is in `zone`. Raises `ValueError`, naming the fix."""
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{12,13}(\.0+)?", value):
        seconds = float(value) / (1000 if float(value) >= 1e11 else 1)
        if seconds < _YEAR_2200:
            return seconds
    text = respelled(value)
    may_swap = not re.match(r"\d{4}", text)
    try:
        # Two readings differ if a part of the date is missing, or day and month could be swapped.
        one = read_moment(text, datetime(2000, 1, 1, tzinfo=zone), day_first=False, strict=True)
        other = read_moment(
            text, datetime(2004, 3, 3, tzinfo=zone), day_first=may_swap, strict=True
        )
        if one == other and 0 <= one < _YEAR_2200:
            return one
        problem = "is ambiguous" if one != other else "is out of range"
    except (ValueError, ArithmeticError):
        problem = "is not a date with a known time zone" if ":" in text else "is not a date"
    raise ValueError(f"created: {value[:40]!r} {problem}; write it as 2026-03-01T10:00:00Z")


def parse_cell(value: str, zone: tzinfo, order: DateOrder | None) -> float:
    """As `parse_time`, for a value in a column whose dates have that `order`, if it is known."""
    if serial := from_serial(value, zone):
        return serial
    # Notion writes a range with an arrow, and a zone in brackets.
    if "→" in value:
        start, _, end = value.partition("→")
        value = start.strip() + ("" if "(" in start else "".join(re.findall(r" \(.*\)$", end)))
    named = re.search(r" ?\(([^()]*)\)$", value)
    if named and (stated_zone := zone_in(named[1])):
        value, zone = value[: named.start()], stated_zone
    elif named and re.fullmatch(r"[A-Z]{3,4}", named[1]):
        value = f"{value[: named.start()]} {named[1]}" if ":" in value else value[: named.start()]
    value = value.removeprefix("@")
    text = respelled(value)
    if not (numbers := NUMERIC_DATE.search(text)):
        return parse_time(value, zone)
    readings = readings_of(numbers)
    days = {readings[each] for each in readings if each == order or not order}
    if len(days) == 1:
        return parse_time(f"{days.pop()} {NUMERIC_DATE.sub(' ', text, count=1)}".strip(), zone)
    if days:
        options = " or ".join(f"--{each}-first" for each in readings)
        raise ValueError(f"created: {value[:40]!r} is ambiguous; give {options}")
    stated = f" with the {order} first" if order else ""
    raise ValueError(f"created: {value[:40]!r} is not a date{stated}")


def order_of(values: Iterable[str]) -> DateOrder | None:
    """The one order in which every date of a column makes sense, if there is one."""
    found = [numbers for value in values if (numbers := NUMERIC_DATE.search(respelled(value)))]
    orders: set[DateOrder] = {"day", "month", "year"}
    for numbers in found:
        orders &= readings_of(numbers).keys() or orders
    # Few write 26/03/01 for 2026, so that counts only where the last number acts like a day.
    firsts, lasts = ({int(numbers[group]) for numbers in found} for group in (1, 4))
    if len(orders) > 1 and len(lasts) <= len(firsts) and min(lasts, default=0) > 12:
        orders.discard("year")
    return orders.pop() if len(orders) == 1 else None


def zone_in(heading: str) -> tzinfo | None:
    """The zone in a heading such as "Created (UTC)"."""
    heading = unicodedata.normalize("NFKC", heading).replace("北京时间", "UTC+8")
    if named := re.search(r"(?:UTC|GMT) ?(?:([+-])([01]?\d):?([0-5]\d)?)?", heading.upper()):
        offset = timedelta(hours=int(named[2] or 0), minutes=int(named[3] or 0))
        return timezone(-offset if named[1] == "-" else offset)
    place = re.search(r"[A-Z]\w+/[\w/]+", heading)
    return ZoneInfo(place[0]) if place and place[0] in available_timezones() else None
