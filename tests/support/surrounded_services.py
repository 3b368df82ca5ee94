"""Three services on a stand-in API server, and the objects that may stand round them."""

import json
from contextlib import asynccontextmanager
from types import SimpleNamespace

from aiohttp import web

from agent.catalog import Catalog, Shared
from agent.environments import limited
from agent.sources.kubernetes.settings import KubernetesSettings
from agent.sources.kubernetes.source import Kubernetes
from agent.sources.kubernetes.surroundings.kinds import KINDS
from agent.sources.protocols import Subject
from agent.tools.edits import UsedObjects, list_edits
from memory.keys import ServiceKey
from tests.emulators.kubelet import stamp
from tests.emulators.loopback import serve
from tests.support.sources import a_service, around, worded
from tests.support.tool_calls import called

NOW, OLD = 1_800_000_000, 10**6
NAMES = """ConfigMap Service NetworkPolicy CiliumNetworkPolicy CiliumClusterwideNetworkPolicy
Ingress HTTPRoute IngressRoute Middleware VirtualService DestinationRule Sidecar AuthorizationPolicy
PeerAuthentication HorizontalPodAutoscaler ExternalSecret Certificate ServiceAccount RoleBinding
Role ResourceQuota ValidatingWebhookConfiguration Namespace"""
CLUSTER_WIDE = ("Namespace", "ValidatingWebhookConfiguration", "CiliumClusterwideNetworkPolicy")
# web, in namespace front, calls api, in shop, which calls db.
PLACES = {"web": "front", "api": "shop", "db": "shop"}
CALLS = {"web": ("api",), "api": ("db",), "db": ("backup.example.com",)}
FRONT = {"matchLabels": {"team": "front"}}
ABORT = {"abort": {"httpStatus": 503, "percentage": {"value": 30}}}


def plural(kind):
    return (
        kind.lower().replace("policy", "policie").replace("ingress", "ingresse", kind == "Ingress")
        + "s"
    )


def made(kind, name="it", age=60, edited=None, by="kubectl", where="shop", notes=None, **body):
    fields = {f"f:{key}": {} for key in body} or {"f:metadata": {"f:annotations": {}}}
    write = {"manager": by, "time": stamp(NOW - (edited or age)), "fieldsV1": fields}
    metadata = {
        "name": name,
        "uid": name,
        "creationTimestamp": stamp(NOW - (OLD if edited else age)),
    }
    metadata |= {"managedFields": [write], "annotations": notes or {}}
    metadata |= {} if kind in CLUSTER_WIDE else {"namespace": where}
    return {"kind": kind, "metadata": metadata, **body}


def applied(**body):
    return {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(body)}


def estate(unmeshed):
    for name, place in PLACES.items():
        uses = [{"configMapRef": {"name": f"{name}-env"}}, {"secretRef": {"name": f"{name}-keys"}}]
        own = {"name": name, "ports": [{"name": "main", "containerPort": 8080}], "envFrom": uses}
        pod = {"containers": [own], "serviceAccountName": name}
        pod["volumes"] = [{"name": "files", "configMap": {"name": f"{name}-files"}}]
        labels = {"app": name, "version": "v1"}
        spec = {"selector": {"matchLabels": labels}}
        spec["template"] = {"metadata": {"labels": labels}, "spec": pod}
        yield made("StatefulSet", name, OLD, where=place, spec=spec)
        ports = [{"port": 80, "targetPort": "main"}, {"name": "metrics", "port": 9100}]
        spec = {"selector": {"app": name}, "ports": ports}
        yield made("Service", name, OLD, where=place, spec=spec)
        proxy = [] if name in unmeshed else [{"name": "istio-proxy"}]
        running = made("Pod", f"{name}-0", OLD, where=place, spec={"containers": [own, *proxy]})
        running["metadata"]["ownerReferences"] = [
            {"kind": "StatefulSet", "name": name, "uid": name, "controller": True}
        ]
        yield running
    for name in ("front", "shop", "kube-system"):
        space = made("Namespace", name, OLD)
        space["metadata"]["labels"] = {
            "team": name,
            "istio-injection": "enabled" if not unmeshed else "no",
        }
        yield space


@asynccontextmanager
async def surrounded_services():
    state = SimpleNamespace(objects=[], paths=[], forbidden=(), finding=None)
    groups = {}
    for kind in NAMES.split():
        full = next((k for k in KINDS if k.partition(".")[0] == plural(kind)), "")
        entry = {"name": plural(kind), "kind": kind, "namespaced": kind not in CLUSTER_WIDE}
        groups.setdefault(f"{full.partition('.')[2]}/v1", []).append(entry | {"verbs": ["list"]})

    async def handle(request):
        if (path := request.path) == "/apis":
            served = [{"versions": [{"groupVersion": each}]} for each in groups if each != "/v1"]
            return web.json_response({"groups": served})
        if resources := groups.get(path.removeprefix("/apis/").removeprefix("/api")):
            return web.json_response({"resources": resources})
        state.paths.append(path)
        *_, before, last = path.split("/")
        if last in state.forbidden:
            return web.Response(status=403)
        if before == "configmaps":
            return web.json_response(
                next(o for o in state.objects if o["metadata"]["name"] == last)
            )
        items = [each for each in state.objects if plural(each["kind"]) == last]
        if "PartialObjectMetadata" in request.headers["Accept"]:
            items = [{"metadata": each["metadata"]} for each in items]
        return web.json_response({"items": items, "metadata": {}})

    runner, address = await serve([web.get("/{path:.*}", handle)])
    source = Kubernetes(KubernetesSettings(type="kubernetes", url=f"http://{address}"), around())

    async def edits(*objects, unmeshed=(), only=None):
        state.objects = [*estate(unmeshed), *objects]
        services = [
            a_service(
                ServiceKey(environment="production", name=name),
                depends_on=CALLS[name],
                workload=source.hosting(Subject(name), f"{PLACES[name]}/{name}").workload,
            )
            for name in only or PLACES
        ]
        shared = Shared({UsedObjects: {"cluster": source.shared_capabilities()[UsedObjects]}})
        catalog = Catalog("production", services, limited(shared) if only else shared)
        state.finding, state.text = await called(list_edits, catalog, NOW)
        found = {name: seen.edits for name, seen in state.finding.concerns.items()}
        advice = [edit.undo.advice for own in found.values() for edit in own]
        assert worded(*state.finding.facts, *advice, language="zh") and not state.finding.abnormal
        return found

    state.edits = edits
    yield state
    await source.close()
    await runner.cleanup()


def app(name):
    return {"matchLabels": {"app": name}}


def policy(on, name="it", age=60, **sides):
    spec = {"podSelector": app(on), "policyTypes": [side.title() for side in sides], **sides}
    return made("NetworkPolicy", name, age, spec=spec)


def cilium(on, **sides):
    return made("CiliumNetworkPolicy", spec={"endpointSelector": app(on), **sides})


def authorization(action, *rules, **more):
    spec = {"selector": app("api"), "action": action, "rules": rules}
    return made("AuthorizationPolicy", spec=spec, **more)


def source_is(**source):
    return {"from": [{"source": source}]}


def virtual(to=None, age=60, **rule):
    route = [{"destination": {"host": "api", **(to or {})}}]
    return made(
        "VirtualService", age=age, spec={"hosts": ["api"], "http": [{"route": route, **rule}]}
    )


def subset(version):
    spec = {"host": "api", "subsets": [{"name": "new", "labels": {"version": version}}]}
    return made("DestinationRule", "sets", OLD, spec=spec)


def ingress(to, **more):
    backend = {"service": {"name": to, "port": {"number": 80}}}
    return made("Ingress", spec={"defaultBackend": backend}, **more)
