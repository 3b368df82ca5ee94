"""Runs heavy work in a process that can be killed. A thread would starve the event loop."""

import asyncio
import os
import signal
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import TypeVar, TypeVarTuple

from anyio import BrokenWorkerProcess, to_process

from agent.sources.protocols import SourceError

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


async def run_in_worker(
    function: Callable[[*Arguments], Result], *args: *Arguments, timeout_seconds: float
) -> Result:
    """Calls a module-level function; its arguments, result and exceptions are pickled.

    There is a worker a core, and waiting for a free one counts towards the timeout.
    """
    try:
        async with asyncio.timeout(timeout_seconds):
            return await to_process.run_sync(_call, os.getpid(), function, args, cancellable=True)
    except TimeoutError:
        raise SourceError(f"reading took longer than {timeout_seconds:g} s") from None
    except BrokenWorkerProcess:
        raise SourceError("the reading process died, perhaps for lack of memory") from None


def _call(parent: int, function: Callable[..., Result], args: tuple[object, ...]) -> Result:
    _tie_to(parent)
    return function(*args)


@cache
def _tie_to(parent: int) -> None:
    # Ctrl-C reaches the whole process group, and what it means is for the bot to decide.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()


def _exit_after(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
