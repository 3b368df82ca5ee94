"""The graph's state. It is checkpointed as plain JSON, and refers to evidence by number.

A waiting card's state outlives upgrades, so a new field needs a default.
"""

from pydantic import BaseModel

from agent.actions.action import Proposal
from agent.actions.action import State as ActionState
from agent.reasoners.reasoner import Conclusion, Step, Usage
from agent.report import Report
from agent.request import Guidance, Request, ToolCall
from memory.phrases import Phrase


class State(BaseModel):
    request: Request
    guidance: Guidance = Guidance()
    # What was said while it worked, by the id of the remark.
    remarks: dict[str, str] = {}
    asked_after: list[str] = []
    evidence_count: int = 0
    # What the sweep could not even try.
    blind_spots: list[Phrase] = []
    remaining: list[Step] = []
    steps_planned: int = 0
    steps_run: int = 0
    # Why the rules took over from the model, for the rest of the run.
    model_failure: Phrase | None = None
    usage: Usage = Usage()
    conclusion: Conclusion | None = None
    proposal: Proposal | None = None
    # The same proposal already waits on a card in this thread.
    card_is_up: bool = False
    # A card in this thread that still waits, for a service that has since been ruled out.
    overtaken_card: ToolCall | None = None
    # Why an action that was wanted got no card.
    refusal: Phrase | None = None
    report: Report | None = None
    case_id: str | None = None
    action_id: str | None = None
    action_state: ActionState = "proposed"
    # Time spent working, without the wait for a decision.
    seconds: float = 0
