"""Gathers a bounded sample of traces, and the log lines of those requests."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from agent.analysis.digests import Window
from agent.analysis.logs.excerpts import LineQuery
from agent.analysis.traces.span import Span, TraceSample
from agent.analysis.traces.steps import Logged, TracedIds, holds_an_id, ids_by_service, lines_by_id
from agent.catalog import Service
from agent.sources.protocols import LineReader, Logs, Traces
from agent.tools.context import ToolContext
from agent.tools.fan_out import ask_each
from memory.phrases import Phrase

# For each period, of each service that is asked.
_TRACES = 100
_MOST_SPANS = 150_000
_MOST_ASKED = 12
_AT_ONCE = 3
# A service that this many of the traces pass through is not asked for more.
_ENOUGH = 60
_LATELY_SECONDS = 300
_MOST_LOGS = 5


@runtime_checkable
class WholeRecording(Protocol):
    def recording(self) -> tuple[TraceSample, list[Span]]:
        """The traces of every service, and those of a healthy period."""


@runtime_checkable
class RecordedLines(Protocol):
    async def lines_by_id(self, ids: TracedIds) -> Logged: ...


class _Transcript(Protocol):
    @property
    def entries(self) -> list[tuple[float, str]]: ...


@runtime_checkable
class _Transcribable(Protocol):
    async def transcript(self, window: Window) -> _Transcript: ...


@dataclass
class Sampled:
    spans: list[Span] = field(default_factory=list)
    healthy: list[Span] = field(default_factory=list)
    # Why some services could not be asked.
    failures: dict[str, Phrase] = field(default_factory=dict)
    # Those that were not asked, for lack of room.
    left_out: list[str] = field(default_factory=list)


async def sample_traces(
    context: ToolContext, services: Sequence[Service], window: Window
) -> Sampled:
    """A trace has the spans of every service on its way, so few of them need be asked."""
    sampled = Sampled()
    readers = {each.name: reader for each in services if (reader := each.get(Traces))}
    for reader in readers.values():
        if isinstance(reader, WholeRecording):
            kept, healthy = reader.recording()
            spans = await asyncio.to_thread(_within, kept.spans, window)
            return Sampled(spans, healthy)

    async def ask(name: str) -> list[Span]:
        periods = _periods(window)
        samples = [await readers[name].sample(start, end, _TRACES) for start, end in periods]
        return [span for sample in samples for span in sample.spans]

    traces: dict[tuple[str, str], Span] = {}
    waiting, asked = list(readers), 0
    deadline = context.lookback_deadline()
    while waiting and asked < _MOST_ASKED and len(sampled.spans) < _MOST_SPANS:
        if (seconds := deadline - time.monotonic()) <= 0:
            break
        # The first is often the way in, whose traces hold all the others.
        turn = waiting[: _AT_ONCE if asked else 1]
        asked += len(turn)
        answers, failures = await ask_each(turn, ask, 2 * seconds)
        sampled.failures |= failures
        for spans in answers.values():
            traces |= {(span.trace_id, span.span_id): span for span in spans}
        sampled.spans = list(traces.values())
        seen = Counter(service for service, _ in {(s.service, s.trace_id) for s in sampled.spans})
        waiting = [name for name in waiting if name not in turn and seen[name] < _ENOUGH]
    sampled.left_out = waiting
    return sampled


def _periods(window: Window) -> list[tuple[float, float]]:
    """Most closely the last minutes. The trouble may also be older than the window."""
    length = window.end - window.start
    lately = window.end - min(_LATELY_SECONDS, length / 2)
    return [(lately, window.end), (window.start, lately), (window.start - length, window.start)]


def _within(spans: list[Span], window: Window) -> list[Span]:
    inside = {span.trace_id for span in spans if window.start <= span.start <= window.end}
    return [span for span in spans if span.trace_id in inside]


async def lines_of(
    context: ToolContext, sampled: Sampled, services: Sequence[Service], window: Window
) -> dict[str, Logged]:
    """By service. A log that cannot be read is reported by the tool that reads logs."""
    ids = await asyncio.to_thread(ids_by_service, [*sampled.healthy, *sampled.spans])
    latest = {span.service: span for span in sorted(sampled.spans, key=lambda each: each.start)}
    logs = {each.name: log for each in services if each.name in latest and (log := each.get(Logs))}

    async def read(name: str) -> Logged:
        log, span = logs[name], latest[name]
        if isinstance(log, RecordedLines):
            return await log.lines_by_id(ids[name])
        if not (isinstance(log, LineReader) and isinstance(log, _Transcribable)):
            return {}
        # Most logs hold no trace ids, and a few lines tell.
        around = Window(start=span.start - 60, end=span.start + 60)
        lines = (await log.read_lines(LineQuery(around))).lines
        if not any(map(holds_an_id, (line.text for line in lines))):
            return {}
        entries, redact = (await log.transcript(window)).entries, context.store.redactor.redact
        return await asyncio.to_thread(lines_by_id, entries, ids[name], redact)

    if context.is_replay:
        return (await ask_each(logs, read, context.tool_timeout_seconds))[0]
    return (await ask_each(list(logs)[:_MOST_LOGS], read, context.tool_timeout_seconds / 3))[0]
