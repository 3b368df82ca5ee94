"""`cases import`."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.cases.common import (
    wait_for_vectors,
)
from bot.cli.cases.import_report import explain, report_json, summary
from bot.cli.common import ConfigOption, JsonFlag, prepare, print_json, run_until_signal, tell
from config.errors import InputError

if TYPE_CHECKING:
    from config.settings import Settings
    from memory.cases.importing.options import ImportOptions
    from memory.cases.importing.report import ImportReport
    from memory.cases.importing.writing import Writer
    from memory.db.store import Store
    from memory.files.days import DateOrder


_PROGRESS_SECONDS = 5


def import_files(
    context: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(help="JSON, CSV, xlsx, Markdown, PDF, Word, HTML, or folders of them."),
    ],
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=COLUMN", help="Such as title=Summary, or 'title=#2'."),
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Leave this column out.")
    ] = None,
    sheet: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Read only this sheet.")
    ] = None,
    day_first: Annotated[bool, typer.Option("--day-first", help="01/02/26 is 1 February.")] = False,
    month_first: Annotated[
        bool, typer.Option("--month-first", help="01/02/26 is 2 January.")
    ] = False,
    year_first: Annotated[bool, typer.Option("--year-first", help="26/02/01 is in 2026.")] = False,
    timezone: Annotated[
        str | None, typer.Option(help="Of times that name none. Default: the configured one.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as big5. Default: detected.")] = None,
    id_prefix: Annotated[str, typer.Option(help="Keeps two trackers' ids apart.")] = "",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace what was corrected or forgotten since.")
    ] = False,
    no_model: Annotated[
        bool, typer.Option("--no-model", help="Pick excerpts, though a model is configured.")
    ] = False,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """Import past incidents. Safe to repeat. Exits 2 if a row was rejected, keeping the rest."""
    from memory.cases.importing.options import ImportOptions
    from memory.cases.names import environment_names, service_names

    settings = prepare(context, config)
    options = ImportOptions(
        columns=tuple(map(_column, column or [])),
        skipped=tuple(skip or []),
        sheets=tuple(sheet or []),
        date_order=_date_order({"day": day_first, "month": month_first, "year": year_first}),
        encoding=encoding and _encoding(encoding),
        id_prefix=_id_prefix(id_prefix),
        overwrite=overwrite,
        services=service_names(settings),
        environments=environment_names(settings),
    )
    if timezone is not None:
        settings = _in_zone(settings, timezone)
    report = run_until_signal(_import(settings, paths, options, no_model))
    if report is None:
        tell("Interrupted. What was stored stays; run the same command again for the rest.")
        raise typer.Exit(1)
    if as_json:
        print_json(report_json(report))
    else:
        print(summary(report))
    if report.rejected:
        raise typer.Exit(2)


async def _import(
    settings: "Settings", paths: list[Path], options: "ImportOptions", no_model: bool
) -> "ImportReport":
    from bot.chat.terminal.adapter import local_user
    from memory.cases.importing.importer import import_cases
    from memory.db.store import open_store
    from memory.search.recall import open_search

    told = -float(_PROGRESS_SECONDS)

    def show_progress(report: "ImportReport") -> None:
        nonlocal told
        if sum(report.counts().values()) >= 100 and time.monotonic() - told >= _PROGRESS_SECONDS:
            told = time.monotonic()
            tell(f"So far: {summary(report)}")

    async with open_store(settings) as store, open_search(store, settings) as cases:
        async with nullcontext() if no_model else _writer(settings, store) as writer:
            report = await import_cases(
                store, paths, settings.zone, local_user(), options, show_progress, writer
            )
        # Before the embedding, which may take long enough to be interrupted.
        explain(report)
        if any(report.counts().values()):
            # Builds the keyword index, which the first search would otherwise have to.
            await cases.count()
            await wait_for_vectors(cases)
    return report


@asynccontextmanager
async def _writer(settings: "Settings", store: "Store") -> AsyncIterator["Writer | None"]:
    if not settings.model.name:
        yield None
        return
    from agent.reasoners.model.write_ups import WriteUpReader
    from bot.chat.terminal.adapter import local_user
    from bot.views.words import Words

    settings.model.check_usable()
    reader = WriteUpReader(settings, store, Words(settings.zone, store.clock).text, local_user())
    try:
        yield reader
    finally:
        await reader.close()


def _column(typed: str) -> tuple[str, str]:
    from memory.cases.importing.headings import FIELDS, bare

    name, _, column = typed.partition("=")
    field = next((field for field in FIELDS if bare(field) == bare(name)), None)
    if field is None or not column.strip():
        fields = ", ".join(FIELDS)
        raise InputError(f"--column {typed}: expected FIELD=COLUMN, where FIELD is one of {fields}")
    return field, column.strip()


def _date_order(flags: dict["DateOrder", bool]) -> "DateOrder | None":
    given = [order for order, is_set in flags.items() if is_set]
    if len(given) > 1:
        raise InputError(f"--{given[0]}-first and --{given[1]}-first contradict each other.")
    return given[0] if given else None


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"--encoding: {name!r} is not an encoding such as big5.") from None
    return name


def _id_prefix(prefix: str) -> str:
    if len(prefix) > 40 or not prefix.isprintable() or " " in prefix:
        raise InputError("--id-prefix: expected a short word, such as jira-")
    return prefix


def _in_zone(settings: "Settings", name: str) -> "Settings":
    from zoneinfo import available_timezones

    if name not in available_timezones():
        raise InputError(f"--timezone: {name!r} is not a time zone name such as Asia/Shanghai.")
    return settings.model_copy(update={"timezone": name})
