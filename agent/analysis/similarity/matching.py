"""Compares the present incident with a shortlist of past cases."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from agent.analysis.similarity.fingerprints import Fingerprint, heaviest, parts_of, read_written
from agent.analysis.similarity.likeness import FingerprintReader, cosine
from agent.analysis.similarity.precedents import Precedent
from agent.analysis.weights import WEIGHTS, Weights
from memory.cases.record import Case

_LEAST_SHOWN = 0.05


@dataclass(frozen=True)
class CaseComparison:
    case: Case
    likeness: float
    # The features that both show, most telling first.
    shared: list[str]
    # By service: the share of its present signs that it showed then too.
    showed: dict[str, float]


def compare(
    present: Fingerprint,
    cases: Sequence[Case],
    reader: FingerprintReader,
    weights: Weights = WEIGHTS,
) -> list[CaseComparison]:
    pasts = [_fingerprint(case, reader, weights) for case in cases]
    culprits: defaultdict[str, set[str]] = defaultdict(set)
    for case, (past, _) in zip(cases, pasts, strict=True):
        if case.standing == "confirmed" and case.culprit:
            for name in past:
                culprits[name].add(case.culprit)

    def telling(features: Fingerprint) -> Fingerprint:
        return {n: w / max(1, len(culprits[n])) ** weights.common for n, w in features.items()}

    now, comparisons = telling(present), []
    for case, (past, is_cut) in zip(cases, pasts, strict=True):
        then, ours = telling(past), now
        if is_cut:
            # It lists only its chief features, so the lesser ones of today are no difference.
            ours = heaviest(now, len(past)) | {name: now[name] for name in past if name in now}
        shared = sorted(now.keys() & then.keys(), key=lambda name: (-now[name] * then[name], name))
        likeness = round(min(1.0, cosine(ours, then)), 3)
        comparisons.append(CaseComparison(case, likeness, shared, _showed(present, past)))
    return comparisons


def precedents_among(
    comparisons: Sequence[CaseComparison], named: Callable[[str], str]
) -> list[Precedent]:
    """The bot's own guesses are none. `named` gives a service's configured name."""
    precedents = []
    for each in comparisons:
        case = each.case
        culprit = case.culprit if case.standing == "confirmed" else None
        cleared = [c.service for c in case.cautions if c.kind == "wrong_guess" and c.service]
        if case.standing == "refuted" and case.reviewed and case.culprit:
            cleared.append(case.culprit)
        if each.shared and (culprit or cleared):
            precedent = Precedent(
                id=case.id,
                likeness=each.likeness,
                culprit=culprit and named(culprit),
                cleared=list(map(named, cleared)),
                showed=each.showed,
            )
            precedents.append(precedent)
    return precedents


def _fingerprint(
    case: Case, reader: FingerprintReader, weights: Weights
) -> tuple[Fingerprint, bool]:
    """Its own; or the one written in its text, which is cut short; or what its text tells."""
    if case.fingerprint:
        return {name: weight for name, weight in case.fingerprint.items() if weight > 0}, False
    if written := read_written(case.body):
        return written, True
    return reader.fingerprint("\n".join([case.title, case.root_cause, case.body]), weights), False


def _showed(present: Fingerprint, past: Mapping[str, float]) -> dict[str, float]:
    whole: defaultdict[str, float] = defaultdict(float)
    again: defaultdict[str, float] = defaultdict(float)
    for name, weight in present.items():
        service = parts_of(name)[0]
        whole[service] += weight
        again[service] += min(weight, past.get(name, 0.0))
    shares = {service: round(again[service] / whole[service], 2) for service in whole}
    return {service: share for service, share in shares.items() if share >= _LEAST_SHOWN}
