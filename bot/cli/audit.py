"""`audit`: who did what."""

import asyncio
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from bot.cli.common import (
    ConfigOption,
    JsonFlag,
    ServiceOption,
    SinceOption,
    UntilOption,
    prepare,
    print_json,
    read_settings,
    tell,
)
from bot.cli.exporting import FormatOption, OutputOption, destination, wants_csv
from config.errors import InputError

if TYPE_CHECKING:
    from config.settings import Settings
    from memory.audit import ChainVerdict
    from memory.audit.export import Entries

app = typer.Typer(help="The audit log: who did what.", no_args_is_help=True)

PersonOption = Annotated[str | None, typer.Option(help="Who acted, such as slack:U024BE7LH.")]
ThreadOption = Annotated[str | None, typer.Option(help="A Slack link, or a thread's id.")]
LastOption = Annotated[
    int | None, typer.Option("--last", "-n", min=1, max=10**9, help="Only the last N.")
]
BriefFlag = Annotated[bool, typer.Option("--brief", help="Leave out tool and model calls.")]


@app.command("list")
def list_entries(
    context: typer.Context,
    person: PersonOption = None,
    service: ServiceOption = None,
    thread: ThreadOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    last: LastOption = None,
    brief: BriefFlag = False,
    json_output: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """List the entries, oldest first."""
    from memory.audit.export import write_json_lines

    entries = _selected(_prepare(context, config), context.params)
    write = write_json_lines if json_output else _write_lines
    if not asyncio.run(write(entries, sys.stdout)):
        tell("No entry matches.")


@app.command()
def export(
    context: typer.Context,
    output: OutputOption = None,
    form: FormatOption = None,
    person: PersonOption = None,
    service: ServiceOption = None,
    thread: ThreadOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    last: LastOption = None,
    brief: BriefFlag = False,
    json_output: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """Write the entries as JSON Lines, or as CSV for a spreadsheet."""
    from memory.audit.export import write_csv, write_json_lines

    as_csv = wants_csv(output, form, json_output)
    entries = _selected(_prepare(context, config), context.params)
    with destination(output) as file:
        count = asyncio.run((write_csv if as_csv else write_json_lines)(entries, file))
    if json_output and output:
        print_json({"entries": count, "path": str(output)})
    else:
        tell(f"Exported {count} entries.")


@app.command()
def verify(
    context: typer.Context,
    head: Annotated[
        str | None, typer.Option(help="A card's receipt, or a full hash, that must be in the log.")
    ] = None,
    json_output: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """Check the hash chain. Exits 1 and names the first bad entry."""
    settings = _prepare(context, config)
    verdict = asyncio.run(_verify(settings, head))
    if json_output:
        print_json({"ok": verdict.ok, **asdict(verdict)})
    else:
        print(
            _describe(verdict, "PostgreSQL" if settings.database.url else settings.data_dir, head)
        )
    if not verdict.ok:
        raise typer.Exit(2 if verdict.key_problem in ("missing", "wrong") else 1)


@app.command()
def seal(
    context: typer.Context,
    replace_key: Annotated[
        bool, typer.Option("--replace-key", help="The log has another key, now retired or lost.")
    ] = False,
    json_output: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """Start using the configured key on a log that has entries, vouching for them as they are."""
    receipt = asyncio.run(_seal(_prepare(context, config), replace_key))
    if json_output:
        print_json({"sealed": receipt is not None, "receipt": receipt})
    else:
        print(f"Sealed. Receipt: {receipt}" if receipt else "The log has this key already.")


def _prepare(context: typer.Context, config: Path | None) -> "Settings":
    """Looks for the database first, since `prepare` would make the data folder, or the key."""
    from memory.db.database import FILE_NAME

    settings = read_settings(context, config)
    if url := settings.database.url:
        from memory.db.postgres.connection import PostgresEndpoint

        if not (endpoint := PostgresEndpoint(url.get_secret_value())).has_table("audit_log"):
            raise InputError(
                f"There is no audit log in {endpoint.name}. Check WATCHMATE_DATABASE_URL."
            )
        return prepare(context, config)
    path = settings.data_dir / FILE_NAME
    try:
        if not path.stat().st_size:
            raise InputError(f"There is no audit log: {path} is empty.")
    except OSError as error:
        raise InputError(
            f"There is no audit log to read at {path}: {error.strerror}. Check WATCHMATE_DATA_DIR."
        ) from None
    return prepare(context, config)


def _selected(settings: "Settings", options: dict[str, Any]) -> "Entries":
    from memory.audit import ROUTINE
    from memory.audit.filters import read_filter
    from memory.clock import Clock
    from memory.db.store import open_audit_log

    typed = {name: options[name] for name in ("person", "service", "thread", "since", "until")}
    only = read_filter(settings, Clock().now(), **typed)
    without = ROUTINE if options["brief"] else ()

    async def entries() -> "Entries":
        async with open_audit_log(settings) as audit:
            async for entry in audit.entries(last=options["last"], without=without, only=only):
                yield entry

    return entries()


async def _verify(settings: "Settings", head: str | None) -> "ChainVerdict":
    from memory.audit import Receipt
    from memory.audit.witness import Witness
    from memory.db.store import open_audit_log

    receipt = None if head is None else Receipt.parse(head)
    async with open_audit_log(settings) as audit:
        verdict = await audit.verify(receipt)
        if verdict.ok and not settings.database.url:
            missed = await Witness(settings.data_dir).missed_in(audit)
            verdict = await audit.verify(missed) if missed else verdict
    if verdict.ok and not verdict.entries:
        raise InputError("The audit log has no entries: it is new, or it has been emptied.")
    return verdict


async def _seal(settings: "Settings", replace_key: bool) -> str | None:
    from bot.chat.terminal.adapter import local_user
    from memory.db.store import open_audit_log

    async with open_audit_log(settings) as audit:
        if bad := (await audit.verify()).first_bad:
            tell(f"Entry {bad} is bad. `audit verify` will go on saying so.")
        return await audit.seal(local_user(), replace_key=replace_key)


def _describe(verdict: "ChainVerdict", place: Path | str, receipt: str | None) -> str:
    if verdict.first_bad:
        return f"Entry {verdict.first_bad} is bad: {verdict.problem}."
    if verdict.key_problem:
        linked = f"The {verdict.entries} entries link up, but no signature could be checked."
        return f"{verdict.problem}\n{linked}"
    if verdict.problem:
        return verdict.problem
    return "\n".join(
        [
            f"The chain in {place} is whole: {verdict.entries} entries.",
            f"Keyed since entry {verdict.keyed_from}." if verdict.keyed_from else "It has no key.",
            "The receipt is in it." if receipt else "Only --head RECEIPT can show a cut end.",
            f"Head: {verdict.head}",
        ]
    )


async def _write_lines(entries: "Entries", file: TextIO) -> int:
    from bot.chat.terminal.render import printable
    from memory.phrases import shorten

    count = 0
    async for entry in entries:
        data = " ".join(f"{name}={value}" for name, value in entry["data"].items() if value)
        details = [entry["service"], data, shorten(entry["text"] or "", 100)]
        head = f"{entry['seq']:>5} {entry['time']} {entry['actor']:<20} {entry['kind']:<18}"
        print(printable(" ".join(filter(None, [head, *details]))), file=file)
        count += 1
    return count
