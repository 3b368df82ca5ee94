"""Ranks services by how likely each is the cause of the trouble rather than its victim.

A service's errors and slowness count against it, unless a service that it calls explains them.
They then count against that one.
"""

from collections.abc import Collection, Mapping, Sequence

from agent.analysis.digests import Observation
from agent.analysis.ranking import (
    changes,
    confidence,
    error_attribution,
    past_cases,
    propagation,
    runtime,
    scores,
)
from agent.analysis.ranking.absence import absences
from agent.analysis.ranking.call_graph import CallGraph
from agent.analysis.ranking.candidate import Candidate, Candidates
from agent.analysis.ranking.findings import TROUBLE, Findings, examine
from agent.analysis.ranking.fingerprint import fingerprint_of
from agent.analysis.ranking.hypotheses import hypothesis
from agent.analysis.ranking.incident import Incident, size_up
from agent.analysis.ranking.reasons import explaining
from agent.analysis.ranking.reasons.scene import Placement, RankingScene
from agent.analysis.ranking.suspects import Ranking, Suspect
from agent.analysis.similarity.precedents import Precedent
from agent.analysis.weights import WEIGHTS, Weights

MAX_SUSPECTS = 10
_NOWHERE = Placement()


def rank(
    observations: Mapping[str, Observation],
    calls: Sequence[tuple[str, str]],
    *,
    alerted: bool = False,
    focus: Collection[str] = (),
    now: float | None = None,
    report: str = "",
    past: Sequence[Precedent] = (),
    layout: Placement = _NOWHERE,
    weights: Weights = WEIGHTS,
) -> Ranking:
    """`calls` holds (caller, callee) pairs; a service in them may have no observation.

    `alerted` says that an incident is known, so that finding nothing does not mean healthy.
    `focus` holds the services that were asked about, and `report` the words of the question.
    `now` is a time at which the trouble is going on; by default, that of the latest evidence.
    """
    now = now or _latest_of(observations)
    everything, observations = observations, _services_in(observations)
    called = (callee for _, callee in _all_calls(observations, calls))
    needed = {*_asked_about(observations, focus), *called}
    parked = [
        service
        for service, seen in observations.items()
        if service not in needed and runtime.is_parked(seen, now)
    ]
    active = {service: seen for service, seen in observations.items() if service not in parked}
    cases, graph = build_cases(
        everything, calls, focus=focus, now=now, report=report, layout=layout, weights=weights
    )
    is_named = any(case.is_named for case in cases.values())
    if not (alerted or is_named) and _is_healthy(active, weights):
        return Ranking(status="healthy", suspects=[], parked=parked)
    by_evidence = next(iter(in_order(cases, graph, at_least=0)), None)
    past_cases.weigh(cases, past, weights)
    ranked = in_order(cases, graph, at_least=3 if alerted else 0)
    points = [cases[service].score for service in ranked]
    suspects = [hypothesis(service, cases, graph, observations) for service in ranked]
    is_clear = _is_clear([cases[service] for service in ranked], weights)
    is_carried = not ranked or _is_carried(suspects[0], cases)
    most = weights.most_chance if is_clear else weights.clear_chance - 0.01
    chances = confidence.chances(points, weights, most if is_carried else weights.even_chance)
    troubled = [service for service in cases if cases[service].findings.suffering >= TROUBLE]
    return Ranking(
        status="diagnosed" if is_clear and chances[0] >= weights.clear_chance else "inconclusive",
        suspects=[
            suspect.model_copy(update={"confidence": round(chance, 2)})
            for suspect, chance in zip(suspects, chances, strict=True)
        ],
        fingerprint=fingerprint_of(cases, observations, weights),
        notes=list(past_cases.notes(cases, ranked[0], by_evidence)) if ranked else [],
        troubled=sorted(troubled, key=lambda service: -cases[service].findings.suffering),
        parked=parked,
    )


def build_cases(
    observations: Mapping[str, Observation],
    calls: Sequence[tuple[str, str]],
    *,
    focus: Collection[str] = (),
    now: float | None = None,
    report: str = "",
    layout: Placement = _NOWHERE,
    weights: Weights = WEIGHTS,
) -> tuple[Candidates, CallGraph]:
    """The scored case against every service, and against whatever else their errors blame."""
    nodes = {name: seen for name, seen in observations.items() if seen.is_of_a_node}
    observations = _services_in(observations)
    calls = _all_calls(observations, calls)
    graph = CallGraph(calls)
    now = now or _latest_of(observations)
    incident = size_up(observations.values(), now, report, weights)
    services = sorted({*observations, *(service for call in calls for service in call)})
    cases = {service: Candidate(Findings(weights)) for service in services}
    for service, seen in observations.items():
        cases[service] = Candidate(
            examine(seen, incident), is_observed=bool(seen.logs or seen.metrics)
        )
    for service, absence in absences(observations, incident.last_heard, weights).items():
        cases[service].absence = absence
    for service in services:
        scores.weigh_absence(service, cases, graph, weights)

    accused = error_attribution.gather(cases, graph, weights)
    asked = _asked_about(observations, focus)
    for service, seen in observations.items():
        if seen.status and cases[service].findings.down and service not in asked:
            changes.discount_if_unfelt(service, seen.status, cases, graph, accused, now)
    error_attribution.hear(accused, cases, graph, weights)
    propagation.explain(cases, graph, weights)
    for service in services:
        changes.blame_change(service, cases, now, weights)
    explaining.explain(
        RankingScene(cases, graph, observations, nodes, layout, asked, report, now, weights)
    )
    scores.score(cases, graph, weights)
    return cases, graph


def in_order(cases: Candidates, graph: CallGraph, at_least: int) -> list[str]:
    """The suspects. With nothing against any, those that the most depend on come first."""
    ordered = sorted(cases, key=lambda s: (-cases[s].score, -len(graph.callers[s]), s))
    return [
        s for place, s in enumerate(ordered[:MAX_SUSPECTS]) if cases[s].score or place < at_least
    ]


def _services_in(observations: Mapping[str, Observation]) -> dict[str, Observation]:
    return {name: seen for name, seen in observations.items() if not seen.is_of_a_node}


def _all_calls(
    observations: Mapping[str, Observation], calls: Sequence[tuple[str, str]]
) -> list[tuple[str, str]]:
    return [*calls, *(call for seen in observations.values() for call in seen.calls)]


def _asked_about(observations: Mapping[str, Observation], focus: Collection[str]) -> set[str]:
    return set(observations) if len(observations) == 1 else set(focus)


def _latest_of(observations: Mapping[str, Observation]) -> float:
    return max(map(_latest_time, observations.values()), default=0.0)


def _latest_time(seen: Observation) -> float:
    times = [seen.logs and seen.logs.last, seen.metrics and seen.metrics.last_sample]
    times += [rollout.at for rollout in seen.rollouts or []]
    times += [problem.since for problem in seen.status.problems] if seen.status else []
    return max((time for time in times if isinstance(time, float)), default=0.0)


def _is_healthy(observations: Mapping[str, Observation], weights: Weights) -> bool:
    """Every shift counts in full here: one that is beside the point is still no health."""
    latest = _latest_of(observations)
    heard = max((seen.logs.last or 0 for seen in observations.values() if seen.logs), default=0)
    everything = [examine(seen, Incident(latest, heard, weights)) for seen in observations.values()]
    return any(findings.checked for findings in everything) and not any(
        findings.suffering >= TROUBLE or findings.doubt for findings in everything
    )


def _is_clear(ranked: list[Candidate], weights: Weights) -> bool:
    if not any(case.findings.suffering >= 2 * TROUBLE or case.is_named for case in ranked):
        return False
    first, runner_up = ranked[0], ranked[1].score if len(ranked) > 1 else 0.0
    # Where it stands in the call graph is a reason to look, and none to be sure.
    has_evidence = first.own_signs >= TROUBLE or bool(first.blamed_by)
    is_ahead = first.score >= max(weights.clear_score, weights.clear_lead * runner_up)
    is_its_own = bool(first.rollout) or not first.findings.only_relays
    has_case = first.is_named or (has_evidence and is_its_own)
    return is_ahead and has_case and not first.is_refuted


def _is_carried(first: Suspect, cases: Candidates) -> bool:
    if cases[first.service].is_named:
        return True
    # Releases change a request's steps all the time, so it takes somebody who suffers by it.
    is_unfelt = cases[first.service].findings.suffering < TROUBLE and not first.victims
    if first.origin and is_unfelt:
        return False
    is_borne_out = any(cases[s].findings.shows_trouble for s in (first.service, *first.victims))
    if first.origin and first.origin.is_tentative and not is_borne_out:
        return False
    return first.cause != "drained" and not error_attribution.is_hearsay(first.service, cases)
