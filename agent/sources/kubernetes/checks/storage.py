"""Why a claim binds to no volume, or a volume is not mounted."""

import re
from collections.abc import Iterator

from agent.analysis.fixes import Fix
from agent.analysis.things import Thing
from agent.sources.kubernetes.binding import why_unbound
from agent.sources.kubernetes.checking import Defect, check
from agent.sources.kubernetes.checks.scheduling import awaits_a_volume, scheduler_refusal
from agent.sources.kubernetes.checks.starting import missing_in, mount_failures
from agent.sources.kubernetes.mending import describe_pod, edit_workload, in_cluster, nearest
from agent.sources.kubernetes.objects import Json, claims_of, created, dig, name_of
from agent.sources.kubernetes.quotas import describe_use, quota_thing, room_for_one, used_up
from agent.sources.kubernetes.snapshot import STARTING_SECONDS, Snapshot
from memory.phrases import names, say

# Later releases have the second wording.
_ATTACHED_ELSEWHERE = re.compile(
    r'(?:Multi-Attach error|Waiting for detach) for volume "([^"]+)" (.*)'
)


@check(
    order=110,
    name={"en": "a volume is not available", "zh": "存储卷不可用"},
    advice={
        "en": "Check the claim of {service}, its storage class and the provisioner.",
        "zh": "检查 {service} 的 PVC、存储类和供应器。",
    },
)
def unbound_volume(seen: Snapshot) -> Iterator[Defect]:
    for pod in seen.reachable_pods:
        is_overdue = seen.now - created(pod) > STARTING_SECONDS
        if (refusal := scheduler_refusal(pod)) and refusal.is_for_a_claim:
            yield _unbound(seen, pod, refusal.message, refusal.since)
        elif is_overdue and awaits_a_volume(pod, seen):
            yield _unbound(seen, pod, "", created(pod))
        messages = mount_failures(pod, seen)
        if messages and is_overdue and not any(map(missing_in, messages)):
            yield _unmounted(seen, pod, messages)


def _unbound(seen: Snapshot, pod: Json, message: str, since: float) -> Defect:
    if missing := re.search(r'persistentvolumeclaim "([^"]+)" not found', message):
        return _missing_claim(seen, pod, missing[1], since)
    for claim in (each for each in seen.claims or [] if name_of(each) in claims_of(pod)):
        name = name_of(claim)
        look = seen.kubectl("describe", "pvc", name)
        if "deletionTimestamp" in claim["metadata"]:
            fix = Fix(advice=say("kubernetes.fix.claim.deleted", claim=name), command=look)
            return Defect(say("kubernetes.fault.claim.deleted", claim=name), since, pod, fix=fix)
        if dig(claim, "status", "phase") == "Bound":
            continue
        if reason := why_unbound(claim, seen):
            detail = say("kubernetes.fault.claim", claim=name, why=reason.what)
            return Defect(detail, since, pod, reason.said, reason.culprit, reason.fix)
        storage = claim["spec"].get("storageClassName") or say("kubernetes.none")
        detail = say("kubernetes.problem.unbound_claim", claim=name, storage=storage)
        return Defect(
            detail,
            since,
            pod,
            fix=Fix(advice=say("kubernetes.fix.claim", claim=name), command=look),
        )
    claims = names(claims_of(pod))
    fix = Fix(
        advice=say("kubernetes.fix.claim", claim=claims),
        command=seen.kubectl("describe", "pvc", *claims_of(pod)),
    )
    return Defect(say("kubernetes.problem.unbound_claims", claims=claims), since, pod, fix=fix)


def _missing_claim(seen: Snapshot, pod: Json, name: str, since: float) -> Defect:
    detail = say("kubernetes.problem.missing_claim", claim=name)
    advice = say("kubernetes.fix.create", kind="PersistentVolumeClaim", name=name)
    fix = Fix(advice=advice, command=seen.kubectl("get", "pvc"))
    culprit: Thing | None = None
    # The claim's size is not known, so any quota on storage may be what refused it.
    capped = [q for q in seen.related.quotas if dig(q, "status", "hard", "requests.storage")]
    if full := next(used_up(seen, "persistentvolumeclaims"), None):
        detail = say("kubernetes.fault.and", what=detail, more=describe_use(*full))
        culprit, fix = quota_thing(seen, name_of(full[0])), room_for_one(seen, *full)
    elif capped:
        quota = name_of(capped[0])
        detail = say(
            "kubernetes.fault.and", what=detail, more=describe_use(capped[0], "requests.storage")
        )
        advice = say("kubernetes.fix.claim.quota", claim=name, quota=quota)
        fix = Fix(advice=advice, command=seen.kubectl("edit", "resourcequota", quota))
    elif near := nearest(name, map(name_of, seen.claims or [])):
        # No command: a claim of a like name may hold another workload's data.
        advice = say("kubernetes.fix.claim.near", claim=name, near=near)
        fix = Fix(advice=advice, command=seen.kubectl("describe", "pvc", near))
    return Defect(detail, since, pod, culprit=culprit, fix=fix)


def _unmounted(seen: Snapshot, pod: Json, messages: list[str]) -> Defect:
    # The kubelet's own time-out says least, and comes last.
    said = min(messages, key=lambda each: each.startswith("Unable to attach or mount"))
    fix = Fix(advice=say("kubernetes.fix.mount"), command=describe_pod(seen, pod))
    if shared := _ATTACHED_ELSEWHERE.search(said):
        fix = Fix(
            advice=say("kubernetes.fix.attached"),
            command=in_cluster(seen, "get", "volumeattachments"),
        )
        if "used by pod" in shared[2] and seen.workload.target.kind == "Deployment":
            advice = say("kubernetes.fix.attached.recreate", service=seen.workload.target.name)
            fix = Fix(advice=advice, command=edit_workload(seen))
        detail = say("kubernetes.fault.attached", volume=shared[1])
        return Defect(detail, created(pod), pod, f"Multi-Attach: {shared[2]}", fix=fix)
    return Defect(say("kubernetes.problem.mount"), created(pod), pod, said, fix=fix)
