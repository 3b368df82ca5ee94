"""Compares a claim with the volumes and storage classes, as the volume controller does."""

from typing import NamedTuple

from agent.analysis.fixes import Fix
from agent.analysis.things import Thing
from agent.sources.kubernetes.mending import in_cluster, nearest
from agent.sources.kubernetes.objects import (
    Json,
    about,
    compact,
    dig,
    labels_of,
    name_of,
    quantity,
    selects,
    written_selector,
)
from agent.sources.kubernetes.snapshot import Snapshot
from memory.phrases import Phrase, say

_NO_PROVISIONER = "kubernetes.io/no-provisioner"


class Unbound(NamedTuple):
    what: Phrase
    fix: Fix
    said: str | None = None
    culprit: Thing | None = None


def why_unbound(claim: Json, seen: Snapshot) -> Unbound | None:
    """None if what would tell could not be read."""
    spec, name, classes = claim["spec"], name_of(claim), seen.related.storage_classes
    storage, look = spec.get("storageClassName") or "", seen.kubectl("describe", "pvc", name)
    if dig(claim, "status", "phase") == "Lost":
        what = say("kubernetes.fault.claim.lost", volume=spec.get("volumeName", ""))
        return Unbound(what, Fix(advice=say("kubernetes.fix.claim.lost", claim=name), command=look))
    known = {name_of(each): each for each in classes or []}
    volumes = [each for each in seen.related.volumes or [] if _is_in_reach(each, claim)]
    has_own = spec.get("volumeName") or any(_class_of(each) == storage for each in volumes)
    # Volumes that are made by hand may name a class that is no object.
    if storage and classes is not None and storage not in known and not has_own:
        advice = say("kubernetes.fix.claim.no_class", claim=name, storage=storage)
        if near := nearest(storage, known):
            advice = say(
                "kubernetes.fix.claim.again", claim=name, setting=f"storageClassName: {near}"
            )
        fix = Fix(advice=advice, command=in_cluster(seen, "get", "storageclass"))
        return Unbound(say("kubernetes.fault.claim.no_class", storage=storage), fix)
    maker = known.get(storage, {}).get("provisioner", _NO_PROVISIONER)
    failures = [e for e in about(claim, seen.events) if e.get("reason") == "ProvisioningFailed"]
    if not spec.get("volumeName") and (maker != _NO_PROVISIONER or (failures and not has_own)):
        said = failures[0].get("message", "").split("desc = ")[-1] if failures else None
        maker = storage if maker == _NO_PROVISIONER else maker
        fix = Fix(advice=say("kubernetes.fix.claim.provisioner", provisioner=maker), command=look)
        what = say("kubernetes.fault.claim.provisioner", provisioner=maker)
        return Unbound(what, fix, said, Thing(kind="StorageClass", name=storage))
    if seen.related.volumes is None or (storage and classes is None):
        return None
    if not volumes:
        fix = Fix(
            advice=say("kubernetes.fix.claim.volume", claim=name),
            command=in_cluster(seen, "get", "pv"),
        )
        if wanted := spec.get("volumeName"):
            return Unbound(
                say("kubernetes.problem.missing", kind="PersistentVolume", name=wanted), fix
            )
        return Unbound(say("kubernetes.fault.claim.no_volume"), fix)
    compared = [(_mismatches(each, claim, seen), _is_taken(each, claim)) for each in volumes]
    return next(iter(min(compared, key=lambda each: (len(each[0]), each[1]))[0]), None)


def _is_in_reach(volume: Json, claim: Json) -> bool:
    """Those that other namespaces hold say nothing about this claim."""
    if wanted := claim["spec"].get("volumeName"):
        return bool(name_of(volume) == wanted)
    holder = dig(volume, "spec", "claimRef", "namespace")
    return holder in (None, claim["metadata"].get("namespace"))


def _is_taken(volume: Json, claim: Json) -> bool:
    holder, meta = volume["spec"].get("claimRef"), claim["metadata"]
    return bool(holder) and any(
        holder.get(key) not in (None, meta.get(key)) for key in ("namespace", "name", "uid")
    )


def _class_of(volume: Json) -> str:
    return str(volume["spec"].get("storageClassName") or "")


def _mismatches(volume: Json, claim: Json, seen: Snapshot) -> list[Unbound]:
    asks, offers, name = claim["spec"], volume["spec"], name_of(volume)
    found = []

    def differs(field: str, asked: str, offered: str) -> None:
        # A claim's spec cannot be edited. One that never bound holds no data.
        advice = say(
            "kubernetes.fix.claim.match", claim=name_of(claim), setting=f"{field}: {offered}"
        )
        fix = Fix(advice=advice, command=seen.kubectl("get", "pvc", name_of(claim), "-o", "yaml"))
        what = say(f"kubernetes.fault.claim.{field}", volume=name, asked=asked, offered=offered)
        found.append(Unbound(what, fix))

    if _is_taken(volume, claim):
        found.append(_taken(volume, claim, seen))
    if _class_of(volume) != _class_of(claim):
        differs("storageClassName", _class_of(claim) or '""', _class_of(volume) or '""')
    size, room = dig(asks, "resources", "requests", "storage"), dig(offers, "capacity", "storage")
    if quantity(size) > quantity(room):
        differs("storage", size, room)
    if not set(asks.get("accessModes", [])) <= set(offers.get("accessModes", [])):
        differs("accessModes", *(",".join(each.get("accessModes", [])) for each in (asks, offers)))
    if (modes := [each.get("volumeMode", "Filesystem") for each in (asks, offers)])[0] != modes[1]:
        differs("volumeMode", *modes)
    if asks.get("selector") and not selects(asks["selector"], labels_of(volume)):
        has = written_selector({"matchLabels": labels_of(volume)})
        differs("selector", written_selector(asks["selector"]), has or "{}")
    return found


def _taken(volume: Json, claim: Json, seen: Snapshot) -> Unbound:
    name, holder = name_of(volume), volume["spec"]["claimRef"]
    advice = say("kubernetes.fix.claim.volume", claim=name_of(claim))
    fix = Fix(advice=advice, command=in_cluster(seen, "get", "pv"))
    if dig(volume, "status", "phase") not in ("Released", "Failed"):
        return Unbound(
            say("kubernetes.fault.claim.taken", volume=name, holder=holder.get("name", "")), fix
        )
    is_its_own = all(holder.get(key) == claim["metadata"].get(key) for key in ("namespace", "name"))
    if is_its_own and volume["spec"].get("persistentVolumeReclaimPolicy") == "Retain":
        # Without the uid it stays reserved for this name, so no other claim can get the data.
        freed = compact({"spec": {"claimRef": {"uid": None, "resourceVersion": None}}})
        command = in_cluster(seen, "patch", f"pv/{name}", "--type=merge", "-p", freed)
        fix = Fix(advice=say("kubernetes.fix.claim.rebind", volume=name), command=command)
    return Unbound(say("kubernetes.fault.claim.released", volume=name), fix)
