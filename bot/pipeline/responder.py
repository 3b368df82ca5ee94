"""Turns what a mention or a button asks for into an answer now, or a task for the queue."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from agent.actions.ledger import Ledger
from agent.agent import Agent, Scene
from agent.evidence import Finding
from agent.request import Declined, Guidance, Request, ToolCall
from bot.commands.definition import Command, TakenFor
from bot.commands.help import help
from bot.commands.hold import hold
from bot.commands.injection import Injector
from bot.commands.registry import declared_commands, repertoire
from bot.inbox.inbox import steers
from bot.inbox.received import InboxState
from bot.inbox.tasks import Task
from bot.understanding.asking_back import which_meaning
from bot.understanding.completion import Completer
from bot.understanding.conversation import Conversation
from bot.understanding.intents import Intent, Reading
from bot.understanding.interpret import Meaning, any_environment, interpret
from bot.understanding.looks import subject_of_command
from bot.understanding.request_builder import RequestBuilder
from bot.understanding.undoing import undoing
from bot.views.progress import Progress
from memory.db.outbox import Notice, View
from memory.phrases import say

_TAKEN_FOR: dict[str, TakenFor] = {
    "investigate": "investigate",
    "question": "answer",
    "look": "answer",
    "call": "answer",
    "act": "action",
    "undo": "action",
}


@dataclass(frozen=True)
class FirstResponse:
    view: View | None
    state: InboxState = "done"
    slot: str = "answer"
    task: Task | None = None
    # Says which actions the message has ruled out, where it asked for something too.
    aside: View | None = None


def taken_for(reading: Reading) -> TakenFor:
    """Of its first request."""
    if not reading.intents:
        return "unsure" if reading.is_unsure else "chat"
    first = reading.intents[0]
    return _TAKEN_FOR.get(first.kind) or declared_commands()[first.name].kind


@dataclass(frozen=True)
class Responder:
    agent: Agent
    ledger: Ledger
    injector: Injector
    with_present_alerts: Callable[[Request], Awaitable[Request]]

    async def respond(self, chat: Conversation, reading: Reading) -> FirstResponse:
        """To its first request. Raises `Refusal` to say no, and `Unclear` to ask back."""
        if reading.is_unsure:
            raise which_meaning(reading.guesses, chat, repertoire())
        response = (
            await self._respond(chat, reading.intents[0])
            if reading.intents
            else FirstResponse(None)
        )
        return await self.with_bans(chat, reading, response)

    async def with_bans(
        self, chat: Conversation, reading: Reading | None, response: FirstResponse
    ) -> FirstResponse:
        """What a message rules out holds even if its request is refused, or asked back."""
        if not (reading and reading.declined):
            return response
        held = await hold(chat, self.ledger, reading)
        task = response.task or await _holding(chat)
        response = replace(response, task=_declining(task, reading.declined))
        is_alone = not reading.intents and response.view is None
        return replace(response, view=held) if is_alone else replace(response, aside=held)

    async def _respond(self, chat: Conversation, intent: Intent) -> FirstResponse:
        if intent.is_guess:
            raise which_meaning([intent], chat, repertoire())
        if intent.kind == "command":
            return await self._obey(chat, declared_commands()[intent.name], intent)
        builder = await RequestBuilder.reading(chat, intent.about)
        if builder.is_empty:
            return FirstResponse(await help(chat))
        if intent.kind == "undo":
            actions = await self.ledger.of_runs([each.run_id for each in builder.history])
            task = await builder.task_for(Meaning("act", *undoing(actions)))
        else:
            task = await builder.task(intent)
        if intent.kind == "act":
            call = await self._completed(task.request, intent, builder)
            task = task.model_copy(
                update={"request": task.request.model_copy(update={"command": call})}
            )
        if task.kind != "investigate":
            return FirstResponse(None, "queued", task=task)
        task = task.model_copy(update={"request": await self.with_present_alerts(task.request)})
        return FirstResponse(await _opening(chat, task), "queued", "progress", task)

    async def _completed(
        self, request: Request, intent: Intent, builder: RequestBuilder
    ) -> ToolCall:
        room = builder.room
        catalog = room.environments[request.environment]

        async def read(call: ToolCall) -> Finding:
            [found] = await self.agent.look(request, Scene(catalog), call)
            return found.finding

        assert request.command is not None
        completer = Completer(catalog, read, room, intent.kind != "act")
        return await completer.completed(request.command, intent.vague)

    async def _obey(self, chat: Conversation, command: Command, intent: Intent) -> FirstResponse:
        injector = self.injector.adding(chat)
        if command.allowed:
            await injector.call(command.allowed)
        args = command.arguments(intent, chat.room.environments)
        if not (command.queued or command.needs_report):
            return FirstResponse(await injector.call(command.handler, args))
        builder = await RequestBuilder.reading(
            chat, args.get("about", ""), reads_posts=command.reads_posts or command.needs_report
        )
        if command.needs_report and builder.has_unexplained_trouble:
            return await self._respond(chat, Intent("investigate"))
        if not command.queued:
            return FirstResponse(await injector.call(command.handler, args))
        if "tool" in args:
            # It is about an action, which it does not ask for.
            order = replace(intent, kind="act", name=args.pop("tool"), args=args)
            meaning = interpret(chat.text, order, builder.room)
            request = await builder.request(meaning.environment)
            supposed = request.model_copy(update={"command": meaning.call})
            args = {"call": (await self._completed(supposed, intent, builder)).model_dump()}
        elif command.about == "nothing":
            request = await builder.request(any_environment(builder.room))
        else:
            environment, guidance, gaps = subject_of_command(
                intent.words, command.about, builder.room
            )
            request = await builder.request(environment, *gaps, guidance=guidance)
        task = Task(kind=command.name, request=request, args=args)
        if command.prepare:
            task = injector.adding(task, builder.room).call(command.prepare, args)
        return FirstResponse(None, "queued", task=task)


async def _holding(chat: Conversation) -> Task:
    builder = await RequestBuilder.reading(chat, "", reads_posts=False)
    return Task(kind="hold", request=await builder.request(any_environment(builder.room)))


def _declining(task: Task, declined: list[Declined]) -> Task:
    guidance = task.request.guidance
    more = guidance.then(Guidance(declined=declined, restored=guidance.restored))
    return task.model_copy(update={"request": task.request.model_copy(update={"guidance": more})})


async def _opening(chat: Conversation, task: Task) -> View:
    for earlier in await chat.inbox.conversation(chat.received):
        if earlier.state == "queued" and steers(chat.trigger, task, earlier):
            # If it comes too late to steer that run, this becomes its own progress message.
            return Notice(lines=[say("progress.noted")])
    return Progress.opening(task.request)
