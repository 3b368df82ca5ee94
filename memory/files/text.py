"""Turns the bytes of a user's file into text, however it was saved."""

import gzip
import re
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path
from typing import BinaryIO, cast

import charset_normalizer

# What opening or reading can raise. The last two come from a damaged gzip file.
READ_ERRORS = (OSError, EOFError, zlib.error)
UTF_8 = "utf_8_sig"

# With every code page allowed, a few Chinese words are often taken for Korean or Cyrillic.
_ENCODINGS = ["gb18030", "cp1252"]
_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# Technical prose in the right encoding reaches 0.4.
_MOST_CHAOS_IN_PROSE = 0.5


class _Unpacked(gzip.GzipFile):
    """Closes the stream that it reads, as its parent does not."""

    def __init__(self, packed: BinaryIO) -> None:
        super().__init__(fileobj=packed)
        self._packed = packed

    def close(self) -> None:
        super().close()
        self._packed.close()


def open_bytes(path: Path) -> BinaryIO:
    """Unpacked, if it is gzipped. It opens once and only peeks, so that a pipe loses nothing."""
    stream = path.open("rb")
    return cast(BinaryIO, _Unpacked(stream)) if stream.peek(2).startswith(b"\x1f\x8b") else stream


def read_bytes(path: Path, most_bytes: int) -> bytes:
    """Unpacked. Raises one of READ_ERRORS, or `ValueError`."""
    with open_bytes(path) as file:
        data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise ValueError(f"it is larger than {most_bytes // 2**20} MB; split it")
    return data


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str | None]:
    """A whole file's text, and the encoding with a sample if it is only the likeliest."""
    if encoding:
        return data.decode(encoding).removeprefix("\ufeff"), None
    encoding = encoding_of(data, _MOST_CHAOS_IN_PROSE)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        others = "UTF-16, GBK, Big5 or Windows-1252"
        raise UnicodeError(f"{_not_utf8(data)}, nor is the file {others} text") from None
    sample = None if encoding in (UTF_8, "utf_16") else re.search(r"[^\0-\x7f]{1,12}", text)
    return text, sample and f"{encoding}, with {sample[0]!r} in it"


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def is_gzipped(path: Path) -> bool:
    with open_bytes(path) as stream:
        return isinstance(stream, gzip.GzipFile)


def why_unreadable(error: Exception) -> str:
    """One of READ_ERRORS in a few words."""
    return getattr(error, "strerror", None) or f"damaged gzip data ({error})"


def is_wide(sample: bytes) -> bool:
    """Whether the text is UTF-16 or UTF-32, with its mark or without."""
    return sample.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or b"\0\n\0" in sample


def encoding_of(sample: bytes, most_chaos: float = 1) -> str:
    """Of bytes that begin at the start of a line and may end anywhere. UTF-8 if nothing fits.

    `most_chaos` is the library's measure of how garbled a text looks.
    """
    candidates = _WIDE_ENCODINGS
    if not is_wide(sample):
        # Only lines with more than ASCII say anything, and the last may end mid-character.
        sample = sample.lstrip(b"\0")
        lines = [line for line in sample.splitlines(keepends=True) if not line.isascii()]
        whole = [line for line in lines if line.endswith((b"\n", b"\r"))]
        sample = b"".join(whole or lines)
        # The library takes UTF-8 that is rich in emoji for GBK, and a few words of GBK for Big5.
        if _decodes(sample, UTF_8):
            return UTF_8
        candidates = _ENCODINGS if _decodes(sample, "gb2312") else [*_ENCODINGS, "big5"]
    best = charset_normalizer.from_bytes(
        sample, cp_isolation=candidates, threshold=10, preemptive_behaviour=False
    ).best()
    if best is None or (best.chaos > most_chaos and not best.bom):
        return UTF_8
    return best.encoding


def _decodes(sample: bytes, encoding: str) -> bool:
    try:
        sample.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True


def _not_utf8(data: bytes) -> str:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        data = data[: error.start]
    return f"line {len((data + b'.').splitlines())} is not UTF-8"
