"""Which language to answer in."""

import re

from bot.understanding.pastes import may_be_pasted
from memory.keys import Language

_HAN = re.compile(r"[\u4e00-\u9fff]")
_ENGLISH_GRAMMAR = re.compile(
    r"(?ia)(?<![\w-])(?:why|what|how|is|are|the|and|have|has|did|show|restart|scale|please)(?![\w-])"
)


def language_of(text: str) -> Language | None:
    """None if it has no words. Names and pasted logs may be in the other language, so the one that
    opens the question wins. The question is the first line, or the last after a paste."""
    lines = text.strip().splitlines() or [""]
    line = lines[0]
    if len(lines) > 1 and may_be_pasted(line) and not may_be_pasted(lines[-1]):
        line = lines[-1]
    if han := _HAN.search(line):
        return "en" if _ENGLISH_GRAMMAR.search(line, endpos=han.start()) else "zh"
    return "en" if re.search(r"[A-Za-z]{2}", text) else None


def has_chinese(text: str) -> bool:
    return bool(_HAN.search(text))
