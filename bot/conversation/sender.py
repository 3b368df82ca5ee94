"""Delivers the outbox: at least once, within the rate limits, and a thread's messages in order."""

import asyncio
import math
import time
from collections.abc import Mapping, Set
from contextlib import suppress
from functools import partial
from itertools import count

import structlog

from agent.actions.action import Action
from agent.report import Chart
from agent.sources.protocols import SourceError
from bot.chat.adapter import Attachment, ChatAdapter, DeliveryError
from bot.chat.markdown import to_markdown
from bot.chat.messages import Message
from bot.conversation.loop import Job, WorkLoop
from bot.conversation.pacing import Pacer
from bot.conversation.views import FullText, lay_out, load_view
from bot.conversation.views.chart import chart_attachment
from bot.conversation.views.pen import Pen
from bot.conversation.views.progress import Progress
from bot.conversation.wording import Words
from memory.database import StorageError
from memory.keys import Language, Thread
from memory.outbox import Notice, Outbox, Outgoing, View
from memory.phrases import say

_LONGEST_WAIT_SECONDS = 30
_ALARM_INTERVAL_SECONDS = 60
_ATTACHMENTS = (Chart.kind, FullText.kind)
# Lower goes first. Reports and other answers are 1.
_URGENCY = {Action.kind: 0, Progress.kind: 2, **dict.fromkeys(_ATTACHMENTS, 3)}

log = structlog.get_logger()


class Sender(WorkLoop):
    def __init__(self, outbox: Outbox, adapters: Mapping[str, ChatAdapter], words: Words) -> None:
        super().__init__(outbox.changed)
        self._outbox = outbox
        self._adapters = adapters
        self._words = words
        self._pacer = Pacer()
        self._failures: dict[str, int] = {}
        self._alarmed_at: dict[Thread, float] = {}

    async def note_leftovers(self) -> None:
        """Before the first run: whatever is still pending may have gone out just before a crash."""
        for item in await self._outbox.pending(list(self._adapters)):
            thread = item.address.thread
            if item.message_id is None:
                self._adapters[thread.platform].may_have_sent(thread, item.slot)

    async def due(self, busy: Set[str]) -> dict[str, Job]:
        jobs: dict[str, Job] = {}
        posting: set[Thread] = set()
        for item in await self._outbox.pending(list(self._adapters)):
            thread = item.address.thread
            is_post = item.message_id is None and item.address.only_for is None
            if is_post or not self._adapters[thread.platform].edit_interval:
                if thread in posting:
                    continue
                # Nothing waits for an upload.
                if (
                    item.kind not in _ATTACHMENTS
                    or not self._adapters[thread.platform].edit_interval
                ):
                    posting.add(thread)
            jobs[item.slot] = partial(self._deliver_or_apologise, item)
        return jobs

    async def finish(self, timeout_seconds: float) -> None:
        """Gives messages on their way a moment. What is left is sent after the next start."""
        with suppress(TimeoutError, StorageError):
            async with asyncio.timeout(timeout_seconds):
                while await self.due(set()):  # noqa: ASYNC110
                    await asyncio.sleep(0.05)

    def raise_alarm(self, thread: Thread, language: Language) -> None:
        """Says that nothing can be recorded. It is a fixed notice, and needs no database."""
        now = time.monotonic()
        # Redeliveries and retries must not repeat it.
        if now - self._alarmed_at.get(thread, -math.inf) > _ALARM_INTERVAL_SECONDS:
            self._alarmed_at[thread] = now
            self._start(f"alarm:{thread}:{now}", partial(self._alarm, thread, language))

    async def _alarm(self, thread: Thread, language: Language) -> None:
        message = lay_out(Notice(lines=[say("error.storage")]), Pen(self._words, language))
        await self._adapters[thread.platform].post(thread, message)

    async def _deliver_or_apologise(self, item: Outgoing) -> None:
        """A message that cannot be laid out must not hold up the card behind it."""
        try:
            await self._deliver(item)
        except StorageError:
            raise
        except Exception as error:
            log.exception("a message could not be shown", slot=item.slot)
            await self._settle(item, item.message_id)
            if not item.slot.startswith("unshown:"):
                notice = Notice(lines=[say("error.unshown", error=type(error).__name__)])
                await self._outbox.show(f"unshown:{item.slot}", item.address, notice)

    async def _deliver(self, item: Outgoing) -> None:
        adapter = self._adapters[item.address.thread.platform]
        rates = [] if item.address.only_for else adapter.rates(item.address.thread, item.message_id)
        await self._pacer.turn(rates, _URGENCY.get(item.kind, 1))
        # Edits that came while it waited go out as one.
        item = await self._outbox.get(item.slot) or item
        view, message_id = load_view(item.kind, item.view), item.message_id
        if isinstance(view, Progress) and view.is_overtaken and message_id is None and rates:
            self._pacer.give_back(rates)
            await self._settle(item, None)
            return
        try:
            message_id = await self._send(item, view, adapter)
        except DeliveryError as error:
            log.warning("a message was not delivered", slot=item.slot, error=str(error))
            if not error.permanent:
                failures = self._failures[item.slot] = self._failures.get(item.slot, 0) + 1
                backoff = min(0.25 * 2 ** min(failures, 10), _LONGEST_WAIT_SECONDS)
                if error.retry_after and item.kind not in _ATTACHMENTS:
                    self._pacer.pause(rates, error.retry_after)
                await asyncio.sleep(error.retry_after or backoff)
                return
        self._failures.pop(item.slot, None)
        await self._settle(item, message_id)
        if isinstance(view, Progress) and view.phase == "working":
            await asyncio.sleep(adapter.edit_interval)

    async def _send(self, item: Outgoing, view: View, adapter: ChatAdapter) -> str | None:
        address, pen = item.address, Pen(self._words, item.address.language)
        if isinstance(view, Chart | FullText):
            if item.message_id is None:
                await adapter.attach(address.thread, await _attachment(view, pen), item.slot)
            return "attached"
        message = lay_out(view, pen)
        if address.only_for:
            await adapter.whisper(address.thread, address.only_for, message)
            return None
        if not adapter.fits(message):
            whole = FullText(text=to_markdown(message))
            await self._outbox.show(f"whole:{item.slot}", address, whole)
        return await _show(item, message, adapter)

    async def _settle(self, item: Outgoing, message_id: str | None) -> None:
        """Giving up here would post the message again and again while the disk is full."""
        for attempt in count(1):
            try:
                await self._outbox.settle(item, message_id)
                return
            except StorageError as error:
                log.error("a delivery cannot be recorded", slot=item.slot, error=str(error))
                await asyncio.sleep(min(attempt, _LONGEST_WAIT_SECONDS))


async def _show(item: Outgoing, message: Message, adapter: ChatAdapter) -> str:
    if item.message_id is None:
        return await adapter.post(item.address.thread, message, item.slot)
    try:
        await adapter.edit(item.address.thread, item.message_id, message)
    except DeliveryError as error:
        if not error.permanent:
            raise
        # Someone may have deleted it, and the thread must still learn the outcome.
        return await adapter.post(item.address.thread, message, f"{item.slot}:{item.version}")
    return item.message_id


async def _attachment(view: Chart | FullText, pen: Pen) -> Attachment:
    if isinstance(view, FullText):
        return Attachment("message.md", pen.text(say("attachment.whole")), view.text.encode())
    try:
        return await chart_attachment(view, pen)
    except (SourceError, ValueError, OverflowError) as error:
        raise DeliveryError(f"the chart could not be drawn: {error}", permanent=True) from error
