"""Reads the bodies of webhooks. Fields that it does not know are passed over."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from agent.tools.tool import describe_errors
from bot.alerts.alert import Incoming, fingerprint_of
from config.errors import InputError
from config.section import ANY_CASE, ONE_OR_MORE
from memory.change_record import ChangeKind

ShapeT = TypeVar("ShapeT")

MOST_ALERTS = 20_000
MOST_CHANGES = 100
_LONGEST_TEXT = 20_000


def _in_utc(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _as_text(value: object) -> object:
    return json.dumps(value) if isinstance(value, bool) else value


Time = Annotated[datetime, AfterValidator(_in_utc)]
Text = Annotated[str, BeforeValidator(_as_text), Field(max_length=_LONGEST_TEXT)]
Status = Annotated[Literal["firing", "resolved"], ANY_CASE]


class _Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """A template that has nothing to say leaves null, or an empty string."""
        if not isinstance(given, dict):
            raise ValueError("expected a JSON object")
        return {name: value for name, value in given.items() if value not in (None, "")}


class _GroupedAlert(_Shape):
    status: Status
    labels: dict[str, Text]
    annotations: dict[str, str] = {}
    startsAt: Time | None = None
    endsAt: Time | None = None


class _Group(_Shape):
    """Alertmanager's format, which Grafana's extends."""

    alerts: list[_GroupedAlert] = Field(max_length=MOST_ALERTS)
    groupLabels: dict[str, str] = {}
    truncatedAlerts: NonNegativeInt = 0


class _PlainAlert(_Shape):
    name: Text = Field(min_length=1, validation_alias=AliasChoices("name", "title", "alertname"))
    status: Status = "firing"
    summary: Text = Field("", validation_alias=AliasChoices("summary", "description", "message"))
    id: Text = ""
    service: Text = ""
    environment: Text = ""
    severity: Text = ""
    labels: dict[str, Text] = {}
    time: Time | None = None


class PostedChange(_Shape):
    kind: Annotated[ChangeKind, ANY_CASE] = Field(validation_alias=AliasChoices("kind", "type"))
    services: Annotated[list[Text], ONE_OR_MORE] = Field(
        [], max_length=MOST_CHANGES, validation_alias=AliasChoices("service", "services")
    )
    environment: Text = ""
    summary: Text = Field("", validation_alias=AliasChoices("summary", "description"))
    version: Text = ""
    author: Text = ""
    id: Text = ""
    time: Time | None = None


def read_group(body: bytes, now: float) -> list[Incoming]:
    """Like the other readers, it raises `InputError`."""
    group = _shaped(_parsed(body), _Group)
    # With no labels to group by, all alerts are in one group, which then says nothing.
    key = fingerprint_of(group.groupLabels) if group.groupLabels else ""
    alerts = []
    for each in group.alerts:
        labels, firing = dict(each.labels), each.status == "firing"
        notes = {name.lower(): text for name, text in each.annotations.items()}
        summary = notes.get("summary") or notes.get("description") or notes.get("message", "")
        alerts.append(
            Incoming(
                fingerprint=fingerprint_of(each.labels),
                name=labels.pop("alertname", "") or "unnamed",
                firing=firing,
                at=_no_later(each.startsAt if firing else each.endsAt, now),
                # Whole or not at all, since a cut could leave half of a secret.
                summary=summary if len(summary) <= _LONGEST_TEXT else "",
                labels=labels,
                group=key,
                left_out=group.truncatedAlerts,
            )
        )
    return alerts


def read_plain(body: bytes, now: float) -> list[Incoming]:
    alerts = []
    for each in _one_or_more(body, _PlainAlert, MOST_ALERTS):
        identity = each.id or (each.name, each.service, each.environment, each.labels)
        named = each.model_dump(include={"service", "environment", "severity"})
        alerts.append(
            Incoming(
                fingerprint=fingerprint_of(identity),
                name=each.name,
                firing=each.status == "firing",
                at=_no_later(each.time, now),
                summary=each.summary,
                labels=each.labels | {label: value for label, value in named.items() if value},
            )
        )
    return alerts


def read_changes(body: bytes) -> list[PostedChange]:
    return _one_or_more(body, PostedChange, MOST_CHANGES)


def _no_later(moment: datetime | None, now: float) -> float:
    """Go writes the year 1 for no time at all."""
    return min(moment.timestamp(), now) if moment and moment.year >= 1970 else now


def _one_or_more(body: bytes, shape: type[ShapeT], most: int) -> list[ShapeT]:
    given = _parsed(body)
    if not isinstance(given, list):
        return [_shaped(given, shape)]
    if len(given) > most:
        raise InputError(f"the list has {len(given)} entries, and the limit is {most}")
    return _shaped(given, list[shape])  # type: ignore[valid-type]


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the body is not JSON: {error}") from None


def _shaped(given: Any, shape: type[ShapeT]) -> ShapeT:
    try:
        return TypeAdapter(shape).validate_python(given)
    except ValidationError as error:
        raise InputError(describe_errors(error).replace("Value error, ", "")) from None
