"""What a runtime shows of a service: its instances, their faults, and what was changed."""

from typing import Literal

from agent.analysis.fixes import Fix
from agent.analysis.things import Thing
from memory.keys import Record
from memory.phrases import Phrase, say

ProblemEffect = Literal["instances", "cut_off", "limit"]


class Instance(Record):
    name: str
    # "stopped" is on purpose, as a spare replica is; "failed" is not.
    state: Literal["running", "starting", "failed", "stopped"]
    # Differs after every restart; empty while no process exists.
    incarnation: str = ""
    started_at: float | None = None
    detail: str = ""
    # The machine that it runs on, and the number of the revision that it belongs to.
    node: str = ""
    revision: int | None = None


class Problem(Record):
    """A fault that the runtime's own state shows."""

    # The name of the check that found it.
    kind: str
    # Which image, Secret, taint or limit, in words.
    detail: Phrase
    instances: list[str] = []
    since: float | None = None
    # "cut_off": the instances are well, and cannot be reached. "limit": they serve, so it is a
    # cause only where something suffers.
    effect: ProblemEffect = "instances"
    # What is at fault, if that is not the service's own and could harm others alike: a node, a
    # quota, an admission webhook, the scheduler.
    culprit: Thing | None = None
    # In place of the usual advice for its kind.
    fix: Fix | None = None
    # The instances ran and failed, so their log may say why.
    is_symptom: bool = False
    # It sends the service's calls astray, and so says why a host is not found.
    misdirects_calls: bool = False

    def fix_for(self, service: str) -> Fix:
        """Its own, or else the usual advice for its kind."""
        return self.fix or Fix(advice=say(f"mitigation.problem.{self.kind}", service=service))


class Rollout(Record):
    """One revision of a service."""

    revision: int
    # When it became the current one.
    at: float
    images: list[str] = []
    # The labels and annotations of its pods that say which code they run.
    versions: dict[str, str] = {}
    # Of the revision that it replaced, which a rollback may since have given another number.
    images_before: list[str] = []
    versions_before: dict[str, str] = {}
    # What differs from the revision before it. Empty for the oldest, and for a mere restart.
    changes: list[Phrase] = []
    # How many of its instances exist, and how many of those are ready.
    instances: int = 0
    ready: int = 0
    # It is held beside the revision before it: a canary, or a paused or partitioned rollout.
    is_canary: bool = False
    # What takes it back.
    undo: Fix | None = None


class Edit(Record):
    """A change to an object that a service uses, other than its own workload."""

    thing: Thing
    at: float
    is_new: bool = False
    # A scheduled refresh, which may have changed nothing.
    is_routine: bool = False
    # Only an instance that has started since can have seen it.
    needs_restart: bool = False
    # It has a say in whom the service may call.
    limits_egress: bool = False
    # The tool that wrote it.
    by: str = ""
    # Its settings; who may call it or whom it may call; how requests reach it; how many instances
    # it has; or whether they may be created.
    bears_on: Literal["settings", "traffic", "routing", "scaling", "admission"]
    # Set if an earlier version had been seen.
    differences: list[Phrase] = []
    # The names of the settings that changed, or with no earlier version, of all that it holds.
    settings: list[str] = []
    # The known (caller, callee) pairs that it denies as it now stands.
    cuts: list[tuple[str, str]] = []
    # Why it denies them, or what else is plainly wrong in it.
    flaw: Phrase | None = None
    undo: Fix


class ServiceStatus(Record):
    instances: list[Instance]
    # Most telling first.
    problems: list[Problem] = []
    # How many should run, where the runtime makes instances itself and so has no spare ones.
    desired: int | None = None
    # Some instances still belong to an earlier revision or size.
    converging: bool = False
    # It runs to its end, as a Job does, so it is well with no instance. Those that have ended
    # well are "stopped".
    is_batch: bool = False
    # Why some hosts could not be read. They count neither as up nor as down.
    unseen: list[str] = []

    @property
    def wanted(self) -> list[Instance]:
        """The instances that are meant to be running."""
        return [instance for instance in self.instances if instance.state != "stopped"]

    @property
    def replicas(self) -> int:
        return len(self.wanted) if self.desired is None else self.desired

    @property
    def running(self) -> list[Instance]:
        return [instance for instance in self.instances if instance.state == "running"]

    @property
    def is_whole(self) -> bool:
        if self.is_batch:
            return all(instance.state != "failed" for instance in self.instances)
        return 0 < self.replicas <= len(self.running)

    @property
    def is_absent(self) -> bool:
        """Nothing of it runs, though something should."""
        return not (self.running or self.is_batch)

    @property
    def faults(self) -> list[Problem]:
        """Its problems, without mere limits, or an eviction whose pod has been replaced."""
        return [
            each
            for each in self.problems
            if each.effect != "limit" and not (each.kind == "evicted" and self.is_whole)
        ]
