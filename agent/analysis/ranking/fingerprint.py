"""Takes the present incident's fingerprint from what the ranking has weighed."""

import math
from collections.abc import Iterator, Mapping

from agent.analysis.digests import Observation
from agent.analysis.metrics import signals
from agent.analysis.ranking.candidate import Candidate, Candidates
from agent.analysis.ranking.incident import strength
from agent.analysis.similarity.fingerprints import (
    MOST_FEATURES,
    Fingerprint,
    feature,
    heaviest,
    log_feature,
    shift_feature,
)
from agent.analysis.weights import Weights

_MOST_PATTERNS = 5


def fingerprint_of(
    cases: Candidates, observations: Mapping[str, Observation], weights: Weights
) -> Fingerprint:
    """It holds what was seen, and nothing of who was blamed."""
    found: Fingerprint = {}
    for service, seen in observations.items():
        for name, weight in _features(service, cases[service], seen, weights):
            found[name] = max(found.get(name, 0.0), weight)
    return heaviest(found, MOST_FEATURES)


def _features(
    service: str, case: Candidate, seen: Observation, weights: Weights
) -> Iterator[tuple[str, float]]:
    findings = case.findings
    for shift, weight in findings.weighed:
        yield shift_feature(service, shift), weight
    if seen.metrics and not seen.metrics.stale:
        for shift in seen.metrics.shifts:
            if not signals.is_harmful(shift):
                size = min(weights.largest_harmless, strength(shift, weights))
                yield shift_feature(service, shift), weights.harmless_shift * size
        for shift in seen.metrics.faint:
            yield shift_feature(service, shift), strength(shift, weights)
    for complaint in findings.complaints[:_MOST_PATTERNS]:
        yield log_feature(service, complaint.pattern), complaint.weight
    patterns = seen.logs.patterns if seen.logs else []
    for pattern in [p for p in patterns if p.trend in ("new", "surging", "vanished")][:3]:
        yield log_feature(service, pattern), weights.odd_lines * math.log1p(pattern.count) / 3
    if case.absence:
        yield feature(service, "absence", case.absence.kind), case.absence.weight
    if findings.down:
        state = findings.problem.kind if findings.problem else "down"
        yield feature(service, "state", state), weights.shown_outage * findings.down
    for alert in findings.alerts:
        yield feature(service, "alert", alert.name), weights.shown_alert
    for found in findings.features:
        yield feature(service, "sign", found.name), found.value
    if case.rollout:
        # The same errors with and without a release are not the same trouble.
        yield feature(service, "state", "rollout"), findings.suffering
