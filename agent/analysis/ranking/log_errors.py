"""Weighs a log's errors and warnings: which belong to the trouble, and how much they matter."""

import math
import re
from dataclasses import dataclass

from agent.analysis.digests import LogDigest, LogPattern
from agent.analysis.logs.error_kinds import (
    ErrorKind,
    errors_in,
    is_breakage,
    is_complaint,
    is_start,
    tells_of,
)
from agent.analysis.logs.failures import Told, failure_in
from agent.analysis.logs.levels import ERROR_LEVELS
from agent.analysis.logs.requests import REQUEST
from agent.analysis.lookback import CHRONIC_SHARE, HIGH_ERROR_SHARE
from agent.analysis.weights import WEIGHTS, Weights

_REGULAR = 5
_LAST_WORDS_SECONDS = 10
_OUTCOME = re.compile(r"(?:^[A-Z]+ /\S*|status) 5\d\d$")


@dataclass(frozen=True)
class Complaint:
    pattern: LogPattern
    weight: float
    # The process did not survive it.
    is_fatal: bool = False
    # It stopped, and the log went on without it.
    is_over: bool = False

    @property
    def text(self) -> str:
        return self.pattern.example

    @property
    def is_outcome(self) -> bool:
        """It says that a request failed, and not why."""
        return bool(_OUTCOME.search(self.pattern.template))

    @property
    def told(self) -> Told | None:
        return failure_in(self.pattern)

    def tells_of(self, *kinds: ErrorKind) -> bool:
        return tells_of(self.pattern, *kinds)


def weigh(digest: LogDigest, moment: float, weights: Weights = WEIGHTS) -> list[Complaint]:
    """Weightiest first. `moment` is when the trouble is known to be going on."""
    regular = [p.last for p in digest.patterns if p.last and p.count >= _REGULAR]
    busy_until = min(max(regular, default=0.0), moment)
    complaints = []
    for pattern in digest.patterns:
        if not (is_complaint(pattern) or _is_quiet_failure(pattern)):
            continue
        weight = _weight(pattern, digest, weights)
        if weights.fatal and _is_last_word(pattern, digest):
            complaints.append(Complaint(pattern, max(weights.fatal, weight), True))
        elif weight:
            is_over = _has_stopped(pattern, busy_until)
            left = min(
                weights.stopped if is_over else 1.0,
                weights.past if _is_past(pattern, moment) else 1.0,
                weights.starting if _came_with_start(pattern, digest) else 1.0,
            )
            complaints.append(Complaint(pattern, weight * left, is_over=is_over))
    return sorted(complaints, key=lambda complaint: -complaint.weight)


def surge_weight(digest: LogDigest, complaints: list[Complaint], weights: Weights) -> float:
    """Many different errors may add up to more than the weightiest of them."""
    if digest.surge is None:
        return 0.0
    whole = _error_weight(digest.surge.errors, digest.surge.share, weights)
    chief = next((c for c in complaints if c.pattern.level in ERROR_LEVELS), None)
    if chief is None:
        return whole
    left = min(1.0, chief.weight / (_weight(chief.pattern, digest, weights) or chief.weight))
    return whole * left * _gravity(chief.pattern, weights)


def _is_quiet_failure(pattern: LogPattern) -> bool:
    """One of the usual failures, which has begun to be logged below the level of an error."""
    if pattern.trend not in ("new", "surging") or pattern.count < _REGULAR:
        return False
    told = failure_in(pattern)
    return told is not None and (pattern.level == "warning" or told.failure.any_level)


def _is_last_word(pattern: LogPattern, digest: LogDigest) -> bool:
    if not (pattern.last and digest.last and pattern.level in ERROR_LEVELS):
        return False
    if digest.last - pattern.last > _LAST_WORDS_SECONDS or not tells_of(pattern, "dying"):
        return False
    # A busy log has a recent line of any kind; a process that dies has few after it.
    return not any(
        other.last and other.last > pattern.last + 1 and other.count >= 4 * _REGULAR
        for other in digest.patterns
        if other.level not in ERROR_LEVELS
    )


def _has_stopped(pattern: LogPattern, busy_until: float) -> bool:
    if not (pattern.first and pattern.last and pattern.count >= _REGULAR):
        return False
    lasted = pattern.last - pattern.first
    # A batch that came all at once has shown no rhythm to break.
    return lasted >= 2 and busy_until - pattern.last > max(
        8.0, 15 * lasted / pattern.count, pattern.pause
    )


def _is_past(pattern: LogPattern, moment: float) -> bool:
    """A flurry that ended long ago by its own measure."""
    if not (pattern.first and pattern.last):
        return False
    if tells_of(pattern, "call_failed") or REQUEST.match(pattern.template):
        # A call that is seldom made seldom fails, and callers give up.
        return False
    return moment - pattern.last > max(60.0, 3 * (pattern.last - pattern.first), pattern.pause)


def _came_with_start(pattern: LogPattern, digest: LogDigest) -> bool:
    if not (pattern.first and pattern.last) or pattern.last - pattern.first > 5:
        return False
    starts = [p.last for p in digest.patterns if p.last and p.count < 3 and is_start(p)]
    return any(abs(start - pattern.last) <= 5 for start in starts) and digest.first != digest.last


def _gravity(pattern: LogPattern, weights: Weights) -> float:
    gravity = weights.breakage if is_breakage(pattern) else weights.rejection
    return gravity if pattern.level in ERROR_LEVELS else gravity * weights.warning


def _weight(pattern: LogPattern, digest: LogDigest, weights: Weights) -> float:
    return _gravity(pattern, weights) * _size(pattern, digest, weights)


def _size(pattern: LogPattern, digest: LogDigest, weights: Weights) -> float:
    share = pattern.count / max(digest.entries, 1)
    if pattern.trend in ("new", "surging"):
        share = max(share, digest.surge.share if digest.surge else 0)
        return _error_weight(pattern.count, share, weights)
    if pattern.trend == "ended":
        return 0.0
    over = sum(p.count for p in errors_in(digest) if p.trend == "ended")
    errors_share = max(digest.errors - over, pattern.count) / max(digest.entries, 1)
    # A log that is full of breakage from its first line shows a fault older than itself.
    is_grave = is_breakage(pattern) or (pattern.trend == "ongoing" and failure_in(pattern))
    if pattern.trend is None or (is_grave and errors_share > CHRONIC_SHARE):
        heavy = min(1.0, weights.undated_error + errors_share / HIGH_ERROR_SHARE)
        return heavy * _error_weight(pattern.count, errors_share, weights)
    return weights.usual_error * _error_weight(pattern.count, share, weights)


def _error_weight(count: int, share: float, weights: Weights) -> float:
    """One stray error weighs about 0.3, and a hundred that fill the log about 4."""
    each = weights.error_count + weights.error_share * math.sqrt(min(share, 1.0))
    return min(math.log1p(count), weights.most_errors) * each
