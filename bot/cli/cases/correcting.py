"""`cases confirm`, `refute`, `share` and `forget`."""

import asyncio
import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli.cases.common import CaseId, named_case
from bot.cli.common import ConfigOption, JsonFlag, plain, prepare, print_json, tell
from config.errors import InputError

if TYPE_CHECKING:
    from config.settings import Settings
    from memory.cases.record import Case


def confirm(
    context: typer.Context,
    case_id: CaseId,
    cause: Annotated[str | None, typer.Option(help="The true cause, if it was another.")] = None,
    service: Annotated[str | None, typer.Option(help="The service that was at fault.")] = None,
    fix: Annotated[str | None, typer.Option(help="What fixed it.")] = None,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """Say that a case's cause is right, or give the true one."""
    from memory.cases.importing.rows import MAX_CASE_CHARACTERS, text_of
    from memory.cases.names import service_names

    typed = {"cause": cause, "service": service, "fix": fix}
    told = {name: text_of(value) for name, value in typed.items() if value is not None}
    for name, value in told.items():
        if not 0 < len(value) <= MAX_CASE_CHARACTERS:
            raise InputError(f"--{name} is {'too long' if value else 'empty'}.")
    settings = prepare(context, config)
    if name := told.get("service", ""):
        told["service"] = service_names(settings).get(name.casefold(), name)
    case = asyncio.run(_correct(settings, case_id, "confirm", told))
    _print(case, "is confirmed", as_json)


def refute(
    context: typer.Context, case_id: CaseId, as_json: JsonFlag = False, config: ConfigOption = None
) -> None:
    """Say that a case's cause is wrong. It is never offered as an answer again."""
    _print(
        asyncio.run(_correct(prepare(context, config), case_id, "refute")), "is refuted", as_json
    )


def share(
    context: typer.Context, case_id: CaseId, as_json: JsonFlag = False, config: ConfigOption = None
) -> None:
    """Let every channel, and `watchmate mcp`, recall a private case."""
    _print(asyncio.run(_correct(prepare(context, config), case_id, "share")), "is shared", as_json)


def forget(
    context: typer.Context,
    case_id: CaseId,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """Erase a case, its episodes and its evidence for good. It asks first only in a terminal."""
    settings = prepare(context, config)
    if not yes and sys.stdin is not None and sys.stdin.isatty():
        case = asyncio.run(_look_up(settings, case_id))
        case_id = case.id
        tell(plain(f"Erase {case.label} ({case.title}) for good? [y/N]"))
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            tell("Nothing was erased.")
            raise typer.Exit(1)
    case_id = asyncio.run(_forget(settings, case_id))
    if as_json:
        print_json({"id": case_id, "forgotten": True})
    else:
        print(plain(f"{case_id} is forgotten."))


async def _correct(
    settings: "Settings",
    case_id: str,
    how: Literal["confirm", "refute", "share"],
    told: dict[str, str] | None = None,
) -> "Case":
    from bot.chat.terminal.adapter import local_user
    from memory.cases.corrections import Corrections
    from memory.db.store import open_store

    async with open_store(settings) as store:
        case = await named_case(store, case_id)
        await getattr(Corrections(store), how)(case.id, local_user(), **(told or {}))
        return await named_case(store, case.id)


async def _look_up(settings: "Settings", case_id: str) -> "Case":
    from memory.db.store import open_store

    async with open_store(settings) as store:
        return await named_case(store, case_id)


async def _forget(settings: "Settings", case_id: str) -> str:
    from bot.chat.terminal.adapter import local_user
    from bot.views.words import Words
    from memory.cases import forgetting
    from memory.db.store import open_store
    from memory.phrases import Refusal
    from memory.search.recall import open_search

    async with open_store(settings) as store, open_search(store, settings) as search:
        case = await named_case(store, case_id)
        try:
            await forgetting.forget(store, case.id, local_user())
        except Refusal as refusal:
            tell(plain(Words(settings.zone, store.clock).text(refusal.reason, settings.language)))
            raise typer.Exit(1) from None
        await search.purge()
    return case.id


def _print(case: "Case", state: str, as_json: bool) -> None:
    from bot.cli.cases.printing import case_summary

    if as_json:
        print_json(case_summary(case))
    else:
        print(plain(f"{case.label} {state}: {case.title}"))
