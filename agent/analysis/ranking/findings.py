"""Weighs what is wrong with one service, looked at alone.

A weight of 1 is one clear signal, such as latency at nearly three times its baseline.
"""

import math
from dataclasses import dataclass, field

from agent.analysis.alert import Alert
from agent.analysis.digests import (
    LogDigest,
    MetricDigest,
    MetricShift,
    NearLimit,
    Observation,
    SignalKind,
)
from agent.analysis.log_state import has_fallen_silent, is_chronically_failing
from agent.analysis.logs.error_kinds import errors_in
from agent.analysis.metrics import signals
from agent.analysis.ranking import log_errors, runtime
from agent.analysis.ranking.bad_levels import bad_levels
from agent.analysis.ranking.incident import Incident
from agent.analysis.ranking.log_errors import Complaint
from agent.analysis.readings import Feature
from agent.analysis.runtime_state import Edit, Problem, Rollout, ServiceStatus
from agent.analysis.weights import Weights
from memory.deploys.record import RecordedChange

# Suffering below half a clear signal is everyday noise.
TROUBLE = 0.5


@dataclass
class Findings:
    weights: Weights
    down: float = 0.0
    slow: float = 0.0
    failing: float = 0.0
    # Something rules out "healthy".
    doubt: bool = False
    # How much slower its outgoing calls are.
    waiting: float = 0.0
    # Its weightiest move that is too slight to be a shift.
    faint: float = 0.0
    # Its harmful shifts and their weights, weightiest first.
    weighed: list[tuple[MetricShift, float]] = field(default_factory=list)
    traffic: MetricShift | None = None
    steady: dict[str, float] = field(default_factory=dict)
    near_limit: list[NearLimit] = field(default_factory=list)
    # The errors and warnings that belong to the trouble, weightiest first.
    complaints: list[Complaint] = field(default_factory=list)
    onset: float | None = None
    # Seconds between its samples.
    step: float = 0.0
    # Fresh metrics or logs were read, which would have shown failing or slow requests.
    checked: bool = False
    problem: Problem | None = None
    rollouts: list[Rollout] = field(default_factory=list)
    changes: list[RecordedChange] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    # Those that nobody has muted.
    alerts: list[Alert] = field(default_factory=list)
    # What other tools have found, as weighed.
    features: list[Feature] = field(default_factory=list)

    @property
    def shifts(self) -> list[MetricShift]:
        return [shift for shift, _ in self.weighed]

    @property
    def origin(self) -> Feature | None:
        """The weightiest sign that the trouble starts in it."""
        signs = (each for each in self.features if each.advice and each.value >= TROUBLE)
        return max(signs, key=lambda each: each.value, default=None)

    @property
    def suffering(self) -> float:
        """What its users feel."""
        second = self.weights.second_symptom * min(self.slow, self.failing)
        return self.down + max(self.slow, self.failing) + second

    @property
    def strain(self) -> float:
        """Slow callees fill their callers' pools and queues, but do not burn their processors."""
        return self.weight("cpu") + self.weight("memory")

    @property
    def shows_trouble(self) -> bool:
        """In its status, metrics or log, whatever other tools have found."""
        weights = [*(w for _, w in self.weighed), *(each.weight for each in self.complaints)]
        return max([self.down, *weights]) >= TROUBLE

    @property
    def is_content(self) -> bool:
        return self.checked and self.suffering < TROUBLE

    @property
    def answers_as_ever(self) -> bool:
        """Its own metrics show requests that arrive, and neither fail nor take longer."""
        is_measured = self.checked and self.measures(*signals.SYMPTOMS)
        return is_measured and max(self.slow, self.failing) < TROUBLE and not self.has_lost_traffic

    @property
    def has_lost_traffic(self) -> bool:
        return bool(self.traffic and self.traffic.value < self.traffic.baseline)

    @property
    def has_crashed(self) -> bool:
        return any(complaint.is_fatal for complaint in self.complaints)

    @property
    def is_nearly_full(self) -> bool:
        strained = self.of_kind(*signals.RESOURCES)
        return any(signals.is_nearly_full(shift.metric, shift.value) for shift in strained)

    @property
    def only_relays(self) -> bool:
        """Its chief error reports a failure elsewhere, and its own resources are not strained."""
        relays = bool(self.complaints and self.complaints[0].tells_of("relayed"))
        return relays and not (
            self.down or self.has_crashed or self.weight(*signals.RESOURCES) >= 1
        )

    def of_kind(self, *kinds: SignalKind) -> list[MetricShift]:
        return [shift for shift, _ in self.weighed if shift.kind in kinds]

    def weight(self, *kinds: SignalKind) -> float:
        return max((weight for shift, weight in self.weighed if shift.kind in kinds), default=0.0)

    def measures(self, *kinds: SignalKind) -> bool:
        names = [*self.steady, *(shift.metric for shift in self.shifts)]
        # That a target can be scraped says nothing of its requests.
        return any(signals.kind_of(n) in kinds for n in names if signals.words_of(n) != "up")


def examine(observation: Observation, incident: Incident) -> Findings:
    findings = Findings(
        incident.weights,
        rollouts=observation.rollouts or [],
        changes=observation.changes or [],
        edits=observation.edits or [],
    )
    if observation.metrics and not observation.metrics.stale:
        _read_metrics(observation.metrics, findings, incident)
    if observation.logs:
        _read_logs(observation.logs, findings, incident)
    if observation.metrics and observation.metrics.stale and not findings.checked:
        findings.doubt = True
    if observation.status:
        _read_status(observation.status, findings)
    findings.alerts = [
        alert for alert in observation.alerts or [] if alert.is_news(incident.moment)
    ]
    if findings.alerts:
        findings.doubt = True
    for feature in observation.features:
        _read_feature(feature, findings)
    findings.checked = findings.checked or observation.has_seen_requests
    if any(reading.doubt for reading in (observation.readings or {}).values()):
        findings.doubt = True
    return findings


def _read_feature(feature: Feature, findings: Findings) -> None:
    most = findings.weights.outage
    value = max(-most, min(most, findings.weights.of_feature(feature.name) * feature.value))
    findings.features.append(feature.model_copy(update={"value": value}))
    if (feature.symptom or feature.advice) and value >= TROUBLE:
        findings.onset = findings.onset or feature.since
    if feature.symptom == "slow":
        findings.slow = max(findings.slow, value)
    elif feature.symptom == "failing":
        findings.failing = max(findings.failing, value)
    elif value >= TROUBLE:
        findings.doubt = True


def _read_status(status: ServiceStatus, findings: Findings) -> None:
    findings.down = runtime.outage(status, findings.weights)
    findings.problem = next(iter(status.faults), None)
    is_short = not status.is_batch and len(status.running) < (status.desired or 0)
    if status.faults or status.is_absent or is_short:
        findings.doubt = True
    if since := runtime.began(status.faults):
        findings.onset = min(findings.onset or since, since)


def _read_metrics(digest: MetricDigest, findings: Findings, incident: Incident) -> None:
    weights = incident.weights
    harmful = filter(signals.is_harmful, digest.shifts)
    weighed = [(shift, incident.weight_of(shift, digest)) for shift in harmful]
    findings.steady, findings.step = digest.steady, digest.step
    findings.near_limit = digest.near_limit
    findings.traffic = next((shift for shift in digest.shifts if shift.kind == "traffic"), None)
    faint = [(shift, weights.faint * incident.weight_of(shift, digest)) for shift in digest.faint]
    findings.faint = max((w for shift, w in faint if not signals.is_wait(shift)), default=0.0)
    findings.waiting = max((w for s, w in weighed + faint if signals.is_wait(s)), default=0.0)
    served = [w for shift, w in weighed if shift.kind == "latency" and not signals.is_wait(shift)]
    # A slow call says as much about the other end, and may be one that nobody waits for.
    most = max(served, default=weights.background if _serves_as_fast(digest) else 1.0)
    findings.weighed = [(s, min(w, most) if signals.is_wait(s) else w) for s, w in weighed]
    findings.weighed.sort(key=lambda pair: -pair[1])
    findings.slow = findings.weight("latency")
    findings.failing = findings.weight("errors", "success")
    chief = findings.weighed[:3]
    telling = [shift for shift, weight in chief if weight >= weights.dating * chief[0][1]]
    findings.onset = min((shift.onset for shift in telling), default=None)
    findings.checked = digest.has_baseline and findings.measures(*signals.SYMPTOMS)
    if bad_levels(digest) or digest.near_limit or findings.is_nearly_full:
        findings.doubt = True


def _serves_as_fast(digest: MetricDigest) -> bool:
    return any(
        signals.kind_of(m) == "latency" and not signals.is_outbound(m) for m in digest.steady
    )


def _read_logs(digest: LogDigest, findings: Findings, incident: Incident) -> None:
    is_heard = digest.entries > 0 and not has_fallen_silent(digest, incident.last_heard)
    findings.checked = findings.checked or (is_heard and not digest.unread)
    findings.complaints = log_errors.weigh(digest, incident.moment, incident.weights)
    surge = log_errors.surge_weight(digest, findings.complaints, incident.weights)
    findings.failing = max(findings.failing, surge, *(c.weight for c in findings.complaints[:1]))
    if digest.surge:
        findings.onset = min(findings.onset or math.inf, digest.surge.onset)
    elif findings.onset is None:
        new = [c.pattern for c in findings.complaints if c.pattern.trend == "new"]
        findings.onset = min((pattern.first for pattern in new if pattern.first), default=None)
    if is_chronically_failing(digest) or any(
        pattern.trend in (None, "ongoing") for pattern in errors_in(digest)
    ):
        findings.doubt = True
