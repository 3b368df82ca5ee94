"""What a test needs to use a source or a tool by itself."""

from datetime import UTC

from agent.catalog import Service, Shared
from agent.sources.files.access_logs import AccessLogs
from agent.sources.prometheus.tools.exploring import MetricQueries
from agent.sources.protocols import Alerts, Logs, Metrics, Runtime, Shell, Signal, Workload
from agent.sources.source import Surroundings
from agent.tools.context import ToolContext
from agent.tools.overview import Survey
from agent.tools.tool import Tool
from bot.views.words import Words
from memory.clock import Clock
from memory.keys import Audience
from memory.phrases import say
from memory.redaction import Redactor


def around(name="source", clock=None):
    return Surroundings(name, "production", Redactor(b"key", []), UTC, clock or Clock())


def tool_context(catalog, clock=None):
    audience = Audience(channel="slack:C1")
    return ToolContext(
        catalog,
        clock or Clock(),
        UTC,
        None,
        None,
        None,
        audience,
        3,
        window_seconds=3600,
        run_id="run",
        wording=Words(UTC, clock or Clock()).text,
        tool_timeout_seconds=600,
    )


def worded(*phrases, language="en"):
    return Words(UTC, Clock()).text(say("joined", parts=list(phrases)), language)


_KINDS = {
    "logs": Logs,
    "metrics": Metrics,
    "runtime": Runtime,
    "workload": Workload,
    "shell": Shell,
    "access_logs": AccessLogs,
}


def a_service(key, *given, **parts):
    """Takes its readers by keyword, beside the fields of `Service`."""
    readers = {kind: parts.pop(name, None) for name, kind in _KINDS.items()}
    capabilities = {kind: Signal(reader, "") for kind, reader in readers.items() if reader}
    return Service(key, *given, capabilities=capabilities, **parts)


def sharing(alerts=(), surveys=(), queries=(), tools=(), **fields):
    by_name = {tool.name: tool for tool in tools}
    kinds = {Alerts: alerts, Survey: surveys, MetricQueries: queries, Tool: by_name}
    return Shared({kind: dict(each) for kind, each in kinds.items()}, **fields)
