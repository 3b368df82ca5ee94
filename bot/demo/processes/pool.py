"""order-service's bounded pool of database connections."""

import asyncio

from bot.demo.processes.layout import DATABASE, POOL_SIZE, POOL_TIMEOUT_SECONDS
from bot.demo.processes.telemetry import Gauge
from bot.demo.processes.wire import Connection, address


class Pool:
    def __init__(self) -> None:
        self.in_use = Gauge()
        self.waiting = Gauge()
        self._slots = asyncio.Semaphore(POOL_SIZE)
        self._idle: list[Connection] = []
        # Keeps a connection that is never given back from being collected and closed.
        self._lent: set[Connection] = set()

    async def acquire(self) -> Connection:
        self.waiting.add(1)
        try:
            async with asyncio.timeout(POOL_TIMEOUT_SECONDS):
                await self._slots.acquire()
        finally:
            self.waiting.add(-1)
        try:
            connection = await self._idle_or_new()
        except OSError:
            self._slots.release()
            raise
        self._lent.add(connection)
        self.in_use.add(1)
        return connection

    def release(self, connection: Connection) -> None:
        self._lent.remove(connection)
        self._idle.append(connection)
        self.in_use.add(-1)
        self._slots.release()

    async def _idle_or_new(self) -> Connection:
        while self._idle:
            connection = self._idle.pop()
            if connection.is_open:
                return connection
            connection.close()
        return await Connection.open(address(DATABASE))
