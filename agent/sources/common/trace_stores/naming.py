"""Gives the services and hosts that spans name the names that the catalog has for them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from agent.analysis.traces.span import Span
from agent.name_matching import fold
from agent.sources.common.pod_names import pod_pattern
from agent.sources.common.trace_stores.attributes import Origin, ParsedTrace
from agent.sources.protocols import Subject

_SUFFIX = re.compile(r"(?<=...)(service|svc|server)$")
_IN_CLUSTER = re.compile(r"(?:[^.]+\.)?([^.]+)\.([^.]+)\.svc(?:\..*)?")


class Directory:
    def __init__(
        self, subjects: Sequence[Subject] = (), instances: Mapping[Origin, str | None] | None = None
    ) -> None:
        """`instances` has the processes that have been seen, and where one of each ran."""
        self._exact: defaultdict[str, list[Subject]] = defaultdict(list)
        self._loose: defaultdict[str, list[Subject]] = defaultdict(list)
        for subject in subjects:
            spellings = {fold(name) for name in (*subject.names, *subject.aliases)}
            for spelling in spellings:
                self._exact[spelling].append(subject)
            for stem in set(map(_stem, spellings)):
                self._loose[stem].append(subject)
        self._found: dict[Origin, Subject | None] = {}
        # The workload that runs each, which may also run others.
        self.hosts = {
            origin: workload
            for origin, instance in (instances or {}).items()
            if (workload := self._workload(origin, instance))
        }
        guests: defaultdict[str, set[str]] = defaultdict(set)
        for origin, workload in self.hosts.items():
            guests[workload.name].add(origin.name)
        self._found |= {
            origin: workload
            for origin, workload in self.hosts.items()
            if len(guests[workload.name]) == 1 and not self._spelt(origin.name, origin.namespace)
        }

    def subject(self, origin: Origin) -> Subject | None:
        """By its name; else by its pod, if it has that to itself; else by a name much like it."""
        if origin not in self._found:
            alike = self._loose.get(_stem(fold(origin.name)), [])
            self._found[origin] = self._spelt(origin.name, origin.namespace) or _only(
                alike, origin.name, origin.namespace
            )
        return self._found[origin]

    def namesakes(self, name: str) -> list[Subject]:
        return self._exact.get(fold(name), [])

    def service(self, origin: Origin) -> str:
        if subject := self.subject(origin):
            return subject.name
        return self._stranger(origin.shown, origin.namespace)

    def peer(self, host: str, caller: Origin) -> str:
        """A bare name is looked for in the caller's namespace first, as DNS does."""
        if placed := _IN_CLUSTER.fullmatch(host):
            subject = self._spelt(placed[1], placed[2])
            return subject.name if subject else self._stranger(placed[1], placed[2])
        subject = self._spelt(host, caller.namespace) or self._spelt(host, None)
        return subject.name if subject else host

    def named(self, trace: ParsedTrace) -> list[Span]:
        spans = []
        for span, origin in zip(trace.spans, trace.origins, strict=True):
            service, peer = self.service(origin), span.peer and self.peer(span.peer, origin)
            spans.append(span._replace(service=service, peer=None if peer == service else peer))
        return spans

    def _spelt(self, name: str, namespace: str | None) -> Subject | None:
        if found := _only(self.namesakes(name), name, namespace):
            return found
        # Istio writes NAME.NAMESPACE, as DNS does, and others NAMESPACE/NAME.
        bare, _, place = name.rpartition(".") if "." in name else name.partition("/")[::-1]
        return _only([s for s in self.namesakes(bare) if s.namespace == place], bare, place)

    def _workload(self, origin: Origin, instance: str | None) -> Subject | None:
        if origin.workload:
            workloads = [each for each in self.namesakes(origin.workload) if each.kind]
            return _only(workloads, origin.workload, origin.namespace)
        pod = instance or ""
        owners = [
            subject
            for suffixes in (1, 2)
            for subject in self.namesakes(pod.rsplit("-", suffixes)[0])
            if (pattern := pod_pattern(subject)) and re.fullmatch(pattern, pod)
        ]
        return _only(owners, pod, origin.namespace)

    def _stranger(self, name: str, namespace: str | None) -> str:
        """A name that cannot be taken for its namesake's in another namespace."""
        return f"{name}.{namespace}" if namespace and self.namesakes(name) else name


def _only(subjects: Iterable[Subject], name: str, namespace: str | None) -> Subject | None:
    """None also if it could be either of two."""
    near = {s.name: s for s in subjects if not namespace or s.namespace in (namespace, None)}
    surest = [s for s in near.values() if fold(s.names[0]) == fold(name)] or list(near.values())
    return surest[0] if len(surest) == 1 else None


def _stem(folded: str) -> str:
    return _SUFFIX.sub("", folded.replace(" ", ""))
