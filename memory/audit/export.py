"""Entries as JSON Lines, and as CSV for a spreadsheet. Both are written as they are read."""

import csv
import json
import re
from collections.abc import AsyncIterable, Mapping
from typing import Any, TextIO

Entries = AsyncIterable[Mapping[str, Any]]

_COLUMNS = ("seq", "time", "kind", "actor", "thread", "run_id", "service", "data", "text", "hash")
# Excel's cells hold 32,767 UTF-16 units, and what is left over spills into new rows.
_LONGEST_CELL = 32_000
_CUT = "… [cut to fit a cell; the JSON Lines export has all of it]"
_NOT_READ_AS_TEXT = re.compile(
    # A formula, or the apostrophe itself, so that one can always be taken off again.
    r"\s*[=+\-@＝＋－＠']|[\t\r\n]"
    # A number, date or truth value. An id such as 12e345678901 is a number too.
    r"|\s*(?:[\d.(][\d\s.,:/%()e+-]*+|true\s*|false\s*)\Z",
    re.IGNORECASE,
)


async def write_json_lines(entries: Entries, file: TextIO) -> int:
    count = 0
    async for entry in entries:
        file.write(json.dumps(entry, ensure_ascii=False, default=repr) + "\n")
        count += 1
    return count


async def write_csv(entries: Entries, file: TextIO) -> int:
    # Without the byte-order mark, Excel reads Chinese in the machine's own code page.
    file.write("\ufeff")
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_COLUMNS)
    count = 0
    async for entry in entries:
        row = {**entry, "data": json.dumps(entry["data"], ensure_ascii=False)}
        writer.writerow([row["seq"], *(_as_text(row[column]) for column in _COLUMNS[1:])])
        count += 1
    return count


def guarded(text: str) -> str:
    """With an apostrophe in front, where a spreadsheet would not take it for text."""
    return f"'{text}" if _NOT_READ_AS_TEXT.match(text) else text


def _as_text(value: object) -> str:
    text = str(value or "").replace("\0", "\ufffd")
    if len(units := text.encode("utf-16-le")) > 2 * _LONGEST_CELL:
        text = units[: 2 * _LONGEST_CELL].decode("utf-16-le", errors="ignore") + _CUT
    return guarded(text)
