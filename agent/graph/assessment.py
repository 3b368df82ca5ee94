"""The ranking, held to what could not be seen and to what people have said."""

from collections.abc import Mapping

from agent.analysis.digests import Observation
from agent.analysis.ranking import rank
from agent.analysis.suspects import Ranking, Suspect
from agent.catalog import Catalog
from agent.evidence import Evidence, observations_in
from agent.graph.state import State
from agent.tools.quotes import quoted_errors

_CONFIDENCE_IN_HEARSAY = 0.3
_SWEPT_TOOLS = (
    "check_service_status",
    "fetch_logs",
    "list_alerts",
    "query_metrics",
    "rollout_history",
)
_UNSEEN_SERVICES = ("gap.too_many", "gap.discovery")


def assess(evidence: list[Evidence], state: State, catalog: Catalog) -> Ranking:
    ruled_out = state.guidance.ruled_out
    evidence = list(filter(is_weighed, evidence))
    observations = observations_in(evidence)
    ranking = rank(
        {name: seen for name, seen in observations.items() if name not in ruled_out},
        catalog.calls,
        alerted=state.request.mode == "replay",
        focus=state.guidance.focus,
        now=moment_of(evidence),
        report=state.request.question,
        past=[
            p for item in evidence for p in item.finding.precedents if p.culprit not in ruled_out
        ],
    )
    pasted = quoted_errors(evidence)
    suspects = ranking.suspects
    if pasted and not suspects:
        named = catalog.guess(" ".join(f"{p.template} {p.example}" for p in pasted))
        suspects = [
            Suspect(
                service=name, confidence=_CONFIDENCE_IN_HEARSAY, cause="errors", patterns=pasted
            )
            for name in (named or state.guidance.focus)[:3]
        ]
    if ranking.status == "healthy":
        # "Could not check" is never "fine", and neither is an error that somebody has seen.
        doubtful = (
            bool(pasted or catalog.strangers_in(state.request.question))
            or any(spot.key in _UNSEEN_SERVICES for spot in state.blind_spots)
            or any(_leaves_doubt(item, ruled_out) for item in evidence)
            or any(
                _is_unread(name, observations)
                for name in state.guidance.focus
                if name not in ruled_out
            )
        )
    else:
        doubtful = bool(suspects) and suspects[0].service in ruled_out
    return Ranking(
        status="inconclusive" if doubtful else ranking.status,
        suspects=[suspect for suspect in suspects if suspect.service not in ruled_out],
        fingerprint=ranking.fingerprint,
        notes=ranking.notes,
    )


def is_weighed(item: Evidence) -> bool:
    """Whether `assess` could come out otherwise without it."""
    finding = item.finding
    feeds = finding.observation or finding.concerns or finding.precedents
    return bool(feeds) or item.is_quote or _is_of_the_sweep(item)


def _is_of_the_sweep(item: Evidence) -> bool:
    # A plan's retry of a swept check takes its place among the evidence.
    return item.is_swept or (item.call.tool in _SWEPT_TOOLS and set(item.call.args) <= {"service"})


def _leaves_doubt(item: Evidence, ruled_out: list[str]) -> bool:
    finding = item.finding
    if not _is_of_the_sweep(item):
        return False
    if item.call.tool == "list_alerts":
        return bool(finding.gaps) or finding.abnormal
    if any(gap.key == "gap.hosts_unseen" for gap in finding.gaps):
        return True
    is_ignored = item.service in ruled_out and finding.abnormal
    return bool(item.service) and (not item.ok or finding.stale or is_ignored)


def _is_unread(service: str, observations: Mapping[str, Observation]) -> bool:
    """That its processes run does not show that it serves."""
    seen = observations.get(service)
    return seen is None or not (seen.logs or seen.metrics)


def moment_of(evidence: list[Evidence]) -> float | None:
    """When the trouble is known to be going on: at a recording's alert, or else now."""
    alerts = (item.window.alert_time for item in evidence if item.window)
    return next(filter(None, alerts), max((item.at for item in evidence), default=None))
