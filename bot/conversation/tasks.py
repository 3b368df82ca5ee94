"""A mention, once it has been understood."""

from agent.request import Request
from bot.conversation.understanding.intents import Kind
from memory.keys import Record


class Task(Record):
    kind: Kind
    request: Request
    # For "recall": what to look for. Empty when the asker only said "this".
    about: str = ""

    @property
    def needs_thread_lock(self) -> bool:
        """Only runs of the graph do. A plain question is answered while one of those works."""
        return self.kind in ("investigate", "act")
