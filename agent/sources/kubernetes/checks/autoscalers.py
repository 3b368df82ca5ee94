"""Autoscalers that would add pods, and cannot."""

import math
from collections.abc import Iterator

from agent.analysis.fixes import Fix
from agent.sources.kubernetes.checking import Defect, check
from agent.sources.kubernetes.objects import (
    Json,
    compact,
    condition,
    dig,
    name_of,
    owner_of,
    quantity,
    scales,
    seconds,
)
from agent.sources.kubernetes.snapshot import Snapshot
from memory.phrases import Phrase
from memory.wording import message

_RESOURCE = "horizontalpodautoscalers"
# The controller's own: it does not act on less.
_TOLERANCE = 1.1
_MOST_GROWTH = 2
# New pods have no metrics at first.
_SETTLING_SECONDS = 180

_AT_MOST = message(
    "kubernetes.autoscaler.at_most",
    en="HPA {name} allows at most {most} replicas",
    zh="HPA {name} 最多允许 {most} 个副本",
)
_FIGURES = message(
    "kubernetes.autoscaler.figures",
    en="{what}, with {metric} at {current} against a target of {target}",
    zh="{what}，{metric} 当前为 {current}，目标为 {target}",
)
_RAISE = message(
    "kubernetes.autoscaler.raise",
    en="Raise {field} of {name} from {before} to {after}.",
    zh="把 {name} 的 {field} 从 {before} 提高到 {after}。",
)
_BLIND = message(
    "kubernetes.autoscaler.blind",
    en="HPA {name} cannot read its metrics",
    zh="HPA {name} 读不到指标",
)
_UNABLE = message(
    "kubernetes.autoscaler.unable",
    en="HPA {name} cannot change the number of replicas",
    zh="HPA {name} 无法调整副本数",
)
_REQUEST = message(
    "kubernetes.autoscaler.request",
    en="Set the missing resource request on every container, since HPA {name} measures against it.",
    zh="为每个容器补上缺少的资源请求量，HPA {name} 以它为基准。",
)
_METRICS_API = message(
    "kubernetes.autoscaler.metrics_api",
    en="Restore the metrics API that HPA {name} reads, and scale by hand meanwhile.",
    zh="恢复 HPA {name} 所依赖的指标 API，在此之前先手动扩容。",
)


@check(
    order=300,
    effect="limit",
    reads=[_RESOURCE],
    name={"en": "its autoscaler is at its maximum", "zh": "自动扩缩容已达上限"},
    advice={
        "en": "Raise the maximum of the autoscaler of {service}.",
        "zh": "提高 {service} 的自动扩缩容上限。",
    },
)
def autoscaler_at_maximum(seen: Snapshot) -> Iterator[Defect]:
    for hpa in _autoscalers(seen):
        most, limited = hpa["spec"]["maxReplicas"], condition(hpa, "ScalingLimited")
        is_held = (limited.get("status"), limited.get("reason")) == ("True", "TooManyReplicas")
        factor, figures = max(_readings(hpa), key=lambda each: each[0], default=(0.0, {}))
        is_full = seen.workload.desired >= most and not _failing(hpa)
        if is_full and (is_held or (not limited and factor > _TOLERANCE)):
            detail = _AT_MOST(name=name_of(hpa), most=most)
            wanted = max(most + 1, math.ceil(most * min(factor, _MOST_GROWTH)))
            yield Defect(
                _FIGURES(what=detail, **figures) if figures else detail,
                seconds(limited.get("lastTransitionTime")),
                fix=_raised(hpa, wanted, seen),
            )


@check(
    order=310,
    effect="limit",
    reads=[_RESOURCE],
    name={"en": "its autoscaler is not working", "zh": "自动扩缩容无法工作"},
    advice={
        "en": "Mend the autoscaler of {service}, and scale by hand meanwhile.",
        "zh": "修复 {service} 的自动扩缩容，在此之前先手动扩容。",
    },
)
def autoscaler_failing(seen: Snapshot) -> Iterator[Defect]:
    for hpa in _autoscalers(seen):
        failing, name = _failing(hpa), name_of(hpa)
        since, why = seconds(failing.get("lastTransitionTime")), failing.get("message", "")
        # With no ready pod there is nothing to measure, and that is not the autoscaler's fault.
        if not failing or not seen.ready or seen.now - since < _SETTLING_SECONDS:
            continue
        is_blind, fix = "Metric" in failing.get("reason", ""), None
        if "missing request" in why:
            fix = Fix(advice=_REQUEST(name=name), command=seen.kubectl("describe", "hpa", name))
        elif is_blind:
            fix = Fix(advice=_METRICS_API(name=name), command=seen.kubectl("get", "apiservices"))
        detail: Phrase = (_BLIND if is_blind else _UNABLE)(name=name)
        reason = why.removeprefix("the HPA was unable to compute the replica count: ")
        yield Defect(detail, since, why=reason or failing.get("reason"), fix=fix)


def _autoscalers(seen: Snapshot) -> Iterator[Json]:
    return (hpa for hpa in seen.lists.get(_RESOURCE) or [] if scales(hpa, seen.workload.target))


def _failing(hpa: Json) -> Json:
    """The condition that says so. At zero replicas it is switched off, which is no failure."""
    conditions = (condition(hpa, kind) for kind in ("AbleToScale", "ScalingActive"))
    bad = (each for each in conditions if each.get("status") == "False")
    return next((each for each in bad if each.get("reason") != "ScalingDisabled"), {})


def _readings(hpa: Json) -> Iterator[tuple[float, dict[str, str]]]:
    """How many times its target each metric is, and the figures."""
    current = dict(map(_metric, dig(hpa, "status", "currentMetrics") or []))
    for name, wanted in map(_metric, hpa["spec"].get("metrics") or []):
        for key, unit in (("averageUtilization", "%"), ("averageValue", ""), ("value", "")):
            now, target = dig(current.get(name), "current", key), dig(wanted, "target", key)
            if now is not None and quantity(target):
                figures = {"current": _written(now) + unit, "target": _written(target) + unit}
                yield quantity(now) / quantity(target), {"metric": name, **figures}


def _metric(entry: Json) -> tuple[str, Json]:
    source: Json = next((each for each in entry.values() if isinstance(each, dict)), {})
    return str(source.get("name") or dig(source, "metric", "name")), source


def _written(value: str | int) -> str:
    """An average comes in thousandths, as 1520500m."""
    return (
        f"{quantity(value):.0f}"
        if str(value).endswith("m") and quantity(value) > 10
        else str(value)
    )


def _raised(hpa: Json, wanted: int, seen: Snapshot) -> Fix:
    """KEDA would write its own maximum back."""
    kind, name, field = "hpa", name_of(hpa), "maxReplicas"
    if (owner := owner_of(hpa)).get("kind") == "ScaledObject":
        kind, name, field = "scaledobject", owner["name"], "maxReplicaCount"
    patch = compact({"spec": {field: wanted}})
    return Fix(
        advice=_RAISE(field=field, name=name, before=hpa["spec"]["maxReplicas"], after=wanted),
        command=seen.kubectl("patch", kind, name, "--type", "merge", "-p", patch),
        need="more_replicas",
    )
