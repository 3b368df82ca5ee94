"""Runs of the agent outside any chat, for `ask` and `replay`."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from agent.actions.action import describe_action
from agent.agent import Agent, Scene
from agent.catalog import Catalog, Service
from agent.events import CompleteEvent, ErrorEvent, Event, PlanEvent, StatusEvent
from agent.reasoners.reasoner import Usage
from agent.report import Result
from agent.request import Request, ToolCall
from agent.sources.recorded import load_incident
from bot.app import Core
from bot.chat.terminal.adapter import local_user, new_thread
from bot.chat.terminal.render import printable
from bot.conversation.commands import read_command
from bot.conversation.front_desk import LONGEST_MESSAGE
from bot.conversation.responder import recall
from bot.conversation.views.pen import Pen
from bot.conversation.wording import language_of
from config.errors import InputError
from memory.keys import Origin, ServiceKey
from memory.outbox import Notice, View
from memory.phrases import say
from memory.threads import ThreadLocks

_RECORDED = "recorded"


@dataclass(frozen=True)
class Answer:
    view: View
    pen: Pen
    # None if the run failed, and then the view says why.
    result: Result | None


async def ask_once(core: Core, text: str, progress: Callable[[str], None]) -> Answer:
    if not text.strip():
        raise InputError('Say what you see, as in: watchmate ask "why is checkout slow?"')
    if len(text) > LONGEST_MESSAGE:
        raise InputError(
            f"The question has {len(text)} characters; the limit is {LONGEST_MESSAGE}."
        )
    text = core.parts.store.redactor.redact(text)
    command = read_command(text, core.environments)
    request = await _request(core, text, command.environment, "ask", command.call)
    scene, pen = Scene(core.environments[command.environment]), Pen(core.words, request.language)
    if command.refusal:
        raise InputError(pen.text(command.refusal))
    if command.kind == "recall":
        await core.parts.search.ready()
        cases = await recall(core.parts, Agent(core.parts), request, scene, command.about)
        nothing = Result(
            report=None, evidence=[], actions=[], refusal=None, usage=Usage(), seconds=0
        )
        return Answer(cases, pen, nothing)
    return await _run(core, request, scene, progress)


async def replay_once(core: Core, folder: Path) -> Answer:
    redactor = core.parts.store.redactor
    incident = await load_incident(folder, redactor)
    services = [
        Service(
            key=ServiceKey(environment=_RECORDED, name=name),
            depends_on=tuple(callee for caller, callee in incident.calls if caller == name),
            logs=incident.logs.get(name),
            metrics=incident.metrics.get(name),
        )
        for name in incident.services
    ]
    # An alert is outside text, so it is never read as a command.
    request = await _request(core, redactor.redact(incident.alert), _RECORDED, "replay")
    scene = Scene(Catalog(_RECORDED, services), incident.window)
    return await _run(core, request, scene, lambda line: None)


async def _request(
    core: Core,
    text: str,
    environment: str,
    mode: Literal["ask", "replay"],
    command: ToolCall | None = None,
) -> Request:
    thread = new_thread()
    request = Request(
        run_id=uuid.uuid4().hex[:12],
        text=text,
        asker=local_user(),
        thread=thread,
        origin=Origin(channel=thread.channel_key, visibility="public"),
        language=language_of(text),
        environment=environment,
        mode=mode,
        command=command,
    )
    entry = request.entry("request", actor=request.asker, data={"command": mode}, text=text)
    await core.parts.store.audit.record(entry)
    return request


async def _run(
    core: Core, request: Request, scene: Scene, progress: Callable[[str], None]
) -> Answer:
    pen = Pen(core.words, request.language)
    answers: list[Answer] = []

    async def listen(event: Event) -> None:
        match event:
            case StatusEvent(findings=findings, notice=notice):
                for phrase in [*findings, *([notice] if notice else [])]:
                    progress(printable(pen.text(phrase)))
            case PlanEvent(steps=steps):
                for step in steps:
                    progress(printable(f"→ {pen.text(step.goal)}"))
            case ErrorEvent(reason=reason):
                answers.append(Answer(Notice(lines=[reason]), pen, None))
            case CompleteEvent(result=result):
                proposals = [
                    say("verdict.proposal", action=describe_action(action.call))
                    for action in result.actions
                ]
                lines = [result.refusal] if result.refusal else proposals
                answers.append(Answer(result.report or Notice(lines=lines), pen, result))

    async with ThreadLocks(core.parts.store.database).hold(request.thread) as checkpointer:
        await Agent(core.parts).run(request, scene, checkpointer, listen)
        await checkpointer.adelete_thread(request.run_id)
    return answers[-1]
