"""What users feel of a service's trouble, and who depends on the service."""

from dataclasses import dataclass

from agent.actions.symptoms import FELT_BY_USERS
from agent.analysis.digests import Observation
from agent.analysis.metrics.signals import failing_share, in_seconds, is_harmful, is_outbound
from agent.analysis.ranking.call_graph import CallGraph
from agent.catalog import Catalog
from agent.tools.describing import at_most, is_down
from memory.phrases import Phrase, names
from memory.wording import message

_MOST_NAMES = 5

_FAILING = message(
    "harm.failing",
    en="{share:percent} of requests failing (usually {usual:percent})",
    zh="有 {share:percent} 的请求失败（平时 {usual:percent}）",
)
_FAILING_STEADILY = message(
    "harm.failing.steady",
    en="{share:percent} of requests failing",
    zh="有 {share:percent} 的请求失败",
)
_SLOW = message(
    "harm.slow",
    en="slow responses of {time} (usually {usual})",
    zh="响应耗时达 {time}（平时 {usual}）",
)
_ERRORS = message("harm.errors", en="more errors than usual", zh="错误比平时多")
_SLOWER = message("harm.slower", en="slower responses than usual", zh="响应比平时慢")
_DOWN = message("harm.down", en="no instance running", zh="没有在运行")
_PARTLY_DOWN = message(
    "harm.partly_down", en="only some instances running", zh="只有部分实例在运行"
)
_PARTS = message("harm.parts", en="{parts:list}", zh="{parts:list}")
_BOTH = message("harm.both", en="{failing} and {slow}", zh="{failing}，{slow}")
_OF = message("harm.of", en="{service} had {harm}.", zh="{service} {harm}。")
_SECONDS = message("harm.seconds", en="{value} s", zh="{value} 秒")
_MILLISECONDS = message("harm.milliseconds", en="{value} ms", zh="{value} 毫秒")


@dataclass(frozen=True)
class Harm:
    service: str
    failing: Phrase | None
    slow: Phrase | None

    @property
    def is_felt(self) -> bool:
        return bool(self.failing or self.slow)

    @property
    def clause(self) -> Phrase:
        if self.failing and self.slow:
            return _BOTH(failing=self.failing, slow=self.slow)
        return _PARTS(parts=[each for each in (self.failing, self.slow) if each])

    @property
    def line(self) -> Phrase:
        return _OF(service=self.service, harm=self.clause)


def harm_to(service: str, seen: Observation) -> Harm:
    metrics = seen.metrics if seen.metrics and not seen.metrics.stale else None
    shifts = [
        shift
        for shift in (metrics.shifts if metrics else [])
        if shift.kind in FELT_BY_USERS and is_harmful(shift) and not is_outbound(shift.metric)
    ]
    # A figure comes before a mere "more than usual".
    failing, slow = list[Phrase](), list[Phrase]()
    for shift in shifts:
        name, value, usual = shift.metric, shift.value, shift.baseline
        if (share := failing_share(name, value)) is not None:
            # Both are read on one scale: 0.5 beside 30 is half a percent.
            scale = value / share if shift.kind == "errors" else 0
            before = usual / scale if scale else failing_share(name, usual) or 0
            failing.append(_FAILING(share=share, usual=before))
        elif shift.kind == "latency" and (unit := in_seconds(name, 1)):
            slow.append(_SLOW(time=_time(value * unit), usual=_time(usual * unit)))
    if seen.status and is_down(seen.status) and not seen.status.is_whole:
        failing.append(_PARTLY_DOWN() if seen.status.running else _DOWN())
    if any(shift.kind != "latency" for shift in shifts) or (seen.logs and seen.logs.surge):
        failing.append(_ERRORS())
    slow += [_SLOWER() for shift in shifts if shift.kind == "latency"]
    return Harm(service, next(iter(failing), None), next(iter(slow), None))


def steady_failures(seen: Observation) -> Phrase | None:
    """Its share of failing requests, where that has not moved."""
    levels = seen.metrics.steady.items() if seen.metrics and not seen.metrics.stale else []
    shares = (failing_share(name, value) for name, value in levels if not is_outbound(name))
    share = next((each for each in shares if each is not None), None)
    return None if share is None else _FAILING_STEADILY(share=share)


def dependents_of(service: str, catalog: Catalog) -> list[str]:
    """Its callers, and theirs, nearest first."""
    return CallGraph(catalog.calls).upstream(service)


def some_names(services: list[str]) -> Phrase:
    return _PARTS(parts=at_most(names(services), _MOST_NAMES))


def _time(seconds: float) -> Phrase:
    if seconds >= 1:
        return _SECONDS(value=round(seconds, 1))
    return _MILLISECONDS(value=round(seconds * 1000))
