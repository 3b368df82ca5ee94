"""The ranking, held to what could not be seen and to what people have said."""

from collections.abc import Iterable, Mapping
from itertools import chain, islice

from agent.analysis.digests import Observation
from agent.analysis.ranking.ranker import rank
from agent.analysis.ranking.reasons.scene import Placement, WorkloadAddress
from agent.analysis.ranking.suspects import Ranking, Suspect
from agent.catalog import Catalog
from agent.evidence import Evidence, observations_in
from agent.graph.health import Doubts, is_of_the_sweep
from agent.graph.state import State, is_bare_replay
from agent.tools.quotes import quoted_errors

_CONFIDENCE_IN_HEARSAY = 0.3
_MOST_DOUBTS = 8


def assess(evidence: list[Evidence], state: State, catalog: Catalog) -> Ranking:
    ruled_out = state.scope.guidance.ruled_out
    evidence = list(filter(is_weighed, evidence))
    observations, now = observations_in(evidence), moment_of(evidence)
    asked_about = [name for name in _asked_about(state, catalog) if name not in ruled_out]
    ranking = rank(
        {name: seen for name, seen in observations.items() if name not in ruled_out},
        [*catalog.calls, *_calls_of_batches(observations, catalog)],
        alerted=is_bare_replay(state.request, catalog),
        focus=asked_about,
        now=now,
        report=state.request.question,
        layout=_layout(evidence, observations, catalog),
        past=[
            p for item in evidence for p in item.finding.precedents if p.culprit not in ruled_out
        ],
    )
    pasted = quoted_errors(evidence)
    suspects = ranking.suspects
    if pasted and not suspects:
        named = catalog.names.guess(" ".join(f"{p.template} {p.example}" for p in pasted))
        suspects = [
            Suspect(
                service=name, confidence=_CONFIDENCE_IN_HEARSAY, cause="errors", patterns=pasted
            )
            for name in (named or state.scope.guidance.focus)[:3]
        ]
    doubts = Doubts(evidence, observations, ranking, state, catalog, asked_about, now or 0)
    unexplained = list(islice(doubts.unexplained(), _MOST_DOUBTS))
    unheard = list(islice(doubts.unheard(), _MOST_DOUBTS // 2))
    unseen = list(islice(chain(unheard, doubts.unseen()), _MOST_DOUBTS))
    if ranking.status == "healthy":
        doubtful = bool(unexplained or unseen)
    else:
        doubtful = bool(suspects) and suspects[0].service in ruled_out
    update = {
        "status": "inconclusive" if doubtful else ranking.status,
        "suspects": [suspect for suspect in suspects if suspect.service not in ruled_out],
        "unexplained": unexplained,
        "unseen": unseen,
        "unheard": unheard,
    }
    return ranking.model_copy(update=update)


def _calls_of_batches(
    observations: Mapping[str, Observation], catalog: Catalog
) -> list[tuple[str, str]]:
    """Nobody lists what a one-off Job calls, so the guess from its settings has to do."""
    batches = {name for name, seen in observations.items() if seen.status and seen.status.is_batch}
    return [call for call in catalog.shared.likely_calls if call[0] in batches]


def _layout(evidence: list[Evidence], read: Iterable[str], catalog: Catalog) -> Placement:
    services = (catalog.services[name] for name in read if name in catalog.services)
    return Placement(
        addresses={
            service.name: WorkloadAddress(at.context, at.namespace, at.kind, service.runs_as)
            for service in services
            if (at := service.subject) and at.namespace and at.kind
        },
        zones={node: zone for item in evidence for node, zone in item.finding.zones.items()},
    )


def is_weighed(item: Evidence) -> bool:
    """Whether `assess` could come out otherwise without it."""
    finding = item.finding
    feeds = finding.observation or finding.concerns or finding.precedents or finding.stray_alerts
    return bool(feeds) or item.is_quote or is_of_the_sweep(item)


def moment_of(evidence: list[Evidence]) -> float | None:
    """When the trouble is known to be going on: at a recording's alert, or else now."""
    alerts = (item.window.alert_time for item in evidence if item.window)
    return next(filter(None, alerts), max((item.at for item in evidence), default=None))


def _asked_about(state: State, catalog: Catalog) -> list[str]:
    """The services that were named, or else the one that a part of a name stands for."""
    if state.scope.guidance.focus or is_bare_replay(state.request, catalog):
        return state.scope.guidance.focus
    guessed = catalog.names.guess(state.request.text)
    return guessed if len(guessed) == 1 else []
