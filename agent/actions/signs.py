"""Tells a fault that has come back from another one with the same symptom."""

from collections.abc import Mapping

from agent.actions.action import Symptom
from agent.actions.symptoms import FELT_BY_USERS
from agent.analysis.digests import LogPattern, Observation
from agent.analysis.log_state import current_errors
from agent.analysis.metrics.signals import is_harmful


def shifts_in(observations: Mapping[str, Observation], target: str) -> list[Symptom]:
    """What says why the target suffers: its own strain, and any trouble in what it calls."""
    return [
        Symptom(service=name, metric=s.metric, kind=s.kind, baseline=s.baseline, value=s.value)
        for name, seen in observations.items()
        if seen.metrics and not seen.metrics.stale
        for s in seen.metrics.shifts
        if is_harmful(s) and (name != target or s.kind not in FELT_BY_USERS)
    ]


def errors_in(seen: Observation, since: float = 0) -> list[LogPattern]:
    """The commonest first."""
    errors = current_errors(seen.logs) if seen.logs else []
    return sorted((p for p in errors if (p.last or since) >= since), key=lambda p: -p.count)


def is_logged(error: LogPattern, seen: Observation, since: float = 0) -> bool:
    patterns = seen.logs.patterns if seen.logs else []
    return any(p.template == error.template and (p.last or since) >= since for p in patterns)
