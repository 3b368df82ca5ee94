"""What a chat command says about itself."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any, Literal, TypedDict

from agent.environments import Environments
from agent.tools.phrasing import example_pattern, has_words_of
from bot.inbox.tasks import Task
from bot.understanding.intents import Intent
from bot.understanding.looks import About
from bot.understanding.masking import mask
from bot.understanding.phrasing import own_line, plain_words, whole
from bot.understanding.repertoire import Askable
from bot.understanding.slots import sought_words, values_in
from memory.db.outbox import View

_FILLED_BY_CODE = re.compile(r"\{(?:service|metric|keyword)\}")

Args = dict[str, Any]
# Its parameters are filled by `Injector.call`. None means that there is nothing to post.
Handler = Callable[..., Awaitable[View | None]]
# What `chat --json` says that a line was taken for.
TakenFor = Literal[
    "investigate", "action", "answer", "recall", "teach", "draft", "watch", "chat", "unsure"
]


@dataclass(frozen=True)
class HelpLine:
    en: str
    zh: str
    # The line of `help` that it shares with others, or one of its own.
    among: Literal["own", "teaching", "other"] = "other"
    place: int = 100


class CommandOptions(TypedDict, total=False):
    """The fields of `Command` that have defaults."""

    kind: TakenFor
    patterns: Sequence[str]
    openings: Sequence[str]
    reads: Callable[[str], Args]
    about: About
    family: str
    cues: str
    needs_confirming: bool
    needs_report: bool
    is_free_question: bool
    order: int
    may_be_question: bool
    help: HelpLine
    allowed: Callable[..., Awaitable[None]]
    shows_data: bool
    needs_services: bool
    queued: bool
    reads_posts: bool
    prepare: Callable[..., Task]


@dataclass(frozen=True)
class Command:
    # Stored tasks hold it.
    name: str
    handler: Handler
    # Whole messages, in English and Chinese, which never wait for a model. The first in each
    # language labels a button. Any number of further ones go in phrasings/NAME.txt.
    examples: Sequence[str]
    kind: TakenFor = "chat"
    # Regular expressions for its fixed forms. Their named groups are passed to the handler.
    patterns: Sequence[str] = ()
    # Regular expressions that are followed by the person's own `text`, of any length.
    openings: Sequence[str] = ()
    # Finds the handler's arguments in free words, beyond those that `slots` knows by name.
    reads: Callable[[str], Args] | None = None
    # If queued: which services its request is focused on.
    about: About = "nothing"
    # As in `Askable`.
    family: str = ""
    cues: str = ""
    needs_confirming: bool = False
    is_free_question: bool = False
    # It retells a report. Where there is trouble and no report yet, that is investigated.
    needs_report: bool = False
    # Lower is tried first, so a broad pattern needs a higher one.
    order: int = 0
    # Whether it counts with a question mark. Turn it off if the command changes anything.
    may_be_question: bool = True
    help: HelpLine | None = None
    # Raises `Refusal` at whoever may not use it. See `permissions`.
    allowed: Callable[..., Awaitable[None]] | None = None
    # One that shows no production data works even if nobody can tell who reads the channel.
    shows_data: bool = True
    # Just after a start, it waits for the sources to list their services.
    needs_services: bool = True
    # For what may be slow. Its handler is given the stored `Task` instead of the `Conversation`.
    queued: bool = False
    # If queued: the posts above it are quoted in its request. Outside a thread, not if it names
    # a service or captures an `about`.
    reads_posts: bool = False
    # If queued: completes the task before it is stored. It may ask for the `ChatContext`.
    prepare: Callable[..., Task] | None = None

    @cached_property
    def askable(self) -> Askable:
        return Askable(
            self.name,
            "command",
            tuple(self.examples),
            self.family,
            teaches=self.kind == "teach",
            cues=self.cues,
            needs_confirming=self.needs_confirming,
            is_free_question=self.is_free_question,
        )

    def arguments(self, intent: Intent, environments: Environments) -> Args:
        """Those of a fixed form, or else whatever its words give."""
        if not intent.words:
            return dict(intent.args)
        line = own_line(intent.words)
        wanted, masked = signature(self.handler).parameters, mask(line, environments)
        found = values_in(line, masked, wanted)
        if "keyword" in wanted and not found.get("keyword"):
            found["keyword"] = sought_words(line, masked)
        if "service" in wanted and masked.all("service"):
            found["service"] = masked.all("service")[0]
        return intent.args | found | (self.reads(intent.words) if self.reads else {})

    def read(self, text: str, words: str) -> Args | None:
        """`words` is the message in plain form, or empty if it is too long to be a command."""
        by_pattern = self._read_by_pattern(text, words)
        return self._read_by_example(words) if by_pattern is None else by_pattern

    def _read_by_pattern(self, text: str, words: str) -> Args | None:
        # "Root cause: the database?" asks.
        if self.may_be_question or not text.endswith(("?", "？")):
            for pattern in self.openings:
                if opening := re.match(pattern, text, re.IGNORECASE):
                    return _captured(opening) | {"text": text[opening.end() :].strip()}
        matches = (whole(pattern, words) for pattern in self.patterns)
        return next((_captured(match) for match in matches if match), None)

    def _read_by_example(self, words: str) -> Args | None:
        likely = (each for each in self._plain_examples if has_words_of(each, words))
        matches = (whole(example_pattern(each, _slot), words) for each in likely)
        return next((_captured(match) for match in matches if match), None)

    @cached_property
    def _plain_examples(self) -> list[str]:
        """An example that a pattern reads is left to that pattern, which knows its arguments."""
        if self.reads and not self.openings and not self.patterns:
            return []
        return [
            plain_words(example).strip(" .!。,?")
            for example in self.examples
            if self._read_by_pattern(example, example) is None
            and not _FILLED_BY_CODE.search(example)
        ]


def _captured(match: re.Match[str]) -> Args:
    return {name: value for name, value in match.groupdict().items() if value}


def _slot(name: str) -> str:
    return "(?P<text>.+?)" if name == "text" else rf"(?P<{name}>[^ ?]+?)"
