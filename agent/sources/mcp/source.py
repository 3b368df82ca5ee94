"""An MCP server as a source of tools."""

import asyncio
import importlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent.actions.controls import Controls
from agent.sources.common.external.tool import ExternalControls, ExternalTool, tool_checks
from agent.sources.common.hints import some_of
from agent.sources.mcp.settings import McpSettings
from agent.sources.protocols import SourceError, Subject
from agent.sources.source import Check, Discovery, Source, Surroundings, failed_check

if TYPE_CHECKING:
    from agent.sources.mcp.server import McpServer


class Mcp(Source):
    def __init__(self, settings: McpSettings, around: Surroundings) -> None:
        super().__init__(around)
        self._settings = settings
        self._server: McpServer | None = None
        self._tools: Sequence[ExternalTool] = ()

    async def discover(self, known: Sequence[Subject]) -> Discovery:
        server = await self._loaded()
        self._tools = (await server.listing()).tools
        return Discovery()

    def tools(self) -> Sequence[ExternalTool]:
        return self._tools

    def controls(self, name: str) -> Controls | None:
        return None if name else ExternalControls(self.tools)

    async def check(self) -> list[Check]:
        server = await self._loaded()
        try:
            listing = await server.listing()
        except SourceError as error:
            return [failed_check("connection", error)]
        checks = [Check("connection", "ok", server.connection.greeting)]
        checks += tool_checks(self._settings, listing.available)
        if listing.unusable:
            detail = f"left out for their names: {some_of(listing.unusable)}"
            fix = "A name has up to 128 letters, digits and _ - . / and belongs to one tool."
            checks.append(Check("tools", "warning", detail, fix))
        if not listing.is_whole:
            detail = f"the list was cut off after {len(listing.available)} tools"
            checks.append(Check("tools", "warning", detail, "Have the server offer fewer."))
        return checks

    async def close(self) -> None:
        if self._server:
            await self._server.connection.close()

    async def _loaded(self) -> "McpServer":
        if self._server is None:
            module = await asyncio.to_thread(importlib.import_module, "agent.sources.mcp.server")
            self._server = self._server or module.McpServer(self._settings, self.around)
        return self._server
