"""What kind of thing a message asks for. Anything that is not plainly a command investigates.

An action is recognised only when it is the whole message, so "why did orders restart?" and
"don't restart it" can never become one.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal[
    "investigate",
    "act",
    "look",
    "recall",
    "handover",
    "hold",
    "help",
    "status",
    "stop",
    "whoami",
    "pending",
    "audit",
]

# No command is this long, and the patterns below need not be quick on text that is.
LONGEST_COMMAND = 200
_POLITE_START = r"(?:(?:ok|okay|please|pls|can you|could you|好的|请|麻烦|帮我|帮忙)[ ,]*)*"
_POLITE_END = r"(?:[ ,]*(?:please|pls|now|thanks|一下|吧|谢谢))*"
_SHOW = r"(?:(?:show|list|give)(?: me| us)? |any |what(?:'s| is| are) |are there any )?(?:the |a )?"
_SHOW_ZH = r"(?:查看|看看|看下|显示|列出|有哪些|有没有|有什么|还有)?"
_WORDS: dict[Kind, str] = {
    "help": r"help|hi|hello|what can you do|帮助|你好|你能做什么|你会什么|怎么用",
    "status": rf"{_SHOW}(?:status|progress)|any updates?"
    rf"|{_SHOW_ZH}(?:状态|进度|进展)(?:如何|怎么样了?)?",
    "stop": r"(?:stop|cancel|abort)(?: it| that| this| investigating| the investigation)?"
    r"|never ?mind|(?:停止|取消|停下|停)(?:排查|调查)?|[别不]用?查了",
    "whoami": r"who ?am ?i|(?:what(?:'s| is) )?my (?:user )?id"
    r"|我是谁|我的 ?id(?: ?是(?:什么|多少))?",
    "pending": rf"{_SHOW}(?:(?:pending|waiting|open) (?:approvals?|cards?|actions?)"
    r"|approvals|pending|waiting for approval)"
    rf"|{_SHOW_ZH}(?:待审批|待批准|等待审批)(?:的?(?:操作|卡片|事项|列表))?吗?",
    "audit": rf"{_SHOW}audit(?: trail| log)?(?: (?:of|for) this thread)?|who did what"
    rf"|{_SHOW_ZH}(?:本话题的?)?(?:审计(?:记录|日志)?|操作记录)",
    "handover": rf"{_SHOW}(?:shift |on-?call )?hand[ -]?(?:over|off)(?: notes| summary)?"
    r"|(?:值班)?(?:交接班?|交班)",
}
_UNIT = r"(?: ?(?:replicas?|instances?|pods?|个?(?:副本|实例)|个|台))?"
_RESIZE = r"(?:扩容|缩容|扩|缩|调整)"
_COUNT = r"(?P<replicas>-?\d{1,9}|[一二两三四五六七八九十])"
_ACTIONS = [
    ("restart_service", r"(?:restart|reboot|bounce)(?: (?:the )?(?P<service>.+?))??"),
    ("restart_service", r"重启(?:一下|下)? ?(?P<service>.*?)"),
    ("restart_service", r"[把将] ?(?P<service>.+?) ?重启"),
    (
        "scale_service",
        r"scale (?:(?:up|down|out|in) )?(?:(?:the )?(?P<service>.+?) )??"
        rf"(?:(?:up|down|out|in|back) )?to {_COUNT}{_UNIT}",
    ),
    ("scale_service", rf"{_RESIZE} ?(?P<service>.*?) ?[到至为] ?{_COUNT}{_UNIT}"),
    ("scale_service", rf"[把将]? ?(?P<service>.+?) ?{_RESIZE}[到至为] ?{_COUNT}{_UNIT}"),
]
_NUMERALS = {**{digit: value for value, digit in enumerate("一二三四五六七八九十", 1)}, "两": 2}
_PLACE = re.compile(r"(?i) (?:in|on) (\S+?)(?= to | please$| now$|$)")
_PRONOUN = re.compile(r"(?i)|it|them|(?:th(?:is|at) )?service|this|that|它|(?:这个|那个|该)?服务")
_NOT_AN_ORDER = re.compile(r"[别不没勿谁]|为什么|为啥|怎么|是否|[吗么呢了]$")
_WANTS_A_CAUSE = re.compile(r"(?i)\b(?:why|caus\w+|wrong|investigate)\b|为什么|为啥|原因|怎么|排查")
_METRIC_WORDS = {
    "latency": r"latency|response time|延迟|耗时",
    "error": r"error rate|错误率",
    "cpu": r"cpu",
    "mem": r"memory|内存",
    "request": r"traffic|request rate|qps|rps|流量",
}
_LOOKS: list[tuple[str, str, dict[str, Any]]] = [
    ("get_current_time", r"^what(?: time is it|'s the time)|^现在(?:是)?几点", {}),
    (
        "check_service_status",
        r"\bhow many .{0,40}\b(?:replicas|instances|pods)\b|^(?:is|are) .+ (?:up|running)$"
        r"|^(?:what(?:'s| is) )?(?:the )?status (?:of |for )?\S+(?: \S+){0,2}$|^\S+ status$"
        r"|(?:几|多少)个?(?:副本|实例)|(?:副本|实例)数?(?:是|有)?(?:几|多少)|的?状态$|在运行吗$",
        {},
    ),
    (
        "fetch_logs",
        r"^(?:please )?(?:show|give|get|tail|let me see)\b.*\b(?:logs?|errors)\b|^(?:\S+ )?logs$"
        r"|(?:看|显示|给我).*日志",
        {},
    ),
    *(
        (
            "query_metrics",
            rf"^(?:what(?:'s| is)|show|how much)\b.*\b(?:{words})\b|(?:{words}).{{0,6}}多少",
            {"metric": metric},
        )
        for metric, words in _METRIC_WORDS.items()
    ),
]
_RECALL = re.compile(
    r"(?:have|did) (?:we|you) (?:ever )?(?:seen?|had|have|hit)\b(?P<about>.{0,300}?)\bbefore\b"
    r"|(?:has|did) (?P<what>.{1,300}?) (?:ever )?happen(?:ed)? before\b"
    r"|\bseen (?:this|it) before\b|\b(?:similar|past|previous) (?:cases?|incidents?)\b|^similar\W*$"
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
class Intent:
    kind: Kind
    tool: str = ""
    args: dict[str, Any] = field(default_factory=dict)
    # For "act", the service as typed; for "recall", what to look for. Empty for "it" and "this".
    about: str = ""
    # What follows "in" or "on" in an action, which must be an environment.
    place: str | None = None


def plain_words(text: str) -> str:
    # NFKC turns full-width digits and punctuation into the plain ones.
    normal = unicodedata.normalize("NFKC", text).replace("`", "").replace("’", "'")
    return " ".join(normal.split())


def read_intent(text: str, could_be_service: Callable[[str], bool]) -> Intent:
    words = plain_words(text).strip(" .!?。,:") if len(text) <= LONGEST_COMMAND else ""
    for kind, pattern in _WORDS.items():
        if _whole(pattern, words):
            return Intent(kind)
    if action := _read_action(words, could_be_service):
        return action
    if asked := _RECALL.search(text):
        rest = " ".join([text[: asked.start()], *asked.groups(""), text[asked.end() :]])
        return Intent(
            "recall", about=rest.strip() if re.search(r"\w", _FILLER.sub("", rest)) else ""
        )
    if "\n" not in text.strip() and not _WANTS_A_CAUSE.search(words):
        for tool, pattern, args in _LOOKS:
            if re.search(pattern, words, re.IGNORECASE):
                return Intent("look", tool, args)
    return Intent("investigate")


def _read_action(words: str, could_be_service: Callable[[str], bool]) -> Intent | None:
    if _NOT_AN_ORDER.search(words):
        return None
    place = _PLACE.search(words)
    order = words.replace(place[0], "", 1) if place else words
    for tool, pattern in _ACTIONS:
        if match := _whole(pattern, order):
            typed = match["service"] or ""
            service = "" if _PRONOUN.fullmatch(typed) else typed
            # One unknown word is a slip, unless it is what happened: "restart loop on orders".
            is_slip = not place and re.fullmatch(r"(?a)[\w.:/-]+(?<!ed)(?<!ing)(?<!loop)", service)
            if not service or is_slip or could_be_service(service):
                count = match.groupdict().get("replicas")
                args = {"replicas": _NUMERALS.get(count) or int(count)} if count else {}
                return Intent("act", tool, args, service, place[1] if place else None)
    return None


def _whole(pattern: str, words: str) -> re.Match[str] | None:
    return re.fullmatch(f"{_POLITE_START}(?:{pattern}){_POLITE_END}", words, re.IGNORECASE)
