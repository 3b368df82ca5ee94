"""The interface between the conversation and a chat platform."""

from typing import Protocol

from bot.chat.messages import Message
from memory.keys import Person, Record, Thread, Visibility


class Mention(Record):
    thread: Thread
    # The same for every delivery of one message, and unique in its channel.
    message_id: str
    sender: Person
    # As typed: the platform's encoding undone, and the bot's own name removed.
    text: str
    thread_link: str | None = None


class Click(Record):
    thread: Thread
    person: Person
    button: str
    value: str


class Inbound(Protocol):
    """Both calls return once the event is stored. Acknowledge only then, and not if they raise."""

    async def mention(self, mention: Mention) -> None: ...

    async def click(self, click: Click) -> None: ...


class DeliveryError(Exception):
    def __init__(self, reason: str, *, permanent: bool = False, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.permanent = permanent
        self.retry_after = retry_after


class ChatAdapter(Protocol):
    """Sending makes one attempt and raises `DeliveryError`; the outbox does the retrying."""

    platform: str
    # The least time between edits of a progress message. Where it is 0, edits cost nothing, and
    # keep their place in line. Elsewhere new messages go ahead of them.
    edit_interval: float

    async def start(self, inbound: Inbound) -> None:
        """Returns once connected. Raises `ConfigError`, naming the setting at fault."""

    async def stop(self) -> None: ...

    async def post(self, thread: Thread, message: Message) -> str:
        """Replies in the thread, and returns the new message's id."""

    async def edit(self, thread: Thread, message_id: str, message: Message) -> None: ...

    async def whisper(self, thread: Thread, person: Person, message: Message) -> None:
        """Shows a message to one person alone."""

    async def visibility(self, thread: Thread) -> Visibility:
        """Private whenever the platform will not say."""
