"""Reads what a workload is given, for `check_capacity`."""

import asyncio
from dataclasses import dataclass

from agent.analysis.fixes import Fix, Need
from agent.catalog import Service
from agent.evidence import Finding
from agent.sources.kubernetes.api import optional, path_of
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.objects import Json, claims_of, name_of
from agent.sources.kubernetes.sizing.autoscaler import autoscalers_of
from agent.sources.kubernetes.sizing.compute import Compute
from agent.sources.kubernetes.sizing.replicas import more_replicas
from agent.sources.kubernetes.sizing.volumes import Volumes
from memory.phrases import say


@dataclass(frozen=True)
class CapacityReader:
    cluster: Cluster
    # As `Cluster.locate` takes it.
    name: str

    async def read(self, service: Service, load_factor: float) -> Finding:
        cluster, context = self.cluster, self.cluster.settings.context
        workload = await cluster.locate(self.name)
        pods, ranges, autoscalers = await asyncio.gather(
            cluster.pods(workload),
            optional(cluster.lists.at_least("limitranges", workload.target.namespace)),
            optional(autoscalers_of(cluster, workload.target)),
        )
        compute = Compute(workload, pods, ranges or [])
        volumes = await optional(
            self._volumes(workload.target.namespace, [workload.template, *pods])
        )
        facts = list(compute.describe())
        fixes: dict[Need, Fix | None] = {
            "more_memory": compute.more("memory", service.name, context),
            "more_cpu": compute.more("cpu", service.name, context),
        }
        gaps = []
        if autoscalers is None:
            gaps.append(say("capacity.gap.autoscaler", service=service.name))
        else:
            facts += [
                say("capacity.autoscaler", name=each.name, least=each.least, most=each.most)
                for each in autoscalers
            ] or [say("capacity.no_autoscaler")]
            first = next(iter(autoscalers), None)
            fixes["more_replicas"] = more_replicas(workload, first, service, load_factor, context)
        if volumes is None:
            gaps.append(say("capacity.gap.claims", service=service.name))
        else:
            facts += volumes.describe()
            fixes["more_disk"] = volumes.more(context)
        no_card: Json = {} if cluster.may_change(workload) else {"tool": None, "args": {}}
        found = {need: fix.model_copy(update=no_card) for need, fix in fixes.items() if fix}
        return Finding(facts=facts, gaps=gaps, fixes=found)

    async def _volumes(self, namespace: str, pods: list[Json]) -> Volumes:
        used = {claim for pod in pods for claim in claims_of(pod)}
        if not used:
            return Volumes([], None)
        claims, classes = await asyncio.gather(
            self.cluster.lists.at_least("persistentvolumeclaims", namespace),
            optional(self.cluster.api.items(path_of("storageclasses"))),
        )
        return Volumes([each for each in claims if name_of(each) in used], classes)
