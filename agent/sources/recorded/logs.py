"""The logs of a recorded incident: JSON Lines with `time`, `service` and `message`."""

import json
import pickle
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC
from operator import itemgetter
from pathlib import Path

from agent.analysis.digests import LogDigest, Window
from agent.analysis.logs.entries import read_messages
from agent.analysis.logs.excerpts import LineQuery, LogExcerpt
from agent.analysis.logs.formats import LineParser
from agent.analysis.logs.tally import LogTally
from agent.analysis.logs.times import parse_time
from agent.analysis.traces.steps import Logged, TracedIds, lines_by_id
from agent.sources.common.log_records import excerpt_streams
from agent.sources.common.worker import run_in_worker
from agent.sources.protocols import Logs, SourceError, UnknownInstance
from agent.sources.recorded.lines import read_records
from config.errors import InputError
from memory.redaction import Redactor

MAX_CHARACTERS = 512_000_000
_TIMEOUT_SECONDS = 300
_MOST_SERVICES = 0.75


@dataclass(frozen=True)
class _Recording:
    """One service's records, pickled: the bot's process only hands them from worker to worker."""

    packed: bytes
    first: float
    last: float


@dataclass(frozen=True)
class _ServiceLogs:
    recording: _Recording
    baseline: _Recording | None
    redactor: Redactor

    async def digest(self, window: Window, keyword: str | None = None) -> LogDigest:
        return await run_in_worker(self._digest, window, keyword, timeout_seconds=_TIMEOUT_SECONDS)

    async def read_lines(self, query: LineQuery) -> LogExcerpt:
        if query.instance:
            raise UnknownInstance()
        return await run_in_worker(self._excerpt, query, timeout_seconds=_TIMEOUT_SECONDS)

    async def lines_by_id(self, ids: TracedIds) -> Logged:
        return await run_in_worker(self._by_id, ids, timeout_seconds=_TIMEOUT_SECONDS)

    def _by_id(self, ids: TracedIds) -> Logged:
        periods = filter(None, (self.baseline, self.recording))
        messages = [message for each in periods for message in pickle.loads(each.packed)]
        return lines_by_id(messages, ids, self.redactor.redact)

    def _excerpt(self, query: LineQuery) -> LogExcerpt:
        streams = [("", pickle.loads(self.recording.packed))]
        return excerpt_streams(streams, query, self.redactor, UTC)

    def _digest(self, window: Window, keyword: str | None) -> LogDigest:
        tally = LogTally(window, keyword)
        parser = LineParser(UTC, self.recording.last)
        for entry in read_messages(pickle.loads(self.recording.packed), parser):
            tally.add(entry)
        if self.baseline:
            for entry in read_messages(pickle.loads(self.baseline.packed), parser):
                tally.add_baseline(entry)
        return tally.digest(self.redactor.redact)


@dataclass(frozen=True)
class _NoLines:
    async def digest(self, window: Window, keyword: str | None = None) -> LogDigest:
        return LogDigest(lines=0, entries=0, errors=0)


class RecordedLogs:
    def __init__(
        self, incident: dict[str, _Recording], baseline: dict[str, _Recording], redactor: Redactor
    ) -> None:
        self.services: list[str] = sorted(incident)
        self.first: float | None = min((each.first for each in incident.values()), default=None)
        self.last: float | None = max((each.last for each in incident.values()), default=None)
        self._logged_when_healthy = set(baseline)
        self._logs = {
            service: _ServiceLogs(recording, baseline.get(service), redactor)
            for service, recording in incident.items()
        }

    def of(self, service: str) -> Logs:
        return self._logs.get(service) or _NoLines()

    def expected(self, known: Collection[str]) -> list[str]:
        """Those with lines, and those whose lack of any is worth knowing of."""
        usual = self._logged_when_healthy
        if not usual and len(self.services) >= _MOST_SERVICES * len({*known, *self.services}):
            usual = set(known)
        return sorted({*self.services, *usual})


async def load_recorded_logs(path: Path, baseline: Path | None, redactor: Redactor) -> RecordedLogs:
    return RecordedLogs(await _load(path), await _load(baseline) if baseline else {}, redactor)


async def _load(path: Path) -> dict[str, _Recording]:
    try:
        return await run_in_worker(_split, path, timeout_seconds=_TIMEOUT_SECONDS)
    except SourceError as error:
        raise InputError(f"{path}: {error}") from None


def _split(path: Path) -> dict[str, _Recording]:
    records = defaultdict(list)
    for service, time, message in read_records(path, _record, MAX_CHARACTERS, MAX_CHARACTERS):
        records[service].append((time, message))
    for messages in records.values():
        messages.sort(key=itemgetter(0))
    return {
        service: _Recording(pickle.dumps(messages), messages[0][0], messages[-1][0])
        for service, messages in records.items()
    }


def _record(line: str) -> tuple[str, float, str]:
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        raise ValueError("not valid JSON") from None
    if not isinstance(record, dict) or not record.keys() >= {"time", "service", "message"}:
        raise ValueError("expected an object with time, service and message")
    stamp, service, message = record["time"], record["service"], record["message"]
    time = parse_time(stamp, UTC) if type(stamp) in (str, int, float) else None
    if time is None:
        raise ValueError("time must be Unix seconds or a date such as 2026-03-01T10:00:00Z")
    if not isinstance(service, str) or not service.strip():
        raise ValueError("service must be a name")
    if not isinstance(message, str):
        message = "" if message is None else json.dumps(message, ensure_ascii=False)
    return service.strip(), time, message
