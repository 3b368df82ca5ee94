"""What the nodes of a cluster say of themselves."""

from collections.abc import Iterator
from dataclasses import dataclass

from agent.analysis.fixes import Fix, kubectl
from agent.analysis.readings import Feature
from agent.sources.kubernetes.api import optional
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.objects import Json, created, dig, labels_of, name_of, seconds
from agent.sources.kubernetes.placement import ZONE
from agent.sources.kubernetes.tools.nodes import NodesRead
from memory.wording import message

# Autoscalers add and remove nodes all day, and those are not ready for a while.
_JOINING_SECONDS = 300
_LEAVING = ("ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption")
# The node problem detector's conditions are true when something is wrong, as the kubelet's are.
_BAD_IF_TRUE = (
    "Pressure",
    "Unavailable",
    "Problem",
    "Deadlock",
    "Readonly",
    "Frequent",
    "Unhealthy",
)
_OUTAGE = 6.0

_FORBIDDEN = message(
    "nodes.forbidden", en="nodes (the account may not list them)", zh="节点（账号无权列出）"
)
_NOT_READY = message(
    "nodes.not_ready",
    en="Node {node} is not ready (NotReady): {why}.",
    zh="节点 {node} 未就绪（NotReady）：{why}。",
)
_AILING = message(
    "nodes.condition",
    en="Node {node} reports {condition}: {why}.",
    zh="节点 {node} 报告 {condition}：{why}。",
)
_REPLACE = message(
    "nodes.fix.replace",
    en="Drain {node} so that its pods move, and then repair or replace it.",
    zh="排空 {node} 让 Pod 迁走，然后修复或替换该节点。",
)
_RELIEVE = {
    "DiskPressure": message(
        "nodes.fix.disk",
        en="Free disk space on {node} (unused images, logs, emptyDirs), or enlarge its disk.",
        zh="清理 {node} 的磁盘空间（无用镜像、日志、emptyDir），或扩容磁盘。",
    ),
    "MemoryPressure": message(
        "nodes.fix.memory",
        en="Find the pod on {node} that uses more memory than it requests, and limit or move it.",
        zh="找出 {node} 上内存用量超过请求值的 Pod，为其设置上限或迁走。",
    ),
    "PIDPressure": message(
        "nodes.fix.pids",
        en="Find the pod on {node} that leaks processes, restart it, and set podPidsLimit.",
        zh="找出 {node} 上泄漏进程的 Pod 并重启，再设置 podPidsLimit。",
    ),
}


@dataclass(frozen=True)
class ClusterNodes:
    cluster: Cluster

    async def read(self) -> NodesRead:
        nodes = await optional(self.cluster.lists.exactly("nodes", None))
        if nodes is None:
            return NodesRead(gaps=[_FORBIDDEN()])
        faults = {
            name_of(node): list(self._faults(node))
            for node in nodes
            if self._is_meant_to_work(node)
        }
        return NodesRead(
            count=len(nodes),
            zones={name_of(node): zone for node in nodes if (zone := labels_of(node).get(ZONE))},
            faults={name: found for name, found in faults.items() if found},
        )

    def _is_meant_to_work(self, node: Json) -> bool:
        is_joining = self.cluster.around.clock.now() - created(node) < _JOINING_SECONDS
        taints = dig(node, "spec", "taints") or []
        return not (is_joining or any(each["key"] in _LEAVING for each in taints))

    def _faults(self, node: Json) -> Iterator[Feature]:
        name, context = name_of(node), self.cluster.settings.context
        conditions = dig(node, "status", "conditions") or []
        for each in sorted(conditions, key=lambda each: each["type"] != "Ready"):
            kind, status = each["type"], each.get("status")
            why = self.cluster.clip(each.get("message") or each.get("reason", "")).rstrip(".")
            if kind == "Ready" and status != "True":
                reason = _NOT_READY(node=name, why=why)
            elif status == "True" and any(word in kind for word in _BAD_IF_TRUE):
                reason = _AILING(node=name, condition=self.cluster.clip(kind), why=why)
            else:
                continue
            drain = kubectl(context, None, "drain", name, "--ignore-daemonsets")
            fix = Fix(advice=_REPLACE(node=name), command=drain)
            if kind in _RELIEVE:
                describe = kubectl(context, None, "describe", "node", name)
                fix = Fix(advice=_RELIEVE[kind](node=name), command=describe)
            elif kind != "Ready" and not dig(node, "spec", "unschedulable"):
                # Kubernetes keeps new pods off the others by itself.
                fix = fix.model_copy(update={"tool": "cordon_node", "args": {"node": name}})
            since = seconds(each.get("lastTransitionTime")) or None
            yield Feature(name=kind, value=_OUTAGE, reason=reason, fix=fix, since=since)
