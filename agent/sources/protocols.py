"""What the agent needs from outside systems."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, Literal, NamedTuple, Protocol, TypeVar, runtime_checkable

from agent.analysis.alert import Alert
from agent.analysis.digests import LogDigest, MetricDigest, Window
from agent.analysis.runtime_state import Rollout, ServiceStatus

if TYPE_CHECKING:
    from pydantic import JsonValue

    from agent.analysis.logs.excerpts import LineQuery, LogExcerpt
    from agent.analysis.traces.span import Span, TraceSample

    # It brings SQLAlchemy with it, which the processes that read logs do without.
    from agent.change import Change
    from memory.phrases import Phrase

ReaderT = TypeVar("ReaderT", covariant=True)
ClassT = TypeVar("ClassT", bound=type)
Role = Literal["dns", "network", "storage", "control_plane"]

# The message for a service that lacks each. It is given `service`, and `services` as a list.
LACKING: dict[type, str] = {}


def capability(lacking: str = "gap.unconfigured.source") -> Callable[[ClassT], ClassT]:
    """Marks a reader of one service's data. A tool asks for one by a parameter of its type."""

    def mark(reader: ClassT) -> ClassT:
        LACKING[reader] = lacking
        return reader

    return mark


@dataclass(frozen=True)
class Signal(Generic[ReaderT]):
    """A reader of one service's data, and how a person would find the same."""

    reader: ReaderT
    label: str
    # {from} and {to} become Unix milliseconds. One that is slow to make is given as a function,
    # since few of a large estate's are ever shown.
    link: str | Callable[[], str] | None = None

    @property
    def address(self) -> str | None:
        return self.link() if callable(self.link) else self.link


class SourceError(Exception):
    """A source could not answer. The message says why, in a short line for the reader.

    `fix` is for `watchmate doctor`.
    """

    def __init__(self, message: str = "", fix: str = "") -> None:
        super().__init__(message)
        self.fix = fix


class NeverSeen(SourceError):
    """The source answers, and has nothing of this service."""


class NotStarted(SourceError):
    """No container has run that could have written the log. The source itself is sound."""


class UnknownInstance(SourceError):
    """The logs have no such instance. The message says which they have, if that is known."""

    def __init__(self, reason: str = "these logs name no instances; leave instance out") -> None:
        super().__init__(reason)


class Part(NamedTuple):
    """An object that a service has or uses, in its namespace. `kind` is as alerts tell it."""

    kind: str
    name: str


@dataclass(frozen=True)
class Subject:
    """A service, as a source needs to know it to pick out its data."""

    name: str
    # Its name where it runs, if that is another: a workload, a program or a unit.
    runs_as: str | None = None
    # Set on Kubernetes alone. `kind` is Deployment, CronJob, or whatever else owns its pods.
    namespace: str | None = None
    kind: str | None = None
    pod_labels: Mapping[str, str] = field(default_factory=dict)
    # What its callers call it: the Kubernetes Services in front of it.
    host_names: tuple[str, ...] = ()
    # The volume claims that its pods share, and the templates of those that each has to itself.
    claims: tuple[str, ...] = ()
    claim_templates: tuple[str, ...] = ()
    # The consumer groups and queues that its settings name.
    consumes: tuple[str, ...] = ()
    # The kubeconfig's context, if the configuration names one. Commands to copy name it too.
    context: str | None = None
    # Matches the whole name of a pod, in RE2 and Lucene, where `kind` does not tell how it is made.
    pod_name_pattern: str | None = None
    # Its Jobs, claims, autoscalers, Ingresses and their hosts, and ConfigMaps.
    parts: tuple[Part, ...] = ()
    # It is a part of the cluster, and no application.
    is_system: bool = False
    # Set if everything relies on it, though nothing is known to call it.
    role: Role | None = None
    # Those that the configuration gives it.
    aliases: tuple[str, ...] = field(default=(), compare=False)

    @property
    def is_batch(self) -> bool:
        """It runs to its end, and between runs has no instance, line or sample."""
        return self.kind in ("CronJob", "Job")

    @property
    def names(self) -> list[str]:
        """What telemetry may call it, likeliest first."""
        return list(dict.fromkeys([self.runs_as or self.name, self.name, *self.host_names]))


@dataclass(frozen=True)
class Series:
    """Samples in time order, without gaps marked: a missing sample is left out."""

    name: str
    times: list[float]
    values: list[float]


@capability("gap.unconfigured.logs")
class Logs(Protocol):
    async def digest(self, window: Window, keyword: str | None = None) -> LogDigest:
        """Redacted patterns and counts. `keyword` is plain text, matched in any letter case."""


@runtime_checkable
class LineReader(Protocol):
    """`Logs` that can give their entries. Of others, only the patterns' examples can be shown."""

    async def read_lines(self, query: LineQuery) -> LogExcerpt:
        """Raises `UnknownInstance` rather than give another instance's."""


class SpareLogs(Logs, Protocol):
    """The runtime's own, for when the log store fails."""


@capability("gap.unconfigured.metrics")
class Metrics(Protocol):
    async def digest(self, window: Window, metric: str | None = None) -> MetricDigest:
        """Shifts against the baseline, of the series whose name contains `metric`."""

    async def series(self, window: Window, name: str) -> Series:
        """The samples of one series, which may be none."""


@capability()
class Traces(Protocol):
    """The requests that pass through one service."""

    async def sample(self, start: float, end: float, limit: int) -> TraceSample:
        """At most `limit` traces, spread over the period and not chosen by speed or outcome."""

    async def slowest(self, start: float, end: float, limit: int) -> TraceSample:
        """The slowest traces that the store can find."""

    async def trace(self, trace_id: str) -> list[Span]:
        """Empty if the store has no such trace."""

    def link(self, trace_id: str) -> str | None:
        """Where a person sees that trace."""


@runtime_checkable
class FailureSearch(Protocol):
    """`Traces` whose store can pick out failures, which a sample may be too small to hold."""

    async def failed(self, start: float, end: float, limit: int) -> TraceSample:
        """Traces in which a span of the service failed."""


@capability("gap.unconfigured.status")
class Runtime(Protocol):
    async def status(self) -> ServiceStatus: ...


@dataclass(frozen=True)
class RuntimeEvent:
    first: float
    last: float
    count: int
    is_warning: bool
    reason: str
    # The object that it is about, such as Pod/web-1.
    about: str
    message: str


@capability("refusal.no_workload")
class Workload(Protocol):
    """A runtime that makes instances itself, as Kubernetes does.

    A `plan_` method changes nothing. It raises `Refusal` if the change cannot be made.
    """

    async def history(self) -> list[Rollout]:
        """Newest first."""

    async def events(self, window: Window) -> list[RuntimeEvent]:
        """Warnings first, then the newest."""

    def instance_logs(self, instance: str | None, previous: bool) -> Logs:
        """Of one instance or of all. `previous` means the containers that ran before these."""

    async def plan_restart(self, instance: str | None) -> Change: ...

    async def plan_scale(self, replicas: int) -> Change: ...

    async def plan_rollback(self, revision: int | None) -> Change:
        """By default to the newest revision that really differs from the current one."""

    async def plan_edit(self, field: str, value: JsonValue, effect: Phrase) -> Change:
        """Sets one field at the top of its spec."""


@dataclass(frozen=True)
class CommandOutput:
    # The host or pod that it ran on.
    where: str
    # None if it was stopped, for time or for size.
    status: int | None
    text: str
    truncated: bool = False


class Shell(Protocol):
    """Runs a configured command where a service runs."""

    async def run(
        self, argv: Sequence[str], instance: str | None, timeout_seconds: float, max_bytes: int
    ) -> CommandOutput:
        """On the named instance of this service, or else on its first running one."""


class Alerts(Protocol):
    async def firing(self) -> list[Alert]:
        """Muted ones included."""
