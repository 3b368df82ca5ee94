"""Says where the time of a request went, and where it failed."""

from collections.abc import Sequence

from agent.analysis.logs.cutting import cut_middle
from agent.analysis.metrics.units import unit_of
from agent.analysis.traces.critical_path import SpanTree, TimeSpent, end_of, time_spent
from agent.analysis.traces.span import Span
from memory.phrases import Moment, Phrase
from memory.wording import message

_MOST_STEPS = 4
_LEAST_SHARE = 0.03
_LEAST_QUEUED_MS = 1000
_LONGEST_STATEMENT, _LONGEST_ERROR = 90, 160

_TOOK = message(
    "request.took",
    en="{name:code} in {service} took {took}, at {at}",
    zh="{service} 的 {name:code} 耗时 {took}，发生在 {at}",
)
_FAILED_AFTER = message(
    "request.failed_after",
    en="{name:code} in {service} failed after {took}, at {at}",
    zh="{service} 的 {name:code} 在 {took} 后失败，发生在 {at}",
)
_SHARE = message(
    "request.share", en="{took} ({share:percent}) {step}", zh="{took}（{share:percent}）{step}"
)
_IN = message("request.in", en="in {service}, {name:code}", zh="在 {service}，{name:code}")
_CALLING = message(
    "request.calling",
    en="in {peer}, {name:code} from {service}",
    zh="在 {peer}，{service} 发出的 {name:code}",
)
_BETWEEN = message(
    "request.between", en="between {service} and {callee}", zh="在 {service} 与 {callee} 之间"
)
_TIMES = message("request.times", en="{step} ×{calls}", zh="{step} ×{calls}")
_SAYING = message("request.saying", en="{step}: {text:code}", zh="{step}：{text:code}")
_BEGAN = message("request.began", en="The error began {step}", zh="错误最先出现{step}")
_SURVIVED = message(
    "request.survived",
    en="It got past an error {step}",
    zh="请求本身未失败，但有错误出现{step}",
)
_QUEUED = message(
    "request.queued",
    en="Its message had waited {took} since {service} sent it",
    zh="消息由 {service} 发出后，等待了 {took} 才被处理",
)
_WENT_ON = message(
    "request.went_on",
    en="Work went on for {took} after the reply, last in {service}",
    zh="响应之后又继续处理了 {took}，最后在 {service}",
)


def written_ms(ms: float) -> str:
    return unit_of("latency_ms", ms, ms).written(ms)


def describe_request(top: Span) -> Phrase:
    said = _FAILED_AFTER if top.error else _TOOK
    took, at = written_ms(top.duration_ms), Moment(at=top.start)
    return said(name=top.name, service=top.service, took=took, at=at)


def describe_path(requests: Sequence[tuple[SpanTree, Span]]) -> list[Phrase]:
    """The steps that took the most. Of several requests, it gives the mean."""
    spent, count = time_spent(requests), len(requests)
    whole = sum(each.ms for each in spent)
    return [
        _SHARE(took=written_ms(each.ms / count), share=each.ms / whole, step=_spent_on(each, count))
        for each in spent[:_MOST_STEPS]
        if each is spent[0] or each.ms >= _LEAST_SHARE * whole
    ]


def describe_outcome(tree: SpanTree, top: Span) -> list[Phrase]:
    facts = []
    if failure := tree.failure(top):
        told = failure.attributes or {}
        step = _place(failure)
        if text := told.get("error") or told.get("status"):
            step = _SAYING(step=step, text=cut_middle(text, _LONGEST_ERROR))
        facts.append((_BEGAN if top.error else _SURVIVED)(step=step))
    if top.kind == "consumer" and (sent := tree.spans.get(top.parent_id or "")):
        queued = (top.start - end_of(sent)) * 1000
        if queued > max(_LEAST_QUEUED_MS, top.duration_ms):
            facts.append(_QUEUED(took=written_ms(queued), service=sent.service))
    last = max(tree.below(top), key=end_of)
    if (after := (end_of(last) - end_of(top)) * 1000) > max(1, top.duration_ms / 2):
        facts.append(_WENT_ON(took=written_ms(after), service=last.service))
    return facts


def _spent_on(spent: TimeSpent, requests: int) -> Phrase:
    if callee := spent.step.callee:
        return _BETWEEN(service=spent.step.service, callee=callee)
    step = _place(spent.longest)
    if (calls := round(spent.calls / requests)) > 1:
        step = _TIMES(step=step, calls=calls)
    statement = (spent.longest.attributes or {}).get("statement")
    if statement and statement != spent.step.name:
        return _SAYING(step=step, text=cut_middle(statement, _LONGEST_STATEMENT))
    return step


def _place(span: Span) -> Phrase:
    if span.peer:
        return _CALLING(peer=span.peer, name=span.name, service=span.service)
    return _IN(service=span.service, name=span.name)
