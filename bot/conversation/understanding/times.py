"""When the trouble began, as people say it: "since 14:30", "last 20 minutes", "最近半小时"."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from bot.conversation.understanding.intents import plain_words

_READ_CHARACTERS = 400
_AMOUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "five": 5, "ten": 10, "few": 5}
_DIGITS = {**{digit: value for value, digit in enumerate("零一二三四五六七八九")}, "两": 2, "几": 5}
_NUMBER_ZH = r"\d{1,4}(?:\.\d)?|[零一二两三四五六七八九十几]{1,3}"
_AMOUNT = r"(?P<amount>\d{1,4}(?:\.\d)?|half(?: an)?|an?|one|two|three|five|ten|few)"
_UNIT = r"(?P<unit>m|mins?|minutes?|h|hrs?|hours?|d|days?)\b"
_SPAN_ZH = rf"(?P<amount>{_NUMBER_ZH})? ?个?(?P<half>半)?个? ?(?P<unit>分钟|小时|钟头|天)"
_SPANS = [
    rf"\b(?:last|past|for(?: about)?) (?:{_AMOUNT}[ -]?)?{_UNIT}",
    rf"\b{_AMOUNT} ?{_UNIT} ago\b",
    rf"(?:最近|过去|近|这) ?{_SPAN_ZH}",
    rf"{_SPAN_ZH}(?:之?前|以?内|以来|了)",
]
_CLOCKS = [
    r"\b(?:since|from|after|(?:started|began|starting)(?: at| around)?) (?:about |around )?"
    r"(?P<day>yesterday )?(?:at )?(?P<hour>\d{1,2})(?:[:.](?P<minute>\d\d)(?::\d\d)?|(?= ?[ap]m\b))"
    r" ?(?P<part>[ap]m\b)?(?P<utc> ?utc\b)?(?P<day_after> yesterday)?",
    rf"(?P<day>昨[天晚])?(?:今天)?(?P<part>凌晨|早上|上午|中午|下午|晚上)? ?"
    rf"(?<![\d:])(?P<hour>{_NUMBER_ZH}) ?[:点] ?"
    rf"(?P<minute>{_NUMBER_ZH}|半)?分? ?(?:左右)?(?:开始|以来|起|之后|以后|后|至今|到现在)",
]
_UNIT_SECONDS = {"m": 60, "分": 60, "h": 3600, "小": 3600, "钟": 3600, "d": 86400, "天": 86400}


def read_since(text: str, now: float, zone: tzinfo) -> float | None:
    """A clock time means its latest occurrence, so "since 23:50" works at ten past midnight."""
    words = plain_words(text.strip().partition("\n")[0][:_READ_CHARACTERS]).casefold()
    for pattern in _CLOCKS:
        if (match := re.search(pattern, words)) and (at := _clock(match.groupdict(), now, zone)):
            return at
    for pattern in _SPANS:
        if match := re.search(pattern, words):
            half = 0.5 if match.groupdict().get("half") else 0
            amount = _number(match["amount"]) + half if match["amount"] else half or 1
            return now - amount * _UNIT_SECONDS[match["unit"][0]] if amount else None
    return None


def _clock(parts: dict[str, str | None], now: float, zone: tzinfo) -> float | None:
    hour = int(_number(parts["hour"] or "0"))
    minute = 30 if parts["minute"] == "半" else int(_number(parts["minute"] or "0"))
    if hour > 23 or minute > 59:
        return None
    hours = [hour]
    if parts["part"] in ("pm", "下午", "晚上") or parts["day"] == "昨晚":
        hours = [hour % 12 + 12]
    elif parts["part"] in ("am", "凌晨"):
        hours = [hour % 12]
    elif not parts["part"] and 0 < hour < 12 and not (parts["hour"] or "").startswith("0"):
        # "2:30", said at three in the afternoon.
        hours.append(hour + 12)
    today = datetime.fromtimestamp(now, UTC if parts.get("utc") else zone)
    days_back = [1] if parts["day"] or parts.get("day_after") else [0, 1]
    candidates = [
        (today - timedelta(days=days)).replace(hour=h, minute=minute, second=0, microsecond=0)
        for days in days_back
        for h in hours
    ]
    return max((at.timestamp() for at in candidates if at.timestamp() <= now), default=None)


def _number(word: str) -> float:
    if word[0].isdigit():
        return float(word)
    if word.isascii():
        return _AMOUNTS.get(word, 0.5)
    tens, ten, ones = word.rpartition("十")
    return (_DIGITS.get(tens, 1) * 10 if ten else 0) + _DIGITS.get(ones[-1:], 0)
