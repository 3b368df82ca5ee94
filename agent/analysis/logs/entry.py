"""One event in a log: a line, with the stack trace or other lines that belong to it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from agent.analysis.digests import Level
from agent.analysis.logs.table import Format

# For a line that names no level: its words raised it, its format or a collector gave it, the line
# belongs to the entry before it, or a configured pattern was given up on it.
Basis = Literal["", "words", "given", "collector", "detail", "too_slow"]


class Request(NamedTuple):
    """What a line says of a request. A status of 0 means that none was sent."""

    status: int
    method: str = ""
    target: str = ""
    seconds: float | None = None
    upstream: str = ""
    upstream_status: str = ""
    upstream_name: str = ""


@dataclass(slots=True)
class LogEntry:
    """Its text is as it was written, secrets included."""

    # The first line, outside any container's wrapping or syslog priority. Under a heading, the
    # second too.
    text: str
    # What the line says, without its time and level.
    message: str
    time: float | None = None
    level: Level = "info"
    status: int | None = None
    # Whether the line itself gave these, as a stack frame never does.
    names_time: bool = False
    names_level: bool = False
    indented: bool = False
    # The message's `chatter_key`, if the parser came by it. Whoever changes the message clears it.
    key: Hashable = field(default=None, compare=False, repr=False)
    structured: bool = False
    too_long: bool = False
    lines: int = 1
    more_text: list[str] = field(default_factory=list)
    # The first and the last exception of its stack trace.
    causes: Sequence[str] = ()
    basis: Basis = ""
    # Its time was taken from another line, or from the file.
    undated: bool = False
    request: Request | None = None
    # Where the line begins behind a collector's prefix, and which writer that prefix names.
    inner: int = 0
    source: str = ""
    # Where a line of a stack trace begins behind a logger's header.
    trace_at: int = 0
    # Set if the format says which further lines belong to it.
    format: Format | None = None
    # Its message is on the next line.
    is_heading: bool = False
    # All the records of a line that holds several.
    batch: "list[LogEntry] | None" = None

    def mentions(self, folded_keyword: str) -> bool:
        parts = (self.text, self.message, *self.causes, *self.more_text)
        return any(folded_keyword in part.casefold() for part in parts)
