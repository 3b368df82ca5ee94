"""Which language to answer in."""

import re

from memory.keys import Language

_HAN = re.compile(r"[\u4e00-\u9fff]")
_CHINESE_QUESTION = re.compile(r"什么|怎么|为啥|咋|吗|呢|帮我|帮忙|看看|看下|看一下")
_ENGLISH_GRAMMAR = re.compile(
    r"(?ia)(?<![\w-])(?:why|what|how|is|are|the|and|have|has|did|show|restart|scale|please)(?![\w-])"
)


def language_of(text: str) -> Language | None:
    """None if it has no words. Names and pasted logs may be in the other language, so this goes
    by the grammar of the first and the last line, where people put their question."""
    lines = text.strip().splitlines() or [""]
    first, last = lines[0], lines[-1]
    if _CHINESE_QUESTION.search(first) or _CHINESE_QUESTION.search(last):
        return "zh"
    if _HAN.search(first):
        return "en" if _ENGLISH_GRAMMAR.search(first) else "zh"
    return "en" if re.search(r"[A-Za-z]{2}", text) else None
