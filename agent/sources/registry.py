"""The class behind each type of source. Only those that are configured are imported."""

from pkgutil import resolve_name

from agent.sources.source import Source, Surroundings
from config.settings import Settings
from memory.clock import Clock
from memory.redaction import Redactor

_MAKERS = {
    "alertmanager": "alertmanager:Alertmanager",
    "elasticsearch": "elasticsearch:Elasticsearch",
    "kubernetes": "kubernetes.source:Kubernetes",
    "loki": "loki:Loki",
    "mcp": "mcp.source:Mcp",
    "opensearch": "elasticsearch:Elasticsearch",
    "plugin": "plugins:load_plugin",
    "prometheus": "prometheus.source:Prometheus",
    "supervisor": "supervisor:Supervisor",
    "systemd": "systemd:Systemd",
}


def make_sources(settings: Settings, redactor: Redactor, clock: Clock) -> dict[str, Source]:
    """It imports, which can be slow."""
    return {
        name: resolve_name(f"agent.sources.{_MAKERS[source.type]}")(
            source,
            Surroundings(
                name, source.environment or settings.environment, redactor, settings.log_zone, clock
            ),
        )
        for name, source in settings.sources.items()
    }
