"""Gets and lists objects of any kind, within the source's namespaces."""

import asyncio
import re
from dataclasses import dataclass, field

from agent.sources.common.http import HttpError
from agent.sources.kubernetes.api import TooMany
from agent.sources.kubernetes.browsing.kinds import EVENTS, ApiResource
from agent.sources.kubernetes.cluster import Cluster
from agent.sources.kubernetes.objects import Json, dig, name_of
from memory.phrases import Phrase, Refusal, names, say

# Neither can leave its segment of a path, or its term of a selector.
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:@-]{0,252}")
_NAMESPACE = re.compile(r"[a-z0-9][a-z0-9-]{0,62}")
_EVERY_NAMESPACE = ("all", "*", "-a", "--all-namespaces")
# Of the kinds that lie in no namespace, those that a source with `namespaces` may read. The
# path, where there is one, leads to the namespace that an object belongs to all the same.
_COMMON_GROUND = {
    "nodes": (),
    "nodes.metrics.k8s.io": (),
    "storageclasses.storage.k8s.io": (),
    "ingressclasses.networking.k8s.io": (),
    "priorityclasses.scheduling.k8s.io": (),
    "customresourcedefinitions.apiextensions.k8s.io": (),
    "namespaces": ("metadata", "name"),
    "persistentvolumes": ("spec", "claimRef", "namespace"),
}


class Forbidden(Refusal):
    """The account may not list the kind."""


class Outside(Refusal):
    """It lies outside the source's `namespaces`."""


@dataclass
class Fetched:
    items: list[Json] = field(default_factory=list)
    # Where it looked. Empty for the whole cluster.
    namespaces: list[str] = field(default_factory=list)
    gaps: list[Phrase] = field(default_factory=list)
    # A list went past its bound.
    is_cut: bool = False


def checked_place(resource: ApiResource, name: str, namespace: str) -> tuple[str, str]:
    """The name and the namespace. A name may be NAMESPACE/NAME, as lists give it, or KIND/NAME."""
    name, namespace = name.strip(), namespace.strip().lower()
    if namespace in _EVERY_NAMESPACE or not resource.is_namespaced:
        namespace = ""
    before, slash, after = name.partition("/")
    if slash and after and resource.is_called(before.lower()):
        name = after
    elif slash and after and before and resource.is_namespaced and namespace in ("", before):
        name, namespace = after, before
    if name and not _NAME.fullmatch(name):
        raise Refusal(say("kubernetes.read.bad_name"))
    if namespace and not _NAMESPACE.fullmatch(namespace):
        raise Refusal(say("kubernetes.read.bad_namespace"))
    return name, namespace


async def fetch(
    cluster: Cluster,
    resource: ApiResource,
    namespace: str,
    labels: str = "",
    fields: str = "",
    *,
    only_metadata: bool = False,
) -> Fetched:
    """With no namespace, wherever the source and its account may look. Raises `Refusal`."""
    found = Fetched(namespaces=_places(cluster, resource, namespace))
    selectors = {"labelSelector": labels, "fieldSelector": fields}
    query = {key: value for key, value in selectors.items() if value}

    async def read(place: str) -> Phrase | None:
        """Gives the permission that is missing, if one is."""
        try:
            items = await cluster.api.items(
                resource.path(place), query, only_metadata=only_metadata
            )
        except TooMany as error:
            if not (items := error.items):
                raise Refusal(say("kubernetes.read.too_large")) from None
            found.is_cut = True
            found.gaps.append(say("kubernetes.read.too_many", count=len(items)))
        except HttpError as error:
            if error.status == 400:
                raise Refusal(say("kubernetes.read.bad_request", reason=error.body)) from None
            if error.status != 403:
                raise
            return forbidden("list", resource.full_name, place)
        found.items += [item for item in items if _is_within(cluster, resource, item)]
        return None

    denials = await asyncio.gather(*map(read, found.namespaces or [""]))
    if denials[0] and resource.is_namespaced and not found.namespaces:
        found.namespaces = [(await cluster.api.access()).namespace]
        denials.append(await read(found.namespaces[0]))
    if denials[0] and all(denials):
        raise Forbidden(denials[0])
    found.gaps += filter(None, denials)
    if _COMMON_GROUND.get(resource.full_name):
        found.namespaces = list(cluster.settings.namespaces)
    return found


async def fetch_named(
    cluster: Cluster, resource: ApiResource, namespace: str, name: str, labels: str = ""
) -> Fetched:
    """Those with this name, or else those whose name begins with it."""
    places = _places(cluster, resource, namespace)
    if not labels and (len(places) == 1 or not resource.is_namespaced):
        try:
            item = await cluster.api.get(resource.path("".join(places), name))
        except HttpError as error:
            # An account may be allowed to list what it may not get.
            if error.status not in (403, 404):
                raise
        else:
            if _is_within(cluster, resource, item):
                return Fetched([item], places)
    found = await fetch(cluster, resource, namespace, labels, f"metadata.name={name}")
    if not found.items:
        found = await fetch(cluster, resource, namespace, labels)
    begun = [item for item in found.items if name_of(item).lower().startswith(name.lower())]
    found.items = [item for item in begun if name_of(item) == name] or begun
    return found


async def fetch_events(cluster: Cluster, resource: ApiResource, item: Json) -> Fetched:
    """By name, so that those of an earlier pod of that name are among them."""
    if not _NAME.fullmatch(name_of(item)):
        return Fetched()
    fields = f"involvedObject.kind={resource.kind},involvedObject.name={name_of(item)}"
    # The events of what lies in no namespace are kept in the default one.
    namespace = item["metadata"].get("namespace") or "default"
    try:
        return await fetch(cluster, EVENTS, namespace, fields=fields)
    except Refusal as refusal:
        return Fetched(gaps=[say("kubernetes.read.no_events", reason=refusal.reason)])
    except HttpError as error:
        return Fetched(gaps=[say("kubernetes.read.no_events", reason=str(error))])


def forbidden(verb: str, resource: str, namespace: str) -> Phrase:
    return say(
        "kubernetes.read.forbidden",
        right=f"{verb} {resource}",
        where=where([namespace] if namespace else []),
    )


def where(namespaces: list[str]) -> Phrase:
    if not namespaces:
        return say("kubernetes.read.in_cluster")
    return say("kubernetes.read.in_namespaces", namespaces=names(namespaces))


def _places(cluster: Cluster, resource: ApiResource, namespace: str) -> list[str]:
    allowed = list(dict.fromkeys(cluster.settings.namespaces))
    if resource.is_namespaced:
        is_allowed, places = namespace in ("", *allowed), [namespace] if namespace else allowed
    else:
        is_allowed, places = resource.full_name in _COMMON_GROUND, []
    if allowed and not is_allowed:
        asked = namespace or resource.full_name
        raise Outside(say("kubernetes.read.outside", asked=asked, namespaces=names(allowed)))
    return places


def _is_within(cluster: Cluster, resource: ApiResource, item: Json) -> bool:
    allowed, path = cluster.settings.namespaces, _COMMON_GROUND.get(resource.full_name)
    return not allowed or not path or dig(item, *path) in (None, *allowed)
