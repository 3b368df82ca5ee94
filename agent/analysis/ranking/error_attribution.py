"""Who each service's errors blame, and how far to believe them."""

from collections import defaultdict

from agent.analysis.digests import LogPattern
from agent.analysis.logs.requests import REQUEST
from agent.analysis.metrics.signals import SYMPTOMS
from agent.analysis.ranking import causes, dependencies
from agent.analysis.ranking.call_graph import CallGraph
from agent.analysis.ranking.candidate import Candidate, Candidates
from agent.analysis.ranking.findings import TROUBLE, Findings
from agent.analysis.ranking.log_errors import Complaint
from agent.analysis.ranking.service_names import ServiceNames
from agent.analysis.vocabulary import WORDS
from agent.analysis.weights import Weights

_MOST_COMPLAINTS = 10
_MOST_OUTSIDERS = 5

# By accuser and accused: the weight of the weightiest complaint.
Accusations = dict[str, dict[str, float]]


def gather(cases: Candidates, graph: CallGraph, weights: Weights) -> Accusations:
    """Whatever is accused and was unknown gets a case, and a place in the graph."""
    names = ServiceNames(cases)
    accusations: Accusations = {}
    for service in list(cases):
        charges: defaultdict[str, float] = defaultdict(float)
        for complaint in cases[service].findings.complaints[:_MOST_COMPLAINTS]:
            beliefs = _accused(complaint, service, cases, graph, names, weights)
            for accused, belief in beliefs.items():
                charges[accused] = max(charges[accused], complaint.weight * belief)
        # An access log names the client of a failed request, which is no accusation.
        clients = graph.callers[service] - graph.callees[service]
        accusations[service] = {s: w for s, w in charges.items() if w and s not in clients}
    _admit_outsiders(accusations, cases, graph, weights)
    return accusations


def hear(accusations: Accusations, cases: Candidates, graph: CallGraph, weights: Weights) -> None:
    for accuser, charges in accusations.items():
        case = cases[accuser]
        for accused, weight in charges.items():
            least = weights.witness * weight
            witnesses = {s for s, theirs in accusations.items() if theirs.get(accused, 0) >= least}
            share = weight / max(TROUBLE, _chief_cause(case, weights), *charges.values())
            share *= _belief(case, accused, witnesses, cases, graph, weights)
            case.explain(accused, share)
            if weight >= TROUBLE / 2:
                cases[accused].blamed_by.append(accuser)


def is_hearsay(service: str, cases: Candidates) -> bool:
    """Only one caller's errors speak against it, and a measurement speaks against those. The fault
    is then as likely in that caller, or on the way."""
    case = cases[service]
    if len(case.blamed_by) != 1 or case.own_signs >= TROUBLE:
        return False
    caller = cases[case.blamed_by[0]].findings
    # Waiting for a slow callee would have slowed the caller.
    never_waited = caller.measures("latency") and max(caller.slow, caller.waiting) < TROUBLE
    chief = next((each for each in caller.complaints if not each.is_outcome), None)
    timed_out = chief is not None and chief.tells_of("timed_out")
    return case.findings.answers_as_ever or (never_waited and timed_out)


def _accused(
    complaint: Complaint,
    author: str,
    cases: Candidates,
    graph: CallGraph,
    names: ServiceNames,
    weights: Weights,
) -> dict[str, float]:
    text = complaint.text
    # "Pool exhausted calling X" is about the caller's own pool.
    if complaint.tells_of("exhausted", "own_mistake"):
        return {}
    if request := REQUEST.match(complaint.pattern.template):
        backend = names.behind(request[1], graph.downstream(author, lambda _: True))
        if backend and not names.named(text) - {author, backend}:
            return {backend: weights.route}
        return dict.fromkeys(names.named(text) - {author}, 1.0)
    is_unreachable = complaint.tells_of("call_failed", "bad_status")
    host = dependencies.host_in(text) if is_unreachable else None
    # Beside a host, a word that happens to be a callee's stem names nobody.
    blamed = names.blamed(text, author, ())
    if not (blamed or host):
        blamed = names.blamed(complaint.pattern.template, author, graph.callees[author])
    if blamed or not is_unreachable:
        return dict.fromkeys(blamed, 1.0)
    dependency = _dependency(text, host, author, cases, graph, names)
    if dependency is None or dependency == author:
        return {}
    if dependency not in cases and _is_internal(dependency) and complaint.tells_of("no_such_name"):
        # A name that nothing here has, and that does not resolve, is the caller's mistake.
        return {dependency: weights.dependency * weights.denied / 2}
    return {dependency: weights.dependency}


def other_end(
    pattern: LogPattern, author: str, cases: Candidates, graph: CallGraph, names: ServiceNames
) -> str | None:
    """Whom the call that an error tells of went to, whoever is at fault."""
    text = pattern.example
    host = dependencies.host_in(text)
    callees = graph.callees[author]
    # A user or a table is often named after a service, so a callee is the likelier.
    named = names.blamed(text, author, () if host else callees)
    named.sort(key=lambda each: each not in callees)
    dependency = _dependency(text, host, author, cases, graph, names)
    return next(
        (x for x in (*named[:1], dependency) if x in callees), dependency or next(iter(named), None)
    )


def _is_internal(host: str) -> bool:
    return bool(WORDS.hosts.internal.search(host))


def _dependency(
    text: str,
    host: str | None,
    author: str,
    cases: Candidates,
    graph: CallGraph,
    names: ServiceNames,
) -> str | None:
    """A known service if one fits; else the host; else the kind of thing that it is."""
    callees = graph.callees[author]
    if host and author in names.named(host):
        return None
    if host and _is_internal(host) and (known := names.blamed(host.split(".")[0], author, callees)):
        return known[0]
    technology = dependencies.technology_in(text)
    if not (host or technology) and (vendor := dependencies.vendor_in(text)):
        hosts = (name for name in sorted(callees) if vendor in name)
        return next(hosts, vendor.capitalize())
    if technology is None or dependencies.runs(author, technology):
        return host
    if fitting := sorted(s for s in callees if dependencies.runs(s, technology)):
        return max(fitting, key=lambda s: cases[s].findings.suffering)
    if host:
        return host
    # Lists of dependencies often leave out the database that everything uses.
    shared = [s for s in cases if dependencies.runs(s, technology) and not graph.callers[s]]
    return max(shared, key=lambda s: _signs_of_use(cases[s]), default=technology.name)


def _signs_of_use(case: Candidate) -> tuple[float, bool]:
    return case.findings.suffering, case.findings.checked or case.absence is not None


def _admit_outsiders(
    accusations: Accusations, cases: Candidates, graph: CallGraph, weights: Weights
) -> None:
    totals: defaultdict[str, float] = defaultdict(float)
    for charges in accusations.values():
        for accused in charges.keys() - cases.keys():
            totals[accused] += charges[accused]
    for name in sorted(totals, key=lambda name: (-totals[name], name))[:_MOST_OUTSIDERS]:
        cases[name] = Candidate(Findings(weights), is_outsider=True)
    for accuser, charges in accusations.items():
        accusations[accuser] = {name: charges[name] for name in charges if name in cases}
        for accused, weight in accusations[accuser].items():
            if weight >= TROUBLE / 2 and cases[accused].is_outsider:
                graph.add(accuser, accused)


def _chief_cause(case: Candidate, weights: Weights) -> float:
    """The weight of what there is to explain. A failure is often logged twice: with its cause, and
    as the request or the start that it spoilt."""
    causal = (
        complaint.weight * (weights.pool_errors if complaint.tells_of("exhausted") else 1.0)
        for complaint in case.findings.complaints[:_MOST_COMPLAINTS]
        if not complaint.is_outcome
    )
    enough = weights.of_last_word if case.findings.has_crashed else weights.of_chief_error
    return enough * max(causal, default=0.0)


def _belief(
    case: Candidate,
    accused: str,
    witnesses: set[str],
    cases: Candidates,
    graph: CallGraph,
    weights: Weights,
) -> float:
    theirs = cases[accused].findings
    if theirs.suffering >= TROUBLE or theirs.is_nearly_full:
        return 1.0
    if theirs.checked and causes.logged(case.findings, "exhausted"):
        return weights.denied / 2
    is_gone = cases[accused].hint >= TROUBLE
    if case.findings.has_crashed and len(witnesses) == 1 and cases[accused].is_observed:
        # One that alone cannot start for want of a live dependency has it wrong itself.
        return 1.0 if is_gone else weights.denied
    # A shared dependency that was broken would trouble its other callers too.
    others = [cases[caller].findings for caller in graph.callers[accused] - witnesses]
    content = sum(other.is_content for other in others)
    is_alone = len(witnesses) == 1 and (content > max(2, weights.content_callers * len(others)))
    return weights.denied if theirs.measures(*SYMPTOMS) or is_alone else 1.0
