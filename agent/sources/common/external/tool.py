"""A tool of unknown effect. It acts, and so needs a card, unless it is listed as read-only."""

import asyncio
import difflib
import hashlib
import json
import unicodedata
from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from agent.actions.controls import Controls
from agent.catalog import Catalog
from agent.change import Change, Operation
from agent.evidence import Finding
from agent.request import ToolCall
from agent.sources.common.external.answers import ToolAnswer, as_finding, one_line
from agent.sources.common.external.settings import ExtensionSettings
from agent.sources.common.external.signature import parameters_of
from agent.sources.common.hints import some_of
from agent.sources.protocols import SourceError
from agent.sources.source import Check, Surroundings
from agent.tools.context import ToolContext
from agent.tools.tool import Tool
from memory.phrases import Refusal, say

LONGEST_CALL_ON_A_CARD = 1000
_LONGEST_DESCRIPTION = 140


class ExternalTool(Tool[Finding | Change]):
    is_external = True

    def __init__(
        self,
        own_name: str,
        description: str,
        schema: dict[str, Any],
        origin: str,
        settings: ExtensionSettings,
        around: Surroundings,
    ) -> None:
        """`origin` stands for what carries out a call. An approval does not outlast its change."""
        self.own_name = own_name
        self.name = f"{around.name}.{own_name}"
        self.acts = own_name not in settings.read_only
        self._schema = schema
        self._around = around
        self.description = self._cleaned(description, _LONGEST_DESCRIPTION)
        self._parameters = parameters_of(schema, self._cleaned)
        definition = json.dumps([origin, description, schema], sort_keys=True)
        self.digest = hashlib.sha256(definition.encode()).hexdigest()

    @abstractmethod
    async def _read(
        self, args: dict[str, Any], catalog: Catalog, context: ToolContext | None
    ) -> Finding: ...

    @abstractmethod
    async def _call_once(self, args: dict[str, Any]) -> ToolAnswer:
        """For `ExternalControls` alone. Whatever goes wrong is a `SourceError`."""

    def schema(self) -> dict[str, Any]:
        return self._schema

    def signature(self) -> str:
        return f"{self.name}({self._parameters}): {self.description}".removesuffix(": ")

    def free_text(self, args: Mapping[str, Any]) -> list[str]:
        # Also with their names, by which a password is told.
        return [*super().free_text(args), json.dumps(args, ensure_ascii=False)]

    async def invoke(
        self, args: Mapping[str, Any], catalog: Catalog, context: ToolContext | None = None
    ) -> Finding | Change:
        checked = self.check(args, catalog)
        if self.acts:
            return self._plan(checked)
        finding = await self._read(checked, catalog, context)
        return finding.model_copy(update={"source": finding.source or self._around.name})

    def _plan(self, args: dict[str, Any]) -> Change:
        written = ToolCall(tool=self.name, args=args).written
        if len(written) > (limit := LONGEST_CALL_ON_A_CARD):
            raise Refusal(
                say("external.too_long", tool=self.name, length=len(written), limit=limit)
            )
        if hidden := [c for c in written if unicodedata.category(c) in ("Cc", "Cf")]:
            code = f"U+{ord(hidden[0]):04X}"
            raise Refusal(say("external.invisible", tool=self.name, character=code))
        effect = [say("external.effect", tool=self.name)]
        if self.description:
            effect.append(say("external.described", description=self.description))
        return Change(
            operations=[Operation(verb="call", instance=self.name, details=args)],
            fingerprint=[self.name, self.digest],
            effect=effect,
            warnings=[say("external.unknown_effect")],
            source=self._around.name,
        )

    async def _finding(self, answer: ToolAnswer) -> Finding:
        return await asyncio.to_thread(as_finding, answer, self.name, self._around.redactor)

    def _cleaned(self, text: str, length: int = 500) -> str:
        return one_line(text, self._around.redactor, length)


class ExternalControls(Controls):
    def __init__(self, tools: Callable[[], Sequence[ExternalTool]]) -> None:
        self._tools = tools

    async def perform(self, operation: Operation, began: float) -> str | None:
        tool = next((tool for tool in self._tools() if tool.name == operation.instance), None)
        if tool is None or not tool.acts or operation.verb != "call":
            raise SourceError(f"{operation.instance} is no longer offered, and was not called")
        answer = await tool._call_once(dict(operation.details))
        attachments = " ".join(f"[{kind}]" for kind in answer.attachments)
        return await asyncio.to_thread(tool._cleaned, f"{answer.text} {attachments}") or None


def tool_checks(settings: ExtensionSettings, available: Collection[str]) -> list[Check]:
    """`available` holds the tools' own names, hidden ones included."""
    offered = [name for name in available if settings.offers(name)]
    acting = [name for name in offered if name not in settings.read_only]
    detail = f"{len(offered)} offered, {len(offered) - len(acting)} of them read-only"
    if hidden := len(available) - len(offered):
        detail += f"; {hidden} hidden"
    checks = [Check("tools", "ok" if offered else "warning", detail)]
    if acting:
        checks.append(Check("approval", "ok", f"a card is needed for {some_of(acting)}"))
    for setting, named in (("tools", settings.tools or []), ("read_only", settings.read_only)):
        for name in named:
            if name not in available:
                nearest = difflib.get_close_matches(name.lower(), available, n=1)
                fix = f"Did you mean {nearest[0]}?" if nearest else f"Remove it from {setting}."
                checks.append(Check(setting, "warning", f"there is no tool {name}", fix))
            elif name not in offered:
                checks.append(Check(setting, "warning", f"{name} is hidden", "Add it to tools."))
    return checks
