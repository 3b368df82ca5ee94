"""Digests made by hand, and their ranking."""

from agent.analysis.digests import LogDigest, LogPattern, MetricDigest, MetricShift, Observation
from agent.analysis.metrics.signals import kind_of
from agent.analysis.ranking.ranker import rank
from agent.analysis.runtime_state import Problem, ServiceStatus
from agent.sources.kubernetes.checking import declared_checks
from memory.phrases import verbatim

NOW = 10_000
ONSET = NOW - 100
USUAL = {"rps": 20, "error_rate": 0, "latency_ms": 20}
FAILING = {"error_rate": (0, 0.6), "latency_ms": (20, 1000)}


def metrics(steady=USUAL, onset=ONSET, **moved):
    shifts = [
        MetricShift(metric=name, kind=kind_of(name), baseline=old, value=new, onset=onset, score=30)
        for name, (old, new) in moved.items()
    ]
    level = {name: value for name, value in steady.items() if name not in moved}
    return MetricDigest(series=5, last_sample=NOW, shifts=shifts, steady=level, step=5)


def line(text, count=60, level="error", trend="new", first=ONSET, last=NOW):
    return LogPattern(
        template=text, example=text, count=count, level=level, trend=trend, first=first, last=last
    )


def log(*patterns, served=400, first=NOW - 3000):
    if served:
        patterns += (line("served", served, "info", "steady", first),)
    entries = sum(pattern.count for pattern in patterns)
    return LogDigest(
        lines=entries,
        entries=entries,
        errors=sum(pattern.count for pattern in patterns if pattern.level == "error"),
        first=min(pattern.first for pattern in patterns),
        last=max(pattern.last for pattern in patterns),
        patterns=list(patterns),
    )


def ranking(calls, report="", **seen):
    """`calls` reads "a>b b>c", and each service is given as its digests."""
    fields = {MetricDigest: "metrics", LogDigest: "logs", ServiceStatus: "status"}
    observations = {
        name: Observation(**{fields[type(part)]: part for part in parts})
        for name, parts in seen.items()
    }
    edges = [tuple(call.split(">")) for call in calls.split()]
    return rank(observations, edges, now=NOW, report=report, alerted=True)


def verdict(calls, **seen):
    result = ranking(calls, **seen)
    return result.status, result.suspects[0].service, result.suspects[0].cause


def keys(phrases):
    return [phrase.key.removeprefix("hypothesis.") for phrase in phrases]


def problem(kind, detail="why", **more):
    """With what the check of that name says of its kind."""
    traits = {
        trait: any(getattr(each, trait) for each in declared_checks() if each.kind == kind)
        for trait in ("is_symptom", "misdirects_calls")
    }
    return Problem(kind=kind, detail=verbatim(detail), **traits, **more)
