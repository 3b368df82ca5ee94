"""Every setting, typed. docs/configuration.md describes them."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    model_validator,
)


def _matching(pattern: str, expected: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"expected {expected}")
        return value

    return AfterValidator(check)


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone name such as Asia/Shanghai") from None
    return name


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


HttpUrl = Annotated[str, _matching(r"https?://[^\s/]+\S*", "a URL that starts with http(s)://")]
PersonId = Annotated[
    str,
    _matching(
        r"(slack|feishu|terminal)(:[^\s:]+){1,2}",
        "platform:id, such as slack:U024BE7LH, feishu:ou_7d8a6e6d or terminal:LOGIN",
    ),
]
ChannelId = Annotated[
    str, _matching(r"(slack|feishu|terminal):[^\s:]+", "platform:id, such as slack:C0123ABCD")
]


class Section(BaseModel):
    # A misspelt key must not silently switch a safeguard off.
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class SupervisorSource(Section):
    type: Literal["supervisor"]
    url: Annotated[str, _matching(r"(unix|https?)://.+", "unix:///PATH or http://HOST:PORT")]
    username: str | None = None
    password: SecretStr | None = None
    timeout_seconds: PositiveFloat = 30


class FileSettings(Section):
    path: str = Field(min_length=1)
    # Where a person can see the same data. {from} and {to} become Unix milliseconds.
    link: HttpUrl | None = None


class RuntimeSettings(Section):
    source: str
    name: str


class ReplicaBounds(Section):
    min: NonNegativeInt = 1
    max: PositiveInt

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"min ({self.min}) is above max ({self.max})")
        return self


class ServiceSettings(Section):
    name: str | None = None
    environment: str | None = None
    aliases: list[str] = []
    depends_on: list[str] = []
    logs: FileSettings | None = None
    metrics: FileSettings | None = None
    runtime: RuntimeSettings | None = None
    replicas: ReplicaBounds | None = None
    owner: Annotated[list[PersonId], BeforeValidator(_as_list)] = []


class VerificationSettings(Section):
    settle_seconds: NonNegativeFloat = 10
    hold_seconds: PositiveFloat = 60
    timeout_seconds: PositiveFloat = 300

    @model_validator(mode="after")
    def _can_finish(self) -> Self:
        if self.timeout_seconds < self.settle_seconds + self.hold_seconds:
            raise ValueError("timeout_seconds must cover settle_seconds plus hold_seconds")
        return self


class ApprovalSettings(Section):
    approvers: list[PersonId] = []
    expiry_minutes: PositiveFloat = 15
    verification: VerificationSettings = VerificationSettings()


class ModelSettings(Section):
    name: str | None = None
    base_url: HttpUrl | None = None
    api_key: SecretStr | None = None
    timeout_seconds: PositiveFloat = 45


class AgentSettings(Section):
    max_steps: PositiveInt = 8
    window_minutes: int = Field(default=60, ge=1, le=1440)
    tool_timeout_seconds: PositiveFloat = 45
    max_concurrent_runs: PositiveInt = 16


class MemorySettings(Section):
    # A hub name, a folder, or "none" for keywords alone.
    embedding_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    hits: PositiveInt = 3


class SlackSettings(Section):
    bot_token: SecretStr | None = None
    app_token: SecretStr | None = None
    api_url: HttpUrl = "https://slack.com/api/"
    mode: Literal["socket", "http"] = "socket"
    signing_secret: SecretStr | None = None


class FeishuSettings(Section):
    app_id: str | None = None
    app_secret: SecretStr | None = None
    domain: HttpUrl = "https://open.feishu.cn"
    mode: Literal["socket", "http"] = "socket"
    verification_token: SecretStr | None = None
    encrypt_key: SecretStr | None = None


class ChannelSettings(Section):
    environment: str | None = None
    services: list[str] | None = None
    language: Literal["en", "zh"] | None = None


class AccessSettings(Section):
    # None restricts nothing. An empty list lets nobody in.
    channels: list[ChannelId] | None = None
    askers: list[PersonId] | None = None
    # None allows them unless channels are restricted, which they would get around.
    direct_messages: bool | None = None
    shared_channels: list[ChannelId] = []
    stale_minutes: PositiveFloat = 30


class HttpSettings(Section):
    host: str = "127.0.0.1"
    port: int | None = Field(default=None, ge=1, le=65535)


class Settings(Section):
    environment: str = "production"
    language: Literal["en", "zh"] = "en"
    timezone: Annotated[str, AfterValidator(_known_zone)] = "UTC"
    data_dir: Path = Field(default_factory=lambda: user_data_path("watchmate"))
    sources: dict[str, SupervisorSource] = {}
    services: dict[str, ServiceSettings] = {}
    approvals: ApprovalSettings = ApprovalSettings()
    channels: dict[ChannelId, ChannelSettings] = {}
    access: AccessSettings = AccessSettings()
    model: ModelSettings = ModelSettings()
    agent: AgentSettings = AgentSettings()
    memory: MemorySettings = MemorySettings()
    slack: SlackSettings = SlackSettings()
    feishu: FeishuSettings = FeishuSettings()
    http: HttpSettings = HttpSettings()

    @model_validator(mode="after")
    def _references_resolve(self) -> Self:
        owners: dict[tuple[str, str], str] = {}
        for label, service in self.services.items():
            if service.runtime and service.runtime.source not in self.sources:
                raise ValueError(
                    f"services.{label}.runtime.source: {service.runtime.source!r} "
                    f"is not under sources ({', '.join(self.sources) or 'there are none'})"
                )
            for name in (service.name or label, *service.aliases):
                key = (service.environment or self.environment, name.casefold())
                if owners.setdefault(key, label) != label:
                    raise ValueError(f"services.{label}: {name!r} already names {owners[key]}")
        return self

    @model_validator(mode="after")
    def _channels_resolve(self) -> Self:
        environments = {self.environment, *(s.environment for s in self.services.values())}
        services = {service.name or label for label, service in self.services.items()}
        for name, channel in self.channels.items():
            if channel.environment and channel.environment not in environments:
                raise ValueError(
                    f"channels.{name}.environment: no service is in {channel.environment!r}"
                )
            if unknown := sorted(set(channel.services or []) - services):
                raise ValueError(f"channels.{name}.services: {unknown[0]!r} is not under services")
        return self

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def secrets(self) -> list[str]:
        """The bot's own credentials, for the redactor."""
        sections = [self.model, self.slack, self.feishu, *self.sources.values()]
        return [
            value.get_secret_value()
            for section in sections
            for _, value in section
            if isinstance(value, SecretStr)
        ]
