"""`audit`: who did what."""

import asyncio
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.common import ConfigOption, JsonFlag, prepare, print_json

if TYPE_CHECKING:
    from config.settings import Settings

app = typer.Typer(help="The audit log: who did what.", no_args_is_help=True)


@app.command("list")
def list_entries(
    context: typer.Context,
    last: Annotated[
        int | None, typer.Option("--last", "-n", min=1, max=10**9, help="Only the last N.")
    ] = None,
    brief: Annotated[bool, typer.Option("--brief", help="Leave out tool and model calls.")] = False,
    json_output: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """List the entries, oldest first."""
    asyncio.run(_list(prepare(context, config), last, brief, json_output))


@app.command()
def verify(
    context: typer.Context, json_output: JsonFlag = False, config: ConfigOption = None
) -> None:
    """Check the hash chain. Exits 1 and names the first bad entry."""
    asyncio.run(_verify(prepare(context, config), json_output))


async def _list(settings: "Settings", last: int | None, brief: bool, json_output: bool) -> None:
    from memory.audit import ROUTINE
    from memory.store import open_store

    async with open_store(settings) as store:
        async for entry in store.audit.entries(last=last, without=ROUTINE if brief else ()):
            if json_output:
                print_json(entry)
            else:
                print(_one_line(entry))


async def _verify(settings: "Settings", json_output: bool) -> None:
    from memory.store import open_store

    async with open_store(settings) as store:
        verdict = await store.audit.verify()
    if json_output:
        print_json({"ok": verdict.first_bad is None, **asdict(verdict)})
    elif verdict.first_bad is None:
        print(f"The chain in {store.database.path} is whole: {verdict.entries} entries.")
        print(f"Head: {verdict.head}")
    else:
        print(f"Entry {verdict.first_bad} is bad: {verdict.problem}.")
    if verdict.first_bad is not None:
        raise typer.Exit(1)


def _one_line(entry: dict[str, Any]) -> str:
    from bot.chat.terminal.render import printable
    from memory.phrases import shorten

    data = " ".join(f"{name}={value}" for name, value in entry["data"].items() if value)
    details = [entry["service"], data, shorten(entry["text"] or "", 100)]
    head = f"{entry['seq']:>5} {entry['time']} {entry['actor']:<20} {entry['kind']:<18}"
    return printable(" ".join(filter(None, [head, *details])))
