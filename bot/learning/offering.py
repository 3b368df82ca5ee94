"""Reads a case's thread when that falls due, and offers what people have stated there."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

import structlog

from agent.agent import Agent
from bot.chat.adapter import ChatAdapter, Comment, DeliveryError
from bot.inbox.access import is_open_to
from bot.inbox.channels import hidden_from
from bot.inbox.inbox import Inbox
from bot.inbox.received import Received
from bot.learning.by_model import as_chosen
from bot.learning.by_rules import read_by_rules
from bot.learning.cues import is_question, sentences
from bot.learning.lesson import Lesson, Statement
from bot.understanding.conversation import usual_language
from bot.views.offer import Offer, Quotation, offer_slot
from config.settings import Settings
from memory.audit import Entry
from memory.cases.history import LAPSE_SECONDS, CaseHistory, main_case
from memory.cases.readings import QUIET_SECONDS, ThreadReading, ThreadReadings
from memory.cases.record import Case
from memory.db.errors import StorageError
from memory.db.outbox import Address, Outbox
from memory.db.store import Store
from memory.keys import Audience
from memory.phrases import shorten

# A cause is often found the next working day.
_PATIENCE_SECONDS = 4 * 86_400
_RETRY_SECONDS = 120
_MOST_COMMENTS = 300
_LONGEST_COMMENT = 4000
# Two of them fit the field in which they are edited.
_LONGEST_QUOTATION = 450

log = structlog.get_logger()


@dataclass(frozen=True)
class Offering:
    settings: Settings
    store: Store
    inbox: Inbox
    outbox: Outbox
    agent: Agent
    adapters: Mapping[str, ChatAdapter]

    @property
    def readings(self) -> ThreadReadings:
        return ThreadReadings(self.store)

    async def read(self, reading: ThreadReading) -> None:
        try:
            await self._read(reading)
        except DeliveryError as error:
            log.warning("a thread could not be read", case=reading.case_id, reason=str(error))
            soonest = QUIET_SECONDS if error.permanent else max(_RETRY_SECONDS, error.retry_after)
            await self.readings.put_off(reading, self._next_look(reading.stirred_at, soonest))
        except StorageError:
            raise
        except Exception:
            # The loop would try again in seconds, and each try calls the platform and the model.
            log.exception("a thread's reading failed", case=reading.case_id)
            await self.readings.put_off(reading, self._next_look(reading.stirred_at, QUIET_SECONDS))

    async def _read(self, reading: ThreadReading) -> None:
        if (asked := await self.inbox.get(reading.run_id)) is None:
            return None
        thread, now = asked.trigger.thread, self.store.clock.now()
        audience = Audience(channel=thread.channel_key, hidden=hidden_from(thread, self.settings))
        cases = await CaseHistory(self.store).cases_in(thread, [], audience)
        case = main_case(cases)
        if not case or case.id != reading.case_id or not await self._may_learn(asked, case):
            return await self.readings.put_off(reading, None)
        # What came before belongs to the thread's earlier incident.
        offered = await self.readings.last_offer([each.id for each in cases])
        since = max(offered, (case.created or 0) - LAPSE_SECONDS) if len(cases) > 1 else 0
        comments = await self._comments(asked, case, since)
        last = max((each.sent_at for each in comments), default=0)
        is_quiet = now - last >= QUIET_SECONDS
        if not (is_quiet or reading.has_ended):
            return await self.readings.put_off(reading, last + QUIET_SECONDS)
        lesson = (
            await self._lesson(asked, case, comments) if last > reading.heard_until else Lesson()
        )
        # There is only one offer, and the cause often comes a little after the fix.
        if lesson.cause or (lesson.fix and (is_quiet or _is_confirmed(case))):
            return await self._offer(asked, case, lesson)
        due_at = self._next_look(max(last, reading.stirred_at), QUIET_SECONDS)
        return await self.readings.put_off(reading, due_at, 0 if lesson.fix else last)

    def _next_look(self, active_at: float, soonest: float) -> float | None:
        """The longer a thread has been quiet, the longer the wait."""
        now = self.store.clock.now()
        return None if now - active_at > _PATIENCE_SECONDS else now + max(soonest, now - active_at)

    async def _may_learn(self, asked: Received, case: Case) -> bool:
        if _is_confirmed(case) and case.resolution:
            return False
        thread = asked.trigger.thread
        adapter = self.adapters[thread.platform]
        is_open = await is_open_to(asked.trigger, adapter, self.settings.access)
        if is_open is None:
            raise DeliveryError("the platform does not say who reads the channel")
        return is_open

    async def _comments(self, asked: Received, case: Case, since: float) -> list[Comment]:
        """Redacted, and without those of guests, whose words no case keeps."""
        thread = asked.trigger.thread
        adapter = self.adapters[thread.platform]
        read = [each for each in await adapter.comments(thread) if each.sent_at > since]
        read = read[-_MOST_COMMENTS:]
        data = {"case": case.id, "messages": len(read)}
        await self.store.audit.record(
            Entry("thread_read", thread=thread, run_id=asked.run_id, data=data)
        )
        members = {
            author
            for author in {each.author for each in read}
            if author.tenant == thread.tenant and not await adapter.is_guest(author)
        }

        def cleared(comment: Comment) -> Comment:
            text = self.store.redactor.redact(comment.text)[:_LONGEST_COMMENT]
            return comment.model_copy(update={"text": text})

        return await asyncio.to_thread(lambda: [cleared(c) for c in read if c.author in members])

    async def _lesson(self, asked: Received, case: Case, comments: list[Comment]) -> Lesson:
        lesson = None
        states = any(not is_question(s) for each in comments for s in sentences(each.text))
        if asked.task and states and case.environment not in self.settings.closed_to_model():
            texts = [each.text for each in comments]
            chosen = await self.agent.read_thread(asked.task.request, texts)
            lesson = as_chosen(chosen, comments) if chosen else None
        lesson = lesson or await asyncio.to_thread(read_by_rules, comments)
        history = await CaseHistory(self.store).of_case(case.id)
        is_told = _is_confirmed(case) and any(each.kind == "resolved" for each in history)
        # "Restarted, all good" adds nothing to the bot's own record of that restart.
        fix = lesson.fix if lesson.cause or not case.fix_verified else None
        return Lesson(None if is_told else lesson.cause, fix)

    async def _offer(self, asked: Received, case: Case, lesson: Lesson) -> None:
        thread, run_id = asked.trigger.thread, asked.run_id
        language = (
            asked.task.request.language
            if asked.task
            else usual_language(self.settings, asked.trigger)
        )
        offer = Offer(
            case_id=case.id, run_id=run_id, cause=_quoted(lesson.cause), fix=_quoted(lesson.fix)
        )
        text = "\n".join(f"{q.author.handle}: {q.words}" for q in (offer.cause, offer.fix) if q)
        entry = Entry(
            "case_offered", thread=thread, run_id=run_id, data={"case": case.id}, text=text
        )
        async with self.store.database.write() as connection:
            if await self.readings.claim_offer(connection, case.id):
                address = Address(thread=thread, language=language, unasked=True)
                await self.outbox.put(connection, offer_slot(run_id), address, offer)
                await self.store.audit.append(connection, entry)


def _is_confirmed(case: Case) -> bool:
    """By a person. A verified restart says little of why it was needed."""
    return case.reviewed and case.standing == "confirmed" and bool(case.root_cause)


def _quoted(said: Statement | None) -> Quotation | None:
    if said is None:
        return None
    return Quotation(author=said.author, words=shorten(said.words, _LONGEST_QUOTATION))
