"""What the agent needs from outside systems. An object here serves one service."""

from dataclasses import dataclass
from typing import Protocol

from agent.analysis.digests import LogDigest, MetricDigest, ServiceStatus, Window


class SourceError(Exception):
    """A source could not answer. The message says why, in a short line for the reader."""


@dataclass(frozen=True)
class Series:
    """Samples in time order, without gaps marked: a missing sample is left out."""

    name: str
    times: list[float]
    values: list[float]


class Logs(Protocol):
    async def digest(self, window: Window, keyword: str | None = None) -> LogDigest:
        """Redacted patterns and counts. `keyword` is plain text, matched in any letter case."""


class Metrics(Protocol):
    async def digest(self, window: Window, metric: str | None = None) -> MetricDigest:
        """Shifts against the baseline, of the series whose name contains `metric`."""

    async def series(self, window: Window, name: str) -> Series:
        """The samples of one series, which may be none."""


class Runtime(Protocol):
    async def status(self) -> ServiceStatus: ...


class Controls(Protocol):
    """Changes a monitored system. Only `agent.actions` is handed one (invariant 1).

    Each call is made once, never retried, and returns when the instance is in its new state.
    """

    async def restart_instance(self, instance: str) -> None: ...

    async def start_instance(self, instance: str) -> None: ...

    async def stop_instance(self, instance: str) -> None: ...
