"""What an investigation gives back."""

from agent.actions.action import State
from agent.evidence import Evidence, SimilarCase
from agent.reasoners.reasoner import Conclusion, Usage
from agent.request import ToolCall
from memory.keys import Record
from memory.outbox import View
from memory.phrases import Phrase


class Citation(Record):
    id: str
    subject: Phrase
    facts: list[Phrase]


class Report(View):
    kind = "report"
    environment: str
    conclusion: Conclusion
    # Two or three lines: what is wrong, what to do, and whether it has happened before.
    verdict: list[Phrase]
    citations: list[Citation]
    mitigation: list[Phrase]
    unchecked: list[Phrase]
    similar: list[SimilarCase]
    reasoner: Phrase


class ActionResult(Record):
    call: ToolCall
    state: State


class Result(Record):
    # None for an action that was asked for outright.
    report: Report | None
    evidence: list[Evidence]
    actions: list[ActionResult]
    refusal: Phrase | None
    usage: Usage
    seconds: float
