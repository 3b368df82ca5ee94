"""What an alert is about: a service, or a thing such as a Job, a node or a volume."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from agent.alerts.labels import (
    SCRAPED_NAMES,
    SERVICE_LABELS,
    AlertLabels,
    SubjectKind,
    exporter_labels,
    is_exporter,
    is_in_title,
    kinds_in,
    label_table,
    leftovers_in,
    squashed,
    without_prefixes,
    workloads_of,
)
from agent.analysis.alert import Alert
from agent.analysis.things import Thing
from agent.catalog import Catalog, Service
from agent.sources.protocols import Part

# A longer value is prose, and names nothing.
_LONGEST_NAME = 500
# These name a service even when it is not one that is known.
_PLAIN_SERVICE_LABELS = ("service_name", "service", "app")
_NAMESPACE_LABELS = (
    *("destination_workload_namespace", "destination_service_namespace", "k8s_namespace_name"),
    *("secret_namespace", "namespace", "kubernetes_namespace"),
)
_HOST = re.compile(r"(?:[a-z][a-z0-9+]*://)?(?:[^/@]*@)?(\[[^\]]*\]|[^:/?]*)", re.IGNORECASE)
# Traefik's name for a backend: NAMESPACE-NAME-PORT@kubernetes, or NAME@docker.
_ROUTED = re.compile(r"([\w-]+?)(?:-(?:\d+|https?))?@\w+")
_WRITTEN_LABEL = re.compile(
    r"""(?a)(?<![\w/?&-])(\w+)[*`]* ?(?:=|:[*`]* )[ *`"']*([^\s,;*`"')}]+)"""
)


@dataclass(frozen=True)
class AlertSubject:
    # It need not be in the catalog.
    service: str | None = None
    thing: Thing | None = None
    # The labels that tell of the exporter, and not of the subject.
    exporter_labels: frozenset[str] = frozenset()


def subject_of(alert: Alert, catalog: Catalog) -> AlertSubject:
    given = {
        label: value for label, value in alert.labels.items() if 0 < len(value) <= _LONGEST_NAME
    }
    title = squashed(alert.name[:_LONGEST_NAME])
    aside = exporter_labels(title, given, catalog)
    labels = {label: value for label, value in given.items() if label not in aside}
    if aside:
        labels = without_prefixes(labels)
    exporters = [given[label] for label in SCRAPED_NAMES if label in aside]
    reading = _Reading(title, alert.summary, labels, given, exporters, catalog)
    return AlertSubject(*reading.subject(), aside)


def labels_in(text: str) -> dict[str, str]:
    """Those that a message writes out, as in `pod=web-0` or `pod: web-0`. The first counts."""
    return dict(reversed(_WRITTEN_LABEL.findall(text)))


def services_in(text: str, catalog: Catalog) -> list[str]:
    """Those that an alert's message names, without the exporter that measured it."""
    named = catalog.names.mentioned_in(text)
    table, words = label_table(), map(squashed, [*text.split("\n")[:1], *text.split()])
    others = [name for name in named if not is_exporter(name, catalog)]
    if any(table.scrape_alerts.search(word) for word in words):
        return [*others, *(name for name in named if name not in others)]
    return others


@lru_cache(maxsize=8)
def _by_host_name(catalog: Catalog) -> dict[str, list[Service]]:
    """By the Kubernetes Services in front of them."""
    found: dict[str, list[Service]] = {}
    for service in catalog.services.values():
        for name in service.subject.host_names if service.subject else ():
            found.setdefault(name, []).append(service)
    return found


def _host_of(address: str) -> str:
    found = _HOST.match(address)
    return (found and found[1]) or address


@dataclass(frozen=True)
class _Reading:
    title: str
    summary: str
    # Without the exporter's, and with them.
    labels: AlertLabels
    given: AlertLabels
    exporters: list[str]
    catalog: Catalog

    @property
    def _namespace(self) -> str | None:
        return next(filter(None, map(self.labels.get, _NAMESPACE_LABELS)), None)

    @property
    def _nearby(self) -> str:
        """An exporter runs beside what it measures, or else with the rest of the monitoring."""
        namespace = self._namespace or ""
        return "" if label_table().monitoring_namespaces.search(namespace) else namespace

    @property
    def _is_measured(self) -> bool:
        return self.labels != self.given

    def subject(self) -> tuple[str | None, Thing | None]:
        kinds = kinds_in(self.labels)
        workloads = [(kind, value) for kind, value in kinds if kind.is_workload]
        # A label that the alert's name speaks of comes before those that are merely there.
        others = sorted(
            ((kind, value) for kind, value in kinds if not kind.is_workload),
            key=lambda pair: not self._is_named(pair[0]),
        )
        parts = [
            self._thing(kind, value)
            for kind, value in others
            if self._is_named(kind) or (self._is_measured and not kind.is_host)
        ]
        part = self._probed() or next(iter(parts), None)
        if service := next(filter(None, self._known_services(workloads, others)), None):
            return service, part
        for _, value in workloads:
            if run := re.fullmatch(r"(.+-\d{8,})-\w{5}", value):
                return None, Thing(kind="Job", name=self._placed(run[1]))
        plain = [self.labels[x] for x in _PLAIN_SERVICE_LABELS if x in self.labels]
        names = [v for kind, v in workloads if kind.owner == "name"] + plain
        names += [[*workloads_of(v), v][0] for kind, v in workloads if kind.owner == "pod"]
        for name in names[:1]:
            if self.catalog.find(name):
                # It was passed over, so it is a namesake in another namespace.
                return None, part or Thing(kind="workload", name=self._placed(name))
            return name, part or (self._whole_namespace() if workloads else None)
        return None, part or self._some_thing(others)

    def _is_named(self, kind: SubjectKind) -> bool:
        return bool(kind.alerts and kind.alerts.search(self.title))

    def _known_services(
        self, workloads: list[tuple[SubjectKind, str]], others: list[tuple[SubjectKind, str]]
    ) -> Iterator[str | None]:
        """The surest first."""
        yield from (self._owner(kind, value) for kind, value in workloads)
        yield from (self._find(self.labels[x]) for x in SERVICE_LABELS if x in self.labels)
        owners = [self._owner(kind, value) for kind, value in others]
        if self._is_measured:
            yield from owners
        namespace, _, job = self.labels.get("job", "").rpartition("/")
        yield self._find(job, self._namespace or namespace)
        if workloads:
            return
        if self._probed() or ("instance" in self.labels and "blackbox" in str(self.exporters)):
            yield self._at(self.labels["instance"])
        if not any(x in self.labels for x in _PLAIN_SERVICE_LABELS):
            yield from owners
        if self._is_measured and not any(self._is_named(kind) for kind, _ in others):
            # A service may have its exporter's name for an alias.
            aliased = filter(None, (self._find(name, self._nearby) for name in self.exporters))
            yield from (name for name in aliased if not any(name in x for x in self.exporters))
            yield from (self._find(stem, self._nearby) for stem in self._stems())
            if self._stems() and not others:
                yield from (
                    self._find(self.labels[x], self._nearby) for x in leftovers_in(self.labels)
                )

    def _owner(self, kind: SubjectKind, value: str) -> str | None:
        if owner := self._having(kind.kind, value):
            return owner
        if kind.is_host:
            # An ingress controller's `host` is the one that was asked for.
            return self._having("address", value)
        if kind.owner == "address":
            return self._at(value)
        spellings = [value, value.removesuffix(".service")] if kind.owner else []
        if kind.owner == "pod":
            spellings = [*workloads_of(value), value]
        elif kind.owner == "claim" and (claim := re.fullmatch(r"(.+)-\d+", value)):
            # A StatefulSet's claims are called TEMPLATE-POD.
            spellings = [claim[1][dash.end() :] for dash in re.finditer("-", claim[1])]
        namespace = None if kind.is_workload or kind.is_namespaced else self._nearby
        return next(filter(None, (self._find(name, namespace) for name in spellings)), None)

    def _having(self, kind: str, name: str) -> str | None:
        namespace = None if kind == "address" else self._namespace
        owner = self.catalog.owner_of(Part(kind, name), namespace)
        return owner.name if owner else None

    def _at(self, address: str) -> str | None:
        host = _host_of(address)
        if behind := self._having("address", host):
            return behind
        if inside := re.fullmatch(r"([\w-]+)\.([\w-]+)\.svc(?:\..*)?", host):
            return self._find(inside[1], inside[2])
        name, _, namespace = host.partition(".")
        # NAME.NAMESPACE looks like any domain, so the service must be known to be there.
        placed = self.catalog.services.get(self._find(name, namespace) or "")
        if placed and placed.subject and placed.subject.namespace == namespace:
            return placed.name
        return self._find(host, "")

    def _find(self, name: str, namespace: str | None = None) -> str | None:
        """In the alert's namespace, unless another is given. An empty one is any."""
        namespace = self._namespace if namespace is None else namespace
        if routed := _ROUTED.fullmatch(name):
            dashes = re.finditer("-", name := routed[1])
            placed = (self._find(name[dash.end() :], name[: dash.start()]) for dash in dashes)
            return next(filter(None, placed), None) or self._find(name, "")
        named = self.catalog.find(f"{name}.{namespace}") or self.catalog.find(name)
        for service in [named] if named else _by_host_name(self.catalog).get(name, []):
            home = service.subject.namespace if service.subject else None
            if not home or not namespace or home == namespace:
                return service.name
        return None

    def _stems(self) -> list[str]:
        """What exporters that are named after their subject call it: orders-db-exporter."""
        table = label_table()
        if any(table.names_no_subject(name) for name in self.exporters):
            return []
        names = (name.rpartition("/")[2] for name in self.exporters)
        ends = ((name, table.exporter_ending.search(name)) for name in names)
        stems = [name[: end.start()] for name, end in ends if end and end.start()]
        # The usual charts call it RELEASE-prometheus-redis-exporter.
        releases = [stem.partition("-prometheus-")[0] for stem in stems if "-prometheus-" in stem]
        return [*(stem.replace("prometheus-", "") for stem in stems), *releases]

    def _probed(self) -> Thing | None:
        address = self.labels.get("instance", "")
        return Thing(kind="", name=address) if "://" in address else None

    def _some_thing(self, others: list[tuple[SubjectKind, str]]) -> Thing | None:
        """For an alert on no service."""
        labels, table = self.labels, label_table()
        is_of_a_host = not self._is_measured or any(
            map(table.host_exporters.search, self.exporters)
        )
        for kind, value in others:
            if is_of_a_host or not kind.is_host:
                return self._thing(kind, value)
        if "job" in labels and self._is_measured and not (is_of_a_host or self._stems()):
            return Thing(kind="job", name=labels["job"])
        if "instance" in labels:
            return Thing(kind="host", name=_host_of(labels["instance"]))
        leftovers = leftovers_in(labels)
        telling = [x for x in leftovers if is_in_title(x, self.title)]
        telling += [x for x in leftovers if labels[x] in self.summary or self._is_measured]
        if telling:
            return Thing(kind=telling[0], name=labels[telling[0]])
        if stems := self._stems():
            if "instance" in self.given and "pod" not in self.given:
                return Thing(kind="host", name=_host_of(self.given["instance"]))
            return Thing(kind="", name=self._placed(max(stems, key=len)))
        if "job" in labels:
            return Thing(kind="job", name=labels["job"])
        return self._whole_namespace()

    def _whole_namespace(self) -> Thing | None:
        return Thing(kind="namespace", name=self._namespace) if self._namespace else None

    def _thing(self, kind: SubjectKind, value: str) -> Thing:
        is_placed = kind.is_namespaced or (self._nearby and not kind.kind)
        name = self._placed(value) if is_placed else value
        return Thing(kind=kind.kind or self.labels.get("kind", ""), name=name)

    def _placed(self, name: str) -> str:
        return f"{self._namespace}/{name}" if self._namespace else name
