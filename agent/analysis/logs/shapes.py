"""Quick keys under which lines of one kind meet, so that slow work is done once for each kind.

A line's shape is its UTF-8 with a 1 for each digit and for each letter of a hexadecimal id.
Nothing moves, so what is found at some place in the shape is at that place in the line.
"""

import re
from collections.abc import Hashable
from functools import lru_cache

# Text beyond this plays no part in telling kinds apart.
KEY_CHARACTERS = 600
CACHED_SHAPES = 20_000
# As Spring writes them before a message. They are no part of its template.
PROCESS_AND_THREAD = re.compile(r"^\d+ --- (?:\[[^\]]*\] )+", re.ASCII)

DIGITS_TO_ONE = bytes.maketrans(b"0123456789", b"1" * 10)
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


def shape_of(text: str) -> bytes:
    return without_ids(text.encode("utf-8", "replace").translate(DIGITS_TO_ONE))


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
    written = message.encode("utf-8", "replace")
    data = without_ids(written)
    # Threads share a key only where it hides nothing else: no id, and no end that was cut off.
    is_whole = data is written and len(message) < KEY_CHARACTERS
    if is_whole and (header := PROCESS_AND_THREAD.match(message)):
        data = message[header.end() :].encode("utf-8", "replace")
    return data.translate(DIGITS_TO_ONE), *_TELLING_NUMBER.findall(data)


def without_ids(data: bytes) -> bytes:
    # Several times as fast as one regular expression, and this runs for every line.
    ones = data.translate(_HEX_TO_ONE)
    end = 0
    while found := _ID.search(ones, end):
        start, end = found.span()
        data = data[:start] + found[0] + data[end:]
    return data
