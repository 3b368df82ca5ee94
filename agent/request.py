"""What one run of the agent is asked to do."""

from typing import Any, Literal

from memory.audit import Entry
from memory.keys import Audience, Language, Origin, Person, Record, Thread
from memory.outbox import Address


class ToolCall(Record):
    tool: str
    args: dict[str, Any] = {}


class Request(Record):
    run_id: str
    # The asker's own words, already redacted.
    text: str
    asker: Person
    thread: Thread
    origin: Origin
    language: Language
    environment: str
    # Only "chat" posts cards, and "replay" remembers nothing.
    mode: Literal["chat", "ask", "replay"] = "chat"
    # An action that was asked for outright, which goes straight to a card.
    command: ToolCall | None = None
    # The case of the thread's latest investigation.
    earlier_case: str | None = None

    @property
    def audience(self) -> Audience:
        return Audience(channel=self.origin.channel)

    @property
    def address(self) -> Address:
        return Address(thread=self.thread, language=self.language)

    def entry(self, kind: str, **fields: Any) -> Entry:
        """An audit entry about this request."""
        return Entry(kind, thread=self.thread, run_id=self.run_id, **fields)
