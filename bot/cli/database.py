"""`database`: moving to PostgreSQL."""

import asyncio

import typer

from bot.cli.common import (
    ConfigOption,
    JsonFlag,
    print_json,
    read_settings,
    tell,
)
from config.errors import InputError

app = typer.Typer(help="Where the data is kept.", no_args_is_help=True)


@app.command()
def copy(
    context: typer.Context, json_output: JsonFlag = False, config: ConfigOption = None
) -> None:
    """Copy the SQLite database to the PostgreSQL that WATCHMATE_DATABASE_URL names."""
    from bot.logging_setup import start_logging
    from memory.db.database import FILE_NAME
    from memory.db.installation import redactor_for
    from memory.db.postgres.copying import copy_to_postgres, on_sqlite

    settings = read_settings(context, config)
    source = settings.data_dir / FILE_NAME
    if settings.database.url is None:
        raise InputError("Set WATCHMATE_DATABASE_URL to the empty PostgreSQL database to copy to.")
    if not source.is_file():
        raise InputError(f"There is nothing to copy at {source}. Check WATCHMATE_DATA_DIR.")
    # Not `prepare`, which would give the new database a key of its own.
    start_logging(redactor_for(on_sqlite(settings)))
    copied = asyncio.run(copy_to_postgres(settings))
    if json_output:
        print_json({"rows": copied.rows, "runs": copied.runs, "audit_ok": copied.audit.ok})
    else:
        print(
            f"Copied to {copied.location}. Rows: {sum(copied.rows.values())}. "
            f"Unfinished runs: {copied.runs}. Audit entries: {copied.rows['audit_log']}."
        )
    if not copied.audit.ok:
        tell(f"The audit log verifies neither before nor after the copy: {copied.audit.problem}")
    tell(f"Start each replica with the same WATCHMATE_DATABASE_URL. {source} is no longer served.")
