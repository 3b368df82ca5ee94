"""The graph's state, in parts. A node returns the parts that it changed.

It is checkpointed as plain JSON, and refers to evidence by number. A waiting card's state outlives
upgrades, so a new field needs a default, and any other change a step in `checkpoints.py`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from agent.actions.action import ActionState, Proposal
from agent.catalog import Catalog
from agent.reasoners.base import Answer, Attempt, Conclusion, Plan, Step, StepProgress, Usage
from agent.report import CitedAnswer, Report
from agent.request import Guidance, Request, ToolCall
from memory.keys import Record
from memory.phrases import Phrase


@dataclass(frozen=True)
class Scope:
    """Where the run was told to look, and where it could not."""

    guidance: Guidance = field(default_factory=Guidance)
    # What was said while it worked, by the id of the remark.
    remarks: Mapping[str, str] = field(default_factory=dict)
    asked_after: Sequence[str] = ()
    # The first evidence number after the latest remark.
    steered_at: int = 0
    # A message that may have been a question has proved to need the sweep.
    needs_sweep: bool = False
    # What the sweep could not even try.
    blind_spots: Sequence[Phrase] = ()
    # Those of them that could hide a whole service's trouble.
    unseen: Sequence[Phrase] = ()
    # The errors and signs that past cases have been searched for.
    recalled_by: Sequence[str] = ()


@dataclass(frozen=True)
class Agenda:
    """The plan as it stands."""

    remaining: Sequence[Step] = ()
    steps_planned: int = 0
    # How many steps the next plan may have.
    room: int = 0
    fallback: Sequence[Step] = ()
    # Steps that were wanted, and that the step limit left no room for.
    cut_off: Sequence[Step] = ()
    # For an alert's next firing: what it is known by, and the plan that was made for it.
    alert_key: str | None = None
    first_plan: Plan | None = None


class StepOutcome(Record):
    step: Step
    progress: StepProgress
    why: Phrase
    evidence: str | None = None
    failed: bool = False
    # An open step that found no call worth making.
    was_idle: bool = False


@dataclass(frozen=True)
class LoopProgress:
    steps_run: int = 0
    rounds: int = 0
    tried: Sequence[Attempt] = ()
    # Of the latest round.
    outcomes: Sequence[StepOutcome] = ()
    setback: Phrase | None = None
    setbacks: int = 0


class NoCard(Record):
    """Why an action that was wanted got no card."""

    reason: Phrase
    # "unfit" is a detail: a person could still do what was advised. "doubtful" speaks against the
    # fix itself. The others are what the reader most needs to hear next.
    kind: Literal["unfit", "doubtful", "forbidden", "tried", "failed_before", "futile"] = "unfit"


@dataclass(frozen=True)
class RunOutcome:
    conclusion: Conclusion | None = None
    rules_concluded: bool = False
    # In place of a conclusion, and then as it was sent.
    answer: Answer | None = None
    sent_answer: CitedAnswer | None = None
    proposal: Proposal | None = None
    # What past cases of the same trouble say against the proposal.
    warnings: Sequence[Phrase] = ()
    # The same proposal already waits on a card in this thread.
    card_is_up: bool = False
    # A card in this thread that still waits, for a service that has since been ruled out.
    overtaken_card: ToolCall | None = None
    no_card: NoCard | None = None
    report: Report | None = None
    case_id: str | None = None
    action_id: str | None = None
    action_state: ActionState = "proposed"


class Stop(Record):
    """Why the loop ended before it was done."""

    reason: Phrase
    # It is stuck, as against out of steps, tokens or time.
    hands_over: bool = False


@dataclass(frozen=True)
class Spent:
    """What the run's evidence log, budget and reasoner had come to when the last node ended."""

    evidence_count: int = 0
    usage: Usage = field(default_factory=Usage)
    # Time spent working, without the wait for a decision.
    seconds: float = 0
    stop: Stop | None = None
    # Why the rules took over from the model, for the rest of the run.
    model_failure: Phrase | None = None


StatePart = Scope | Agenda | LoopProgress | RunOutcome | Spent
Changes = Sequence[StatePart]

CHANNELS: Mapping[type, str] = {
    Scope: "scope",
    Agenda: "plan",
    LoopProgress: "progress",
    RunOutcome: "outcome",
    Spent: "spent",
}


@dataclass(frozen=True)
class State:
    request: Request
    scope: Scope = field(default_factory=Scope)
    plan: Agenda = field(default_factory=Agenda)
    progress: LoopProgress = field(default_factory=LoopProgress)
    outcome: RunOutcome = field(default_factory=RunOutcome)
    spent: Spent = field(default_factory=Spent)

    @property
    def is_question(self) -> bool:
        """As far as is known yet."""
        return self.request.may_be_question and not self.scope.needs_sweep

    def having(self, *parts: StatePart) -> "State":
        by_channel: dict[str, Any] = {CHANNELS[type(part)]: part for part in parts}
        return replace(self, **by_channel)


def is_bare_replay(request: Request, catalog: Catalog) -> bool:
    """Of telemetry alone, which is known to hold an incident. One with state is judged as live."""
    return request.mode == "replay" and catalog.shared.recorded is None
