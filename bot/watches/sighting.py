"""What one reading of a service found, before it is judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from agent.actions.action import Symptom
from agent.actions.symptoms import FELT_BY_USERS, remaining, symptoms_in
from agent.analysis.alert import Alert
from agent.analysis.digests import Observation
from agent.analysis.metrics import signals
from agent.analysis.ranking.bad_levels import bad_levels
from agent.analysis.readings import ToolReading
from agent.analysis.traces.features import READING
from agent.evidence import Finding
from bot.watches.track import KnownTrouble


@dataclass(frozen=True)
class Gauge:
    symptom: Symptom
    # Seen earlier; a shift in this reading; or a level that is bad with no shift to show.
    found: Literal["known", "fresh", "standing"]
    # None means that there was nothing to go by.
    now: float | None = None
    before: float | None = None


@dataclass(frozen=True)
class Sighting:
    service: str
    seen: Observation
    # By tool.
    findings: Mapping[str, Finding]
    trouble: KnownTrouble
    gauges: Sequence[Gauge]
    # Of a sample that may also be other services'. None if its traces were not asked for.
    traces: Finding | None = None

    @property
    def traced(self) -> ToolReading:
        return (self.seen.readings or {}).get(READING, ToolReading())

    def alerts(self, now: float) -> list[Alert]:
        return [
            alert
            for alert in self.seen.alerts or []
            if alert.name in self.trouble.alerts
            or (alert.is_news(now) and not alert.is_passed_over)
        ]


def fresh_symptoms(service: str, seen: Observation) -> list[Symptom]:
    """Strain that no user feels is no reason to wake anybody."""
    found = symptoms_in({service: seen}, [service])
    return [symptom for symptom in found if symptom.kind in FELT_BY_USERS]


def standing_symptoms(service: str, seen: Observation) -> list[Symptom]:
    """Their baselines are ideals, so they are neither shown nor remembered."""
    found = []
    for metric, value in (bad_levels(seen.metrics) if seen.metrics else {}).items():
        kind = signals.kind_of(metric)
        ideal = (signals.full_scale(metric, value) or 1) if kind == "success" else 0
        if kind in FELT_BY_USERS and abs(value - ideal) > signals.negligible(metric, kind, value):
            found.append(
                Symptom(service=service, metric=metric, kind=kind, baseline=ideal, value=value)
            )
    return found


def merged(*symptoms: Symptom) -> list[Symptom]:
    """One for each signal: with its earliest baseline, and its worst level."""
    by_signal: dict[str | None, Symptom] = {}
    for symptom in symptoms:
        first = by_signal.setdefault(symptom.metric, symptom)
        if remaining(first, symptom.value) > 1:
            by_signal[symptom.metric] = first.model_copy(update={"value": symptom.value})
    return list(by_signal.values())
