"""What tool calls found. Graph state and reports refer to it by id (invariant 7)."""

from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.analysis.alert import Alert
from agent.analysis.digests import LogDigest, Observation, Window
from agent.analysis.fixes import Fix, Need
from agent.analysis.metrics.curves import Drawing
from agent.analysis.similarity.precedents import Precedent
from agent.analysis.traces.waterfall import Waterfall
from agent.request import Request, ToolCall
from memory.cases.record import Caution, Provenance
from memory.db.database import Database
from memory.db.tables.conversation import evidence as evidence_table
from memory.keys import Record
from memory.phrases import Phrase, say, verbatim
from memory.search.query import Match

SWEEP = say("goal.sweep")
QUOTE_TOOL = "read_message"
# Code runs it, with all that the evidence shows. It is no tool for a model to call.
MATCH_TOOL = "match_cases"
_CONFIRMED = 0.2


class SimilarCase(Record):
    id: str
    title: str
    score: float
    created: float | None
    service: str | None
    root_cause: str
    resolution: str
    fix_verified: bool
    confirmed: bool
    signatures: list[str]
    link: str | None
    is_fact: bool = False
    why: list[Match] = []
    confirmed_by: str | None = None
    cautions: list[Caution] = []
    # How often it has happened, and what has helped.
    recurrence: Phrase | None = None
    environment: str | None = None
    # The calls of its investigation that did the most, best first.
    helped: list[ToolCall] = []
    short_id: str | None = None
    # Of a write-up: how it opens, the sentence that matched, and its file.
    summary: str = ""
    passage: str = ""
    path: str | None = None
    impact: str = ""
    is_imported: bool = False
    cause_from: Provenance = "stated"
    fix_from: Provenance = "stated"
    # One that is only related says how it differs: in a model's words, or by those that it lacks.
    is_same: bool = True
    difference: str = ""
    missing: list[str] = []

    @property
    def label(self) -> str:
        """The id to show to a person."""
        return self.short_id or self.id


class RunbookExcerpt(Record):
    id: str
    title: str
    link: str | None = None
    # The passage that applies. Empty when only the link is known.
    excerpt: str = ""
    section: str = ""
    # An alert links to it, or has its name. It was not merely found by a search.
    is_the_alerts: bool = False


class FoundEntry(Record):
    """A log entry, with its stack trace."""

    service: str
    time: float | None
    text: str
    # How many entries it stands for, itself included.
    count: int


class Finding(Record):
    """What a read-only tool returns."""

    # Most telling first.
    facts: list[Phrase] = []
    # What it could not see. With no facts at all, the check has failed.
    gaps: list[Phrase] = []
    abnormal: bool = False
    # Its one fact says that nothing matched.
    is_empty: bool = False
    # A gap is a source's failure, as against a source that is missing or silent.
    source_failed: bool = False
    # Its facts are true, but the source has said nothing for a while.
    stale: bool = False
    # Feeds the ranking, so a tool leaves it out of a filtered or shortened view.
    observation: Observation | None = None
    # The same, by service, from a tool that is about no single one.
    concerns: dict[str, Observation] = {}
    # Firing, and about no known service. Most urgent first.
    stray_alerts: list[Alert] = []
    # Services that a sweep too small for them all should read first.
    worth_a_look: list[str] = []
    # When the trouble of each of those began, where that is known.
    began: dict[str, float] = {}
    # Worth saying among the first findings, whether or not the ranking blames it.
    latest_change: Phrase | None = None
    # The zone of each node that has one.
    zones: dict[str, str] = {}
    # How the service would be given more of each, from what it has now.
    fixes: dict[Need, Fix] = {}
    # The log lines behind a view that has no observation, for a person who asks to see them.
    excerpt: LogDigest | None = None
    # The entries and the pages that its facts quote, for the same. Entries are oldest first.
    entries: list[FoundEntry] = []
    runbooks: list[RunbookExcerpt] = []
    # Posted once the run has ended.
    chart: Drawing | None = None
    waterfall: Waterfall | None = None
    # Beside a ranking's chart, and never posted: the signals of the services that it leaves out.
    undrawn: list[Drawing] = []
    similar: list[SimilarCase] = []
    # Feeds the ranking.
    precedents: list[Precedent] = []
    # The time of the newest data that it rests on. None means that it read the present state.
    latest: float | None = None
    # Where it came from, for a tool that is not tied to one of a service's sources.
    source: str = ""
    link: str | None = None


class Evidence(Record):
    number: int
    call: ToolCall
    why: Phrase
    at: float
    finding: Finding
    source: str = ""
    link: str | None = None
    window: Window | None = None

    @property
    def id(self) -> str:
        return f"E{self.number}"

    @property
    def ok(self) -> bool:
        return bool(self.finding.facts)

    @property
    def service(self) -> str | None:
        return self.call.service

    @property
    def is_swept(self) -> bool:
        """As against asked for by a plan."""
        return self.why == SWEEP

    @property
    def is_quote(self) -> bool:
        return self.call.tool == QUOTE_TOOL

    @property
    def is_match(self) -> bool:
        return self.call.tool == MATCH_TOOL

    @property
    def subject(self) -> Phrase:
        return subject_of(self.call)

    @property
    def summary(self) -> list[Phrase]:
        return [*self.finding.facts, *self.finding.gaps]


def subject_of(call: ToolCall) -> Phrase:
    """What a call looks at, in words: "order-service logs"."""
    if call.is_external:
        return verbatim(call.tool)
    topic = call.args["from"] if call.tool == QUOTE_TOOL else call.tool
    return say(f"subject.{topic}", service=call.service or "")


async def save_evidence(
    connection: AsyncConnection, request: Request, batch: list[Evidence]
) -> None:
    """Replaces whatever an interrupted try left from this batch's first number on."""
    await connection.execute(
        evidence_table.delete().where(
            evidence_table.c.run_id == request.run_id, evidence_table.c.number >= batch[0].number
        )
    )
    rows = [
        {
            "run_id": request.run_id,
            "number": item.number,
            "body": item.model_dump(mode="json", exclude_defaults=True),
            "channel": request.origin.channel,
            "visibility": request.origin.visibility,
            "standing": "guessed",
            "created_at": item.at,
        }
        for item in batch
    ]
    await connection.execute(evidence_table.insert(), rows)


async def load_evidence(database: Database, run_id: str) -> list[Evidence]:
    query = select(evidence_table.c.body).where(evidence_table.c.run_id == run_id)
    async with database.read() as connection:
        bodies = await connection.scalars(query.order_by(evidence_table.c.number))
    return [Evidence.model_validate(body) for body in bodies]


def still_current(evidence: Iterable[Evidence]) -> list[Evidence]:
    """Without the readings that a later one of the same thing has replaced."""
    latest = {item.id if item.is_quote else item.call.model_dump_json(): item for item in evidence}
    return sorted(latest.values(), key=lambda item: item.number)


def observations_in(evidence: Iterable[Evidence]) -> dict[str, Observation]:
    """Per service, the latest reading of each kind."""
    merged: dict[str, Observation] = {}
    for item in evidence:
        found = dict(item.finding.concerns)
        if item.service and item.finding.observation:
            found[item.service] = item.finding.observation
        for name, seen in found.items():
            merged[name] = merged.get(name, seen).updated_by(seen)
    return merged


def merit(score: float, is_confirmed: bool) -> float:
    """Of cases that are about as alike, a confirmed one comes before a guess."""
    return score + _CONFIRMED * is_confirmed


def similar_in(evidence: Iterable[Evidence]) -> list[SimilarCase]:
    """Each recalled case once, best first, with every reason why it was found."""
    found = [case for item in evidence for case in item.finding.similar]
    found.sort(key=lambda case: -merit(case.score, case.confirmed))
    best: dict[str, SimilarCase] = {}
    for case in found:
        first = best.setdefault(case.id, case)
        why = [*first.why, *(m for m in case.why if all(m.by != had.by for had in first.why))]
        update = {"why": why, "recurrence": first.recurrence or case.recurrence}
        best[case.id] = first.model_copy(update=update)
    return list(best.values())


def shown_cases(similar: list[SimilarCase], most: int) -> list[SimilarCase]:
    """Incidents, and then team facts, which take no incident's place."""
    incidents = [case for case in similar if not case.is_fact]
    return [*incidents[:most], *[case for case in similar if case.is_fact][:most]]
