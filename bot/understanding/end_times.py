"""For how long somebody wants a watch or a silence: "for an hour", "半小时", "until 18:00"."""

import re
from datetime import datetime, time, timedelta, tzinfo

from bot.understanding.clock_times import seconds_in, times_meant
from bot.understanding.phrasing import own_line
from bot.understanding.zones import zones_beside

_COUNT_ZH = r"\d{1,4}(?:\.\d{1,2})?|[一二两三四五六七八九十几]{1,3}"
_SPANS = (
    re.compile(
        r"(?a)(?<!every )(?<!last )(?<!past )(?<![\w.-])"
        r"(?:(?P<count>\d{1,4}(?:\.\d{1,2})?) ?(?=[mhdw])"
        r"|(?P<word>half(?: an?)?|an?|one|two|three|four|five|six|seven|eight|nine|ten|fifteen"
        r"|twenty|thirty|few|couple(?: of)?)[ -]|(?:next|another) )(?:more )?"
        r"(?P<unit>m|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?)(?![a-z])"
        r"(?P<half> and a half)?(?: ?(?P<minutes>\d\d?) ?m(?:ins?|inutes?)?\b)?(?! ago)"
    ),
    re.compile(
        rf"(?<![每隔近去\d一二三四五六七八九十])(?<![每隔近去] )(?=[\d一二两三四五六七八九十几半])"
        rf"(?P<count>{_COUNT_ZH})? ?个?(?P<half>半)?个? ?(?P<unit>分钟|小时|钟头|天|周)(?!之?前|了)"
    ),
)
_UNTIL = re.compile(
    r"(?:\b(?P<english>until|till|til)\b|到) ?(?P<tomorrow>tomorrow(?: at)?|明[天早])? ?"
    r"(?P<part>凌晨|早上|上午|中午|下午|晚上|今晚)? ?"
    rf"(?P<hour>{_COUNT_ZH}) ?"
    r"(?:[:点] ?(?P<minute>\d\d|半)?|(?=[ap]m\b)|(?(english)(?=$|, )|(?!))) ?(?P<half>[ap]m\b)?"
    r"(?=(?: ?[a-z]+ | )?(?P<day_after>tomorrow)|)"
)
_NIGHT = re.compile(
    r"over ?night|tonight|(?:the|all) night|(?:until|till) (?:the )?(?:morning|tomorrow)"
    r"|今晚|今夜|[一整]晚|[一整]夜|通宵|夜里|到明[天早]"
)
_DAY = re.compile(r"all day|(?:rest of|for) (?:the day|today)|(?:until|till) midnight|全天|盯今天")
_WEEKEND = re.compile(r"weekend|周末")
_MORNING = time(9)
# In "over 5% for 2 minutes", so short a span is part of the condition.
_LONGEST_CONDITION_SECONDS = 600


def read_end(text: str, now: float, zone: tzinfo, level_ends: int = 0) -> float | None:
    """None if the text does not say. `level_ends` is where any "over 5%" ends in its own line."""
    line, today = own_line(text).casefold(), datetime.fromtimestamp(now, zone)
    if until := _UNTIL.search(re.sub(r"\b(until|till?) noon", r"\1 12:00", line)):
        ends = (_until(until, today.astimezone(each)) for each in zones_beside(until, now, zone))
        if end := min(filter(None, ends), default=None):
            return end
    for match in (match for pattern in _SPANS for match in pattern.finditer(line)):
        parts = match.groupdict()
        count, minutes = parts["count"] or parts.get("word"), int(parts.get("minutes") or 0)
        seconds = seconds_in(count, parts["unit"], and_a_half=bool(parts["half"])) + 60 * minutes
        is_condition = level_ends and line[level_ends : match.start()].strip() in ("for", "持续")
        if seconds and not (is_condition and seconds <= _LONGEST_CONDITION_SECONDS):
            return now + seconds
    if _WEEKEND.search(line):
        monday = today.date() + timedelta(days=7 - today.weekday())
        return datetime.combine(monday, _MORNING, zone).timestamp()
    if _NIGHT.search(line):
        # Said at eight in the morning, it does not mean one hour.
        return _next(_MORNING, today + timedelta(hours=3))
    return _next(time(0), today) if _DAY.search(line) else None


def _until(match: re.Match[str], today: datetime) -> float | None:
    meant = times_meant(match["hour"], match["minute"], match["half"] or match["part"])
    if match["tomorrow"] or match["day_after"]:
        meant, today = meant[:1], datetime.combine(today.date(), time.max, today.tzinfo)
    return min((_next(at, today) for at in meant), default=None)


def _next(at: time, after: datetime) -> float:
    same_day = datetime.combine(after.date(), at, after.tzinfo)
    return (same_day if same_day > after else same_day + timedelta(days=1)).timestamp()
