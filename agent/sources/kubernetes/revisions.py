"""A workload's revisions, from its ReplicaSets or its ControllerRevisions."""

from dataclasses import dataclass, replace

from agent.analysis.code.versions import version_marks
from agent.analysis.runtime_state import Rollout
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.differences import RedactText, differences
from agent.sources.kubernetes.kinds.argo import is_midway
from agent.sources.kubernetes.kinds.located import HASH_LABELS, LocatedWorkload
from agent.sources.kubernetes.objects import (
    Json,
    annotations_of,
    condition,
    created,
    dig,
    images_of,
    is_live,
    is_ready,
    labels_of,
    last_written,
    name_of,
    owner_of,
    seconds,
)

_REVISION_NOTES = ("rollout.argoproj.io/revision", "deployment.kubernetes.io/revision")
_MOST_ROLLOUTS = 12


@dataclass(frozen=True)
class Revision:
    number: int
    # The numbers that it had before rollbacks brought it back.
    earlier_numbers: list[int]
    template: Json
    body: Json
    at: float

    @property
    def versions(self) -> dict[str, str]:
        """A ReplicaSet keeps the annotations that its Deployment had at the time."""
        marks = annotations_of(self.body) | labels_of(self.template) | annotations_of(self.template)
        return version_marks(marks)

    def made(self, pod: Json) -> bool:
        by_hash = labels_of(pod).get("controller-revision-hash")
        hashes = (name_of(self.body), name_of(self.body).rpartition("-")[2])
        return by_hash in hashes or owner_of(pod).get("uid") == self.body["metadata"]["uid"]


async def read_revisions(cluster: Cluster, workload: LocatedWorkload) -> list[Revision]:
    """Newest first."""
    if workload.is_batch or workload.members:
        return []
    has_sets = workload.target.kind in HASH_LABELS
    resource = "replicasets" if has_sets else "controllerrevisions"
    listed = await cluster.lists.at_least(resource, workload.target.namespace, workload.labels)
    own = [each for each in listed if owner_of(each).get("uid") == workload.uid]
    read = _of_replica_set if has_sets else _of_controller_revision
    return sorted(map(read, own), key=lambda revision: -revision.number)


def revision_before(revisions: list[Revision], later: Revision) -> Revision | None:
    """A rollback may have given it another number since."""
    earlier = {
        number: each
        for each in revisions
        for number in (*each.earlier_numbers, each.number)
        if number < later.number
    }
    return earlier[max(earlier)] if earlier else None


def rollouts_of(
    workload: LocatedWorkload, revisions: list[Revision], pods: list[Json], redact: RedactText
) -> list[Rollout]:
    rollouts: list[Rollout] = []
    live = list(filter(is_live, pods))
    for revision in _dated(workload, revisions, pods)[:_MOST_ROLLOUTS]:
        before = revision_before(revisions, revision)
        changes = differences(before.template, revision.template, redact) if before else []
        own = list(filter(revision.made, live))
        is_beside_another = not rollouts and 0 < len(own) < len(live)
        rollouts.append(
            Rollout(
                revision=revision.number,
                at=revision.at,
                images=images_of(revision.template),
                versions=revision.versions,
                images_before=images_of(before.template) if before else [],
                versions_before=before.versions if before else {},
                changes=[each.said for each in changes],
                instances=len(own),
                ready=sum(map(is_ready, own)),
                is_canary=is_beside_another and _is_held_back(workload),
            )
        )
    return rollouts


def _is_held_back(workload: LocatedWorkload) -> bool:
    """Its newest revision is meant to run beside the one before, and not just to replace it."""
    if workload.target.kind == "Rollout":
        return is_midway(workload)
    strategy = workload.spec.get("updateStrategy", {})
    by_hand = strategy.get("type") == "OnDelete" or dig(strategy, "rollingUpdate", "partition")
    return bool(workload.spec.get("paused") or by_hand)


def _of_replica_set(body: Json) -> Revision:
    notes, template = annotations_of(body), body["spec"]["template"]
    note = next((each for each in _REVISION_NOTES if each in notes), "")
    earlier = [
        int(each) for each in notes.get(f"{note}-history", "").split(",") if each.isdecimal()
    ]
    labels = {k: v for k, v in labels_of(template).items() if k not in HASH_LABELS.values()}
    template = {**template, "metadata": {**template["metadata"], "labels": labels}}
    return Revision(int(notes.get(note, 0)), earlier, template, body, created(body))


def _of_controller_revision(body: Json) -> Revision:
    template = {k: v for k, v in body["data"]["spec"]["template"].items() if k != "$patch"}
    # Its number is all that is ever rewritten, and that happens when it comes back.
    at = last_written(body, "f:revision") or created(body)
    return Revision(body["revision"], [], template, body, at)


def _dated(
    workload: LocatedWorkload, revisions: list[Revision], pods: list[Json]
) -> list[Revision]:
    """Kubernetes does not record when a ReplicaSet came back. Several things can only have happened
    then or later, and the first of them is the best guess."""
    dated: list[Revision] = []
    for revision in reversed(revisions):
        if not revision.earlier_numbers:
            dated.append(revision)
            continue
        floor = max([revision.at, *(each.at for each in dated)])
        later = [last_written(revision.body, "f:spec")]
        later += [
            each.at
            for each in revisions
            if each.number > revision.number and not each.earlier_numbers
        ]
        if dated and dated[-1].number == revision.number - 1:
            replaced = dated[-1].body
            was_emptied = (
                replaced["metadata"]["generation"] > 1 and not replaced["spec"]["replicas"]
            )
            later.append(last_written(replaced, "f:spec") if was_emptied else 0)
        if revision is revisions[0]:
            later.append(last_written(workload.body, "f:spec", "f:template"))
            later.append(seconds(condition(workload.body, "Progressing").get("lastUpdateTime")))
            later.append(min((created(pod) for pod in pods if revision.made(pod)), default=0))
        dated.append(replace(revision, at=min((at for at in later if at > floor), default=floor)))
    return dated[::-1]
