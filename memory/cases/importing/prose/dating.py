"""Decides on which day a write-up's incident began."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from memory.cases.importing.dates import order_of
from memory.cases.importing.prose.outline import Outline
from memory.cases.importing.prose.sentences import plain
from memory.files.days import DateOrder, NamedDay, days_in

# Only where its zone is beyond doubt: it is UTC or an offset, or nothing follows but an end time.
_CLOCK = re.compile(
    r"[ T,]{1,3}(at )?(?P<time>\d\d?:\d\d(:\d\d)?( ?[AaPp][Mm])?"
    r"(Z|\+\d\d:?\d\d| ?(UTC|GMT)([+-]\d\d?(:?\d\d)?)?"
    r"|(?=(( ?[~～–至] ?| - )[\d:]+)?[*`| .。]*$)))"
)
_OF_THE_DOCUMENT = re.compile(
    r"(?i)\W*((last )?(updated|modified|edited|reviewed)|created|published|written|generated|due"
    r"|(post-?mortem|report|review|meeting) (date|on|meeting|scheduled)"
    r"|复盘(时间|日期)|(报告|编写|更新|创建))"
)
_TITLE, _NAME, _TIMELINE, _SUMMARY, _ELSEWHERE, _WRITTEN = 3, 2.5, 2, 1.5, 1, 0.5
# A file is often named for the day of writing, so a day shortly before it outweighs it.
_SHORTLY_BEFORE, _DAYS_TO_WRITE = 1.1, 31
_MOST_LINES = 2000


class Dating(NamedTuple):
    # As `parse_cell` reads it.
    value: str | None
    # What the person importing should know.
    doubt: str | None = None


def date_of(outline: Outline, title: str, path: Path, order: DateOrder | None) -> Dating:
    """A labelled date settles it. Otherwise the title, file name, summary and timeline vote."""
    lines = {n: line for n, line in enumerate(outline.lines[:_MOST_LINES]) if n not in outline.code}
    order = order or order_of(
        each.text for line in (*lines.values(), title, path.stem) for each in days_in(line[:1000])
    )
    topics, firsts = outline.topics(), dict[float, NamedDay]()
    first_heading = min((each.at for each in outline.headings if each.topic), default=20)
    every = [*days_in(title, order), *days_in(f"{path.stem} {path.parent.name}", order)]
    for weight, text in ((_TITLE, title), (_NAME, f"{path.stem} {path.parent.name}")):
        for found in days_in(text, order):
            firsts.setdefault(weight, found)
    for number, line in lines.items():
        topic = topics[number] or ("summary" if number < first_heading else None)
        weight = {"summary": _SUMMARY, "timeline": _TIMELINE}.get(topic or "", _ELSEWHERE)
        for found in days_in(line[:1000], order) if topic != "plans" else ():
            firsts.setdefault(_WRITTEN if _OF_THE_DOCUMENT.match(line) else weight, found)
            every.append(found)
    known = _Known(every, f"{title} {path.stem} {path.parent.name}")
    if labelled := _labelled(outline, order, known):
        return Dating(labelled)
    days = {weight: day for weight, found in firsts.items() if (day := known.day_of(found))}
    unsure = next((found for found in firsts.values() if len(found.readings) > 1), None)
    if unsure and max(days, default=0) <= _ELSEWHERE:
        advice = "give --day-first or --month-first"
        return Dating(None, f"stored with no date, since {unsure.text!r} is ambiguous; {advice}")
    if not days:
        return Dating(None, "stored with no date; add a line such as 'Date: 2026-03-01'")
    return _elected(days)


def day_in_title(title: str, stated: str, order: DateOrder | None) -> str | None:
    """A post's front matter gives the day of publishing, shortly after the one in its title."""
    named, written = (days_in(text, order)[:1] for text in (title, stated))
    if not (named and written and (day := _Known(written, "").day_of(named[0]))):
        return None
    return str(day) if 0 < (written[0].readings[0] - day).days <= _DAYS_TO_WRITE else None


def _elected(days: dict[float, date]) -> Dating:
    votes: dict[date, float] = defaultdict(float)
    for weight, day in days.items():
        is_before = _NAME in days and 0 < (days[_NAME] - day).days <= _DAYS_TO_WRITE
        if weight > _ELSEWHERE or max(days) == weight:
            votes[day] += weight + _SHORTLY_BEFORE * (is_before and weight == _SUMMARY)
    day = max(votes, key=votes.__getitem__)
    named = {days[weight] for weight in (_TITLE, _NAME) if weight in days}
    if others := [other for other in named if abs((other - day).days) > _DAYS_TO_WRITE]:
        return Dating(str(day), f"dated {day}, though its title or name says {others[0]}")
    if max(days) == _WRITTEN:
        return Dating(str(day), f"dated {day}, when it was written; it names no other day")
    return Dating(str(day))


class _Known:
    """The days that are beyond doubt, which settle the others."""

    def __init__(self, mentions: list[NamedDay], names: str) -> None:
        self._days = [m.readings[0] for m in mentions if m.has_year and len(m.readings) == 1]
        self._yearless = {m.readings[0] for m in mentions if not m.has_year}
        self._years = [int(year) for year in re.findall(r"(?<![\w.])20\d\d(?![\d.])", names)]

    def day_of(self, mention: NamedDay) -> date | None:
        if len(mention.readings) > 1:
            fitting = [
                day
                for day in mention.readings
                if any(abs((day - other).days) <= 7 for other in self._days)
                or day.replace(year=2000) in self._yearless
            ]
            return fitting[0] if len(fitting) == 1 else None
        if mention.has_year:
            return mention.readings[0]
        near = self._days[0] if self._days else None
        days = []
        for year in range(near.year - 1, near.year + 2) if near else self._years[:1]:
            with suppress(ValueError):
                days.append(mention.readings[0].replace(year=year))
        return min(days, key=lambda day: abs(day - (near or day)), default=None)


def _labelled(outline: Outline, order: DateOrder | None, known: _Known) -> str | None:
    topics = outline.topics()
    for section in outline.about("date"):
        below = outline.lines[section.start : section.end]
        text = plain(next(filter(str.strip, [section.beside, *below]), ""))[:200]
        if topics[section.at] == "plans" or not (found := days_in(text, order)):
            continue
        first = found[0]
        clock = _CLOCK.match(text, first.start + len(first.text))
        # An ambiguous one is passed on as written, to be rejected with the option that it needs.
        if day := known.day_of(first) or (first.has_year and first.text):
            return f"{day} {clock['time']}" if clock else str(day)
    return None
