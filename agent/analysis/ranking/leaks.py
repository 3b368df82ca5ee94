"""Whether a service's trouble is its own, so that a restart can help.

A pool runs empty through a leak, and also when what it connects to is slow, locked or out of reach.
"""

from collections.abc import Iterator, Mapping

from agent.analysis.digests import LogDigest, MetricDigest, Observation
from agent.analysis.logs.error_kinds import tells_of
from agent.analysis.metrics import signals
from agent.analysis.metrics.warning_signs import warning_signs
from agent.analysis.ranking import causes, dependencies
from agent.analysis.ranking.call_graph import CallGraph
from agent.analysis.ranking.candidate import Candidates
from agent.analysis.ranking.findings import TROUBLE, Findings
from agent.analysis.ranking.runtime import CLOCK_SLACK
from agent.analysis.vocabulary import WORDS
from memory.phrases import Phrase, names, say, shorten

# A quieter log, such as one of checkpoints alone, does not show that work gets done.
_LIVELY_LINES_A_MINUTE = 3
_RECURRING = 5
# A statement that waits for a lock stays active, and its transaction grows old.
_STUCK_SECONDS = 30


def doubts_about_dependencies(
    service: str, cases: Candidates, graph: CallGraph, observations: Mapping[str, Observation]
) -> list[Phrase]:
    """Why what it depends on cannot be called well. An empty pool needs them seen to be so."""
    findings = cases[service].findings
    callees = sorted(graph.callees[service])
    doubts = [
        say("dependency.unwell", service=callee)
        for callee in callees
        if cases[callee].findings.down or callee in cases[service].chief_callees
    ]
    if doubts or not (causes.logged(findings, "exhausted") or causes.ran_out(findings)):
        return doubts
    # A host that a stray line names is no dependency.
    callees = [callee for callee in callees if not cases[callee].is_outsider]
    said = " ".join([*(c.text for c in findings.complaints), *(s.metric for s in findings.shifts)])
    technology = dependencies.technology_in(said)
    if technology and not dependencies.runs(service, technology):
        callees = [callee for callee in callees if dependencies.runs(callee, technology)]
        if not callees:
            doubts.append(say("dependency.unknown", service=service))
    own = observations[service].logs if service in observations else None
    is_leak_logged = bool(own and any(tells_of(p, "leak") for p in own.patterns))
    for callee in callees:
        seen = observations.get(callee)
        if line := _new_line(seen.logs if seen else None, findings.onset):
            doubts.append(say("dependency.new_lines", service=callee, line=shorten(line, 160)))
        else:
            doubts += _doubts_about(callee, cases[callee].findings, seen, is_leak_logged)
    return [*doubts, *_failed_calls(findings)]


def _new_line(logs: LogDigest | None, onset: float | None) -> str | None:
    """A lock wait is often logged as mere information. Ordinary lines that have come back after
    an earlier outage look new too, but were there before this one."""
    for pattern in logs.patterns if logs else []:
        if pattern.trend not in ("new", "surging") or pattern.count < _RECURRING:
            continue
        was_there = pattern.first and onset and pattern.first < onset - CLOCK_SLACK
        if not was_there or pattern.level not in ("debug", "info") or tells_of(pattern, "waiting"):
            return pattern.example
    return None


def _doubts_about(
    callee: str, findings: Findings, seen: Observation | None, is_leak_logged: bool
) -> Iterator[Phrase]:
    logs, metrics = (seen.logs, seen.metrics) if seen else (None, None)
    waits = [s for s in (warning_signs(metrics) if metrics else []) if s.kind != "traffic"]
    longest = _longest_transaction(metrics) if metrics else None
    # A leak starves the database of work too, so less work alone does not make it a suspect.
    is_starved = is_leak_logged and longest is not None
    if longest and longest >= _STUCK_SECONDS:
        yield say("dependency.stuck", service=callee, seconds=round(longest))
    elif findings.suffering >= TROUBLE or findings.doubt or waits:
        yield say("dependency.unwell", service=callee)
    elif not (findings.checked and (is_starved or _is_at_work(findings) or _is_lively(logs))):
        yield say("dependency.unseen", services=names([callee]))


def _longest_transaction(metrics: MetricDigest) -> float | None:
    levels = metrics.steady | {shift.metric: shift.value for shift in metrics.shifts}
    ages = [
        signals.in_seconds(name, value) or value
        for name, value in levels.items()
        if WORDS.metrics.longest_transaction.search(signals.words_of(name))
    ]
    return max(ages, default=None)


def _is_at_work(findings: Findings) -> bool:
    """A locked database reports no errors: it takes longer, and gets less done."""
    return findings.measures("latency") or (findings.measures("traffic") and not findings.traffic)


def _is_lively(logs: LogDigest | None) -> bool:
    if not (logs and logs.first and logs.last):
        return False
    return logs.entries >= _LIVELY_LINES_A_MINUTE * max(1.0, (logs.last - logs.first) / 60)


def _failed_calls(findings: Findings) -> Iterator[Phrase]:
    """A leak keeps a pool full of connections, and fails no attempt to make one."""
    for complaint in findings.complaints:
        is_of_the_pool = complaint.tells_of("exhausted") or complaint.is_outcome
        is_cut_off = not is_of_the_pool and complaint.tells_of("cannot_connect")
        if complaint.weight >= TROUBLE and (is_cut_off or complaint.tells_of("empty_or_locked")):
            yield say("dependency.cut_off", line=shorten(complaint.pattern.example, 160))
            return
