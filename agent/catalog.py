"""The services of one environment: what can be read of each, and who calls whom."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from agent.name_matching import NameMatcher
from agent.sources.protocols import Part, Signal, Subject
from config.services import ReplicaBounds
from memory.keys import Person, ServiceKey
from memory.phrases import Phrase, Refusal, names, say

CapabilityT = TypeVar("CapabilityT")

_MOST_NAMES_LISTED = 12
_MOST_BEHIND_A_HOST = 5


@dataclass(frozen=True)
class Service:
    key: ServiceKey
    aliases: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    # What can be read of it, by the reader's protocol: `Logs`, `Metrics`, `Runtime` and so on.
    capabilities: Mapping[type, Signal[Any]] = field(default_factory=dict)
    subject: Subject | None = None
    replicas: ReplicaBounds | None = None
    owners: tuple[Person, ...] = ()
    # What its workload says of who owns it, each as key=value.
    ownership: tuple[str, ...] = ()

    def get(self, capability: type[CapabilityT]) -> CapabilityT | None:
        signal = self.capabilities.get(capability)
        return signal.reader if signal else None

    @property
    def name(self) -> str:
        return self.key.name

    @property
    def runs_as(self) -> str:
        """Its workload's name, which a namesake in another namespace or cluster may share."""
        return (self.subject and self.subject.runs_as) or self.name

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.subject.parts if self.subject else ()

    @property
    def is_often_silent(self) -> bool:
        """A batch between its runs, and a part of the cluster while all is well."""
        return bool(self.subject and (self.subject.is_batch or self.subject.is_system))

    @property
    def every_name(self) -> list[str]:
        return [self.name, *self.aliases, self.runs_as]


@dataclass(frozen=True)
class Shared:
    """What an environment has beside its services."""

    # By protocol, and then by name: `Alerts` by their source's, and each `Tool` by its own.
    capabilities: Mapping[type, Mapping[str, Any]] = field(default_factory=dict)
    # What discovery could not see.
    gaps: tuple[Phrase, ...] = ()
    # Those of them that say a source has never listed its services.
    unlisted: tuple[Phrase, ...] = ()
    # The reader may see only the services in the catalog, and nothing about others.
    is_limited: bool = False
    # Deploys and the like can be reported by webhook.
    records_changes: bool = False
    # (caller, callee) pairs that are only guessed from settings. They say where to look.
    likely_calls: tuple[tuple[str, str], ...] = ()
    # In the replay of a recording that has state: each call's `Finding`, by the call as written.
    recorded: Mapping[str, Any] | None = None

    def all(self, capability: type[CapabilityT]) -> Mapping[str, CapabilityT]:
        return self.capabilities.get(capability, {})


class Catalog:
    def __init__(
        self, environment: str, services: Iterable[Service] = (), shared: Shared | None = None
    ) -> None:
        self.environment = environment
        self.shared = shared or Shared()
        self.services = {service.name: service for service in services}
        self._users: dict[Part, list[Service]] = {}
        for service in self.services.values():
            for part in service.parts:
                self._users.setdefault(part, []).append(service)
        self.names = NameMatcher(self.services.values(), _telling_parts(self._users))
        # (caller, callee). A callee need not be configured.
        calls = (
            (service.name, self.known_as(callee))
            for service in self.services.values()
            for callee in service.depends_on
        )
        self.calls = list(dict.fromkeys(calls))
        self._callees: dict[str, list[str]] = {}
        self._callers: dict[str, list[str]] = {}
        for caller, callee in self.calls:
            self._callees.setdefault(caller, []).append(callee)
            self._callers.setdefault(callee, []).append(caller)

    def find(self, name: str) -> Service | None:
        return self.names.find(name)

    def known_as(self, name: str) -> str:
        """The service's own name, or else the name as given."""
        return service.name if (service := self.find(name)) else name

    def owner_of(self, part: Part, namespace: str | None) -> Service | None:
        """None if several share it. With no namespace, any will do."""
        users = self._users.get(part, [])
        near = [
            s for s in users if not namespace or (s.subject and s.subject.namespace == namespace)
        ]
        return near[0] if len(near) == 1 else None

    def resolve(self, name: str) -> Service:
        if service := self.find(name):
            return service
        if nearest := self.names.nearest(name):
            raise Refusal(say("refusal.unknown_service.nearest", name=name, nearest=nearest))
        if not self.services:
            raise Refusal(self.why_empty)
        known = list(self.services)
        if len(known) > _MOST_NAMES_LISTED:
            known[_MOST_NAMES_LISTED:] = ["…"]
        raise Refusal(say("refusal.unknown_service", name=name, known=names(known)))

    @property
    def why_empty(self) -> Phrase:
        unset = say("refusal.no_services", environment=self.environment)
        return next(iter(self.shared.gaps), unset)

    def has(self, capability: type) -> bool:
        """Whether the environment, or any service in it, has it."""
        services = self.services.values()
        return bool(self.shared.all(capability)) or any(
            capability in s.capabilities for s in services
        )

    def callees(self, name: str) -> list[str]:
        return list(self._callees.get(name, ()))

    def callers(self, name: str) -> list[str]:
        return list(self._callers.get(name, ()))

    def around(self, focus: list[str]) -> list[Service]:
        """The focus, all that it depends on, and its callers, nearest first. No focus means all."""
        reached = list(focus or self.services)
        seen = set(reached)
        for name in reached:
            reached += [callee for callee in self.callees(name) if callee not in seen]
            seen.update(self.callees(name))
        reached += [caller for name in focus for caller in self.callers(name)]
        return [self.services[name] for name in dict.fromkeys(reached) if name in self.services]


def _telling_parts(users: Mapping[Part, list[Service]]) -> dict[str, list[str]]:
    """The services that each name leads to. One word, such as "config", leads to none."""
    found: dict[str, dict[str, None]] = {}
    for part, services in users.items():
        found.setdefault(part.name, {}).update(dict.fromkeys(each.name for each in services))
    hosts = {part.name for part in users if part.kind == "address"}
    return {
        name: list(services)
        for name, services in found.items()
        if not name.isalnum() and len(services) <= (_MOST_BEHIND_A_HOST if name in hosts else 1)
    }
