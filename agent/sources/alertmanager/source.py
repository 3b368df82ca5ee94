"""Alertmanager's firing alerts, and silences."""

import asyncio
import json
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, TypeVar

from pydantic import AwareDatetime, BaseModel, Field

from agent.actions.controls import Controls
from agent.alerts.firing import ALWAYS_FIRING
from agent.analysis.alert import Alert
from agent.analysis.severity import rank_of, severity_of
from agent.sources.alertmanager.settings import AlertmanagerSettings
from agent.sources.common.http import HttpApi, HttpError
from agent.sources.protocols import Alerts, SourceError
from agent.sources.source import Check, Source, Surroundings, failed_check
from memory.phrases import shorten

MOST_ALERTS = 1000
AUTHOR = "watchmate"
_LONGEST_TEXT = 300
_URL_FIX = "Point url at the address that /api/v2/alerts is under."

ShapeT = TypeVar("ShapeT")


class _State(BaseModel):
    state: str


class _Posted(BaseModel):
    labels: dict[str, str]
    annotations: dict[str, str] | None = None
    starts: AwareDatetime = Field(alias="startsAt")
    status: _State


class _Matcher(BaseModel, frozen=True):
    name: str
    value: str
    isRegex: bool = False
    isEqual: bool = True


class _Silence(BaseModel):
    matchers: frozenset[_Matcher]
    comment: str
    author: str = Field(alias="createdBy")
    starts: AwareDatetime = Field(alias="startsAt")
    ends: AwareDatetime = Field(alias="endsAt")
    status: _State


class _Created(BaseModel):
    id: str = Field(alias="silenceID")


class Alertmanager(Source):
    def __init__(self, settings: AlertmanagerSettings, around: Surroundings) -> None:
        super().__init__(around)
        self._labels = settings.labels
        self._api = HttpApi("Alertmanager", settings, around.redactor)

    def alerts(self) -> Alerts:
        return self

    def controls(self, name: str) -> Controls | None:
        return None if name else Silences(self._api, self._labels)

    async def firing(self) -> list[Alert]:
        return await asyncio.to_thread(self._condensed, await self._posted())

    async def check(self) -> list[Check]:
        try:
            status = await _get(self._api, "status", dict[str, Any], {})
        except SourceError as error:
            return [failed_check("connection", error)]
        version = (status.get("versionInfo") or {}).get("version", "unknown")
        checks = [Check("connection", "ok", f"{self._api.label}, version {version}")]
        try:
            checks.append(await self._check_alerts())
        except SourceError as error:
            checks.append(failed_check("alerts", error))
        try:
            await _get(self._api, "silences", list[_Silence], self._labels)
            checks.append(Check("silences", "ok", "readable; the right to add one is not tested"))
        except SourceError as error:
            checks.append(failed_check("silences", error))
        return checks

    async def close(self) -> None:
        await self._api.close()

    async def _posted(self) -> list[_Posted]:
        posted = await _get(self._api, "alerts", list[_Posted], self._labels)
        if not posted and self._labels:
            others = await _get(self._api, "alerts", list[_Posted], {})
            for label, value in self._labels.items():
                if value and others and not any(label in alert.labels for alert in others):
                    reason = f"{self._api.label} has alerts, but none with a label {label}"
                    raise HttpError(reason, "Correct labels, or set it in external_labels.")
        return posted

    async def _check_alerts(self) -> Check:
        posted = await self._posted()
        count = sum(alert.labels.get("alertname") not in ALWAYS_FIRING for alert in posted)
        if count > MOST_ALERTS:
            detail = f"{count} firing, of which {MOST_ALERTS} are read"
            return Check("alerts", "warning", detail, "Narrow them with labels.")
        if self._labels and not posted:
            detail = f"none has {', '.join(_filters(self._labels))} now"
            return Check("alerts", "warning", detail, "If one should, correct labels.")
        return Check("alerts", "ok", f"{count} firing")

    def _condensed(self, posted: list[_Posted]) -> list[Alert]:
        """The most pressing first. Past the limit, repeats of one alert are the first to go."""
        real = [alert for alert in posted if alert.labels.get("alertname") not in ALWAYS_FIRING]
        real.sort(key=_urgency)
        repeats: Counter[tuple[str | None, ...]] = Counter()
        turns = []
        for position, alert in enumerate(real):
            kind = tuple(map(alert.labels.get, ("alertname", "namespace", "service", "job")))
            repeats[kind] += 1
            turns.append((repeats[kind], position))
        kept = sorted(position for _, position in sorted(turns)[:MOST_ALERTS])
        return [self._alert(real[position]) for position in kept]

    def _alert(self, posted: _Posted) -> Alert:
        redact = self.around.redactor.redact
        notes = {key.lower(): text for key, text in (posted.annotations or {}).items()}
        summary = notes.get("summary") or notes.get("description") or notes.get("message", "")
        runbook = notes.get("runbook_url") or notes.get("runbook", "")
        # Whole, because a silence must match them exactly.
        labels = {label: redact(value) for label, value in posted.labels.items()}
        return Alert(
            name=labels.pop("alertname", "unnamed"),
            since=posted.starts.timestamp(),
            severity=severity_of(labels),
            summary=shorten(redact(summary), _LONGEST_TEXT),
            labels=labels,
            runbook=redact(runbook) if runbook.startswith(("https://", "http://")) else None,
            muted=posted.status.state == "suppressed",
        )


class Silences(Controls):
    def __init__(self, api: HttpApi, labels: Mapping[str, str]) -> None:
        self._api = api
        # Every silence must have these.
        self.labels = labels

    async def add(self, matchers: dict[str, str], comment: str, began: float, ends: float) -> str:
        """Gives its id."""
        silence = {
            "matchers": [_Matcher(name=x, value=y).model_dump() for x, y in matchers.items()],
            "startsAt": _written(began),
            "endsAt": _written(ends),
            "createdBy": AUTHOR,
            "comment": comment,
        }
        answer = await self._api.send_once("POST", "/api/v2/silences", json=silence)
        return (await self._api.shaped(answer, _Created, _URL_FIX)).id

    async def has(self, matchers: dict[str, str], comment: str, began: float, ends: float) -> bool:
        named = {"alertname": matchers["alertname"]}
        wanted = frozenset(_Matcher(name=x, value=y) for x, y in matchers.items())
        return any(
            (each.author, each.comment, each.matchers) == (AUTHOR, comment, wanted)
            and _has_times(each, began, ends)
            for each in await _get(self._api, "silences", list[_Silence], named)
        )


def _has_times(silence: _Silence, began: float, ends: float) -> bool:
    """The server moves its start to when it arrived, and its end to when someone lifts it."""
    if abs(silence.ends.timestamp() - ends) < 0.01:
        return True
    is_lifted = silence.status.state == "expired" and silence.ends.timestamp() < ends
    return is_lifted and silence.starts.timestamp() > began - 0.01


def _urgency(alert: _Posted) -> tuple[bool, int, float]:
    rank = rank_of(severity_of(alert.labels))
    return alert.status.state == "suppressed", -rank, -alert.starts.timestamp()


def _written(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")


def _filters(labels: Mapping[str, str]) -> list[str]:
    return [f"{label}={json.dumps(value, ensure_ascii=False)}" for label, value in labels.items()]


async def _get(api: HttpApi, path: str, shape: type[ShapeT], labels: Mapping[str, str]) -> ShapeT:
    answer = await api.read("GET", f"/api/v2/{path}", params={"filter": _filters(labels)})
    return await api.shaped(answer, shape, _URL_FIX)
