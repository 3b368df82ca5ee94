"""Keeps glibc from hoarding the memory that a long-running bot has freed."""

import asyncio
import ctypes
import os
import platform
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_M_ARENA_MAX = -8
# The default is eight a core. Every run has threads of its own, so in time each arena grows to
# the largest thing that any run has done.
_ARENAS = 2
_TRIM_SECONDS = 30


@asynccontextmanager
async def thrifty_allocator() -> AsyncIterator[None]:
    """Enter it before threads start: glibc reads the limit once. Other C libraries are let be."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    if "MALLOC_ARENA_MAX" not in os.environ:
        libc.mallopt(_M_ARENA_MAX, _ARENAS)
    trimming = asyncio.create_task(_keep_trimming(libc))
    try:
        yield
    finally:
        trimming.cancel()
        await asyncio.wait([trimming])


async def _keep_trimming(libc: ctypes.CDLL) -> None:
    """By itself glibc gives back only what is free at the very top of a heap."""
    while True:
        await asyncio.sleep(_TRIM_SECONDS)
        await asyncio.to_thread(libc.malloc_trim, ctypes.c_size_t(0))
