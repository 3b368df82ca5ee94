"""Reasons with a model, by native tool calls. Every reply is checked before it is used."""

import asyncio
import math
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from langchain_core.messages import AIMessage

from agent.reasoners.base import Briefing, LimitReached, Plan, ReasonerError, Review, Step
from agent.reasoners.comparing import CasesToCompare, Verdicts
from agent.reasoners.lessons import ThreadExcerpts
from agent.reasoners.model.client import ModelClient, PromptTooLong, cut_off, is_cut_off
from agent.reasoners.model.comparing import compare
from agent.reasoners.model.context_window import Counts
from agent.reasoners.model.dialogue import Dialogue
from agent.reasoners.model.layout import section
from agent.reasoners.model.lessons import read_thread
from agent.reasoners.model.prompt import Prompt
from agent.reasoners.model.toolbox import Toolbox
from agent.reasoners.model.turn import Turn, TurnReader, as_answer, tidied
from agent.reasoners.model.understanding import understand
from agent.reasoners.plans import best_of
from agent.reasoners.understanding import Understanding, Utterance
from agent.reasoners.urgency import is_critical
from agent.request import Request, ToolCall
from config.reasoning import AgentSettings, ModelSettings
from memory.db.store import Store
from memory.phrases import Phrase, Wording, say, shorten

_MOST_ATTEMPTS = 3
_MOST_REFITS = 4
_TOOLS_SHARE = 0.5
# The least in which instructions, tools and some evidence fit.
_LEAST_LAST_TURN = 2200

_QUESTION = "Nothing has been swept. Answer, read what you need first, or call `investigate`."
_FIRST = "Check what could confirm or refute the cause, or end if it is already plain."
_NEXT = "Check further, or end."
_LAST = "No more checks can run. End now, with what you have."
_ANGLES = (
    "",
    " Assume that the first suspect is only a victim, and find whose.",
    " Start from what changed lately, and from the runbooks and past cases.",
)
_NO_CALL = "That reply held no tool call. Only a tool call reaches anyone."
_WAS_CUT_OFF = "That reply was cut off at the server's limit. Think less, and keep it short."


class ServedModel:
    """What all runs share."""

    def __init__(self, settings: ModelSettings, store: Store, wording: Wording) -> None:
        self.settings = settings
        self.store = store
        self.wording = wording
        self.main = ModelClient(settings, store)
        self.small = ModelClient(settings.small, store) if settings.small else None

    def begin(self) -> "ModelReasoner":
        return ModelReasoner(self)

    async def understand(self, said: Utterance, limits: AgentSettings) -> Understanding | None:
        has_small = self.small and not await self.small.outage.reason()
        client = self.small if self.small and has_small else self.main
        return await understand(client, said, limits, self.settings.timeout_seconds)

    async def read_thread(
        self, request: Request, said: list[str], limits: AgentSettings
    ) -> ThreadExcerpts | None:
        return await read_thread(self.main, request, said, limits, self.settings.timeout_seconds)

    async def outage(self) -> Phrase | None:
        return await self.main.outage.reason()

    async def compare(self, asked: CasesToCompare, limits: AgentSettings) -> Verdicts | None:
        return await compare(self.main, asked, limits, self.settings.timeout_seconds)

    async def close(self) -> None:
        for client in filter(None, (self.main, self.small)):
            await client.outage.close()


@dataclass(frozen=True)
class _Task:
    # For the audit log.
    name: str
    words: str
    is_question: bool = False
    is_last: bool = False
    # How many other candidates are asked for ahead of it, at the same moment.
    rivals: int = 0


class ModelReasoner:
    def __init__(self, model: ServedModel) -> None:
        self._model = model
        self._dialogue = Dialogue(model.wording)
        self._toolbox = Toolbox(model.wording, model.store.redactor)
        # An ending that came before its time, and the briefing that it was drawn from.
        self._early: tuple[Review, Briefing] | None = None
        # The models that have called a tool in this run, or in a probe for it.
        self._callers: set[ModelClient] = set()

    @property
    def notice(self) -> Phrase | None:
        size = self._model.main.window.learnt
        return say("model.small_context", tokens=size) if size and self._dialogue.messages else None

    async def consult(self, briefing: Briefing) -> Review:
        words = _QUESTION if briefing.room else _LAST
        task = _Task("question", words, is_question=True, is_last=not briefing.room)
        self._dialogue, review, _ = await self._ask(self._model.main, task, briefing)
        return review

    async def plan(self, briefing: Briefing) -> Plan:
        count = briefing.limits.candidate_plans if is_critical(briefing) else 1
        tasks = [_Task("plan", _FIRST + _ANGLES[n], rivals=n) for n in range(count)]
        results = await asyncio.gather(
            *(self._ask(self._model.main, task, briefing) for task in tasks), return_exceptions=True
        )
        candidates = [result for result in results if not isinstance(result, BaseException)]
        for error in (result for result in results if isinstance(result, BaseException)):
            if not candidates or not isinstance(error, ReasonerError | LimitReached):
                raise error
        plans = [plan for _, _, plan in candidates]
        self._dialogue, review, plan = candidates[plans.index(best_of(plans, briefing))]
        self._early = (review, briefing) if review.decision == "respond" else None
        note = say("plan.best_of", count=len(plans)) if len(plans) > 1 else None
        return plan.model_copy(update={"note": note})

    async def act(self, briefing: Briefing, step: Step) -> list[ToolCall]:
        if self._early:
            return []
        goal = self._model.wording(step.goal, "en")
        words = section("Make the checks for this step, or else call `continue_plan`:", [goal])
        task, small = _Task("act", words), self._model.small
        # An open step is tried again after a round that stalls.
        briefing = replace(briefing, setback=None)
        if small and not await small.outage.reason():
            with suppress(ReasonerError):
                dialogue, review, _ = await self._ask(small, task, briefing)
                # Ending the run is for the main model.
                self._dialogue = replace(dialogue, counts=None)
                return [each.call for each in review.steps if each.call]
        self._dialogue, review, _ = await self._ask(self._model.main, task, briefing)
        self._early = (review, briefing) if review.decision == "respond" else None
        return [each.call for each in review.steps if each.call]

    async def review(self, briefing: Briefing) -> Review:
        early, self._early = self._early, None
        if early and _still_stands(early[1], briefing):
            return early[0]
        task = _Task("review", _NEXT if briefing.room else _LAST, is_last=not briefing.room)
        self._dialogue, review, _ = await self._ask(self._model.main, task, briefing)
        return review

    async def _ask(
        self, client: ModelClient, task: _Task, briefing: Briefing
    ) -> tuple[Dialogue, Review, Plan]:
        """A reply that cannot be used is sent back, with exactly what is wrong with it."""
        dialogue, turn, silences = self._dialogue, Turn(), 0
        for attempt in range(_MOST_ATTEMPTS):
            prompt, raw = await self._exchange(client, dialogue, task, briefing)
            reply = tidied(raw, self._model.store.redactor, len(prompt.messages))
            self._callers |= {client} if reply.tool_calls else set()
            is_prose = not (reply.tool_calls or is_cut_off(raw))
            if is_prose and silences and client not in self._callers:
                await client.require_tool_calling()
                self._callers.add(client)
            is_answer = task.is_question and is_prose and client in self._callers
            reader = TurnReader(
                briefing,
                self._model.wording,
                self._toolbox,
                task.is_question,
                may_mend=not (turn.refusals or task.is_last or attempt == _MOST_ATTEMPTS - 1),
                proposal=dialogue.proposal,
            )
            calls = [as_answer(reply.text)] if is_answer else reply.tool_calls
            turn = await asyncio.to_thread(reader.read, calls)
            complaint = _WAS_CUT_OFF if is_cut_off(raw) else "" if calls else _NO_CALL
            await self._record(briefing, [*turn.refusals, complaint])
            if is_answer:
                # It made no call that a result could answer.
                turn.open_calls, complaint = [], " ".join(turn.refusals)
            dialogue = dialogue.after(
                prompt, briefing, reply, turn.open_calls, complaint, turn.proposal
            )
            wants_more = turn.review and turn.review.steps and task.is_last and attempt == 0
            if turn.review and not wants_more:
                return dialogue, turn.review, turn.plan
            silences += bool(complaint)
            if silences > 1 and is_cut_off(raw):
                raise cut_off()
        raise ReasonerError(_unusable(turn))

    async def _exchange(
        self, client: ModelClient, dialogue: Dialogue, task: _Task, briefing: Briefing
    ) -> tuple[Prompt, AIMessage]:
        # A last turn has the model's own timeout, however little of the run's time is left.
        deadline = math.inf if task.is_last else briefing.deadline
        if time.monotonic() >= deadline:
            raise LimitReached("seconds")
        for _ in range(_MOST_REFITS):
            prompt, before = await asyncio.to_thread(self._write, client, dialogue, task, briefing)
            with suppress(PromptTooLong):
                return prompt, await client.complete(task.name, prompt, briefing, deadline, before)
        raise ReasonerError(say("model.no_room"))

    def _write(
        self, client: ModelClient, dialogue: Dialogue, task: _Task, briefing: Briefing
    ) -> tuple[Prompt, Counts | None]:
        """With the counts of the prompt that it continues. It must leave enough for a last turn."""
        window = client.window
        replies = 1 if task.is_last else 2 + task.rivals
        affordable, limit = client.meter.affordable(briefing, replies)
        affordable = window.estimated(affordable)
        room = min(window.room, affordable) if task.is_last else window.room
        share = int(room * _TOOLS_SHARE)
        tools = self._toolbox.offered(briefing, share, is_question=task.is_question)
        continued = dialogue.continued(briefing, tools, task.words, room)
        prompt = continued or dialogue.opened(briefing, tools, task.words, room)
        needed = prompt.tokens * (1 + task.rivals) + max(prompt.tokens, _LEAST_LAST_TURN)
        if not task.is_last and needed > affordable:
            raise LimitReached(limit)
        return prompt, dialogue.counts if continued else None

    async def _record(self, briefing: Briefing, refusals: list[str]) -> None:
        if text := "\n".join(filter(None, refusals)):
            entry = briefing.request.entry("refusal", data={"reason": "model_reply"}, text=text)
            await self._model.store.audit.record(entry)


def _still_stands(then: Briefing, now: Briefing) -> bool:
    """Nobody has spoken since, and no check has spoken against the lead."""
    since = now.tried[len(then.tried) :]
    return then.remarks == now.remarks and all(attempt.progress != "back" for attempt in since)


def _unusable(turn: Turn) -> Phrase:
    if not turn.refusals:
        return say("model.unusable")
    return say("model.unusable.because", why=shorten(turn.refusals[0], 200))
