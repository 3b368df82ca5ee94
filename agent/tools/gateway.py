"""Every tool call passes here: allow-list, audit entry, timeout, redaction, evidence."""

import asyncio
import difflib
import json
import time
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, TypeVar

import structlog

from agent.analysis.digests import Window
from agent.catalog import Catalog
from agent.change import Change
from agent.evidence import QUOTE_TOOL, Evidence, Finding, save_evidence, subject_of
from agent.request import Quote, Request, ToolCall
from agent.sources.protocols import SourceError
from agent.tools.cache import ReadCache
from agent.tools.context import ToolContext
from agent.tools.quotes import read_quote
from agent.tools.registry import action_tools, needs_of, read_tools
from agent.tools.tool import Tool
from memory.audit import Entry
from memory.db.database import StorageError
from memory.db.store import Store
from memory.keys import ServiceKey
from memory.phrases import Phrase, Refusal, Wording, say

ResultT = TypeVar("ResultT")

_MOST_CALLS_AT_ONCE = 12
_MOST_TOOLS_NAMED = 8

log = structlog.get_logger()


class _SourceFailure(Refusal):
    pass


class Gateway:
    """One run's access to the tools."""

    def __init__(
        self,
        store: Store,
        request: Request,
        context: ToolContext,
        wording: Wording,
        timeout_seconds: float,
        cache: ReadCache | None = None,
        cache_seconds: float = 0,
    ) -> None:
        self._cache = cache or ReadCache()
        self._cache_seconds = cache_seconds
        self._store = store
        self._request = request
        self._context = context
        self._wording = wording
        self._timeout_seconds = timeout_seconds
        self._reading = read_tools(context.catalog)
        self._acting = action_tools(context.catalog)
        # A call's timeout starts when it gets its turn, so a wide sweep does not time out.
        self._turns = asyncio.Semaphore(_MOST_CALLS_AT_ONCE)

    def now(self) -> datetime:
        return datetime.fromtimestamp(self._context.clock.now(), self._context.zone)

    def check_read(self, call: ToolCall) -> ToolCall:
        """The call in its canonical form. Raises `Refusal`."""
        if call.tool in self._acting:
            raise Refusal(say("refusal.needs_approval", tool=call.tool))
        return self._check(call, self._reading)

    def check_action(self, call: ToolCall) -> ToolCall:
        return self._check(call, self._acting)

    async def read(
        self,
        calls: Sequence[tuple[ToolCall, Phrase]],
        first: int,
        since: float | None = None,
        quotes: Sequence[Quote] = (),
        *,
        may_reuse: bool = False,
        deadline: float | None = None,
    ) -> list[Evidence]:
        """Runs (call, why) pairs together, numbered from `first`. A failure is evidence too.

        With `may_reuse`, a recent reading stands in for a call, and keeps its own time.
        `deadline` is by time.monotonic().
        """
        context = replace(self._context, since=since)
        evidence = await asyncio.to_thread(_quoted, quotes, first, context.clock.now())
        oldest = context.clock.now() - self._cache_seconds
        known = [
            self._cache.get(self._request, call, since, oldest) if may_reuse else None
            for call, _ in calls
        ]
        entries = [
            self._entry("tool_call", call, **({"cached": True} if reading else {}))
            for (call, _), reading in zip(calls, known, strict=True)
        ]
        if entries:
            await self._store.audit.record(*entries)

        async def answer(position: int, number: int) -> Evidence:
            call, why = calls[position]
            if reading := known[position]:
                return reading.model_copy(update={"number": number, "why": why})
            reading = await self._read(call, why, number, context, deadline)
            self._cache.put(self._request, reading, since, oldest)
            return reading

        first += len(evidence)
        evidence += await asyncio.gather(*(answer(n, first + n) for n in range(len(calls))))
        await self.keep(evidence)
        return evidence

    async def keep(self, evidence: list[Evidence], *calls: Entry) -> None:
        """`calls` are recorded with it, for what was worked out with no tool."""
        if not evidence:
            return
        results = "\n".join(
            f"{item.id}: {self._wording(say('joined', parts=item.summary), 'en')}"
            for item in evidence
        )
        erring = [e for e in evidence if e.finding.source_failed]
        data = {
            "evidence": len(evidence),
            "failed": [e.id for e in evidence if not e.ok],
            "source_errors": [e.call.tool for e in erring],
        }
        async with self._store.database.write() as connection:
            await save_evidence(connection, self._request, evidence)
            entry = self._request.entry("tool_results", data=data, text=results)
            await self._store.audit.append(connection, *calls, entry)

    async def preflight(self, call: ToolCall) -> tuple[ToolCall, Change]:
        """Works out what an action would do, and changes nothing. Raises `Refusal`."""
        try:
            call = self.check_action(call)
            await self._store.audit.record(self._entry("preflight", call))
            tool = self._acting[call.tool]
            return call, await self._bounded(call, tool.invoke(call.args, self._context.catalog))
        except Refusal as refusal:
            reason = self._store.redactor.redact_model(refusal.reason)
            await self.record_refusal(reason)
            raise Refusal(reason) from None

    async def record_refusal(self, reason: Phrase) -> None:
        await self._store.audit.record(
            self._request.entry(
                "refusal", data={"reason": reason.key}, text=self._wording(reason, "en")
            )
        )

    def _check(self, call: ToolCall, allowed: Mapping[str, Tool[Any]]) -> ToolCall:
        tool = allowed.get(call.tool)
        if tool is None:
            nearest = difflib.get_close_matches(call.tool, allowed, n=_MOST_TOOLS_NAMED, cutoff=0)
            raise Refusal(say("refusal.unknown_tool", tool=call.tool, known=", ".join(nearest)))
        args = tool.check(call.args, self._context.catalog)
        if any(map(self._store.redactor.holds_secret, tool.free_text(args))):
            raise Refusal(say("refusal.secret_argument", tool=call.tool))
        return ToolCall(tool=call.tool, args=args)

    async def _read(
        self, call: ToolCall, why: Phrase, number: int, context: ToolContext, deadline: float | None
    ) -> Evidence:
        redactor, window = self._store.redactor, None
        try:
            call = self.check_read(call)
            tool = self._reading[call.tool]
            async with self._turns:
                if tool.reads_window:
                    window = context.window(call.args.get("window_minutes"))
                recorded = (context.catalog.shared.recorded or {}).get(call.written)
                finding = recorded or await self._bounded(
                    call, tool.invoke(call.args, context.catalog, context), deadline
                )
        except Refusal as refusal:
            call, finding = (
                redactor.redact_model(call),
                Finding(gaps=[refusal.reason], source_failed=isinstance(refusal, _SourceFailure)),
            )
        finding = await asyncio.to_thread(redactor.redact_model, finding)
        source, link = _source_of(call, finding, context.catalog)
        return Evidence(
            number=number,
            call=call,
            why=why,
            at=context.clock.now(),
            finding=finding,
            source=source,
            link=_filled(link, window) if link else None,
            window=window,
        )

    async def _bounded(
        self, call: ToolCall, work: Awaitable[ResultT], deadline: float | None = None
    ) -> ResultT:
        """Turns whatever goes wrong in one source into a reason, so that it stops nothing else."""
        seconds = self._timeout_seconds
        if deadline is not None:
            seconds = max(0, min(seconds, deadline - time.monotonic()))
        try:
            async with asyncio.timeout(seconds):
                return await work
        except (Refusal, StorageError):
            raise
        except TimeoutError:
            reason = say("gap.timeout", seconds=seconds)
        except SourceError as error:
            reason = say("verbatim", text=str(error))
        except Exception as error:
            log.exception("a tool failed", tool=call.tool)
            reason = say("gap.bug", error=type(error).__name__)
        raise _SourceFailure(say("gap.failed", subject=subject_of(call), reason=reason))

    def _entry(self, kind: str, call: ToolCall, **data: bool) -> Entry:
        catalog = self._context.catalog
        name = call.service or ""
        known = name in catalog.services
        tool = call.tool if call.tool in self._reading | self._acting else "unknown"
        return self._request.entry(
            kind,
            service=ServiceKey(environment=catalog.environment, name=name) if known else None,
            data={"tool": tool, **data},
            text=json.dumps(call.args, ensure_ascii=False),
        )


def _quoted(quotes: Sequence[Quote], first: int, now: float) -> list[Evidence]:
    found = [(quote, finding) for quote in quotes if (finding := read_quote(quote))]
    return [
        Evidence(
            number=number,
            call=ToolCall(tool=QUOTE_TOOL, args={"from": quote.source}),
            why=say("goal.quoted"),
            at=now,
            finding=finding,
        )
        for number, (quote, finding) in enumerate(found, first)
    ]


def _source_of(call: ToolCall, finding: Finding, catalog: Catalog) -> tuple[str, str | None]:
    """How a reader would find the same data: a label, and perhaps a link."""
    service = catalog.services.get(call.service or "")
    if service and not finding.source:
        for need in needs_of(call.tool):
            if signal := service.capabilities.get(need):
                return signal.label, signal.address
    return finding.source, finding.link if finding.source else None


def _filled(link: str, window: Window | None) -> str:
    if window is None:
        return link
    return link.replace("{from}", f"{window.start * 1000:.0f}").replace(
        "{to}", f"{window.end * 1000:.0f}"
    )
