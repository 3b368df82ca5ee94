"""Sources and tools that installed Python packages offer by entry point."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import entry_points
from typing import Any

import structlog

from agent.actions.controls import Controls
from agent.sources.common.external.answers import one_line
from agent.sources.common.external.tool import ExternalControls, tool_checks
from agent.sources.plugins.settings import PluginSettings
from agent.sources.plugins.tool import PluginTool, contained
from agent.sources.protocols import Alerts, Logs, Metrics, Signal, SourceError, Subject
from agent.sources.source import (
    Check,
    Discovery,
    Found,
    Hosting,
    Source,
    Surroundings,
    failed_check,
)
from agent.tools.tool import FunctionTool, Tool
from config.errors import ConfigError
from config.services import LogSettings, MetricSettings
from config.source_types import DISTRIBUTION, SOURCES

TOOLS = "watchmate.tools"

log = structlog.get_logger()


def load_plugin(settings: PluginSettings, around: Surroundings) -> Source:
    """Imports the one plugin that is named, which may take a while. Raises `ConfigError`."""
    with _blaming(around, f"cannot import the plugin {settings.name!r}"):
        given = _entry_points_named(settings.name)
    source, functions = Source(around), []
    if SOURCES in given:
        with _blaming(around, f"the plugin {settings.name!r} did not start"):
            source = _source_of(given[SOURCES], settings, around)
    with _blaming(around, f"cannot use the tools of the plugin {settings.name!r}"):
        if TOOLS in given:
            several = given[TOOLS] if isinstance(given[TOOLS], list | tuple) else [given[TOOLS]]
            functions = [_tool_of(function, settings, around) for function in several]
        return Plugin(source, functions, settings, around)


@contextmanager
def _blaming(around: Surroundings, what: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        is_worded = isinstance(error, ConfigError)
        cause = str(error) if is_worded else f"{what}: {type(error).__name__}: {error}"
        raise ConfigError(f"sources.{around.name}: {one_line(cause, around.redactor)}") from None


def _entry_points_named(name: str) -> dict[str, Any]:
    offered = [point for group in (SOURCES, TOOLS) for point in entry_points(group=group)]
    installed = [point for point in offered if not point.dist or point.dist.name != DISTRIBUTION]
    named = [point for point in installed if point.name == name]
    if not named:
        others = ", ".join(sorted({point.name for point in installed})) or "none"
        raise ConfigError(f"the plugin {name!r} is not installed (installed: {others})")
    if len({point.group for point in named}) < len(named):
        values = ", ".join(sorted(point.value for point in named))
        raise ConfigError(f"several packages offer a plugin {name!r} ({values}); keep one")
    return {point.group: point.load() for point in named}


def _source_of(kind: Any, settings: PluginSettings, around: Surroundings) -> Source:
    if not (isinstance(kind, type) and issubclass(kind, Source)):
        raise ConfigError(f"{SOURCES} must give a subclass of Source, not {kind!r}")
    make: Callable[..., Source] = kind
    return make(settings.plain_options(), around)


def _tool_of(function: Any, settings: PluginSettings, around: Surroundings) -> Tool[Any]:
    if not inspect.iscoroutinefunction(function):
        raise ConfigError(f"{TOOLS} must give an async function or a list, not {function!r}")
    name, signature = function.__name__, inspect.signature(function)
    for each in signature.parameters.values():
        is_named = each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        if not is_named or each.annotation is each.empty:
            raise ConfigError(f"{name}: the parameter {each.name} must be a named one with a type")
    if (
        "context" in signature.parameters
        and name not in settings.read_only
        and settings.offers(name)
    ):
        raise ConfigError(f"{name} takes a context, which only a tool under read_only is given")
    filled_in = {"options": settings.plain_options()} if "options" in signature.parameters else {}

    @functools.wraps(function)
    async def with_options(**arguments: Any) -> Any:
        return await function(**arguments, **filled_in)

    left = [each for each in signature.parameters.values() if each.name not in filled_in]
    with_options.__signature__ = signature.replace(parameters=left)  # type: ignore[attr-defined]
    return FunctionTool(with_options, f"{around.name}.{name}")


class Plugin(Source):
    """Passes all on to the plugin's own source, but lets no tool of it run unapproved."""

    def __init__(
        self,
        source: Source,
        functions: Sequence[Tool[Any]],
        settings: PluginSettings,
        around: Surroundings,
    ) -> None:
        super().__init__(around)
        self.runs_services = source.runs_services
        self._source = source
        self._functions = functions
        self._settings = settings
        self._tools = self._guarded_tools()

    async def discover(self, known: Sequence[Subject]) -> Discovery:
        async with contained(self._settings.timeout_seconds, self.around.redactor):
            discovery = await self._source.discover(known)
            self._tools = self._guarded_tools()
        return discovery

    def tools(self) -> Sequence[PluginTool]:
        return [tool for tool in self._tools if self._settings.offers(tool.own_name)]

    def controls(self, name: str) -> Controls | None:
        return self._source.controls(name) if name else ExternalControls(self.tools)

    async def check(self) -> list[Check]:
        checks = [Check("plugin", "ok", f"{self._settings.name} is loaded")]
        try:
            async with contained(self._settings.timeout_seconds, self.around.redactor):
                checks += await self._source.check()
        except SourceError as error:
            checks.append(failed_check("check", error))
        if self._tools or self._settings.read_only or self._settings.tools:
            checks += tool_checks(self._settings, [tool.own_name for tool in self._tools])
        return checks

    async def close(self) -> None:
        try:
            async with contained(self._settings.timeout_seconds, self.around.redactor):
                await self._source.close()
        except SourceError as error:
            log.warning("a plugin did not close", source=self.name, reason=str(error))

    async def programs(self) -> list[str]:
        async with contained(self._settings.timeout_seconds, self.around.redactor):
            return await self._source.programs()

    def identify(self, name: str, found: Sequence[Found]) -> Found | None:
        return self._source.identify(name, found)

    def hosting(self, subject: Subject, name: str) -> Hosting | None:
        return self._source.hosting(subject, name)

    def logs(self, subject: Subject, settings: LogSettings | None) -> Signal[Logs] | None:
        return self._source.logs(subject, settings)

    def metrics(self, subject: Subject, settings: MetricSettings | None) -> Signal[Metrics] | None:
        return self._source.metrics(subject, settings)

    def capabilities(self, subject: Subject) -> Mapping[type, Signal[Any]]:
        return self._source.capabilities(subject)

    def alerts(self) -> Alerts | None:
        return self._source.alerts()

    def shared_capabilities(self) -> Mapping[type, object]:
        return self._source.shared_capabilities()

    def _guarded_tools(self) -> list[PluginTool]:
        guarded: dict[str, PluginTool] = {}
        for inner in (*self._functions, *self._source.tools()):
            if inner.acts:
                raise ConfigError(f"{inner.name} must do its work itself, not return a Change")
            tool = PluginTool(inner, self._settings, self.around)
            if guarded.setdefault(tool.name, tool) is not tool:
                raise ConfigError(f"two tools are named {tool.name}")
        return list(guarded.values())
