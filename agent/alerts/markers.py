"""How one line of an alert says its state: by a marker that is set off, a sentence or an emoji."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from agent.analysis.severity import is_a_severity

# "firing" outweighs "over". "on" does not, as in "[RESOLVED] Problem: ...". An "update" is neither.
StateSignal = Literal["firing", "on", "over", "green", "update"]

_OVER = (
    r"resolved|recovered|recovery(?!\W+fail)|cleared|ok|已?恢复(?:通知|告警)?"
    r"|(?:告警|报警|故障)(?:已?恢复|解除)(?:通知)?|已解决|已解除"
)
_FIRING = r"firing|alerting|(?:re-)?triggered|fired(?! [a-z])|(?-i:ALARM)|告警中|告警触发|触发告警"
_ON = r"problem|(?:re-)?warn|(?:re-)?no data|renotify|alert|告警(?:通知)?|报警(?:通知)?|故障"
_UPDATE = r"acknowledged|acknowledgement|acked|snoozed|reassigned|updated problem|已认领|已确认"
_ANY = rf"{_OVER}|{_FIRING}|{_ON}|{_UPDATE}"
_STATE = rf"{_ANY}|alarm|critical|warning|error|pending|unknown|no.?data"
_COUNTED = rf"(?:{_ANY}|closed|open)(?:(?::| -)\s*\d+)?"
_COUNTED_SEVERITY = r"\[(?:critical|error|warning|info)(?::| -) ?[1-9]\d*\]"
# As in [CRITICAL - 2] [RESOLVED - 1].
_PARTLY_OVER = re.compile(rf"(?i)(?=.*{_COUNTED_SEVERITY}).*\[resolved(?::| -) ?\d+\]")
_LASTED = r"(?: (?:in|after)(?: \d+ ?[a-z]{1,7})+)?"
# As in "OK -> ALARM", [FIRING:1, RESOLVED:2] or "Resolved in 5m: ...". With nothing to set it off,
# as in "OK rate fell", or before a count, as in "Recovered: 0 of 3", it is a word.
# Capitals set it off too.
_MARKER = re.compile(
    rf"(?i)[\[【(]?\b(?:{_STATE}|insufficient_data)\s*(?:-+>|=>|→)\s*(?P<now>{_STATE})\b[\]】)]?[\s:：-]*"
    # Go's web frameworks log "[Recovery] panic recovered".
    rf"|(?:^\W*)?[\[【(](?!recovery\].*panic)[^\w\[\]()【】]*"
    rf"{_COUNTED}(?:[ ,|/]+{_COUNTED})?[\]】)]"
    rf"|{_COUNTED_SEVERITY}|\[(?:{_ANY}) on \{{[^}}]*\}}\]"
    rf"|^\W*(?-i:RESOLVED|RECOVERED)[*\s]+(?=[^\W\d])|^\W*(?:{_ANY}) (?=#\d)"
    r"|^\W*(?:故障 ?PROBLEM|恢复 ?OK)\W*"
    rf"|^\W*(?:[ps]\d\W+)?(?:(?:{_ANY}){_LASTED}|closed(?=:))[*\s]*"
    r"(?:[:：|!！](?!\s*\d+\s*(?:of\b|[/,;|%]|$))|\s[-–—]\s|[^\w>]*$)[*\s]*"
    rf"|^\W*(?:{_FIRING}|(?-i:PROBLEM)|告警通知)(?!\w)[\s:：-]*"
    rf"|\s[-–—|]\s(?:{_OVER}|{_FIRING})\W*$"
)
_TAG = re.compile(r"[\[【(][^\]】)]*[\]】)]")
_SIGNALS: dict[StateSignal, re.Pattern[str]] = {
    "firing": re.compile(rf"(?i){_FIRING}"),
    "over": re.compile(rf"(?i)(?:{_OVER}|closed)(?!(?::| -)\s*0+\b)"),
    "update": re.compile(rf"(?i){_UPDATE}"),
}
_STATE_VALUE = re.compile(
    rf"(?i)\W*(?:[ps]\d )?(?:(?P<well>up|normal|healthy|正常|恢复正常|已关闭)"
    rf"|{_STATE}|closed|open|down|未恢复)"
    r"(?: by .*)?\W*"
)

_NOUN = r"(?:alert|alarm|incident|issue|problem)"
_END = r"(?=\W*$|\s*[:!,(|]|\.\s|\s[-–—]\s| (?:after|since|by)\b)"
_SENTENCES: dict[StateSignal, re.Pattern[str]] = {
    "over": re.compile(
        r"(?i)\b(?:(?:has|have|is|was|are|been|now|automatically) )+(?:resolved|recovered|cleared)"
        rf"(?:{_END}|(?= (?:at|in|on) ))"
        rf"|(?<=\S )(?:resolved|recovered){_END}|^\W*resolved(?= by \w)"
        rf"|\b{_NOUN}(?: #\d+)? (?:is |was |has been )?(?:auto-?)?(?:closed|resolved|cleared)\b"
        rf"|\b(?:closed|resolved) (?:the )?{_NOUN}\b|^\W*auto(?:matically |-)resolved\b"
        r"|\b(?:is|are) (?:now )?(?:back (?:up|online)(?= and )|(?:ok|healthy)(?= on \S+$))"
        r"|\b(?:is|are) (?:now )?(?:(?:back )?(?P<up>up)|ok|healthy|operational|(?:back )?online)"
        rf"(?: again| now)?{_END}|\b(?:is |are )?(?:available|reachable) again\b"
        r"|\b(?:is |are |has |have )?(?:back|returned) to normal\b"
        r"|\[\W*up\W*\]|^\W*(?-i:UP)(?=:| [-|])|(?<= )(?-i:UP)\W*$"
        r"|(?:(?:告警|报警|故障)?(?:已经?(?:恢复(?:正常)?|解除|解决)|恢复正常|恢复(?:通知|[信消]息|提醒))"
        r"|(?:告警|报警|故障)(?:恢复|解除|已关闭))(?=\W*$|[，。：:！!（(])"
    ),
    "update": re.compile(
        rf"(?i)\b(?:(?:un)?acknowledged|snoozed|added (?:a )?note to) (?:the )?{_NOUN}\b"
        rf"|\b{_NOUN}(?: #\d+)? (?:is |was |has been )?acknowledged\b|^\W*acknowledged(?= by \w)"
    ),
    "on": re.compile(
        r"(?i)\b(?:is|are|went|has gone) (?:still )?(?:down|offline|unreachable|unhealthy"
        rf"|unavailable|critical|warning|failing|not (?:responding|ok|healthy))"
        rf"(?:{_END}|(?= on \S+$))|\bhas been triggered\b"
        rf"|^\W*new {_NOUN}\b|\b{_NOUN} (?:started|opened|created|triggered)\b"
        r"|\[\W*down\W*\]|^\W*down(?=:| [-|])|(?<= )down\W*$"
        r"|(?<=\w)(?:异常|故障|宕机|不可用|[告报]警)\W*$"
    ),
}
# What takes back a recovery that follows it.
_DENIAL = re.compile(
    r"(?i)(?:\b(?:not|never|no|none|only|be|partly|partially|panic|until|if|when|once|whether"
    r"|already)\b|n't|(?:^\W*|[,;:] |\bof )\d+ )(?: ?\w+){0,2}\W*$"
    r"|[未没不](?:(?![通足符均佳良])\w)?$|无法$|部分\w{0,4}$"
)
_BUT = re.compile(r"(?i)\b(?:but|however|still)\b|但|仍")
# Another clause, about something that is not well.
_OTHER_TROUBLE = re.compile(
    r"(?i)\b(?:is|are) (?:down|offline|unreachable|unhealthy|failing)(?:[,;]| and) \S"
    r"|(?:[,;]| and) (?:\S+ ){1,3}(?:is|are) (?:down|offline|unreachable|unhealthy|failing)\b"
)
# When one of these "is up", it has risen.
_MEASURE = re.compile(
    r"(?i)(?:rate|ratio|latency|usage|count|traffic|load|cpu|memory|time|errors?|failures|lag|cost"
    r"|spend|burn|churn|volume|backlog|size|depth|5xx|p9\d|%)\W*$"
)
_GREEN = re.compile(
    r"[✅✔☑🟢💚🟩]|:(?:white_check_mark|heavy_check_mark|ballot_box_with_check|green_heart"
    r"|(?:large_)?green_(?:circle|square)):"
)
# What takes back a green mark, as in "✅ 12 passed, 3 failed" or "✅ web ⚠️ db".
_RED = re.compile(
    r"[❌🔴🟥]|:(?:x|red_circle):|\w (?:[⚠🚨🔥]|:(?:warning|rotating_light|fire):)\W*\w"
    r"|, (?:\w+ )?[1-9]\d* (?:failed|failing)\b"
)
# Mentions, emoji as Slack writes them, and the address behind a link's label.
_DECORATION = re.compile(
    r"(?<!\S)(?:cc:? )?@\S+|(?<![\w:])(?::[a-z_+-][a-z0-9_+-]*:)+(?!\w)|\( ?https?://[^\s)]*\ ?\)"
)
# A line of nothing but these and a severity could head any alert.
_BANNER_WORDS = re.compile(
    r"(?ai)\b(?:alerts?|alarms?|notifications?|incident|monitor(?:ing)?|new|from|system|platform"
    r"|event|message|prod(?:uction)?|staging|environment|prometheus(?:alert)?|alertmanager|grafana|zabbix"
    r"|cloudwatch|uptime ?kuma|datadog|pagerduty|opsgenie|an?|the|for|cc|fyi|hey|hi|attn)\b"
    r"|[告报预]警|通知|消息|信息|详情|监控|系统|平台|中心|生产|线上|环境"
)


@dataclass(frozen=True)
class Marked:
    # Without mentions and markers.
    text: str
    # What its markers say, and what it says as a sentence.
    markers: frozenset[StateSignal] = frozenset()
    sentence: StateSignal | None = None
    is_green: bool = False
    # The text without the sentence's state, and what the sentence is about.
    stem: str = ""
    subject: str = ""

    @property
    def signals(self) -> set[StateSignal]:
        green: list[StateSignal] = ["green"] if self.is_green else []
        return {*self.markers, *green, *([self.sentence] if self.sentence else [])}


@lru_cache(maxsize=256)
def read_marks(written: str) -> Marked:
    line = _DECORATION.sub("", written).strip()
    markers: set[StateSignal] = {"firing"} if _PARTLY_OVER.match(line) else set()

    def take(marker: re.Match[str]) -> str:
        if now := marker["now"]:
            markers.add("over" if signal_of(now) == "over" else "firing")
            return " "
        # As in "expected 200 (OK)".
        is_late = words_in(_TAG.sub("", line[: marker.start()]))
        if is_late and "ok" in words_in(marker[0].casefold()):
            return marker[0]
        markers.add(signal_of(marker[0].partition("{")[0]))
        return " "

    text = " ".join(_MARKER.sub(take, line).split())
    is_green = bool(_GREEN.search(written)) and not _RED.search(written)
    for signal, pattern in _SENTENCES.items():
        if (found := pattern.search(text)) and (signal != "over" or _is_meant(found)):
            before, after = text[: found.start()].strip(), text[found.end() :].strip()
            subject = after.partition(". ")[0] if is_a_banner(before) else before
            stem = f"{before} {after}".strip(" .!。！")
            return Marked(text, frozenset(markers), signal, is_green, stem, subject)
    return Marked(text, frozenset(markers), None, is_green, text, text)


def _is_meant(recovery: re.Match[str]) -> bool:
    before, after = recovery.string[: recovery.start()], recovery.string[recovery.end() :]
    if _DENIAL.search(before[-80:]) or _BUT.search(after):
        return False
    if recovery[0].startswith(("is ", "are ")) and _OTHER_TROUBLE.search(recovery.string):
        return False
    return not (recovery["up"] == "up" and _MEASURE.search(before[-80:]))


def signal_of(marker: str) -> StateSignal:
    return next((signal for signal, words in _SIGNALS.items() if words.search(marker)), "on")


def state_in(value: str) -> StateSignal | None:
    """What a field such as "Status" says, if it holds nothing but a state."""
    if not (found := _STATE_VALUE.fullmatch(value)):
        return None
    return "over" if found["well"] else "firing" if "未" in value else signal_of(value)


def is_a_banner(text: str) -> bool:
    return all(map(is_a_severity, words_in(without_banner_words(text))))


def without_banner_words(text: str) -> str:
    return _BANNER_WORDS.sub(" ", text)


def words_in(text: str) -> list[str]:
    return re.findall(r"\w+", text)
