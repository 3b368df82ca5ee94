"""Opens a user's file as text, however it was saved."""

import gzip
import io
import zlib
from pathlib import Path
from typing import BinaryIO, TextIO, cast

import charset_normalizer

# What opening or reading can raise. The last two come from a damaged gzip file.
READ_ERRORS = (OSError, EOFError, zlib.error)

_SAMPLE_BYTES = 256 * 1024
# With every code page allowed, a few Chinese words are often taken for Korean or Cyrillic.
_ENCODINGS = [
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *("gb18030", "big5", "cp932", "cp1252"),
]


def open_text(path: Path) -> TextIO:
    """Streams the file, gzipped or not, with every line end as "\\n". See READ_ERRORS."""
    with _open_bytes(path) as stream:
        encoding = encoding_of(stream.read(_SAMPLE_BYTES))
    return io.TextIOWrapper(_open_bytes(path), encoding, errors="replace")


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(2) == b"\x1f\x8b"


def encoding_of(sample: bytes) -> str:
    """The encoding of bytes that begin at the start of a line and may end anywhere."""
    if b"\0" not in sample[:1024]:
        # Only whole lines with more than ASCII in them say anything about the encoding.
        lines = sample.splitlines(keepends=True)
        if len(lines) > 1 and not lines[-1].endswith((b"\n", b"\r")):
            lines[-1] = b"" if not all(map(bytes.isascii, lines[:-1])) else lines[-1]
        sample = b"".join(line for line in lines if not line.isascii())
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False
    )
    best = matches.best()
    return "utf_8_sig" if best is None or best.encoding == "utf_8" else best.encoding


def why_unreadable(error: Exception) -> str:
    """One of READ_ERRORS in a few words."""
    return getattr(error, "strerror", None) or f"damaged gzip data ({error})"


def _open_bytes(path: Path) -> BinaryIO:
    return cast(BinaryIO, gzip.open(path)) if is_gzipped(path) else path.open("rb")
