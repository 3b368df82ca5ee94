"""Starts each chat platform by itself, so that one that is down holds up no other."""

import asyncio
from collections.abc import Sequence
from functools import partial

import structlog
from aiohttp import web

from bot.chat.adapter import ChatAdapter, Inbound, Rejected, Unreachable
from config.errors import ConfigError

FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 30.0

log = structlog.get_logger()


class Connections:
    def __init__(self, adapters: Sequence[ChatAdapter]) -> None:
        self._adapters = adapters
        # By platform. It grows as they connect, and work for the others waits in the database.
        self.started: dict[str, ChatAdapter] = {}
        # Those whose first attempt is over, however it went.
        self.tried: set[str] = set()
        self._attempts: list[asyncio.Task[object]] = []

    async def open(self, inbound: Inbound, serves_http: bool) -> None:
        """Returns when each has been tried once. Raises `ConfigError` for a setting that is wrong
        on its face, if all reject their credentials, or if nothing at all would be served."""
        first = [asyncio.create_task(self._try_first(each, inbound)) for each in self._adapters]
        self._attempts += first
        failures = await asyncio.gather(*first)
        fatal = Rejected if serves_http else ConfigError
        if failures and all(isinstance(failure, fatal) for failure in failures):
            raise ConfigError(" ".join(map(str, failures)))
        for adapter, failure in zip(self._adapters, failures, strict=True):
            if failure:
                again = self._keep_trying(adapter, inbound, failure)
                self._attempts.append(asyncio.create_task(again))

    async def close(self) -> None:
        for attempt in self._attempts:
            attempt.cancel()
        await asyncio.gather(*self._attempts, return_exceptions=True)
        await asyncio.gather(*(adapter.stop() for adapter in self.started.values()))

    def route(self, platform: str) -> web.RouteDef:
        """For a platform in HTTP mode, whose own route exists only once it has started."""
        return web.post(f"/{platform}/events", partial(self._receive, platform))

    async def _receive(self, platform: str, request: web.Request) -> web.StreamResponse:
        if platform not in self.started:
            raise web.HTTPServiceUnavailable
        [route] = self.started[platform].routes()
        return await route.handler(request)

    async def _try_first(self, adapter: ChatAdapter, inbound: Inbound) -> Exception | None:
        failure = None
        try:
            await self._start(adapter, inbound)
        except Exception as error:
            if isinstance(error, ConfigError) and not isinstance(error, Rejected | Unreachable):
                raise
            failure = error
        self.tried.add(adapter.platform)
        return failure

    async def _keep_trying(self, adapter: ChatAdapter, inbound: Inbound, error: Exception) -> None:
        pause = FIRST_PAUSE_SECONDS
        while adapter.platform not in self.started:
            log.error(
                f"not connected to {adapter.platform}; trying again",
                reason=str(error),
                exc_info=None if isinstance(error, ConfigError) else error,
            )
            asked = error.retry_after if isinstance(error, Unreachable) else 0
            await asyncio.sleep(max(pause, asked))
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
            try:
                await self._start(adapter, inbound)
            except Exception as again:
                error = again

    async def _start(self, adapter: ChatAdapter, inbound: Inbound) -> None:
        await adapter.start(inbound)
        self.started[adapter.platform] = adapter
