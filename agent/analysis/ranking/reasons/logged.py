"""Reasons that a log line gives: one of the usual failures, and whose it is."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from agent.analysis.digests import LogPattern, Observation
from agent.analysis.fixes import Fix
from agent.analysis.logs.failures import Told, failure_in
from agent.analysis.logs.levels import ERROR_LEVELS
from agent.analysis.logs.quoting import telling_first
from agent.analysis.logs.requests import REQUEST
from agent.analysis.ranking import dependencies, error_attribution
from agent.analysis.ranking.findings import TROUBLE, Findings
from agent.analysis.ranking.reasons.scene import RankingScene
from agent.analysis.ranking.service_names import ServiceNames
from agent.analysis.ranking.suspects import Reason
from agent.analysis.vocabulary import WORDS
from memory.phrases import Parameter, say

_DNS = "DNS"
_LAST_WORDS_SECONDS = 60


@dataclass(frozen=True)
class _Testimony:
    witness: str
    pattern: LogPattern
    told: Told


def explain(scene: RankingScene) -> None:
    heard = {s: said for s in scene.sufferers if (said := _testimony(s, scene))}
    by_kind: defaultdict[str, list[_Testimony]] = defaultdict(list)
    for said in heard.values():
        by_kind[said.told.failure.kind].append(said)
    names = ServiceNames(scene.cases)
    for alike in by_kind.values():
        witnesses = [each.witness for each in alike]
        for said in alike:
            _hear(said, witnesses, heard, names, scene)
        _join(alike, scene)


def last_words(findings: Findings, seen: Observation | None) -> list[LogPattern]:
    """Of instances that keep failing, the likeliest to tell why first. They say the same each time,
    so that it never looks new."""
    problem = findings.problem
    if not (problem and problem.is_symptom and seen and seen.logs):
        return []
    failed = set(problem.instances)
    lines = [p for p in seen.logs.patterns if p.count and p.level != "debug"]
    errors = [p for p in lines if p.level in ERROR_LEVELS]
    # What the sound instances log too has killed nobody.
    errors = [p for p in errors if p.by_instance.keys() <= failed] or errors
    end = max((p.last or 0 for p in errors), default=0)
    errors = [p for p in errors if end - (p.last or 0) <= _LAST_WORDS_SECONDS]
    errors.sort(key=lambda p: (not failure_in(p), p.level != "critical", -(p.last or 0)))
    return telling_first([*errors, *(p for p in lines if not errors and failure_in(p))])


def _testimony(service: str, scene: RankingScene) -> _Testimony | None:
    findings = scene.cases[service].findings
    if findings.problem and not findings.problem.is_symptom:
        return None
    causal = [c for c in findings.complaints if not (c.is_outcome or c.is_over)]
    least = max([2 * TROUBLE, *(scene.weights.telling_error * c.weight for c in causal[:1])])
    patterns = last_words(findings, scene.observations.get(service))[:1] or [
        c.pattern for c in causal if c.weight >= least
    ]
    said = [_Testimony(service, p, told) for p in patterns if (told := failure_in(p))]
    # One that names the session or the variable makes the better fix.
    alike = [each for each in said if each.told.failure is said[0].told.failure]
    return max(alike, key=lambda each: bool(each.told.value), default=None)


def _hear(
    said: _Testimony,
    witnesses: list[str],
    heard: Mapping[str, _Testimony],
    names: ServiceNames,
    scene: RankingScene,
) -> None:
    witness, failure = said.witness, said.told.failure
    is_server = dependencies.is_server(witness)
    echoed = [each for each in scene.graph.downstream(witness, lambda _: True) if each in witnesses]
    if failure.is_of_a_call:
        # A database that logs the same is only turning it away.
        echoed = [each for each in echoed if not dependencies.is_server(each)]
        if is_server:
            return
    if echoed and failure.lies_with != "dns":
        scene.settle(echoed[-1] if scene.cases[echoed[-1]].is_named else echoed[0], [witness])
        return
    peer = None if is_server else _peer(said, witnesses, names, scene)
    if peer and peer not in witnesses and _knows_better(peer, said, heard, scene):
        scene.settle(peer, [witness])
        return
    place = peer if peer and failure.lies_with != "own" else witness
    if failure.lies_with == "dns" and not (witnesses[1:] or _is_unwell(place, scene)):
        place = witness
    if place == witness and _is_anothers(said, peer, scene):
        return
    case = scene.admit(place)
    if not (case.why or _has_own_fault(place, scene)):
        deeper = _own_word(place, scene) if failure.by_load and place != witness else None
        case.why = (
            _reason(deeper, place, None, True, scene)
            if deeper
            else _reason(said, place, peer, is_server, scene)
        )
    if case.victim_of or (place != witness and _has_own_fault(witness, scene)):
        return
    if place == witness or not scene.is_handed_down(place):
        scene.settle(place, [witness])
    else:
        scene.cases[witness].explain(place, 1.0)
    if place != witness and witness not in case.blamed_by:
        case.blamed_by.append(witness)


def _own_word(server: str, scene: RankingScene) -> _Testimony | None:
    """A server says only once that its disk is full, and its clients shout of what follows."""
    said = (
        _Testimony(server, c.pattern, c.told)
        for c in scene.cases[server].findings.complaints
        if c.told and c.pattern.trend == "new"
    )
    return next((each for each in said if each.told.failure.lies_with == "store"), None)


def _knows_better(
    peer: str, said: _Testimony, heard: Mapping[str, _Testimony], scene: RankingScene
) -> bool:
    """The one that turned the call away has a fault that accounts for that."""
    if peer in heard:
        return not heard[peer].told.failure.is_of_a_call
    return (
        said.told.failure.is_of_a_call and peer in scene.cases and bool(scene.cases[peer].victim_of)
    )


def _is_unwell(service: str, scene: RankingScene) -> bool:
    return service in scene.cases and scene.suffers(service)


def _is_anothers(said: _Testimony, peer: str | None, scene: RankingScene) -> bool:
    """It follows from what a callee does, or only passes on what one has answered."""
    cases, case = scene.cases, scene.cases[said.witness]
    if REQUEST.match(said.pattern.template) or (peer in cases and cases[peer].findings.down):
        return True
    if said.told.failure.is_symptom:
        return any(not cases[callee].is_outsider for callee in case.chief_callees)
    return "rpc error" in said.told.line and scene.is_handed_down(said.witness)


def _has_own_fault(service: str, scene: RankingScene) -> bool:
    problem = scene.cases[service].findings.problem
    return bool(problem and not problem.is_symptom)


def _peer(
    said: _Testimony, witnesses: list[str], names: ServiceNames, scene: RankingScene
) -> str | None:
    """The other end of the call that failed."""
    cases, witness, failure = scene.cases, said.witness, said.told.failure
    if failure.lies_with == "dns":
        resolvers = [name for name in cases if WORDS.hosts.resolvers.search(name)]
        return max(resolvers, key=lambda name: cases[name].findings.suffering, default=_DNS)
    if request := REQUEST.match(said.pattern.template):
        return names.behind(request[1], scene.graph.downstream(witness, lambda _: True))
    if failure.lies_with == "store" and not dependencies.technology_in(said.pattern.example):
        return None
    if named := error_attribution.other_end(said.pattern, witness, cases, scene.graph, names):
        return named
    # A call that fails before it is made never reaches the callee.
    callees = sorted(scene.graph.callees[witness]) if failure.lies_with == "peer" else []
    starved = [callee for callee in callees if cases[callee].findings.has_lost_traffic]
    # What servers log at any level is a database's or a broker's failure.
    servers = [callee for callee in callees if failure.any_level and dependencies.is_server(callee)]
    troubled = list(filter(scene.suffers, callees))
    return next((each[0] for each in (servers, starved, troubled) if len(each) == 1), None)


def _reason(
    said: _Testimony, place: str, peer: str | None, is_server: bool, scene: RankingScene
) -> Reason:
    failure, value = said.told.failure, said.told.value
    unknown = say("reason.peer.unknown", service=said.witness)
    is_elsewhere = failure.lies_with in ("peer", "dns") and not is_server
    params: dict[str, Parameter] = {
        "service": said.witness,
        "place": (peer or unknown) if is_elsewhere else place,
        "peer": peer or say("reason.peer.called"),
    }
    advice = say(f"failure.{failure.kind}.fix", **params)
    command, at = "", scene.layout.addresses.get(place)
    if value:
        advice = say(f"failure.{failure.kind}.fix_with", **params, value=value)
    if at and failure.is_edited:
        command = at.kubectl("edit", at.workload)
    return Reason(
        kind=failure.kind,
        says=say(f"failure.{failure.kind}.says", **params),
        fix=Fix(advice=advice, command=command, need=failure.need),
        line=said.pattern,
        witness=said.witness,
        by_change=failure.by_change,
        by_load=failure.by_load,
        by_batch=failure.by_batch,
        is_cleared_by_restart=failure.is_cleared_by_restart,
    )


def _join(alike: list[_Testimony], scene: RankingScene) -> None:
    """Services that began to fail in one way at one time have one cause. Where each may have
    brought it on itself, the very line must be the same."""
    own = [each for each in alike if scene.cases[each.witness].is_named]
    own.sort(key=lambda each: each.witness not in scene.asked)
    for first in own[:1]:
        onset = scene.cases[first.witness].findings.onset
        same = (
            each.witness
            for each in own[1:]
            if not each.told.failure.by_change or each.pattern.template == first.pattern.template
        )
        scene.settle(first.witness, [each for each in same if scene.began_with(each, onset)])
