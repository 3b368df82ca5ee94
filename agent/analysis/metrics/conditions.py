"""Causes that a service's metrics name by themselves, such as a volume that is filling."""

import math
from dataclasses import dataclass

from agent.analysis.digests import MetricDigest, MetricShift, NearLimit
from agent.analysis.fixes import Fix, command, kubectl
from agent.analysis.metrics import signals
from agent.analysis.metrics.criteria import ConditionRule, Criterion, amount_of, condition_rules
from agent.analysis.metrics.units import with_unit
from memory.keys import Record
from memory.phrases import Parameter, Phrase, say, verbatim

_DAY = 86400


class Condition(Record):
    kind: str
    # A whole sentence with its figures, fit to be the verdict.
    says: Phrase
    fix: Fix
    # The series that show it.
    metrics: list[str]
    since: float | None = None
    # It does harm now, as against one that soon will.
    is_acute: bool = True
    # Something else brings it about as a rule, as with a backlog. A better reason comes first.
    is_symptom: bool = False
    # A release or an edit of the service can bring it about.
    by_change: bool = True
    # So can a batch that works it hard.
    by_batch: bool = False
    # It shows at a broker, and the fault may be its consumer's.
    is_of_a_queue: bool = False
    # It has stood near its limit all along, so people may have long lived with it.
    is_standing: bool = False


@dataclass(frozen=True)
class _Level:
    """All that a digest says of one series."""

    metric: str
    value: float
    shift: MetricShift | None
    near: NearLimit | None
    is_usual: bool

    @property
    def hours_left(self) -> float:
        near = self.near
        return (1 - near.share) / near.growth if near and near.growth else math.inf

    def meets(self, criterion: Criterion) -> bool:
        if self.is_usual and (criterion.risen or criterion.unusual):
            return False
        before = self.shift.baseline if self.shift else self.value
        if criterion.risen and self.value <= criterion.risen * max(before, 0):
            return False
        if criterion.fallen and self.value >= before:
            return False
        if self.hours_left > (criterion.full_within_hours or math.inf):
            return False
        if criterion.near_limit:
            return self.near is not None and criterion.admits(self.near.share)
        return criterion.admits(amount_of(self.metric, self.value))


def conditions_in(
    service: str, digest: MetricDigest, context: str | None = None
) -> list[Condition]:
    """Gravest first. `service` may be a node's name, and `context` is then kubectl's."""
    if digest.stale:
        return []
    levels, is_hurting = _levels(digest), _may_be_hurting(digest)
    found: dict[str, Condition] = {}
    explained: set[str] = set()
    for rule in condition_rules():
        if rule.kind in found or (rule.only_if_hurting and not is_hurting):
            continue
        shown_by = _shown_by(rule, levels)
        if shown_by and shown_by[0].metric not in explained:
            found[rule.kind] = _condition(rule, shown_by, service, digest, context)
            explained |= {each.metric for each in shown_by}
    return sorted(found.values(), key=lambda each: (not each.is_acute, each.is_symptom))


def _levels(digest: MetricDigest) -> list[_Level]:
    shifts = {shift.metric: shift for shift in digest.shifts}
    near = {each.metric: each for each in digest.near_limit}
    values = {name: each.share for name, each in near.items()}
    values |= {name: shift.value for name, shift in shifts.items()} | digest.steady
    return [
        _Level(name, value, shifts.get(name), near.get(name), name in digest.as_yesterday)
        for name, value in values.items()
    ]


def _may_be_hurting(digest: MetricDigest) -> bool:
    def tells(metric: str) -> bool:
        return signals.kind_of(metric) == "latency" or signals.is_backlog(metric)

    # Replicas that wait say nothing of how the others serve.
    steady = [name for name in digest.steady if tells(name) and "replicas" not in name]
    return not steady or any(
        signals.is_harmful(shift) and (tells(shift.metric) or shift.kind in signals.SYMPTOMS)
        for shift in digest.shifts
    )


def _shown_by(rule: ConditionRule, levels: list[_Level]) -> list[_Level]:
    """A series for each criterion. Empty if one is not met."""
    shown_by = []
    for criterion in rule.when:
        about = [each for each in levels if criterion.is_about(each.metric)]
        if met := next((each for each in about if each.meets(criterion)), None):
            shown_by.append(met)
        elif about or not criterion.optional:
            return []
    return shown_by


def _condition(
    rule: ConditionRule,
    shown_by: list[_Level],
    service: str,
    digest: MetricDigest,
    context: str | None,
) -> Condition:
    first = shown_by[0]
    figures = _figures(first, service, digest.worst_parts.get(first.metric))
    advice = say(f"condition.{rule.advice or rule.kind}.fix", where=figures["where"])
    fix = Fix(advice=advice, command=command(*rule.command), need=rule.need)
    if rule.cordon and _machine(first.metric) == "node":
        fix = Fix(
            advice=say("condition.cordon", advice=advice, node=service),
            command=kubectl(context, None, "cordon", service),
            tool="cordon_node",
            args={"node": service},
        )
    return Condition(
        kind=rule.kind,
        says=say(f"condition.{rule.kind}", **figures),
        fix=fix,
        metrics=[each.metric for each in shown_by],
        since=min((each.shift.onset for each in shown_by if each.shift), default=None),
        is_acute=rule.is_acute,
        is_symptom=rule.is_symptom,
        by_change=rule.by_change,
        by_batch=rule.by_batch,
        is_of_a_queue=rule.is_of_a_queue,
        is_standing=all(each.near and not (each.shift or each.near.growth) for each in shown_by),
    )


def _figures(level: _Level, service: str, part: str | None) -> dict[str, Parameter]:
    metric, amount = level.metric, amount_of(level.metric, level.value)
    part = part or metric.partition("{")[2].removesuffix("}")
    machine = _machine(metric)
    is_in_days = "days" in signals.words_of(metric).split()
    is_of_a_pod = machine == "node" and signals.kind_of(metric) in ("cpu", "memory")
    figures: dict[str, Parameter] = {
        "where": say(f"condition.{machine}", name=service) if machine else verbatim(service),
        "part": say("condition.heaviest" if is_of_a_pod else "condition.part", name=part)
        if part
        else verbatim(""),
        "value": with_unit(metric, level.value),
        "amount": amount,
        "share": level.near.share if level.near else amount,
        "span": _span(abs(amount) * (_DAY if is_in_days else 1)),
    }
    if level.shift:
        figures["usual"] = with_unit(metric, level.shift.baseline, level.value)
    if level.near and level.near.growth:
        figures |= {"growth": level.near.growth, "left": _span(3600 * level.hours_left)}
    return figures


def _machine(metric: str) -> str | None:
    first = signals.words_of(metric).partition(" ")[0]
    return first if first in ("node", "host") else None


def _span(seconds: float) -> Phrase:
    if seconds < 90:
        return say("span.seconds", count=round(seconds))
    if seconds < 5400:
        return say("span.minutes", count=round(seconds / 60))
    if seconds < 2 * _DAY:
        return say("span.hours", count=round(seconds / 3600))
    return say("condition.days", count=round(seconds / _DAY))
