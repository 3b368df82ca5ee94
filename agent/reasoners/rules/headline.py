"""The first sentence of a report: what broke, and why."""

from agent.analysis.digests import LogPattern
from agent.analysis.log_state import current_errors
from agent.analysis.logs.cutting import cut_middle
from agent.analysis.logs.quoting import quoted_line
from agent.analysis.metrics.signals import kind_of
from agent.analysis.ranking.suspects import Suspect, few_names
from agent.analysis.readings import Feature
from agent.analysis.runtime_state import Edit
from agent.reasoners.base import Briefing
from agent.tools.context import describe_duration
from memory.deploys.record import describe_change
from memory.phrases import Moment, Phrase, say


def headline_of(lead: Suspect, briefing: Briefing) -> Phrase:
    reasons = [reason.says for reason in (lead.why, lead.where) if reason]
    if lead.cause == "edit" and lead.edit:
        parts = [*_edited(lead, lead.edit), *_problem(lead), *reasons[:1]]
    elif lead.cause == "named":
        parts = reasons
    elif lead.cause in ("rollout", "problem", "overload") or not reasons:
        parts = [_cause(lead, briefing), *reasons]
    else:
        parts = reasons
    headline = say("sentences", parts=parts) if parts[1:] else parts[0]
    if lead.change:
        return say("recorded.cause", cause=headline, change=describe_change(lead.change))
    return headline


def accusation(lead: Suspect, briefing: Briefing) -> tuple[str, LogPattern] | None:
    """A caller, and its error that names the suspect."""
    for caller in lead.blamed_by:
        seen = briefing.observations.get(caller)
        for error in current_errors(seen.logs) if seen and seen.logs else []:
            if lead.service.casefold() in error.example.casefold():
                return caller, error
    return None


def traced(lead: Suspect) -> Feature | None:
    """Where its trouble starts, if nothing more exact is known of it."""
    is_vague = lead.cause in ("latency", "errors", "unclear", "blamed")
    is_quoted = lead.cause == "errors" and lead.patterns
    return lead.origin if is_vague and not is_quoted else None


def _cause(lead: Suspect, briefing: Briefing) -> Phrase:
    if origin := traced(lead):
        return say("traced.verdict", service=lead.service, sign=origin.reason)
    if lead.cause == "rollout" and lead.rollout:
        return say(
            "cause.rollout",
            service=lead.service,
            revision=str(lead.rollout.revision),
            at=Moment(at=lead.rollout.at),
        )
    if lead.cause == "problem" and lead.problem:
        return _problem(lead)[0]
    if lead.cause == "blamed" and lead.is_outside:
        return say("cause.outside", service=lead.service, callers=few_names(lead.blamed_by))
    if lead.cause == "blamed" and (accused := accusation(lead, briefing)):
        _, error = accused
        return say(
            "cause.blamed.error", service=lead.service, error=cut_middle(error.template, 200)
        )
    if lead.cause == "errors" and lead.patterns:
        return say("cause.errors.line", service=lead.service, line=quoted_line(lead.patterns[0]))
    if lead.cause == "exhaustion" and _traffic_is_steady(lead.service, briefing):
        return say("cause.exhaustion.steady_traffic", service=lead.service)
    return say(f"cause.{lead.cause}", service=lead.service, factor=round(lead.load_factor or 1, 1))


def _problem(lead: Suspect) -> list[Phrase]:
    kinds = [lead.problem.kind] if lead.problem else []
    return [say("cause.problem", service=lead.service, what=say(f"problem.{k}")) for k in kinds]


def _edited(lead: Suspect, edit: Edit) -> list[Phrase]:
    thing = f"{edit.thing.kind} {edit.thing.name.rpartition('/')[2]}"
    done = say("cause.edit.created" if edit.is_new else "cause.edit.edited")
    when = say("cause.edit.at", at=Moment(at=edit.at))
    if lead.onset and 1 <= lead.onset - edit.at < 3600:
        apart = round(lead.onset - edit.at)
        duration = say("span.seconds", count=apart) if apart < 120 else describe_duration(apart)
        when = say("cause.edit.before", duration=duration)
    said = [say("cause.edit", service=lead.service, thing=thing, done=done, when=when)]
    if edit.cuts:
        caller, callee = edit.cuts[0]
        said = [
            say("cause.edit.cuts", thing=thing, done=done, when=when, caller=caller, callee=callee)
        ]
    return [*said, say("cause.edit.flaw", flaw=edit.flaw)] if edit.flaw else said


def _traffic_is_steady(service: str, briefing: Briefing) -> bool:
    seen = briefing.observations.get(service)
    return bool(seen and seen.metrics and "traffic" in map(kind_of, seen.metrics.steady))
