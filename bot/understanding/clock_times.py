"""What a time of day or a length of time means, whether something began or is to end by it."""

from datetime import time

from bot.understanding.phrasing import UNIT_SECONDS, number

_EVENING = ("晚上", "今晚", "昨晚")


def times_meant(hour: str, minute: str | None, part: str | None) -> list[time]:
    """`part` is that of the day, as "pm" and 凌晨 are. With none, "2:30" may be 14:30 too."""
    hours, minutes = int(number(hour)), 30 if minute == "半" else int(number(minute or "0"))
    if hours > 24 or minutes > 59:
        return []
    if part in ("am", "凌晨") or (part in _EVENING and (hours < 5 or hours in (12, 24))):
        meant = [hours % 12]
    elif part in ("pm", "下午", *_EVENING) or (part == "中午" and hours < 3):
        meant = [hours % 12 + 12]
    elif not part and 0 < hours < 12 and not hour.startswith("0"):
        meant = [hours, hours + 12]
    else:
        meant = [hours % 24]
    return [time(each, minutes) for each in meant]


def seconds_in(count: str | None, unit: str, *, and_a_half: bool) -> float:
    """With no count it is one unit, or half of one."""
    half = 0.5 if and_a_half else 0
    return (number(count) + half if count else half or 1) * UNIT_SECONDS[unit[0]]
