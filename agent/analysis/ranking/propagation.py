"""Tells cause from victim along the call graph: which callees explain a service's suffering."""

from statistics import fmean

from agent.analysis.metrics import signals
from agent.analysis.ranking import causes
from agent.analysis.ranking.call_graph import CallGraph
from agent.analysis.ranking.candidate import Candidates
from agent.analysis.ranking.findings import TROUBLE, Findings
from agent.analysis.ranking.service_names import ServiceNames
from agent.analysis.weights import Weights

_SAME_TIME_SECONDS = 45


def explain(cases: Candidates, graph: CallGraph, weights: Weights) -> None:
    names = ServiceNames(cases)
    for service in cases:
        _by_signals(service, cases, graph, weights)
        _by_traces(service, cases)
    for service in cases:
        _by_waiting(service, cases, graph, weights)
        _by_relay(service, cases, graph, names, weights)
    for service in cases:
        _find_echoes(service, cases, graph, weights)


def _by_signals(service: str, cases: Candidates, graph: CallGraph, weights: Weights) -> None:
    findings = cases[service].findings
    if findings.down or findings.has_crashed or not findings.suffering:
        return
    for callee in graph.downstream(service, through=lambda s: not cases[s].findings.checked):
        theirs = cases[callee].findings
        share = max(
            _accounts_for(theirs, findings, weights), _is_bottleneck(callee, cases, graph, weights)
        )
        if _began_later(theirs, findings):
            share *= weights.too_late
        cases[service].explain(callee, share)


def _by_traces(service: str, cases: Candidates) -> None:
    """The same requests were seen to suffer in it and further down."""
    findings = cases[service].findings
    for feature in findings.features:
        if feature.symptom and feature.follows in cases and feature.value > 0 and not findings.down:
            felt = findings.slow if feature.symptom == "slow" else findings.failing
            cases[service].explain(feature.follows, felt / max(findings.slow, findings.failing))


def _began_later(one: Findings, other: Findings) -> bool:
    blur = max(_SAME_TIME_SECONDS, 1.5 * one.step, 1.5 * other.step)
    return bool(not one.down and one.onset and other.onset and one.onset - other.onset > blur)


def _accounts_for(callee: Findings, caller: Findings, weights: Weights) -> float:
    """How much of the caller's suffering the callee's could have caused, from 0 to 1."""
    # Requests that hang on an empty pool never finish, so neither fail nor count as slow.
    if callee.down or causes.ran_out(callee):
        return 1.0
    # Counts of log lines say that a callee is failing, but not for what share of requests.
    to_explain = (
        caller.suffering
        if callee.of_kind("errors", "success")
        else min(caller.suffering, weights.logged_failing)
    )
    failures = min(1.0, weights.failing_callee * callee.failing / to_explain)
    delay = _delay(callee, caller, weights)
    slowness = min(1.0, weights.slow_callee * callee.slow / caller.suffering, delay)
    # Everyday noise explains nothing.
    return max(failures, slowness) * min(1.0, callee.suffering / TROUBLE) ** 2


def _delay(callee: Findings, caller: Findings, weights: Weights) -> float:
    """The part of the caller's added delay that the callee's would make.

    One that went from 2 ms to 20 ms does not make its caller wait for seconds, and one that is slow
    only in its tail does not move its caller's median.
    """
    theirs = dict.fromkeys(callee.steady, 0.0)
    theirs |= {shift.metric: shift.value - shift.baseline for shift in callee.of_kind("latency")}
    parts = [
        min(1.0, weights.calls_in_a_row * theirs[shift.metric] / (shift.value - shift.baseline))
        for shift in caller.of_kind("latency")
        if shift.metric in theirs and not signals.is_wait(shift)
    ]
    return fmean(parts or [1.0])


def _is_bottleneck(service: str, cases: Candidates, graph: CallGraph, weights: Weights) -> float:
    """A database may say nothing of its requests but that it is full, while its callers shout."""
    findings = cases[service].findings
    if findings.weight(*signals.RESOURCES) < TROUBLE:
        return 0.0
    troubled = sum(cases[s].findings.suffering >= TROUBLE for s in graph.callers[service])
    is_unmeasured = not findings.measures("latency")
    signs = findings.is_nearly_full + is_unmeasured + (troubled > 1)
    return weights.saturated if signs > 1 and (findings.is_nearly_full or is_unmeasured) else 0.0


def _by_waiting(service: str, cases: Candidates, graph: CallGraph, weights: Weights) -> None:
    """Time that is lost between a caller and a sound callee is lost on the way to one of them."""
    case = cases[service]
    if case.findings.waiting < TROUBLE / 2 or case.is_mostly_explained or case.findings.strain >= 1:
        return
    for callee in graph.callees[service]:
        callers = [cases[s].findings for s in graph.callers[callee] if cases[s].findings.checked]
        if callers and cases[callee].findings.checked:
            waiting = fmean(caller.waiting >= TROUBLE / 2 for caller in callers)
            case.explain(callee, weights.on_the_way * waiting**2)
            cases[callee].awaited_by.append(service)


def _by_relay(
    service: str, cases: Candidates, graph: CallGraph, names: ServiceNames, weights: Weights
) -> None:
    """Failures passed on from an unnamed source come from whatever is unwell further down."""
    case = cases[service]
    if not case.findings.only_relays:
        return
    if case.is_mostly_explained:
        _by_the_link_between(service, cases, graph)
        return
    below = {
        callee: cases[callee].findings.suffering + cases[callee].hint
        for callee in graph.downstream(service, lambda _: True)
    }
    if callee := names.last_in_path(case.findings.complaints[0].text, graph.callees[service]):
        below[callee] += weights.on_the_path
    worst = max(below.values(), default=0.0)
    for callee, signs in below.items():
        if signs >= max(TROUBLE / 2, worst / 2):
            case.explain(callee, (signs / worst) ** 2)


def _by_the_link_between(service: str, cases: Candidates, graph: CallGraph) -> None:
    """A service that is blamed from afar is out of reach if the one on the way to it is gone."""
    explained_by = cases[service].explained_by
    for far in explained_by.keys() - graph.callees[service]:
        between = sorted(graph.callees[service] & graph.callers[far])
        gone = [s for s in between if cases[s].findings.down or cases[s].hint >= TROUBLE]
        if gone and cases[far].findings.suffering < TROUBLE:
            cases[service].explain(gone[0], explained_by.pop(far))


def _find_echoes(service: str, cases: Candidates, graph: CallGraph, weights: Weights) -> None:
    """A caller on a bad link makes its callees look slow too, but later and by far less."""
    findings = cases[service].findings
    if findings.slow < max(TROUBLE, findings.failing) or findings.is_nearly_full:
        return
    for caller in sorted(graph.callers[service]):
        theirs = cases[caller].findings
        is_greater = (
            theirs.slow >= findings.slow / 2 and _delay(findings, theirs, weights) < weights.mostly
        )
        if (
            is_greater
            and cases[caller].explained < weights.mostly
            and not _began_later(theirs, findings)
        ):
            cases[service].echo_of = caller
