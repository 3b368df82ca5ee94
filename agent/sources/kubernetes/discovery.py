"""Finds the services of a cluster, and guesses from their settings whom they call."""

import asyncio
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from agent.sources.common.http import HttpError
from agent.sources.kubernetes.api import optional, path_of
from agent.sources.kubernetes.browsing.versions import remember
from agent.sources.kubernetes.cluster import Cluster, WorkloadListing
from agent.sources.kubernetes.consuming import consumed_by_pod, groups_of_config_map
from agent.sources.kubernetes.fronting import ServiceIndex
from agent.sources.kubernetes.hosts import hosts_in
from agent.sources.kubernetes.kinds.argo import services_of
from agent.sources.kubernetes.kinds.located import LocatedWorkload
from agent.sources.kubernetes.kinds.pod_owners import name_pattern_of
from agent.sources.kubernetes.kinds.system import is_system, role_of
from agent.sources.kubernetes.objects import (
    Json,
    annotations_of,
    claims_of,
    data_text,
    labels_of,
    name_of,
    references,
    settings_text,
)
from agent.sources.kubernetes.parts import PartFinder
from agent.sources.kubernetes.targets import Target, foremost, parse, precedence, suggestion
from agent.sources.ownership import ownership_in
from agent.sources.protocols import SourceError, Subject
from agent.sources.source import Discovery, Found
from memory.phrases import Phrase, say

# (namespace, name)
Key = tuple[str, str]

# Discovery runs every minute, and ConfigMaps take a request each.
_CONFIG_MAP_SECONDS = 1800
_CONFIG_MAPS_A_ROUND = 200


class WorkloadDiscoverer:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        # When each ConfigMap was read, and the hosts and consumer groups in it.
        self._config_maps: dict[Key, tuple[float, set[str], set[str]]] = {}

    async def discover(self, known: Sequence[Subject]) -> Discovery:
        cluster, settings = self._cluster, self._cluster.settings
        listing = await cluster.workloads(settings.selector or "")
        gaps = [*listing.gaps, *await self._empty_places(listing)]
        workloads = listing.workloads
        if not settings.discover:
            workloads = _only_known(workloads, known)
        resources = ("services", "horizontalpodautoscalers", "ingresses")
        reads = (optional(cluster.everywhere(resource, [])) for resource in resources)
        services, autoscalers, ingresses = await asyncio.gather(*reads)
        if services is None:
            gaps.append(say("kubernetes.gap.no_services"))
        await self._read_config_maps(workloads)
        unique = list({repr(gap): gap for gap in gaps}.values())
        parts = await asyncio.to_thread(PartFinder, autoscalers or [], ingresses or [])
        return await asyncio.to_thread(self._discovery, workloads, services or [], parts, unique)

    async def _empty_places(self, listing: WorkloadListing) -> list[Phrase]:
        settings = self._cluster.settings
        filled = {each.target.namespace for each in listing.workloads}
        filled |= {str(gap.params.get("namespace")) for gap in listing.gaps}
        empty = [namespace for namespace in settings.namespaces if namespace not in filled]
        if any(
            settings.namespaces or settings.selector or not is_system(each)
            for each in listing.workloads
        ):
            return [say("kubernetes.gap.empty", namespace=namespace) for namespace in empty]
        if settings.selector:
            raise SourceError(f"no workload matches the selector {settings.selector!r}")
        if empty:
            others = await optional(self._cluster.lists.exactly("deployments", None)) or []
            hint = suggestion(empty[0], (each["metadata"]["namespace"] for each in others))
            raise SourceError(f"there is no workload in namespace {', '.join(empty)}{hint}")
        return [say("kubernetes.gap.nothing")]

    async def _read_config_maps(self, workloads: list[LocatedWorkload]) -> None:
        now = self._cluster.around.clock.now()
        applications = [each for each in workloads if not is_system(each)]
        used = dict.fromkeys(key for workload in applications for key in _config_maps_of(workload))
        self._config_maps = {
            key: read
            for key, read in self._config_maps.items()
            if key in used and now - read[0] < _CONFIG_MAP_SECONDS
        }
        due = [key for key in used if key not in self._config_maps][:_CONFIG_MAPS_A_ROUND]
        read = await asyncio.gather(*(self._read_config_map(key, now) for key in due))
        await remember(self._cluster, list(filter(None, read)))

    async def _read_config_map(self, key: Key, now: float) -> Json:
        try:
            found = await self._cluster.api.get(path_of("configmaps", *key))
        except HttpError as error:
            if error.status not in (403, 404):
                return {}
            found = {}
        hosts = await asyncio.to_thread(hosts_in, data_text(found))
        self._config_maps[key] = (now, hosts, await asyncio.to_thread(groups_of_config_map, found))
        return found

    def _discovery(
        self,
        workloads: list[LocatedWorkload],
        services: list[Json],
        parts: PartFinder,
        gaps: list[Phrase],
    ) -> Discovery:
        called = _service_names([each.target for each in workloads])
        fronting = ServiceIndex(services, workloads)
        # What a call to each Service reaches.
        behind: dict[Key, list[str]] = {}
        for service in services:
            behind[service["metadata"]["namespace"], name_of(service)] = []
        found: list[Found] = []
        for workload in workloads:
            target, name = workload.target, called[workload.target]
            pods = workload.members or [workload.template]
            own = [] if workload.is_batch else fronting.host_names(workload, services_of(workload))
            for host in own:
                behind[target.namespace, host].append(name)
            subject = Subject(
                *(name, target.name, target.namespace, target.kind),
                pod_labels=workload.pod_labels,
                host_names=tuple(own),
                consumes=self._consumes(workload),
                context=self._cluster.settings.context,
                claims=tuple(dict.fromkeys(claim for pod in pods for claim in claims_of(pod))),
                pod_name_pattern=name_pattern_of(workload),
                parts=parts.of(workload, own),
                is_system=is_system(workload),
                role=role_of(workload),
                claim_templates=tuple(map(name_of, workload.spec.get("volumeClaimTemplates", []))),
            )
            found.append(Found(subject, str(target), ownership=self._ownership(workload)))
        for service in services:
            reached = behind[service["metadata"]["namespace"], name_of(service)]
            reached += [] if reached else [service["spec"].get("externalName") or name_of(service)]
        calls = {
            (called[workload.target], callee)
            for workload in workloads
            if not is_system(workload)
            for host in self._hosts(workload)
            for callee in _resolve(host, workload.target.namespace, behind)
            if callee != called[workload.target]
        }
        return Discovery(services=found, likely_calls=sorted(calls), gaps=gaps)

    def _ownership(self, workload: LocatedWorkload) -> tuple[str, ...]:
        parts = (workload.body, workload.template)
        marks = [read(part) for part in parts for read in (labels_of, annotations_of)]
        return tuple(map(self._cluster.clip, ownership_in(marks)))

    def _consumes(self, workload: LocatedWorkload) -> tuple[str, ...]:
        names = consumed_by_pod(workload.target.name, workload.template)
        for key in filter(self._config_maps.__contains__, _config_maps_of(workload)):
            names |= self._config_maps[key][2]
        holds_secret = self._cluster.around.redactor.holds_secret
        return tuple(sorted(name for name in names if not holds_secret(name)))

    def _hosts(self, workload: LocatedWorkload) -> set[str]:
        hosts = hosts_in(settings_text(workload.template))
        for key in _config_maps_of(workload):
            hosts |= self._config_maps.get(key, (0, set()))[1]
        return {host for host in hosts if not self._cluster.around.redactor.holds_secret(host)}


def _only_known(
    workloads: list[LocatedWorkload], known: Sequence[Subject]
) -> list[LocatedWorkload]:
    """A name that several workloads share picks none, or the others would become services."""
    chosen, named = {}, defaultdict(list)
    for each in workloads:
        for name in (each.target.name, f"{each.target.name}.{each.target.namespace}"):
            named[name].append(each)
    for wanted in filter(None, (parse(subject.runs_as or subject.name) for subject in known)):
        fitting = {each.target: each for each in named[wanted.name] if wanted.fits(each.target)}
        if len(first := foremost(fitting)) == 1:
            chosen[first[0]] = fitting[first[0]]
    return list(chosen.values())


def _config_maps_of(workload: LocatedWorkload) -> list[Key]:
    used = references(workload.template, "configMap")
    return [(workload.target.namespace, name) for name in used if re.fullmatch(r"\w[\w.-]*", name)]


def _service_names(targets: list[Target]) -> dict[Target, str]:
    """As short as will tell them apart."""
    by_name, by_place = Counter[str](), Counter[tuple[str, str]]()
    called = {}
    for _, group in groupby(sorted(targets, key=precedence), key=precedence):
        equals = list(group)
        by_name.update(each.name for each in equals)
        by_place.update((each.name, each.namespace) for each in equals)
        for each in equals:
            parts = [each.name, each.namespace, each.kind.lower()]
            length = 1 + (by_name[each.name] > 1) + (by_place[each.name, each.namespace] > 1)
            called[each] = ".".join(parts[:length])
    return called


def _resolve(host: str, namespace: str, behind: dict[Key, list[str]]) -> list[str]:
    """As cluster DNS would: SERVICE, SERVICE.NAMESPACE, or either behind a pod's name."""
    parts = re.sub(r"\.svc(\..*)?$", "", host).split(".")
    readings = [(namespace, parts[-1])] if len(parts) <= 2 else []
    if 2 <= len(parts) <= 3:
        readings.insert(0, (parts[-1], parts[-2]))
    return next((behind[key] for key in readings if key in behind), [host])
