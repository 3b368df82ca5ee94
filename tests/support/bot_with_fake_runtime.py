"""A runtime and its metrics, kept in memory, for tests of policy that need many actions."""

import asyncio

import numpy as np

from agent.actions.controls import InstanceControls
from agent.analysis.runtime_state import Instance, ServiceStatus
from agent.inventory.inventory import make_sources
from agent.sources.files.metric_files import digest_matching, one_series
from agent.sources.protocols import Signal
from agent.sources.source import Hosting, Source
from tests.support.full_bot import World
from tests.support.sources import around
from tests.support.telemetry import NOW


class Program(InstanceControls):
    def __init__(self, name, done):
        self.name, self.done = name, done
        # The incarnation of each instance, or 0 while it is stopped.
        self.lives = {f"{name}-{n}": int(n < 2) for n in range(6)}
        # The share of its requests that fail, by the seconds since NOW.
        self.errors = lambda seconds: 0.0

    async def status(self):
        return ServiceStatus(
            instances=[
                Instance(name=name, state="running" if life else "stopped", incarnation=str(life))
                for name, life in self.lives.items()
            ]
        )

    async def perform(self, operation, began):
        self.done.append((operation.verb, operation.instance))
        await asyncio.sleep(0)
        await super().perform(operation, began)

    async def start_instance(self, instance):
        self.lives[instance] = len(self.done) + 1

    async def stop_instance(self, instance):
        self.lives[instance] = 0

    async def digest(self, window, metric=None):
        return digest_matching(self._samples(window), window, metric, self.name)

    async def series(self, window, name):
        return one_series(self._samples(window), window, name)

    def _samples(self, window):
        times = np.arange(window.start // 5 * 5, window.end, 5)
        errors = np.array([self.errors(at - NOW) for at in times])
        return {
            "error_rate": (times, errors),
            "pool_used_ratio": (times, np.where(errors, 1, 0.2)),
            "latency_ms": (times, np.full(len(times), 20.0)),
        }


class Host(Source):
    url = "unix:///unused"

    def __init__(self):
        super().__init__(around("host"))
        # Every (verb, instance) that was carried out.
        self.done = []
        self.programs = {name: Program(name, self.done) for name in ("orders", "db", "test-orders")}

    def hosting(self, subject, name):
        return Hosting(Signal(self.programs[name], name))

    def metrics(self, subject, settings):
        return Signal(self.programs[subject.runs_as], "metrics")

    def controls(self, name):
        return self.programs[name]


def a_plant(folder, monkeypatch):
    """orders calls db, and runs in staging too. Each has two instances, and room for six."""
    world = World(folder, Host(), NOW)
    monkeypatch.setattr(
        "agent.inventory.inventory.make_sources",
        lambda *given: {**make_sources(*given), "host": world.host},
    )
    world.config["services"] = {
        name: {"runtime": {"source": "host", "name": name}} for name in world.host.programs
    }
    world.config["services"]["orders"] |= {"depends_on": ["db"], "aliases": ["订单服务"]}
    world.config["services"]["test-orders"] |= {"name": "orders", "environment": "staging"}
    world.config["channels"] = {f"slack:C{n}": {"environment": "production"} for n in (1, 2)}
    return world
