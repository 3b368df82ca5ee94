"""Passes each request to the next order-service instance that is up. Logs as nginx does."""

import asyncio
import os
from collections import deque
from contextlib import closing, suppress
from datetime import UTC, datetime

from bot.demo.processes.layout import GATEWAY, GATEWAY_TIMEOUT_SECONDS, ORDER_INSTANCES, ORDERS
from bot.demo.processes.telemetry import Meter, open_log, timestamp
from bot.demo.processes.wire import Connection, Message, address, serve

PATH = "/api/orders"
REQUEST_LINE = f"POST {PATH} HTTP/1.1"
READING = "while reading response header from upstream"


class Gateway:
    def __init__(self) -> None:
        self.meter = Meter()
        self._access_log = open_log(GATEWAY, "access")
        self._error_log = open_log(GATEWAY, "error")
        self._upstreams = deque(address(name) for name in ORDER_INSTANCES)

    async def order(self, request: Message) -> Message:
        began = self.meter.begin()
        status = await self._forward(request)
        seconds = self.meter.end(began, failed=status >= 500)
        self._access_log.info(
            f"{request['client']} - - [{datetime.now(UTC):%d/%b/%Y:%H:%M:%S %z}] "
            f'"{REQUEST_LINE}" {status} {len(str(request))} "-" "ShopApp/4.2" rt={seconds:.3f}'
        )
        return {"status": status}

    def log(self, level: str, text: str) -> None:
        self._error_log.info(f"{timestamp()} [{level}] {os.getpid()}#0: {text}")

    async def _forward(self, request: Message) -> int:
        connection = await self._connect()
        if connection is None:
            self._log_failure(request, "no live upstreams while connecting to upstream")
            return 502
        try:
            with closing(connection):
                async with asyncio.timeout(GATEWAY_TIMEOUT_SECONDS):
                    return int((await connection.ask(request))["status"])
        except TimeoutError:
            self._log_failure(request, f"upstream timed out (110: Connection timed out) {READING}")
            return 504
        except OSError:
            self._log_failure(request, f"upstream prematurely closed connection {READING}")
            return 502

    async def _connect(self) -> Connection | None:
        for upstream in list(self._upstreams):
            # To the back of the line before any wait, so that the next request goes elsewhere.
            self._upstreams.remove(upstream)
            self._upstreams.append(upstream)
            if upstream.exists():
                with suppress(OSError):
                    return await Connection.open(upstream)
        return None

    def _log_failure(self, request: Message, problem: str) -> None:
        self.log(
            "error",
            f"*{request['id']} {problem}, client: {request['client']}, server: shop.example, "
            f'request: "{REQUEST_LINE}", upstream: "http://{ORDERS}{PATH}"',
        )


async def main() -> None:
    gateway = Gateway()
    gateway.log("notice", "start worker process")
    await serve(GATEWAY, {"order": gateway.order, "metrics": gateway.meter.scrape})
    gateway.log("notice", "exiting")


if __name__ == "__main__":
    asyncio.run(main())
