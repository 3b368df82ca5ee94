"""Relates the runtime's faults and changes to the trouble that is seen."""

from agent.analysis.ranking import runtime
from agent.analysis.ranking.call_graph import CallGraph
from agent.analysis.ranking.candidate import Candidates
from agent.analysis.ranking.dependencies import is_outside
from agent.analysis.ranking.error_attribution import Accusations
from agent.analysis.ranking.findings import TROUBLE, Findings
from agent.analysis.runtime_state import ServiceStatus
from agent.analysis.weights import Weights

_CLEARLY_LATER_SECONDS = 120


def discount_if_unfelt(
    service: str,
    status: ServiceStatus,
    cases: Candidates,
    graph: CallGraph,
    accusations: Accusations,
    now: float,
) -> None:
    """A fault that nothing is seen to suffer from must not outrank one that explains a symptom."""
    findings = cases[service].findings
    if any(weights.get(service, 0) >= TROUBLE / 2 for weights in accusations.values()):
        return
    if runtime.is_long_standing(status, now):
        findings.down, cases[service].is_dormant = 0.0, True
        return
    callers = [cases[caller].findings for caller in graph.callers[service]]
    hurt = [caller for caller in callers if _is_hurt(caller)]
    if _is_hurt(findings):
        return
    is_meant_to_run = status.replicas or (status.is_batch and not runtime.is_suspended(status))
    if not (is_meant_to_run or callers or findings.alerts):
        # People and autoscalers stop idle workloads all the time.
        findings.down = 0.0
    elif hurt and runtime.still_serves(status) and _is_beside_the_point(findings, hurt):
        findings.down = 0.0
    else:
        findings.down = runtime.outage(status, findings.weights, is_needed=bool(hurt))


def _is_hurt(findings: Findings) -> bool:
    return max(findings.slow, findings.failing) >= TROUBLE


def _is_beside_the_point(findings: Findings, hurt_callers: list[Findings]) -> bool:
    """It is seen to answer as ever, or its fault came after their trouble."""
    first = min((caller.onset for caller in hurt_callers if caller.onset), default=None)
    came_later = bool(first and findings.onset and findings.onset - first > _CLEARLY_LATER_SECONDS)
    return came_later or findings.answers_as_ever


def onset_of(service: str, cases: Candidates) -> float | None:
    """When its own trouble began or, failing that, when it was first blamed."""
    onsets = [cases[accuser].findings.onset for accuser in cases[service].blamed_by]
    return cases[service].findings.onset or min(filter(None, onsets), default=None)


def is_failed_from_outside(service: str, cases: Candidates) -> bool:
    """A change may get a provider's address wrong, but does not make it answer 503."""
    case = cases[service]
    chief = next((each for each in case.findings.complaints if not each.is_outcome), None)
    is_blamed = any(cases[name].is_outsider and is_outside(name) for name in case.chief_callees)
    was_reached = chief is not None and not chief.tells_of("cannot_connect", "timed_out")
    return is_blamed and chief is not None and was_reached and chief.tells_of("bad_status")


def blame_change(service: str, cases: Candidates, now: float, weights: Weights) -> None:
    case = cases[service]
    findings = case.findings
    is_troubled = findings.suffering >= TROUBLE or case.blamed_by
    is_victim = any(
        cases[callee].findings.suffering >= TROUBLE or cases[callee].blamed_by[1:]
        for callee in case.chief_callees
    )
    if is_troubled and not (is_victim or is_failed_from_outside(service, cases)):
        onset = onset_of(service, cases)
        case.rollout = runtime.change_behind(findings.rollouts, findings.problem, onset, now)
        if onset is not None:
            case.change = runtime.recorded_before(findings.changes, onset)
    if case.rollout:
        for callee in case.explained_by:
            is_checked = cases[callee].findings.checked
            left = weights.checked_after_rollout if is_checked else weights.unchecked_after_rollout
            case.explained_by[callee] *= left
