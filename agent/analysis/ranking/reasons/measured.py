"""Reasons that metrics and the runtime's limits give, such as a full volume."""

from collections.abc import Iterator
from dataclasses import dataclass

from agent.analysis.digests import Observation
from agent.analysis.metrics.conditions import conditions_in
from agent.analysis.ranking.findings import TROUBLE, Findings
from agent.analysis.ranking.reasons.scene import TOGETHER_SECONDS, RankingScene
from agent.analysis.ranking.runtime import LONG_STANDING
from agent.analysis.ranking.suspects import Reason
from agent.analysis.runtime_state import Problem
from memory.phrases import say


@dataclass(frozen=True)
class Measured:
    reason: Reason
    since: float | None
    is_acute: bool = True
    is_symptom: bool = False
    is_standing: bool = False


def measured_in(name: str, seen: Observation, context: str | None = None) -> Iterator[Measured]:
    """Gravest first."""
    for feature in seen.features:
        if feature.fix:
            yield Measured(
                Reason(kind=feature.name, says=feature.reason, fix=feature.fix), feature.since
            )
    if seen.metrics and not seen.metrics.stale:
        for each in conditions_in(name, seen.metrics, context):
            reason = Reason(
                kind=each.kind,
                says=each.says,
                fix=each.fix,
                by_change=each.by_change,
                by_batch=each.by_batch,
                is_of_a_queue=each.is_of_a_queue,
            )
            yield Measured(reason, each.since, each.is_acute, each.is_symptom, each.is_standing)


def explain_limits(scene: RankingScene) -> None:
    """A limit that the runtime names is a cause only where the service suffers by itself."""
    for service in scene.sufferers:
        case, seen = scene.cases[service], scene.observations.get(service)
        limits = (
            [p for p in seen.status.problems if p.effect == "limit"] if seen and seen.status else []
        )
        # A blocked drain harms the node's upkeep, and no request.
        limits = [p for p in limits if p.kind != "drain_blocked"]
        if case.why:
            limits = [p for p in limits if case.why.kind == "unknown_host" and p.misdirects_calls]
        if case.rollout or scene.is_handed_down(service):
            continue
        for problem in limits[:1]:
            if not _could_come_of(problem, case.findings):
                continue
            what = say(f"problem.{problem.kind}")
            says = say("reason.limit", service=service, what=what, detail=problem.detail)
            case.why = Reason(kind=problem.kind, says=says, fix=problem.fix_for(service))
            scene.settle(service)


def _could_come_of(problem: Problem, findings: Findings) -> bool:
    if problem.misdirects_calls:
        errors = [each for each in findings.complaints if each.weight >= TROUBLE]
        return any(
            each.tells_of("cannot_connect", "no_such_name", "call_failed") for each in errors
        )
    return bool(findings.strain or findings.slow)


def explain(scene: RankingScene) -> None:
    """Those that do harm now, and that are no mere symptom."""
    for service in scene.observations:
        case = scene.cases[service]
        found = (m for m in _news_of(service, scene) if m.is_acute and not m.is_symptom)
        if case.victim_of or not (measured := next(found, None)):
            continue
        callers = [s for s in scene.graph.callers[service] if _follows(s, measured, scene)]
        is_felt = _follows(service, measured, scene) and not scene.is_handed_down(service)
        if not (callers or is_felt) or (
            case.findings.problem and not case.findings.problem.is_symptom
        ):
            continue
        # Connections pile up behind a full disk or a lock, so those come first.
        if case.why is None or case.why.kind == "connection_limit" != measured.reason.kind:
            case.why = measured.reason
        elif case.why.line and case.why.fix.need and case.why.fix.need == measured.reason.fix.need:
            # The same reason, with its figures.
            case.why = case.why.model_copy(update={"says": measured.reason.says})
        open_ = [s for s in callers if not (scene.cases[s].is_named or _is_changed(s, scene))]
        if is_felt or not scene.suffers(service):
            scene.settle(service, [s for s in open_ if not scene.is_handed_down(s)])


def explain_the_rest(scene: RankingScene) -> None:
    """A backlog, or a limit that nobody feels yet, is the answer where there is no better."""
    is_calm = not scene.sufferers
    for service in scene.observations:
        case = scene.cases[service]
        if case.why or case.victim_of or case.findings.problem:
            continue
        is_at_issue = _is_asked_about(service, scene) or case.findings.alerts
        is_felt = scene.suffers(service) and not scene.is_handed_down(service)
        for measured in _news_of(service, scene):
            if (is_calm and is_at_issue) or (is_felt and measured.is_symptom):
                case.why = measured.reason
                case.findings.onset = case.findings.onset or measured.since
                break


def _news_of(service: str, scene: RankingScene) -> Iterator[Measured]:
    """What has always been so explains nothing new, unless something else points to it."""
    case = scene.cases[service]
    is_pointed_to = service in scene.asked or case.findings.alerts or case.why
    found = measured_in(service, scene.observations[service])
    return (each for each in found if is_pointed_to or not each.is_standing)


def _is_asked_about(service: str, scene: RankingScene) -> bool:
    near = [service, *scene.graph.callers[service]]
    return not scene.asked or any(each in scene.asked for each in near)


def _is_changed(service: str, scene: RankingScene) -> bool:
    case = scene.cases[service]
    return bool(case.rollout or case.findings.problem)


def _follows(service: str, measured: Measured, scene: RankingScene) -> bool:
    """It suffers, and has not done so since well before, nor borne it well for hours."""
    onset = scene.cases[service].findings.onset
    if not (scene.suffers(service) and onset and measured.since):
        return scene.suffers(service)
    return -TOGETHER_SECONDS <= onset - measured.since <= LONG_STANDING
