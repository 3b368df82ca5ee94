"""One container of a pod, and which trouble it is in, for the checks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from agent.sources.kubernetes.objects import (
    Json,
    condition,
    containers_of,
    created,
    dig,
    is_ready,
    last_seen,
    name_of,
    seconds,
    statuses_of,
)
from agent.sources.kubernetes.snapshot import RECENT_SECONDS, STARTING_SECONDS, Snapshot

# After a run this long, the kubelet too forgets earlier crashes.
_STABLE_SECONDS = 600
_PULL_FAILURES = (
    "ErrImagePull",
    "ImagePullBackOff",
    "InvalidImageName",
    "ErrImageNeverPull",
    "RegistryUnavailable",
    "ImageInspectError",
    "SignatureValidationFailed",
)
_CONFIG_FAILURES = (
    "CreateContainerConfigError",
    "CreateContainerError",
    "RunContainerError",
    "PreCreateHookError",
    "PreStartHookError",
    "PostStartHookError",
)
_START_FAILURES = ("StartError", "ContainerCannotRun")
# How a process ends when the kubelet stops it.
_SIGNALLED_CODES = (137, 143)
_STOPPED_CODES = (0, 2, *_SIGNALLED_CODES)
# In runc's words.
KILLED_AT_START = "OOM-killed"

# "warming" is not ready, but still has time.
ContainerTrouble = Literal["pull", "config", "start", "oom", "killed", "loop", "unready", "warming"]


@dataclass(frozen=True)
class Container:
    pod: Json
    spec: Json
    status: Json
    seen: Snapshot

    @property
    def name(self) -> str:
        return str(self.status["name"])

    @property
    def waiting(self) -> Json:
        return dig(self.status, "state", "waiting") or {}

    @property
    def ended(self) -> Json:
        """Its latest run that is over."""
        last = dig(self.status, "lastState", "terminated")
        return dig(self.status, "state", "terminated") or last or {}

    @property
    def up_since(self) -> float:
        return seconds(dig(self.status, "state", "running", "startedAt"))

    @property
    def lasted(self) -> float:
        """The seconds of its latest run that is over."""
        end = seconds(self.ended.get("finishedAt"))
        return end - (seconds(self.ended.get("startedAt")) or end)

    @property
    def is_init(self) -> bool:
        """A sidecar is declared as one too, but keeps running."""
        is_first = self.spec in self.pod["spec"].get("initContainers", [])
        return is_first and self.spec.get("restartPolicy") != "Always"

    @property
    def was_ready(self) -> bool:
        changed = seconds(condition(self.pod, "Ready").get("lastTransitionTime"))
        return changed > self.up_since + 5

    @property
    def events(self) -> list[Json]:
        return self.seen.recent_events[name_of(self.pod)]

    @property
    def trouble(self) -> ContainerTrouble | None:
        """Only the first that applies, since the later ones follow from it."""
        if self._has_done_its_work():
            return None
        if self.waiting.get("reason") in _PULL_FAILURES:
            return "pull"
        if self.waiting.get("reason") in _CONFIG_FAILURES:
            return "oom" if KILLED_AT_START in self.waiting.get("message", "") else "config"
        if self._was_oom_killed():
            return "oom"
        if not self._is_looping():
            return self._unreadiness()
        if self.ended.get("reason") in _START_FAILURES:
            return "start"
        return "killed" if self.fatal_probe else "loop"

    @property
    def fatal_probe(self) -> str | None:
        """The kind of probe for which the kubelet ended its last run."""
        kinds, code = ("liveness", "startup"), self.ended.get("exitCode")
        for kind in kinds:
            complaint = self.complaint(kind)
            in_last_run = complaint and last_seen(complaint) >= seconds(self.ended.get("startedAt"))
            if in_last_run and code in _STOPPED_CODES:
                return kind
        # The kubelet drops a busy pod's later events, so a signal is put down to an earlier one.
        return next(filter(self.complaint, kinds), None) if code in _SIGNALLED_CODES else None

    @property
    def looping_since(self) -> float:
        # The first crash is not kept. A young pod has most likely crashed from its start.
        runs = self.status.get("restartCount", 0) + 1
        is_young = self.seen.now - created(self.pod) < 300 * runs
        return created(self.pod) if is_young else seconds(self.ended.get("startedAt"))

    def complaint(self, kind: str) -> Json:
        for event in self.events:
            path = event["involvedObject"].get("fieldPath")
            is_its = not path or path.endswith(f"{{{self.name}}}")
            if is_its and event.get("message", "").lower().startswith(f"{kind} probe"):
                return event
        return {}

    def _has_done_its_work(self) -> bool:
        return self.is_init and dig(self.status, "state", "terminated", "exitCode") == 0

    def _was_oom_killed(self) -> bool:
        is_recent = self.seen.now - seconds(self.ended.get("finishedAt")) < RECENT_SECONDS
        at_start = self.ended.get(
            "reason"
        ) in _START_FAILURES and KILLED_AT_START in self.ended.get("message", "")
        return (self.ended.get("reason") == "OOMKilled" or at_start) and (
            is_recent or not self.up_since
        )

    def _is_looping(self) -> bool:
        if self.waiting.get("reason") == "CrashLoopBackOff":
            return True
        if not self.ended or self.status.get("restartCount", 0) < 2:
            return False
        end, lasted = seconds(self.ended.get("finishedAt")), self.lasted
        # Caught while up, it has recovered only once it has well outlived its last run.
        enough = min(_STABLE_SECONDS, max(STARTING_SECONDS, 2 * lasted))
        return lasted < _STABLE_SECONDS and self.seen.now - (self.up_since or end) < enough

    def _unreadiness(self) -> ContainerTrouble | None:
        probe = self.spec.get("readinessProbe")
        is_probed = probe or self.complaint("readiness")
        if not (self.up_since and is_probed) or self.status.get("ready") or is_ready(self.pod):
            return None
        if self.status.get("started") is False:
            return None  # its startup probe still has time, or the kubelet would have killed it
        allowed = STARTING_SECONDS + (probe or {}).get("initialDelaySeconds", 0)
        return "unready" if self.was_ready or self.seen.now - self.up_since > allowed else "warming"


def containers_in(
    seen: Snapshot, *troubles: ContainerTrouble | None, pod: Json | None = None
) -> Iterator[Container]:
    """Those in any of these troubles, of one pod or of all. None is no trouble."""
    for each in [pod] if pod else seen.reachable_pods:
        specs = {container["name"]: container for container in containers_of(each)}
        for status in statuses_of(each):
            container = Container(each, specs.get(status["name"], {}), status, seen)
            if container.trouble in troubles:
                yield container


def setbacks(seen: Snapshot, pod: Json, *reasons: str) -> list[Json]:
    """Its events of these reasons, newest first, unless a container got further in the end."""
    states = {dig(each, "state", "waiting", "reason") for each in statuses_of(pod)}
    is_held_up = states <= {"ContainerCreating", "PodInitializing"}
    events = seen.recent_events[name_of(pod)] if is_held_up else []
    return [event for event in events if event.get("reason") in reasons]
