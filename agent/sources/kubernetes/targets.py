"""Which workload a name means, however it was typed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from agent.sources.common.hints import did_you_mean

KINDS = ("Deployment", "StatefulSet", "DaemonSet")
BATCH_KINDS = ("CronJob", "Job")
# Of pods that no controller has made. Any other kind is that of the pods' owner.
BARE_POD, STATIC_POD = "Pod", "StaticPod"
SYSTEM_NAMESPACES = ("kube-system", "kube-public", "kube-node-lease")

_SPELLINGS = {
    spelling: kind
    for kind, short in zip(KINDS, ("deploy", "sts", "ds"), strict=True)
    for spelling in (short, *(kind.lower() + end for end in ("", "s", ".apps", "s.apps")))
}
# Only after a namespace, since a namespace may well be called "jobs".
_LATER_SPELLINGS = {"cj": "CronJob", "ro": "Rollout", "po": BARE_POD} | {
    kind.lower() + end: kind for kind in (*BATCH_KINDS, "Rollout", BARE_POD) for end in ("", "s")
}
_NAME = re.compile(r"[a-z0-9]([-a-z0-9.]*[a-z0-9])?")


def resource_of(kind: str) -> str:
    return f"{kind.lower()}s"


@dataclass(frozen=True)
class Target:
    namespace: str
    kind: str
    name: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.kind.lower()}/{self.name}"

    @property
    def resource(self) -> str:
        return resource_of(self.kind)

    @property
    def typed(self) -> str:
        """As kubectl takes it."""
        return f"{self.kind.lower()}/{self.name}"


@dataclass(frozen=True)
class WantedWorkload:
    name: str
    namespace: str | None = None
    kind: str | None = None

    def fits(self, target: Target) -> bool:
        is_named = self.name in (target.name, f"{target.name}.{target.namespace}")
        is_there = self.namespace in (None, target.namespace)
        return is_named and is_there and (self.kind or target.kind).lower() == target.kind.lower()


def parse(text: str) -> WantedWorkload | None:
    """NAME, NAMESPACE/NAME, KIND/NAME or NAMESPACE/KIND/NAME. None for anything else."""
    parts = [part.strip() for part in text.lower().split("/")]
    if not all(map(_NAME.fullmatch, parts)):
        return None
    match parts:
        case [name]:
            return WantedWorkload(name)
        case [kind, name] if kind in _SPELLINGS:
            return WantedWorkload(name, kind=_SPELLINGS[kind])
        case [namespace, name]:
            return WantedWorkload(name, namespace)
        case [namespace, kind, name]:
            return WantedWorkload(name, namespace, (_SPELLINGS | _LATER_SPELLINGS).get(kind, kind))
    return None


def foremost(namesakes: Iterable[Target]) -> list[Target]:
    """A Job or an add-on never takes the name of an application's Deployment."""
    every = list(namesakes)
    first = min(map(precedence, every), default=0)
    return [each for each in every if precedence(each) == first]


def precedence(target: Target) -> int:
    """The lowest has the first claim to a name."""
    if target.namespace in SYSTEM_NAMESPACES:
        return 3
    return 0 if target.kind in KINDS else 2 if target.kind in (*BATCH_KINDS, BARE_POD) else 1


def suggestion(name: str, known: Iterable[str]) -> str:
    """Compares with the part after the last slash."""
    return did_you_mean(name, {each.rpartition("/")[2]: each for each in known})
