"""Reads what `journalctl --output=json --reverse` prints."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import tzinfo
from typing import Any

from agent.analysis.digests import LogDigest, Window
from agent.analysis.logs.excerpts import LineQuery, LogExcerpt
from agent.analysis.logs.sink import EntrySink
from agent.analysis.logs.tally import LogTally
from agent.sources.common.log_records import Stream, entries_in, excerpt_streams
from agent.sources.common.transcript import Scribe, Transcript
from agent.sources.shell.machine import CommandOutcome
from agent.sources.systemd.state import UnitFailure
from memory.redaction import Redactor

# Whatever a service prints gets the priority info, so there its own words decide the level.
_TELLING_PRIORITIES = ("0", "1", "2", "3", "4", "7")


def digest_journals(
    journals: Sequence[CommandOutcome],
    window: Window,
    keyword: str | None,
    redactor: Redactor,
    zone: tzinfo,
) -> LogDigest:
    tally = LogTally(window, keyword)
    _read_into(tally, journals, window, zone)
    return tally.digest(redactor.redact)


def excerpt_journals(
    by_host: Mapping[str, CommandOutcome], query: LineQuery, redactor: Redactor, zone: tzinfo
) -> LogExcerpt:
    streams = ((host, _stream(journal)) for host, journal in by_host.items())
    is_partial = any(journal.status is None for journal in by_host.values())
    return replace(excerpt_streams(streams, query, redactor, zone), is_partial=is_partial)


def transcribe_journals(
    journals: Sequence[CommandOutcome], window: Window, redactor: Redactor, zone: tzinfo
) -> Transcript:
    scribe = Scribe(window)
    _read_into(scribe, journals, window, zone)
    return scribe.transcript(redactor)


def _read_into(
    sink: EntrySink, journals: Sequence[CommandOutcome], window: Window, zone: tzinfo
) -> None:
    for journal in journals:
        if journal.status is None:
            sink.limits_hit.add("bytes" if journal.truncated else "time")
    for entry in entries_in(map(_stream, journals), window, zone):
        sink.add(entry)


def _stream(journal: CommandOutcome) -> Stream:
    return [(at, _message(record)) for at, record in _records(journal.stdout)]


def failures_in(printed: str) -> list[UnitFailure]:
    return [(at, _text(record.get("UNIT_RESULT"))) for at, record in _records(printed)]


def _records(printed: str) -> Iterator[tuple[float, dict[str, Any]]]:
    """Oldest first."""
    for line in reversed(printed.split("\n")):
        try:
            record = json.loads(line)
            at = int(record["__REALTIME_TIMESTAMP"]) / 1e6
        except (ValueError, KeyError, TypeError):
            continue  # the line at which it was cut, or a login script's greeting
        yield at, record


def _message(record: dict[str, Any]) -> str:
    priority, message = record.get("PRIORITY"), _text(record.get("MESSAGE"))
    return f"<{priority}>{message}" if priority in _TELLING_PRIORITIES else message


def _text(value: Any) -> str:
    """A field with colour codes or bad UTF-8 comes as its bytes, and a repeated one as a list."""
    if not isinstance(value, list):
        return value or ""
    if all(isinstance(item, int) for item in value):
        return bytes(value).decode(errors="replace")
    return "\n".join(map(_text, value))
