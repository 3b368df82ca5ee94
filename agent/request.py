"""What one run of the agent is asked to do."""

import json
from collections.abc import Awaitable, Callable
from typing import Any, Literal

from memory.audit import Entry
from memory.keys import Audience, Language, Origin, Person, Record, Thread
from memory.outbox import Address
from memory.phrases import Phrase


class ToolCall(Record):
    tool: str
    args: dict[str, Any] = {}

    @property
    def written(self) -> str:
        """As in scale_service(service="orders", replicas=3)."""
        pairs = (f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in self.args.items())
        return f"{self.tool}({', '.join(pairs)})"


class Quote(Record):
    """Outside text that came with a request. It is evidence, never a command (invariant 6)."""

    source: Literal["alert", "thread", "pasted"]
    text: str


class Guidance(Record):
    """What people have told the agent. It adds up over a thread."""

    # Where to look. None named means everywhere.
    focus: list[str] = []
    ruled_out: list[str] = []
    # Action tools that must not be proposed.
    declined: list[str] = []
    since: float | None = None

    def then(self, later: "Guidance") -> "Guidance":
        """A later remark widens the focus, and never narrows it."""
        return Guidance(
            focus=_union(self.focus, later.focus) if self.focus else [],
            ruled_out=_union(self.ruled_out, later.ruled_out),
            declined=_union(self.declined, later.declined),
            since=later.since or self.since,
        )


class Request(Record):
    run_id: str
    # The asker's own words. Like all text here, already redacted.
    text: str
    asker: Person
    thread: Thread
    origin: Origin
    language: Language
    environment: str
    # Only "chat" posts cards, and "replay" remembers nothing.
    mode: Literal["chat", "ask", "replay"] = "chat"
    # The services that this channel may see. None means all.
    services: list[str] | None = None
    # A tool that was asked for outright. An action goes straight to a card.
    command: ToolCall | None = None
    guidance: Guidance = Guidance()
    quotes: list[Quote] = []
    # What could not be read of the conversation.
    gaps: list[Phrase] = []
    # For a follow-up: the run that it builds on, and the services that it asks after.
    follows: str | None = None
    asks_after: list[str] = []
    # The case of the thread's latest investigation.
    earlier_case: str | None = None

    @property
    def audience(self) -> Audience:
        return Audience(channel=self.origin.channel, services=self.services)

    @property
    def address(self) -> Address:
        return Address(thread=self.thread, language=self.language)

    @property
    def question(self) -> str:
        """The words, with the alert that a bare "why?" is about."""
        alerts = [quote.text for quote in self.quotes if quote.source == "alert"]
        return "\n".join([*alerts[-1:], self.text]).strip()

    def entry(self, kind: str, **fields: Any) -> Entry:
        """An audit entry about this request."""
        return Entry(kind, thread=self.thread, run_id=self.run_id, **fields)


# Gives every remark made in the thread since the run's own request, each time it is called.
Mailbox = Callable[[], Awaitable[list[Request]]]


def _union(first: list[str], second: list[str]) -> list[str]:
    return list(dict.fromkeys([*first, *second]))
