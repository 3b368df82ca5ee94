"""The commands that checks put in their fixes."""

import difflib
from collections.abc import Iterable

from agent.analysis.fixes import kubectl
from agent.sources.kubernetes.objects import Json, compact, name_of
from agent.sources.kubernetes.snapshot import Snapshot
from agent.sources.kubernetes.targets import BARE_POD, KINDS, STATIC_POD

_BUILT_IN = (*KINDS, "CronJob")
# Their pods' spec cannot be changed through the API.
_FIXED = ("Job", BARE_POD, STATIC_POD)


def in_cluster(seen: Snapshot, *argv: str) -> str:
    """For objects that have no namespace."""
    return kubectl(seen.context, None, *argv)


def edit_workload(seen: Snapshot) -> str:
    target = seen.workload.target
    return "" if target.kind in _FIXED else seen.kubectl("edit", target.typed)


def describe_pod(seen: Snapshot, pod: Json) -> str:
    return seen.kubectl("describe", "pod", name_of(pod))


def merge_patch(seen: Snapshot, name: str, body: Json) -> str:
    return seen.kubectl("patch", name, "--type=merge", "-p", compact(body))


def set_fields(seen: Snapshot, name: str, values: Json) -> str:
    """Replaces what stands at each JSON Pointer."""
    steps = [{"op": "add", "path": at, "value": value} for at, value in values.items()]
    return seen.kubectl("patch", name, "--type=json", "-p", compact(steps))


def patch_pods(seen: Snapshot, spec: Json) -> str:
    """Merges into the pod template's spec."""
    if not _is_built_in(seen):
        return edit_workload(seen)
    body: Json = {"spec": {"template": {"spec": spec}}}
    if seen.workload.is_batch:
        body = {"spec": {"jobTemplate": body}}
    return seen.kubectl("patch", seen.workload.target.typed, "-p", compact(body))


def patch_container(seen: Snapshot, container: str, fields: Json) -> str:
    place = _place_of(seen, container)
    return patch_pods(seen, {place: [{"name": container, **fields}]}) if place else ""


def set_in_container(seen: Snapshot, container: str, what: str, *argv: str) -> str:
    """With `kubectl set`. Empty for a container that was injected."""
    if not _place_of(seen, container):
        return ""
    if not _is_built_in(seen):
        return edit_workload(seen)
    which = () if what == "image" else ("-c", container)
    return seen.kubectl("set", what, seen.workload.target.typed, *which, *argv)


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The one of which it may be a misspelling."""
    return next(iter(difflib.get_close_matches(name, sorted(known), n=1, cutoff=0.8)), None)


def _is_built_in(seen: Snapshot) -> bool:
    """Custom resources take no strategic patch."""
    return seen.workload.target.kind in _BUILT_IN and not seen.workload.members


def _place_of(seen: Snapshot, container: str) -> str | None:
    spec = seen.workload.template["spec"]
    places = ("containers", "initContainers")
    return next((p for p in places for each in spec.get(p, []) if each["name"] == container), None)
