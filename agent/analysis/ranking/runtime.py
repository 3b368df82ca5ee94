"""What the runtime's own records say: how much of a service is out, and what changed."""

from collections.abc import Sequence

from agent.analysis.digests import Observation
from agent.analysis.runtime_state import Problem, Rollout, ServiceStatus
from agent.analysis.weights import Weights
from memory.deploys.record import RecordedChange

# Trouble that begins this soon after a change is put down to it.
SOON_AFTER = 1800.0
# A problem that has been lived with for this long does not explain new trouble by itself.
LONG_STANDING = 3 * 3600.0
# Clocks differ, and runtimes round their times.
CLOCK_SLACK = 5.0


def outage(status: ServiceStatus, weights: Weights, *, is_needed: bool = True) -> float:
    """How much of it is out. `is_needed` says that something was seen to depend on it now."""
    if status.is_batch:
        weight = weights.outage if is_needed else weights.lesser_fault
        return weight if status.faults else 0.0
    if not status.replicas:
        return weights.outage if is_needed else weights.lesser_fault
    if _is_cut_off(status):
        return weights.outage
    if not status.faults and not any(instance.state == "failed" for instance in status.wanted):
        return 0.0
    if not status.running:
        return weights.outage
    return weights.lesser_fault if status.is_whole and not is_needed else weights.failed_instance


def still_serves(status: ServiceStatus) -> bool:
    """All the instances that it needs are running, and can be reached."""
    return status.is_whole and not _is_cut_off(status)


def _is_cut_off(status: ServiceStatus) -> bool:
    return any(problem.effect == "cut_off" for problem in status.faults)


def began(problems: Sequence[Problem]) -> float | None:
    return min((problem.since for problem in problems if problem.since), default=None)


def is_long_standing(status: ServiceStatus, now: float) -> bool:
    return bool(status.faults) and all(
        problem.since and now - problem.since > LONG_STANDING for problem in status.faults
    )


def is_parked(seen: Observation, now: float) -> bool:
    """It is set to run no instance, and has not run for long. An undated stop is old if it has
    left no line or sample in the window."""
    if (
        seen.status is None
        or seen.status.replicas
        or (seen.status.is_batch and not is_suspended(seen.status))
        or any(a.is_news(now) for a in seen.alerts or [])
    ):
        return False
    if began(seen.status.faults):
        return is_long_standing(seen.status, now)
    has_run = (seen.logs and seen.logs.entries) or (seen.metrics and seen.metrics.series)
    return bool(seen.status.faults) and not has_run


def is_suspended(status: ServiceStatus) -> bool:
    return {problem.kind for problem in status.faults} == {"job_suspended"}


def change_before(
    rollouts: Sequence[Rollout], moment: float, within: float = SOON_AFTER
) -> Rollout | None:
    """The last real change shortly before that moment. Mere restarts are looked through."""
    earlier = [r for r in rollouts if r.changes and r.at <= moment + CLOCK_SLACK]
    latest = max(earlier, key=lambda rollout: rollout.at, default=None)
    return latest if latest and moment - latest.at <= within else None


def recorded_before(changes: Sequence[RecordedChange], moment: float) -> RecordedChange | None:
    """`changes` are newest first."""
    return next((c for c in changes if -CLOCK_SLACK <= moment - c.at <= SOON_AFTER), None)


def change_behind(
    rollouts: Sequence[Rollout], problem: Problem | None, onset: float | None, now: float
) -> Rollout | None:
    """The change that the trouble began with, if it can have come from one."""
    # A revision holds neither the number of instances nor what lies outside the service.
    if problem and (problem.culprit or problem.kind == "zero_replicas"):
        return None
    if onset is not None:
        return change_before(rollouts, onset)
    # With no date for it, only a fault in the instances themselves is tied to their revision.
    return change_before(rollouts, now) if problem and problem.effect == "instances" else None
