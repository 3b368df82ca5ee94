"""Remarks that build on an investigation: "and payment?", "it's not the database"."""

import re
from dataclasses import dataclass

from bot.conversation.understanding.intents import LONGEST_COMMAND, plain_words

_CLAUSE = re.compile(r"(?:[^,;.!?。]|\.(?=\w))+[?]?")
_LEAD_IN = r"(?:(?:no|but|ok|please|i think|我觉得|应该|肯定|请) ?)*"
_THE = r"(?:the |our )?"
_RULES_OUT = [
    rf"(?:(?:it|that|this|the (?:problem|cause))(?:'s| is)? ?)?(?:not|isn't|isnt) {_THE}(.+)",
    rf"its not {_THE}(.+)",
    rf"{_THE}(.+?) (?:is|are|looks) (?:fine|ok|okay|healthy|not the (?:problem|cause|issue))",
    rf"(?:rule out|ignore|exclude) {_THE}(.+)",
    r"这?不是 ?(.+?) ?(?:的问题|的原因|的锅|问题|导致的)?",
    r"(.+?) ?(?:没问题|没有问题|是正常的|是好的)",
    r"(?:排除|忽略) ?(.+)",
    r"[和跟与] ?(.+?) ?(?:无关|没关系)",
]
_ASKS_AFTER = [
    rf"(?:and|(?:and )?(?:what|how) about|also(?: check| look at)?) {_THE}(.+?)\??",
    rf"(?:check|look at) {_THE}(.+?) (?:too|as well|instead)\??",
    r"那?么? ?(.+?) ?呢\??",
    r"[再也](?:看看|看下|查查|查下|看|查) ?(.+?)\??",
]
_DECLINES = {
    "restart_service": r"restart|reboot|bounce|重启",
    "scale_service": r"scale|扩容|缩容",
}
_DO_NOT = (
    r"(?:don't|dont|do not|never|no need to) "
    r"|(?:先|暂时|千万)?(?:别|不要|不用|无需|不必|先不)[^,]{0,20}?"
)


@dataclass(frozen=True)
class Remarks:
    # Services, as typed.
    rules_out: list[str]
    asks_after: list[str]
    declines: list[str]
    # The clauses that are none of these.
    rest: str


def read_remarks(text: str) -> Remarks:
    """Only the first line is read, since the rest may be pasted."""
    first, _, pasted = text.strip().partition("\n")
    if len(first) > LONGEST_COMMAND:
        return Remarks([], [], [], text)
    rules_out, asks_after, declines, rest = [], [], [], []
    for clause in map(str.strip, _CLAUSE.findall(plain_words(first))):
        is_question = clause.endswith(("?", "吗"))
        if not is_question and (tools := _declined(clause)):
            declines += tools
        elif not is_question and (name := _subject(_RULES_OUT, clause)):
            rules_out.append(name)
        elif name := _subject(_ASKS_AFTER, clause):
            asks_after.append(name)
        elif not re.fullmatch(_LEAD_IN, clause, re.IGNORECASE):
            rest.append(clause)
    return Remarks(rules_out, asks_after, declines, "\n".join([*rest, pasted]).strip())


def _declined(clause: str) -> list[str]:
    return [
        tool
        for tool, verbs in _DECLINES.items()
        if re.match(rf"{_LEAD_IN}(?:{_DO_NOT})(?:{verbs})", clause, re.IGNORECASE)
    ]


def _subject(patterns: list[str], clause: str) -> str | None:
    matches = (re.fullmatch(_LEAD_IN + pattern, clause, re.IGNORECASE) for pattern in patterns)
    return next((match[1] for match in matches if match), None)
