"""Reads one line, whatever its format. Each line is judged alone, as files often mix formats."""

import re
from dataclasses import dataclass
from datetime import tzinfo

from agent.analysis.digests import Level
from agent.analysis.logs.cutting import cut_between_words
from agent.analysis.logs.entry import Entry
from agent.analysis.logs.fields import entry_from_fields, read_fields
from agent.analysis.logs.levels import (
    level_by_words,
    level_numbered,
    level_of_request,
    take_level,
)
from agent.analysis.logs.requests import ACCESS, describe_request, find_request
from agent.analysis.logs.times import parse_time
from agent.analysis.logs.traces import EXCEPTION, GO_START, PYTHON_START

MAX_LINE_CHARACTERS = 64_000

_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_ZONE_NAME = "UTC|GMT|CES?T|EES?T|[ECMP][SD]T|[JKIB]ST|HKT|SGT"
_ZONE = rf"(?:[Zz]| ?(?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?| (?:{_ZONE_NAME}))\b"
_CLOCK = rf"\d\d?:\d\d:\d\d(?:[.,]\d+|:\d{{3}})?(?: [AP]M)?(?:{_ZONE}){{0,2}}"
_MOMENT = (
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}})(?:[Tt]|,? +){_CLOCK}"
    rf"|(?:[A-Z][a-z]{{2}},? )?(?:\d\d?[-/ ]{_MONTH}[-/ ]\d{{4}}[ :]{_CLOCK}"
    rf"|{_MONTH} +\d\d?,?(?: \d{{4}},?)? {_CLOCK}(?: (?:19|20)\d\d\b)?)"
    rf"|\d{{4}}年\d\d?月\d\d?日 ?(?:{_CLOCK}|\d+时\d+分\d+秒)"
    r"|1\d{9}(?:\d{3}|\.\d+)?(?=[\s\]])"
)
# Only these may stand before a line's time. A date further in is part of the message.
_LEAD = (
    r"(?:\[[^\]]{1,40}\] *|[A-Z]{3,8}[:,]? +|[\w.-]+ +\| |\d+:[A-Z] "
    r"|\S+ \S+ \S+ (?:\S+ )?(?=\[)){0,2}?"
)
_STAMP = re.compile(rf"({_LEAD})[\[【]?({_MOMENT})[\]】]?")
_CLOCK_ALONE = re.compile(rf"\[?{_CLOCK}\]?")
_GLOG = re.compile(r"([IWEF])(\d\d)(\d\d) (\d\d:\d\d:\d\d\.\d+) +\d+ ")
_GLOG_LEVELS: dict[str, Level] = {"I": "info", "W": "warning", "E": "error", "F": "critical"}
_MONTHS = ["", "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_PRIORITY = re.compile(r"<(\d{1,3})>(?:1 (\S+) \S+ \S+ \S+ \S+ (?:-|(?:\[[^\]]*\])+) ?)?")
_SYSLOG_SENDER = re.compile(r" (?![A-Z]+ )[\w.-]+ (?:[\w./@()-]+\[\d+\]|[a-z][\w./-]*): ")
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]|\x00+|\ufeff")


@dataclass(frozen=True)
class LineParser:
    zone: tzinfo
    # When the log was last written, which gives a year to times that have none.
    written: float

    def read_time(self, value: str | float) -> float | None:
        return parse_time(value, self.zone, self.written)

    def parse(self, line: str) -> Entry:
        too_long = len(line) > MAX_LINE_CHARACTERS
        if too_long:
            line = cut_between_words(line, MAX_LINE_CHARACTERS)
        if "\x1b" in line or "\0" in line or "\ufeff" in line:
            line = _COLOUR.sub("", line)
        # Text copied from a web page has no-break spaces.
        line = line.replace("\xa0", " ").rstrip()
        entry = self._parse_syslog(line) if line[:1] == "<" else self._parse(line)
        entry.too_long = too_long
        return entry

    def _parse_syslog(self, line: str) -> Entry:
        header = _PRIORITY.match(line)
        if not header:
            return self._parse(line)
        entry = self._parse(line[header.end() :])
        if header[2]:
            entry.time = self.read_time(header[2])
        level = level_numbered(int(header[1]) % 8)
        if level and not entry.names_level:
            entry.level = level_of_request(entry.status, level) if entry.status else level
        return entry

    def _parse(self, line: str) -> Entry:
        if fields := read_fields(line):
            return entry_from_fields(line, fields, self.read_time)
        if stamp := _STAMP.match(line):
            return self._parse_stamped(line, stamp)
        if glog := _GLOG.match(line):
            time = self.read_time(f"{_MONTHS[int(glog[2]) % 13]} {glog[3]} {glog[4]}")
            level = _GLOG_LEVELS[glog[1]]
            return Entry(line, line[glog.end() :], time, level, names_time=True, names_level=True)
        clock = _CLOCK_ALONE.match(line)
        entry = _plain(line, line[clock.end() + 1 :] if clock else line)
        entry.names_time = bool(clock)
        return entry

    def _parse_stamped(self, line: str, stamp: re.Match[str]) -> Entry:
        lead, rest = stamp[1], line[stamp.end() :]
        if access := ACCESS.match(rest):
            status = int(access[2])
            entry = Entry(line, describe_request(access[1], status), status=status)
            entry.level = level_of_request(status, None)
        else:
            sender = _SYSLOG_SENDER.match(rest)
            body = rest[sender.end() :] if sender else rest.removeprefix(" ")
            # `kubectl logs --timestamps` and syslog put their time before a whole line.
            if (sender or not lead) and (fields := read_fields(body)):
                entry = entry_from_fields(line, fields, self.read_time)
            else:
                inner = _STAMP.match(body) if body[:1].isdigit() else None
                entry = _plain(line, lead + (body[inner.end() :] if inner else body))
        entry.time = self.read_time(stamp[2])
        entry.names_time = True
        return entry


def _plain(line: str, body: str) -> Entry:
    message = body.lstrip()
    entry = Entry(line, message, indented=body.startswith(("\t", "  ")) or line[:1] == " ")
    if message.startswith(GO_START):
        entry.level = "critical"
    elif message.startswith(PYTHON_START) or EXCEPTION.match(message):
        entry.level = "error"
    else:
        named, rest = take_level(message)
        entry.message = rest or message
        entry.names_level = named is not None
        entry.status = find_request(rest)
        if entry.status:
            entry.level = level_of_request(entry.status, named)
        else:
            entry.level = named or level_by_words(rest)
    return entry
