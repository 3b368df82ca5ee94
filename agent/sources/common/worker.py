"""Runs heavy work in a process that can be killed. A thread would starve the event loop."""

import asyncio
import gc
import os
import signal
import threading
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import cache
from importlib import import_module
from typing import TypeVar, TypeVarTuple

from anyio import BrokenWorkerProcess, CapacityLimiter, to_process
from anyio.lowlevel import RunVar

from agent.analysis.logs.own_formats import IN_USE, use_formats
from agent.sources.protocols import SourceError
from config.log_formats import LogFormatSettings

ResultT = TypeVar("ResultT")
ArgumentsT = TypeVarTuple("ArgumentsT")

# In a container the count of cores is the node's, and every worker takes memory.
WORKERS = min(os.cpu_count() or 2, 4)
_OBJECTS_PER_COLLECTION = 50_000
_IDLE_SECONDS = 600
_READERS = ("files.log_files", "common.log_records", "files.metric_files")
_WORKERS: RunVar[CapacityLimiter] = RunVar("workers")
_UNHURRIED: RunVar[CapacityLimiter] = RunVar("unhurried")
_WAS_USED: RunVar[asyncio.Event] = RunVar("was_used")


async def run_in_worker(
    function: Callable[[*ArgumentsT], ResultT], *args: *ArgumentsT, timeout_seconds: float
) -> ResultT:
    """Calls a module-level function; its arguments, result and exceptions are pickled.

    Waiting for a free worker counts towards the timeout.
    """
    workers = _limiter(_WORKERS, WORKERS)
    try:
        async with asyncio.timeout(timeout_seconds):
            return await to_process.run_sync(
                _call,
                os.getpid(),
                IN_USE.settings,
                function,
                args,
                cancellable=True,
                limiter=workers,
            )
    except TimeoutError:
        raise SourceError(f"reading took longer than {timeout_seconds:g} s") from None
    except BrokenWorkerProcess:
        raise SourceError("the reading process died, perhaps for lack of memory") from None
    finally:
        if was_used := _WAS_USED.get(None):
            was_used.set()


async def run_unhurried(
    function: Callable[[*ArgumentsT], ResultT], *args: *ArgumentsT, timeout_seconds: float
) -> ResultT:
    """For what no investigation waits on. Such calls go one at a time, so that however many
    there are, a read finds at most one ahead of it. That wait has no timeout."""
    async with _limiter(_UNHURRIED, 1):
        return await run_in_worker(function, *args, timeout_seconds=timeout_seconds)


def warm_workers() -> AbstractAsyncContextManager[None]:
    """Starts the workers before they are needed. Each takes half a second over its imports."""
    return _in_background(_warm())


def retiring_workers(idle_seconds: float = _IDLE_SECONDS) -> AbstractAsyncContextManager[None]:
    """Ends the workers once a whole period has passed with no read. Each holds 60 MB or more."""
    was_used = asyncio.Event()
    _WAS_USED.set(was_used)
    return _in_background(_retire(was_used, idle_seconds))


@asynccontextmanager
async def _in_background(work: Coroutine[None, None, None]) -> AsyncIterator[None]:
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def _warm() -> None:
    # At first one core is left to this process, which has its own imports to make.
    for together in (WORKERS - 1, WORKERS):
        calls = (run_in_worker(_import_readers, timeout_seconds=60) for _ in range(together))
        # Whatever fails here fails a read too, which reports it.
        await asyncio.gather(*calls, return_exceptions=True)


async def _retire(was_used: asyncio.Event, idle_seconds: float) -> None:
    while True:
        await was_used.wait()
        while was_used.is_set():
            was_used.clear()
            await asyncio.sleep(idle_seconds)
        # anyio never ends the last idle worker, but it forgets one that exits during a call.
        for _ in range(WORKERS):
            with suppress(BrokenWorkerProcess, OSError):
                await to_process.run_sync(os._exit, 0, cancellable=True)


def _limiter(of_this_loop: RunVar[CapacityLimiter], most: int) -> CapacityLimiter:
    if of_this_loop.get(None) is None:
        of_this_loop.set(CapacityLimiter(most))
    return of_this_loop.get()


def _import_readers() -> None:
    for name in _READERS:
        import_module(f"agent.sources.{name}")


def _call(
    parent: int,
    formats: Mapping[str, LogFormatSettings],
    function: Callable[..., ResultT],
    args: tuple[object, ...],
) -> ResultT:
    _tie_to(parent)
    use_formats(formats)
    return function(*args)


@cache
def _tie_to(parent: int) -> None:
    # Ctrl-C reaches the whole process group, and what it means is for the bot to decide.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Reading makes an object a line and no cycles, so looking for them only costs time.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()


def _exit_after(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
