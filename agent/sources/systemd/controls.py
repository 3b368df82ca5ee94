"""Restarts, starts and stops a unit, one host a call."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from agent.actions.controls import InstanceControls
from agent.sources.protocols import SourceError
from agent.sources.systemd.host import Host
from agent.sources.systemd.unit import host_named

POLL_SECONDS = 0.5


class UnitControls(InstanceControls):
    def __init__(self, unit: str, hosts: Sequence[Host], stay_up_seconds: float) -> None:
        self._unit = unit
        self._hosts = hosts
        self._stay_up_seconds = stay_up_seconds

    async def restart_instance(self, instance: str) -> None:
        # One job, so that a lost connection cannot leave the unit stopped.
        await self._bring_up("restart", host_named(instance, self._hosts))

    async def start_instance(self, instance: str) -> None:
        await self._bring_up("start", host_named(instance, self._hosts))

    async def stop_instance(self, instance: str) -> None:
        """One that has already died keeps its failed state."""
        host = host_named(instance, self._hosts)
        await host.act("stop", self._unit)
        state = await host.state(self._unit)
        if state.active not in ("inactive", "failed"):
            raise SourceError(f"{self._unit} did not stop on {host.name}: {state.summary}")

    async def _bring_up(self, verb: str, host: Host) -> None:
        try:
            await host.act(verb, self._unit)
        except SourceError as error:
            # systemctl only says where to look.
            now = ""
            with suppress(SourceError):
                now = f"; the unit is {(await host.state(self._unit)).summary}"
            raise SourceError(f"{str(error).rstrip('.')}{now}") from None
        await self._watch(host)

    async def _watch(self, host: Host) -> None:
        """Most units count as started once their process exists, however soon it dies."""
        clock = asyncio.get_running_loop().time
        first = state = await host.state(self._unit)
        asked = clock()
        deadline = asked + self._stay_up_seconds
        while state.state == "running" and state.invocation == first.invocation:
            if asked >= deadline:
                return
            await asyncio.sleep(POLL_SECONDS)
            asked, state = clock(), await host.state(self._unit)
        why = "it ended and was started again" if state.state == "running" else state.summary
        raise SourceError(f"{self._unit} did not stay up on {host.name}: {why}")
