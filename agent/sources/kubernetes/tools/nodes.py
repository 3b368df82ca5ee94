"""The tool that says which nodes are unwell, and in which zone each is."""

import asyncio
from typing import Protocol

from agent.analysis.digests import Observation
from agent.analysis.readings import Feature, ToolReading
from agent.catalog import Catalog
from agent.evidence import Finding
from agent.tools.describing import at_most
from agent.tools.registry import read_tool
from agent.tools.traits import SELDOM, Swept, ToolTraits
from memory.keys import Record
from memory.phrases import Phrase
from memory.wording import message

_MOST_TOLD = 6
_MOST_KEPT = 30

_WELL = message(
    "nodes.well",
    en="all {count} nodes are ready, and none is under pressure",
    zh="{count} 个节点全部就绪，且没有资源压力",
)


class NodesRead(Record):
    count: int = 0
    zones: dict[str, str] = {}
    # Of those that are unwell, gravest first.
    faults: dict[str, list[Feature]] = {}
    gaps: list[Phrase] = []


class Nodes(Protocol):
    async def read(self) -> NodesRead: ...


@read_tool(
    title={"en": "Nodes", "zh": "节点"},
    traits=ToolTraits(
        useful=lambda catalog: catalog.has(Nodes), priority=SELDOM, swept=Swept(order=25)
    ),
)
async def check_nodes(catalog: Catalog) -> Finding:
    """Kubernetes nodes that are not ready, or under pressure."""
    sources = catalog.shared.all(Nodes)
    reads = await asyncio.gather(*(each.read() for each in sources.values()))
    faults = [each for read in reads for each in read.faults.items()][:_MOST_KEPT]
    facts = at_most([features[0].reason for _, features in faults], _MOST_TOLD)
    count = sum(read.count for read in reads)
    return Finding(
        facts=facts or ([_WELL(count=count)] if count else []),
        gaps=[gap for read in reads for gap in read.gaps],
        abnormal=bool(faults),
        concerns={
            node: Observation(
                readings={"node_state": ToolReading(features=features, is_of_a_node=True)}
            )
            for node, features in faults
        },
        zones={node: zone for read in reads for node, zone in read.zones.items()},
        source=", ".join(sources),
    )
