"""`runbooks import`, `folders` and `remove`."""

import asyncio
import stat
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.common import (
    ConfigOption,
    JsonFlag,
    plain,
    prepare,
    print_json,
    run_until_signal,
    tell,
)
from bot.cli.runbooks.common import NO_RUNBOOKS, opened, page_count, wait_for_vectors
from config.errors import InputError

if TYPE_CHECKING:
    from config.settings import Settings
    from memory.runbooks.page_store import Synced


def import_folders(
    context: typer.Context,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Folders of Markdown, or single files.")
    ],
    as_json: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """Index runbooks and keep following their files. Exits 2 if any was rejected."""
    is_folder = {path: _is_folder(path) for path in paths}
    report = run_until_signal(_import(prepare(context, config), is_folder))
    if report is None:
        tell("Interrupted. What was stored stays; run the same command again for the rest.")
        raise typer.Exit(1)
    counts, rejected = report
    if as_json:
        print_json({**counts, "rejected": rejected})
    else:
        told = counts | {"rejected": len(rejected)}
        parts = [f"{count} {kind}" for kind, count in told.items() if count or kind == "added"]
        print(f"Runbooks: {', '.join(parts)}.")
    if rejected:
        raise typer.Exit(2)


def list_folders(
    context: typer.Context, as_json: JsonFlag = False, config: ConfigOption = None
) -> None:
    """List the folders that are followed, and what is wrong with any."""
    folders = asyncio.run(_folders(prepare(context, config)))
    for folder in folders:
        if as_json:
            print_json(folder)
        else:
            problem = f"  ({folder['problem']})" if folder["problem"] else ""
            print(plain(f"{folder['path']}  {page_count(folder['pages'])}{problem}"))
    if not folders:
        tell(NO_RUNBOOKS)


def remove(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(help="As it was imported.")],
    as_json: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """Stop following an imported folder, and drop its pages. Its files are not touched."""
    removed = asyncio.run(_remove(prepare(context, config), path))
    if as_json:
        print_json({"removed": removed})
    else:
        print(f"Removed {page_count(removed)}. The files are as they were.")


def _is_folder(path: Path) -> bool:
    try:
        return stat.S_ISDIR(path.stat().st_mode)
    except OSError as error:
        raise InputError(plain(f"{path}: {error.strerror}")) from None


async def _import(
    settings: "Settings", is_folder: dict[Path, bool]
) -> tuple[dict[str, int], list[dict[str, str]]]:
    from bot.chat.terminal.adapter import local_user
    from memory.runbooks.folders import Unavailable, printable
    from memory.runbooks.page_store import Synced

    counts, rejected = Counter(Synced().counts()), []
    async with opened(settings) as (_, runbooks):
        for path in is_folder:
            name = printable(str(path))
            try:
                synced = await runbooks.folders.add(path, local_user())
            except Unavailable as error:
                rejected.append({"path": name, "reason": str(error)})
                continue
            counts.update(synced.counts())
            _explain(synced)
            rejected += [
                {"path": f"{name}/{file}" if is_folder[path] else name, "reason": why}
                for file, why in synced.unreadable.items()
            ]
        for each in rejected:
            tell(plain(f"Rejected {each['path']}: {each['reason']}"))
        if counts.total():
            await wait_for_vectors(runbooks)
    return dict(counts), rejected


def _explain(synced: "Synced") -> None:
    for path in synced.added:
        if other := synced.other_ids.get(path):
            tell(plain(f"Another folder has a {path} too, so this one's id is {other}"))
    if synced.copies:
        twin = next(iter(synced.copies.values()))
        tell(plain(f"Left out {page_count(len(synced.copies))} stored already, such as {twin}"))


async def _folders(settings: "Settings") -> list[dict[str, Any]]:
    async with opened(settings) as (_, runbooks):
        await runbooks.folders.sync()
        return [
            {"path": path, "pages": pages, "problem": runbooks.folders.problems.get(path)}
            for path, pages in (await runbooks.folders.sizes()).items()
        ]


async def _remove(settings: "Settings", path: Path) -> int:
    from bot.chat.terminal.adapter import local_user

    async with opened(settings) as (_, runbooks):
        return await runbooks.folders.remove(path, local_user())
