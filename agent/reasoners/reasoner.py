"""The interface that both reasoners implement, and what passes through it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from pydantic import BaseModel

from agent.analysis.digests import Observation
from agent.analysis.suspects import Ranking, Status
from agent.catalog import Catalog
from agent.evidence import Evidence, SimilarCase
from agent.request import Guidance, Request, ToolCall
from memory.keys import Record
from memory.phrases import Phrase


class Step(Record):
    # Unique within a run.
    number: int
    goal: Phrase
    call: ToolCall
    # The numbers of the steps that must finish first. Other steps run together.
    needs: list[int] = []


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

    @property
    def culprit(self) -> str | None:
        return self.suspects[0].service if self.status == "diagnosed" else None


class Review(Record):
    decision: Literal["continue", "replan", "respond"]
    # For "replan": these replace the remaining steps.
    steps: list[Step] = []
    conclusion: Conclusion | None = None


class Usage(BaseModel):
    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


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

    def about(self, service: str) -> list[Evidence]:
        """The checks of a service that worked, abnormal ones first."""
        checks = [item for item in self.evidence if item.ok and item.service == service]
        return sorted(checks, key=lambda item: not item.finding.abnormal)


class ReasonerError(Exception):
    """The reasoner cannot go on, and the rules take over."""

    def __init__(self, reason: Phrase) -> None:
        super().__init__(reason.key)
        self.reason = reason


class Reasoner(Protocol):
    async def plan(self, briefing: Briefing) -> list[Step]: ...

    async def review(self, briefing: Briefing) -> Review:
        """Must respond when no steps are left."""
