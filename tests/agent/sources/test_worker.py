import asyncio
import os
import select
import signal
import subprocess
import sys
import time

import pytest

from agent.sources.common.worker import retiring_workers, run_in_worker
from agent.sources.protocols import SourceError

BUSY_BOT = """
import asyncio
from agent.sources.common.worker import run_in_worker

async def main():
    await run_in_worker(print, "noise", timeout_seconds=60)
    work = "pipe = open('alive', 'w')\\nwhile True: pass"
    await run_in_worker(exec, work, timeout_seconds=60)

try:
    asyncio.run(main())
except KeyboardInterrupt:
    pass
"""


@pytest.fixture
def workers():
    """Each test has its own."""


def test_works_across_event_loops():
    for _ in range(2):
        assert asyncio.run(run_in_worker(os.getppid, timeout_seconds=60)) == os.getpid()


async def test_the_functions_own_error_comes_through():
    with pytest.raises(ValueError, match="invalid literal"):
        await run_in_worker(int, "x", timeout_seconds=60)


async def test_a_slow_worker_is_killed_and_replaced():
    worker = await run_in_worker(os.getpid, timeout_seconds=60)
    with pytest.raises(SourceError, match="longer than"):
        await run_in_worker(time.sleep, 600, timeout_seconds=0.1)
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)
    assert await run_in_worker(os.getpid, timeout_seconds=60) != worker


async def test_a_dead_worker_is_a_source_error():
    with pytest.raises(SourceError, match="died"):
        await run_in_worker(os._exit, 1, timeout_seconds=60)


async def test_an_idle_worker_ignores_ctrl_c():
    worker = await run_in_worker(os.getpid, timeout_seconds=60)
    os.kill(worker, signal.SIGINT)
    assert await run_in_worker(os.getpid, timeout_seconds=60) == worker


@pytest.mark.parametrize(("send", "sign"), [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT)])
def test_a_busy_worker_ends_silently_with_the_bot(send, sign, tmp_path):
    os.mkfifo(tmp_path / "alive")
    with subprocess.Popen(
        [sys.executable, "-c", BUSY_BOT],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A shell starts background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as bot:
        with (tmp_path / "alive").open() as alive:
            send(bot.pid, sign)
            # The worker holds the other end open for as long as it lives.
            assert select.select([alive], [], [], 30)[0]
        assert bot.communicate(timeout=30) == (b"", b"")


async def test_an_idle_worker_is_ended_and_the_next_read_gets_another():
    async with retiring_workers(idle_seconds=0.05), asyncio.timeout(60):
        worker = await run_in_worker(os.getpid, timeout_seconds=60)
        with pytest.raises(ProcessLookupError):
            while True:
                os.kill(worker, 0)
                await asyncio.sleep(0.02)
        assert await run_in_worker(os.getpid, timeout_seconds=60) != worker


async def test_a_read_that_outlasts_the_idle_time_is_not_cut_short():
    async with retiring_workers(idle_seconds=0.01):
        await run_in_worker(os.getpid, timeout_seconds=60)
        assert await run_in_worker(time.sleep, 0.3, timeout_seconds=60) is None
