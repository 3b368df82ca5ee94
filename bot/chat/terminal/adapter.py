"""The terminal as a chat platform. Typing a button's label presses it."""

import getpass
import os
import uuid

from rich.console import Console
from rich.panel import Panel
from rich.text import Text as Styled

from bot.chat.adapter import Click, Inbound, Mention
from bot.chat.messages import Button, Buttons, Message, Title
from bot.chat.terminal.render import rows
from memory.keys import Person, Thread, Visibility

PLATFORM = "terminal"


def local_user() -> Person:
    """By user id where there is one: the variables that name a login are the user's to set."""
    try:
        import pwd

        login = pwd.getpwuid(os.getuid()).pw_name
    except ImportError:
        login = getpass.getuser()
    except KeyError:
        login = str(os.getuid())
    return Person(platform=PLATFORM, tenant="", id=login)


def new_thread() -> Thread:
    return Thread(platform=PLATFORM, tenant="", channel="local", id=uuid.uuid4().hex[:12])


class TerminalAdapter:
    platform = PLATFORM
    edit_interval = 0.0

    def __init__(self, console: Console) -> None:
        self.console = console
        self.user = local_user()
        self.thread = new_thread()
        self._inbound: Inbound | None = None
        self._printed: dict[str, set[str]] = {}
        self._buttons: dict[str, tuple[Thread, Message, list[Button]]] = {}

    async def start(self, inbound: Inbound) -> None:
        self._inbound = inbound

    async def stop(self) -> None:
        self._inbound = None

    @property
    def choices(self) -> list[Button]:
        """The buttons of the newest message that has any."""
        return [*self._buttons.values()][-1][2] if self._buttons else []

    async def type(self, text: str) -> None:
        assert self._inbound is not None
        for button in self.choices:
            if text.strip().casefold() in (button.name, button.label.casefold()):
                thread = [*self._buttons.values()][-1][0]
                click = Click(
                    thread=thread, person=self.user, button=button.name, value=button.value
                )
                await self._inbound.click(click)
                return
        await self._inbound.mention(
            Mention(thread=self.thread, message_id=uuid.uuid4().hex, sender=self.user, text=text)
        )

    async def post(self, thread: Thread, message: Message) -> str:
        message_id = uuid.uuid4().hex
        await self.edit(thread, message_id, message)
        return message_id

    async def edit(self, thread: Thread, message_id: str, message: Message) -> None:
        """What has scrolled by cannot be changed, so an edit prints only the rows that are new."""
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
            self._buttons[message_id] = (thread, message, buttons)
        elif message_id in self._buttons:
            was_newest = message_id == [*self._buttons][-1]
            del self._buttons[message_id]
            if was_newest and self._buttons:
                # The next "approve" goes to an older card, so the user must see which.
                self._print([*self._buttons.values()][-1][1])

    async def whisper(self, thread: Thread, person: Person, message: Message) -> None:
        self._print(message)

    async def visibility(self, thread: Thread) -> Visibility:
        return "public"

    def _print(self, message: Message) -> None:
        body = Styled("\n").join(rows(message))
        is_card = isinstance(message.blocks[0], Title)
        self.console.print()
        self.console.print(Panel(body, border_style="yellow", expand=False) if is_card else body)
