"""One line of another bot's message: a field that is known, or else text."""

import re
from dataclasses import dataclass

from agent.alerts.markers import Marked, StateSignal, is_a_banner, read_marks, state_in
from agent.analysis.severity import is_a_severity

_FIELD = re.compile(r"\W*(\w+(?: \w+)?)[*`\]】\s]*[:：=][*`\s]*(.*?)[*`]*")
# What a field holds, by its label.
_FIELDS = {
    "name": r"(?:alert|alarm|rule|monitor|trigger|problem|check|policy)[ _]?name"
    r"|alert|(?-i:[Aa]larm)"
    r"|(?:alert )?rule|[告报]警(?:名称?|标题|主题|项)|(?:[告报]警)?(?:规则|策略)(?:名称?|标题)?",
    "state": r"(?:(?:alert|alarm|incident|event|trigger|current|new) )?(?:status|state)"
    r"|(?:[告报]警|当前|事件|级别)?状态",
    "severity": r"(?:alert )?(?:severity|priority|level|urgency)|\w{0,2}(?:级别|等级|优先级|程度)",
    "time": r"(?:\w+ )?(?:time|date|duration)|start(?:s|ed)(?: ?at)?|\w{0,4}时[间长]",
    "place": r"host(?:name)?|instance|node|service|env(?:ironment)?|cluster|region|namespace"
    r"|\w{0,2}(?:主机|实例|节点|域名|服务|应用|环境|集群|对象)(?:IP|名称?|地址)?",
}


@dataclass(frozen=True)
class AlertLine:
    marked: Marked
    # If it is a field that is known: a key of _FIELDS, and its value.
    holds: str = ""
    value: str = ""
    state: StateSignal | None = None

    @property
    def text(self) -> str:
        return "" if self.state else self.marked.text

    @property
    def signals(self) -> set[StateSignal]:
        if self.state:
            return {self.state}
        # "Environment: production is back online" is no sentence on the alert.
        return self.marked.signals if self.holds in ("", "name") else set(self.marked.markers)

    @property
    def could_be_a_name(self) -> bool:
        if self.holds:
            return self.holds == "name"
        return not is_a_banner(self.marked.stem)


def read_lines(written: list[str]) -> list[AlertLine]:
    """Slack's blocks put a field's value on the line below its label."""
    lines = [_read(line) for line in written]
    for number, label in enumerate(written[:-1]):
        if (
            _held_by(label := label.strip(" *:："))
            and (joined := _read(f"{label}: {written[number + 1]}")).holds
        ):
            lines[number : number + 2] = AlertLine(Marked("")), joined
    return lines


def _read(written: str) -> AlertLine:
    marked = read_marks(written)
    field = _FIELD.fullmatch(marked.text)
    holds, value = (_held_by(field[1]), field[2]) if field else ("", "")
    if holds == "state" and (state := state_in(value)):
        return AlertLine(marked, holds, value, state)
    if holds == "state" and marked.markers and not value:
        return AlertLine(marked, holds, "", min(marked.markers))
    words = re.findall(r"[\w-]+", value)
    if holds == "severity" and words and all(map(is_a_severity, words[1:])):
        return AlertLine(marked, holds, words[0])
    # "Host: db-1 is down" is a sentence.
    if value and (holds in ("name", "time") or (holds == "place" and " " not in value)):
        return AlertLine(marked, holds, value)
    return AlertLine(marked)


def _held_by(label: str) -> str:
    return next(
        (x for x, labels in _FIELDS.items() if re.fullmatch(labels, label, re.IGNORECASE)), ""
    )
