"""Delivers the outbox: at least once, and a thread's new messages in order."""

import asyncio
import math
import time
from collections.abc import Mapping, Set
from contextlib import suppress
from functools import partial
from itertools import count

import structlog

from bot.chat.adapter import ChatAdapter, DeliveryError
from bot.chat.messages import Message
from bot.conversation.loop import Job, WorkLoop
from bot.conversation.views import lay_out, load_view
from bot.conversation.views.pen import Pen
from bot.conversation.views.progress import Progress
from bot.conversation.wording import Words
from memory.database import StorageError
from memory.keys import Language, Thread
from memory.outbox import Notice, Outbox, Outgoing
from memory.phrases import say

_LONGEST_WAIT_SECONDS = 30
_ALARM_INTERVAL_SECONDS = 60

log = structlog.get_logger()


class Sender(WorkLoop):
    def __init__(self, outbox: Outbox, adapters: Mapping[str, ChatAdapter], words: Words) -> None:
        super().__init__(outbox.changed)
        self._outbox = outbox
        self._adapters = adapters
        self._words = words
        self._failures: dict[str, int] = {}
        self._alarmed_at: dict[Thread, float] = {}

    async def due(self, busy: Set[str]) -> dict[str, Job]:
        jobs: dict[str, Job] = {}
        posting: set[Thread] = set()
        for item in await self._outbox.pending(list(self._adapters)):
            is_post = item.message_id is None and item.address.only_for is None
            if is_post or not self._adapters[item.address.thread.platform].edit_interval:
                if item.address.thread in posting:
                    continue
                posting.add(item.address.thread)
            jobs[item.slot] = partial(self._deliver, item)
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

    async def _deliver(self, item: Outgoing) -> None:
        view = load_view(item.kind, item.view)
        message_id = item.message_id
        try:
            message_id = await self._send(
                item, lay_out(view, Pen(self._words, item.address.language))
            )
        except DeliveryError as error:
            log.warning("a message was not delivered", slot=item.slot, error=str(error))
            if not error.permanent:
                failures = self._failures[item.slot] = self._failures.get(item.slot, 0) + 1
                backoff = min(0.25 * 2 ** min(failures, 10), _LONGEST_WAIT_SECONDS)
                await asyncio.sleep(error.retry_after or backoff)
                return
        self._failures.pop(item.slot, None)
        await self._settle(item, message_id)
        if isinstance(view, Progress) and view.phase == "working":
            # Edits that come meanwhile merge into one.
            await asyncio.sleep(self._adapters[item.address.thread.platform].edit_interval)

    async def _send(self, item: Outgoing, message: Message) -> str | None:
        address = item.address
        adapter = self._adapters[address.thread.platform]
        if address.only_for:
            await adapter.whisper(address.thread, address.only_for, message)
            return None
        if item.message_id:
            try:
                await adapter.edit(address.thread, item.message_id, message)
                return item.message_id
            except DeliveryError as error:
                # Someone may have deleted it, and the thread must still learn the outcome.
                if not error.permanent:
                    raise
        return await adapter.post(address.thread, message)

    async def _settle(self, item: Outgoing, message_id: str | None) -> None:
        """Giving up here would post the message again and again while the disk is full."""
        for attempt in count(1):
            try:
                await self._outbox.settle(item, message_id)
                return
            except StorageError as error:
                log.error("a delivery cannot be recorded", slot=item.slot, error=str(error))
                await asyncio.sleep(min(attempt, _LONGEST_WAIT_SECONDS))
