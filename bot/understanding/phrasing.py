"""What the readers of commands, remarks and times have in common."""

import re
import unicodedata
from functools import lru_cache

# No command is this long, and the patterns that read one need not be quick on text that is.
LONGEST_COMMAND = 200

SHOW = (
    r"(?:(?:show|list|give)(?: me| us)? |any |what(?:'s|s| is| are) |are there any )?(?:the |a )?"
)
SHOW_ZH = r"(?:查看|看看|看下|显示|列出|有哪些|有没有|有什么|还有|有)?"
# By the first character of the unit's name.
UNIT_SECONDS = {
    **dict.fromkeys("m分", 60),
    **dict.fromkeys("h小钟", 3600),
    **dict.fromkeys("d天", 86_400),
    **dict.fromkeys("w周", 7 * 86_400),
}

_POLITE_START = (
    r"(?:(?:ok|okay|yes|wait|then|just|please|pls|let's|lets|go ahead and|(?:can|could) you"
    r"|好的|请|麻烦|能?帮我|能?帮忙|给我|那就|那|先|直接)[ ,]*)*"
)
_POLITE_END = r"(?:[ ,]*(?:please|pls|now|again|asap|thanks|thx|一下|吧|谢谢))*"
_ENGLISH_NUMBERS = {
    **dict(
        zip(
            ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"],
            range(1, 11),
            strict=True,
        )
    ),
    "zero": 0,
    "twelve": 12,
    "a": 1,
    "an": 1,
    "couple": 2,
    "few": 5,
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "half": 0.5,
}
_DIGITS = {
    **{digit: value for value, digit in enumerate("零一二三四五六七八九")},
    "两": 2,
    "俩": 2,
    "仨": 3,
    "几": 5,
}


def plain_words(text: str) -> str:
    # NFKC turns full-width digits and punctuation into the plain ones.
    normal = unicodedata.normalize("NFKC", text).replace("`", "").replace("’", "'")
    return " ".join(normal.split())


def own_line(text: str) -> str:
    """The first line. Whatever follows it may be pasted, and is evidence and nothing more."""
    return plain_words(text.strip().partition("\n")[0][: 2 * LONGEST_COMMAND])


def command_words(text: str) -> str:
    """The whole message in plain form, or nothing if it is too long to be a command."""
    is_short = len(text) <= LONGEST_COMMAND and "\n" not in text.strip()
    return plain_words(text).strip(" .!。,") if is_short else ""


def whole(pattern: str, words: str) -> re.Match[str] | None:
    """It allows for a "please"."""
    return _politely(pattern).fullmatch(words)


# There are more of these than `re` itself remembers.
@lru_cache(maxsize=1024)
def _politely(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{_POLITE_START}(?:{pattern}){_POLITE_END}", re.IGNORECASE)


def number(word: str) -> float:
    """Of "4", "four", "half an" or "三十五"."""
    if word[0].isdigit() or word[0] == "-":
        return float(word)
    if word.isascii():
        return _ENGLISH_NUMBERS[word.casefold().split()[0]]
    tens, ten, ones = word.rpartition("十")
    return (_DIGITS.get(tens, 1) * 10 if ten else 0) + _DIGITS.get(ones[-1:], 0)
