"""Reads the asker's own words. Anything that is not plainly a command is an investigation."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from agent.catalog import Catalog, Environments
from agent.request import ToolCall
from memory.phrases import Phrase, names, say

Kind = Literal["investigate", "act", "recall", "refuse", "help", "status", "stop", "whoami"]

# No command is this long, and the patterns below need not be quick on text that is.
_LONGEST_COMMAND = 200
_POLITE_START = r"(?:(?:please|pls|can you|could you|请|麻烦|帮我|帮忙)[ ,]*)*"
_POLITE_END = r"(?:[ ,]*(?:please|pls|now|thanks|一下|吧|谢谢))*"
_WORDS: dict[Kind, str] = {
    "help": r"|help|hi|hello|帮助|你好",
    "status": r"status|状态|进度",
    "stop": r"stop|cancel|停止|取消|停",
    "whoami": r"who ?am ?i|我是谁",
}
_UNIT = r"(?: ?(?:replicas?|instances?|pods?|个?(?:副本|实例)|个|台))?"
_RESIZE = r"(?:扩容|缩容|扩|缩|调整)"
_ACTIONS = [
    ("restart_service", r"(?:restart|reboot|bounce) (?:the )?(?P<service>.+?)"),
    ("restart_service", r"重启(?:一下|下)? ?(?P<service>.+?)"),
    ("restart_service", r"[把将] ?(?P<service>.+?) ?重启"),
    (
        "scale_service",
        rf"scale (?:(?:up|down|out|in) )?(?:the )?(?P<service>.+?)(?: (?:up|down|out|in|back))? "
        rf"to (?P<replicas>-?\d{{1,9}}){_UNIT}",
    ),
    (
        "scale_service",
        rf"{_RESIZE} ?(?P<service>.+?) ?[到至为] ?(?P<replicas>\d{{1,9}}){_UNIT}",
    ),
    (
        "scale_service",
        rf"[把将]? ?(?P<service>.+?) ?{_RESIZE}[到至为] ?(?P<replicas>\d{{1,9}}){_UNIT}",
    ),
]
_RECALL = re.compile(
    r"(?:have|did) (?:we|you) (?:ever )?(?:seen?|had|have|hit)\b(?P<about>.{0,300}?)\bbefore\b"
    r"|(?:has|did) (?P<what>.{1,300}?) (?:ever )?happen(?:ed)? before\b"
    r"|\bseen (?:this|it) before\b|\b(?:similar|past|previous) (?:cases?|incidents?)\b"
    r"|(?:以前|之前|过去|历史上)(?:有没有|是否|有)?(?:也)?(?:见|出现|遇到|发生|碰到|有)过"
    r"|(?:类似|相似|历史)的?(?:案例|故障|事故|问题)",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"(?a)\b(?:this|that|it|one|any|anything|something|like|are|there|show|me|of|to|for|please"
    r"|error|issue|problem|incident)\b|这个|这种|这样的|问题|情况|我们|有没有|[有吗么呢]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Command:
    kind: Kind
    environment: str
    call: ToolCall | None = None
    # For "recall": what to look for. Empty when the asker only said "this".
    about: str = ""
    refusal: Phrase | None = None


def read_command(text: str, environments: Environments) -> Command:
    catalog = environments.meant_by(text)
    if len(text) <= _LONGEST_COMMAND:
        # NFKC turns full-width digits and punctuation into the plain ones.
        words = " ".join(unicodedata.normalize("NFKC", text).replace("`", "").split())
        words = words.strip(" .!?。,:")
        for kind, pattern in _WORDS.items():
            if _whole(pattern, words) is not None:
                return Command(kind, catalog.environment)
        if action := _read_action(words, catalog, environments):
            return action
    if asked := _RECALL.search(text):
        rest = " ".join([text[: asked.start()], *asked.groups(""), text[asked.end() :]])
        has_subject = re.search(r"\w", _FILLER.sub("", rest))
        return Command("recall", catalog.environment, about=rest.strip() if has_subject else "")
    return Command("investigate", catalog.environment)


def _read_action(words: str, catalog: Catalog, environments: Environments) -> Command | None:
    place = re.search(r"(?i) (?:in|on) (\S+?)(?= to | please$| now$|$)", words)
    if place:
        words = words.replace(place[0], "", 1)
    for tool, pattern in _ACTIONS:
        match = _whole(pattern, words)
        if match is None or (service := _service_in(match["service"], catalog, place)) is None:
            continue
        if place and place[1].casefold() != catalog.environment.casefold():
            known = names(environments.catalogs)
            refusal = say("refusal.unknown_environment", name=place[1], known=known)
            return Command("refuse", catalog.environment, refusal=refusal)
        args: dict[str, str | int] = {"service": service}
        if tool == "scale_service":
            args["replicas"] = int(match["replicas"])
        return Command("act", catalog.environment, call=ToolCall(tool=tool, args=args))
    return None


def _service_in(words: str, catalog: Catalog, place: re.Match[str] | None) -> str | None:
    """None when the words are no service's name, as in "restart loop on orders"."""
    bare = re.sub(rf"(?i)^{re.escape(catalog.environment)}(?: ?环境)?(?: ?的)?[ /]?", "", words)
    for name in (words, bare, re.sub(r"(?i) service$| ?服务$", "", bare)):
        if catalog.find(name):
            return name
    # A single unknown word is a slip, which gets the nearest name suggested.
    is_one_word = re.fullmatch(r"(?a)[\w.:/-]+", words) and not place
    return words if is_one_word or catalog.nearest(words, likeness=0.85) else None


def _whole(pattern: str, words: str) -> re.Match[str] | None:
    return re.fullmatch(f"{_POLITE_START}(?:{pattern}){_POLITE_END}", words, re.IGNORECASE)
