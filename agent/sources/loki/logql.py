"""One service's streams in Loki. Names and keywords enter a query only as quoted strings."""

import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from agent.analysis.logs.suspects import error_level_pattern, error_line_pattern
from agent.sources.common.http import HttpApi, TooLarge
from agent.sources.common.log_stores.attributes import ERROR_SEVERITIES, headline, level_of
from agent.sources.common.log_stores.selection import Ask, LogRecord, Part, TimeBuckets
from agent.sources.loki import metadata
from agent.sources.protocols import SourceError
from memory.capped_http import TOO_LARGE

LOOKBACK_MILLISECONDS = 48 * 3_600_000
_NANOSECONDS = 1_000_000
_SMALLEST_HALVED = 100
_HOSTS = ("instance", "host", "hostname", "host_name", "service_instance_id")
_WRITERS = ("container", "k8s_container_name", *_HOSTS, "filename", "stream")
# A line filter cannot be joined to a label filter by "or", so what a line holds becomes a label.
_HAS_KEYWORD, _HAS_ERROR = "watchmate_keyword", "watchmate_error"


def quoted(text: str) -> str:
    """A string as Go reads one."""
    return json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)


def _line_or(label: str, pattern: str, label_filters: Sequence[str]) -> str:
    either = " or ".join([f'{label}!=""', *label_filters])
    return f" | regexp {quoted(f'(?P<{label}>{pattern})')} | {either}"


async def ask_loki(api: HttpApi, path: str, **params: str | int) -> Any:
    answer = await api.read("GET", f"/loki/api/v1/{path}", params=params)
    if not isinstance(answer, dict) or answer.get("status") != "success":
        raise SourceError(f"{api.label} did not answer as Loki does")
    for warning in answer.get("warnings") or []:
        if "partial" in warning:
            raise SourceError(f"{api.label} gave only part of the answer: {warning}")
    return answer.get("data") or []


def nanoseconds(after: int, until: int) -> dict[str, int]:
    """Loki includes a range's start and not its end."""
    return {"start": after * _NANOSECONDS + 1, "end": until * _NANOSECONDS + 1}


@dataclass(frozen=True)
class Streams:
    api: HttpApi
    # A stream selector, and any filters after it.
    query: str
    level_labels: Sequence[str]
    pod_labels: Sequence[str]
    has_levels: bool = False

    most_contexts: ClassVar[int] = 2

    async def fetch(self, asks: Sequence[Ask]) -> list[list[LogRecord]]:
        return list(await asyncio.gather(*map(self._fetch, asks)))

    async def count(self, grid: TimeBuckets) -> tuple[list[int], list[int]]:
        return await asyncio.gather(self._count(grid, "all"), self._count(grid, "suspect"))

    async def last(self, until: int) -> int | None:
        newest = await self._fetch(Ask(until - LOOKBACK_MILLISECONDS, until, 1))
        return newest[0].at if newest else None

    def containing(self, keyword: str) -> Self:
        literal = re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", keyword)
        beside = [f"{name}=~{quoted(f'(?is).*{literal}.*')}" for name in metadata.SEARCHED]
        return replace(self, query=self.query + _line_or(_HAS_KEYWORD, f"(?i:{literal})", beside))

    def of_instance(self, name: str) -> Self:
        either = " or ".join(f"{label}={quoted(name)}" for label in (*self.pod_labels, *_HOSTS))
        return replace(self, query=f"{self.query} | {either}")

    def by_level(self) -> Self:
        return replace(self, has_levels=True)

    async def _fetch(self, ask: Ask) -> list[LogRecord]:
        query = self.query + "".join(f" != {quoted(phrase)}" for phrase in ask.without)
        query += self._filter(ask.part)
        query += "".join(f" | {label}={quoted(value)}" for label, value in ask.origin)
        span = nanoseconds(ask.after, ask.until)
        return await self._read(query, ask.limit, ask.keep == "newest", span)

    async def _read(
        self, query: str, limit: int, newest_first: bool, span: dict[str, int]
    ) -> list[LogRecord]:
        direction = "backward" if newest_first else "forward"
        try:
            data = await ask_loki(
                self.api, "query_range", query=query, limit=limit, direction=direction, **span
            )
        except TooLarge:
            # A stack trace beside every line can make a page too large. It is read in halves.
            if limit < _SMALLEST_HALVED:
                raise
        else:
            return await asyncio.to_thread(self._records, data["result"], newest_first)
        first = await self._read(query, limit // 2, newest_first, span)
        if len(first) < limit // 2:
            return first
        edge = int(first[0 if newest_first else -1].order[0])
        first = [record for record in first if record.order[0] != edge]
        if not first:
            raise SourceError(f"{self.api.label} {TOO_LARGE} of records that have the same time")
        span = span | ({"end": edge + 1} if newest_first else {"start": edge})
        rest = await self._read(query, limit - len(first), newest_first, span)
        return rest + first if newest_first else first + rest

    async def _count(self, grid: TimeBuckets, part: Part) -> list[int]:
        # Loki moves a query onto multiples of its step. The offset moves the spans back.
        offset = -grid.after % grid.step
        span = f"[{grid.step}ms]" + (f" offset {offset}ms" if offset else "")
        data = await ask_loki(
            self.api,
            "query_range",
            query=f"sum(count_over_time({self.query}{self._filter(part)} {span}))",
            start=(grid.edge(1) + offset) * _NANOSECONDS,
            end=(grid.until + offset) * _NANOSECONDS,
            step=f"{grid.step}ms",
        )
        counts = [0] * grid.size
        for series in data["result"]:
            for seconds, value in series["values"]:
                position = round((seconds * 1000 - offset - grid.after) / grid.step) - 1
                if 0 <= position < grid.size:
                    counts[position] += round(float(value))
        return counts

    def _filter(self, part: Part) -> str:
        if part == "all":
            return ""
        signs = dict.fromkeys(self.level_labels, error_level_pattern())
        signs[metadata.SEVERITY] = "|".join(ERROR_SEVERITIES)
        signs |= dict.fromkeys(metadata.NAMES["status"], "5[0-9][0-9]")
        if not self.has_levels:
            signs |= dict.fromkeys(metadata.EXCEPTION, "(?s).+")
        in_line = error_line_pattern(self.has_levels)
        if part == "other":
            by_line = f" !~ {quoted(in_line)}"
            return by_line + "".join(f" | {name}!~{quoted(signs[name])}" for name in signs)
        either = [f"{name}=~{quoted(signs[name])}" for name in signs]
        return _line_or(_HAS_ERROR, in_line, either)

    def _records(self, streams: list[Any], newest_first: bool) -> list[LogRecord]:
        records: list[LogRecord] = []
        for stream in streams:
            labels = stream["stream"]
            for own in (_HAS_KEYWORD, _HAS_ERROR):
                labels.pop(own, None)
            attributes = metadata.attributes_of(labels)
            origin = tuple((n, labels[n]) for n in (*self.pod_labels, *_WRITERS) if n in labels)
            named = metadata.first_of(labels, self.level_labels)
            level = level_of(named, labels.get(metadata.SEVERITY, ""))
            instance = metadata.first_of(labels, (*self.pod_labels, *_HOSTS))
            identity = hash(frozenset(labels.items()))
            repeats: dict[tuple[str, str], int] = {}
            for stamp, line, *_ in stream["values"][:: -1 if newest_first else 1]:
                repeats[stamp, line] = repeat = repeats.get((stamp, line), 0) + 1
                at = (int(stamp) + _NANOSECONDS - 1) // _NANOSECONDS
                key = f"{identity}/{stamp}/{hash(line)}/{repeat}"
                order = (int(stamp), len(records))
                text = headline(attributes) if attributes and not line.strip() else line
                records.append(LogRecord(key, at, origin, text, level, order, instance, attributes))
        return sorted(records, key=lambda record: record.order)
