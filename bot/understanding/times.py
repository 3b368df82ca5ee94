"""When the trouble began, as people say it: "since 14:30", "last 20 minutes", "最近半小时"."""

import re
from datetime import datetime, timedelta, tzinfo

from bot.understanding.clock_times import seconds_in, times_meant
from bot.understanding.phrasing import UNIT_SECONDS, own_line
from bot.understanding.zones import zones_beside

_NUMBER_ZH = r"\d{1,4}(?:\.\d)?|[零一二两三四五六七八九十几]{1,3}"
_AMOUNT = (
    r"(?P<amount>\d{1,4}(?:\.\d)?|half(?: an)?|an?|one|two|three|five|ten|fifteen|twenty|thirty"
    r"|few|couple(?: of)?)"
)
_SHORT_UNITS = r"m|mins?|minutes?|h|hrs?|hours?"
_SPAN_ZH = rf"(?P<amount>{_NUMBER_ZH})? ?个?(?P<half>半)?个? ?(?P<unit>分钟|小时|钟头"
# Days count only when they are plainly the span, as "we deployed 3 days ago" is not.
_SPANS = [
    rf"\b(?:last|past) (?:{_AMOUNT}[ -]?)?(?P<unit>{_SHORT_UNITS}|d|days?)\b",
    rf"\bfor(?: about)? {_AMOUNT} ?(?P<unit>{_SHORT_UNITS})\b",
    rf"\b{_AMOUNT} ?(?P<unit>{_SHORT_UNITS}) ago\b",
    rf"(?:最近|过去|近|这) ?{_SPAN_ZH}|天)",
    rf"{_SPAN_ZH})(?:之?前|以?内|以来|了)",
]
_CLOCKS = [
    r"\b(?:since|from|after|at|around|between|started|began|starting) (?:about |around )?"
    r"(?P<day>yesterday )?(?:at )?(?P<hour>\d{1,2})(?::(?P<minute>\d\d)(?::\d\d)?|(?= ?[ap]m\b))"
    r" ?(?P<part>[ap]m\b)?(?=(?: ?\S+ | )?(?P<day_after>yesterday)|)",
    r"(?P<day>昨[天晚])?(?:今天)?(?P<part>凌晨|早上|上午|中午|下午|晚上)? ?"
    # 一点 also means "a little".
    r"(?<![\d:])(?!(?<![从晨午上晚天])一点)"
    rf"(?P<hour>{_NUMBER_ZH}) ?[:点] ?(?P<minute>{_NUMBER_ZH}|半)?分? ?(?:左右)?"
    r"(?:开始|以来|起|之后|以后|后|至今|到现在|就|变|出现)",
]
_NAMED_TIMES = {"noon": "12:00", "midnight": "00:00", "this morning": "06:00"}


def read_since(text: str, now: float, zone: tzinfo) -> float | None:
    """A clock time means its latest occurrence, so "since 23:50" works at ten past midnight."""
    words = own_line(text).casefold()
    for name, clock in _NAMED_TIMES.items():
        words = words.replace(f"since {name}", f"since {clock}")
    for pattern in _CLOCKS:
        if match := re.search(pattern, words):
            meant = (_clock(match.groupdict(), now, z) for z in zones_beside(match, now, zone))
            # The earliest covers all that it may mean.
            if at := min(filter(None, meant), default=None):
                return at
    for pattern in _SPANS:
        if match := re.search(pattern, words):
            and_a_half = bool(match.groupdict().get("half"))
            seconds = seconds_in(match["amount"], match["unit"], and_a_half=and_a_half)
            return now - seconds if seconds else None
    return (
        now - UNIT_SECONDS["d"] if re.search("since yesterday|昨天(?:开始|以来)", words) else None
    )


def _clock(parts: dict[str, str | None], now: float, zone: tzinfo) -> float | None:
    is_last_night = parts["day"] == "昨晚"
    part = "昨晚" if is_last_night else parts["part"]
    today, candidates = datetime.fromtimestamp(now, zone).date(), []
    for at in times_meant(parts["hour"] or "0", parts["minute"], part):
        days_back = [1] if parts["day"] or parts.get("day_after") else [0, 1]
        # Last night's small hours belong to today.
        for days in [0] if is_last_night and at.hour < 12 else days_back:
            candidates.append(datetime.combine(today - timedelta(days=days), at, zone).timestamp())
    return max((at for at in candidates if at <= now), default=None)
