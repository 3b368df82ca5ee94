"""Quick keys under which lines of one kind meet, so that slow work is done once for each kind.

A line's shape is its UTF-8 with a 1 for each digit and for each letter of a hexadecimal id.
Nothing moves, so what is found at some place in the shape is at that place in the line.
"""

import re
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Generic, TypeVar

FoundT = TypeVar("FoundT")

# Text beyond this plays no part in telling kinds apart.
KEY_CHARACTERS = 600
CACHED_SHAPES = 20_000

_DIGITS_TO_ONE = bytes.maketrans(b"0123456789", b"1" * 10)
_HEX_TO_ONE = bytes.maketrans(b"0123456789abcdef", b"1" * 16)
_ID = re.compile(rb"11111111[1-]*")
_SHORT_NUMBER = re.compile(rb"1(?<!11)1{1,6}+(?!1)")
_MAY_HOLD_STATUS = re.compile(rb"(?:tatus|ode|HTTP|eturned|esponded|nswered)\W{1,4}111\b")
# Every number that `templates.mask` might keep. The first digit leads, as that is quick to find.
_TELLING_NUMBER = re.compile(
    rb"\d(?<!\d\d)(?:"
    rb"(?<=[A-Za-z_]\d)\d{0,2}(?!\d)"  # In a name.
    rb"|(?<=[^\d]-\d)\d?\b"  # In a host's name.
    rb"|(?<=:\d)\d{1,4}\b"  # A port.
    rb"|(?<!\d\.\d)\d\d\b(?!\.\d)"  # A status.
    rb")"
)


class ByShape(Generic[FoundT]):
    """Remembers what `find` says of each shape. Quicker than `lru_cache`, as every line needs."""

    def __init__(self, find: Callable[[bytes], FoundT]) -> None:
        self._find = find
        self._found: dict[bytes, FoundT] = {}

    def of(self, text: str) -> FoundT:
        # Most lines have no id, and then this is their shape already.
        shape = text.encode("utf-8", "replace").translate(_DIGITS_TO_ONE)
        if found := self._found.get(shape):
            return found
        shape = _without_ids(shape)
        if shape not in self._found:
            if len(self._found) >= CACHED_SHAPES:
                self._found.clear()
            self._found[shape] = self._find(shape)
        return self._found[shape]


def shape_of(text: str) -> bytes:
    return _without_ids(text.encode("utf-8", "replace").translate(_DIGITS_TO_ONE))


def chatter_key(message: str) -> Hashable:
    """Tells statuses apart, but not numbered hosts or ports, nor long numbers from short ones."""
    return key_of_shape(shape_of(message[:KEY_CHARACTERS])) or precise_key(message)


def precise_key(message: str) -> Hashable:
    """Messages with the same key have the same template."""
    return _precise_key(message[:KEY_CHARACTERS])


@lru_cache(maxsize=CACHED_SHAPES)
def key_of_shape(shape: bytes) -> bytes | None:
    """None if it may hold a status, which only the digits tell."""
    return None if _MAY_HOLD_STATUS.search(shape) else _SHORT_NUMBER.sub(b"1", shape)


@lru_cache(maxsize=4096)
def _precise_key(message: str) -> Hashable:
    data = _without_ids(message.encode("utf-8", "replace"))
    return data.translate(_DIGITS_TO_ONE), *_TELLING_NUMBER.findall(data)


def _without_ids(data: bytes) -> bytes:
    # Several times as fast as one regular expression, and this runs for every line.
    ones = data.translate(_HEX_TO_ONE)
    end = 0
    while found := _ID.search(ones, end):
        start, end = found.span()
        data = data[:start] + found[0] + data[end:]
    return data
