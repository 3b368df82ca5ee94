"""Places orders at a set rate, however slow the shop is, and remembers how they went."""

import asyncio
import itertools
import random
import time
from collections import deque

from bot.demo.processes.layout import (
    CUSTOMERS,
    GATEWAY,
    RECENT_SECONDS,
    RUNNING_AT_FIRST,
    SKUS,
    USUAL_RATE,
)
from bot.demo.processes.wire import Message, address, ask, serve, wait_for_listeners

PATIENCE_SECONDS = 3
# After a stall, such as a laptop's sleep, the missed orders must not arrive as a flood.
CATCH_UP_SECONDS = 0.25


class Customers:
    def __init__(self) -> None:
        self._rate: float = USUAL_RATE
        self._outcomes: deque[tuple[float, bool]] = deque(maxlen=1000)

    async def set_rate(self, request: Message) -> Message:
        self._rate = request["per_second"]
        return {}

    async def recent(self, _: Message) -> Message:
        since = time.monotonic() - RECENT_SECONDS
        failures = [failed for at, failed in self._outcomes if at >= since]
        return {"orders": len(failures), "failed": sum(failures)}

    async def keep_ordering(self) -> None:
        # So that the shop's history has no start-up errors.
        await wait_for_listeners(*RUNNING_AT_FIRST)
        due = time.monotonic()
        async with asyncio.TaskGroup() as orders:
            for number, sku in enumerate(itertools.cycle(SKUS), start=1):
                orders.create_task(self._order(number, sku))
                due = max(due, time.monotonic() - CATCH_UP_SECONDS)
                due += random.uniform(0.7, 1.3) / self._rate
                await asyncio.sleep(due - time.monotonic())

    async def _order(self, number: int, sku: int) -> None:
        client = f"203.0.113.{random.randint(1, 254)}"
        request = {"op": "order", "id": number, "sku": sku, "client": client}
        try:
            failed = (await ask(address(GATEWAY), request, PATIENCE_SECONDS))["status"] >= 500
        except OSError:
            failed = True
        self._outcomes.append((time.monotonic(), failed))


async def main() -> None:
    customers = Customers()
    async with asyncio.TaskGroup() as tasks:
        ordering = tasks.create_task(customers.keep_ordering())
        await serve(CUSTOMERS, {"set_rate": customers.set_rate, "recent": customers.recent})
        ordering.cancel()


if __name__ == "__main__":
    asyncio.run(main())
