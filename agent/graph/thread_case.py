"""A thread is one incident: which case an investigation adds to, and when it betters that case."""

from agent.graph.context import Run
from agent.graph.state import State
from agent.request import Guidance, Request
from memory.cases.history import ENDINGS, LAPSE_SECONDS, CaseHistory
from memory.cases.record import FALSE_ALARM, Case

# Kinds of cause that say where the trouble is, and not what it is.
_VAGUE = ("", "errors", "latency")


async def thread_cases(run: Run, request: Request) -> list[Case]:
    """Those of the request's environment, the one last added to first."""
    if request.mode != "chat":
        return []
    history = CaseHistory(run.store)
    cases = await history.cases_in(request.thread, request.earlier_runs, request.audience)
    return [case for case in cases if case.environment == request.environment]


def is_same_incident(earlier: Case, culprit: str | None) -> bool:
    """The same service is blamed again, and the earlier case is neither refuted nor cured."""
    blamed = earlier.service if earlier.root_cause else None
    return culprit is not None and blamed == culprit and earlier.standing == "guessed"


async def thread_case(run: Run, state: State) -> Case | None:
    """The case of the thread's latest investigation of the same environment."""
    return next(iter(await thread_cases(run, state.request)), None)


async def case_to_add_to(run: Run, state: State, found: Case) -> Case | None:
    """None if the thread has no case, or if what was found is another incident."""
    cases = await thread_cases(run, state.request)
    for case in sorted(cases, key=lambda case: case.service != found.service):
        if case.run_id == found.run_id or await _belongs(run, found, case):
            return case
    return None


async def _belongs(run: Run, found: Case, case: Case) -> bool:
    if FALSE_ALARM in case.signatures:
        # A person's word that nothing was wrong then must stand.
        return FALSE_ALARM in found.signatures or case.standing != "confirmed"
    if found.culprit is None:
        return True
    if _is_new_fault(found, case) or await _has_lapsed(run, case):
        return False
    if case.service is None or case.standing == "refuted":
        return True
    # Another culprit is another incident, unless it could account for this one.
    showed_signs = any(name.startswith(f"{found.culprit}|") for name in case.fingerprint)
    return showed_signs or any(
        one == other or other in (service.name for service in run.catalog.around([one]))
        for one, other in ((case.service, found.culprit), (found.culprit, case.service))
    )


def _is_new_fault(found: Case, case: Case) -> bool:
    """What comes of a different fault must not be written over a cure."""
    kinds = {found.error_type, case.error_type}
    is_other_kind = len(kinds) > 1 and kinds.isdisjoint(_VAGUE)
    return case.fix_verified and (case.service not in (None, found.culprit) or is_other_kind)


async def _has_lapsed(run: Run, case: Case) -> bool:
    history = await CaseHistory(run.store).of_case(case.id)
    endings = [each.at for each in history if each.kind in ENDINGS]
    ended = max([case.created or 0, case.closed_at or 0, *endings])
    return case.is_over and run.store.clock.now() - ended > LAPSE_SECONDS


def may_write_in(case: Case, request: Request) -> bool:
    """Words from a private place never go into a case that has been shared."""
    return case.origin.visibility == "private" or request.origin.visibility == "public"


def is_better(found: Case, case: Case, guidance: Guidance) -> bool:
    """Whether a later look's findings should take the place of those that the case holds."""
    if case.standing == "confirmed" or FALSE_ALARM in found.signatures:
        return False
    if FALSE_ALARM in case.signatures:
        return True
    called_wrong = [each.service for each in case.cautions if each.kind == "wrong_guess"]
    if case.reviewed:
        called_wrong.append(case.culprit)
    if found.culprit is None or found.culprit in called_wrong:
        return False
    if not case.has_cause:
        return True
    if guidance.by_guest:
        return False
    is_sharper = found.error_type not in (*_VAGUE, case.error_type)
    return found.culprit != case.culprit or is_sharper
