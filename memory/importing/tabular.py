"""Reads JSON Lines and CSV."""

import csv
import io
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from memory.importing.rows import FIELDS, Row, Unreadable, field_name

_LINES_ABOVE_HEADER = 20


def read_json_lines(text: str) -> Iterator[Row | Unreadable]:
    # A whole document, as `jq` prints it, is taken too.
    with suppress(ValueError, RecursionError):
        whole = json.loads(text)
        for item in whole if isinstance(whole, list) else [whole]:
            yield _json_row(None, item)
        return
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            yield _json_row(number, json.loads(line))
        except (ValueError, RecursionError) as error:
            yield Unreadable(number, f"not valid JSON ({getattr(error, 'msg', 'too large')})")


def _json_row(line: int | None, value: Any) -> Row | Unreadable:
    if not isinstance(value, dict):
        return Unreadable(line, 'expected an object, such as {"title": "..."}')
    return Row(line, {field_name(key): item for key, item in value.items()})


def read_csv(text: str) -> Iterator[Row | Unreadable]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text).readlines()
    start, delimiter, header = _find_header(lines)
    if not header:
        yield Unreadable(None, f"no header row with title or body. Columns: {', '.join(FIELDS)}")
        return
    if twice := [field for field in FIELDS if header.count(field) > 1]:
        yield Unreadable(start, f"the header names {twice[0]} twice")
        return
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = start + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            last = start + reader.line_num
            yield Unreadable(line, f"a quotation mark is unpaired; skipped up to line {last}")
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            reason = f"more cells than the header has; quote text that holds {delimiter!r}"
            yield Unreadable(line, reason)
        elif any(cell.strip() for cell in cells) and [field_name(c) for c in cells] != header:
            yield Row(line, dict(zip(header, cells, strict=False)))


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The line and delimiter that give the most known columns. Titles may stand above it."""
    best: tuple[int, str, list[str]] = (0, ",", [])
    most = 0
    for number, line in enumerate(lines[:_LINES_ABOVE_HEADER], start=1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [field_name(cell) for cell in cells]
            known = len(set(names) & set(FIELDS))
            if known > most and {"title", "body"} & set(names):
                best, most = (number, delimiter, names), known
    return best
