"""Reads the objects round all of a cluster's services at once, and gives each service its edits."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from agent.analysis.runtime_state import Edit
from agent.analysis.things import Thing
from agent.catalog import Catalog
from agent.sources.kubernetes.api import optional
from agent.sources.kubernetes.browsing.kinds import ApiResources
from agent.sources.kubernetes.browsing.lines import full_name
from agent.sources.kubernetes.browsing.masking import Masker
from agent.sources.kubernetes.browsing.versions import Comparison, compare_config_map, compare_spec
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.kinds.located import LocatedWorkload
from agent.sources.kubernetes.objects import Json, fronts, is_live, labels_of, name_of
from agent.sources.kubernetes.surroundings.kinds import KINDS
from agent.sources.kubernetes.surroundings.listing import Listed, list_objects
from agent.sources.kubernetes.surroundings.members import Flaw, Member
from agent.sources.kubernetes.surroundings.routes import services_by_place
from agent.sources.kubernetes.surroundings.undoing import Undoing, needs_restart
from agent.sources.kubernetes.surroundings.weighing import Use, Weigher
from agent.sources.kubernetes.targets import parse
from agent.sources.kubernetes.workload import KubernetesWorkload
from agent.sources.protocols import SourceError, Workload
from agent.tools.edits import EditsRead
from memory.phrases import say

_MOST_EDITS = 300
_MOST_A_SERVICE = 8
_MOST_COMPARED = 30
_MOST_POD_READS = 30
_MOST_SETTINGS_NAMED = 100
_MANY_SHARERS = 20


@dataclass(frozen=True)
class ClusterSurroundings:
    cluster: Cluster
    resources: ApiResources

    async def edits(self, catalog: Catalog, start: float) -> EditsRead:
        cluster, source = self.cluster, self.cluster.around.name
        try:
            listing = await cluster.workloads()
            listed = await list_objects(cluster, self.resources, start)
        except SourceError as error:
            what = [say("kubernetes.edits.all")]
            gap = say("kubernetes.edits.unchecked", source=source, what=what, why=str(error))
            return EditsRead(gaps=[gap], has_failed=True)
        uses = await self._uses(catalog, listing.workloads, listed, start)
        kept = _most_telling(uses)
        maps = {id(use.item): use.item for use in kept if use.item["kind"] == "ConfigMap"}
        reads = [compare_config_map(cluster, each) for each in [*maps.values()][:_MOST_COMPARED]]
        comparisons = dict(zip(maps, await asyncio.gather(*reads), strict=False))
        edits = await asyncio.to_thread(self._edits, kept, comparisons, start)
        if len(kept) == _MOST_EDITS:
            listed.gaps.append(say("kubernetes.surroundings.many", source=source, count=len(kept)))
        return EditsRead(edits, listed.gaps, any(listed.objects.values()), listed.has_failed)

    async def _uses(
        self, catalog: Catalog, workloads: list[LocatedWorkload], listed: Listed, start: float
    ) -> list[Use]:
        members = await asyncio.to_thread(self._members, catalog, workloads, listed)
        calls = [(members[a], members[b]) for a, b in catalog.calls if {a, b} <= members.keys()]
        weigher = await asyncio.to_thread(Weigher, listed, [*members.values()], calls, start)
        templates: dict[str, list[Json]] = defaultdict(list)
        for each in workloads:
            templates[each.target.namespace] += (
                (each.members or [each.template]) if each.desired else []
            )
        callees = defaultdict(list)
        for caller, callee in catalog.calls:
            if callee in members or not catalog.shared.is_limited:
                callees[caller].append(callee)
        flaws = await asyncio.to_thread(weigher.flaws, callees, templates)
        flaws += await self._confirmed_by_pods(weigher, members)
        return await asyncio.to_thread(weigher.uses, flaws)

    async def _confirmed_by_pods(self, weigher: Weigher, members: dict[str, Member]) -> list[Flaw]:
        """Only a pod shows whether it has a mesh's proxy."""

        def parties(flaw: Flaw) -> list[Member]:
            return [members[name] for cut in flaw.cuts for name in cut]

        async def read(member: Member) -> None:
            pods = await optional(self.cluster.pods(member.workload))
            member.pods = list(filter(is_live, pods or [])) or None

        if not (suspected := await asyncio.to_thread(weigher.mesh_flaws)):
            return []
        involved = dict.fromkeys(member for flaw in suspected for member in parties(flaw))
        await asyncio.gather(*map(read, [*involved][:_MOST_POD_READS]))
        flaws = await asyncio.to_thread(weigher.mesh_flaws)
        return [flaw for flaw in flaws if all(member.pods for member in parties(flaw))]

    def _members(
        self, catalog: Catalog, workloads: Sequence[LocatedWorkload], listed: Listed
    ) -> dict[str, Member]:
        by_name = defaultdict(list)
        for each in workloads:
            by_name[each.target.name].append(each)
        services = services_by_place(listed.objects["Service"])
        spaces = {name_of(each): labels_of(each) for each in listed.objects["Namespace"]}
        members = {}
        for service in catalog.services.values():
            runs = service.get(Workload)
            if not isinstance(runs, KubernetesWorkload) or runs.cluster is not self.cluster:
                continue
            wanted = parse(runs.name)
            named = by_name[service.runs_as] or (by_name[wanted.name] if wanted else [])
            if len(fitting := [w for w in named if wanted and wanted.fits(w.target)]) != 1:
                continue
            (workload,) = fitting
            target, pods = workload.target, [] if workload.is_batch else [workload.template]
            # Discovery also knows a Service whose selector has stopped matching.
            hosts = service.subject.host_names if service.subject else ()
            own: list[Json] = [
                each
                for name, each in services.get(target.namespace, {}).items()
                if name in hosts or fronts(each, pods)
            ]
            labels = spaces.get(target.namespace)
            members[service.name] = Member(service.name, workload, own, labels)
        return members

    def _edits(
        self, uses: list[Use], comparisons: dict[int, Comparison], start: float
    ) -> dict[str, list[Edit]]:
        masker, edits = Masker(self.cluster.around.redactor), defaultdict(list)
        for use in uses:
            if id(use.item) not in comparisons:
                is_comparable = "spec" in use.item and use.write.at >= start
                is_comparable &= not use.write.is_creation
                seen = compare_spec(use.item, masker) if is_comparable else Comparison()
                comparisons[id(use.item)] = seen
            # Helm rewrites the labels of every object at every upgrade.
            if (comparisons[id(use.item)].unchanged_since or start) >= start:
                edits[use.member.name].append(self._edit(use, comparisons[id(use.item)], start))
        return {name: sorted(own, key=lambda edit: -edit.at) for name, own in edits.items()}

    def _edit(self, use: Use, comparison: Comparison, start: float) -> Edit:
        item, write, flaw = use.item, use.write, next(iter(use.flaws), None)
        kind, resource = KINDS[item["resource"]], item["resource"]
        # kubectl takes a bare kind for Kubernetes' own. Any other may have a namesake.
        if resource.endswith((".k8s.io", ".autoscaling")) or "." not in resource:
            resource = item["kind"].lower()
        undoing = Undoing(item, resource, write, comparison, self.cluster.settings.context)
        spec = item.get("spec") or {}
        return Edit(
            thing=Thing(kind=item["kind"], name=full_name(item)),
            at=comparison.unchanged_since or write.at,
            is_new=write.is_creation and not comparison.was,
            is_routine=use.is_routine,
            limits_egress=any(
                "egress" in each.lower() for each in (*spec, *spec.get("policyTypes", []))
            ),
            needs_restart=needs_restart(item, use.member),
            by=self.cluster.clip(write.by),
            bears_on=kind.bears_on,
            differences=comparison.differences,
            settings=comparison.settings[:_MOST_SETTINGS_NAMED],
            cuts=list(dict.fromkeys(cut for each in use.flaws for cut in each.cuts)),
            flaw=flaw.why if flaw else None,
            undo=undoing.fix(use.member, flaw, write.at >= start, kind.is_removable),
        )


def _most_telling(uses: list[Use]) -> list[Use]:
    """Flaws first, and what many services share last."""
    sharers = Counter(id(use.item) for use in uses)
    counts: Counter[str] = Counter()
    kept = []
    for use in sorted(
        uses,
        key=lambda u: (not u.flaws, u.is_routine, sharers[id(u.item)] > _MANY_SHARERS, -u.write.at),
    ):
        counts[use.member.name] += 1
        if counts[use.member.name] <= _MOST_A_SERVICE:
            kept.append(use)
    return kept[:_MOST_EDITS]
