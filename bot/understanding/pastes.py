"""Tells the lines that somebody pasted from those that they typed."""

import re

_OPENS_A_PASTE = re.compile(r"[>\[{【]|\d{4}-\d\d|\d\d:\d\d:\d\d|Traceback|ERROR|FATAL|WARN|INFO")
# People type these too, as in "502s again" and "why the TimeoutError?".
_WEAKER_SIGN = re.compile(r"^(?:```|\d)|(?:Error|Exception|ERROR|FATAL|panic)\b")


def is_pasted(line: str) -> bool:
    """Whether it opens as a quotation, a log's line or a trace does."""
    return bool(_OPENS_A_PASTE.match(line))


def may_be_pasted(line: str) -> bool:
    """For one line of several."""
    return is_pasted(line) or bool(_WEAKER_SIGN.search(line))


def asking_line(text: str) -> str:
    """The last of several lines, unless it is pasted too. People often ask below a paste."""
    *above, last = text.strip().splitlines() or [""]
    return last if above and not (last[:1].isspace() or may_be_pasted(last)) else ""
