"""The tool that tells which of the objects that services use have changed, or cut their calls."""

import asyncio
from dataclasses import dataclass, field
from typing import Protocol

from agent.analysis.digests import Observation
from agent.analysis.runtime_state import Edit
from agent.catalog import Catalog
from agent.evidence import Finding
from agent.tools.context import ToolContext
from agent.tools.describing import at_most
from agent.tools.registry import read_tool
from agent.tools.traits import SELDOM, Swept, ToolTraits
from memory.phrases import Moment, Phrase, names
from memory.wording import message

_USUAL_SECONDS = 6 * 3600
_MOST_LISTED = 10
_MOST_NAMED = 3

_NONE = message(
    "edits.none",
    en="no object that a service uses was created or edited since {start}",
    zh="自 {start} 以来，服务所用的对象没有新建或修改",
)
_CREATED = message("edits.created", en="{thing} was created at {at}", zh="{thing} 创建于 {at}")
_EDITED = message("edits.edited", en="{thing} was edited at {at}", zh="{thing} 修改于 {at}")
_REFRESHED = message(
    "edits.refreshed",
    en="{thing} was refreshed at {at}, which may have changed nothing",
    zh="{thing} 刷新于 {at}，内容未必有变",
)
_BY = message("edits.by", en="{change} by {by}", zh="{change}，操作者 {by}")
_WITH = message("edits.with", en="{change} ({differences})", zh="{change}（{differences}）")
_FLAWED = message("edits.flawed", en="{change}, and {flaw}", zh="{change}，它{flaw}")
_FOR = message("edits.for", en="{services:list}: {change}", zh="{services:list}：{change}")


@dataclass
class EditsRead:
    # By service, newest first.
    edits: dict[str, list[Edit]] = field(default_factory=dict)
    gaps: list[Phrase] = field(default_factory=list)
    is_read: bool = False
    has_failed: bool = False


class UsedObjects(Protocol):
    async def edits(self, catalog: Catalog, start: float) -> EditsRead:
        """It says nothing of a service that is not in the catalog."""


@read_tool(
    title={"en": "Edited objects", "zh": "对象变更"},
    traits=ToolTraits(
        useful=lambda catalog: catalog.has(UsedObjects), priority=SELDOM, swept=Swept(order=31)
    ),
)
async def list_edits(context: ToolContext) -> Finding:
    """Lately edited ConfigMaps, routes and policies that services use, and the calls they cut."""
    catalog, sources = context.catalog, context.catalog.shared.all(UsedObjects)
    start = min(context.clock.now() - _USUAL_SECONDS, context.window().start)
    reads = await asyncio.gather(*(each.edits(catalog, start) for each in sources.values()))
    by_service = {name: edits for read in reads for name, edits in read.edits.items()}
    facts = at_most(_described(by_service), _MOST_LISTED)
    is_empty = not facts and any(read.is_read for read in reads)
    return Finding(
        facts=[_NONE(start=Moment(at=start))] if is_empty else facts,
        gaps=[gap for read in reads for gap in read.gaps],
        is_empty=is_empty,
        source_failed=any(read.has_failed for read in reads),
        concerns={name: Observation(edits=edits) for name, edits in by_service.items()},
        source=", ".join(sources),
    )


def describe_edit(edit: Edit) -> Phrase:
    verb = _REFRESHED if edit.is_routine else _CREATED if edit.is_new else _EDITED
    line = verb(thing=str(edit.thing), at=Moment(at=edit.at))
    line = _BY(change=line, by=edit.by) if edit.by else line
    line = _WITH(change=line, differences=edit.differences) if edit.differences else line
    return _FLAWED(change=line, flaw=edit.flaw) if edit.flaw else line


def _described(by_service: dict[str, list[Edit]]) -> list[Phrase]:
    """Each object once. Those with a flaw come first."""
    pairs = [(edit, name) for name, edits in by_service.items() for edit in edits]
    grouped: dict[str, tuple[Edit, list[str]]] = {}
    for edit, name in sorted(pairs, key=lambda p: (not p[0].flaw, p[0].is_routine, -p[0].at)):
        grouped.setdefault(str(edit.thing), (edit, []))[1].append(name)
    return [
        _FOR(services=at_most(names(users), _MOST_NAMED), change=describe_edit(edit))
        for edit, users in grouped.values()
    ]
