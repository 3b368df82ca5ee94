"""Tells what a message asks for: by its exact form, else by a model, else by example."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial

from agent.agent import Agent
from agent.environments import Environments
from agent.reasoners.understanding import Understanding
from bot.commands.registry import declared_commands, exact_command, repertoire
from bot.inbox.received import ButtonPress, Received
from bot.understanding.by_example import read_by_example
from bot.understanding.by_model import as_a_question, as_understood, utterance
from bot.understanding.conversation import Conversation
from bot.understanding.follow_ups import read_remarks
from bot.understanding.intents import GUESS, MEANING, READER, Intent, Reading
from bot.understanding.lexicon import lexicon
from bot.understanding.parsing import ParsedMessage
from bot.understanding.past import may_ask_about_the_past
from bot.understanding.past_subject import without_the_asking
from bot.understanding.repertoire import INVESTIGATE, QUESTION, RECALL
from bot.understanding.shown_cases import follow_on
from bot.understanding.which_environment import named_in
from memory.search.recall import QUERY_CHARACTERS, CaseSearch


def exactly_asked(chat: Conversation) -> Intent | None:
    """A button, or a command in one of its fixed forms. These work whatever else is down."""
    if isinstance(chat.trigger, ButtonPress):
        return Intent("command", chat.trigger.command)
    return exact_command(chat.text)


def warm_up() -> None:
    """Indexes the examples and compiles the word lists, which would delay the first answer."""
    for text in ("thanks", "don't restart it, scale it and show the logs"):
        exact_command(text)
        read_by_example(ParsedMessage(text, Environments("", []), repertoire()))


@dataclass(frozen=True)
class MessageReader:
    agent: Agent
    search: CaseSearch

    async def read(self, chat: Conversation) -> Reading:
        exact = await follow_on(chat) or exactly_asked(chat)
        if exact and not _is_free(exact):
            return Reading([exact], is_exact=True)
        history = await chat.inbox.conversation(chat.received)
        has_report = _has_report(history)
        message = ParsedMessage(chat.text, chat.room.environments, repertoire())
        reading = (
            Reading([exact], is_exact=True)
            if exact
            else await asyncio.to_thread(read_by_example, message, has_report=has_report)
        )
        if (meant := chat.received.choices.get(MEANING)) == QUESTION:
            return replace(reading, intents=[as_a_question(reading)], guesses=[])
        if (name := meant or chat.received.choices.get(GUESS, "")) in message.repertoire.by_name:
            intent = await asyncio.to_thread(message.intent_for, name)
            return replace(reading, intents=[replace(intent, is_guess=not meant)], guesses=[])
        if again := _the_same_again(chat.text, history, reading):
            return Reading([again], is_exact=True)
        if chat.settings.model.name and not chat.received.choices.get(READER):
            reading = await self._with_the_model(chat, message, reading, history)
        elif not has_report and await self._is_about_a_past_case(chat, message, reading):
            return Reading([message.intent_for(RECALL)], is_exact=True)
        if (
            _is_busy(history)
            and reading.is_unsure
            and not any(each.kind in ("act", "undo") for each in reading.guesses)
        ):
            # Words in the midst of an investigation are most likely about it.
            return replace(reading, intents=[Intent("investigate", INVESTIGATE)], guesses=[])
        return reading

    async def _is_about_a_past_case(
        self, chat: Conversation, message: ParsedMessage, reading: Reading
    ) -> bool:
        """No list holds every way of asking, so where the words leave doubt the memory decides."""
        has_sources = bool(chat.settings.sources or chat.settings.services)
        may_ask = partial(may_ask_about_the_past, message, reading, has_sources=has_sources)
        if not await asyncio.to_thread(may_ask):
            return False
        found = await self.search.search(
            without_the_asking(chat.text[:QUERY_CHARACTERS]),
            chat.audience,
            chat.settings.memory.hits,
            environment=chat.channel.environment or chat.environments.default,
        )
        return any(hit.related and hit.case.has_finding for hit in found.hits)

    async def _with_the_model(
        self,
        chat: Conversation,
        message: ParsedMessage,
        by_example: Reading,
        history: list[Received],
    ) -> Reading:
        has_report, is_busy = _has_report(history), _is_busy(history)
        intents = by_example.intents
        investigates = [each.kind for each in intents] == ["investigate"]
        # The model reads it all the same, when it plans.
        wants_a_cause = (
            investigates and not has_report and lexicon().synonyms["why"].find(message.line)
        )
        if by_example.is_exact or wants_a_cause:
            asks_after = investigates and has_report and not read_remarks(chat.text).rules_out
            is_free = intents[0].kind == "command" and _is_free(intents[0]) and not is_busy
            return Reading([as_a_question(by_example)]) if asks_after or is_free else by_example
        understood = (
            None if _may_be_closed(chat, history) else await self._understanding(chat, has_report)
        )
        if understood:
            reading = await asyncio.to_thread(as_understood, understood, by_example, message)
        elif by_example.is_unsure or any(map(_is_free, intents)):
            is_an_order = any(
                each.kind in ("act", "undo") for each in [*intents, *by_example.guesses[:1]]
            )
            reading = (
                by_example
                if is_an_order
                else replace(by_example, intents=[as_a_question(by_example)], guesses=[])
            )
        else:
            return by_example
        # A question for the model would have to wait for the run that is under way.
        is_plain = is_busy and [each.kind for each in intents] == ["look"]
        return (
            by_example
            if is_plain and [each.kind for each in reading.intents] == ["question"]
            else reading
        )

    async def _understanding(self, chat: Conversation, has_report: bool) -> Understanding | None:
        request = await chat.request(chat.channel.environment or chat.environments.default)
        return await self.agent.understand(utterance(request, repertoire(), has_report=has_report))


def _has_report(history: list[Received]) -> bool:
    return any(each.task and each.task.kind == "investigate" for each in history)


def _is_busy(history: list[Received]) -> bool:
    return _has_report([each for each in history if each.state == "queued"])


def _may_be_closed(chat: Conversation, history: list[Received]) -> bool:
    """Whether the message may be about an environment of which no model is to hear."""
    environments = chat.environments
    if not (closed := set(chat.settings.closed_to_model())):
        return False
    places = set(named_in(chat.text, environments)) or {
        *(name for name, c in environments.catalogs.items() if c.names.mentioned_in(chat.text)),
        *(each.task.request.environment for each in history if each.task),
    }
    return bool(closed & (places or {chat.channel.environment or environments.default}))


def _is_free(intent: Intent) -> bool:
    is_a_report = intent.kind == "investigate" and not intent.rules_out
    return is_a_report or repertoire().by_name[intent.name].is_free_question


def _the_same_again(text: str, history: list[Received], reading: Reading) -> Intent | None:
    """ "And payments?", after a command that answered of another service."""
    latest = next((each.task for each in reversed(history) if each.task), None)
    command = declared_commands().get(latest.kind) if latest else None
    if (
        latest
        and command
        and command.about != "nothing"
        and reading.is_exact
        and read_remarks(text).asks_after
    ):
        return Intent("command", command.name, latest.args, words=text)
    return None
