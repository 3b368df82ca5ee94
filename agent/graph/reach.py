"""Which further services the evidence so far gives a reason to read."""

import re
from collections.abc import Iterator

from agent.analysis.alert import Alert
from agent.analysis.digests import LogPattern
from agent.analysis.logs.error_kinds import tells_of
from agent.analysis.logs.failures import failure_in
from agent.analysis.ranking.dependencies import is_server
from agent.analysis.ranking.runtime import LONG_STANDING
from agent.analysis.ranking.suspects import Suspect
from agent.catalog import Catalog, Service
from agent.reasoners.base import Briefing
from agent.sources.protocols import Role

_MOST_SUSPECTS = 3
# For each reason that is only a guess.
_MOST_GUESSES = 5
# An alert waits some minutes before it fires, so it may be this much earlier or later.
_ABOUT_THE_SAME_SECONDS = 900
_OF_THE_EDGE = re.compile(
    r"(?ai)ingress|gateway|httproute|load.?balancer|(?<![\w.-])(404|50[234])(?![0-9-])|https?://"
    r"|网关|域名|入口|负载均衡"
)
_DOMAIN = re.compile(r"(?ai)(?<![\w.-])(?:[a-z0-9-]+\.)+(?!svc|local)[a-z]{2,}(?![\w-]|\.\w)")
_EDGE = re.compile(
    r"ingress|traefik|contour|emissary|ambassador|apisix|higress|\bkong\b|^(api-)?gateway$|^router-"
)
# They come with a controller, and no request passes them.
_BESIDE_THE_EDGE = re.compile(r"admission|webhook|backend|operator|egress|exporter|dashboard")


def likeliest(briefing: Briefing) -> list[str]:
    """Of too many to read: those asked about or flagged by an overview, and their neighbours."""
    catalog, alerts = briefing.catalog, _alerts(briefing)
    flagged = [
        *(name for name in alerts if any(alert.is_severe for alert in alerts[name])),
        *(name for item in briefing.evidence for name in item.finding.worth_a_look),
        *alerts,
    ]
    # A large estate always has much that is broken, and that people have long lived with.
    began, long_ago = _beginnings(briefing), briefing.now.timestamp() - LONG_STANDING
    old = {name for name in began if max(began[name]) < long_ago}
    asked = briefing.guidance.focus or catalog.names.guess(briefing.request.question)
    fresh = list(dict.fromkeys([*asked, *(name for name in flagged if name not in old)]))
    callees = [callee for name in fresh for callee in catalog.callees(name)]
    callers = [caller for name in fresh for caller in catalog.callers(name)]
    return list(dict.fromkeys([*fresh, *callees, *flagged, *callers]))


def in_front(briefing: Briefing) -> list[str]:
    """The ingress controllers, if the question or an alert tells of the way in."""
    catalog, focus, alerts = briefing.catalog, briefing.guidance.scope, _alerts(briefing)
    said = [briefing.request.question]
    for alert in (alert for name in focus for alert in alerts.get(name, [])):
        said += [alert.name, alert.summary, *alert.labels]
    # A service's own name may be NAME.NAMESPACE.
    hosts = [host for text in said for host in _DOMAIN.findall(text) if not catalog.find(host)]
    if not (hosts or any(map(_OF_THE_EDGE.search, said))):
        return []
    edges = [name for name, each in catalog.services.items() if _is_an_edge(each)]
    known = [edge for edge in edges if set(focus) & set(catalog.callees(edge))]
    return (known or edges)[:_MOST_GUESSES]


def led_to(briefing: Briefing) -> list[str]:
    """Those that the suspects' errors name or imply, and whoever else uses a suspect."""
    catalog, suspects = briefing.catalog, briefing.ranking.suspects[:_MOST_SUSPECTS]
    errors = [pattern for suspect in suspects for pattern in suspect.patterns]
    found = catalog.names.mentioned_in(" ".join(pattern.example for pattern in errors))
    if any(map(_is_about_dns, errors)):
        found += with_role(catalog, "dns")[:_MOST_GUESSES]
    found += [each.service for each in suspects if each.origin]
    found += [caller for lead in suspects[:1] for caller in catalog.callers(lead.service)]
    for node in (briefing.observations.get(each.service) for each in suspects if each.thing):
        heaviest = node.metrics.worst_parts.values() if node and node.metrics else ()
        found += catalog.names.mentioned_in(" ".join(heaviest))
    for store in (each.service for each in suspects if is_server(each.service)):
        # A database names its client in the line about a lock or a slow query, which is no error.
        lines = " ".join(pattern.example for pattern in _new_lines(store, briefing))
        found += [*catalog.names.mentioned_in(lines), *catalog.callers(store)]
        found += [user for user, used in catalog.shared.likely_calls if used == store]
    return found


def broken_beneath(briefing: Briefing) -> list[str]:
    """The cluster's own services that have lately come to lack a ready instance."""
    began, long_ago = _beginnings(briefing), briefing.now.timestamp() - LONG_STANDING
    own = set(with_role(briefing.catalog))
    return [
        name
        for item in briefing.evidence
        for name in item.finding.worth_a_look
        if name in own and (name not in began or max(began[name]) >= long_ago)
    ][:_MOST_GUESSES]


def coinciding(briefing: Briefing) -> list[str]:
    """Those whose alert, or lack of an instance, began with the trouble. The nearest first."""
    began, guidance = _beginnings(briefing), briefing.guidance
    onsets = [suspect.onset for suspect in briefing.ranking.suspects[:_MOST_SUSPECTS]]
    onsets += [guidance.since, *(at for name in guidance.focus for at in began.get(name, []))]
    known = [onset for onset in onsets if onset]
    read = {item.service for item in briefing.evidence}
    apart = {
        name: min(abs(at - onset) for at in times for onset in known)
        for name, times in began.items()
        if known and name not in read
    }
    near = [name for name in apart if apart[name] <= _ABOUT_THE_SAME_SECONDS]
    return sorted(near, key=apart.__getitem__)[:_MOST_GUESSES]


def is_explained(briefing: Briefing) -> bool:
    """Whether a cause has been found, as against a place where the trouble merely shows."""
    if briefing.ranking.status != "diagnosed":
        return False
    lead = briefing.ranking.suspects[0]
    return lead.service in briefing.catalog.services and not _may_be_a_victim(lead)


def with_role(catalog: Catalog, role: Role | None = None) -> list[str]:
    """By default, with any."""
    return [
        name
        for name, service in catalog.services.items()
        if service.subject and service.subject.role and role in (None, service.subject.role)
    ]


def _may_be_a_victim(lead: Suspect) -> bool:
    if lead.cause == "errors":
        return all(tells_of(each, "call_failed", "bad_status") for each in lead.patterns[:1])
    return lead.cause in ("latency", "blamed", "drained", "unclear")


def _is_an_edge(service: Service) -> bool:
    subject, name = service.subject, service.runs_as
    if (subject and subject.is_batch) or _BESIDE_THE_EDGE.search(name):
        return False
    # Gateway API's proxies are named after the Gateway, and known by this label.
    labels = subject.pod_labels if subject else {}
    return bool(_EDGE.search(name)) or any(key.endswith("gateway-name") for key in labels)


def _new_lines(name: str, briefing: Briefing) -> Iterator[LogPattern]:
    if (seen := briefing.observations.get(name)) and seen.logs:
        yield from (each for each in seen.logs.patterns if each.trend in ("new", "surging"))


def _alerts(briefing: Briefing) -> dict[str, list[Alert]]:
    return {
        name: firing
        for name, seen in briefing.observations.items()
        if (firing := [alert for alert in seen.alerts or [] if not alert.is_passed_over])
    }


def _beginnings(briefing: Briefing) -> dict[str, list[float]]:
    began = {name: [alert.since for alert in own] for name, own in _alerts(briefing).items()}
    for item in briefing.evidence:
        for name, at in item.finding.began.items():
            began.setdefault(name, []).append(at)
    return began


def _is_about_dns(error: LogPattern) -> bool:
    told = failure_in(error)
    return (told is not None and told.failure.lies_with == "dns") or tells_of(error, "lookup")
