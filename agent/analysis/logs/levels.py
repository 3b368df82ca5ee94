"""How severe a line is: by the level it names or, failing that, by its words."""

import re

from agent.analysis.digests import Level

SEVERITY: dict[Level, int] = {"debug": 0, "info": 1, "warning": 2, "error": 3, "critical": 4}
ERROR_LEVELS = frozenset({"error", "critical"})

_SPELLINGS: dict[Level, str] = {
    "debug": "debug dbg dbug trace trc trce verbose fine finer finest 调试",
    "info": "info inf information informational notice note log 信息 提示",
    "warning": "warning warn wrn 警告 告警",
    "error": "error err erro eror fail severe 错误 异常",
    "critical": "critical crit fatal fata ftl panic dpanic alert emerg emergency 严重 致命",
}
_BY_NAME = {name: level for level, names in _SPELLINGS.items() for name in names.split()}
_SYSLOG: list[Level] = [
    "critical",
    "critical",
    "critical",
    "error",
    "warning",
    "info",
    "info",
    "debug",
]
_PINO: list[Level] = ["debug", "debug", "info", "warning", "error", "critical"]
_PYTHON: list[Level] = ["debug", "info", "warning", "error", "critical", "critical"]

_NAMES = "|".join(sorted(_BY_NAME, key=len, reverse=True))
_LEADING = re.compile(rf"[\s|:-]*[\[(<【]?({_NAMES})(?: *[\])>】]|(?![\w./=-]))[\s|:：-]*", re.I)
# Further in, a level stands out by capitals or punctuation; "no error found" names none.
_MARKED = re.compile(
    rf"(?<![\w/=-])({_NAMES.upper()})(?![\w/=.-])"
    rf"|(?i:(?:[\[【|<]|\[\w+:| - |\blevel[=:]) *({_NAMES}) *(?:[\]】|>]|- |(?<= )(?=\w+=)))"
)
_HEADER_CHARACTERS = 100
_TROUBLE = re.compile(
    r"(?<![\w/.=-])(?<!no )(?<!\b0 )(?<!without )"
    r"(?:error|exception|fatal|panic|failed|failure|segfault|refused|timed out|out of memory)"
    r"(?![\w/-]|\.\w|[\"']?[=:] ?(?:0|null|nil|none|false|<nil>)\b)"
    r"|错误|异常|失败|超时"
)


def level_named(name: str) -> Level | None:
    return _BY_NAME.get(name.strip().lower())


def level_numbered(number: int, python_scale: bool = False) -> Level | None:
    """Syslog's 0 to 7, Monolog's hundreds, or tens: 40 warns in pino and is an error in Python."""
    if 0 <= number < 8:
        return _SYSLOG[number]
    if 10 <= number < 70:
        return (_PYTHON if python_scale else _PINO)[number // 10 - 1]
    return _PYTHON[number // 100 - 1] if 100 <= number < 700 else None


def take_level(text: str) -> tuple[Level | None, str]:
    """The level that a plain line names near its start, and the line without it."""
    if found := _LEADING.match(text):
        name = found[1]
        # "Error reading" and "Log file opened" begin sentences.
        if found[0] == "Error ":
            return "error", text
        if name.isupper() or name.lower() not in ("log", "note", "trace", "fine", "alert"):
            return level_named(name), text[found.end() :]
    if found := _MARKED.search(text, 0, _HEADER_CHARACTERS):
        return level_named(found[1] or found[2]), text
    return None, text


def level_by_words(message: str) -> Level:
    text = message[:300].lower()
    if _TROUBLE.search(text):
        return "error"
    return "warning" if "warning:" in text else "info"


def level_of_request(status: int, named: Level | None) -> Level:
    if status >= 500:
        return "critical" if named == "critical" else "error"
    return named or ("warning" if status >= 400 else "info")
