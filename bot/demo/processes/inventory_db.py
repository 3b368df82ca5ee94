"""The stock database. It logs in plain text."""

import asyncio
import os
import random
from collections import Counter

from bot.demo.processes.layout import DATABASE
from bot.demo.processes.telemetry import Meter, open_log, timestamp
from bot.demo.processes.wire import Message, serve


class Database:
    def __init__(self) -> None:
        self.meter = Meter()
        self._file = open_log(DATABASE, DATABASE)
        self._reserved: Counter[int] = Counter()

    def log(self, text: str) -> None:
        self._file.info(f"{timestamp()} INFO [{os.getpid()}] {text}")

    async def reserve(self, request: Message) -> Message:
        began = self.meter.begin()
        sku = request["sku"]
        await asyncio.sleep(random.uniform(0.03, 0.05))
        self._reserved[sku] += 1
        seconds = self.meter.end(began, failed=False)
        self.log(
            f"duration: {seconds * 1000:.1f} ms statement: "
            f"UPDATE stock SET reserved = reserved + 1 WHERE sku = {sku}"
        )
        return {"reserved": self._reserved[sku]}

    async def checkpoint_regularly(self) -> None:
        while True:
            await asyncio.sleep(2)
            self.log(f"checkpoint complete: {len(self._reserved)} rows in stock table")


async def main() -> None:
    database = Database()
    database.log("database is ready to accept connections")
    checkpoints = asyncio.create_task(database.checkpoint_regularly())
    await serve(DATABASE, {"reserve": database.reserve, "metrics": database.meter.scrape})
    checkpoints.cancel()
    database.log("database is shut down")


if __name__ == "__main__":
    asyncio.run(main())
