"""The JSON that a model must answer with, and the checks that it must pass (invariant 7)."""

import json
import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from agent.analysis.suspects import Status
from agent.reasoners.reasoner import Briefing, CitedSuspect, Conclusion, Review, Step
from agent.request import ToolCall
from memory.phrases import verbatim

Line = Annotated[str, Field(min_length=1, max_length=240)]
Paragraph = Annotated[str, Field(min_length=1, max_length=1000)]

_EVIDENCE_ID = re.compile(r"\bE\d+\b", re.ASCII)
# A reply of many unmatched braces must not cost quadratic time.
_MOST_OPENINGS_TRIED = 20


class BadReply(Exception):
    """The message tells the model what to mend."""


class StepReply(BaseModel):
    goal: Line
    tool: str
    args: dict[str, Any] = {}
    # Positions in the same list, from 1.
    needs: list[int] = []


class PlanReply(BaseModel):
    steps: list[StepReply]


class SuspectReply(BaseModel):
    service: str
    confidence: float = Field(ge=0, le=1)
    evidence: list[str] = Field(min_length=1)


class ConclusionReply(BaseModel):
    status: Status
    headline: Line
    symptom: Paragraph
    impact: Paragraph
    root_cause: Paragraph
    mitigation: Paragraph
    long_term: Paragraph
    suspects: list[SuspectReply] = Field(default=[], max_length=10)
    key_evidence: list[str] = []
    action: ToolCall | None = None


class ReviewReply(BaseModel):
    decision: Literal["continue", "replan", "respond"]
    steps: list[StepReply] | None = None
    conclusion: ConclusionReply | None = None


def json_in(reply: str) -> Any:
    """The first JSON object, past any reasoning, prose or code fence."""
    answer = reply.rpartition("</think>")[2]
    for opening in list(re.finditer(r"(?m)^[^{\n]*?(\{)", answer))[:_MOST_OPENINGS_TRIED]:
        try:
            return json.JSONDecoder().raw_decode(answer, opening.start(1))[0]
        except (ValueError, RecursionError):
            # An object that opens like JSON and then breaks must not yield one of its parts.
            if re.match(r'\{\s*"', answer[opening.start(1) :]):
                break
    raise BadReply("the reply holds no complete JSON object")


def to_steps(replies: list[StepReply], briefing: Briefing) -> list[Step]:
    """Steps beyond the budget are dropped."""
    before = briefing.next_step_number - 1
    steps = []
    for position, reply in enumerate(replies[: briefing.steps_left], 1):
        if any(not 1 <= needed < position for needed in reply.needs):
            raise BadReply(f"step {position} may only need earlier steps")
        steps.append(
            Step(
                number=before + position,
                goal=verbatim(reply.goal),
                call=briefing.check_read(ToolCall(tool=reply.tool, args=reply.args)),
                needs=[before + needed for needed in reply.needs],
            )
        )
    return steps


def to_review(reply: ReviewReply, briefing: Briefing) -> Review:
    if reply.decision == "respond":
        if reply.conclusion is None:
            raise BadReply('"respond" needs a "conclusion"')
        return Review(decision="respond", conclusion=_to_conclusion(reply.conclusion, briefing))
    if not briefing.steps_left:
        raise BadReply('no steps are left, so the decision must be "respond"')
    if reply.decision == "continue":
        if not briefing.remaining:
            raise BadReply('the plan is finished, so the decision must be "respond" or "replan"')
        return Review(decision="continue")
    if not reply.steps:
        raise BadReply('"replan" needs "steps"')
    return Review(decision="replan", steps=to_steps(reply.steps, briefing))


def _to_conclusion(reply: ConclusionReply, briefing: Briefing) -> Conclusion:
    prose = {name: value for name, value in reply if isinstance(value, str) and name != "status"}
    listed = [*reply.key_evidence, *(i for suspect in reply.suspects for i in suspect.evidence)]
    _check_citations(listed, " ".join(prose.values()), briefing)
    suspects = sorted(
        (_to_suspect(suspect, briefing) for suspect in reply.suspects),
        key=lambda suspect: -suspect.confidence,
    )
    telling = {
        e.id for e in briefing.evidence if e.finding.abnormal or e.finding.excerpt or e.is_quote
    }
    if reply.status == "diagnosed" and not (
        suspects and telling.intersection(suspects[0].evidence)
    ):
        raise BadReply('"diagnosed" needs a suspect whose evidence shows something wrong')
    if reply.status == "healthy" and (suspects or briefing.ranking.status != "healthy"):
        raise BadReply('some checks failed or were abnormal, so the status cannot be "healthy"')
    return Conclusion(
        status=reply.status,
        suspects=suspects,
        key_evidence=list(dict.fromkeys(listed))[:6],
        action=reply.action and briefing.check_action(reply.action),
        **{name: verbatim(text) for name, text in prose.items()},
    )


def _check_citations(listed: list[str], prose: str, briefing: Briefing) -> None:
    usable = {item.id for item in briefing.evidence if item.ok}
    if wrong := [cited for cited in listed if cited not in usable]:
        raise BadReply(f"{', '.join(wrong)}: no such evidence, or its check failed")
    # An error code such as E11000 looks like an id, but stands in what was found.
    seen = (
        " ".join(f"{item.id} {item.finding}" for item in briefing.evidence) + briefing.request.text
    )
    if wrong := sorted(set(_EVIDENCE_ID.findall(prose)) - set(_EVIDENCE_ID.findall(seen))):
        raise BadReply(f"{', '.join(wrong)}: no such evidence")


def _to_suspect(reply: SuspectReply, briefing: Briefing) -> CitedSuspect:
    # A dependency can be a suspect without being configured.
    unconfigured = {callee for _, callee in briefing.catalog.calls} | {
        suspect.service for suspect in briefing.ranking.suspects
    }
    name = reply.service
    if name not in unconfigured:
        name = briefing.catalog.resolve(name).name
    if name in briefing.guidance.ruled_out:
        raise BadReply(f"the engineers have ruled out {name}")
    return CitedSuspect(service=name, confidence=reply.confidence, evidence=reply.evidence)
