"""The actions that were run for cases, and how each ended."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Literal, NamedTuple

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from memory.cases.episodes import ACTION_STEP
from memory.cases.record import Case
from memory.cases.recurrence.fixes import FIX_WORDS
from memory.db.tables.actions import actions
from memory.db.tables.cases import episodes

FixEnding = Literal["helped", "relapsed", "failed"]

# An action that never ran, or whose effect could not be seen, says nothing either way.
_ENDINGS: dict[str, FixEnding] = {
    "verified": "helped",
    "relapsed": "relapsed",
    "no_effect": "failed",
    "worse": "failed",
}
_DOUBT = re.compile(r"(?i)\b(not?|never|but|only|failed|then|and)\b|n['’]t|[没无未不但再并和]|然后")


class FixAttempt(NamedTuple):
    tool: str
    service: str | None
    ending: FixEnding
    at: float


def recorded_attempt(case: Case) -> list[FixAttempt]:
    """The fix of an imported case, if its record plainly names one and no other."""
    if case.run_id or _DOUBT.search(case.resolution):
        return []
    return [
        FixAttempt(tool, case.service, "helped", case.closed_at or case.created or 0)
        for tool, words in FIX_WORDS.items()
        if re.match(rf"(?i)\W*(we |已)?({words.opening})", case.resolution)
    ]


async def attempts_of(
    connection: AsyncConnection, case_ids: Collection[str] | None
) -> dict[str, list[FixAttempt]]:
    """By case. None stands for every case."""
    recorded, remembered = select(actions), select(episodes).filter_by(step=ACTION_STEP)
    if case_ids is not None:
        recorded = recorded.where(actions.c.case_id.in_(case_ids))
        remembered = remembered.where(episodes.c.case_id.in_(case_ids))
    found: defaultdict[str, list[FixAttempt]] = defaultdict(list)
    runs = set()
    for action in await connection.execute(recorded):
        proposal, ending = action.terms["proposal"], _ENDINGS.get(action.state)
        runs.add(action.run_id)
        if ending and not proposal.get("undoes"):
            tool, service = proposal["call"]["tool"], proposal["target"]["name"]
            found[action.case_id].append(FixAttempt(tool, service, ending, action.finished_at or 0))
    # The ledger knows of later relapses, but a case from another installation has only episodes.
    for step in await connection.execute(remembered):
        if step.run_id not in runs and step.outcome != "inconclusive":
            found[step.case_id].append(FixAttempt(step.tool, step.service, step.outcome, step.at))
    return found
