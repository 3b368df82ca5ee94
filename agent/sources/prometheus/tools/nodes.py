"""The tool that reads the node exporters of all Kubernetes nodes."""

from agent.analysis.digests import Observation
from agent.analysis.metrics.conditions import conditions_in
from agent.analysis.readings import ToolReading
from agent.catalog import Catalog
from agent.evidence import Finding
from agent.sources.common.together import together
from agent.sources.prometheus.nodes import NodeMetrics
from agent.tools.context import ToolContext
from agent.tools.describing import at_most
from agent.tools.registry import read_tool
from agent.tools.traits import Swept, ToolTraits
from memory.phrases import Refusal, say
from memory.wording import message

_MOST_FACTS = 6

_WELL = message(
    "nodes.metrics.well",
    en="No fault shows in the disk, memory, CPU, network or clock of any node ({count} read)",
    zh="各节点的磁盘、内存、CPU、网络和时钟均未见异常（共 {count} 个）",
)
_NONE = message(
    "nodes.metrics.none",
    en="No node exporter is of a Kubernetes node",
    zh="没有属于 Kubernetes 节点的 node exporter",
)
_UNREAD = message(
    "nodes.metrics.unread",
    en="The metrics of {count} more nodes, which stand out less",
    zh="另有 {count} 个异常程度较低的节点，未读取其指标",
)


def _has_nodes(catalog: Catalog) -> bool:
    subjects = (service.subject for service in catalog.services.values())
    return catalog.has(NodeMetrics) and any(each and each.kind for each in subjects)


@read_tool(
    title={"en": "Node metrics", "zh": "节点指标"},
    traits=ToolTraits(useful=_has_nodes, priority=45, swept=Swept(order=60, overview="also")),
)
async def query_node_metrics(context: ToolContext) -> Finding:
    """Kubernetes nodes with a fault of disk, memory, CPU, network or clock."""
    servers = context.catalog.shared.all(NodeMetrics)
    if not servers:
        raise Refusal(say("gap.unconfigured.promql"))
    readings = await together(server.read(context.window()) for server in servers.values())
    abnormal = {node: digest for each in readings for node, digest in each.abnormal.items()}
    facts = [each.says for node, digest in abnormal.items() for each in conditions_in(node, digest)]
    count, unread = sum(each.count for each in readings), sum(each.unread for each in readings)
    return Finding(
        facts=at_most(facts, _MOST_FACTS) or [_WELL(count=count) if count else _NONE()],
        gaps=[_UNREAD(count=unread)] if unread and abnormal else [],
        abnormal=bool(abnormal),
        is_empty=not count,
        concerns={
            node: Observation(metrics=digest, readings={"node": ToolReading(is_of_a_node=True)})
            for node, digest in abnormal.items()
        },
        source=", ".join(servers),
    )
