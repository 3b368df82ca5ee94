"""What the emulators share: a server on a free loopback port, and waiting on a condition."""

import asyncio
import inspect
import time

from aiohttp import web


async def serve(routes):
    """Returns the runner, to clean up, and the server's host:port."""
    app = web.Application(client_max_size=32 * 2**20)
    app.add_routes(routes)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    return runner, f"127.0.0.1:{runner.addresses[0][1]}"


async def until(condition, timeout, describe):
    """Returns the first true value of `condition`, which may be async."""
    deadline = time.monotonic() + timeout
    while True:
        value = condition()
        if inspect.isawaitable(value):
            value = await value
        if value:
            return value
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited {timeout} s for {describe()}")
        await asyncio.sleep(0.01)
