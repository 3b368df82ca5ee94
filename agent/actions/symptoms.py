"""Picks the signals that show an incident, and measures them again later."""

from collections.abc import Iterable, Mapping
from statistics import fmean

from agent.actions.action import Symptom
from agent.analysis.digests import LogDigest, Observation, Window
from agent.analysis.log_state import current_errors
from agent.analysis.metrics.signals import is_harmful
from agent.catalog import Service
from agent.sources.protocols import Logs, Metrics
from memory.phrases import Phrase, say

_MOST_SYMPTOMS = 6
# Errors come in bursts, so a lull in a log counts only once it is this many of their usual gaps.
_GAPS_TO_BE_SURE = 4
FELT_BY_USERS = ("errors", "success", "latency")
# With no baseline, a smaller share of errors is as likely to be the usual background.
_ALARMING_SHARE = 0.05
# Shares of a symptom's distance from its baseline.
_BACK_AGAIN = 0.5
_WORSE = 2.0


def symptoms_in(observations: Mapping[str, Observation], services: Iterable[str]) -> list[Symptom]:
    """What users feel. Only where nothing of that shows, the strain behind it."""
    found: list[Symptom] = []
    for name in dict.fromkeys(services):
        seen = observations.get(name, Observation())
        shifts = seen.metrics.shifts if seen.metrics and not seen.metrics.stale else []
        strongest_of_kind = {shift.kind: shift for shift in reversed(shifts) if is_harmful(shift)}
        found += [
            Symptom(service=name, metric=s.metric, kind=s.kind, baseline=s.baseline, value=s.value)
            for s in reversed(strongest_of_kind.values())
        ]
        if seen.logs and (errors := _log_symptom(name, seen.logs)):
            found.append(errors)
    felt = [symptom for symptom in found if symptom.kind in FELT_BY_USERS]
    return (felt or found)[:_MOST_SYMPTOMS]


async def measure(
    symptom: Symptom, service: Service | None, window: Window, earliest: float
) -> float | None:
    """None when there is nothing to go by, which is not the same as recovered.

    Rare errors are looked for further back than `window`, though not before `earliest`.
    """
    if service and (metrics := service.get(Metrics)) and symptom.metric:
        values = (await metrics.series(window, symptom.metric)).values
        return fmean(values) if values else None
    if service and (logs := service.get(Logs)) and not symptom.metric:
        needed = window.end - _GAPS_TO_BE_SURE * symptom.gap_seconds
        start = min(window.start, max(needed, earliest))
        digest = await logs.digest(Window(start=start, end=window.end))
        share = digest.errors / digest.entries if digest.entries else 0.0
        is_telling = needed >= earliest and (digest.entries or symptom.quiet_is_normal)
        return share if is_telling or not has_recovered(symptom, share) else None
    return None


def has_recovered(symptom: Symptom, value: float) -> bool:
    """Errors must go nine tenths of the way back; noisier signals three quarters."""
    allowed = 0.1 if symptom.kind in ("errors", "success") else 0.25
    return remaining(symptom, value) <= allowed


def is_back(symptom: Symptom, value: float) -> bool:
    """It takes more to be back than to have not yet gone, so that a level between is no news."""
    return remaining(symptom, value) >= _BACK_AGAIN


def is_new(symptom: Symptom, before: float | None, now: float | None) -> bool:
    if before is None or now is None:
        return False
    return has_recovered(symptom, before) and is_back(symptom, now)


def is_worse(symptom: Symptom, before: float | None, now: float | None) -> bool:
    was = max(1.0, remaining(symptom, symptom.value if before is None else before))
    return now is not None and remaining(symptom, now) >= _WORSE * was


def remaining(symptom: Symptom, value: float) -> float:
    """0 at its baseline, and 1 when as bad as it was found."""
    return (value - symptom.baseline) / (symptom.value - symptom.baseline)


def describe_reading(symptom: Symptom, value: float | None) -> Phrase:
    signal = "metric" if symptom.metric else "log"
    if value is None:
        return say(f"verify.{signal}.unseen", service=symptom.service, metric=symptom.metric or "")
    return say(
        f"verify.{signal}",
        service=symptom.service,
        metric=symptom.metric or "",
        before=symptom.value,
        now=value,
        usual=symptom.baseline,
    )


def _log_symptom(service: str, digest: LogDigest) -> Symptom | None:
    errors = current_errors(digest)
    if digest.surge:
        baseline, share = digest.surge.baseline_share, digest.surge.share
    elif errors:
        baseline, share = 0.0, digest.errors / digest.entries
        if share < _ALARMING_SHARE:
            return None
    else:
        return None
    if share <= baseline:
        return None
    last = max((pattern.last or 0 for pattern in errors), default=0)
    if digest.surge:
        first, count = digest.surge.onset, digest.surge.errors
    else:
        first, count = min(pattern.first or 0 for pattern in errors), sum(p.count for p in errors)
    return Symptom(
        service=service,
        metric=None,
        kind="errors",
        baseline=baseline,
        value=share,
        quiet_is_normal=digest.errors == digest.entries,
        gap_seconds=max(0, last - first) / max(1, count - 1),
    )
