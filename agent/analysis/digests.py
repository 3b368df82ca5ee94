"""What a service's telemetry condenses to. Times are Unix seconds. These are stored as evidence."""

from typing import Literal

from agent.analysis.alert import Alert
from agent.analysis.readings import Feature, ToolReading
from agent.analysis.runtime_state import Edit, Rollout, ServiceStatus
from memory.deploys.record import RecordedChange
from memory.keys import Record

Level = Literal["debug", "info", "warning", "error", "critical"]
SignalKind = Literal[
    "errors", "success", "latency", "traffic", "saturation", "cpu", "memory", "other"
]


class Window(Record):
    """The span that is read. Its earlier part is the baseline for its later part."""

    start: float
    end: float
    # Roughly when the trouble was noticed. None means that it is going on at `end`.
    alert_time: float | None = None


class MetricShift(Record):
    metric: str
    kind: SignalKind
    baseline: float
    value: float
    onset: float
    # How far it moved, in units of its own noise.
    score: float
    # Of failing or slow requests: its present value in each instance, if the source tells.
    by_instance: dict[str, float] = {}


class NearLimit(Record):
    """A resource that is nearly used up, or soon will be."""

    metric: str
    # The part of it that is in use, from 0 to 1.
    share: float
    # How much that part grows in an hour, if it clearly grows.
    growth: float | None = None


class MetricDigest(Record):
    series: int
    last_sample: float
    # Strongest first.
    shifts: list[MetricShift]
    # The recent level of the most telling series that did not shift.
    steady: dict[str, float] = {}
    # False when there are too few samples to tell a shift from noise.
    has_baseline: bool = True
    # The samples stop well before the window's end.
    stale: bool = False
    # The usual seconds between samples, which is how exact an onset can be.
    step: float = 0.0
    # Harmful moves too slight to report as shifts. They only order suspects that are alike.
    faint: list[MetricShift] = []
    # Fullest first.
    near_limit: list[NearLimit] = []
    # Series that stood as they do now at the same time yesterday, and so are known to be usual.
    as_yesterday: list[str] = []
    # By series that shows a condition: the volume, queue or certificate that is worst off, or on
    # a node, the pod that takes the most.
    worst_parts: dict[str, str] = {}
    # The time of the newest sample, if samples go on well past the window's end.
    ahead: float | None = None


class LogPattern(Record):
    template: str
    count: int
    level: Level
    example: str
    # More of that entry, for a model: the lines that follow, and the frame that raised. The rules
    # do not read it, since a frame's names would pass for services and for kinds of error.
    detail: str = ""
    first: float | None = None
    last: float | None = None
    # Against the baseline. "ended" is a burst that is over; None means there was no baseline.
    # "ongoing" is steady, but too common to pass for usual without a longer history.
    trend: Literal["new", "surging", "steady", "ongoing", "ended", "vanished"] | None = None
    # It stands for many errors of varying text, and is worded like one of them.
    is_varied: bool = False
    # For how many seconds it has been known to pause, and go on.
    pause: float = 0.0
    # Of an error or a warning in the logs of several instances: how often each logged it.
    by_instance: dict[str, int] = {}


class ErrorSurge(Record):
    """Errors rose, and are still high. Shares are of all entries, from 0 to 1."""

    onset: float
    errors: int
    share: float
    baseline_share: float
    # False when `onset` is only the earliest time at which they were seen to be high.
    is_dated: bool = True


class RequestTimes(Record):
    """In seconds, to two digits."""

    p50: float
    p95: float
    longest: float


Unread = Literal["levels", "times", "format"]


class LogDigest(Record):
    lines: int
    entries: int
    errors: int
    first: float | None = None
    last: float | None = None
    statuses: dict[str, int] = {}
    # Most telling first.
    patterns: list[LogPattern] = []
    surge: ErrorSurge | None = None
    # Caps that cut the reading short, so that counts are lower bounds.
    limits_hit: list[Literal["bytes", "line_length", "patterns", "time"]] = []
    # Set when a store held more than was fetched: how many entries the patterns come from.
    # `lines` is still the store's own count, and the other counts are scaled up from the sample.
    sampled: int | None = None
    # With a sample: the store counted `errors` itself.
    errors_are_exact: bool = False
    # Why some hosts could not be read. All else is about the others.
    unseen: list[str] = []
    # Its steady errors were as common at the same time yesterday.
    as_yesterday: bool = False
    # It is a batch's or a system component's, whose pauses and fresh starts mean nothing.
    is_sporadic: bool = False
    # How many instances' logs were read. 0 if the source does not tell them apart.
    instances: int = 0
    # The time of the newest entry, if entries go on well past the window's end.
    ahead: float | None = None
    # What most entries did not give, or that a configured format was too slow. Such a log may
    # show trouble, and cannot show calm.
    unread: list[Unread] = []
    # Of the requests whose lines say how long they took.
    latency: RequestTimes | None = None
    # Slow requests surged, and are going on.
    slowdown: ErrorSurge | None = None


class Observation(Record):
    """What is known of one service. None means not checked, which is not the same as fine."""

    status: ServiceStatus | None = None
    metrics: MetricDigest | None = None
    logs: LogDigest | None = None
    # Newest first.
    rollouts: list[Rollout] | None = None
    alerts: list[Alert] | None = None
    # Newest first.
    changes: list[RecordedChange] | None = None
    # Newest first.
    edits: list[Edit] | None = None
    # Every other kind of evidence, by a name of its tool's choosing, such as "traces".
    readings: dict[str, ToolReading] | None = None

    @property
    def features(self) -> list[Feature]:
        return [each for reading in (self.readings or {}).values() for each in reading.features]

    @property
    def has_seen_requests(self) -> bool:
        """By another kind of evidence than logs and metrics."""
        return any(reading.has_seen_requests for reading in (self.readings or {}).values())

    @property
    def is_of_a_node(self) -> bool:
        return any(reading.is_of_a_node for reading in (self.readings or {}).values())

    @property
    def calls(self) -> list[tuple[str, str]]:
        return [each for reading in (self.readings or {}).values() for each in reading.calls]

    def updated_by(self, later: "Observation") -> "Observation":
        """With the latest reading of each kind."""
        update = {kind: value for kind, value in later if value is not None}
        if self.readings:
            update["readings"] = self.readings | (later.readings or {})
        return self.model_copy(update=update)
