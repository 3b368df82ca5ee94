"""The allow-list. A tool that is not named here cannot be called."""

from agent.catalog import Service
from agent.evidence import Finding
from agent.request import ToolCall
from agent.tools.changes import Change, restart_service, scale_service
from agent.tools.lookups import get_current_time, search_cases
from agent.tools.telemetry import check_service_status, fetch_logs, query_metrics
from agent.tools.tool import Tool

READ_TOOLS: dict[str, Tool[Finding]] = {
    tool.name: tool
    for tool in (
        Tool(fetch_logs),
        Tool(query_metrics),
        Tool(check_service_status),
        Tool(search_cases),
        Tool(get_current_time),
    )
}
ACTION_TOOLS: dict[str, Tool[Change]] = {
    tool.name: tool for tool in (Tool(restart_service), Tool(scale_service))
}


def checks_of(service: Service) -> list[ToolCall]:
    """One call for each source that the service has."""
    sources = {
        "check_service_status": service.runtime,
        "query_metrics": service.metrics,
        "fetch_logs": service.logs,
    }
    return [
        ToolCall(tool=tool, args={"service": service.name})
        for tool, source in sources.items()
        if source is not None
    ]
