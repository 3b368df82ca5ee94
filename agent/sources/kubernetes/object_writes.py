"""Sets fields of one object, or creates one Job. A dry run sends the very same request."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, JsonValue

from agent.actions.controls import Controls
from agent.actions.registry import TargetOutcome
from agent.change import Operation
from agent.sources.common.http import HttpError
from agent.sources.kubernetes.api import path_of
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.kinds.runs import ended_at, failure_of
from agent.sources.kubernetes.new_runs import digest_of_run, new_run, run_name
from agent.sources.kubernetes.objects import Json, name_of, quantity
from agent.sources.protocols import SourceError
from memory.db.lock_scope import check_held
from memory.phrases import Refusal, say

_RERUN = "rerun"
# A dry run's Job is named after this time, so that no real one has its name.
_NEVER = 9_999_999_999


class FieldWrite(BaseModel):
    """Bound to the fields that it assumes, since a node and an autoscaler have no generation."""

    path: str
    uid: str
    # Both are by JSON Pointer, and None is a field that is not there.
    assumed: dict[str, JsonValue]
    written: dict[str, JsonValue]

    @classmethod
    def of(cls, path: str, body: Json, written: Mapping[str, Any], *also: str) -> "FieldWrite":
        assumed = {pointer: _at(body, pointer) for pointer in (*also, *written)}
        return cls(path=path, uid=body["metadata"]["uid"], assumed=assumed, written=dict(written))

    def operation(self, instance: str) -> Operation:
        return Operation(verb="set_fields", instance=instance, details=self.model_dump())


class Rerun(BaseModel):
    """It holds only a digest of what is run, since a template may hold secrets."""

    path: str
    uid: str
    namespace: str
    name: str
    digest: str
    # After so long, Kubernetes deletes a Job that has ended.
    kept_seconds: int | None
    had_failed: bool

    def operation(self, instance: str) -> Operation:
        return Operation(verb=_RERUN, instance=instance, details=self.model_dump())


@dataclass(frozen=True)
class ObjectControls(Controls):
    cluster: Cluster

    async def write(self, operation: Operation, began: float) -> str | None:
        return await _send(self.cluster, operation, began, {})

    async def was_written(self, operation: Operation, began: float) -> bool | None:
        if operation.verb == _RERUN:
            rerun = Rerun.model_validate(operation.details)
            if await self._run(rerun, began):
                return True
            kept, age = rerun.kept_seconds, self.cluster.around.clock.now() - began
            return False if kept is None or age < kept else None
        write = FieldWrite.model_validate(operation.details)
        body = await self._read(write.path)
        if body is None or body["metadata"]["uid"] != write.uid:
            return None
        if _holds(body, write.written):
            return True
        # Otherwise someone else has written too, before or after.
        return False if _holds(body, write.assumed) else None

    async def outcome(self, operation: Operation, began: float) -> TargetOutcome:
        if operation.verb != _RERUN:
            if await self.was_written(operation, began):
                return "done", [say("remedy.verify.holds", target=operation.instance)]
            return "no_effect", [say("remedy.verify.undone", target=operation.instance)]
        rerun = Rerun.model_validate(operation.details)
        name, job = run_name(rerun.name, began), await self._run(rerun, began)
        if job is None:
            return "unknown", [say("remedy.verify.job_gone", job=name)]
        if failure := failure_of(job):
            why = self.cluster.clip(failure.get("message") or failure.get("reason", ""))
            return "no_effect", [say("remedy.verify.job_failed", job=name, why=why)]
        if not ended_at(job):
            return "unknown", [say("remedy.verify.job_runs", job=name)]
        return "verified" if rerun.had_failed else "done", [say("remedy.verify.job_done", job=name)]

    async def _run(self, rerun: Rerun, began: float) -> Json | None:
        return await self._read(path_of("jobs", rerun.namespace, run_name(rerun.name, began)))

    async def _read(self, path: str) -> Json | None:
        try:
            return await self.cluster.api.get(path)
        except HttpError as error:
            if error.status == 404:
                return None
            raise


async def rehearse(cluster: Cluster, operation: Operation) -> None:
    """Raises `Refusal` with what the server has against it."""
    try:
        await _send(cluster, operation, _NEVER, {"dryRun": "All"})
    except HttpError as error:
        if error.status in (400, 403, 409, 422):
            raise Refusal(say("kubernetes.refusal.dry_run", why=error.body)) from None
        raise


async def _send(
    cluster: Cluster, operation: Operation, began: float, query: dict[str, str]
) -> str | None:
    query = {**query, "fieldManager": "watchmate"}
    changed = SourceError(f"{operation.instance} has changed since this was approved")
    if operation.verb == _RERUN:
        rerun = Rerun.model_validate(operation.details)
        original = await cluster.api.get(rerun.path)
        if (original["metadata"]["uid"], digest_of_run(original)) != (rerun.uid, rerun.digest):
            raise changed
        job = new_run(original, began)
        check_held()
        await cluster.api.send_once("POST", path_of("jobs", rerun.namespace), query, job)
        return f"job {name_of(job)} created"
    write = FieldWrite.model_validate(operation.details)
    assumed = {"/metadata/uid": write.uid, **write.assumed}
    if not _holds(await cluster.api.get(write.path), assumed):
        raise changed
    # The tests catch a write that slips in after that look.
    patch: list[Json] = [{"op": "test", "path": at, "value": was} for at, was in assumed.items()]
    patch += [
        {"op": "remove", "path": at} if value is None else {"op": "add", "path": at, "value": value}
        for at, value in write.written.items()
    ]
    check_held()
    await cluster.api.send_once("PATCH", write.path, query, patch)
    return None


def _at(body: Any, pointer: str) -> Any:
    for key in pointer.split("/")[1:]:
        if isinstance(body, list):
            body = dict(enumerate(body)).get(int(key))
        else:
            body = (body or {}).get(key)
    return body


def _holds(body: Json, values: Mapping[str, Any]) -> bool:
    return all(_canonical(_at(body, at)) == _canonical(value) for at, value in values.items())


def _canonical(value: Any) -> Any:
    """The server writes 1024Mi as 1Gi, and 0.5 as 500m."""
    if isinstance(value, dict):
        return {key: _canonical(each) for key, each in value.items()}
    is_quantity = isinstance(value, str) and re.fullmatch(r"\d*\.?\d+([eE]\d+|[mkKMGT]i?)?", value)
    return round(quantity(value), 3) if is_quantity else value
