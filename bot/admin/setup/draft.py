"""The text of a first configuration, with comments."""

import textwrap
from dataclasses import dataclass, field
from typing import Any

import yaml

from config.source_types import source_types

_NO_SOURCES = """\
  # cluster: {type: kubernetes, namespaces: [shop]}
  # prometheus: {type: prometheus, url: "http://prometheus:9090"}
  # host: {type: supervisor, url: "unix:///run/supervisor.sock"}"""
_MORE_FOR_A_SERVICE = """\
  # Any service can have:
  # NAME:
  #   aliases: [orders, 订单服务]
  #   depends_on: [OTHER]
  #   logs: {path: "/var/log/NAME/*.log"}
  #   replicas: {min: 1, max: 6}
  #   owner: "slack:U024BE7LH\""""


@dataclass
class ConfigDraft:
    environment: str
    sources: dict[str, dict[str, Any]]
    services: dict[str, dict[str, Any]]
    approvers: list[str]
    discovered: list[str] = field(default_factory=list)
    has_measured_calls: bool = False
    failures: dict[str, str] = field(default_factory=dict)

    def text(self) -> str:
        lines = [
            "# Watchmate's settings. docs/reference/configuration.md lists them all.",
            "# Keep tokens and keys in .env or the environment. Check with: watchmate doctor",
            "",
            f"environment: {inline_yaml(self.environment)}",
            "# Times are shown in UTC, and logs without a zone are read in this host's, unless:",
            "# timezone: Asia/Shanghai",
            "",
            "sources:",
            *(self._sources() or [_NO_SOURCES]),
            "",
            "services:",
            *self._services(),
            _MORE_FOR_A_SERVICE,
            "",
            "approvals:",
            '  # With nobody here, nothing can be approved. Say "whoami" to the bot for your id.',
            f"  approvers: {inline_yaml(self.approvers)}",
        ]
        return "\n".join(lines) + "\n"

    def _sources(self) -> list[str]:
        lines = []
        for name, source in self.sources.items():
            lines += _comment(source_types()[source["type"]].about)
            if name in self.failures:
                lines += _comment(f"It could not be read: {self.failures[name]}")
            lines += _entry(name, source)
        return lines

    def _services(self) -> list[str]:
        lines = []
        if self.discovered:
            lines += _comment(
                f"Found by the sources, with no entry needed: {', '.join(self.discovered)}"
            )
        if self.has_measured_calls:
            lines += _comment("Calls that Prometheus measures need no depends_on.")
        if any("depends_on" in service for service in self.services.values()):
            lines += _comment(
                "depends_on is proposed from the host names in each workload's settings. Check it."
            )
        elif len({*self.discovered, *self.services}) > 1 and not self.has_measured_calls:
            lines += _comment("No call graph was found. Add depends_on, to tell cause from victim.")
        for name, service in sorted(self.services.items()):
            lines += _entry(name, service)
        return lines


def _entry(name: str, settings: dict[str, Any]) -> list[str]:
    return [f"  {inline_yaml(name)}:", *(f"    {k}: {inline_yaml(v)}" for k, v in settings.items())]


def inline_yaml(value: object) -> str:
    # Inside a list, so that a lone string gets no end-of-document mark.
    listed = yaml.safe_dump(
        [value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=10**6
    )
    return listed.strip()[1:-1]


def _comment(text: str) -> list[str]:
    plain = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.wrap(
        plain, 100, initial_indent="  # ", subsequent_indent="  # ", break_on_hyphens=False
    )
