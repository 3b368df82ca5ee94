"""The conventions of conventions.yaml and exporters.yaml, and the queries that follow from each."""

from collections.abc import Collection
from functools import cache
from typing import Literal

from agent.sources.prometheus.promql import filled, like
from config.section import SettingsGroup
from config.tables import read_table

# Which labels say what service a series is about. identity.py has the selectors of each.
PickedBy = Literal[
    "own",
    "pods",
    "workload",
    "claims",
    "mesh_workload",
    "mesh_service",
    "ingress",
    "backend",
    "proxy",
    "consumer",
    "certificate",
    "exporter",
    "probe",
    "host",
]

_DEAD = "dlq|dlx|dead.?letters?|dead|errors?|failed|parking.?lot"
# Pieces that several queries have in common, each written as $NAME.
_SHARED = {
    "dead": f"(?i)(.*[-_.:])?({_DEAD})([-_.:].*)?",
    # Queues in which messages are meant to lie.
    "parked": f"(?i)(.*[-_.:])?({_DEAD}|retry|delay|delayed|wait)([-_.:].*)?",
    # A pod's volume is its own, and not the node's.
    "disks": 'fstype=~"ext.|xfs|btrfs|zfs",mountpoint!~"/boot.*|.*/kubelet/(pods|plugins)/.*"',
    "links": 'device=~"(eth|en|bond|em|ib).*"',
}


class Requests(SettingsGroup):
    counter: str
    # A histogram or summary, without its suffixes.
    durations: str = ""
    # How many of its units make a second.
    per_second: int = 1
    # The labels that may hold the outcome, each with a pattern for the server's failures.
    failed: dict[str, str]

    def signals(self, labels_seen: Collection[str]) -> dict[str, str]:
        total = f"sum({_rate(self.counter)})"
        signals = {"request_rate": total}
        failures = [
            _rate(self.counter, f",{like(label, pattern)}")
            for label, pattern in self.failed.items()
            if label in labels_seen
        ]
        # Without a label for the outcome, the share of errors is unknown rather than 0.
        if failures:
            failed = f"sum({' or '.join(failures)}) or vector(0)"
            signals["error_ratio"] = f"clamp_max(({failed}) / ({total} > 0), 1)"
        if not self.durations:
            return signals
        buckets, spent, count = (_rate(f"{self.durations}_{x}") for x in ("bucket", "sum", "count"))
        p95 = f"histogram_quantile(0.95, sum by (le) ({buckets}))"
        signals["latency_p95_seconds"] = f"{p95} / {self.per_second}"
        signals["latency_mean_seconds"] = f"sum({spent}) / (sum({count}) > 0) / {self.per_second}"
        return signals


class Convention(SettingsGroup):
    name: str
    # Conventions of one group measure the same thing, so only one of them is read.
    group: str | None = None
    # In the table it may be a list, of which the first that finds series is used.
    picked_by: PickedBy = "own"
    # Matchers that all its queries have.
    where: str = ""
    requests: Requests | None = None
    prefix: str = ""
    # The metric that shows it to be in use, if that is not a counter of requests.
    marker: str = ""
    signals: dict[str, str] = {}
    # The label that tells its volumes, queues or certificates apart.
    part: str = ""
    # Where the target is an exporter, it says nothing about what the exporter watches.
    describes_the_target: bool = False

    @property
    def metric(self) -> str:
        return self.requests.counter if self.requests else self.marker

    def queries(self, labels_seen: Collection[str]) -> dict[str, str]:
        """By the name of the signal, with $match and $range still to be filled in."""
        signals = self.requests.signals(labels_seen) if self.requests else self.signals
        return {self.prefix + name: filled(query, _SHARED) for name, query in signals.items()}


@cache
def conventions() -> tuple[Convention, ...]:
    entries = read_table(__package__, "conventions.yaml", "exporters.yaml")
    return tuple(
        Convention.model_validate({**entry, "picked_by": way})
        for entry in entries
        for way in _listed(entry.get("picked_by", "own"))
    )


def _listed(ways: str | list[str]) -> list[str]:
    return [ways] if isinstance(ways, str) else ways


def _rate(metric: str, more: str = "") -> str:
    return f"rate({metric}{{$match{more}}}[$range])"
