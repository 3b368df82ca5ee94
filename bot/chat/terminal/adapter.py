"""The terminal as a chat platform. Typing a button's label presses it, and words may follow
that of Deny or Save."""

import asyncio
import getpass
import os
import re
import signal
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Never

from rich.console import Console
from rich.panel import Panel
from rich.text import Text as Styled

from bot.chat.adapter import (
    Attachment,
    Click,
    Comment,
    DeliveryError,
    Inbound,
    Mention,
    Post,
    Rate,
    Watch,
)
from bot.chat.messages import DETAILS, Button, Buttons, Details, Message, Section, Title, folded
from bot.chat.terminal.render import TAKE_WORDS, printable, rows
from memory.attachments import attachment_path
from memory.keys import TERMINAL, Person, Thread, Visibility

_AFTER_THE_LABEL = re.compile(r"\s*[:：,，]\s*|\s+")


class Screen(Console):
    def on_broken_pipe(self) -> None:
        """Nobody is reading any more. Rich would exit from inside whichever task was printing."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())
        signal.raise_signal(signal.SIGTERM)


def local_user() -> Person:
    """By user id where there is one: the variables that name a login are the user's to set."""
    try:
        import pwd

        login = pwd.getpwuid(os.getuid()).pw_name
    except ImportError:
        login = getpass.getuser()
    except KeyError:
        login = str(os.getuid())
    return Person(platform=TERMINAL, tenant="", id=login)


def new_thread() -> Thread:
    return Thread(platform=TERMINAL, tenant="", channel="local", id=uuid.uuid4().hex[:12])


@dataclass(frozen=True)
class _Clickable:
    thread: Thread
    message: Message
    buttons: list[Button]
    details: Details | None

    def takes_reason(self, button: Button) -> bool:
        blocks = [block for block in self.message.blocks if isinstance(block, Buttons)]
        return any(block.reason_prompt and button in block.buttons for block in blocks)


class TerminalAdapter:
    platform = TERMINAL
    edit_interval = 0.0
    watch = Watch()

    def __init__(self, console: Console, data_dir: Path) -> None:
        self.console = console
        self.user = local_user()
        self.thread = new_thread()
        self._data_dir = data_dir
        self._inbound: Inbound | None = None
        self._printed: dict[str, set[str]] = {}
        self._clickable: dict[str, _Clickable] = {}
        self._typed: dict[Thread, list[Comment]] = {}

    async def start(self, inbound: Inbound) -> None:
        self._inbound = inbound

    async def stop(self) -> None:
        self._inbound = None

    async def is_connected(self) -> bool:
        return self._inbound is not None

    def routes(self) -> Sequence[Never]:
        return ()

    def top_of(self, channel: str) -> Thread:
        return Thread(platform=TERMINAL, tenant="", channel=channel, id="")

    def link_to(self, thread: Thread) -> str | None:
        return None

    @property
    def choices(self) -> list[Button]:
        """The buttons of the newest message that has any."""
        return [*self._clickable.values()][-1].buttons if self._clickable else []

    async def type(self, text: str) -> None:
        assert self._inbound is not None
        if click := self._click(text.strip()) or self._click_with_words(text.strip()):
            await (self._unfold() if click.button == DETAILS else self._inbound.click(click))
            return
        comment = Comment(author=self.user, text=text, sent_at=time.time())
        self._typed.setdefault(self.thread, []).append(comment)
        await self._inbound.mention(
            Mention(thread=self.thread, message_id=uuid.uuid4().hex, sender=self.user, text=text)
        )

    async def post(self, thread: Thread, message: Message, key: str = "") -> str:
        message_id = uuid.uuid4().hex
        await self.edit(thread, message_id, message)
        return message_id

    async def edit(self, thread: Thread, message_id: str, message: Message) -> None:
        """What has scrolled by cannot be changed, so an edit prints only the rows that are new."""
        details, message = message.details, as_printed(message)
        if message_id in self._printed:
            for row in rows(message):
                if row.plain not in self._printed[message_id]:
                    self.console.print(row)
        else:
            self._print(message)
        self._printed.setdefault(message_id, set()).update(row.plain for row in rows(message))
        buttons = [
            b for block in message.blocks if isinstance(block, Buttons) for b in block.buttons
        ]
        if buttons:
            self._clickable[message_id] = _Clickable(thread, message, buttons, details)
        elif self._clickable.pop(message_id, None) and _is_card(message):
            # The next "approve" goes to another card, so the user must see which.
            for other in [c.message for c in self._clickable.values() if _is_card(c.message)][-1:]:
                self._print(other)

    async def whisper(self, thread: Thread, person: Person, message: Message) -> None:
        self._print(message)

    async def attach(self, thread: Thread, attachment: Attachment, key: str = "") -> None:
        path = await self.save(attachment, key)
        self.console.print(Styled(printable(f"{attachment.title}: {path}"), "dim"), soft_wrap=True)

    async def save(self, attachment: Attachment, key: str) -> Path:
        path = attachment_path(self._data_dir, key, attachment.name)
        try:
            await asyncio.to_thread(path.parent.mkdir, mode=0o700, exist_ok=True)
            await asyncio.to_thread(path.write_bytes, attachment.content)
        except OSError as error:
            raise DeliveryError(f"cannot write {path}: {error.strerror}", permanent=True) from None
        return path

    def may_have_sent(self, thread: Thread, key: str) -> None:
        """That was on another screen."""

    def fits(self, message: Message) -> bool:
        return True

    def rates(self, thread: Thread, message_id: str | None) -> Sequence[Rate]:
        return ()

    async def context(self, mention: Mention) -> list[Post]:
        """Nobody else writes here."""
        return []

    async def comments(self, thread: Thread) -> list[Comment]:
        return list(self._typed.get(thread, []))

    async def visibility(self, thread: Thread) -> Visibility:
        return "public"

    async def is_shared(self, thread: Thread) -> bool:
        return False

    async def is_guest(self, person: Person) -> bool:
        return False

    async def group_members(self, group: str) -> set[str]:
        raise DeliveryError("the terminal has no groups", permanent=True)

    async def _unfold(self) -> None:
        for shown in reversed(self._clickable.values()):
            if details := shown.details:
                await self.post(shown.thread, Message(details.label, list(details.blocks)))
                return

    def _click_with_words(self, text: str) -> Click | None:
        word, *reason = _AFTER_THE_LABEL.split(text, maxsplit=1)
        click = self._click(word, "".join(reason))
        return click if click and click.button in TAKE_WORDS else None

    def _click(self, label: str, reason: str = "") -> Click | None:
        """Only the newest message with such a button is meant."""
        for shown in reversed(self._clickable.values()):
            for button in shown.buttons:
                if label.casefold() not in (button.name, button.label.casefold()):
                    continue
                if reason and not shown.takes_reason(button):
                    return None
                return Click(
                    thread=shown.thread,
                    person=self.user,
                    button=button.name,
                    value=button.value,
                    reason=reason,
                )
        return None

    def _print(self, message: Message) -> None:
        body = Styled("\n").join(rows(message))
        self.console.print()
        self.console.print(
            Panel(body, border_style="yellow", expand=False) if _is_card(message) else body
        )


def as_printed(message: Message) -> Message:
    """With its Details closed, and without what an edit would have taken away."""
    lasting = [b for b in message.blocks if not (isinstance(b, Section) and b.is_passing)]
    return folded(replace(message, blocks=lasting))


def _is_card(message: Message) -> bool:
    return isinstance(message.blocks[0], Title)
