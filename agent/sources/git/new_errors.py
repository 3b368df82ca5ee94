"""The errors that a service has logged since a deploy, and did not log before it."""

import asyncio
from contextlib import suppress

from agent.analysis.code.frames import LoggedFailure, read_failure
from agent.analysis.digests import Window
from agent.analysis.logs.excerpts import LineQuery, LogExcerpt, LogLine
from agent.catalog import Service
from agent.evidence import load_evidence
from agent.sources.protocols import Logs, SourceError, Workload
from agent.tools.context import ToolContext
from agent.tools.log_search import read_service
from agent.tools.quotes import quoted_errors
from memory.phrases import Phrase, Refusal, say

_MOST_KINDS, _MOST_RANKED = 40, 6
_CHARACTERS = 200_000
# A pipeline reports a deploy when it has ended, and its first instances fail before that.
_ROLLING_SECONDS = 300
_READ_SECONDS, _LEAST_SPAN_SECONDS = 3600, 60
# An old error that has become this many times as frequent counts as a new one.
_SURGE = 5


async def new_errors(
    context: ToolContext, service: Service, deployed: float, replaced: float | None
) -> tuple[list[LoggedFailure], list[Phrase]]:
    """The commonest first, and what could not be read."""
    start, end = deployed - _ROLLING_SECONDS, replaced or context.clock.now()
    after = Window(start=max(start, end - _READ_SECONDS), end=end)
    before = Window(start=start - _READ_SECONDS, end=start)
    gaps = []
    reads = [(after, False), (before, False), *([(after, True)] if service.get(Workload) else [])]

    async def lines(window: Window, previous: bool) -> LogExcerpt:
        query = LineQuery(window, errors_only=True, limit=_MOST_KINDS, characters=_CHARACTERS)
        try:
            with suppress(Refusal):
                return (await read_service(context, service, query, previous))[0]
        except SourceError as error:
            if window is after and not previous:
                subject = say("subject.fetch_logs", service=service.name)
                gaps.append(say("gap.failed", subject=subject, reason=str(error)))
        return LogExcerpt([], 0, 0, is_silent=True)

    if not service.get(Logs):
        gaps.append(say("gap.unconfigured.logs", services=[say("verbatim", text=service.name)]))
    now, earlier, *crashed = await asyncio.gather(*(lines(*each) for each in reads))
    # What had stopped by the end of the deploy was the old version's.
    later = [x for some in (now, *crashed) for x in some.lines if (x.time or deployed) >= deployed]
    if later and earlier.is_silent:
        gaps.append(say("code.no_earlier_log", service=service.name))
    evidence = await load_evidence(context.store.database, context.run_id)
    pasted = [f"{each.example}\n{each.detail}" for each in quoted_errors(evidence)]
    return await asyncio.to_thread(_new, later, earlier.lines, pasted), gaps


def _new(later: list[LogLine], earlier: list[LogLine], pasted: list[str]) -> list[LoggedFailure]:
    usual = {read_failure(line.text).signature: _rate(line) for line in earlier}
    new = []
    for line in sorted(later, key=lambda line: -line.count):
        failure = read_failure(line.text, line.count)
        if _rate(line) > _SURGE * usual.get(failure.signature, 0):
            new.append(failure)
    most = new[0].count if new else 1
    return [*(read_failure(text, most) for text in pasted), *new][:_MOST_RANKED]


def _rate(line: LogLine) -> float:
    """Over its own span, since the log may hold only a part of the window. A few have none."""
    if line.count < _SURGE or not (line.time and line.first):
        return line.count / _READ_SECONDS
    return line.count / max(_LEAST_SPAN_SECONDS, line.time - line.first)
