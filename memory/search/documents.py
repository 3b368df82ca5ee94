"""A case with its episodes, as the indexes read it."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import func, select

from memory.case_rows import from_row
from memory.cases import Case
from memory.database import Database
from memory.search.passages import passages
from memory.search.relevance import without_services
from memory.tables.cases import cases, episodes

_TITLE_WEIGHT = 3
_SUMMARY_CHARACTERS = 300


@dataclass(frozen=True, eq=False)
class Document:
    case: Case
    # The starts of the episodes' observations: those that helped, and the others.
    findings: list[str]
    dead_ends: list[str]
    goals: list[str]

    def text(self) -> str:
        """Everything by which the case can be found."""
        titles = [self.case.title] * (_TITLE_WEIGHT - 1)
        rest = [self.case.service or "", *self.dead_ends, *self.goals]
        return "\n".join([*titles, self.trouble(), *rest])

    def trouble(self) -> str:
        """What went wrong, without the routine checks that all investigations share."""
        case = self.case
        parts = [case.title, case.body, case.root_cause, case.resolution]
        return "\n".join([*parts, *case.signatures, *self.findings])

    def passages(self) -> list[str]:
        """What is embedded. The limits bound its cost; keywords cover the rest."""
        case = self.case
        parts = [
            (f"{case.title}\n{case.body}", 6),
            (f"{case.root_cause}\n{case.resolution}", 2),
            ("\n".join(case.signatures), 2),
            *((finding, 1) for finding in self.findings[:6]),
        ]
        services = [case.service] if case.service else []
        found = [
            passage
            for text, limit in parts
            for passage in passages(without_services(text, services), limit)
        ]
        return found or [case.title]


async def changed_since(database: Database, revision: int) -> tuple[list[Document], int]:
    """The documents changed after a revision, and the revision to ask with next."""
    changed = cases.c.revision > revision
    summary = func.substr(episodes.c.observation, 1, _SUMMARY_CHARACTERS).label("summary")
    async with database.read() as connection:
        rows = (await connection.execute(select(cases).where(changed))).mappings().all()
        if not rows:
            return [], revision
        steps = defaultdict(list)
        for step in await connection.execute(
            select(episodes.c.case_id, episodes.c.goal, episodes.c.outcome, summary)
            .join_from(episodes, cases)
            .where(changed)
            .order_by(episodes.c.id)
        ):
            steps[step.case_id].append(step)
    documents = [
        Document(
            from_row(Case, row),
            findings=[step.summary for step in steps[row["id"]] if step.outcome == "helped"],
            dead_ends=[step.summary for step in steps[row["id"]] if step.outcome != "helped"],
            goals=[step.goal for step in steps[row["id"]]],
        )
        for row in rows
    ]
    return documents, max(row["revision"] for row in rows)
