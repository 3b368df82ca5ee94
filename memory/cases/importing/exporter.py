"""Writes cases as JSON Lines or CSV, in the order of their ids."""

import csv
from collections.abc import AsyncIterator
from typing import Any, TextIO

from memory.cases.episodes import episodes_of
from memory.cases.importing.records import COLUMNS, as_json, to_cells, to_record
from memory.cases.selection import case_pages
from memory.db.store import Store
from memory.search.query import Filters

# Some readers break lines at these too, and JSON lets them stand as they are.
_LINE_BREAKS = str.maketrans({"\x85": r"\u0085", "\u2028": r"\u2028", "\u2029": r"\u2029"})


async def export_cases(store: Store, file: TextIO, only: Filters, *, as_csv: bool = False) -> int:
    """How many were written. Private cases are among them, marked as such."""
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    if as_csv:
        # Without the byte-order mark, Excel reads Chinese in the machine's own code page.
        file.write("\ufeff")
        writer.writerow(COLUMNS)
    count = 0
    async for record in _records(store, only):
        if as_csv:
            writer.writerows(to_cells(record))
        else:
            file.write(as_json(record).translate(_LINE_BREAKS) + "\n")
        count += 1
    return count


async def _records(store: Store, only: Filters) -> AsyncIterator[dict[str, Any]]:
    async for page in case_pages(store, only):
        async with store.database.read() as connection:
            steps = await episodes_of(connection, [case.id for case in page])
        for case in page:
            yield to_record(case, steps[case.id])
