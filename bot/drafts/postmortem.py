"""A blameless postmortem. It claims only what is on record, and marks the rest as gaps."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from agent.actions.action import Action, describe_action
from agent.actions.ledger import Ledger
from agent.actions.registry import action_traits
from bot.chat.adapter import Post
from bot.drafts.incident_data import IncidentData, gather
from bot.drafts.lines import (
    ending_of,
    excerpt_of,
    recorded_fix,
    standing_of,
)
from bot.drafts.markdown import Draft, MarkdownWriter
from bot.drafts.timeline import timeline
from bot.views.words import Words
from memory.cases.record import Case
from memory.cases.recurrence import Recurrence, recurrence_of
from memory.cases.recurrence.summary import about
from memory.db.store import Store
from memory.keys import Audience, Language
from memory.phrases import Moment, Phrase, Url, Wording, say, shorten, verbatim

_MOST_FINDINGS = 6
_MOST_CASES = 10


async def postmortem_draft(
    store: Store,
    ledger: Ledger,
    words: Words,
    case: Case,
    audience: Audience,
    language: Language,
    posts: Sequence[Post],
) -> Draft:
    """`posts` are those of the case's own thread."""
    zone = words.zone
    incident = await gather(store, ledger, case, audience)
    recurrence = await recurrence_of(store, case, _as_wide_as(case, audience))
    redacted = await asyncio.to_thread(lambda: list(map(store.redactor.redact_model, posts)))
    page, cause = MarkdownWriter(zone, language), incident.cause(words.text)
    page.paragraph(say("postmortem.notice", id=case.label))
    _summary(page, incident, cause)
    _impact(page, incident)
    page.heading(say("postmortem.timeline"))
    page.paragraph(say("postmortem.zone", zone=str(zone)))
    page.items(timeline(incident, [] if incident.withheld else redacted, zone))
    page.gap(say("postmortem.gap.withheld" if incident.withheld else "postmortem.gap.timeline"))
    _cause(page, case, cause)
    _evidence(page, incident)
    _tried(page, incident)
    _fix(page, incident)
    _recurrence(page, incident, recurrence, words.text)
    _follow_ups(page, incident, recurrence, words.text)
    when = datetime.fromtimestamp(case.created, zone) if case.created else None
    front_matter: dict[str, object] = {
        "id": f"postmortem-{case.id}",
        "date": when and when.isoformat(timespec="seconds"),
        "service": case.service,
        "environment": case.environment,
        "standing": case.standing,
        "visibility": "private" if case.origin.visibility == "private" else None,
    }
    subject = page.plain(cause) if cause and case.run_id else case.title or case.body
    title = say("postmortem.title", about=shorten(subject, 120).rstrip(".。"))
    related = recurrence.cases if recurrence else []
    return page.finish(f"postmortem-{case.id}", title, front_matter, [case, *related])


def _as_wide_as(case: Case, audience: Audience) -> Audience:
    """The write-up of a shared case will be shared, whoever asks for it."""
    channel = case.origin.channel if case.origin.visibility == "private" else None
    return audience.model_copy(update={"channel": channel, "operator": False})


def _summary(page: MarkdownWriter, incident: IncidentData, cause: Phrase | None) -> None:
    case, cure = incident.case, incident.cure
    page.heading(say("postmortem.summary"))
    symptom = incident.report.conclusion.symptom if incident.report else None
    opening = case.body.partition("\n")[0] if case.run_id else shorten(case.body, 1500)
    page.paragraph(symptom or verbatim(opening or case.title))
    place = "/".join(filter(None, [case.environment, case.service]))
    facts = [say("postmortem.service", service=place)] if place else []
    if case.created:
        key = "postmortem.investigated" if case.run_id else "postmortem.dated"
        facts.append(say(key, at=Moment(at=case.created)))
    if cause:
        key = "case.cause" if case.standing == "confirmed" else "case.cause.guessed"
        facts.append(say(key, text=shorten(page.plain(cause), 300)))
    if cure:
        facts.append(say("case.fix", text=ending_of(cure)))
    elif recorded_fix(case):
        facts.append(say("case.fix", text=shorten(case.resolution, 300)))
    if case.origin.link and case.run_id and not incident.withheld:
        facts.append(say("draft.link", link=Url(url=case.origin.link, label="case.link")))
    page.items(facts)


def _impact(page: MarkdownWriter, incident: IncidentData) -> None:
    page.heading(say("postmortem.impact"))
    if incident.report:
        page.paragraph(incident.report.conclusion.impact)
    onset, cure, times = incident.onset, incident.cure, []
    if onset and incident.case.created and incident.case.created > onset:
        times.append(say("postmortem.to_notice", time=about(incident.case.created - onset)))
    if cure and cure.finished_at and (began := onset or incident.case.created):
        key = "postmortem.to_fix" if onset else "postmortem.to_fix.from_question"
        times.append(say(key, time=about(cure.finished_at - began)))
    page.items(times)
    page.gap(say("postmortem.gap.impact"))


def _cause(page: MarkdownWriter, case: Case, cause: Phrase | None) -> None:
    if cause is None:
        # Under its usual heading, this would be imported as the cause.
        page.heading(say("postmortem.cause.open"))
        if case.root_cause:
            page.paragraph(say("postmortem.cause.refuted", text=case.root_cause))
        page.gap(say("postmortem.gap.no_cause"))
        return
    page.heading(say("postmortem.cause"))
    page.paragraph(cause)
    page.paragraph(standing_of(case))
    page.heading(say("postmortem.factors"))
    page.gap(say("postmortem.gap.factors"))


def _evidence(page: MarkdownWriter, incident: IncidentData) -> None:
    case, report = incident.case, incident.report
    if case.run_id is None:
        return
    page.heading(say("postmortem.evidence"))
    if findings := incident.findings[:_MOST_FINDINGS]:
        page.items(map(excerpt_of, findings))
    else:
        if not incident.evidence:
            page.paragraph(say("postmortem.evidence.kept"))
        page.items(map(verbatim, filter(None, case.body.split("\n")[1:] or [case.body])))
    if report and report.unchecked:
        page.paragraph(say("postmortem.unchecked", gaps=report.unchecked))


def _tried(page: MarkdownWriter, incident: IncidentData) -> None:
    page.heading(say("postmortem.tried"))
    lines = [_outcome(action) for action in incident.actions]
    lines += [
        say(f"draft.caution.{caution.kind}", text=caution.text)
        for caution in incident.case.cautions
        if not caution.is_history
        if not incident.actions or caution.kind in ("dead_end", "wrong_guess")
    ]
    page.items(lines)
    page.gap(say("postmortem.gap.tried"))


def _outcome(action: Action) -> Phrase:
    reasons = [vote.reason for vote in action.votes if vote.reason]
    if reasons:
        return say("timeline.saying", told=ending_of(action), text=reasons[-1])
    has_readings = action.started_at and action.state != "verified" and action.outcome
    readings = [say("joined", parts=action.outcome)] if has_readings else []
    return say("sentences", parts=[ending_of(action), *readings])


def _fix(page: MarkdownWriter, incident: IncidentData) -> None:
    case, cure = incident.case, incident.cure
    if not cure and not recorded_fix(case):
        page.heading(say("postmortem.fix.open"))
        page.gap(say("postmortem.gap.no_fix"))
        return
    page.heading(say("postmortem.fix"))
    if recorded_fix(case) and not (cure and case.fix_verified):
        verdict = "postmortem.fix.checked" if case.fix_verified else "postmortem.fix.unchecked"
        page.paragraph(verbatim(case.resolution))
        page.paragraph(say(verdict))
    if cure:
        action, at = describe_action(cure.proposal.call), Moment(at=cure.finished_at or 0)
        page.paragraph(say("postmortem.fix.verified", action=action, at=at))
        page.items(cure.outcome)


def _recurrence(
    page: MarkdownWriter, incident: IncidentData, recurrence: Recurrence | None, wording: Wording
) -> None:
    case = incident.case
    page.heading(say("postmortem.recurrence"))
    if recurrence is None:
        is_known = case.root_cause and case.standing != "refuted"
        page.paragraph(say("postmortem.first" if is_known else "postmortem.first.unknown"))
        return
    page.paragraph(say("draft.recurs", told=recurrence.phrase()))
    others = [other for other in recurrence.cases if other.id != case.id]
    page.items(incident.case_lines(others[:_MOST_CASES], wording))


def _follow_ups(
    page: MarkdownWriter, incident: IncidentData, recurrence: Recurrence | None, wording: Wording
) -> None:
    case, cure, report = incident.case, incident.cure, incident.report
    is_settled = (incident.cause(wording) and case.reviewed) or case.run_id is None
    tasks = [] if is_settled else [say("follow_up.confirm")]
    if concluded := incident.conclusion(wording):
        tasks.append(concluded.long_term)
    if cure and (traits := action_traits(cure.proposal.call.tool)).follow_up:
        # The long-term advice says what is left to do about the cause.
        is_said = concluded and traits.leaves_the_cause
        tasks += [] if is_said else [traits.follow_up(service=cure.proposal.target.name)]
    if recurrence:
        tasks.append(say("follow_up.runbook", id=case.label))
    if report and report.unchecked:
        tasks.append(say("follow_up.blind_spots"))
    page.heading(say("postmortem.follow_ups"))
    page.items(tasks, "- [ ]")
    page.gap(say("postmortem.gap.follow_ups"))
