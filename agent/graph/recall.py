"""The second layer of recall: past cases with the same errors, or the same fingerprint.

It runs after the sweep, and again when a step brings a new error or another clear sign.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from agent.analysis.log_state import current_errors
from agent.analysis.ranking.findings import TROUBLE
from agent.analysis.similarity.fingerprints import parts_of, written
from agent.analysis.similarity.likeness import FingerprintReader, quotes_error
from agent.analysis.similarity.matching import CaseComparison, compare, precedents_among
from agent.analysis.similarity.precedents import Precedent
from agent.evidence import MATCH_TOOL, Evidence, Finding, SimilarCase, merit
from agent.graph.context import Run
from agent.graph.other_threads import open_elsewhere
from agent.graph.past_outcomes import still_open
from agent.graph.state import Scope, State
from agent.graph.thread_case import thread_cases
from agent.reasoners.base import Briefing
from agent.request import ToolCall
from agent.tools.lookups import as_query, list_cases, recollect, summarise_case
from agent.tools.quotes import quoted_errors
from memory.cases.record import Case
from memory.phrases import say
from memory.search.query import Match

# From this likeness on, a case is shown.
ALIKE = 0.6
# The score of a case that has the same error, however unlike the rest is.
_SAME_ERROR = 0.5
# The score of a team fact that is about the first suspect, whatever it says.
_SAME_SERVICE = 0.4
_MOST_ERRORS = 3
_HITS_AN_ERROR = 10
_MOST_SHARED = 3


async def recall_by_signs(run: Run, state: State, *, afresh: bool = False) -> Scope:
    briefing = await run.briefing(state)
    fingerprint, errors = briefing.ranking.fingerprint, _errors(briefing)
    signs = [*errors, *(name for name, weight in fingerprint.items() if weight >= TROUBLE)]
    if not afresh and set(signs) <= set(state.scope.recalled_by):
        return state.scope
    listed = await _shortlist(run, state, briefing, errors) if fingerprint or errors else []
    cases = [case for case in listed if case.kind == "incident"]
    comparisons, precedents = await asyncio.to_thread(_judge, run, briefing, cases)
    similar = await _similar(run, briefing, comparisons, errors)
    facts = [say("precedent.hit", id=c.label, title=c.title, likeness=c.score) for c in similar]
    if precedents and not facts:
        facts.append(say("precedent.none"))
    notes = _notes(run, briefing, listed)
    facts += list_cases(notes) if notes else []
    facts += still_open([case.id for case in await _still_open(run, briefing)])
    if state.request.mode == "replay" and fingerprint:
        # A replay stores no case, so its report carries what the incident is known by.
        facts.insert(0, say("precedent.fingerprint", features=written(fingerprint)))
    finding = Finding(
        facts=facts or [say("cases.none")], similar=[*similar, *notes], precedents=precedents
    )
    earlier = [item.finding for item in briefing.evidence if item.is_match]
    if (facts or earlier) and finding not in earlier:
        await _keep(run, state, finding)
    return replace(state.scope, recalled_by=list(dict.fromkeys([*state.scope.recalled_by, *signs])))


async def _still_open(run: Run, briefing: Briefing) -> list[Case]:
    """Those about a suspect, but for the thread's latest, which is never recalled."""
    request, suspects = briefing.request, [each.service for each in briefing.ranking.suspects]
    own = await thread_cases(run, request)
    going_on = [case for case in own if not case.is_over]
    return [
        case
        for case in (*going_on, *await open_elsewhere(run, request, own))
        if case.culprit in suspects and case.id != request.earlier_case
    ]


def _errors(briefing: Briefing) -> list[str]:
    """What the latest steps have turned up, then the pasted error, then the first suspect's."""
    asked = [item.finding for item in reversed(briefing.evidence) if not item.is_swept]
    logs = [each.excerpt or (each.observation and each.observation.logs) for each in asked]
    patterns = [
        *(error for digest in logs if digest for error in current_errors(digest)[:2]),
        *quoted_errors(briefing.evidence)[:1],
    ]
    leading = [p.template for suspect in briefing.ranking.suspects[:1] for p in suspect.patterns]
    found = [pattern.template for pattern in patterns if pattern.template not in leading[:1]]
    return [*list(dict.fromkeys(found))[: _MOST_ERRORS - 1], *leading[:1]]


async def _shortlist(run: Run, state: State, briefing: Briefing, errors: list[str]) -> list[Case]:
    request, catalog = state.request, run.catalog
    suspects = [suspect.service for suspect in briefing.ranking.suspects]
    known = {name: catalog.find(name) for name in [*suspects, *catalog.services]}
    services = [
        spelling
        for name, service in known.items()
        for spelling in (service.every_name if service else [name])
    ]
    cases = await run.past.precedents.shortlist(
        run.store.database, briefing.ranking.fingerprint, services, request.audience
    )
    for error in errors:
        cases += await run.past.search.nearest(
            as_query(error), request.audience, _HITS_AN_ERROR, request.environment
        )
    by_id: dict[str, Case] = {}
    for case in cases:
        by_id.setdefault(case.id, case)
    return [
        case
        for case in by_id.values()
        if case.has_finding
        # The thread's own incident is no precedent, unless it was cured and has come back.
        if case.id != request.earlier_case
        or case.reviewed
        or (case.fix_verified and not request.follows)
    ]


def _notes(run: Run, briefing: Briefing, listed: list[Case]) -> list[SimilarCase]:
    """The team's latest facts about the first suspect."""
    why = [Match(by="service", shared=[briefing.lead or ""])]
    return [
        summarise_case(case, _SAME_SERVICE, why)
        for case in listed
        if case.kind == "fact" and case.standing != "refuted"
        if case.environment in (None, briefing.request.environment)
        if (service := run.catalog.find(case.service or "")) and service.name == briefing.lead
    ][: run.settings.memory.hits]


def _judge(
    run: Run, briefing: Briefing, cases: list[Case]
) -> tuple[list[CaseComparison], list[Precedent]]:
    if not cases:
        return [], []
    catalog, request, present = run.catalog, briefing.request, briefing.ranking.fingerprint
    spellings = {each: s.name for s in catalog.services.values() for each in s.every_name}
    comparisons = compare(
        present, cases, FingerprintReader(present, briefing.observations, spellings)
    )

    # What was true of staging may be shown, and proves nothing of production.
    here = [
        each
        for each in comparisons
        if each.case.environment in (None, request.environment) or request.mode == "replay"
    ]
    return comparisons, precedents_among(here, catalog.known_as)


async def _similar(
    run: Run, briefing: Briefing, comparisons: Sequence[CaseComparison], errors: list[str]
) -> list[SimilarCase]:
    shown = await asyncio.to_thread(_worth_showing, comparisons, errors)
    store, audience = run.store, briefing.request.audience
    most = run.settings.memory.hits
    # The latest word on a fix counts, though older cases may be more alike.
    tried = [each for each in shown[most:] if each[0].outcome != "inconclusive"]
    tried.sort(key=lambda each: -(each[0].created or 0))
    return [await recollect(store, audience, *each) for each in [*shown[:most], *tried[:1]]]


def _worth_showing(
    comparisons: Sequence[CaseComparison], errors: list[str]
) -> list[tuple[Case, float, list[Match]]]:
    """Best first, each with its score and why it matched."""
    shown = []
    for each in (each for each in comparisons if each.case.standing != "refuted"):
        case, why = each.case, []
        text = "\n".join([*case.signatures, case.title, case.root_cause, case.body])
        same = [error for error in errors if quotes_error(text, error)]
        if same:
            why.append(Match(by="signature", shared=same))
        if each.likeness >= ALIKE:
            why.append(Match(by="fingerprint", shared=[*map(_legible, each.shared[:_MOST_SHARED])]))
        if why:
            shown.append((case, max(each.likeness, _SAME_ERROR * bool(same)), why))
    return sorted(shown, key=lambda each: -merit(each[1], each[0].standing == "confirmed"))


def _legible(name: str) -> str:
    service, kind, detail = parts_of(name)
    arrow = {"up": "↑", "down": "↓"}.get(detail) if kind != "state" else None
    return f"{service} {kind} {arrow}" if arrow else f"{service}: {detail}"


async def _keep(run: Run, state: State, finding: Finding) -> None:
    evidence = run.evidence.items
    item = Evidence(
        number=len(evidence) + 1,
        call=ToolCall(tool=MATCH_TOOL),
        why=say("goal.match"),
        at=max(each.at for each in evidence),
        finding=finding,
    )
    await run.evidence.add([item], state.request.entry("tool_call", data={"tool": MATCH_TOOL}))
