"""Answers one stored mention: with a run of the agent, or from past cases."""

from collections.abc import Callable, Mapping

from agent.agent import Agent, Ending, Scene
from agent.catalog import Environments
from agent.events import CompleteEvent, ErrorEvent, Event, ReportEvent
from agent.graph.run import Parts
from agent.report import Result
from agent.request import Request
from agent.tools.lookups import FALSE_ALARM, summarise_case
from bot.chat.adapter import ChatAdapter
from bot.conversation.commands import Command, read_command
from bot.conversation.inbox import Inbox, Received
from bot.conversation.views.cases import CaseList
from bot.conversation.views.progress import Progress
from bot.conversation.wording import language_of
from memory.keys import Origin
from memory.outbox import Address, Notice, Outbox
from memory.phrases import say
from memory.threads import Checkpointer


class Responder:
    def __init__(
        self,
        parts: Parts,
        environments: Environments,
        inbox: Inbox,
        adapters: Mapping[str, ChatAdapter],
        on_result: Callable[[Result], object],
    ) -> None:
        self._parts = parts
        self._agent = Agent(parts)
        self._environments = environments
        self._inbox = inbox
        self._adapters = adapters
        self._on_result = on_result

    async def respond(self, received: Received, checkpointer: Checkpointer) -> Ending:
        command = read_command(received.mention.text, self._environments)
        request = await self._request(received, command)
        scene = Scene(self._environments[request.environment])
        outbox, answer = self._parts.outbox, f"answer:{request.run_id}"
        if command.kind == "recall":
            cases = await recall(self._parts, self._agent, request, scene, command.about)
            await outbox.show(answer, request.address, cases)
            return "done"
        progress = await stored_progress(outbox, request.run_id)

        async def listen(event: Event) -> None:
            nonlocal progress
            if progress and (updated := progress.after(event)) != progress:
                progress = updated
                await outbox.show(f"progress:{request.run_id}", request.address, progress)
            match event:
                case ReportEvent(report=report):
                    await outbox.show(answer, request.address, report)
                case ErrorEvent(reason=reason):
                    slot = f"error:{request.run_id}"
                    await outbox.show(slot, request.address, Notice(lines=[reason]))
                case CompleteEvent(result=result):
                    if result.refusal and not result.report:
                        await outbox.show(answer, request.address, Notice(lines=[result.refusal]))
                    self._on_result(result)

        return await self._agent.run(request, scene, checkpointer, listen)

    async def give_up(self, received: Received) -> Ending:
        address = address_of(received)
        outbox = self._parts.outbox
        progress = await stored_progress(outbox, received.run_id)
        if progress and progress.phase == "working":
            await outbox.show(f"progress:{received.run_id}", address, progress.ended("failed"))
        await outbox.show(f"error:{received.run_id}", address, Notice(lines=[say("error.gave_up")]))
        return "failed"

    async def _request(self, received: Received, command: Command) -> Request:
        mention = received.mention
        thread = mention.thread
        visibility = await self._adapters[thread.platform].visibility(thread)
        return Request(
            run_id=received.run_id,
            text=mention.text,
            asker=mention.sender,
            thread=thread,
            origin=Origin(
                channel=thread.channel_key, visibility=visibility, link=mention.thread_link
            ),
            language=language_of(mention.text),
            environment=command.environment,
            command=command.call,
            earlier_case=await self._inbox.latest_case(thread),
        )


async def recall(
    parts: Parts, agent: Agent, request: Request, scene: Scene, about: str
) -> CaseList:
    """Answers "have we seen this before?". With nothing more said, "this" is the thread's case."""
    own = None
    if request.earlier_case:
        own = await parts.cases.get(request.earlier_case, request.audience)
    if own and not about:
        about = " ".join([own.title, own.service or "", *own.signatures])
    if not about:
        latest = await parts.cases.latest(request.audience, parts.settings.memory.hits * 4)
        cases = [summarise_case(c, 0) for c in latest if FALSE_ALARM not in c.signatures]
        answer = say("recall.latest" if cases else "recall.empty")
        return CaseList(answer=answer, cases=cases[: parts.settings.memory.hits])
    found = await agent.recall(request, scene, about)
    similar, notes = found.finding.similar, found.finding.gaps
    if not found.ok:
        return CaseList(answer=notes[0], cases=[])
    if earlier := [case for case in similar if case.id != request.earlier_case]:
        return CaseList(answer=say("recall.found", count=len(earlier)), cases=earlier, notes=notes)
    answer = say("recall.only_this" if similar else "recall.none")
    return CaseList(answer=answer, cases=similar, notes=notes)


async def stored_progress(outbox: Outbox, run_id: str) -> Progress | None:
    stored = await outbox.get(f"progress:{run_id}")
    return Progress.model_validate(stored.view) if stored else None


def address_of(received: Received) -> Address:
    return Address(thread=received.mention.thread, language=language_of(received.mention.text))
