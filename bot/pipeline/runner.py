"""Carries out one task, and turns what comes of it into messages."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from agent.actions.ledger import Ledger
from agent.agent import Agent, RunEnding, Scene
from agent.environments import Environments
from agent.events import AnswerEvent, CompleteEvent, ErrorEvent, Event, ReportEvent
from agent.report import Result
from agent.request import Request
from bot.commands.injection import Injector
from bot.inbox.inbox import Inbox
from bot.inbox.received import Received
from bot.inbox.tasks import Task
from bot.pipeline.history import exchanges_in, may_be_told
from bot.pipeline.reinvestigate import Reinvestigation
from bot.pipeline.short_answer import short_answer
from bot.views.progress import Progress
from bot.views.words import Words
from config.settings import Settings
from memory.audit import Entry
from memory.db.outbox import Notice, Outbox, Outgoing, View
from memory.db.store import Store
from memory.db.thread_locks import Checkpointer
from memory.phrases import Moment, say

# A message that crashes the process must not crash it for ever.
_MOST_ATTEMPTS = 3
# A rolling restart or a failover can hand a sound run on several times.
_MOST_ATTEMPTS_WITH_REPLICAS = 6


@dataclass(frozen=True)
class Runner:
    settings: Settings
    store: Store
    inbox: Inbox
    outbox: Outbox
    ledger: Ledger
    agent: Agent
    words: Words
    environments: Environments
    injector: Injector
    reinvestigation: Reinvestigation
    on_result: Callable[[Result], object]

    async def answer(self, task: Task) -> None:
        request = task.request
        if view := await short_answer(
            task, self.agent, self._seen_by(request), self.injector, self.store
        ):
            await self.outbox.show(f"answer:{request.run_id}", request.address, view)

    async def run(
        self, received: Received, task: Task, checkpointer: Checkpointer
    ) -> RunEnding | Literal["unanswered"]:
        """ "unanswered" is of a question at which the model failed."""
        request, store, started = task.request, self.store, time.monotonic()
        # The run before it may have finished while this one was queued.
        conversation = await self.inbox.conversation(received)
        if case_id := await self.inbox.latest_case(conversation):
            request = request.model_copy(update={"earlier_case": case_id})
        if self.settings.model.name and task.kind == "investigate":
            told = may_be_told(conversation, request, self.settings.closed_to_model())
            history = await exchanges_in(told, self.outbox, self.words)
            request = request.model_copy(update={"history": history})
        environments = self._seen_by(request)
        progress = _progress_in(await self.outbox.get(f"progress:{request.run_id}"))

        is_unanswered = False

        async def listen(event: Event) -> None:
            nonlocal progress, is_unanswered
            views: dict[str, View] = {}
            entries = []
            if task.kind == "investigate":
                updated = (progress or Progress.opening(request)).after(event)
                if updated != progress:
                    views["progress"] = progress = updated
            match event:
                case ReportEvent(report=report):
                    views["answer"] = report
                    data = {
                        "status": report.conclusion.status,
                        "seconds": round(time.monotonic() - started, 3),
                        "since_asked": round(store.clock.now() - received.received_at, 3),
                    }
                    entries.append(request.entry("reported", data=data))
                case AnswerEvent(answer=answer):
                    views["answer"] = answer
                case ErrorEvent(reason=reason):
                    views["error"] = Notice(lines=[reason])
                case CompleteEvent(result=result):
                    if result.refusal and not result.report:
                        views["answer"] = Notice(lines=[result.refusal])
                    is_unanswered = request.is_only_a_question and not (
                        result.report or result.answer
                    )
            await self._show(request, views, entries)
            if isinstance(event, CompleteEvent):
                self.on_result(event.result)

        scene = Scene(environments[request.environment])
        mailbox = partial(self.inbox.remarks_for, received)
        ending = await self.agent.run(request, scene, checkpointer, listen, mailbox)
        if is_unanswered:
            await self.end_progress(request.run_id, "answered")
            return "unanswered"
        if ending == "done" and task.kind == "investigate":
            await self.reinvestigation.queue_after(received, request, scene.catalog)
        return ending

    async def _show(self, request: Request, views: dict[str, View], entries: list[Entry]) -> None:
        if views:
            async with self.store.database.write() as connection:
                for name, view in views.items():
                    slot = f"{name}:{request.run_id}"
                    await self.outbox.put(connection, slot, request.address, view)
                await self.store.audit.append(connection, *entries)

    def _seen_by(self, request: Request) -> Environments:
        return self.environments.only(request.services).without(request.hidden)

    async def gives_up_on(self, received: Received, task: Task) -> bool:
        """Whether the task keeps crashing or has waited too long. If so, the thread is told."""
        age = self.store.clock.now() - received.received_at
        is_shared = self.store.database.is_shared
        if received.attempts >= (_MOST_ATTEMPTS_WITH_REPLICAS if is_shared else _MOST_ATTEMPTS):
            reason = say("error.gave_up")
        elif received.state == "queued" and age > self.settings.access.stale_minutes * 60:
            reason = say("refusal.stale", at=Moment(at=received.received_at))
        else:
            return False
        if await self.ledger.of_run(received.run_id):
            # Asking again could repeat an action that has run.
            reason = say("error.gave_up_after_card")
        await self.end_progress(received.run_id, "stopped")
        notice = Notice(lines=[reason])
        await self.outbox.show(f"error:{received.run_id}", task.request.address, notice)
        return True

    async def end_progress(
        self, run_id: str, phase: Literal["answered", "stopped", "failed"]
    ) -> None:
        stored = await self.outbox.get(f"progress:{run_id}")
        progress = _progress_in(stored)
        if stored and progress and progress.phase == "working":
            await self.outbox.show(stored.slot, stored.address, progress.ended(phase))


def _progress_in(stored: Outgoing | None) -> Progress | None:
    """The slot may hold a mere "Noted" instead."""
    if stored is None or stored.kind != Progress.kind:
        return None
    return Progress.model_validate(stored.view)
