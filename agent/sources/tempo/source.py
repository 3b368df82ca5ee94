"""Grafana Tempo, searched with TraceQL."""

import json
import math
from urllib.parse import urlencode

from agent.analysis.traces.ids import canonical_id
from agent.sources.common.http import HttpApi, with_header
from agent.sources.common.together import together
from agent.sources.common.trace_stores.api import Hits, Search, TraceApi
from agent.sources.common.trace_stores.attributes import ParsedTrace
from agent.sources.common.trace_stores.source import TraceStore
from agent.sources.source import Surroundings
from agent.sources.tempo.parsing import parse_traces
from agent.sources.tempo.settings import TempoSettings
from memory.redaction import Redactor


class Tempo(TraceStore):
    def __init__(self, settings: TempoSettings, around: Surroundings) -> None:
        super().__init__(TempoApi(settings, around.redactor), settings, around)


class TempoApi(TraceApi):
    def __init__(self, settings: TempoSettings, redactor: Redactor) -> None:
        settings = with_header(settings, "X-Scope-OrgID", settings.tenant)
        super().__init__(HttpApi("Tempo", settings, redactor), settings, redactor)
        self._settings = settings

    async def services(self, start: float, end: float) -> list[str]:
        path = "/api/v2/search/tag/resource.service.name/values"
        answer = await self.http.read("GET", path, params=_seconds(start, end))
        with self._understood():
            return [each["value"] for each in answer.get("tagValues", ()) if each.get("value")]

    async def trace(self, trace_id: str) -> ParsedTrace | None:
        return next(iter(await self._traces([trace_id])), None)

    def link(self, trace_id: str) -> str | None:
        if not self._settings.grafana_url:
            return None
        uid = self._settings.grafana_datasource
        query = {
            "refId": "A",
            "datasource": {"uid": uid, "type": "tempo"},
            "queryType": "traceql",
            "query": trace_id,
        }
        panes = json.dumps({"t": {"datasource": uid, "queries": [query]}}, separators=(",", ":"))
        params = urlencode({"schemaVersion": 1, "panes": panes})
        return f"{self._settings.grafana_url.rstrip('/')}/explore?{params}"

    async def _search(self, search: Search, held: frozenset[str]) -> Hits:
        wanted = {"service.name": search.selector.name, **self._narrowing(search.selector)}
        tests = [f"resource.{key} = {_quoted(value)}" for key, value in wanted.items()]
        if search.failed:
            tests.append("status = error")
        if search.least_ms:
            tests.append(f"duration >= {round(search.least_ms * 1000)}us")
        params = {"q": f"{{ {' && '.join(tests)} }}", "limit": search.limit, "spss": 1}
        answer = await self.http.read(
            "GET", "/api/search", params=params | _seconds(search.start, search.end)
        )
        with self._understood():
            # It goes into a path, so nothing but a number will do.
            numbers = [int(each["traceID"], 16) for each in answer.get("traces", ())]
        ids = [canonical_id(f"{number:x}") for number in numbers[: search.limit]]
        return Hits(ids, await self._traces([key for key in ids if key not in held]))

    async def _traces(self, ids: list[str]) -> list[ParsedTrace]:
        bodies = [body for body in await together(map(self._get_trace, ids)) if body]
        return (await self._parse(parse_traces, bodies)).traces if bodies else []


def _seconds(start: float, end: float) -> dict[str, int]:
    return {"start": int(start), "end": max(math.ceil(end), int(start) + 1)}


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
