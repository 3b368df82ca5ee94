"""What narrows a search of cases: "service:orders outcome:failed", "in the last 30 days"."""

import re

from agent.environments import Environments
from bot.understanding.past_subject import names_a_trouble, without_the_asking
from bot.understanding.phrasing import number
from config.errors import InputError
from config.settings import Settings
from memory.cases.selection import read_filters
from memory.files.days import days_in
from memory.phrases import Refusal, say
from memory.search.query import Filters

_NAMES = {
    "service": "service|服务",
    "environment": "environment|env|环境",
    "error_type": "error[-_]type|type|错误类型|类型",
    "outcome": "outcome|结果",
    "since": "since|自",
    "until": "until|截至",
}
_OUTCOMES_ZH = {"有效": "helped", "无效": "failed", "失败": "failed", "未定": "inconclusive"}
_SPAN = re.compile(
    r"(?i)\b(?:(?:in|over|during|from|within) )?(?:the )?(?:last|past) "
    r"(?:(\d{1,4}|two|three|four|five|six|ten) ?)?(hour|day|week|month|year)s?\b"
    r"|(?:最近|过去|近) ?(\d{1,4}|[一二两三四五六七八九十]{1,3})? ?个?(小时|天|周|月|年)[内里]?的?"
)
_DAYS = {
    "hour": 1 / 24,
    "day": 1,
    "week": 7,
    "month": 30,
    "year": 365,
    "小时": 1 / 24,
    "天": 1,
    "周": 7,
    "月": 30,
    "年": 365,
}


def split_filters(
    text: str, settings: Settings, environments: Environments, now: float
) -> tuple[str, Filters]:
    """The text without them. Only its first line is read, as the rest may be a pasted log."""
    line, newline, pasted = text.partition("\n")
    typed: dict[str, str] = {}
    for field, names in _NAMES.items():
        if given := re.search(rf"(?i)(?<!\S)(?:{names})[:：](?! )([^\s,，?？]+)", line):
            typed[field] = _OUTCOMES_ZH.get(given[1], given[1])
            line = line.replace(given[0], " ")
    for name in environments.catalogs if len(environments.catalogs) > 1 else ():
        if place := re.search(rf"(?i)\bin {re.escape(name)}\b|{re.escape(name)} ?环境", line):
            typed.setdefault("environment", name)
            line = line.replace(place[0], " ")
    if span := _SPAN.search(line):
        days = number(span[1] or span[3] or "1") * _DAYS[(span[2] or span[4]).lower()]
        typed.setdefault("since", f"{round(days * 24)}h")
        line = line.replace(span[0], " ")
    # Beside a symptom, a date is more likely a log's than the incident's.
    for day in days_in(line)[:1]:
        rest = line.replace(day.text, " ")
        if day.has_year and not (pasted or names_a_trouble(without_the_asking(rest))):
            typed.setdefault("since", day.readings[0].isoformat())
            typed.setdefault("until", day.readings[-1].isoformat())
            line = ""
    try:
        filters = read_filters(settings, now, **typed)
    except InputError as error:
        raise Refusal(say("recall.bad_filter", why=str(error).replace("--", ""))) from None
    return f"{line}{newline}{pasted}".strip(" ?？,，"), filters
