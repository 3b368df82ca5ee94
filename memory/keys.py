"""How services, people and places are identified in everything that is stored."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Language = Literal["en", "zh"]
Visibility = Literal["public", "private"]
Standing = Literal["guessed", "confirmed", "refuted"]


class Record(BaseModel):
    """An immutable value that is stored as JSON."""

    model_config = ConfigDict(frozen=True)


class ServiceKey(Record):
    environment: str
    name: str

    def __str__(self) -> str:
        return f"{self.environment}/{self.name}"


class Person(Record):
    platform: str
    tenant: str
    id: str

    def __str__(self) -> str:
        return ":".join(filter(None, (self.platform, self.tenant, self.id)))

    @property
    def handle(self) -> str:
        """The short form, as listed under `approvals.approvers`."""
        return f"{self.platform}:{self.id}"


class Thread(Record):
    platform: str
    tenant: str
    channel: str
    id: str

    def __str__(self) -> str:
        return f"{self.channel_key}:{self.id}"

    @property
    def channel_key(self) -> str:
        return f"{self.platform}:{self.tenant}:{self.channel}"


class Origin(Record):
    """Where something was learned. What is private is recalled in that channel alone."""

    channel: str
    visibility: Visibility
    link: str | None = None


class Audience(Record):
    """Who will read a search's results."""

    channel: str | None = None
    # Whoever runs the command line can read the database file anyway.
    operator: bool = False
