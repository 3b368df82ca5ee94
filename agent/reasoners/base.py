"""The interface that both reasoners implement, and what passes through it."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, Protocol

from pydantic import BaseModel

from agent.analysis.digests import Observation
from agent.analysis.ranking.suspects import Ranking, Status
from agent.catalog import Catalog
from agent.evidence import Evidence, RunbookExcerpt, SimilarCase
from agent.reasoners.comparing import CasesToCompare, Verdicts
from agent.reasoners.lessons import ThreadExcerpts
from agent.reasoners.understanding import Understanding, Utterance
from agent.request import Guidance, Request, ToolCall
from config.reasoning import AgentSettings
from memory.keys import Record
from memory.phrases import Phrase

StepProgress = Literal["forward", "stalled", "back"]
Limit = Literal["steps", "rounds", "tokens", "cost", "seconds"]


class Step(Record):
    # Unique within a run.
    number: int
    goal: Phrase
    # None for an open step, whose calls are chosen when it is reached.
    call: ToolCall | None = None
    # The numbers of the steps that must finish first. Other steps run together.
    needs: list[int] = []
    # What it should show if the hypothesis holds.
    expect: Phrase | None = None
    # If it fails, the plan has failed.
    critical: bool = False
    # The suspect that it could clear. Code sets this, whoever planned.
    tests: str | None = None


class Plan(Record):
    steps: list[Step] = []
    # These replace the remaining steps after a stall or a failed critical step.
    fallback: list[Step] = []
    risks: list[Phrase] = []
    drew_on: list[Phrase] = []
    # How it came about, if that is out of the ordinary.
    note: Phrase | None = None


class Attempt(Record):
    """A call that the loop made or refused to make again, and what came of it."""

    goal: Phrase
    call: ToolCall
    progress: StepProgress
    why: Phrase
    evidence: str | None = None
    failed: bool = False
    # The suspect that it spoke against.
    cleared: str | None = None


class CitedSuspect(Record):
    service: str
    confidence: float
    evidence: list[str]


class Conclusion(Record):
    status: Status
    headline: Phrase
    symptom: Phrase
    impact: Phrase
    root_cause: Phrase
    mitigation: Phrase
    long_term: Phrase
    suspects: list[CitedSuspect]
    key_evidence: list[str]
    # Only ever a proposal.
    action: ToolCall | None = None
    # For a person to copy. Only code builds it.
    command: str = ""
    # The ranking's first suspect, when a model has named another cause.
    overruled: str | None = None
    # Why each of a model's claims was left out that was.
    left_out: list[Phrase] = []
    is_by_model: bool = False

    @property
    def culprit(self) -> str | None:
        return self.suspects[0].service if self.status == "diagnosed" else None


class Answer(Record):
    """The ending of a question that is not about a cause."""

    lines: list[Phrase]
    evidence: list[str] = []
    left_out: list[Phrase] = []


class Review(Record):
    # "investigate" ends a question's turns, and starts the sweep.
    decision: Literal["continue", "replan", "respond", "investigate"]
    # For "replan": these replace the remaining steps.
    steps: list[Step] = []
    # For "respond", one of the two.
    conclusion: Conclusion | None = None
    answer: Answer | None = None


class Usage(BaseModel):
    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0


@dataclass(frozen=True)
class Briefing:
    """All that is known so far."""

    request: Request
    catalog: Catalog
    guidance: Guidance
    # What people have said since the run began.
    remarks: list[str]
    evidence: list[Evidence]
    observations: dict[str, Observation]
    ranking: Ranking
    similar: list[SimilarCase]
    remaining: list[Step]
    next_step_number: int
    steps_left: int
    # Each gives the call's canonical form, or raises `Refusal`.
    check_read: Callable[[ToolCall], ToolCall]
    check_action: Callable[[ToolCall], ToolCall]
    # The reasoner adds what it spends.
    usage: Usage
    # On the run's clock, in the team's zone.
    now: datetime
    limits: AgentSettings = field(default_factory=AgentSettings)
    # By time.monotonic().
    deadline: float = math.inf
    runbooks: list[RunbookExcerpt] = field(default_factory=list)
    tried: list[Attempt] = field(default_factory=list)
    # How many steps a new plan may have. With none, a review is the last turn.
    room: int = 0
    # What has just gone wrong. The remaining steps may not simply go on.
    setback: Phrase | None = None
    # What steps found before this evidence number may be asked again, as people have spoken since.
    steered_at: int = 0
    # What the sweep could not even try.
    blind_spots: list[Phrase] = field(default_factory=list)
    rounds_left: int = 0

    @property
    def seconds_left(self) -> float:
        return max(0, self.deadline - time.monotonic())

    @property
    def lead(self) -> str | None:
        """The leading hypothesis: that this service is the cause."""
        return next((suspect.service for suspect in self.ranking.suspects), None)

    def about(self, service: str) -> list[Evidence]:
        """The checks of a service that worked, abnormal ones first."""
        checks = [item for item in self.evidence if item.ok and item.service == service]
        return sorted(checks, key=lambda item: not item.finding.abnormal)


class ReasonerError(Exception):
    """The reasoner cannot go on, and the rules take over."""

    def __init__(self, reason: Phrase) -> None:
        super().__init__(reason.key)
        self.reason = reason


class LimitReached(Exception):
    """The next model call would take the run past a limit."""

    def __init__(self, limit: Limit) -> None:
        super().__init__(limit)
        self.limit = limit


class Reasoner(Protocol):
    async def plan(self, briefing: Briefing) -> Plan: ...

    async def act(self, briefing: Briefing, step: Step) -> list[ToolCall]:
        """The next calls towards an open step's goal, if it needs any."""

    async def review(self, briefing: Briefing) -> Review:
        """Steps that it asks for beyond the limit become what to try next."""


class Consultant(Reasoner, Protocol):
    """A model, for the length of one run."""

    @property
    def notice(self) -> Phrase | None:
        """What people should know of how it is set up."""

    async def consult(self, briefing: Briefing) -> Review:
        """A turn on a message that may be a mere question. There has been no sweep."""


class Account(Protocol):
    """What a model call is recorded under, and charged to. A briefing is one."""

    @property
    def request(self) -> Request: ...

    @property
    def limits(self) -> AgentSettings: ...

    @property
    def usage(self) -> Usage: ...


class LanguageModel(Protocol):
    async def understand(self, said: Utterance, limits: AgentSettings) -> Understanding | None: ...

    async def read_thread(
        self, request: Request, said: list[str], limits: AgentSettings
    ) -> ThreadExcerpts | None: ...

    def begin(self) -> Consultant: ...

    async def compare(self, asked: CasesToCompare, limits: AgentSettings) -> Verdicts | None: ...

    async def outage(self) -> Phrase | None:
        """Why it should not be asked just now, if it should not."""

    async def close(self) -> None: ...
