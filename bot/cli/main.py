"""The `watchmate` command."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from bot.cli import audit, cases, database, runbooks
from bot.cli.backup import backup, prune, restore
from bot.cli.common import ConfigOption, tell
from bot.cli.demo import demo
from bot.cli.investigate import ask, replay
from bot.cli.logs import logs
from bot.cli.mcp import mcp
from bot.cli.record import record
from bot.cli.serve import chat, serve
from bot.cli.setup import InitCommand, doctor, init
from config.errors import InputError
from config.variables import export_library_variables

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"watchmate {version('watchmate')}")
        raise typer.Exit


VersionFlag = Annotated[
    bool,
    typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version."),
]


@app.callback()
def watchmate(config: ConfigOption = None, version: VersionFlag = False) -> None:
    """Investigates incidents, shows its evidence, and acts only when approved."""
    export_library_variables()


for command in (
    demo,
    init,
    doctor,
    serve,
    chat,
    ask,
    replay,
    record,
    logs,
    mcp,
    backup,
    restore,
    prune,
):
    app.command(cls=InitCommand if command is init else None)(command)
app.add_typer(cases.app, name="cases")
app.add_typer(runbooks.app, name="runbooks")
app.add_typer(audit.app, name="audit")
app.add_typer(database.app, name="database")


def main() -> None:
    # Imports make many objects that all stay, and by default they are searched again and again.
    gc.set_threshold(50_000)
    # NumPy's matrices are small here, and its idle threads spin on the cores that the bot needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Answers may be Chinese whatever the locale is.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app()
    except InputError as error:
        tell(f"watchmate: {error}")
        sys.exit(2)
    except Exception as error:
        # Imported late, because it brings SQLAlchemy with it.
        from memory.db.database import StorageError

        if not isinstance(error, StorageError):
            raise
        tell(f"watchmate: stopped, because the database cannot be used: {error}")
        sys.exit(1)
    finally:
        # Spares Python from taking apart every class and module on its way out.
        gc.freeze()
