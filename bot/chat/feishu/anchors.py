"""Which message to reply to, so that a reply lands in its thread. Anyone may recall their own."""

from dataclasses import dataclass, field

from memory.keys import Thread

MOST_THREADS = 1000


@dataclass
class _Known:
    latest: str | None = None
    gone: set[str] = field(default_factory=set)


class Anchors:
    """Forgetting a thread costs a refused call, and a reply in the chat instead of the topic."""

    def __init__(self) -> None:
        self._threads: dict[Thread, _Known] = {}

    def of(self, thread: Thread) -> str | None:
        """Its first message, or else the last that was noted. None if both are gone."""
        known = self._threads.get(thread, _Known())
        return next((each for each in (thread.id, known.latest) if each not in known.gone), None)

    def note(self, thread: Thread, message_id: str) -> None:
        self._touch(thread).latest = message_id

    def note_gone(self, thread: Thread, message_id: str) -> None:
        self._touch(thread).gone.add(message_id)

    def _touch(self, thread: Thread) -> _Known:
        known = self._threads[thread] = self._threads.pop(thread, _Known())
        if len(self._threads) > MOST_THREADS:
            del self._threads[next(iter(self._threads))]
        return known
