"""Why the bot blames what it does, how sure it is, and why it passed over the rest."""

from collections.abc import Iterator

from agent.analysis.log_state import current_errors
from agent.analysis.metrics.signals import RESOURCES, is_harmful
from agent.evidence import Evidence
from agent.graph.damage import logged
from agent.reasoners.base import CitedSuspect, Conclusion
from agent.tools.describing import describe_shift
from agent.tools.registry import traits_of
from bot.drafts.chat.harm import dependents_of, harm_to
from bot.drafts.chat.next_step import ruled_out
from bot.drafts.chat.situation import Situation
from bot.drafts.chat.summaries import cause_of, state_of
from memory.phrases import Phrase, say

_MOST_SIGNS = 3
_MOST_OTHERS = 2


def explanation(situation: Situation, asked_about: list[str]) -> list[Phrase]:
    """`asked_about` are the services that the question names."""
    case, report = situation.case, situation.incident.report
    if situation.turn.stage == "no_trouble":
        read = list(dict.fromkeys([*asked_about, *situation.seen]))[:_MOST_SIGNS]
        return [state_of(situation), *(_why_not(situation, name, None) for name in read)]
    concluded = report.conclusion if report else None
    lead = next(iter(concluded.suspects), None) if concluded else None
    if case.root_cause and not (case.has_cause and lead and lead.service == case.culprit):
        # What was gathered speaks for a guess that people have since put aside, or it is gone.
        source = "rejected" if not case.has_cause else "told" if case.reviewed else "gone"
        return [cause_of(situation), say(f"summary.why.{source}")]
    named = [name for name in asked_about if not lead or name != lead.service]
    rivals = [s.service for s in concluded.suspects[1:] if s.confidence] if concluded else []
    rivals = [name for name in rivals if name in situation.seen]
    others = [_why_not(situation, name, lead) for name in (named or rivals)[:_MOST_OTHERS]]
    if concluded is None or lead is None:
        gaps = [say("summary.why.unchecked", gaps=report.unchecked[:2])] if report else []
        return [*others, cause_of(situation), *(gaps if report and report.unchecked else [])]
    signs = [say("summary.why.sign", sign=sign) for sign in _signs(situation, concluded)]
    lines = [cause_of(situation), *(signs or [say("summary.why.gone")]), _sureness(situation, lead)]
    # The question that was asked gets its answer first.
    return [*others, *lines] if named else [*lines, *others]


def _signs(situation: Situation, conclusion: Conclusion) -> list[Phrase]:
    by_id = {item.id: item for item in situation.incident.evidence}
    lead = conclusion.suspects[0]
    cited = [by_id[each] for each in lead.evidence if each in by_id]
    cited = [item for item in cited if item.ok and not traits_of(item.call.tool).recalls]
    lines = [line for item in cited for line in _log_line(item)]
    if not lines:
        own = (item for item in by_id.values() if item.service == lead.service)
        lines = [line for item in own for line in _log_line(item)]
    # A model may also cite what was normal.
    telling = [item for item in cited if item.finding.abnormal or _has_change_or_alert(item)]
    readings = [sign for item in telling or cited for sign in _readings(item)]
    return [*lines[:1], *readings][:_MOST_SIGNS]


def _has_change_or_alert(item: Evidence) -> bool:
    seen = [item.finding.observation, *item.finding.concerns.values()]
    return any(each and (each.rollouts or each.changes or each.alerts) for each in seen)


def _log_line(item: Evidence) -> Iterator[Phrase]:
    seen = item.finding.observation
    if item.service and (logs := (seen and seen.logs) or item.finding.excerpt):
        new = [pattern for pattern in logs.patterns if pattern.trend in ("new", "surging")]
        for pattern in (current_errors(logs) or new)[:1]:
            yield logged(item.service or "", pattern)


def _readings(item: Evidence) -> Iterator[Phrase]:
    seen = item.finding.observation
    if item.is_match or (seen and seen.logs) or item.finding.excerpt:
        return
    if not (seen and seen.metrics and item.service):
        yield say("finding", subject=item.subject, fact=item.finding.facts[0])
        return
    harm = harm_to(item.service, seen)
    # What is strained says more of the cause than what users feel.
    strains = [s for s in seen.metrics.shifts if s.kind in RESOURCES and is_harmful(s)]
    facts = [*map(describe_shift, strains[:1])] or ([] if harm.is_felt else item.finding.facts[:1])
    yield from (say("finding", subject=item.subject, fact=fact) for fact in facts)
    if harm.is_felt:
        yield harm.line


def _sureness(situation: Situation, lead: CitedSuspect) -> Phrase:
    case = situation.case
    if case.standing != "confirmed":
        return say("summary.sure.guessed", confidence=min(lead.confidence, 0.99))
    return say("summary.sure.reviewed" if case.reviewed else "summary.sure.fixed")


def _why_not(situation: Situation, service: str, lead: CitedSuspect | None) -> Phrase:
    if service in ruled_out(situation):
        return say("summary.not.ruled_out", service=service)
    checks = [item for item in situation.incident.evidence if item.service == service]
    sound = [item for item in checks if item.ok and not item.finding.stale]
    if not any(item.finding.abnormal for item in sound):
        if not sound:
            return say("summary.not.unchecked", service=service)
        return say(f"summary.not.{'well' if sound == checks else 'partly_well'}", service=service)
    if lead and service in dependents_of(lead.service, situation.catalog):
        return say("summary.not.victim", service=service, culprit=lead.service)
    return say("summary.not.weaker", service=service)
