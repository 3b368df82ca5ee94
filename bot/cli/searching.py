"""What the searches of cases and of runbooks share."""

import asyncio
import signal
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from bot.cli.common import tell
from config.errors import InputError

if TYPE_CHECKING:
    from memory.runbooks import Runbooks
    from memory.search.recall import CaseSearch

# Nobody is waiting in a chat here, and a script wants the same answer on a busy machine.
QUERY_SECONDS = 60
_PROGRESS_SECONDS = 10


def queries(text: str) -> Iterator[str]:
    if text != "-":
        yield text.encode(errors="replace").decode()
        return
    # Nothing else needs the loop meanwhile, and a reading thread could not be interrupted.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        for line in sys.stdin.buffer:
            yield line.decode("utf-8-sig", errors="replace").rstrip("\r\n")
    except OSError as error:
        raise InputError(f"Standard input cannot be read: {error.strerror}.") from None


async def embedded(index: "CaseSearch | Runbooks", what: str) -> bool:
    """Waits for its vectors, and says so meanwhile."""
    ready = asyncio.create_task(index.ready())
    try:
        while not (await asyncio.wait([ready], timeout=_PROGRESS_SECONDS))[0]:
            left = f"; {index.backlog} to go" if index.backlog else ""
            tell(f"Waiting for the embedding model{left}")
    finally:
        ready.cancel()
    if not ready.result():
        tell(f"The embedding model is not available, so {what} are found by keywords alone.")
    return ready.result()
