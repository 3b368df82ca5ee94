"""An environment with every kind of source, 100 services, 400 external tools, and much to say."""

import random

from agent.analysis.alert import Alert
from agent.analysis.runtime_state import Rollout
from agent.catalog import Catalog
from agent.sources.common.external.answers import ToolAnswer
from agent.sources.common.external.tool import ExternalTool
from agent.sources.mcp.settings import McpSettings
from agent.sources.shell.tools import diagnostic_tool
from config.commands import CommandSettings
from memory.phrases import verbatim
from tests.support.agent_only import service, shift
from tests.support.sources import around, sharing
from tests.support.telemetry import NOW

QUESTIONS = {
    "en": "Checkout has been failing since the last deploy, and customers complain. " * 40,
    "zh": "自从上次发布以后，结算一直失败，客户不断投诉，请排查根因。" * 70,
}
_ERRORS = {
    "en": "java.sql.SQLTransientConnectionException: HikariPool-1 timed out, trace={trace}",
    "zh": "获取数据库连接超时，连接池已耗尽，订单提交失败，请稍后重试，trace={trace}",
}
_THINGS = ["dashboard", "incident", "trace", "pipeline", "bucket"]
_THINGS += ["topic", "flag", "ticket", "branch", "certificate"]
_VERBS = ["list", "get", "search", "describe", "count"]
_VERBS += ["compare", "export", "watch", "inspect", "update"]


class OutsideTool(ExternalTool):
    def check(self, args, catalog):
        return dict(args)

    async def _read(self, args, catalog, context):
        return await self._finding(
            ToolAnswer(text=f"orders: flag new_pool switched on; asked {args}")
        )

    async def _call_once(self, args):
        raise AssertionError("nothing may act")


class _Workload:
    async def history(self):
        change = verbatim("image registry.example/shop:7f3a9c1 → registry.example/shop:b81e44d")
        return [Rollout(revision=n, at=NOW - 9e5 / n, changes=[change]) for n in (3, 2, 1)]

    async def events(self, window):
        return []


class Alerts:
    def __init__(self, *services, severity="critical"):
        self._alerts = [
            Alert(
                name=f"HighErrorRate{n or ''}",
                since=NOW - 100,
                severity=severity,
                summary=f"More than 5% of the requests to {name} fail",
                labels={"service": name},
                runbook=f"https://wiki.example/runbooks/{name}",
            )
            for n, name in enumerate(services)
        ]

    async def firing(self):
        return self._alerts


def outside_tools(sources=("grafana", "github", "cloud", "flags")):
    fields = {name: {"type": "string"} for name in ("id", "owner", "filter", "page_token", "sort")}
    schema = {"type": "object", "properties": fields, "required": ["id"]}
    names = [(verb, thing) for thing in _THINGS for verb in _VERBS]
    reading = [f"{verb}_{thing}" for verb, thing in names if verb != "update"]
    settings = McpSettings(type="mcp", command=["unused"], read_only=reading)
    return [
        OutsideTool(
            f"{verb}_{thing}",
            f"Use this to {verb} a {thing} of the organisation. " * 5,
            schema,
            source,
            settings,
            around(source),
        )
        for source in sources
        for verb, thing in names
    ]


def crowded_catalog(language="en"):
    noise = random.Random(1)
    names = ["orders", *(f"shop-{thing}-{verb}-service" for thing in _THINGS for verb in _VERBS)]
    services = []
    for place, name in enumerate(names[:100]):
        traces = [f"{noise.getrandbits(128):032x}" for _ in range(5 if place < 40 else 0)]
        services.append(
            service(
                name,
                *(["orders", *names[place + 1 : min(place + 6, 100)]] if place else []),
                errors=[_ERRORS[language].format(trace=trace) for trace in traces],
                shifts=[shift(f"http_server_errors_total_{n}") for n in range(len(traces))],
                workload=_Workload(),
            )
        )
    commands = {
        f"show_{thing}": CommandSettings(run=["true"], description=f"Shows each {thing} in use")
        for thing in _THINGS
    }
    diagnostic = diagnostic_tool(commands, "production", around().redactor)
    shared = sharing(
        alerts={"alertmanager": Alerts(*names[:30])},
        queries={"prometheus": object()},
        tools=(diagnostic, *outside_tools()),
    )
    return Catalog("production", services, shared)
