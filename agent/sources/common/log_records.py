"""Reads log messages that came with their times, from a runtime or a store."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo

from agent.analysis.digests import LogDigest, Window
from agent.analysis.logs.entries import read_messages
from agent.analysis.logs.entry import LogEntry
from agent.analysis.logs.excerpts import LineQuery, LineSampler, LogExcerpt
from agent.analysis.logs.formats import LineParser
from agent.sources.common.transcript import Transcript, transcribe
from agent.sources.common.worker import run_in_worker
from agent.sources.protocols import SourceError
from memory.redaction import Redactor

# The (time, message) pairs of one pod or host, oldest first, so that stack traces stay whole.
Stream = Sequence[tuple[float, str]]

TIMEOUT_SECONDS = 30


async def transcribe_streams(
    streams: Sequence[Stream], window: Window, redactor: Redactor, zone: tzinfo, is_cut: bool
) -> Transcript:
    transcript = await run_in_worker(
        _transcribe, streams, window, redactor, zone, timeout_seconds=4 * TIMEOUT_SECONDS
    )
    return Transcript(transcript.entries, transcript.is_cut or is_cut)


def excerpt_streams(
    streams: Iterable[tuple[str, Stream]], query: LineQuery, redactor: Redactor, zone: tzinfo
) -> LogExcerpt:
    """For a worker. Each stream comes with the name of its instance."""
    sampler = LineSampler(query)
    for instance, stream in streams:
        sampler.instance = instance
        for entry in entries_in([stream], query.window, zone):
            sampler.add(entry)
    return sampler.excerpt(redactor.redact)


def entries_in(streams: Iterable[Stream], window: Window, zone: tzinfo) -> Iterator[LogEntry]:
    parser = LineParser(zone, written=window.end)
    for stream in streams:
        yield from read_messages(stream, parser)


def _transcribe(
    streams: Sequence[Stream], window: Window, redactor: Redactor, zone: tzinfo
) -> Transcript:
    return transcribe(entries_in(streams, window, zone), window, redactor)


@dataclass(frozen=True)
class MisconfiguredLogs:
    """Ignoring a wrong setting would show another service's logs under this one's name."""

    reason: str

    async def digest(self, window: Window, keyword: str | None = None) -> LogDigest:
        raise SourceError(self.reason)
