"""The report's short form: what is wrong, how bad it is, and what happens next."""

from agent.actions.action import describe_action
from agent.alerts.symptoms import TROUBLE_OF_ITS_OWN, is_a_symptom
from agent.alerts.titles import title_of
from agent.analysis.log_state import current_errors
from agent.analysis.logs.levels import ERROR_LEVELS
from agent.catalog import Service
from agent.evidence import Evidence, SimilarCase
from agent.graph.damage import damage, logged
from agent.graph.health import what_stands_out
from agent.graph.past_outcomes import explained_by_people, has_told_cause, same_trouble
from agent.graph.quoted_trouble import quoted_alert
from agent.graph.state import State
from agent.reasoners.base import Briefing, Conclusion
from agent.reasoners.rules.conclusion import is_worth_naming
from agent.tools.quotes import one_line
from memory.phrases import Moment, Phrase, names, say, shorten

_MOST_LINES = 3
_LONGEST_PAST_FIX = 120
_JUST_STARTED_SECONDS = 120


def verdict_of(state: State, conclusion: Conclusion, briefing: Briefing) -> list[Phrase]:
    lines = [conclusion.headline, _next_move(state, conclusion, briefing)]
    others = [name for name in state.scope.asked_after if name != conclusion.culprit]
    if others:
        # The question that was asked gets its answer first.
        lines.insert(0, say("sentences", parts=[_how_is(name, briefing) for name in others[:3]]))
    is_said = (no_card := state.outcome.no_card) and no_card.kind == "failed_before"
    if state.outcome.overtaken_card:
        lines.append(
            say("verdict.card_overtaken", action=describe_action(state.outcome.overtaken_card))
        )
    earlier = seen_before(conclusion, briefing)
    if earlier and has_told_cause(earlier):
        lines.append(_describe_earlier(earlier))
    elif state.outcome.warnings:
        # In chat, the card has them.
        lines += state.outcome.warnings[:1] if state.request.mode != "chat" else []
    elif earlier and not is_said:
        lines.append(_describe_earlier(earlier))
    if conclusion.status == "healthy":
        lines += [*_errors_that_stopped(briefing), *_fresh_starts(briefing), *_parked(briefing)]
    return lines[:_MOST_LINES]


def under_headline(conclusion: Conclusion, briefing: Briefing) -> list[Phrase]:
    lines = [*_unnamed_suspect(conclusion), *damage(conclusion, briefing)]
    return lines + _what_is_open(conclusion, briefing, lines)


def _unnamed_suspect(conclusion: Conclusion) -> list[Phrase]:
    """A model's headline may leave it out."""
    headline = conclusion.headline.model_dump_json().casefold()
    return [
        say("verdict.suspect", service=suspect.service)
        for suspect in conclusion.suspects[:1]
        if conclusion.is_by_model and suspect.service.casefold() not in headline
    ]


def _what_is_open(conclusion: Conclusion, briefing: Briefing, said: list[Phrase]) -> list[Phrase]:
    """With no cause to give, or only a place, what was seen and what was not."""
    if conclusion.status == "healthy" or (conclusion.is_by_model and conclusion.culprit):
        return []
    ranking = briefing.ranking
    if conclusion.status == "diagnosed":
        alert = quoted_alert(briefing.request)
        if alert and not _is_accounted_for(alert, briefing):
            return [say("doubt.other_alert", alert=one_line(alert))]
        return []
    leads = [s for s in ranking.suspects[:1] if is_worth_naming(s)]
    seen = [doubt for lead in leads if lead.cause == "drained" for doubt in lead.evidence_against]
    seen = [say("doubt.drained", service=briefing.lead or "", why=why) for why in seen]
    if not said:
        services = [s.service for s in ranking.suspects if s.confidence]
        checks = [item for name in services for item in briefing.about(name)[:1]]
        seen += [_sighting(item) for item in checks if item.finding.abnormal]
    return [*seen[:1], *ranking.unexplained[:1], *ranking.unseen[:1]][:2]


def _sighting(item: Evidence) -> Phrase:
    seen = item.finding.observation
    errors = current_errors(seen.logs) if seen and seen.logs else []
    return logged(item.service or "", errors[0]) if errors else what_stands_out(item)


def _is_accounted_for(alert: str, briefing: Briefing) -> bool:
    """Nothing ties a cause to an alert that names no service, or a bad release to a full disk."""
    if not briefing.guidance.focus:
        return False
    title = title_of(alert).name
    if is_a_symptom(title.partition(": ")[0]) or is_a_symptom(title):
        return True
    if not TROUBLE_OF_ITS_OWN.search(title):
        return False
    signs = [
        sign
        for lead in briefing.ranking.suspects[:1]
        for sign in (*(s.metric for s in lead.shifts), *(p.example for p in lead.patterns))
    ]
    return any(TROUBLE_OF_ITS_OWN.search(sign) or "space left" in sign for sign in signs)


def _next_move(state: State, conclusion: Conclusion, briefing: Briefing) -> Phrase:
    if state.outcome.proposal:
        key = "verdict.card" if state.request.mode == "chat" else "verdict.proposal"
        action = describe_action(state.outcome.proposal.call)
        if state.outcome.card_is_up:
            return say("verdict.card_above", action=action)
        if conclusion.command:
            return say(f"{key}.command", action=action, command=conclusion.command)
        return say(key, action=action)
    if (no_card := state.outcome.no_card) and no_card.kind == "forbidden" and conclusion.command:
        return say(
            "sentences", parts=[no_card.reason, say("verdict.fix", fix=advice_of(conclusion))]
        )
    if no_card and no_card.kind == "doubtful":
        return say("mitigation.no_card", why=no_card.reason)
    if no_card and no_card.kind != "unfit":
        return no_card.reason
    if conclusion.culprit:
        return say("verdict.fix", fix=advice_of(conclusion))
    if called := owner_line(conclusion, briefing):
        return called
    standing = _standing_alerts(briefing) if conclusion.status == "healthy" else None
    return standing or say(f"verdict.no_action.{conclusion.status}")


def advice_of(conclusion: Conclusion) -> Phrase:
    if conclusion.command:
        return say("verdict.command", advice=conclusion.mitigation, command=conclusion.command)
    return conclusion.mitigation


def owner_line(conclusion: Conclusion, briefing: Briefing) -> Phrase | None:
    if conclusion.status == "inconclusive" and (service := with_owners(conclusion, briefing)):
        return say("verdict.owner", owners=list(service.owners), service=service.name)
    return None


def with_owners(conclusion: Conclusion, briefing: Briefing) -> Service | None:
    """The service whose owners could be called into the thread."""
    if briefing.request.mode == "chat":
        for name in (*(s.service for s in conclusion.suspects[:1]), *briefing.guidance.focus):
            if (service := briefing.catalog.find(name)) and service.owners:
                return service
    return None


def _how_is(service: str, briefing: Briefing) -> Phrase:
    checks = [item for item in briefing.evidence if item.service == service]
    if any(item.finding.abnormal for item in checks):
        return say("verdict.also_abnormal", service=service)
    seen = briefing.observations.get(service)
    if (
        seen
        and ((seen.logs and not seen.logs.unread) or seen.metrics)
        and all(item.ok and not item.finding.stale for item in checks)
    ):
        return say("verdict.looks_fine", service=service)
    return say("verdict.cannot_tell", service=service)


def seen_before(conclusion: Conclusion, briefing: Briefing) -> SimilarCase | None:
    same = same_trouble(conclusion.culprit, briefing)
    if conclusion.status != "healthy":
        same += explained_by_people(conclusion.culprit, briefing)
    return max(same, key=lambda c: (has_told_cause(c), c.fix_verified, c.confirmed), default=None)


def _describe_earlier(case: SimilarCase) -> Phrase:
    fix = shorten(case.resolution, _LONGEST_PAST_FIX)
    if has_told_cause(case) and case.created:
        return say(
            "verdict.seen_before.told_fix" if fix else "verdict.seen_before.told",
            id=case.label,
            at=Moment(at=case.created),
            cause=shorten(case.root_cause, _LONGEST_PAST_FIX).rstrip(".。"),
            fix=fix,
        )
    if case.created:
        return say("verdict.seen_before.dated", id=case.label, at=Moment(at=case.created), fix=fix)
    return say("verdict.seen_before.fix" if fix else "verdict.seen_before", id=case.label, fix=fix)


def _errors_that_stopped(briefing: Briefing) -> list[Phrase]:
    ended = [
        (pattern.last, name)
        for name, seen in briefing.observations.items()
        for pattern in (seen.logs.patterns if seen.logs else [])
        if pattern.trend == "ended" and pattern.level in ERROR_LEVELS and pattern.last
    ]
    return [
        say("verdict.errors_stopped", service=name, at=Moment(at=at))
        for at, name in sorted(ended)[-1:]
    ]


def _standing_alerts(briefing: Briefing) -> Phrase | None:
    """Old warnings, and those about something else, leave health, but not "no action needed"."""
    alerts = [alert for seen in briefing.observations.values() for alert in seen.alerts or []]
    alerts += [alert for item in briefing.evidence for alert in item.finding.stray_alerts]
    firing = dict.fromkeys(alert.name for alert in alerts if not alert.is_passed_over)
    return say("verdict.standing_alerts", alerts=names(list(firing)[:3])) if firing else None


def _parked(briefing: Briefing) -> list[Phrase]:
    parked = briefing.ranking.parked
    return [say("verdict.parked", services=names(parked[:3]))] if parked else []


def _fresh_starts(briefing: Briefing) -> list[Phrase]:
    """One look cannot tell a crash loop from a deploy, but the reader can."""
    return [
        say("verdict.just_started", service=item.service or "", at=Moment(at=instance.started_at))
        for item in briefing.evidence
        if (seen := item.finding.observation) and seen.status
        for instance in seen.status.running
        if instance.started_at and 0 <= item.at - instance.started_at < _JUST_STARTED_SECONDS
    ][:1]
