"""Receives what the chat platforms deliver. Clicks and short commands never wait for a run."""

from agent.actions.action import describe_action
from agent.actions.approvals import Approvals
from agent.catalog import Environments
from agent.graph.run import Parts
from bot.chat.adapter import Click, Mention
from bot.conversation.commands import Command, read_command
from bot.conversation.dispatcher import Dispatcher
from bot.conversation.inbox import Inbox
from bot.conversation.responder import address_of, stored_progress
from bot.conversation.sender import Sender
from bot.conversation.views.card import APPROVE, DENY
from bot.conversation.views.progress import Progress
from bot.conversation.wording import language_of
from memory.audit import Entry
from memory.database import StorageError
from memory.keys import Thread
from memory.outbox import Address, Notice
from memory.phrases import Phrase, say, shorten

LONGEST_MESSAGE = 40_000
_QUEUED = ("investigate", "act", "recall")


class FrontDesk:
    def __init__(
        self,
        parts: Parts,
        environments: Environments,
        inbox: Inbox,
        dispatcher: Dispatcher,
        sender: Sender,
    ) -> None:
        self._parts = parts
        self._environments = environments
        self._inbox = inbox
        self._dispatcher = dispatcher
        self._sender = sender
        self._approvals = Approvals(parts.store, parts.ledger, parts.outbox, parts.policy)

    async def mention(self, mention: Mention) -> None:
        try:
            await self._receive(mention)
        except StorageError:
            self._sender.raise_alarm(mention.thread, language_of(mention.text))
            raise

    async def click(self, click: Click) -> None:
        if click.button not in (APPROVE, DENY):
            return
        try:
            await self._approvals.decide(
                click.value, click.person, click.thread, approves=click.button == APPROVE
            )
        except StorageError:
            self._sender.raise_alarm(click.thread, "en")
            raise

    async def _receive(self, mention: Mention) -> None:
        store, outbox = self._parts.store, self._parts.outbox
        address = Address(thread=mention.thread, language=language_of(mention.text))
        if len(mention.text) > LONGEST_MESSAGE:
            refusal = say("refusal.too_long", length=len(mention.text), max=LONGEST_MESSAGE)
            command, text = Command("refuse", self._environments.default, refusal=refusal), ""
        else:
            text = store.redactor.redact(mention.text)
            command = read_command(text, self._environments)
        mention = mention.model_copy(update={"text": text})
        queued = command.kind in _QUEUED
        answer = [] if queued else await self._answer(command, mention)
        async with store.database.write() as connection:
            run_id = await self._inbox.add(connection, mention, "new" if queued else "done")
            if run_id and command.refusal:
                data = {"reason": command.refusal.key}
                entry = Entry("refusal", thread=mention.thread, run_id=run_id, data=data)
                await store.audit.append(connection, entry)
            if run_id and answer:
                await outbox.put(connection, f"answer:{run_id}", address, Notice(lines=answer))
            if run_id and command.kind == "investigate":
                progress = Progress(environment=command.environment)
                await outbox.put(connection, f"progress:{run_id}", address, progress)
        if run_id and command.kind == "stop":
            await self._stop(mention.thread)

    async def _answer(self, command: Command, mention: Mention) -> list[Phrase]:
        if command.refusal:
            return [command.refusal]
        if command.kind == "whoami":
            listed = self._parts.policy.may_approve(mention.sender)
            return [say("whoami.approver" if listed else "whoami.other", id=mention.sender.handle)]
        if command.kind == "status":
            return await self._status(mention.thread)
        if command.kind == "stop":
            running = await self._inbox.in_hand(mention.thread)
            return [say("stop.done" if running else "stop.nothing")]
        service = next(iter(self._environments[command.environment].services), "SERVICE")
        topics = ("intro", "investigate", "recall", "restart", "scale", "other")
        return [say(f"help.{topic}", service=service) for topic in topics]

    async def _status(self, thread: Thread) -> list[Phrase]:
        lines = [
            say("thread.working", text=shorten(received.mention.text, 120))
            for received in await self._inbox.in_hand(thread)
        ]
        lines += [
            say(
                "thread.action",
                action=describe_action(action.proposal.call),
                state=say(f"state.{action.state}"),
            )
            for action in await self._parts.ledger.unfinished([thread.platform])
            if action.terms.address.thread == thread
        ]
        return lines or [say("thread.idle")]

    async def _stop(self, thread: Thread) -> None:
        running = await self._inbox.in_hand(thread)
        for received in running:
            await self._inbox.mark(received.run_id, "stopped")
        await self._dispatcher.cancel(str(thread))
        for received in running:
            progress = await stored_progress(self._parts.outbox, received.run_id)
            if progress and progress.phase == "working":
                slot = f"progress:{received.run_id}"
                await self._parts.outbox.show(slot, address_of(received), progress.ended("stopped"))
