"""Lists each kind once, for all services: its metadata alone, unless more is needed."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field

from agent.sources.common.http import HttpError
from agent.sources.kubernetes.browsing.dating import last_write
from agent.sources.kubernetes.browsing.edits import why_unread
from agent.sources.kubernetes.browsing.fetching import Forbidden, Outside, fetch
from agent.sources.kubernetes.browsing.kinds import ApiResource, ApiResources
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.objects import Json
from agent.sources.kubernetes.surroundings.kinds import KINDS
from agent.tools.describing import at_most
from memory.phrases import Phrase, Refusal, names, say

_MOST_KINDS_NAMED = 4
# Half of the source's connections, so that other checks go on meanwhile.
_MOST_AT_ONCE = 4
_MOST_SECONDS = 20
_RBAC = "rbac.authorization.k8s.io"


@dataclass
class Listed:
    # By kind. Each has its `kind`, and `resource`, which is a key of `KINDS`.
    objects: dict[str, list[Json]] = field(default_factory=lambda: defaultdict(list))
    # The kinds of which there may be more than was read.
    incomplete: set[str] = field(default_factory=set)
    gaps: list[Phrase] = field(default_factory=list)
    has_failed: bool = False


async def list_objects(cluster: Cluster, resources: ApiResources, start: float) -> Listed:
    deadline = asyncio.get_running_loop().time() + _MOST_SECONDS
    served, silent = await resources.among(["namespaces", *KINDS])
    listed, turns = Listed(), asyncio.Semaphore(_MOST_AT_ONCE)
    unread: dict[str, tuple[Phrase, list[str]]] = {}
    edited: set[str] = set()

    def note(why: Phrase, kind: str) -> None:
        listed.incomplete.add(kind)
        unread.setdefault(why.key, (why, []))[1].append(kind)

    async def read(resource: ApiResource, is_whole: bool) -> None:
        try:
            async with asyncio.timeout_at(deadline), turns:
                found = await fetch(cluster, resource, "", only_metadata=not is_whole)
        except Outside:
            return
        except (Refusal, HttpError, TimeoutError) as error:
            listed.has_failed |= not isinstance(error, Forbidden)
            note(why_unread(error), resource.kind)
            return
        if found.gaps:
            note(say("kubernetes.surroundings.partly"), resource.kind)
        marks = {"kind": resource.kind, "resource": resource.full_name}
        others = [o for o in listed.objects[resource.kind] if o["resource"] != resource.full_name]
        listed.objects[resource.kind] = [*others, *(each | marks for each in found.items)]
        may_need_more = _whole(resource) == "if_edited" or resource.group == _RBAC
        if (
            may_need_more
            and not is_whole
            and await asyncio.to_thread(_any_since, found.items, start)
        ):
            edited.add(resource.group if resource.group == _RBAC else resource.full_name)

    await asyncio.gather(*(read(each, _whole(each) == "always") for each in served))
    # Only its bindings say whose a role is.
    again = [r for r in served if _whole(r) == "if_edited" and {r.full_name, r.group} & edited]
    await asyncio.gather(*(read(each, is_whole=True) for each in again))
    for version in silent:
        note(say("kubernetes.edits.silent"), version)
    for why, kinds in unread.values():
        what = at_most(names(sorted(set(kinds))), _MOST_KINDS_NAMED)
        source = cluster.around.name
        listed.gaps.append(say("kubernetes.edits.unchecked", source=source, what=what, why=why))
    return listed


def _whole(resource: ApiResource) -> str:
    return kind.whole if (kind := KINDS.get(resource.full_name)) else "never"


def _any_since(items: list[Json], start: float) -> bool:
    return any(last_write(each).at >= start for each in items)
