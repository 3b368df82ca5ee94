"""What an alert is about, by its labels."""

import re

from agent.analysis.digests import Alert
from agent.catalog import Catalog

# An alert from kube-state-metrics has that exporter as its service and job, so those come last.
_SERVICE_LABELS = (
    *("deployment", "statefulset", "daemonset", "workload", "destination_workload", "pod"),
    *("service_name", "service", "app", "application", "app_kubernetes_io_name", "job"),
)
_POD_ENDINGS = (r"-[a-z0-9]{6,10}-[a-z0-9]{5}$", r"-(?:\d+|[a-z0-9]{5})$")


def service_of(alert: Alert, catalog: Catalog) -> str | None:
    namespace = alert.labels.get("namespace")
    for label in _SERVICE_LABELS:
        value = alert.labels.get(label, "")
        spellings = [re.sub(end, "", value) for end in _POD_ENDINGS] if label == "pod" else [value]
        for name in filter(None, spellings):
            service = catalog.find(f"{name}.{namespace}") or catalog.find(name)
            home = service.subject.namespace if service and service.subject else None
            if service and (not home or not namespace or home == namespace):
                return service.name
    return None
