"""Prometheus's HTTP API, as far as the servers that copy it have it too."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from agent.analysis.digests import Window
from agent.sources.common.http import HttpApi, HttpError
from agent.sources.prometheus.promql import Labels, exactly
from agent.sources.prometheus.settings import PrometheusSettings
from memory.phrases import shorten
from memory.redaction import Redactor

ShapeT = TypeVar("ShapeT")
URL_FIX = "Point url at the address that /api/v1/query is under, such as .../prometheus on Mimir."


class ResultRow(BaseModel):
    metric: dict[str, str] = {}
    values: list[tuple[float, float]] = []


class _Rows(BaseModel):
    result: list[ResultRow]


class _Answer(BaseModel):
    status: str
    data: Any = None
    error: str = ""
    warnings: list[str] | None = None


@dataclass(frozen=True)
class EvaluationGrid:
    """The times at which a query is evaluated. The last one is the window's end."""

    start: float
    end: float
    step: int

    @classmethod
    def over(cls, start: float, end: float, step: int) -> "EvaluationGrid":
        # The server rounds to milliseconds, which must not carry a sample past the end.
        last = math.floor(end * 1000 - 0.5) / 1000
        return cls(last - max(0, (end - start) // step) * step, last, step)


class PrometheusApi:
    def __init__(self, settings: PrometheusSettings, redactor: Redactor) -> None:
        self._http = HttpApi("Prometheus", settings, redactor)
        self._redactor = redactor
        self.label = self._http.label
        self.url = self._http.url
        self.scope = exactly(settings.labels)
        self._options = {
            # The server gives up first, so that it stops working and says why.
            "timeout": f"{settings.timeout_seconds * 0.9:.3f}",
            # Thanos would otherwise leave out a store that is down, which looks like less traffic.
            "partial_response": "false",
        }

    async def label_sets(self, query: str, at: float) -> list[Labels]:
        """The labels of each series that a query gives at one moment."""
        form = {"query": query, "time": f"{at:.3f}", **self._options}
        answer = await self._ask("POST", "query", data=form)
        return [row.metric for row in (await self._shaped(answer.data, _Rows)).result]

    async def rows(self, query: str, grid: EvaluationGrid) -> list[ResultRow]:
        rows, _ = await self.rows_and_warnings(query, grid, retry=True)
        return rows

    async def rows_and_warnings(
        self, query: str, grid: EvaluationGrid, *, retry: bool
    ) -> tuple[list[ResultRow], list[str]]:
        times = {"start": f"{grid.start:.3f}", "end": f"{grid.end:.3f}", "step": grid.step}
        form = {"query": query, **times, **self._options}
        answer = await self._ask("POST", "query_range", retry=retry, data=form)
        return (await self._shaped(answer.data, _Rows)).result, answer.warnings or []

    async def label_names(self, window: Window, selectors: Sequence[str] = ()) -> list[str]:
        return await self._from_index("labels", window, selectors)

    async def label_values(
        self, label: str, window: Window, selectors: Sequence[str] = ()
    ) -> list[str]:
        return await self._from_index(f"label/{label}/values", window, selectors)

    async def version(self) -> str | None:
        try:
            answer = await self._ask("GET", "status/buildinfo")
        except HttpError:
            return None  # Not every compatible server has it.
        return answer.data.get("version") if isinstance(answer.data, dict) else None

    async def close(self) -> None:
        await self._http.close()

    async def _from_index(self, path: str, window: Window, selectors: Sequence[str]) -> list[str]:
        """Such a request reads no samples."""
        params = {"start": int(window.start), "end": int(window.end) + 1, "match[]": selectors}
        answer = await self._ask("GET", path, params=params)
        return await self._shaped(answer.data or [], list[str])

    async def _ask(self, method: str, path: str, *, retry: bool = True, **request: Any) -> _Answer:
        send = self._http.read if retry else self._http.send_once
        try:
            answer = await self._shaped(await send(method, f"/api/v1/{path}", **request), _Answer)
        except HttpError as error:
            raise self._in_its_own_words(error) from None
        if answer.status != "success":
            raise self._said(answer.error or answer.status, None)
        return answer

    def _in_its_own_words(self, error: HttpError) -> HttpError:
        if error.status == 404:
            return HttpError(str(error), URL_FIX, error.status)
        try:
            said = _Answer.model_validate_json(error.body).error
        except ValidationError:
            return error
        return self._said(said, error.status) if said and not error.fix else error

    def _said(self, text: str, status: int | None) -> HttpError:
        return HttpError(
            f"{self.label} said: {shorten(self._redactor.redact(text), 400)}", status=status
        )

    async def _shaped(self, data: Any, shape: type[ShapeT]) -> ShapeT:
        return await self._http.shaped(data, shape, URL_FIX)
