"""Each case has a process of its own, since the allocator's settings cannot be undone."""

import os
import platform
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")

ARENAS = """
import asyncio, ctypes, threading
from bot.allocator import thrifty_allocator

def allocate(together):
    held = bytearray(10_000)
    together.wait()

async def main():
    async with thrifty_allocator():
        together = threading.Barrier(6)
        threads = [threading.Thread(target=allocate, args=[together]) for _ in range(6)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        ctypes.CDLL(None).malloc_stats()

asyncio.run(main())
"""

HOLES = """
import asyncio
from bot import allocator

def resident_pages():
    return int(open("/proc/self/statm").read().split()[1])

async def main():
    blocks = [bytearray(b"x") * 50_000 for _ in range(2000)]
    full = resident_pages()
    blocks = blocks[9::10]
    assert resident_pages() > 0.9 * full, "glibc gave it back unasked"
    allocator._TRIM_SECONDS = 0.01
    async with allocator.thrifty_allocator():
        while resident_pages() > 0.5 * full:
            await asyncio.sleep(0.01)

asyncio.run(main())
"""


def run(program, **env):
    inherited = {name: value for name, value in os.environ.items() if "MALLOC" not in name}
    command = [sys.executable, "-c", program]
    return subprocess.run(
        command, env=inherited | env, capture_output=True, text=True, timeout=60, check=False
    )


@pytest.mark.parametrize(("env", "arenas"), [({}, 2), ({"MALLOC_ARENA_MAX": "4"}, 4)])
def test_threads_share_two_arenas_unless_the_operator_has_said_how_many(env, arenas):
    assert run(ARENAS, **env).stderr.count("Arena ") == arenas


def test_memory_freed_between_blocks_in_use_goes_back_to_the_system():
    ended = run(HOLES)
    assert ended.returncode == 0, ended.stderr
