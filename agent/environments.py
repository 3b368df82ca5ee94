"""Every environment's catalog, and what a channel may see of them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from agent.catalog import Catalog, Service, Shared
from agent.sources.protocols import Alerts
from agent.tools.edits import UsedObjects
from agent.tools.overview import RequestSurvey, Survey
from agent.tools.tool import Tool
from memory.phrases import say


class Environments:
    def __init__(
        self, default: str, services: Iterable[Service], shared: Mapping[str, Shared] | None = None
    ) -> None:
        self.default = default
        self.catalogs: Mapping[str, Catalog] = {}
        self.update(services, shared or {})

    def update(self, services: Iterable[Service], shared: Mapping[str, Shared]) -> None:
        """A run keeps the catalog that it started with."""
        grouped: dict[str, list[Service]] = {name: [] for name in (self.default, *shared)}
        for service in services:
            grouped.setdefault(service.key.environment, []).append(service)
        self.catalogs = {
            name: Catalog(name, members, shared.get(name)) for name, members in grouped.items()
        }

    def __getitem__(self, name: str) -> Catalog:
        """Empty for one that is no longer configured, which a stored card may still name."""
        return self.catalogs.get(name) or Catalog(name)

    def without(self, hidden: Collection[str]) -> "Environments":
        """As a channel sees them that these environments' data may not reach."""
        if not hidden:
            return self
        shown = [catalog for name, catalog in self.catalogs.items() if name not in hidden]
        shared = {catalog.environment: catalog.shared for catalog in shown}
        for name in hidden:
            shared[name] = Shared(gaps=(say("policy.closed_channel", environment=name),))
        services = (service for catalog in shown for service in catalog.services.values())
        return Environments(self.default, services, shared)

    def only(self, names: Collection[str] | None) -> "Environments":
        """As a channel that is limited to these services sees them."""
        if names is None:
            return self
        services = [
            service
            for catalog in self.catalogs.values()
            for service in catalog.services.values()
            if service.name in names
        ]
        hosting = {service.key.environment for service in services}
        return Environments(
            self.default, services, {name: limited(self[name].shared) for name in hosting}
        )


def limited(shared: Shared) -> Shared:
    """Without whatever could reach past a list of services."""
    # The tools that read these leave out what concerns other services.
    kept: dict[type, Mapping[str, object]] = {
        kind: shared.all(kind) for kind in (Alerts, Survey, RequestSurvey, UsedObjects)
    }
    kept[Tool] = {name: tool for name, tool in shared.all(Tool).items() if tool.is_about_a_service}
    return replace(shared, capabilities=kept, is_limited=True)
