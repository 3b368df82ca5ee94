"""Finds the days that a text names."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Literal, NamedTuple

DateOrder = Literal["day", "month", "year"]

NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])\.?")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?<![a-z])(?P<m>jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    r"|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)(?![a-z])\.?"
)
_DAY, _YEAR = r"(?P<d>\d\d?)(st|nd|rd|th)?", r"(?P<y>(19|20)\d\d)(?!\d)"
_UNTIL = r"( ?(-|–|to|and) ?\d\d?(st|nd|rd|th)?(?=,? \d{4}))?"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<![\d.]){_YEAR} ?[-/._年 ] ?(?P<m>\d\d?) ?[-/._月 ] ?(?P<d>\d\d?)(?!:?\d)[日号]?",
        r"(?<![\d.])(?P<y>20\d\d)(?P<m>[01]\d)(?P<d>[0-3]\d)(?!\d)",
        rf"(?<!\d){_YEAR}[-_ ]{_MONTH}[-_ ]{_DAY}(?!:?\d)",
        rf"(?<![\d:.]){_DAY}{_UNTIL}(\.? | of |[-_/])?{_MONTH},?[-_/ ]?{_YEAR}",
        rf"{_MONTH}[-_ ]?{_DAY}(?!:?\d|%){_UNTIL}(,?[-_ ]?{_YEAR})?",
        rf"(?<![\d:.]){_DAY}(\.? | of ){_MONTH}",
        r"(?<!\d)(?P<m>\d\d?) ?月 ?(?P<d>\d\d?) ?[日号]",
    )
]
# With dots, a short year is more likely a version's last number.
_NUMBERS = re.compile(r"(?<![\d:./-])\d\d?(([-/.])\d\d?\2(19|20)\d\d|/\d\d?/\d\d)(?![\d/]|\.\d)")
_LINK = re.compile(r"https?://\S+|\]\([^)]*\)")


class NamedDay(NamedTuple):
    text: str
    start: int
    # Several if day and month could be swapped. Without a year, it is in a leap year.
    readings: tuple[date, ...]
    has_year: bool = True


def days_in(text: str, order: DateOrder | None = None) -> list[NamedDay]:
    """In the order written."""
    text = _LINK.sub(lambda link: " " * len(link[0]), text)
    found: list[NamedDay] = []
    for mention in _mentions(text, order):
        end = mention.start + len(mention.text)
        if not any(m.start < end and mention.start < m.start + len(m.text) for m in found[-200:]):
            found.append(mention)
    return sorted(found, key=lambda mention: mention.start)


def _mentions(text: str, order: DateOrder | None) -> Iterator[NamedDay]:
    for found in _NUMBERS.finditer(text):
        numbers = NUMERIC_DATE.search(found[0])
        readings = readings_of(numbers) if numbers else {}
        readings.pop("year", None)
        days = [readings[order]] if order in readings else list(readings.values())
        if days:
            yield NamedDay(found[0], found.start(), tuple(map(date.fromisoformat, sorted({*days}))))
    for form in _FORMS:
        for found in form.finditer(text):
            month, year = found["m"], found.groupdict().get("y")
            if month == "may" and not year:
                continue
            number = int(month) if month.isdigit() else _MONTHS.index(month[:3].casefold()) + 1
            with suppress(ValueError):
                day = date(int(year or 2000), number, int(found["d"]))
                yield NamedDay(found[0], found.start(), (day,), bool(year))


def readings_of(numbers: re.Match[str]) -> dict[DateOrder, str]:
    """The days that a `NUMERIC_DATE` such as 01/02/26 may be."""
    one, two, three = (int(numbers[group]) for group in (1, 3, 4))
    parts: dict[DateOrder, tuple[int, int, int]] = {
        "day": (three, two, one),
        "month": (three, one, two),
    }
    if len(numbers[1]) == len(numbers[4]) == 2 and one > 12:
        parts["year"] = (one, two, three)
    readings = {}
    for order, (year, month, day) in parts.items():
        year += 0 if year > 99 else 2000 if year < 70 else 1900
        if 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]:
            readings[order] = f"{year}-{month:02}-{day:02}"
    return readings
