"""`chat --json`: the terminal chat for scripts, with one object for each line that it reads."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich.console import Console

from agent.report import Report
from bot.app import Bot
from bot.chat.adapter import Attachment
from bot.chat.markdown import to_markdown
from bot.chat.messages import Message, folded
from bot.chat.terminal.adapter import TerminalAdapter, new_thread
from bot.inbox.inbox import Inbox
from bot.terminal_chat import QUIT, read_lines
from bot.understanding.intents import TAKEN_FOR
from memory.audit import Entry
from memory.keys import Person, Thread


class RecordingTerminal(TerminalAdapter):
    """It prints nothing, and keeps each message as it last stood."""

    def __init__(self, data_dir: Path) -> None:
        super().__init__(Console(quiet=True), data_dir)
        self.shown: dict[str, str] = {}

    async def edit(self, thread: Thread, message_id: str, message: Message) -> None:
        await super().edit(thread, message_id, message)
        self.shown[message_id] = to_markdown(folded(message))

    async def whisper(self, thread: Thread, person: Person, message: Message) -> None:
        await self.post(thread, message)

    async def attach(self, thread: Thread, attachment: Attachment, key: str = "") -> None:
        path = await self.save(attachment, key)
        self.shown[str(path)] = f"[{attachment.name}](<{path}>)"


async def converse_in_json(
    bot: Bot, terminal: RecordingTerminal, emit: Callable[[dict[str, Any]], None]
) -> None:
    entries: list[Entry] = []
    bot.core.store.audit.observers.append(entries.append)
    cards = {action.id for action in await bot.core.ledger.unfinished()}
    lines = read_lines()
    await bot.settled()
    while (line := await lines.get()) is not None:
        entries.clear()
        terminal.shown.clear()
        if line.casefold() == "new":
            terminal.thread = new_thread()
        elif line and line.casefold() not in QUIT:
            await terminal.type(line)
            await bot.settled()
        emit(
            {
                "text": line,
                **await _turn(bot, entries, cards),
                "messages": list(terminal.shown.values()),
            }
        )
        if line.casefold() in QUIT:
            return


async def _turn(bot: Bot, entries: list[Entry], cards: set[str]) -> dict[str, Any]:
    """`cards` are the ids of those told of already, and it adds to them."""
    core = bot.core
    runs = list(dict.fromkeys(entry.run_id for entry in entries if entry.run_id))
    posted = [action for action in await core.ledger.of_runs(runs) if action.id not in cards]
    cards.update(action.id for action in posted)
    return {
        "kind": await _kind(bot, entries),
        "tools": [
            {
                "tool": entry.data["tool"],
                "args": core.store.redactor.redact_json(json.loads(entry.text or "{}")),
            }
            for entry in entries
            if entry.kind == "tool_call" and entry.data["tool"] != "chart"
        ],
        "actions": [{**each.proposal.call.model_dump(), "state": each.state} for each in posted],
    }


async def _kind(bot: Bot, entries: list[Entry]) -> str:
    """Of the line's first request or, if it answered a question, of what that was about."""
    asked = [
        entry
        for entry in entries
        if entry.kind in ("request", "choice") and isinstance(entry.actor, Person)
    ]
    answers = [entry for entry in asked if entry.kind == "choice"]
    run_id = next((entry.run_id for entry in (*answers, *asked)), None)
    received = await Inbox(bot.core.store).get(run_id) if run_id else None
    if received is None or received.mention is None:
        return "chat"
    kind = received.choices.get(TAKEN_FOR, "chat")
    sent = await bot.core.outbox.get(f"answer:{run_id}")
    # A model may go on from a question to an investigation.
    return "investigate" if sent and sent.kind == Report.kind and received.task else kind
