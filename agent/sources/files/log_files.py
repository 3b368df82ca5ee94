"""Logs in files on this machine: several instances, rotated, gzipped or still growing."""

import time
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from agent.analysis.access.log_format import LogFormat
from agent.analysis.digests import LogDigest, Window
from agent.analysis.logs.entries import read_entries, with_times
from agent.analysis.logs.excerpts import LineQuery, LineSampler, LogExcerpt
from agent.analysis.logs.formats import LineParser
from agent.analysis.logs.sink import EntrySink
from agent.analysis.logs.tally import LogTally
from agent.sources.common.transcript import TIMEOUT_SECONDS, Scribe, Transcript
from agent.sources.common.worker import run_in_worker
from agent.sources.files.backwards import walk_back
from agent.sources.files.log_blocks import check_is_log, lines_of
from agent.sources.files.log_paths import instances_of, log_paths, out_of_reach, reading
from agent.sources.files.log_tail import LogTail
from agent.sources.protocols import SourceError
from memory.redaction import Redactor

# Time for a worker to come free, and to condense what it read.
_GRACE_SECONDS = 20


@dataclass(frozen=True)
class LogFiles:
    pattern: str
    redactor: Redactor
    zone: tzinfo
    max_bytes: int = 256 * 1024 * 1024
    max_seconds: float = 15
    # An nginx log_format, for access logs that are in neither the common nor the combined one.
    log_format: str | None = None

    async def digest(self, window: Window, keyword: str | None = None) -> LogDigest:
        timeout = self.max_seconds + _GRACE_SECONDS
        return await run_in_worker(self._digest, window, keyword, timeout_seconds=timeout)

    async def read_lines(self, query: LineQuery) -> LogExcerpt:
        timeout = self.max_seconds + _GRACE_SECONDS
        return await run_in_worker(self._excerpt, query, timeout_seconds=timeout)

    async def transcript(self, window: Window) -> Transcript:
        return await run_in_worker(self._transcript, window, timeout_seconds=TIMEOUT_SECONDS)

    def _digest(self, window: Window, keyword: str | None) -> LogDigest:
        tally = LogTally(window, keyword)
        self._read_into(tally, window)
        return tally.digest(self.redactor.redact)

    def _excerpt(self, query: LineQuery) -> LogExcerpt:
        sampler = LineSampler(query)
        self._read_into(sampler, query.window, query.instance)
        return sampler.excerpt(self.redactor.redact)

    def _transcript(self, window: Window) -> Transcript:
        scribe = Scribe(window)
        self._read_into(scribe, window)
        return scribe.transcript(self.redactor)

    def _read_into(self, sink: EntrySink, window: Window, instance: str | None = None) -> None:
        deadline = time.monotonic() + self.max_seconds
        log_format = _compiled(self.log_format)
        paths = instances_of(log_paths(self.pattern, window.start), instance)
        tails = [LogTail(path, self.zone, log_format, window, sink, paths[path]) for path in paths]
        sink.ahead.allow_until(max(tail.written for tail in tails))
        if cap := walk_back(tails, self.max_bytes, deadline):
            sink.limits_hit.add(cap)
        unfinished = [tail for tail in tails if not tail.done]
        if any(tail.reached > window.end for tail in unfinished):
            raise out_of_reach(self.pattern, sink.newest_seen, [t.path for t in unfinished])
        _check_fit([tail.parser for tail in tails], self.pattern)


def digest_whole_file(
    path: Path, redactor: Redactor, zone: tzinfo, max_patterns: int, log_format: str | None = None
) -> LogDigest:
    """Reads from the first line to the last, in this process, however long that takes."""
    tally = LogTally(window=None)
    with reading(path):
        parser = LineParser(zone, path.stat().st_mtime, _compiled(log_format))
        check_is_log(path)
        for entry in with_times(read_entries(lines_of(path), parser)):
            tally.add(entry)
    _check_fit([parser], path)
    return tally.digest(redactor.redact, max_patterns)


def _compiled(log_format: str | None) -> LogFormat | None:
    try:
        return None if log_format is None else LogFormat(log_format)
    except ValueError as error:
        raise SourceError(str(error)) from None


def _check_fit(parsers: list[LineParser], name: str | Path) -> None:
    """With the wrong format, failed requests would pass for harmless text."""
    if any(parser.misfits for parser in parsers) and not any(parser.fits for parser in parsers):
        raise SourceError(f"no line of {name} fits the log_format; copy it from nginx.conf")
