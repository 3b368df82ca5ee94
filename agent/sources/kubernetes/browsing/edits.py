"""What was lately created or edited in a cluster, by the times that its objects carry."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from itertools import zip_longest

from agent.catalog import Service
from agent.sources.common.http import HttpError
from agent.sources.kubernetes.browsing.dating import Counted, Write, is_bookkeeping, last_write
from agent.sources.kubernetes.browsing.fetching import Forbidden, fetch, where
from agent.sources.kubernetes.browsing.kinds import ApiResource, ApiResources
from agent.sources.kubernetes.browsing.lines import full_name
from agent.sources.kubernetes.browsing.versions import Comparison, compare_config_map
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.objects import Json, owner_of
from agent.sources.kubernetes.workload import KubernetesWorkload
from agent.sources.protocols import SourceError, Workload
from agent.tools.deploys import ChangesRead, Dated
from agent.tools.describing import at_most
from memory.phrases import Moment, Phrase, Refusal, names, say, verbatim

# Read in this order. Those that a cluster does not have are passed over.
_KINDS: dict[str, Counted] = {
    "configmaps": "content",
    "networkpolicies.networking.k8s.io": "content",
    "replicasets.apps": "revision",
    "services": "annotations",
    "ingresses.networking.k8s.io": "annotations",
    "horizontalpodautoscalers.autoscaling": "content",
    "resourcequotas": "content",
    "limitranges": "content",
    "cronjobs.batch": "content",
    "poddisruptionbudgets.policy": "content",
    "controllerrevisions.apps": "revision",
    "serviceaccounts": "annotations",
    "roles.rbac.authorization.k8s.io": "content",
    "rolebindings.rbac.authorization.k8s.io": "content",
    "gateways.gateway.networking.k8s.io": "content",
    "httproutes.gateway.networking.k8s.io": "content",
    "grpcroutes.gateway.networking.k8s.io": "content",
    "gateways.networking.istio.io": "content",
    "virtualservices.networking.istio.io": "content",
    "destinationrules.networking.istio.io": "content",
    "serviceentries.networking.istio.io": "content",
    "certificates.cert-manager.io": "content",
    "scaledobjects.keda.sh": "content",
}
_MOST_NAMESPACES = 10
_MOST_FIELDS = 3
_MOST_COMPARED = 15
_MOST_SECONDS_TO_COMPARE = 10
_MOST_KINDS_NAMED = 20
# Half of the source's connections, so that other checks go on meanwhile.
_MOST_AT_ONCE = 4
_MOST_SECONDS = 20

# The namespace, kind and name of a workload.
Owner = tuple[str | None, str | None, str | None]


class ClusterEdits:
    def __init__(self, cluster: Cluster, resources: ApiResources) -> None:
        self._cluster = cluster
        self._resources = resources

    async def since(
        self, start: float, service: Service | None, told: Collection[Service]
    ) -> ChangesRead:
        read, deadline = ChangesRead(), asyncio.get_running_loop().time() + _MOST_SECONDS
        if service and not self._workload(service):
            return read
        try:
            async with asyncio.timeout_at(deadline):
                places = await self._places(service, read.gaps)
                resources, silent = await self._resources.among(_KINDS)
        except (SourceError, TimeoutError) as error:
            read.gaps.append(self._unchecked([say("kubernetes.edits.all")], why_unread(error)))
            read.has_failed = True
            return read
        if silent:
            read.gaps.append(self._unchecked(names(silent), say("kubernetes.edits.silent")))
        owners: set[Owner] = {
            (each.subject.namespace, each.subject.kind, each.runs_as)
            for each in told
            if each.subject and self._workload(each)
        }
        turns = asyncio.Semaphore(_MOST_AT_ONCE)
        checked: dict[str, None] = {}
        looked_in: dict[str, None] = {}
        unchecked: dict[str, tuple[Phrase, list[str]]] = {}

        async def check(resource: ApiResource, place: str) -> None:
            called = f"{resource.kind} ({place})" if len(places) > 1 else resource.kind
            try:
                async with asyncio.timeout_at(deadline), turns:
                    found = await fetch(self._cluster, resource, place, only_metadata=True)
            except (Refusal, HttpError, TimeoutError) as error:
                why = why_unread(error)
                unchecked.setdefault(why.key, (why, []))[1].append(called)
                read.has_failed |= not isinstance(error, Refusal)
                return
            checked[resource.kind] = None
            looked_in.update(dict.fromkeys(found.namespaces or [""]))
            if found.is_cut:
                count = len(found.items)
                read.gaps.append(say("kubernetes.edits.partly", kind=called, count=count))
            if found.namespaces and not place:
                why = say("kubernetes.edits.only_in", where=where(found.namespaces))
                unchecked.setdefault(why.key, (why, []))[1].append(called)
            dated = await self._changed(resource, found.items, start, owners)
            read.dated += dated

        await asyncio.gather(*(check(each, place) for each in resources for place in places))
        for why, kinds in unchecked.values():
            read.gaps.append(self._unchecked(at_most(names(sorted(kinds)), _MOST_KINDS_NAMED), why))
        if checked:
            covered = names(dict.fromkeys(each.kind for each in resources if each.kind in checked))
            scope = where([] if "" in looked_in else sorted(looked_in))
            source = self._cluster.around.name
            read.checked = [say("kubernetes.edits.read", kinds=covered, where=scope, source=source)]
        return read

    def _workload(self, service: Service) -> KubernetesWorkload | None:
        """None for a service that runs elsewhere."""
        found = service.get(Workload)
        if isinstance(found, KubernetesWorkload) and found.cluster is self._cluster:
            return found
        return None

    async def _places(self, service: Service | None, gaps: list[Phrase]) -> list[str]:
        """An empty one stands for the whole cluster."""
        if service and (workload := self._workload(service)):
            known = service.subject and service.subject.namespace
            return [known or (await self._cluster.locate(workload.name)).target.namespace]
        allowed = list(dict.fromkeys(self._cluster.settings.namespaces))
        if rest := allowed[_MOST_NAMESPACES:]:
            gaps.append(say("kubernetes.edits.more_namespaces", count=len(rest)))
        return allowed[:_MOST_NAMESPACES] or [""]

    def _unchecked(self, what: list[Phrase], why: Phrase) -> Phrase:
        source = self._cluster.around.name
        return say("kubernetes.edits.unchecked", source=source, what=what, why=why)

    async def _changed(
        self, resource: ApiResource, items: list[Json], start: float, told: set[Owner]
    ) -> list[Dated]:
        changed = await asyncio.to_thread(_written_since, resource, items, start, told)
        comparisons: list[Comparison] = []
        if resource.kind == "ConfigMap":
            reads = (compare_config_map(self._cluster, i) for _, i in changed[:_MOST_COMPARED])
            with suppress(TimeoutError):
                async with asyncio.timeout(_MOST_SECONDS_TO_COMPARE):
                    comparisons = await asyncio.gather(*reads)
        return await asyncio.to_thread(
            lambda: [
                (write.at, self._line(resource, item, write, seen))
                for (write, item), seen in zip_longest(changed, comparisons)
            ]
        )

    def _line(
        self, resource: ApiResource, item: Json, write: Write, seen: Comparison | None
    ) -> Phrase:
        clip, owner = self._cluster.clip, owner_of(item)
        called = f"{resource.kind} {full_name(item)}"
        called = clip(called + (f" ({owner['kind']}/{owner['name']})" if owner else ""))
        key = "kubernetes.edits.created" if write.is_creation else "kubernetes.edits.edited"
        line = say(key, object=called, at=Moment(at=write.at))
        # Whoever made a revision is its controller, and not who asked for it.
        if write.by and _KINDS[resource.full_name] != "revision":
            line = say("kubernetes.edits.by", change=line, by=clip(write.by))
        if seen and seen.was and seen.unchanged_since is None:
            return say("kubernetes.versions.with", change=line, differences=seen.differences)
        if 0 < len(write.fields) <= _MOST_FIELDS:
            return say(
                "kubernetes.edits.fields", change=line, fields=names(map(clip, write.fields))
            )
        return line


def _written_since(
    resource: ApiResource, items: list[Json], start: float, told: set[Owner]
) -> list[tuple[Write, Json]]:
    """Newest first."""
    counted, found = _KINDS[resource.full_name], []
    for item in items:
        owner = owner_of(item)
        whose = (item["metadata"].get("namespace"), owner.get("kind"), owner.get("name"))
        if (counted == "revision" and whose in told) or is_bookkeeping(resource.kind, item):
            continue
        if (write := last_write(item, counted)).at >= start:
            found.append((write, item))
    return sorted(found, key=lambda each: -each[0].at)


def why_unread(error: Exception) -> Phrase:
    if isinstance(error, TimeoutError):
        return say("gap.timeout", seconds=_MOST_SECONDS)
    if isinstance(error, Forbidden):
        return say("kubernetes.edits.forbidden")
    return error.reason if isinstance(error, Refusal) else verbatim(str(error))
