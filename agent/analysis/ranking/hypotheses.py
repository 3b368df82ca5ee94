"""States the case against a service: the kind of fault, and what speaks for and against it."""

from collections.abc import Iterator, Mapping

from agent.analysis.digests import LogPattern, MetricShift, Observation
from agent.analysis.logs.error_kinds import tells_of
from agent.analysis.logs.quoting import telling_first
from agent.analysis.ranking import causes, dependencies, runtime
from agent.analysis.ranking.call_graph import CallGraph
from agent.analysis.ranking.candidate import Candidate, Candidates
from agent.analysis.ranking.changes import onset_of
from agent.analysis.ranking.findings import TROUBLE
from agent.analysis.ranking.leaks import doubts_about_dependencies
from agent.analysis.ranking.load import offered_load
from agent.analysis.ranking.reasons.logged import last_words
from agent.analysis.ranking.suspects import Cause, Suspect, few_names
from memory.phrases import Moment, Phrase, say

MAX_EVIDENCE = 5
# A callee that explains less of its suffering is not mentioned.
_WORTH_SAYING = 0.4
_SHORTAGES = ("open_files", "workers_busy")


def hypothesis(
    service: str,
    cases: Candidates,
    graph: CallGraph,
    observations: Mapping[str, Observation],
) -> Suspect:
    """Its confidence is for the ranking to set."""
    case = cases[service]
    findings = case.findings
    traffic = offered_load(service, cases, graph, observations)
    settled = [name for name, other in cases.items() if other.victim_of == service]
    above = [caller for name in (service, *settled) for caller in graph.upstream(name)]
    affected = dict.fromkeys(s for s in (*settled, *above, *case.blamed_by) if s != service)
    victims = [s for s in affected if cases[s].findings.suffering >= TROUBLE]
    cause = causes.classify(
        findings, traffic, is_victim=_is_victim(service, cases), has_victims=bool(victims)
    )
    if cause == "unclear" and case.blamed_by:
        cause = "blamed"
    doubts = doubts_about_dependencies(service, cases, graph, observations)
    if cause == "exhaustion" and doubts:
        cause = "drained"
    against = [*(doubts if cause == "drained" else []), *_against(service, cases, graph)]
    overloaded = cause == "overload"
    rollout = None if overloaded else case.rollout
    patterns = last_words(findings, observations.get(service)) or _telling_patterns(case, cause)
    return Suspect(
        service=service,
        thing=case.thing,
        is_outside=not (case.thing or service in observations) and dependencies.is_outside(service),
        confidence=0,
        cause="rollout" if rollout else _with_its_reason(cause, service, case),
        onset=onset_of(service, cases)
        or min(filter(None, (cases[s].findings.onset for s in settled)), default=None),
        shifts=_telling_shifts(case, cause),
        patterns=patterns[:MAX_EVIDENCE],
        blamed_by=case.blamed_by,
        victims=victims,
        victim_of=case.victim_of,
        load_factor=causes.load_factor(traffic, findings.weights) if overloaded else None,
        problem=findings.problem,
        rollout=rollout,
        edit=case.edit,
        why=case.why,
        where=case.where,
        origin=findings.origin,
        change=None if rollout else case.change,
        precedent=case.precedent,
        evidence_for=list(_for(service, victims, cases, graph, bool(doubts)))[:MAX_EVIDENCE],
        evidence_against=against[:MAX_EVIDENCE],
        dependency_doubts=doubts[:MAX_EVIDENCE],
    )


def _with_its_reason(cause: Cause, service: str, case: Candidate) -> Cause:
    """A shortage keeps its name, and so its action, unless something else is known to mend it."""
    if case.edit:
        return "edit"
    is_shortage = cause in ("exhaustion", "memory", "overload") and not case.where
    is_the_same = (
        not case.why
        or case.why.kind in _SHORTAGES
        or case.why.fix.need in ("more_memory", "more_cpu")
    )
    # A restart empties no queue, and loses a cache.
    is_the_same = is_the_same and not (case.why and dependencies.is_server(service))
    if not case.is_named or cause == "problem" or (is_shortage and is_the_same):
        return cause
    return "named"


def _is_victim(service: str, cases: Candidates) -> bool:
    """Restarting or scaling will not cure one that blames what nobody has seen to be well."""
    case = cases[service]
    return case.is_mostly_explained or any(
        share >= case.findings.weights.partly
        and service in cases[callee].blamed_by
        and not cases[callee].findings.checked
        for callee, share in case.explained_by.items()
    )


def _telling_shifts(case: Candidate, cause: Cause) -> list[MetricShift]:
    traffic = case.findings.traffic
    shifts = [*case.findings.shifts, *([traffic] if cause == "overload" and traffic else [])]
    telling = causes.TELLING.get(cause, ())
    shifts.sort(key=lambda s: telling.index(s.kind) if s.kind in telling else len(telling))
    return shifts[:MAX_EVIDENCE]


def _telling_patterns(case: Candidate, cause: Cause) -> list[LogPattern]:
    patterns = [c.pattern for c in case.findings.complaints if c.weight >= TROUBLE / 4]
    if kind := causes.LOGGED_AS.get(cause):
        patterns.sort(key=lambda pattern: not tells_of(pattern, kind))
    return telling_first(patterns)


def _for(
    service: str, victims: list[str], cases: Candidates, graph: CallGraph, doubts_callees: bool
) -> Iterator[Phrase]:
    case = cases[service]
    findings = case.findings
    yield from (term.reason for term in case.terms if term.reason and term.value >= 0)
    if case.awaited_by:
        yield say("hypothesis.awaited", services=few_names(case.awaited_by))
    if explained := [s for s in victims if service in cases[s].chief_callees]:
        if unsaid := [s for s in explained if s not in (*case.blamed_by, *case.awaited_by)]:
            yield say("hypothesis.explains", services=few_names(unsaid))
        onsets = [cases[s].findings.onset or 0 for s in explained]
        if findings.onset and findings.onset + max(1.0, findings.step) < min(onsets):
            yield say("hypothesis.first", seconds=round(min(onsets) - findings.onset))
    callees = sorted(graph.callees[service])
    if (
        findings.suffering >= TROUBLE
        and callees
        and not doubts_callees
        and all(cases[s].findings.is_content for s in callees)
    ):
        yield say("hypothesis.callees_well", services=few_names(callees))


def _against(service: str, cases: Candidates, graph: CallGraph) -> Iterator[Phrase]:
    case = cases[service]
    findings = case.findings
    yield from (term.reason for term in case.terms if term.reason and term.value < 0)
    if causing := sorted(s for s, share in case.explained_by.items() if share > _WORTH_SAYING):
        yield say("hypothesis.explained", services=few_names(causing))
    elif findings.only_relays:
        yield say("hypothesis.relays")
    if case.echo_of:
        yield say("hypothesis.echo", service=case.echo_of)
    if case.is_dormant and findings.problem and findings.problem.since:
        yield say("hypothesis.old_problem", at=Moment(at=findings.problem.since))
    if findings.complaints and findings.complaints[0].is_over:
        yield say("hypothesis.over", at=Moment(at=findings.complaints[0].pattern.last or 0))
    signs = findings.shifts or findings.problem or findings.complaints or findings.doubt
    if findings.is_content and not signs:
        yield say("hypothesis.looks_well")
    elif not (findings.checked or findings.suffering or findings.weighed or case.absence):
        yield say("hypothesis.unobserved")
    if content := sorted(s for s in graph.callers[service] if cases[s].findings.is_content):
        yield say("hypothesis.callers_well", services=few_names(content))
    if findings.onset and not case.rollout:
        later = [r for r in findings.rollouts if r.changes and r.at > findings.onset]
        if later and not runtime.change_before(later, findings.onset):
            yield say("hypothesis.changed_later", revision=later[0].revision)
