"""A level that somebody names: "if p99 goes over 500 ms", "错误率超过 5%"."""

import re
from dataclasses import dataclass

from agent.analysis.digests import MetricDigest, SignalKind
from agent.analysis.metrics import signals
from agent.analysis.metrics.units import unit_of
from bot.understanding.phrasing import own_line
from memory.keys import Record

_AMOUNT = (
    r"(?P<value>\d[\d,]{0,12}(?:\.\d{1,6})?)(?![\d.,]?\d) ?(?P<thousand>k(?![a-z]))?"
    r"(?P<unit>%|percent|ms|毫秒|秒|[mg]i?b|(?:seconds?|secs?|s|g)(?![a-z]))?"
    # "For over 2 hours" is a span.
    r"(?! ?(?:(?:h|hrs?|hours?|m|mins?|minutes?|days?)(?![a-z])|个|小时|分钟|天|:|点))"
)
_CROSSES = (
    r"(?:\b(?:over|above|exceeds?|exceeding|past|passes|hits|reaches|crosses|below|under|than)\b"
    r"|[<>≤≥]=?|超过|超出|超|高于|大于|达到|突破|低于|小于|少于|跌破|[涨升降跌掉回]到)了? ?"
)
_LEVELS = (re.compile(_CROSSES + _AMOUNT), re.compile(rf"(?<![a-z\d.]){_AMOUNT} ?以[上下]"))
_NAME = re.compile(r"(?a)\b(?:p\d{2,3}|[a-z][a-z\d]*(?:_[a-z\d]+)+)\b")
_BYTES = {"mb": 1e6, "gb": 1e9, "g": 1e9, "mib": 2**20, "gib": 2**30}
_KINDS: dict[SignalKind, str] = {
    "success": r"success|availability|成功率|可用率",
    "errors": r"error|failure|5xx|错误|失败|报错",
    "latency": r"latency|response time|延迟|延时|耗时|响应时间",
    "cpu": r"cpu",
    "memory": r"\bmem|内存",
    "traffic": r"traffic|requests|request rate|qps|rps|流量|请求量",
}


class Threshold(Record):
    metric: str
    # In the metric's own unit.
    value: float


@dataclass(frozen=True)
class AskedLevel:
    # Where it ends in the text.
    end: int
    value: float
    unit: str
    kind: SignalKind | None
    # Part of a metric's name, such as p99.
    name: str | None

    def threshold_in(self, digest: MetricDigest) -> Threshold | None:
        """None unless a metric is of that kind, in a unit that the level can be put in."""
        levels = levels_in(digest)
        fitting = [m for m in levels if self.name or signals.kind_of(m) == self.kind]
        # The service's own, whole series before one of its calls or routes.
        for metric in sorted(fitting, key=lambda m: (signals.is_outbound(m), "{" in m)):
            if (value := self._as_in(metric, levels[metric])) is not None:
                return Threshold(metric=metric, value=value)
        return None

    def _as_in(self, metric: str, level: float) -> float | None:
        scale, second = signals.full_scale(metric, level), signals.in_seconds(metric, 1)
        unit = self.unit
        if not unit and scale and self.value >= 1:
            unit = "%"
        elif not unit and second:
            unit = "ms" if self.value >= 20 else "s"
        if unit in ("%", "percent"):
            return self.value / 100 * scale if scale else None
        if unit in ("ms", "毫秒"):
            return self.value / 1000 / second if second else None
        if unit.startswith(("s", "秒")):
            return self.value / second if second else None
        if unit:
            size, own = _BYTES[unit], unit_of(metric, 0, 0)
            return self.value * size / own.factor if own.symbol == " B" else None
        return self.value


def read_level(text: str, services: list[str]) -> AskedLevel | None:
    """A service's name, such as error-pages or user_db, says nothing of the metric."""
    line = own_line(text).casefold()
    match = next(filter(None, (pattern.search(line) for pattern in _LEVELS)), None)
    if match is None:
        return None
    before = line[: match.start()]
    for service in sorted(services, key=len, reverse=True):
        before = re.sub(rf"(?a)\b{re.escape(service.casefold())}\b", " ", before)
    said = [(m.end(), kind) for kind, words in _KINDS.items() for m in re.finditer(words, before)]
    return AskedLevel(
        end=match.end(),
        value=float(match["value"].replace(",", "")) * (1000 if match["thousand"] else 1),
        unit=match["unit"] or "",
        kind=max(said)[1] if said else None,
        name=next(reversed(_NAME.findall(before)), None),
    )


def levels_in(digest: MetricDigest) -> dict[str, float]:
    return {shift.metric: shift.value for shift in digest.shifts} | digest.steady
