"""Delivers the outbox: at least once, within the rate limits, and a thread's messages in order."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count

import structlog

from agent.actions.action import Action
from agent.sources.protocols import SourceError
from agent.tools.charts import Chart, WaterfallChart
from bot.chat.adapter import Attachment, ChatAdapter, DeliveryError, Rate
from bot.chat.markdown import to_markdown
from bot.chat.messages import Message
from bot.pipeline.rate_limit import Pacer
from bot.pipeline.work_loop import Job, WorkLoop
from bot.views import FullText, lay_out, load_view
from bot.views.chart import chart_attachment
from bot.views.progress import Progress
from bot.views.translator import Translator
from bot.views.waterfall import waterfall_attachment
from bot.views.words import Words
from memory.db.errors import LockLostError, StorageError
from memory.db.lock_scope import check_held, is_held
from memory.db.outbox import Notice, Outbox, Outgoing, Pending, View
from memory.keys import Language, Thread
from memory.phrases import say

_LONGEST_WAIT_SECONDS = 30
_ALARM_INTERVAL_SECONDS = 60
# A platform may refuse for weeks, as when Feishu's monthly quota is spent.
_STALE_SECONDS = 24 * 3600
_ATTACHMENTS = (Chart.kind, WaterfallChart.kind, FullText.kind)
# Lower goes first. Reports and other answers are 1.
_URGENCY = {Action.kind: 0, Progress.kind: 2, **dict.fromkeys(_ATTACHMENTS, 3)}
_BEHIND_PEOPLE = 10
# Platform, whether it is a post, and urgency. Each platform limits posts and edits separately.
_Queue = tuple[str, bool, int]
# Of each queue, so many wait for the rate limits at once. The rest wait in the database.
_MOST_IN_A_CHANNEL = 50
_MOST_IN_ALL = 250

log = structlog.get_logger()


class Sender(WorkLoop):
    name = "Sender"

    def __init__(
        self,
        outbox: Outbox,
        adapters: Mapping[str, ChatAdapter],
        words: Words,
        started: Collection[str] | None = None,
    ) -> None:
        """Messages wait for their platform to be among the `started`, which by default all are."""
        super().__init__(outbox.changed)
        self._outbox = outbox
        self._adapters = adapters
        self._started = adapters if started is None else started
        self._words = words
        self._pacer = Pacer()
        self._pending = 0
        self._failures: dict[str, int] = {}
        self._alarmed_at: dict[Thread, float] = {}

    @property
    def backlog(self) -> int:
        return self._pending

    async def note_leftovers(self) -> None:
        """Before the first run: whatever is still pending may have gone out just before a crash."""
        for item in await self._outbox.pending(list(self._adapters)):
            if item.message_id is None:
                thread = item.address.thread
                self._adapters[thread.platform].may_have_sent(thread, item.slot)

    async def due(self, busy: Set[str]) -> dict[str, Job]:
        pending = await self._outbox.pending(list(self._started))
        self._pending = len(pending)
        jobs: dict[str, Job] = {}
        in_channel: Counter[tuple[_Queue, str]] = Counter()
        in_all: Counter[_Queue] = Counter()
        for item in self._next_in_their_threads(pending):
            thread = item.address.thread
            queue = thread.platform, item.message_id is None, _urgency(item)
            channel = queue, thread.channel
            if in_all[queue] < _MOST_IN_ALL and in_channel[channel] < _MOST_IN_A_CHANNEL:
                in_channel[channel] += 1
                in_all[queue] += 1
                jobs[item.slot] = partial(self._deliver_in_turn, item)
        return jobs

    def _next_in_their_threads(self, pending: list[Pending]) -> Iterator[Pending]:
        posting: set[str] = set()
        for item in pending:
            can_edit = self._adapters[item.address.thread.platform].edit_interval
            is_post = item.message_id is None and not item.address.only_for
            if is_post or not can_edit:
                if item.thread_key in posting:
                    continue
                # Nothing waits for an upload.
                if item.kind not in _ATTACHMENTS or not can_edit:
                    posting.add(item.thread_key)
            yield item

    async def finish(self, timeout_seconds: float) -> None:
        """Gives messages on their way a moment. What is left is sent after the next start."""
        with suppress(TimeoutError, StorageError):
            async with asyncio.timeout(timeout_seconds):
                while await self.due(set()):  # noqa: ASYNC110
                    await asyncio.sleep(0.05)

    def raise_alarm(self, thread: Thread, language: Language) -> None:
        """Says that nothing can be recorded. It is a fixed notice, and needs no database."""
        now = time.monotonic()
        # Work that has lost its lock is taken over. Redeliveries and retries must not repeat it.
        if is_held() and now - self._alarmed_at.get(thread, -math.inf) > _ALARM_INTERVAL_SECONDS:
            self._alarmed_at[thread] = now
            self._start(f"alarm:{thread}:{now}", partial(self._alarm, thread, language))

    async def _alarm(self, thread: Thread, language: Language) -> None:
        message = lay_out(Notice(lines=[say("error.storage")]), Translator(self._words, language))
        await self._adapters[thread.platform].post(thread, message)

    async def _deliver_in_turn(self, pending: Pending) -> None:
        address = pending.address
        adapter = self._adapters[address.thread.platform]
        rates = [] if address.only_for else adapter.rates(address.thread, pending.message_id)
        await self._pacer.turn(rates, _urgency(pending))
        # Edits that came while it waited go out as one.
        if (item := await self._outbox.get(pending.slot)) is None:
            return
        if not item.pending:
            self._pacer.give_back(rates)
            return
        try:
            await self._deliver(item, adapter, rates)
        except StorageError:
            raise
        except Exception as error:
            # A message that cannot be laid out must not hold up the card behind it.
            log.exception("a message could not be shown", slot=item.slot)
            await self._settle(item, item.message_id)
            if not item.slot.startswith("unshown:"):
                notice = Notice(lines=[say("error.unshown", error=type(error).__name__)])
                await self._outbox.show(f"unshown:{item.slot}", item.address, notice)

    async def _deliver(self, item: Outgoing, adapter: ChatAdapter, rates: Sequence[Rate]) -> None:
        view, message_id = load_view(item.kind, item.view), item.message_id
        if isinstance(view, Progress) and view.is_overtaken and message_id is None and rates:
            self._pacer.give_back(rates)
            await self._settle(item, None)
            return
        is_first_try = message_id is None and not item.attempted
        if is_first_try:
            await self._outbox.mark_attempted(item.slot)
        elif message_id is None:
            adapter.may_have_sent(item.address.thread, item.slot)
        try:
            message_id = await self._send(item, view, adapter)
        except DeliveryError as error:
            log.warning("a message was not delivered", slot=item.slot, error=str(error))
            if not error.permanent:
                failures = self._failures[item.slot] = self._failures.get(item.slot, 0) + 1
                backoff = min(0.25 * 2 ** min(failures, 10), _LONGEST_WAIT_SECONDS)
                if error.retry_after and item.kind not in _ATTACHMENTS:
                    self._pacer.pause(rates, error.retry_after)
                if error.retry_after and is_first_try:
                    # Being told to wait is an answer: nothing was posted.
                    await self._outbox.mark_attempted(item.slot, False)
                await self._drop_stale(item.address.thread.platform, error)
                await asyncio.sleep(error.retry_after or backoff)
                return
        self._failures.pop(item.slot, None)
        await self._settle(item, message_id)
        if isinstance(view, Progress) and view.phase == "working":
            # The thread's next message need not wait for this job to end.
            self.wake.set()
            await asyncio.sleep(adapter.edit_interval)

    async def _drop_stale(self, platform: str, cause: DeliveryError) -> None:
        if count := await self._outbox.drop_stale(platform, _STALE_SECONDS):
            log.error("messages were dropped after a day", count=count, error=str(cause))

    async def _send(self, item: Outgoing, view: View, adapter: ChatAdapter) -> str | None:
        address, translator = item.address, Translator(self._words, item.address.language)
        if isinstance(view, Chart | WaterfallChart | FullText):
            if item.message_id is None:
                attachment = await _attachment(view, translator)
                check_held()
                await adapter.attach(address.thread, attachment, item.slot)
            return "attached"
        message = replace(lay_out(view, translator), slot=item.slot)
        if address.only_for:
            await adapter.whisper(address.thread, address.only_for, message)
            return None
        if not adapter.fits(message):
            whole = FullText(text=to_markdown(message))
            await self._outbox.show(f"whole:{item.slot}", address, whole)
        check_held()
        return await _show(item, message, adapter)

    async def _settle(self, item: Outgoing, message_id: str | None) -> None:
        """Giving up here would post the message again and again while the disk is full."""
        for attempt in count(1):
            try:
                await self._outbox.settle(item, message_id)
                return
            except LockLostError:
                raise
            except StorageError as error:
                log.error("a delivery cannot be recorded", slot=item.slot, error=str(error))
                await asyncio.sleep(min(attempt, _LONGEST_WAIT_SECONDS))


def _urgency(item: Pending) -> int:
    # The edit of a card answers a click, whatever started its thread.
    is_card_edit = item.kind == Action.kind and item.message_id is not None
    waits = item.address.unasked and not is_card_edit
    return _URGENCY.get(item.kind, 1) + (_BEHIND_PEOPLE if waits else 0)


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


async def _attachment(
    view: Chart | WaterfallChart | FullText, translator: Translator
) -> Attachment:
    if isinstance(view, FullText):
        title = view.title or translator.text(say("attachment.whole"))
        return Attachment(view.name, title, view.text.encode())
    try:
        if isinstance(view, WaterfallChart):
            return await waterfall_attachment(view, translator)
        return await chart_attachment(view, translator)
    except (SourceError, ValueError, OverflowError) as error:
        raise DeliveryError(f"the chart could not be drawn: {error}", permanent=True) from error
