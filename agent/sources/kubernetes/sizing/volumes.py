"""The volume claims of a workload's pods, and how they would be enlarged."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from agent.analysis.fixes import Fix, kubectl
from agent.sources.kubernetes.objects import Json, condition, dig, name_of, quantity, written_as
from agent.sources.kubernetes.sizing.compute import merge_patch
from memory.phrases import Phrase, names, say

_MOST_CLAIMS = 5


def _asked(claim: Json) -> str:
    return str(dig(claim, "spec", "resources", "requests", "storage"))


def _size(claim: Json) -> str:
    return str(dig(claim, "status", "capacity", "storage") or _asked(claim))


@dataclass(frozen=True)
class Volumes:
    claims: list[Json]
    # None if they could not be read.
    classes: list[Json] | None

    def describe(self) -> Iterator[Phrase]:
        for claim in self.claims[:_MOST_CLAIMS]:
            storage = claim["spec"].get("storageClassName") or say("kubernetes.none")
            yield say("capacity.claim", claim=name_of(claim), size=_size(claim), storage=storage)

    def more(self, context: str | None) -> Fix | None:
        """For the largest volume. The replicas of a StatefulSet fill theirs alike."""
        volumes: dict[str, list[Json]] = {}
        for claim in sorted(self.claims, key=lambda each: -quantity(_size(each))):
            volumes.setdefault(re.sub(r"-\d+$", "", name_of(claim)), []).append(claim)
        if not volumes:
            return None
        alike = next(iter(volumes.values()))
        first, listed = alike[0], [name_of(each) for each in alike]
        claims = names([*listed[:2], "…"] if listed[3:] else listed)
        before = _size(first)
        if quantity(_asked(first)) > quantity(before):
            is_waiting = condition(first, "FileSystemResizePending").get("status") == "True"
            key = "capacity.disk.restart" if is_waiting else "capacity.disk.growing"
            return Fix(advice=say(key, claims=claims, after=_asked(first)))
        after = written_as("storage", 2 * quantity(before))
        if not self._can_expand(first):
            return Fix(advice=say("capacity.disk.fixed", claims=claims, before=before, after=after))
        key = "capacity.disk.one_of" if len(volumes) > 1 else "capacity.disk"
        patch = merge_patch({"resources": {"requests": {"storage": after}}})
        namespace = first["metadata"]["namespace"]
        return Fix(
            advice=say(key, claims=claims, before=before, after=after),
            command=kubectl(context, namespace, "patch", "pvc", *listed, *patch),
        )

    def _can_expand(self, claim: Json) -> bool:
        """True if that is not known: the server then says."""
        name = claim["spec"].get("storageClassName")
        found = next((each for each in self.classes or [] if name_of(each) == name), None)
        return bool(name) and (found is None or bool(found.get("allowVolumeExpansion")))
