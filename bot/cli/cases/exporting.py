"""`cases export`."""

import sys
from typing import TYPE_CHECKING, TextIO

import typer

from bot.cli.cases.common import (
    EnvironmentOption,
    ErrorTypeOption,
    OutcomeOption,
    filters_of,
)
from bot.cli.common import (
    ConfigOption,
    JsonFlag,
    ServiceOption,
    SinceOption,
    UntilOption,
    prepare,
    print_json,
    run_until_signal,
    tell,
)
from bot.cli.exporting import FormatOption, OutputOption, destination, wants_csv
from config.errors import InputError

if TYPE_CHECKING:
    from config.settings import Settings
    from memory.search.query import Filters


def export(
    context: typer.Context,
    output: OutputOption = None,
    form: FormatOption = None,
    service: ServiceOption = None,
    environment: EnvironmentOption = None,
    error_type: ErrorTypeOption = None,
    outcome: OutcomeOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """Write the cases, private ones too, with their episodes. `import` reads them back."""
    from memory.cases.importing.rows import MAX_FILE_BYTES

    ending = output.suffix.lower() if output else ""
    if ending in (".xlsx", ".xls", ".gz"):
        raise InputError(f"An export is plain JSON Lines or CSV, so {output} would mislead.")
    as_csv = wants_csv(output, form, as_json)
    if not output and sys.stdout is None:
        raise InputError("Standard output is closed. Add --output FILE.")
    settings = prepare(context, config)
    only = filters_of(context, settings)
    with destination(output) as file:
        count = run_until_signal(_export(settings, file, only, as_csv))
        if count is None:
            tell("Interrupted before the export was whole.")
            raise typer.Exit(1)
    if output and output.stat().st_size > MAX_FILE_BYTES:
        tell("The file is too large to import in one piece. Export by --since and --until.")
    if as_json and output:
        print_json({"cases": count, "path": str(output)})
    else:
        tell(f"Exported {count} {'case' if count == 1 else 'cases'}.")


async def _export(settings: "Settings", file: TextIO, only: "Filters", as_csv: bool) -> int:
    from bot.chat.terminal.adapter import local_user
    from memory.audit import Entry
    from memory.cases.importing.exporter import export_cases
    from memory.db.store import open_store

    async with open_store(settings) as store:
        asked = only.model_dump(exclude_none=True)
        await store.audit.record(Entry("cases_exported", local_user(), data=asked))
        return await export_cases(store, file, only, as_csv=as_csv)
