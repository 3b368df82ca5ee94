"""What narrows a search, and how a hit explains itself."""

from typing import Literal, Protocol

from memory.keys import Outcome, Record


class Filterable(Protocol):
    """A case, or what an index keeps of one."""

    @property
    def service(self) -> str | None: ...
    @property
    def environment(self) -> str | None: ...
    @property
    def error_type(self) -> str: ...
    @property
    def outcome(self) -> Outcome: ...
    @property
    def created(self) -> float | None: ...


class Filters(Record):
    service: str | None = None
    environment: str | None = None
    error_type: str | None = None
    outcome: Outcome | None = None
    since: float | None = None
    until: float | None = None

    def admit(self, case: Filterable) -> bool:
        names = [
            (self.service, case.service),
            (self.environment, case.environment),
            (self.error_type, case.error_type),
            (self.outcome, case.outcome),
        ]
        if any(wanted and wanted.casefold() != (own or "").casefold() for wanted, own in names):
            return False
        if case.created is None:
            return self.since is None and self.until is None
        return (self.since is None or case.created >= self.since) and (
            self.until is None or case.created < self.until
        )


class Match(Record):
    """One reason why a case was found."""

    by: Literal["words", "meaning", "signature", "fingerprint", "service"]
    # What the two have in common, as a reader would recognise it. A few at most.
    shared: list[str] = []
