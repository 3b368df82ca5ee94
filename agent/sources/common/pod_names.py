"""Tells a workload's pods by their names, for a store of logs or traces."""

import re

from agent.sources.protocols import Subject

# A pod's suffixes never hold i, o, u or y, so "web-worker-x7k2p" is no pod of "web".
_SUFFIX = "[0-9a-hj-np-tv-xz]"
_POD_SUFFIXES = {
    "Deployment": f"-{_SUFFIX}{{5,10}}-[a-z0-9]{{5}}",
    "Rollout": f"-{_SUFFIX}{{5,10}}-[a-z0-9]{{5}}",
    "CronJob": f"-[0-9]+-{_SUFFIX}{{5}}",
    "Job": f"(-[0-9]+)?-{_SUFFIX}{{5}}",
    "StatefulSet": "-[0-9]+",
    "DaemonSet": f"-{_SUFFIX}{{5}}",
}


def pod_pattern(subject: Subject) -> str | None:
    """Matches the whole name of a workload's pod, in Lucene's syntax and in RE2's."""
    name = subject.runs_as or subject.name
    if subject.pod_name_pattern:
        return subject.pod_name_pattern
    if subject.kind not in _POD_SUFFIXES or not re.fullmatch(r"[a-z0-9.-]+", name):
        return None
    return name.replace(".", "[.]") + _POD_SUFFIXES[subject.kind]
