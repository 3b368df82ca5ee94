"""Reads a log file in blocks of whole lines, so that no file or line can fill the memory."""

import io
import os
import re
import stat
import time
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

from agent.analysis.logs.formats import MAX_LINE_CHARACTERS
from agent.sources.files.text_files import open_text
from agent.sources.protocols import SourceError
from memory.files.text import encoding_of, is_gzipped, is_wide

BLOCK_BYTES = 512 * 1024
# Its lines stay in the processor's cache until they are parsed.
_SMALL_BLOCK_BYTES = 32 * 1024
# Enough bytes for the parser to see that a line is too long, in any encoding.
_LINE_BYTES = 4 * MAX_LINE_CHARACTERS + 4
_GLANCE_BYTES = 16 * 1024
_HOLE = bytes(8192)
# A log may run in plain ASCII for long before its first error in Chinese.
_ENCODING_SEARCH_BYTES = 64 * 1024 * 1024


def lines_of(path: Path) -> Iterator[str]:
    """From the first to the last, without their ends."""
    blocks = _blocks_from_start(path, _SMALL_BLOCK_BYTES)
    return chain.from_iterable(block.removesuffix("\n").split("\n") for block in blocks)


def check_is_log(path: Path) -> None:
    """Raises SourceError for a file that would be misread as a log without errors."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise SourceError(f"cannot read {path}: it is not a regular file")
    with open_text(path) as stream:
        # Rotation by copytruncate can leave a run of NULs in a real log.
        text = stream.read(4096).strip("\0")
    if sum(c == "\ufffd" or (c < " " and c not in "\t\n\x1b") for c in text) > len(text) / 10:
        raise SourceError(f"cannot read {path}: it is binary, not text or gzipped text")
    if re.match(r'\s*\[\s*\{\s*"', text):
        raise SourceError(
            f"cannot read {path}: it is one JSON array; write an object a line, as jq -c '.[]' does"
        )


def blocks_from_end(
    path: Path, max_bytes: int, deadline: float, is_later: Callable[[list[str]], bool] | None
) -> Generator[list[str], None, None]:
    """The newest block first. Lines keep their ends, so that an unfinished one shows.

    Most of what follows lines that `is_later` holds for is skipped, if the file can be sought in.
    """
    with path.open("rb") as stream:
        head = stream.read(len(_HOLE))
    if is_wide(head) or is_gzipped(path) or (b"\r" in head and b"\n" not in head):
        return _streamed(path, max_bytes, deadline)
    until = _end_before(path, is_later) if is_later else None
    return _sought(path, until, has_hole=head == _HOLE)


def _end_before(path: Path, is_later: Callable[[list[str]], bool]) -> int | None:
    """The end of a line, a little after the last one that is wanted. None for the file's end."""
    with path.open("rb") as stream:
        low, high, end = 0, stream.seek(0, os.SEEK_END), None
        while high - low > 2 * BLOCK_BYTES:
            middle = stream.seek((low + high) // 2)
            data = stream.read(_GLANCE_BYTES)
            if is_later(data.decode(errors="replace").split("\n")[1:-1]):
                high, end = middle, middle + data.rfind(b"\n") + 1
            else:
                low = middle
    return end


def _sought(path: Path, until: int | None, has_hole: bool) -> Generator[list[str], None, None]:
    """After copytruncate, a writer that does not append leaves NULs where the old lines were."""
    with path.open("rb") as stream:
        end = until or stream.seek(0, os.SEEK_END)
        rest_of_line = b""
        while end > 0:
            start = max(0, end - BLOCK_BYTES)
            stream.seek(start)
            data, end = stream.read(end - start) + rest_of_line, start
            if has_hole and data.startswith(_HOLE):
                data, end = data.lstrip(b"\0"), 0
            elif start > 0:
                cut = data.find(b"\n") + 1 or len(data)
                rest_of_line, data = data[:cut], data[cut:]
                if len(rest_of_line) > _LINE_BYTES:
                    rest_of_line = rest_of_line[:_LINE_BYTES] + b"\n"
            text = data.decode(encoding_of(data), errors="replace")
            yield list(io.StringIO(text, newline=None))


def _streamed(path: Path, max_bytes: int, deadline: float) -> Generator[list[str], None, None]:
    """Such a file can only be read from its start, so its latest blocks are held, compressed."""
    # More than may be read, so that the caller meets its cap and says so.
    kept: deque[bytes] = deque(maxlen=max_bytes // BLOCK_BYTES + 3)
    for block in _blocks_from_start(path, BLOCK_BYTES):
        if time.monotonic() > deadline:
            raise SourceError(f"{path} is too large to unpack in time")
        kept.append(zlib.compress(block.encode(), 1))
    while kept:
        yield list(io.StringIO(zlib.decompress(kept.pop()).decode()))


def _blocks_from_start(path: Path, size: int) -> Iterator[str]:
    with open_text(path, _ENCODING_SEARCH_BYTES) as stream:
        while block := stream.read(size):
            if block := block.lstrip("\0"):
                yield block if block.endswith("\n") else block + _rest_of_line(stream)


def _rest_of_line(stream: TextIO) -> str:
    """Of a line that is too long, only enough is kept to show that it is."""
    line = skipped = stream.readline(MAX_LINE_CHARACTERS + 1)
    if len(line) <= MAX_LINE_CHARACTERS or line.endswith("\n"):
        return line
    while skipped and not skipped.endswith("\n"):
        skipped = stream.readline(BLOCK_BYTES)
    return line + "\n"
