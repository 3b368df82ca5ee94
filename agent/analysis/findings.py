"""Weighs what is wrong with one service, looked at alone.

A weight of 1 is one clear signal, such as latency at nearly three times its baseline.
"""

import math
from dataclasses import dataclass, field

from agent.analysis import signals
from agent.analysis.digests import (
    LogDigest,
    LogPattern,
    MetricDigest,
    MetricShift,
    Observation,
    ServiceStatus,
    SignalKind,
)

OUTAGE = 12.0
FAILED_INSTANCE = 6.0
# A doubt rules out "healthy", and is too light to carry a diagnosis.
DOUBT = 0.5
CLEAR_SCORE = 12.0
HIGH_ERROR_SHARE = 0.05


@dataclass
class Findings:
    down: float = 0.0
    slow: float = 0.0
    failing: float = 0.0
    doubt: float = 0.0
    # Its harmful shifts, strongest first.
    shifts: list[MetricShift] = field(default_factory=list)
    traffic: MetricShift | None = None
    steady: dict[str, float] = field(default_factory=dict)
    # The error patterns that belong to the trouble, and their weights.
    patterns: list[tuple[LogPattern, float]] = field(default_factory=list)
    onset: float | None = None
    # Fresh metrics or logs were read, which would have shown failing or slow requests.
    checked: bool = False

    @property
    def suffering(self) -> float:
        """What its users feel."""
        return self.down + max(self.slow, self.failing) + min(self.slow, self.failing) / 2

    @property
    def is_nearly_full(self) -> bool:
        strained = self.of_kind(*signals.RESOURCES)
        return any(signals.is_nearly_full(shift.metric, shift.value) for shift in strained)

    def of_kind(self, *kinds: SignalKind) -> list[MetricShift]:
        return [shift for shift in self.shifts if shift.kind in kinds]

    def weight(self, *kinds: SignalKind) -> float:
        return max((strength(shift) for shift in self.of_kind(*kinds)), default=0.0)

    def measures(self, *kinds: SignalKind) -> bool:
        names = [*self.steady, *(shift.metric for shift in self.shifts)]
        return any(signals.kind_of(name) in kinds for name in names)


def strength(shift: MetricShift) -> float:
    """Large and well clear of the noise. Beyond the first tenfold, size counts for less."""
    size = signals.magnitude(shift)
    return min(size, (size + math.log(10)) / 2) * min(1.0, shift.score / CLEAR_SCORE)


def examine(observation: Observation) -> Findings:
    findings = Findings()
    if observation.status:
        _read_status(observation.status, findings)
    if observation.metrics:
        _read_metrics(observation.metrics, findings)
    if observation.logs:
        _read_logs(observation.logs, findings)
    if observation.metrics and observation.metrics.stale and not findings.checked:
        findings.doubt = DOUBT
    return findings


def _read_status(status: ServiceStatus, findings: Findings) -> None:
    failed = any(instance.state == "failed" for instance in status.wanted)
    if failed or not status.wanted:
        findings.down = FAILED_INSTANCE if status.running else OUTAGE
    elif not status.running:
        findings.doubt = DOUBT


def _read_metrics(digest: MetricDigest, findings: Findings) -> None:
    if digest.stale:
        return
    findings.shifts = sorted(filter(signals.is_harmful, digest.shifts), key=strength, reverse=True)
    findings.traffic = next((shift for shift in digest.shifts if shift.kind == "traffic"), None)
    findings.steady = digest.steady
    findings.slow = findings.weight("latency")
    findings.failing = findings.weight("errors", "success")
    findings.onset = min((shift.onset for shift in findings.shifts[:3]), default=None)
    findings.checked = digest.has_baseline and findings.measures(*signals.SYMPTOMS)
    if any(_is_bad_level(*level, digest.has_baseline) for level in digest.steady.items()):
        findings.doubt = DOUBT
    if findings.is_nearly_full:
        findings.doubt = DOUBT


def _is_bad_level(metric: str, value: float, has_baseline: bool) -> bool:
    """A fault older than the window shifts nothing, but many failures speak for themselves."""
    kind, scale = signals.kind_of(metric), signals.full_scale(metric, value)
    if kind == "success" and scale:
        return 1 - value / scale >= HIGH_ERROR_SHARE
    if kind != "errors":
        return False
    if not has_baseline:
        return value > 0
    return value / scale >= HIGH_ERROR_SHARE if scale else value >= 1


def _read_logs(digest: LogDigest, findings: Findings) -> None:
    findings.checked = findings.checked or digest.entries > 0
    errors = [pattern for pattern in digest.patterns if pattern.level in ("error", "critical")]
    weighed = [(pattern, _pattern_weight(pattern, digest)) for pattern in errors]
    findings.patterns = sorted((p for p in weighed if p[1] > 0), key=lambda pair: -pair[1])
    weight = max((weight for _, weight in weighed), default=0.0)
    if digest.surge:
        weight = max(weight, _error_weight(digest.surge.errors, digest.surge.share))
        findings.onset = min(findings.onset or math.inf, digest.surge.onset)
    elif findings.onset is None:
        starts = [p.first for p, _ in findings.patterns if p.trend == "new" and p.first]
        findings.onset = min(starts, default=None)
    findings.failing = max(findings.failing, weight)
    if any(pattern.trend is None for pattern in errors):
        findings.doubt = DOUBT
    chronic = sum(pattern.count for pattern in errors if pattern.trend == "steady")
    if chronic > 4 * HIGH_ERROR_SHARE * digest.entries:
        findings.doubt = DOUBT


def _pattern_weight(pattern: LogPattern, digest: LogDigest) -> float:
    share = pattern.count / max(digest.entries, 1)
    if pattern.trend in ("new", "surging"):
        return _error_weight(pattern.count, digest.surge.share if digest.surge else share)
    if pattern.trend is None:
        # With nothing to compare with, only a large share of errors means much.
        heavy = min(1.0, 0.25 + digest.errors / max(digest.entries, 1) / HIGH_ERROR_SHARE)
        return heavy * _error_weight(pattern.count, share)
    return 0.02 * _error_weight(pattern.count, share) if pattern.trend == "steady" else 0.0


def _error_weight(count: int, share: float) -> float:
    """One stray error weighs about 0.3, and a hundred that fill the log about 4."""
    return min(math.log1p(count), 5.0) * (0.4 + 0.5 * math.sqrt(min(share, 1.0)))
