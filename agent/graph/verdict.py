"""The report's first two or three lines: what is wrong, and what happens next."""

from agent.actions.action import describe_action
from agent.analysis.logs.levels import ERROR_LEVELS
from agent.evidence import SimilarCase
from agent.graph.lessons import FAILED_BEFORE, same_trouble
from agent.graph.preflight import DECLINED, TRIED
from agent.graph.state import State
from agent.reasoners.reasoner import Briefing, Conclusion
from memory.phrases import Moment, Phrase, say

_MOST_LINES = 3
_JUST_STARTED_SECONDS = 120


def verdict_of(state: State, conclusion: Conclusion, briefing: Briefing) -> list[Phrase]:
    lines = [conclusion.headline, _next_move(state, conclusion, briefing)]
    others = [name for name in state.asked_after if name != conclusion.culprit]
    if others:
        # The question that was asked gets its answer first.
        lines.insert(0, say("sentences", parts=[_how_is(name, briefing) for name in others[:3]]))
    is_said = state.refusal is not None and state.refusal.key == FAILED_BEFORE
    if state.overtaken_card:
        lines.append(say("verdict.card_overtaken", action=describe_action(state.overtaken_card)))
    if state.warnings:
        lines.append(state.warnings[0])
    elif not is_said and (earlier := seen_before(conclusion, briefing)):
        key = "verdict.seen_before.fix" if earlier.resolution else "verdict.seen_before"
        lines.append(say(key, id=earlier.id, fix=earlier.resolution))
    if conclusion.status == "healthy":
        lines += [*_errors_that_stopped(briefing), *_fresh_starts(briefing)]
    return lines[:_MOST_LINES]


def _next_move(state: State, conclusion: Conclusion, briefing: Briefing) -> Phrase:
    if state.proposal:
        key = "verdict.card" if state.request.mode == "chat" else "verdict.proposal"
        action = describe_action(state.proposal.call)
        return say("verdict.card_above" if state.card_is_up else key, action=action)
    if state.refusal and state.refusal.key.startswith((DECLINED, TRIED, "policy.")):
        return state.refusal
    if conclusion.status == "inconclusive" and state.request.mode == "chat":
        for name in (*(s.service for s in conclusion.suspects[:1]), *state.guidance.focus):
            if (service := briefing.catalog.find(name)) and service.owners:
                return say("verdict.owner", owners=list(service.owners), service=service.name)
    return say(f"verdict.no_action.{conclusion.status}")


def _how_is(service: str, briefing: Briefing) -> Phrase:
    checks = [item for item in briefing.evidence if item.service == service]
    if any(item.finding.abnormal for item in checks):
        return say("verdict.also_abnormal", service=service)
    seen = briefing.observations.get(service)
    if (
        seen
        and (seen.logs or seen.metrics)
        and all(item.ok and not item.finding.stale for item in checks)
    ):
        return say("verdict.looks_fine", service=service)
    return say("verdict.cannot_tell", service=service)


def seen_before(conclusion: Conclusion, briefing: Briefing) -> SimilarCase | None:
    same = same_trouble(conclusion.culprit, briefing)
    return max(same, key=lambda case: (case.fix_verified, case.confirmed), default=None)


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


def _fresh_starts(briefing: Briefing) -> list[Phrase]:
    """One look cannot tell a crash loop from a deploy, but the reader can."""
    return [
        say("verdict.just_started", service=item.service or "", at=Moment(at=instance.started_at))
        for item in briefing.evidence
        if (seen := item.finding.observation) and seen.status
        for instance in seen.status.running
        if instance.started_at and 0 <= item.at - instance.started_at < _JUST_STARTED_SECONDS
    ][:1]
