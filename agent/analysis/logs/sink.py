"""What a reader of logs hands its entries to."""

import math
from abc import ABC, abstractmethod
from typing import Literal

from agent.analysis.ahead import Ahead
from agent.analysis.digests import Window
from agent.analysis.logs.entry import LogEntry

ReadLimit = Literal["bytes", "line_length", "patterns", "time"]


class EntrySink(ABC):
    def __init__(self, window: Window | None) -> None:
        """Without a window, every entry counts."""
        self.limits_hit: set[ReadLimit] = set()
        self.newest_seen: float | None = None
        # Whose entries are being added.
        self.instance = ""
        self._start, self._end = (window.start, window.end) if window else (-math.inf, math.inf)
        self.ahead = Ahead(self._end)

    @abstractmethod
    def add(self, entry: LogEntry) -> None:
        """Entries may come in any order, and from outside the window."""
