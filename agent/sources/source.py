"""One entry of `sources`. Each type overrides what it can do, and so does a plugin."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import Any, Literal

from agent.actions.controls import Controls
from agent.sources.protocols import (
    Alerts,
    Logs,
    Metrics,
    Runtime,
    Shell,
    Signal,
    SourceError,
    Subject,
    Workload,
)
from agent.tools.tool import Tool
from config.services import LogSettings, MetricSettings
from memory.clock import Clock
from memory.deploys.versions import ConfigVersions
from memory.phrases import Phrase
from memory.redaction import Redactor


@dataclass(frozen=True)
class Surroundings:
    # The source's key under `sources`.
    name: str
    environment: str
    redactor: Redactor
    zone: tzinfo
    clock: Clock
    # None for a command that opens no database.
    versions: ConfigVersions | None = None
    data_dir: Path = Path()


@dataclass(frozen=True)
class Hosting:
    """What the runtime of a service offers, apart from controls."""

    status: Signal[Runtime]
    workload: Workload | None = None
    shell: Shell | None = None
    # Used when no log store or file is configured.
    logs: Signal[Logs] | None = None
    # Readers of any further kind, by their protocol.
    further: Mapping[type, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Found:
    subject: Subject
    # What `hosting` and `controls` take, if this source runs the service.
    runtime_name: str | None = None
    aliases: tuple[str, ...] = ()
    # What its workload says of who owns it, each as key=value.
    ownership: tuple[str, ...] = ()


@dataclass(frozen=True)
class Discovery:
    services: list[Found] = field(default_factory=list)
    # Measured (caller, callee) pairs. A callee need not be a known service.
    calls: list[tuple[str, str]] = field(default_factory=list)
    # Pairs that are only guessed from settings. `watchmate init` proposes them.
    likely_calls: list[tuple[str, str]] = field(default_factory=list)
    # What it could not see, though it saw the rest.
    gaps: list[Phrase] = field(default_factory=list)


@dataclass(frozen=True)
class Check:
    """One line of `watchmate doctor`."""

    name: str
    state: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""


def failed_check(name: str, error: SourceError, usual_fix: str = "") -> Check:
    return Check(name, "failed", str(error), error.fix or usual_fix)


class Source:
    """Making one does no I/O, and neither does any method here that is not async."""

    # Such sources discover first, so that the others can attach to what they found.
    runs_services = False

    def __init__(self, around: Surroundings) -> None:
        self.name = around.name
        self.around = around

    async def discover(self, known: Sequence[Subject]) -> Discovery:
        """Called at start and every minute. It may raise `SourceError`; the last answer stays."""
        return Discovery()

    def identify(self, name: str, found: Sequence[Found]) -> Found | None:
        """Which of its discoveries a service's `runtime.name` means."""
        return next((each for each in found if each.runtime_name == name), None)

    def hosting(self, subject: Subject, name: str) -> Hosting | None:
        return None

    def logs(self, subject: Subject, settings: LogSettings | None) -> Signal[Logs] | None:
        """With no settings the source is only being tried, and None lets the next one try."""
        return None

    def metrics(self, subject: Subject, settings: MetricSettings | None) -> Signal[Metrics] | None:
        return None

    def alerts(self) -> Alerts | None:
        return None

    def capabilities(self, subject: Subject) -> Mapping[type, Signal[Any]]:
        """Readers of any further kind, by their protocol. The first source to offer one wins."""
        return {}

    def shared_capabilities(self) -> Mapping[type, object]:
        """The same, for what is about no one service."""
        return {}

    def tools(self) -> Sequence[Tool[Any]]:
        """Asked after each `discover`."""
        return ()

    def controls(self, name: str) -> Controls | None:
        """`name` is the service's runtime name, or empty for a `Change` that names this source."""
        return None

    async def check(self) -> list[Check]:
        """Every connection and permission. It reports failures, and does not raise them."""
        return []

    async def programs(self) -> list[str]:
        """Runtime names that it does not discover as services, and that `init` should write."""
        return []

    async def close(self) -> None:
        """Called from another task than the one that first used the source."""
