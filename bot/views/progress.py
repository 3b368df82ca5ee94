"""The one message that is edited while a run works, and shrinks to one line when it is done."""

from dataclasses import replace
from typing import Literal, Self

from agent.events import (
    AnswerEvent,
    ErrorEvent,
    Event,
    PlanEvent,
    ReportEvent,
    StatusEvent,
    StepCompleteEvent,
)
from agent.reasoners.base import Step
from agent.request import Request
from bot.chat.messages import Message, Section, Text
from bot.views.brevity import briefly
from bot.views.translator import Translator
from memory.db.outbox import View
from memory.keys import Record
from memory.phrases import Moment, Phrase, say

_MARKS = {"waiting": "○ ", "done": "✓ ", "failed": "✗ ", "skipped": "– "}


class StepLine(Record):
    number: int
    goal: Phrase
    state: Literal["waiting", "done", "failed", "skipped"] = "waiting"
    # While it waits, what it should show. Afterwards, why it did not lead forward.
    note: Phrase | None = None

    @classmethod
    def of(cls, step: Step) -> Self:
        notes = [
            *([say("step.critical")] if step.critical else []),
            *([say("step.open")] if step.call is None else []),
            *([say("step.expect", outcome=step.expect)] if step.expect else []),
        ]
        note = say("joined", parts=notes) if notes else None
        return cls(number=step.number, goal=step.goal, note=note)

    @property
    def text(self) -> Phrase:
        return (
            say("step.noted", goal=self.goal, note=briefly(self.note)) if self.note else self.goal
        )


class Progress(View):
    kind = "progress"
    environment: str
    phase: Literal["working", "done", "answered", "stopped", "failed"] = "working"
    # Until a sweep has findings, it is not known to be an investigation.
    may_be_question: bool = False
    findings: list[Phrase] = []
    steps: list[StepLine] = []
    plan_notes: list[Phrase] = []
    notice: Phrase | None = None
    since: float | None = None
    remarks: list[str] = []
    ending: list[Phrase] = []

    @classmethod
    def opening(cls, request: Request) -> Self:
        return cls(
            environment=request.environment,
            since=request.guidance.since,
            may_be_question=request.may_be_question,
        )

    @property
    def is_overtaken(self) -> bool:
        """The report is ready, so this is not worth posting if it has not been yet."""
        return self.phase in ("done", "answered")

    @property
    def is_question(self) -> bool:
        return self.may_be_question and not self.findings

    def after(self, event: Event) -> Self:
        """An event that comes twice, as after a crash, changes nothing more."""
        match event:
            case StatusEvent():
                return self._with(**{name: news for name, news in event if news and name != "type"})
            case PlanEvent(steps=steps, notes=notes):
                kept = [step for step in self.steps if step.state != "waiting"]
                return self._with(
                    steps=[*kept, *map(StepLine.of, steps)],
                    plan_notes=[*self.plan_notes, *(n for n in notes if n not in self.plan_notes)],
                )
            case StepCompleteEvent(step=number, ok=ok, evidence=evidence, note=note):
                state = "failed" if not ok else "done" if evidence else "skipped"
                return self._marking({number}, state, note)
            case ReportEvent():
                return self.ended("done")
            case AnswerEvent():
                return self.ended("answered")
            case ErrorEvent() if self.phase == "working":
                return self.ended("failed")
        return self

    def ended(self, phase: Literal["done", "answered", "stopped", "failed"]) -> Self:
        waiting = {step.number for step in self.steps if step.state == "waiting"}
        return self._marking(waiting, "skipped")._with(phase=phase)

    def _marking(self, numbers: set[int], state: str, note: Phrase | None = None) -> Self:
        marked = {"state": state, "note": note}
        return self._with(
            steps=[
                step.model_copy(update=marked) if step.number in numbers else step
                for step in self.steps
            ]
        )

    def _with(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


def progress_message(progress: Progress, translator: Translator) -> Message:
    stage = "reading" if progress.is_question and progress.phase == "working" else progress.phase
    phase = say(f"progress.{stage}", environment=progress.environment)
    if progress.is_overtaken:
        line = translator.line(say("progress.line", parts=[phase, *_what_lasts(progress)]))
        return Message(translator.text(phase), [Section([line])])
    # If it ends with no report, what it had found is all that there is.
    is_passing = progress.phase == "working"
    work = [
        replace(section, is_passing=is_passing) for section in work_so_far(progress, translator)
    ]
    return Message(translator.text(phase), [Section([translator.bold(phase)]), *work])


def work_so_far(progress: Progress, translator: Translator) -> list[Section]:
    sections = []
    if progress.since and not progress.is_question:
        since = say("progress.since", at=Moment(at=progress.since))
        sections.append(Section([translator.line(since)]))
    if progress.remarks:
        remarks = (say("progress.remark", text=remark) for remark in progress.remarks)
        sections.append(Section(translator.lines(remarks)))
    if progress.findings:
        findings = map(briefly, progress.findings)
        sections.append(translator.section("progress.findings", findings, bullets=True))
    if progress.notice:
        sections.append(Section([translator.line(say("card.warning", warning=progress.notice))]))
    if progress.steps:
        lines = [[Text(_MARKS[step.state]), *translator.line(step.text)] for step in progress.steps]
        heading = say("progress.checks" if progress.is_question else "progress.plan")
        notes = translator.lines(progress.plan_notes)
        sections.append(Section([*lines, *notes], translator.text(heading)))
    return sections


def _what_lasts(progress: Progress) -> list[Phrase]:
    """Only what no other message says."""
    parts = []
    if progress.since and not progress.is_question:
        parts.append(say("progress.since.done", at=Moment(at=progress.since)))
    if progress.notice and progress.phase == "answered":
        parts.append(say("card.warning", warning=progress.notice))
    # The card says how its action ended.
    return parts + [line for line in progress.ending if "action" not in line.params]
