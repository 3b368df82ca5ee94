"""Works out a restart, a new size or a rollback, and all that its card says. It changes nothing."""

from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from agent.analysis.runtime_state import ServiceStatus
from agent.change import Change, Operation
from agent.sources.common.http import HttpError
from agent.sources.kubernetes.cluster import Cluster, pod_named
from agent.sources.kubernetes.config_edits import settings_left_behind
from agent.sources.kubernetes.controls import dry_run
from agent.sources.kubernetes.differences import differences, digest_of
from agent.sources.kubernetes.objects import (
    Json,
    amount,
    dig,
    images_of,
    is_ready,
    name_of,
    references,
)
from agent.sources.kubernetes.preflight import Preflight
from agent.sources.kubernetes.revisions import Revision, read_revisions
from agent.sources.kubernetes.rolling import (
    describe_rollout,
    describe_traffic,
    rollout_obstacles,
    rollout_warnings,
    strategy_of,
)
from memory.phrases import Phrase, Refusal, names, say


class Planner:
    def __init__(
        self, cluster: Cluster, around: Preflight, service: str, status: ServiceStatus
    ) -> None:
        self._cluster = cluster
        self._around = around
        self._service = service
        self._seen = around.seen
        self._workload = around.seen.workload
        self._failed = {each.name for each in status.instances if each.state == "failed"}

    async def restart(self) -> Change:
        workload = self._workload
        self._refuse_if_paused()
        if not workload.desired:
            raise Refusal(say("kubernetes.refusal.no_pods", service=self._service))
        if strategy_of(workload).get("type") == "OnDelete":
            raise Refusal(say("kubernetes.refusal.on_delete", service=self._service))
        effect = [
            say("kubernetes.plan.restart", count=workload.desired),
            *describe_rollout(workload),
        ]
        warnings = list(rollout_warnings(self._around))
        if self._seen.is_rolling:
            images = names(images_of(workload.template))
            warnings.append(say("kubernetes.warn.mid_rollout", images=images))
        futile = list(rollout_obstacles(self._around))
        return await self._change(self._operation("roll"), effect, warnings, futile)

    async def evict(self, instance: str) -> Change:
        seen = self._seen
        if (pod := pod_named(instance, seen.pods)) is None:
            known = names(map(name_of, seen.pods[:8])) or say("kubernetes.none")
            raise Refusal(
                say("kubernetes.refusal.no_pod", service=self._service, name=instance, known=known)
            )
        name, uid = name_of(pod), pod["metadata"]["uid"]
        effect = [say("kubernetes.plan.evict", pod=name), *describe_traffic(pod, seen)]
        warnings = []
        if is_ready(pod) and len(seen.ready) == 1:
            warnings.append(say("kubernetes.warn.last_ready", service=self._service))
        elif is_ready(pod) and self._workload.target.kind == "DaemonSet":
            warnings.append(say("kubernetes.warn.node_uncovered", node=pod["spec"]["nodeName"]))
        operation = self._operation("evict", pod_uid=uid).model_copy(update={"instance": name})
        change = await self._change(operation, [*effect, *self._around.budget_states()], warnings)
        update = {
            "fingerprint": [*change.fingerprint, uid],
            "running_after": max(0, self._workload.desired - len(self._failed - {name})),
        }
        return change.model_copy(update=update)

    async def scale(self, replicas: int) -> Change:
        around, before = self._around, self._workload.desired
        if self._workload.target.kind == "DaemonSet":
            raise Refusal(say("kubernetes.refusal.daemon_set", service=self._service))
        if replicas == before:
            raise Refusal(say("refusal.already_scaled", service=self._service, count=replicas))
        added = replicas - before
        cpu, memory = (added * around.needs("requests", each) for each in ("cpu", "memory"))
        effect = [say("change.replicas", before=before, after=replicas)]
        if cpu or memory:
            key = "kubernetes.plan.takes" if added > 0 else "kubernetes.plan.frees"
            effect.append(
                say(key, cpu=amount("cpu", abs(cpu)), memory=amount("memory", abs(memory)))
            )
        warnings = [*around.autoscaling(replicas), *around.owners()]
        futile: list[Phrase] = []
        if added < 0:
            effect += around.budget_states()
            warnings[:0] = self._shrinking(replicas)
        elif room := around.room():
            # A dry run does not notice a quota.
            is_enough = room.pods >= replicas - len(self._seen.pods)
            key = "kubernetes.plan.quota" if is_enough else "kubernetes.warn.quota"
            said = say(key, quota=room.quota, resource=room.resource, count=room.pods)
            (effect if is_enough else futile).append(said)
        operation = self._operation("scale", replicas=replicas)
        change = await self._change(operation, effect, warnings, futile)
        # Kubernetes removes unready pods first.
        running_after = replicas - max(0, len(self._failed) + min(0, added))
        update = {
            "running_after": max(0, running_after),
            "was_down": not self._seen.ready and running_after > 0,
            "extra_cpu_cores": cpu or None,
            "extra_memory_bytes": memory or None,
        }
        return change.model_copy(update=update)

    async def roll_back(self, number: int | None) -> Change:
        workload = self._workload
        self._refuse_if_paused()
        revisions = await read_revisions(self._cluster, workload)
        now = digest_of(workload.template)
        goal = self._goal(revisions, number, now)
        before, after = images_of(workload.template), images_of(goal.template)
        changes = differences(
            workload.template, goal.template, self._cluster.around.redactor.redact
        )
        images = say("kubernetes.diff.image", before=", ".join(before), after=", ".join(after))
        effect = [
            say("kubernetes.plan.roll_back", revision=str(goal.number)),
            images if before != after else say("kubernetes.plan.same_image", images=names(after)),
            # Of the images, that leaves those of init containers.
            *(each.said for each in changes if each.new_image not in after),
            *describe_rollout(workload),
        ]
        warnings = [_not_reverted(goal.template, workload.spec), *self._around.owners()]
        if moving := [image for image in after if _has_moving_tag(image)]:
            warnings.append(say("kubernetes.warn.moving_tag", images=names(moving)))
        warnings += rollout_warnings(self._around)
        operation = self._operation(
            "roll_back", revision=goal.number, template=digest_of(goal.template)
        )
        futile = list(rollout_obstacles(self._around))
        # Restarts since then have made revisions that differ in nothing.
        newer = [each.at for each in revisions if each.number > goal.number]
        rolled_out_at = min(newer, default=self._seen.now)
        if left := await settings_left_behind(self._cluster, workload, goal, rolled_out_at):
            futile.append(left)
        change = await self._change(operation, effect, warnings, futile)
        current = next((each.number for each in revisions if digest_of(each.template) == now), None)
        return change.model_copy(update={"revision_before": current})

    async def edit(self, field: str, value: JsonValue, effect: Phrase) -> Change:
        operation = self._operation("edit", field=field, value=value)
        return await self._change(operation, [effect], list(self._around.owners()))

    def _goal(self, revisions: list[Revision], number: int | None, now: str) -> Revision:
        differing = [each for each in revisions if digest_of(each.template) != now]
        if number is None and differing:
            return differing[0]
        if number is None:
            raise Refusal(say("kubernetes.refusal.no_history", service=self._service))
        goal = next(
            (each for each in revisions if number in (each.number, *each.earlier_numbers)), None
        )
        if goal is None:
            known = names(str(each.number) for each in revisions)
            raise Refusal(
                say(
                    "kubernetes.refusal.no_revision",
                    service=self._service,
                    revision=str(number),
                    known=known,
                )
            )
        if goal not in differing:
            raise Refusal(
                say("kubernetes.refusal.same_revision", service=self._service, revision=str(number))
            )
        return goal

    def _shrinking(self, replicas: int) -> Iterator[Phrase]:
        if not replicas:
            yield say("change.to_zero")
        if (
            dig(self._workload.spec, "persistentVolumeClaimRetentionPolicy", "whenScaled")
            == "Delete"
        ):
            yield say("kubernetes.warn.volumes_deleted")
        yield from self._around.budgets_broken_at(replicas)

    def _refuse_if_paused(self) -> None:
        if self._workload.spec.get("paused"):
            raise Refusal(say("kubernetes.refusal.paused", service=self._service))

    def _operation(self, verb: str, **details: JsonValue) -> Operation:
        workload = self._workload
        details |= {"uid": workload.uid, "generation": workload.generation}
        return Operation(verb=verb, instance=str(workload.target), details=details)

    async def _change(
        self,
        operation: Operation,
        effect: list[Phrase],
        warnings: list[Phrase],
        futile: Sequence[Phrase] = (),
    ) -> Change:
        workload, ready = self._workload, len(self._seen.ready)
        await self._rehearse(operation)
        now = say(
            "kubernetes.plan.now",
            target=str(workload.target),
            ready=ready,
            desired=workload.desired,
        )
        return Change(
            operations=[operation],
            fingerprint=[workload.uid, f"generation {workload.generation}"],
            effect=[*effect, now, say("kubernetes.plan.dry_run")],
            warnings=[*futile, *warnings, *self._around.blind_spots()],
            futile=list(futile),
            replicas_before=workload.desired,
            running_after=workload.desired,
            was_down=bool(workload.desired) and (not ready or bool(self._failed)),
        )

    async def _rehearse(self, operation: Operation) -> None:
        try:
            await dry_run(self._cluster, self._workload, operation)
        except HttpError as error:
            if error.status == 403 and " cannot " in error.body and "in API group" in error.body:
                namespace = self._workload.target.namespace
                raise Refusal(say("kubernetes.refusal.forbidden", namespace=namespace)) from None
            if error.status == 429 and "disruption budget" in error.body:
                why = error.body.partition("disruption budget. ")[2] or error.body
                raise Refusal(
                    say("kubernetes.refusal.budget", pod=operation.instance, why=why)
                ) from None
            if error.status in (400, 403, 409, 422):
                raise Refusal(say("kubernetes.refusal.dry_run", why=error.body)) from None
            raise


def _not_reverted(template: Json, spec: Json) -> Phrase:
    kept = [
        say("kubernetes.kept.contents", kind=called, names=names(used[:5]))
        for kind, called in (("configMap", "ConfigMap"), ("secret", "Secret"))
        if (used := references(template, kind))
    ]
    volumes = template["spec"].get("volumes", [])
    if spec.get("volumeClaimTemplates") or any("persistentVolumeClaim" in each for each in volumes):
        kept.append(say("kubernetes.kept.volumes"))
    return say("kubernetes.warn.not_reverted", kept=[*kept, say("kubernetes.kept.migrations")])


def _has_moving_tag(image: str) -> bool:
    tag = image.rpartition("/")[2].partition(":")[2]
    return "@" not in image and tag in ("", "latest", "main", "master", "stable")
