"""The lines under a report's headline: how bad it is, what changed, and one line of the log."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence

from agent.actions.action import Symptom
from agent.actions.symptoms import symptoms_in
from agent.analysis.digests import LogPattern
from agent.analysis.logs.quoting import quoted_line
from agent.analysis.metrics.signals import is_outbound, words_of
from agent.analysis.metrics.units import unit_of
from agent.analysis.ranking.reasons.scene import TOGETHER_SECONDS
from agent.analysis.ranking.runtime import SOON_AFTER
from agent.analysis.ranking.suspects import Reason, Suspect
from agent.reasoners.base import Briefing, Conclusion
from agent.reasoners.rules.conclusion import is_worth_naming, new_lines
from agent.reasoners.rules.headline import accusation, headline_of
from agent.tools.describing import at_most
from memory.phrases import Moment, Phrase, names, say

_MOST_OTHERS = 3
_MOST_CHANGES = 2
_LATELY_SECONDS = 6 * 3600
_PERCENTILE = re.compile(r"\bp\d{2,3}\b")
# What says the most of how bad it is comes first.
_TELLING = ("failing", "latency", "log", "metric")


def damage(conclusion: Conclusion, briefing: Briefing) -> list[Phrase]:
    if conclusion.status == "healthy":
        return []
    lead = _lead(conclusion, briefing)
    affected = [lead.service, *lead.victims, *lead.blamed_by] if lead else []
    extent = how_bad([*affected, *briefing.guidance.focus], briefing, lead)
    if not extent and conclusion.is_by_model and conclusion.impact.key in ("verbatim", "spans"):
        extent = [conclusion.impact]
    # A model that has looked further may have seen through what code would quote.
    if lead is None or (conclusion.is_by_model and conclusion.overruled):
        return extent
    reason = [] if conclusion.is_by_model and conclusion.culprit else _reason(lead, briefing)
    line = [each for each in _log_line(lead, briefing) if not _is_said(each, conclusion, reason)]
    return [*extent, *reason, *line, *_coinciding(lead, briefing)]


def how_bad(
    services: Sequence[str], briefing: Briefing, lead: Suspect | None = None
) -> list[Phrase]:
    """One figure, of the first of them that has a telling one, and who else suffers."""
    symptoms = symptoms_in(briefing.observations, services)
    if not symptoms:
        return []
    worst = min(symptoms, key=lambda symptom: _TELLING.index(_sort_of(symptom)))
    figure = _figure(worst)
    if lead and lead.onset:
        figure = say("damage.since", figure=figure, onset=Moment(at=lead.onset))
    unnamed = set(briefing.ranking.troubled) - {worst.service, lead.service if lead else None}
    if others := [name for name in dict.fromkeys(services) if name in unnamed]:
        return [say("damage.others", figure=figure, services=at_most(names(others), _MOST_OTHERS))]
    return [say("damage", figure=figure)]


def logged(service: str, pattern: LogPattern) -> Phrase:
    return say("doubt.logged", service=service, line=quoted_line(pattern))


def _lead(conclusion: Conclusion, briefing: Briefing) -> Suspect | None:
    named = [suspect.service for suspect in conclusion.suspects[:1]]
    leads = (each for each in briefing.ranking.suspects if each.service in named)
    return next((lead for lead in leads if conclusion.culprit or is_worth_naming(lead)), None)


def _sort_of(symptom: Symptom) -> str:
    if symptom.metric is None:
        return "log"
    if is_outbound(symptom.metric):
        return "metric"
    symbol = unit_of(symptom.metric, symptom.value, max(symptom.value, symptom.baseline)).symbol
    if symptom.kind == "errors" and symbol == "%":
        return "failing"
    return "latency" if symptom.kind == "latency" and symbol else "metric"


def _figure(symptom: Symptom) -> Phrase:
    sort, metric = _sort_of(symptom), symptom.metric or ""
    percentile = _PERCENTILE.search(words_of(metric)) if sort == "latency" else None
    return say(
        "symptom.percentile" if percentile else f"symptom.{sort}",
        service=symptom.service,
        metric=metric,
        value=symptom.value,
        usual=symptom.baseline,
        percentile=percentile[0] if percentile else "",
    )


def _reason(lead: Suspect, briefing: Briefing) -> list[Phrase]:
    reasons = [say("damage.problem", detail=lead.problem.detail)] if lead.problem else []
    if lead.cause == "rollout" and lead.rollout and lead.rollout.changes:
        reasons.append(say("damage.changed", changes=at_most(lead.rollout.changes, _MOST_CHANGES)))
    if lead.cause == "named" and lead.why:
        reasons += _latest_release(lead, lead.why, briefing)
    if lead.edit and lead.edit.differences:
        changes = at_most(lead.edit.differences, _MOST_CHANGES)
        reasons.append(say("damage.changed", changes=changes))
    return reasons


def _latest_release(lead: Suspect, why: Reason, briefing: Briefing) -> list[Phrase]:
    """Code does not blame it, and a reader may: a leak shows only hours after its release."""
    lately = briefing.now.timestamp() - _LATELY_SECONDS
    just_before = (lead.onset or math.inf) - SOON_AFTER
    for service in dict.fromkeys([lead.service, why.witness, *lead.victims[:1]]):
        seen = briefing.observations.get(service)
        since = lately if service == lead.service and why.by_change else just_before
        for each in (seen and seen.rollouts) or []:
            if each.changes and each.at > since:
                changes = at_most(each.changes, 1)
                return [
                    say("damage.released", service=service, at=Moment(at=each.at), changes=changes)
                ]
    return []


def _coinciding(lead: Suspect, briefing: Briefing) -> list[Phrase]:
    """A second fault that began with it may be the cause of the first, by a way that is unknown."""
    for other in briefing.ranking.suspects:
        is_apart = not other.victim_of and other.service not in (lead.service, *lead.victims)
        is_together = (
            other.onset and lead.onset and abs(other.onset - lead.onset) <= TOGETHER_SECONDS
        )
        if is_apart and is_together and (other.problem or other.why or other.edit):
            return [say("damage.also", cause=headline_of(other, briefing))]
    return []


def _log_line(lead: Suspect, briefing: Briefing) -> list[Phrase]:
    for reason in (lead.why, lead.where):
        if reason and reason.line:
            return [logged(reason.witness, reason.line)]
    if lead.cause == "blamed" and (accused := accusation(lead, briefing)):
        return [logged(*accused)]
    if patterns := lead.patterns or new_lines(lead.service, briefing):
        return [logged(lead.service, patterns[0])]
    # A node or a policy logs nothing, and its victims say how it is felt.
    victims = (s for s in briefing.ranking.suspects if s.service in lead.victims and s.patterns)
    return [logged(each.service, each.patterns[0]) for each in victims if lead.edit or lead.thing][
        :1
    ]


def _is_said(line: Phrase, conclusion: Conclusion, reason: list[Phrase]) -> bool:
    """A headline may quote the log, and a status may hold a container's last words."""
    if any("line" in part.params for part in _parts([conclusion.headline])):
        return True
    worded = [conclusion.headline, *reason] if conclusion.is_by_model else reason
    texts = (text for part in _parts(worded) for text in part.params.values())
    return any(isinstance(text, str) and str(line.params["line"]) in text for text in texts)


def _parts(values: Iterable[object]) -> Iterator[Phrase]:
    for value in values:
        if isinstance(value, Phrase):
            yield value
            yield from _parts(value.params.values())
        elif isinstance(value, list):
            yield from _parts(value)
