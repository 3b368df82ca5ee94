"""Tells the labels of an alert's subject from those of the exporter that measured it.

Prometheus stamps a series with the names of whatever it scraped, be that a service or an exporter.
labels.yaml has the names that are known.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Literal

from pydantic import BeforeValidator

from agent.catalog import Catalog
from config.section import SettingsGroup
from config.tables import read_table

AlertLabels = Mapping[str, str]
_Pattern = Annotated[re.Pattern[str], BeforeValidator(lambda text: f"(?ix){text}")]

SERVICE_LABELS = ("service_name", "service", "app", "application", "app_kubernetes_io_name")
SCRAPED_NAMES = ("job", *SERVICE_LABELS, "pod", "kubernetes_pod_name")
_SCRAPED_DETAILS = ("instance", "container", "endpoint")
# The last is that of a ReplicaSet.
_POD_ENDINGS = (
    r"-(?=[a-z]*\d|[b-df-hj-np-tv-z]+-)[a-z0-9]{5,10}-[a-z0-9]{5}$",
    r"-(?:\d+|[a-z0-9]{5})$",
    r"-(?=[a-z]*\d)[a-z0-9]{6,10}$",
)


class SubjectKind(SettingsGroup):
    kind: str
    labels: list[str]
    alerts: _Pattern | None = None
    owner: Literal["name", "pod", "claim", "address"] | None = None
    is_workload: bool = False
    is_namespaced: bool = False
    is_host: bool = False


class LabelTable(SettingsGroup):
    host_exporters: _Pattern
    shared_exporters: _Pattern
    exporter_ending: _Pattern
    relays: _Pattern
    monitoring_namespaces: _Pattern
    pod_watchers: _Pattern
    scrape_alerts: _Pattern
    pod_alerts: _Pattern
    kinds: list[SubjectKind]
    details: _Pattern

    def names_no_subject(self, exporter: str) -> bool:
        return bool(self.host_exporters.search(exporter) or self.shared_exporters.search(exporter))


@cache
def label_table() -> LabelTable:
    return LabelTable.model_validate(read_table(__package__, "labels.yaml"))


def exporter_labels(title: str, labels: AlertLabels, catalog: Catalog) -> frozenset[str]:
    """Empty if what was scraped is what the alert is about."""
    table = label_table()
    scraped = {label: labels[label] for label in SCRAPED_NAMES if label in labels}
    if _is_relayed(labels):
        theirs = {*scraped, *_SCRAPED_DETAILS, "namespace", "kubernetes_namespace", "node"}
        if not {"job", "instance", "pod"} & labels.keys():
            # The rule has summed the scrape away, and may have named a service itself.
            theirs -= {x for x, name in scraped.items() if not _may_measure(name, catalog)}
        return frozenset(theirs & labels.keys())
    kinds = [kind for kind, _ in kinds_in(labels)]
    is_probe = "://" in labels.get("instance", "")
    names_a_thing = is_probe or any(not (k.is_host or k.is_workload) for k in kinds)
    # When a host's exporter does not answer, it is the host that is down.
    names_a_host = "instance" in labels and "exporter" not in title
    is_of_a_host = names_a_host and table.host_exporters.search(labels.get("job", ""))
    if table.scrape_alerts.search(title) and not (names_a_thing or is_of_a_host):
        return frozenset()
    names_another = names_a_thing or any(k.is_workload and k.kind != "pod" for k in kinds)
    # With no trace of a scrape, somebody chose the name.
    is_scraped = names_another or "job" in labels or "instance" in labels or "pod" in labels
    exporters = [
        name
        for name in scraped.values()
        if (is_scraped and is_exporter(name, catalog))
        or (names_another and _may_measure(name, catalog))
    ]
    if (job := labels.get("job", "").rpartition("/")[2]) and not exporters:
        # One that the table does not know gives itself away by speaking of something else.
        is_known = any(catalog.find(name) for name in (job, *scraped.values()))
        if any(kind.alerts and kind.alerts.search(title) for kind in kinds) or (
            not is_known and (is_probe or any(is_in_title(x, title) for x in leftovers_in(labels)))
        ):
            exporters = [job]
    aside = {label for label, name in scraped.items() if any(each in name for each in exporters)}
    watcher = table.pod_watchers.search(f"{labels.get('job')} {labels.get('service')}")
    if table.pod_alerts.search(title) or (watcher and watcher[0] not in labels.get("pod", "")):
        aside -= {"pod", "kubernetes_pod_name"}
    if aside and not is_probe and not any(map(table.host_exporters.search, exporters)):
        aside |= {"instance", "endpoint"}
    if "pod" in aside:
        aside.add("container")
        rest = {label: value for label, value in labels.items() if label not in aside}
        if not watcher and _is_own_namespace(exporters, rest, catalog):
            aside.add("namespace")
    return frozenset(aside & labels.keys())


def _is_own_namespace(exporters: list[str], rest: AlertLabels, catalog: Catalog) -> bool:
    """It comes with the exporter's pod, unless a series has replaced it with its own."""
    if any(kind.is_workload or kind.is_namespaced for kind, _ in kinds_in(rest)):
        return False
    namespace, named = rest.get("namespace"), [rest[x] for x in SERVICE_LABELS if x in rest]
    if any(catalog.find(f"{name}.{namespace}") for name in named):
        return False
    homes = {s.subject.namespace for s in map(catalog.find, exporters) if s and s.subject}
    # One that is named after its subject is found by the namespace that they share.
    is_needless = bool(named) or any(map(label_table().names_no_subject, exporters))
    return is_needless and homes <= {namespace}


def is_exporter(name: str, catalog: Catalog) -> bool:
    table = label_table()
    if table.names_no_subject(name):
        return True
    if name.endswith("metrics") and catalog.find(name):
        # A workload of that name, and not the Service through which another is scraped.
        return False
    return bool(table.exporter_ending.search(name)) and not _is_called(name, catalog)


def _may_measure(name: str, catalog: Catalog) -> bool:
    is_relay = label_table().relays.search(name) and not _is_called(name, catalog)
    return bool(is_relay) or is_exporter(name, catalog)


def _is_called(name: str, catalog: Catalog) -> bool:
    """Nothing calls an exporter, so a report-exporter that has callers is an ordinary service."""
    return any(catalog.callers(each) for each in (name, *workloads_of(name)))


def _is_relayed(labels: AlertLabels) -> bool:
    """Prometheus puts `exported_` before a series' own label if it clashes with the target's."""
    return any(
        # Capitals are those of an RPC service, which a program has among its own labels.
        (value := labels.get(f"exported_{label}", "")).islower() and value != labels.get(label)
        for label in (*SCRAPED_NAMES, "namespace", "node")
    )


def without_prefixes(labels: AlertLabels) -> dict[str, str]:
    ordered = sorted(labels.items(), key=lambda label: label[0].startswith("exported_"))
    return {label.removeprefix("exported_"): value for label, value in ordered}


def kinds_in(labels: AlertLabels) -> list[tuple[SubjectKind, str]]:
    return [(kind, labels[x]) for kind in label_table().kinds for x in kind.labels if x in labels]


def leftovers_in(labels: AlertLabels) -> list[str]:
    """The labels that could name a subject, beside those of a scrape."""
    usual, details = {*SCRAPED_NAMES, *_SCRAPED_DETAILS}, label_table().details
    return [x for x in labels if x not in usual and not details.search(x.removeprefix("exported_"))]


def is_in_title(label: str, title: str) -> bool:
    word = squashed(label).removesuffix("name")
    return len(word) > 2 and word in title


def squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def workloads_of(pod: str) -> list[str]:
    """What it may be a pod of, the likeliest first."""
    return [pod[: end.start()] for ending in _POD_ENDINGS if (end := re.search(ending, pod))]
