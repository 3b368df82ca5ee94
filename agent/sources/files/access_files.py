"""Counts the requests of one access log, from its end."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from agent.analysis.access.counting import RequestTally
from agent.analysis.access.request import HttpRequest
from agent.analysis.digests import Window
from agent.sources.files.backwards import BlockReader
from agent.sources.files.log_blocks import check_is_log
from agent.sources.files.log_paths import matching, reading, with_rotations
from agent.sources.protocols import SourceError

# After this many blocks in a row without a request, the file is taken for something else.
_MOST_BARREN_BLOCKS = 4
_CRI = re.compile(r"\d{4}-\S+ std(?:out|err) [FP] ")


def files_for(pattern: str, window: Window) -> list[Path]:
    """Those written since the window began or, if none was, the one written last."""
    written = {}
    for path in with_rotations(matching(pattern)):
        with reading(path):
            if path.exists():
                written[path] = path.stat().st_mtime
    if not written:
        raise SourceError(f"no access log matches {pattern}, or its folder is not readable")
    recent = sorted(path for path in written if written[path] >= window.start)
    return recent or [max(written, key=written.__getitem__)]


class AccessFile(BlockReader):
    def __init__(
        self,
        path: Path,
        read: Callable[[str], HttpRequest | None],
        window: Window,
        tally: RequestTally,
    ) -> None:
        super().__init__(path, window)
        with reading(path):
            check_is_log(path)
        self.unread = 0
        self.unread_example = ""
        self._read, self._tally = read, tally
        self._barren_blocks = 0
        # A line that cannot be read is dated by the next one that can.
        self._later = self.written

    def count(self, block: list[str], is_last: bool) -> None:
        times = []
        for line in reversed(block):
            text = _unwrapped(line.lstrip("\0\ufeff \t"))
            request = self._read(text)
            if request and request.time is not None:
                self._tally.add(request, request.time)
                times.append(request.time)
                self._later = request.time
            elif text.strip() and self._counts_as_unread(line):
                self.unread += 1
                self.unread_example = self.unread_example or text
        self._barren_blocks = 0 if times else self._barren_blocks + 1
        self.reached = max(times[-20:], default=self.reached)
        self.done = is_last or self.is_before_window or self._barren_blocks >= _MOST_BARREN_BLOCKS

    def times(self, lines: list[str]) -> Iterable[float | None]:
        return (request.time for line in lines if (request := self._read(_unwrapped(line))))

    def _counts_as_unread(self, line: str) -> bool:
        """A last line without its end is still being written."""
        return line.endswith("\n") and self._later >= self.window.start


def _unwrapped(line: str) -> str:
    """The line inside a container runtime's wrapping, as under /var/log/containers."""
    if line.startswith('{"log":'):
        try:
            return str(json.loads(line)["log"])
        except (ValueError, RecursionError):
            return line
    wrapping = _CRI.match(line)
    return line[wrapping.end() :] if wrapping else line
