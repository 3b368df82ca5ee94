"""Cuts text into passages that an embedding model reads whole."""

import re

# Small models read 128 tokens. That is about this many bytes, in English and in Chinese.
PASSAGE_BYTES = 440
_PIECE = re.compile(r"[!-~]{1,80}\s?|.", re.DOTALL)


def passages(text: str, limit: int) -> list[str]:
    """The first `limit` passages, cut between words."""
    found: list[str] = []
    passage, size = "", 0
    for piece in _PIECE.findall(" ".join(text.split())[: limit * PASSAGE_BYTES]):
        length = len(piece.encode(errors="replace"))
        if size + length > PASSAGE_BYTES:
            found.append(passage.strip())
            passage, size = "", 0
        passage, size = passage + piece, size + length
    # A few words left over mean little alone, and would match anything short.
    if passage.strip() and (not found or size > PASSAGE_BYTES / 4):
        found.append(passage.strip())
    return found[:limit]
