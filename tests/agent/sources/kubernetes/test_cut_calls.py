"""Which calls a policy or a route cuts, and why."""

import pytest

from tests.support.sources import worded
from tests.support.surrounded_services import (
    ABORT,
    FRONT,
    OLD,
    app,
    authorization,
    cilium,
    ingress,
    made,
    policy,
    source_is,
    subset,
    surrounded_services,
    virtual,
)


@pytest.fixture
async def cluster():
    async with surrounded_services() as started:
        yield started


TO_DNS = {"to": [{"namespaceSelector": {}}], "ports": [{"port": 53, "protocol": "UDP"}]}
TO_DB = {"to": [{"podSelector": app("db")}]}
INTERNET = {"to": [{"ipBlock": {"cidr": "0.0.0.0/0", "except": ["10.0.0.0/8"]}}]}
IN_FRONT = {"matchLabels": {"k8s:io.kubernetes.pod.namespace": "front"}}
STRICT = made("PeerAuthentication", spec={"selector": app("api"), "mtls": {"mode": "STRICT"}})
WEB = "example.org/ns/front/sa/web"

# The objects, the calls that they cut, and why.
FLAWS = [
    ([policy("db", ingress=[])], "api>db", "does not admit api"),
    ([policy("db", age=OLD, ingress=[])], "api>db", "does not admit api"),
    ([policy("db", ingress=[{"from": [{"podSelector": app("api")}]}])], "", ""),
    (
        [
            policy(
                "db",
                ingress=[{"ports": [{"port": 9100}]}, {"from": [{"podSelector": app("api-v1")}]}],
            )
        ],
        "api>db",
        "admits only app=api-v1, a label that the pods of api lack",
    ),
    ([policy("db", ingress=[{"ports": [{"port": 80}]}])], "api>db", "not admit api on port 8080"),
    ([policy("db", ingress=[{"ports": [{"port": 8080, "protocol": "UDP"}]}])], "api>db", "on port"),
    ([policy("db", ingress=[{"ports": [{"port": "main"}]}])], "", ""),
    ([policy("db", ingress=[{"ports": [{"port": 8000, "endPort": 9000}]}])], "", ""),
    ([policy("db", ingress=[]), policy("db", "open", OLD, ingress=[{}])], "", ""),
    (
        [policy("api", ingress=[{"from": [{"podSelector": app("web")}]}])],
        "web>api",
        "namespace front",
    ),
    ([policy("api", ingress=[{"from": [{"namespaceSelector": FRONT}]}])], "", ""),
    ([policy("api", ingress=[{"from": [{"ipBlock": {"cidr": "10.0.0.0/8"}}]}])], "", ""),
    ([policy("api", egress=[TO_DB])], "api>dns", "allows no egress to DNS"),
    ([policy("api", egress=[TO_DB, TO_DNS])], "", ""),
    ([policy("api", egress=[INTERNET, TO_DNS])], "api>db", "allows no egress to db"),
    ([policy("db", age=OLD, egress=[TO_DNS])], "", ""),
    ([policy("db", egress=[TO_DNS, TO_DB])], "db>backup.example.com", "outside the cluster"),
    ([policy("db", egress=[TO_DNS, INTERNET])], "", ""),
    (
        [cilium("db", egress=[{"toEntities": ["cluster"]}, {"toFQDNs": [{"matchPattern": "*"}]}])],
        "",
        "",
    ),
    ([cilium("api", ingress=[{}])], "web>api", "does not admit web"),
    ([cilium("api", ingress=[{"fromEndpoints": [{}]}])], "web>api", "namespace front"),
    ([cilium("api", ingress=[{"fromEndpoints": [IN_FRONT]}])], "", ""),
    ([cilium("api", ingress=[{}], enableDefaultDeny={"ingress": False})], "", ""),
    (
        [cilium("api", ingressDeny=[{"fromEndpoints": [IN_FRONT]}])],
        "web>api",
        "denies calls from web",
    ),
    ([policy("db", ingress=[]), cilium("db", ingress=[{"fromEntities": ["cluster"]}])], "", ""),
    ([authorization("ALLOW", source_is(principals=[WEB]))], "", ""),
    ([authorization("ALLOW", source_is(principals=["*/sa/web"]))], "", ""),
    ([authorization("ALLOW", source_is(requestPrincipals=["*"]))], "", ""),
    ([authorization("ALLOW", source_is(principals=[WEB + "x"]))], "web>api", "ns/front/sa/web"),
    ([authorization("ALLOW")], "web>api", "does not allow"),
    ([authorization("ALLOW", notes={"istio.io/dry-run": "true"})], "", ""),
    (
        [authorization("DENY", source_is(notNamespaces=["shop"]))],
        "web>api",
        "denies calls from web",
    ),
    ([authorization("DENY", {"to": [{"operation": {"paths": ["/admin"]}}]})], "", ""),
    ([STRICT], "", ""),
    (
        [
            STRICT,
            made(
                "DestinationRule",
                "plain",
                spec={"host": "api", "trafficPolicy": {"tls": {"mode": "DISABLE"}}},
            ),
        ],
        "web>api",
        "turns TLS off",
    ),
    (
        [STRICT, made("Sidecar", "own", where="front", spec={"egress": [{"hosts": ["./*"]}]})],
        "web>api",
        "leaves api out",
    ),
    ([virtual({"subset": "new"}), subset("v1")], "", ""),
    ([virtual({"subset": "new"}, OLD), subset("v2")], "web>api", "version=v2 no pod has"),
    ([virtual({"subset": "new"})], "web>api", "no DestinationRule defines"),
    ([virtual({"port": {"number": 8080}})], "web>api", "port 8080 of Service api"),
    ([virtual(fault=ABORT)], "", "aborts 30% of requests with 503"),
    ([virtual(fault=ABORT, match=[{"headers": {"x-test": {"exact": "1"}}}])], "", ""),
    ([virtual(timeout="0.01s")], "", "times requests out after 0.01s"),
    ([virtual(timeout="1m10ms")], "", ""),
    ([ingress("api-v2")], "", "Service api-v2, which does not exist"),
    (
        [
            made(
                "HTTPRoute",
                where="front",
                spec={
                    "rules": [{"backendRefs": [{"name": "api", "namespace": "shop", "port": 81}]}]
                },
            )
        ],
        "",
        "port 81 of Service api",
    ),
]


async def test_which_calls_are_cut_and_why(cluster):
    for objects, cuts, why in FLAWS:
        edits = [edit for own in (await cluster.edits(*objects)).values() for edit in own]
        assert {">".join(cut) for edit in edits for cut in edit.cuts} == set(cuts.split()), objects
        flaws = {worded(edit.flaw) for edit in edits if edit.flaw}
        assert len(flaws) == bool(why) and why in "".join(flaws), (objects, flaws)


async def test_only_the_pods_say_who_has_a_sidecar(cluster):
    (edit,) = (await cluster.edits(STRICT, unmeshed=["web"]))["web"]
    assert edit.cuts == [("web", "api")] and "web has no sidecar" in worded(edit.flaw)
    assert list(await cluster.edits(STRICT, unmeshed=["db"])) == ["api"]
    assert list(await cluster.edits(STRICT, unmeshed=["web", "api"])) == ["api"]
