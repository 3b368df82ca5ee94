"""Signs in what a log lacks. They point at a service, but never show that anything suffers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import median
from typing import Literal

from agent.analysis.digests import LogDigest, Observation
from agent.analysis.log_state import has_fallen_silent
from agent.analysis.logs.error_kinds import is_start
from agent.analysis.weights import Weights

AbsenceKind = Literal["missing", "restarted", "idle", "silent", "vanished"]

_MOST_SERVICES = 0.75
_START_UP_SECONDS = 30
_RECENT_SECONDS = 600
_STRAY_LINES = 2
_FEW = 2


@dataclass(frozen=True)
class Absence:
    kind: AbsenceKind
    weight: float
    at: float


def absences(
    observations: Mapping[str, Observation], now: float, weights: Weights
) -> dict[str, Absence]:
    """Each log is judged against the others, as what all of them do is no sign."""
    logs = {service: seen.logs for service, seen in observations.items() if seen.logs}
    logs = {service: digest for service, digest in logs.items() if not digest.is_sporadic}
    spoken = [digest for digest in logs.values() if digest.entries]
    most_speak = len(spoken) >= max(2, _MOST_SERVICES * len(logs))
    usual_start = median([digest.first or now for digest in spoken] or [now])
    found = {}
    for service, digest in logs.items():
        absence = None
        if digest.entries:
            absence = _in_a_log(digest, usual_start, now, weights)
        # With a last line, it went quiet before the window began: that is how it is.
        elif most_speak and not digest.last and not _is_alive(observations[service]):
            absence = Absence("missing", weights.missing, now)
        if absence and absence.weight:
            found[service] = absence
    # A sign that many share singles none of them out.
    sharing = Counter(absence.kind for absence in found.values())
    return {
        service: replace(absence, weight=absence.weight * min(1.0, _FEW / sharing[absence.kind]))
        for service, absence in found.items()
    }


def _is_alive(seen: Observation) -> bool:
    return bool((seen.metrics and not seen.metrics.stale) or (seen.status and seen.status.running))


def _in_a_log(
    digest: LogDigest, usual_start: float, now: float, weights: Weights
) -> Absence | None:
    # Lines that all bear the very latest time were stamped on collection, and date nothing.
    if not (digest.first and digest.last) or digest.first >= now:
        return None
    starts = [p.last for p in digest.patterns if p.last and p.count < 10 and is_start(p)]
    started = min(starts, default=None)
    if started and started > max(usual_start + _START_UP_SECONDS, now - _RECENT_SECONDS):
        return Absence("restarted", weights.restarted, started)
    if vanished := [p.last or digest.first for p in digest.patterns if p.trend == "vanished"]:
        return Absence("vanished", weights.vanished, vanished[0])
    if started and _has_only_started(digest, started):
        return Absence("idle", weights.idle, started)
    is_silent = has_fallen_silent(digest, now)
    return Absence("silent", weights.silent, digest.last) if is_silent else None


def _has_only_started(digest: LogDigest, started: float) -> bool:
    while_starting = sum(p.count for p in digest.patterns if (p.last or 0) <= started + 10)
    return digest.entries - while_starting <= _STRAY_LINES
