"""Whether a service is well, by the same measure as a fix is verified."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from agent.actions.symptoms import has_recovered, is_back, is_new, is_worse
from agent.analysis.alert import Alert
from agent.analysis.metrics.signals import kind_of
from agent.analysis.runtime_state import ServiceStatus
from agent.evidence import Finding
from agent.tools.describing import describe_status, describe_unseen, is_down
from agent.tools.log_doubts import unread_without_cover
from bot.watches.figures import amount, called, compared, level
from bot.watches.sighting import Gauge, Sighting, merged
from bot.watches.thresholds import Threshold, levels_in
from bot.watches.track import Condition, KnownTrouble
from memory.phrases import Phrase, names, say

_MOST_FIGURES = 3
_MOST_ALERTS = 2
# A pipeline may report a deploy this long after it began.
_BEFORE_A_REPORT_SECONDS = 120


@dataclass(frozen=True)
class Checkup:
    service: str
    condition: Condition
    # What is wrong, or could not be read.
    reasons: list[Phrase] = field(default_factory=list)
    # What is as it should be.
    figures: list[Phrase] = field(default_factory=list)
    trouble: KnownTrouble = field(default_factory=KnownTrouble)
    # It has no logs or metrics, and that its processes run does not show that it serves.
    is_status_only: bool = False


def judge(sighting: Sighting, now: float, *, was_well: bool = False) -> Checkup:
    status, alerts = sighting.seen.status, sighting.alerts(now)
    bad = _one_each(gauge for gauge in sighting.gauges if _is_bad(gauge, was_well))
    faults = [
        *(describe_status(status)[:2] if status and _is_failing(status) else []),
        *(list(map(_describe_bad, bad[:_MOST_FIGURES])) or _traced_faults(sighting)),
    ]
    gaps = _gaps(sighting, was_well)
    condition: Condition = "unknown" if gaps else "well"
    if faults or alerts:
        condition = "unwell" if faults or gaps else "alerting"
    logs = sighting.findings.get("fetch_logs")
    fresh = (gauge.symptom for gauge in sighting.gauges if gauge.found == "fresh")
    trouble = KnownTrouble(
        symptoms=merged(*sighting.trouble.symptoms, *fresh),
        alerts=list(dict.fromkeys(alert.name for alert in alerts))
        if _has_heard_alerts(sighting)
        else sighting.trouble.alerts,
        logs_stopped=bool(logs and (logs.stale if logs.facts else sighting.trouble.logs_stopped)),
    )
    return Checkup(
        sighting.service,
        condition,
        [*faults, *_describe_alerts(alerts), *([] if faults else gaps[:2])],
        [] if bad else _figures(sighting),
        trouble,
        is_status_only=not (
            sighting.findings.keys() & {"fetch_logs", "query_metrics"}
            or sighting.traced.has_seen_requests
        ),
    )


def judge_level(service: str, threshold: Threshold, finding: Finding) -> Checkup:
    """Over it counts as unwell, and is worded as no more than over."""
    digest, metric = finding.observation and finding.observation.metrics, threshold.metric
    value = levels_in(digest).get(metric) if digest else None
    if value is None:
        return Checkup(service, "unknown", finding.gaps[:1] or [_no_data(metric)])
    now = amount(metric, value, threshold.value)
    return Checkup(service, "unwell" if value > threshold.value else "well", figures=[now])


def judge_deploy(sighting: Sighting, at: float, now: float, first_running: int | None) -> Checkup:
    """Only what was not so before it counts against a deploy."""
    status = sighting.seen.status
    harms = [
        *(describe_status(status)[:2] if status and _broke(status, at, first_running) else []),
        *(
            compared(gauge.symptom, gauge.now or 0, "before", gauge.before or 0)
            for gauge in _one_each(filter(_is_harm, sighting.gauges))[:_MOST_FIGURES]
        ),
        *_describe_alerts([alert for alert in sighting.alerts(now) if alert.since >= at]),
    ]
    condition: Condition = "unwell" if harms else "unknown" if _gaps(sighting, True) else "well"
    return Checkup(sighting.service, condition, harms)


def _traced_faults(sighting: Sighting) -> list[Phrase]:
    return [each.reason for each in sighting.traced.features if each.symptom][:1]


def _is_bad(gauge: Gauge, was_well: bool) -> bool:
    if gauge.now is None:
        # A metric's own reading is of now. A log's may be of its last lines, long ago.
        return gauge.found != "known" and gauge.symptom.metric is not None
    if was_well and gauge.found == "known":
        return is_back(gauge.symptom, gauge.now)
    return not has_recovered(gauge.symptom, gauge.now)


def _is_harm(gauge: Gauge) -> bool:
    symptom, before, now = gauge.symptom, gauge.before, gauge.now
    if before is None or now is None:
        return False
    # Against its level before, where it is already bad.
    was = symptom.model_copy(update={"value": before})
    has_doubled = not has_recovered(symptom, before) and is_worse(was, before, now)
    return is_new(symptom, before, now) or has_doubled


def _is_failing(status: ServiceStatus) -> bool:
    """Neither a host that cannot be reached nor a pod that has been replaced is a failure."""
    if status.unseen and not status.instances:
        return False
    return is_down(status.model_copy(update={"problems": status.faults}))


def _broke(status: ServiceStatus, at: float, first_running: int | None) -> bool:
    """Nobody read its status before, so a fault's own date counts where it has one."""
    if dates := [fault.since for fault in status.faults if fault.since]:
        return max(dates) >= at - _BEFORE_A_REPORT_SECONDS
    running = len(status.running)
    is_rolling = status.converging and not status.faults
    has_lost = not running or running < (first_running or 0) or bool(status.faults)
    return _is_failing(status) and has_lost and not is_rolling


def _gaps(sighting: Sighting, was_well: bool) -> list[Phrase]:
    """What stands in the way of "well"."""
    gaps = []
    for tool, finding in sighting.findings.items():
        is_partial = tool == "list_alerts" and finding.gaps
        is_lost = is_partial or finding.stale or not finding.facts
        if is_lost and not (tool == "fetch_logs" and _may_be_quiet(sighting, finding)):
            gaps += finding.gaps[-1:] or [say("watches.gap.unread")]
    for reading in (sighting.seen.status, sighting.seen.logs):
        gaps += describe_unseen(sighting.service, reading.unseen if reading else [])
    gaps += unread_without_cover(sighting.service, sighting.seen)
    gaps += filter(None, [sighting.traced.doubt])
    has_others = bool(sighting.findings.keys() - {"list_alerts"})
    if not (traces := sighting.traces):
        gaps += [] if has_others else [say("watches.gap.no_sources")]
    elif traces.source_failed or not (has_others or sighting.traced.has_seen_requests):
        gaps += (not traces.facts and traces.gaps[-1:]) or [say("watches.gap.few_traces")]
    # Once it has been seen to be well, an old symptom may go unmeasured for want of traffic.
    unmeasured = (
        gauge
        for gauge in sighting.gauges
        if gauge.now is None and not (was_well and gauge.found == "known")
    )
    return gaps or [_no_data(gauge.symptom.metric) for gauge in _one_each(unmeasured)]


def _may_be_quiet(sighting: Sighting, logs: Finding) -> bool:
    """Some services log nothing while all goes well."""
    if logs.source_failed or sighting.seen.logs is None:
        return False
    if any(gauge.symptom.quiet_is_normal for gauge in sighting.gauges):
        return True
    return sighting.seen.metrics is not None and not (logs.stale or sighting.trouble.logs_stopped)


def _has_heard_alerts(sighting: Sighting) -> bool:
    return (alerts := sighting.findings.get("list_alerts")) is not None and not alerts.gaps


def _figures(sighting: Sighting) -> list[Phrase]:
    """What had been wrong, or else what users feel."""
    seen = sighting.seen
    mended = _one_each(gauge for gauge in sighting.gauges if gauge.now is not None)
    figures = [compared(g.symptom, g.now or 0, "was", g.symptom.value) for g in mended]
    levels = levels_in(seen.metrics) if seen.metrics and not seen.metrics.stale else {}
    for kind in ("errors", "latency"):
        metric = next((name for name in levels if kind_of(name) == kind), None)
        if metric and not any(g.symptom.metric and g.symptom.kind == kind for g in mended):
            figures.append(level(metric, levels[metric]))
    if not figures and seen.logs and seen.logs.entries:
        figures.append(level(None, seen.logs.errors / seen.logs.entries))
    if not figures and sighting.traced.has_seen_requests and not _traced_faults(sighting):
        figures.append(say("watches.traced.calm"))
    is_up = seen.status and seen.status.running and not _is_failing(seen.status)
    running = describe_status(seen.status)[:1] if seen.status and is_up else []
    return [*figures[:_MOST_FIGURES], *running]


def _one_each(gauges: Iterable[Gauge]) -> list[Gauge]:
    first: dict[str | None, Gauge] = {}
    for gauge in gauges:
        first.setdefault(gauge.symptom.metric, gauge)
    return list(first.values())


def _describe_bad(gauge: Gauge) -> Phrase:
    symptom = gauge.symptom
    now = symptom.value if gauge.now is None else gauge.now
    if gauge.found == "standing":
        return level(symptom.metric, now)
    return compared(symptom, now, "usually", symptom.baseline)


def _describe_alerts(alerts: list[Alert]) -> list[Phrase]:
    firing = list(dict.fromkeys(alert.name for alert in alerts))
    return [say("watches.alerts", alerts=names(firing[:_MOST_ALERTS]))] if firing else []


def _no_data(metric: str | None) -> Phrase:
    return say("watches.gap.no_data", signal=called(metric))
