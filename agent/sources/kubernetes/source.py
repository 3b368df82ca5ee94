"""A Kubernetes cluster: it finds services, runs them, and keeps their recent logs."""

from collections.abc import Mapping, Sequence

from agent.actions.controls import Controls
from agent.sources.common.log_records import MisconfiguredLogs
from agent.sources.kubernetes.actions.common import Cordoning, Remedies
from agent.sources.kubernetes.browsing.edits import ClusterEdits
from agent.sources.kubernetes.browsing.kinds import ApiResources
from agent.sources.kubernetes.browsing.reader import ClusterReader
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.controls import WorkloadControls
from agent.sources.kubernetes.discovery import WorkloadDiscoverer
from agent.sources.kubernetes.doctor import check_cluster
from agent.sources.kubernetes.logs import PodLogs
from agent.sources.kubernetes.nodes import ClusterNodes
from agent.sources.kubernetes.object_writes import ObjectControls
from agent.sources.kubernetes.remedies.cordon import NodeCordons
from agent.sources.kubernetes.remedies.workload import WorkloadRemedies
from agent.sources.kubernetes.rights import Grants
from agent.sources.kubernetes.settings import KubernetesSettings
from agent.sources.kubernetes.shell import PodShell
from agent.sources.kubernetes.sizing.reader import CapacityReader
from agent.sources.kubernetes.surroundings.reader import ClusterSurroundings
from agent.sources.kubernetes.survey import WorkloadSurvey
from agent.sources.kubernetes.targets import Target, foremost, parse
from agent.sources.kubernetes.tools.capacity import Capacity
from agent.sources.kubernetes.tools.nodes import Nodes
from agent.sources.kubernetes.tools.objects import ClusterReading
from agent.sources.kubernetes.workload import KubernetesWorkload
from agent.sources.protocols import Logs, Signal, Subject
from agent.sources.source import Check, Discovery, Found, Hosting, Source, Surroundings
from agent.tools.deploys import EditHistory
from agent.tools.edits import UsedObjects
from agent.tools.overview import Survey
from config.services import LogSettings


class Kubernetes(Source):
    runs_services = True

    def __init__(self, settings: KubernetesSettings, around: Surroundings) -> None:
        super().__init__(around)
        self._cluster = Cluster(settings, around)
        self._discoverer = WorkloadDiscoverer(self._cluster)
        self._grants = Grants(self._cluster)
        resources = ApiResources(self._cluster.api, around.clock)
        self._reader: ClusterReading = ClusterReader(self._cluster, resources)
        self._edits: EditHistory = ClusterEdits(self._cluster, resources)
        self._used: UsedObjects = ClusterSurroundings(self._cluster, resources)

    async def discover(self, known: Sequence[Subject]) -> Discovery:
        found = await self._discoverer.discover(known)
        await self._grants.refresh(each.subject for each in found.services)
        return found

    def identify(self, name: str, found: Sequence[Found]) -> Found | None:
        """None also if it could mean several; reading that service then says which."""
        wanted = parse(name)
        fitting = {
            target: each
            for each in found
            if wanted and wanted.name.startswith(each.subject.runs_as or each.subject.name)
            if (target := _target_of(each.subject)) and wanted.fits(target)
        }
        first = foremost(fitting)
        return fitting[first[0]] if len(first) == 1 else None

    def hosting(self, subject: Subject, name: str) -> Hosting:
        workload = KubernetesWorkload(self._cluster, name, subject.name)
        return Hosting(
            status=Signal(workload, f"Kubernetes {self.name}: {name}"),
            workload=workload,
            shell=PodShell(self._cluster, name),
            logs=Signal(PodLogs(self._cluster, name), self._logs_label(name)),
            further={
                Capacity: CapacityReader(self._cluster, name),
                Remedies: WorkloadRemedies(self._cluster, self._grants, name),
            },
        )

    def logs(self, subject: Subject, settings: LogSettings | None) -> Signal[Logs] | None:
        if settings is None or settings.source != self.name:
            return None
        match = settings.match
        name = match.get("workload") or str(_target_of(subject) or subject.runs_as or subject.name)
        reader: Logs = PodLogs(self._cluster, name, container=match.get("container"))
        if unknown := match.keys() - {"workload", "container"}:
            reader = MisconfiguredLogs(
                f"logs.match takes workload and container, not {min(unknown)}"
            )
        return Signal(reader, self._logs_label(name), settings.link)

    def shared_capabilities(self) -> Mapping[type, object]:
        return {
            Survey: WorkloadSurvey(self._cluster),
            Nodes: ClusterNodes(self._cluster),
            ClusterReading: self._reader,
            Cordoning: NodeCordons(self._cluster, self._grants),
            EditHistory: self._edits,
            UsedObjects: self._used,
        }

    def controls(self, name: str) -> Controls | None:
        return WorkloadControls(self._cluster, name) if name else ObjectControls(self._cluster)

    async def check(self) -> list[Check]:
        return await check_cluster(self._cluster)

    async def close(self) -> None:
        await self._cluster.close()

    def _logs_label(self, name: str) -> str:
        return f"Kubernetes {self.name}: pod logs of {name}"


def _target_of(subject: Subject) -> Target | None:
    if subject.namespace and subject.kind:
        return Target(subject.namespace, subject.kind, subject.runs_as or subject.name)
    return None
