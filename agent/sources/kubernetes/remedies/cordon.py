"""Cordoning a node, and uncordoning it."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass

from agent.analysis.fixes import kubectl
from agent.change import Change
from agent.sources.kubernetes.api import path_of
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.object_writes import FieldWrite, rehearse
from agent.sources.kubernetes.objects import Json, dig, is_ready, labels_of, name_of, owner_of
from agent.sources.kubernetes.placement import ZONE, is_control_plane
from agent.sources.kubernetes.remedies.room import pods_on, takes_pods
from agent.sources.kubernetes.rights import CORDON, Grants, require
from config.approvals import NODE
from memory.phrases import Phrase, Refusal, names, say


@dataclass(frozen=True)
class NodeCordons:
    cluster: Cluster
    grants: Grants

    @property
    def is_granted(self) -> bool:
        return self.grants.has(CORDON)

    async def names(self) -> list[str]:
        return list(
            map(name_of, await self.cluster.api.items(path_of("nodes"), only_metadata=True))
        )

    async def plan_cordon(self, node: str, cordoned: bool) -> Change:
        cluster, path = self.cluster, path_of("nodes", None, node)
        await require(cluster, CORDON, name=node)
        body = await cluster.api.get(path)
        if bool(body["spec"].get("unschedulable")) == cordoned:
            key = "is_cordoned" if cordoned else "is_not_cordoned"
            raise Refusal(say(f"remedy.refusal.{key}", node=node))
        write = FieldWrite.of(path, body, {"/spec/unschedulable": cordoned or None})
        operation = write.operation(f"{NODE}{node}")
        await rehearse(cluster, operation)
        futile: list[Phrase] = []
        if cordoned:
            every, pods = await asyncio.gather(
                cluster.lists.exactly("nodes", None), pods_on(cluster, node)
            )
            others = [each for each in every if name_of(each) != node and takes_pods(each)]
            drain = kubectl(cluster.settings.context, None, "drain", node, "--ignore-daemonsets")
            effect = [
                say("remedy.plan.cordon", node=node, count=len(others)),
                _staying(pods, drain),
            ]
            futile, warnings = list(_grave(body, others)), list(_last_of_its_zone(body, others))
        else:
            effect = [say("remedy.plan.uncordon", node=node)]
            warnings = [*_unwell(body), say("remedy.warn.maintenance")]
        return Change(
            operations=[operation],
            fingerprint=[body["metadata"]["uid"]],
            effect=[*effect, say("kubernetes.plan.dry_run")],
            warnings=[*futile, *warnings],
            futile=futile,
            source=cluster.around.name,
            target=f"{NODE}{node}",
        )


def _staying(pods: list[Json] | None, drain: str) -> Phrase:
    if pods is None:
        return say("remedy.plan.pods_stay", command=drain)
    count = sum(owner_of(pod).get("kind") not in ("DaemonSet", "Node") for pod in pods)
    if not count:
        return say("remedy.plan.no_pods")
    return say("remedy.plan.some_stay", count=count, command=drain)


def _grave(node: Json, others: list[Json]) -> Iterator[Phrase]:
    if not others:
        yield say("remedy.warn.last_node")
    if is_control_plane(node):
        yield say("remedy.warn.control_plane")


def _last_of_its_zone(node: Json, others: list[Json]) -> Iterator[Phrase]:
    zone = labels_of(node).get(ZONE)
    if zone and others and all(labels_of(each).get(ZONE) != zone for each in others):
        yield say("remedy.warn.last_in_zone", zone=zone)


def _unwell(node: Json) -> Iterator[Phrase]:
    faults = [] if is_ready(node) else ["NotReady"]
    faults += [
        each["type"]
        for each in dig(node, "status", "conditions") or []
        if each["status"] == "True" and each["type"].endswith(("Pressure", "Unavailable"))
    ]
    if faults:
        yield say("remedy.warn.unwell_node", faults=names(faults))
