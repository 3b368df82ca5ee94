"""What a file yields before it becomes cases."""

import re
from typing import Any, NamedTuple

FIELDS = ("id", "title", "body", "created", "service", "root_cause", "resolution")


class Row(NamedTuple):
    line: int | None
    fields: dict[str, Any]


class Unreadable(NamedTuple):
    line: int | None
    reason: str


def field_name(header: object) -> str:
    """Root Cause, root-cause and rootCause all name root_cause."""
    bare = re.sub(r"[\W_]", "", str(header)).casefold()
    return next((field for field in FIELDS if field.replace("_", "") == bare), str(header).strip())
