"""Asks each finder of reasons in turn. What an earlier one has accounted for stays so."""

from agent.analysis.ranking.findings import TROUBLE
from agent.analysis.ranking.reasons import (
    clients,
    consumers,
    edited,
    instances,
    logged,
    measured,
    places,
    platform,
)
from agent.analysis.ranking.reasons.scene import JUST_RELEASED_SECONDS, RankingScene
from agent.analysis.ranking.runtime import change_before


def explain(scene: RankingScene) -> None:
    places.explain(scene)
    logged.explain(scene)
    measured.explain_limits(scene)
    measured.explain(scene)
    clients.explain(scene)
    edited.explain_traffic(scene)
    instances.explain(scene)
    _clear_innocent_releases(scene)
    edited.explain_settings(scene)
    platform.explain(scene)
    _gather_bystanders(scene)
    measured.explain_the_rest(scene)
    consumers.explain(scene)
    _blame_late_found_releases(scene)


def _clear_innocent_releases(scene: RankingScene) -> None:
    """No release makes a certificate expire."""
    for case in scene.cases.values():
        if case.why and not case.why.by_change and not case.where:
            case.rollout = case.change = None


def _blame_late_found_releases(scene: RankingScene) -> None:
    """A cause that suffers nothing itself is dated by its victims."""
    for name, case in scene.cases.items():
        if case.why and case.why.by_change and not (case.victim_of or case.rollout or case.edit):
            felt = (
                other.findings.onset for other in scene.cases.values() if other.victim_of == name
            )
            if onset := case.findings.onset or min(filter(None, felt), default=None):
                case.rollout = change_before(case.findings.rollouts, onset, JUST_RELEASED_SECONDS)


def _gather_bystanders(scene: RankingScene) -> None:
    """Whatever began with a known fault, and shows none of its own, is its victim. If it does not
    call the one at fault, that must be the only known fault."""
    cases = scene.cases
    named = [name for name, case in cases.items() if case.is_named]
    for place in named:
        felt = [s for s in cases if scene.origin(s) == place]
        onset = min(filter(None, (cases[s].findings.onset for s in felt)), default=None)
        above = {caller for each in felt for caller in scene.graph.upstream(each)}
        for service in scene.sufferers:
            case, findings = cases[service], cases[service].findings
            if case.is_named or case.rollout or findings.down or findings.strain >= 1:
                continue
            others = [callee for callee in case.chief_callees if callee not in felt]
            is_timely = onset and findings.onset and scene.began_with(service, onset)
            if not is_timely or any(map(scene.suffers, others)):
                continue
            own = [c for c in findings.complaints if c.weight >= TROUBLE and not c.is_outcome]
            only_calls_fail = all(c.tells_of("call_failed", "relayed", "exhausted") for c in own)
            if only_calls_fail if service in above else not (own or named[1:]):
                scene.settle(place, [service])
        # What they call next bears the load that it sheds, as a database does a cache's.
        beside = {callee for each in felt if each != place for callee in scene.graph.callees[each]}
        for service in sorted(beside) if not named[1:] else ():
            case, traffic = cases[service], cases[service].findings.traffic
            has_more_to_do = (
                traffic and traffic.value > traffic.baseline and not scene.suffers(service)
            )
            if has_more_to_do and not case.findings.problem and scene.began_with(service, onset):
                scene.settle(place, [service])
