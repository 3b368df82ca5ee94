"""`runbooks recurring` and `draft`."""

import asyncio
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.cases.common import LanguageOption, language_of, named_case
from bot.cli.common import ConfigOption, JsonFlag, plain, prepare, print_json, tell
from config.errors import InputError

if TYPE_CHECKING:
    from bot.drafts.markdown import Draft
    from config.settings import Settings
    from memory.cases.recurrence import Recurrence
    from memory.keys import Language

_MOST_IDS = 5


def recurring(
    context: typer.Context,
    language: LanguageOption = None,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """List the troubles that keep coming back, and how their fixes have fared."""
    from bot.views.words import Words
    from memory.clock import Clock

    settings = prepare(context, config)
    words, wanted = Words(settings.zone, Clock()), language_of(language, settings)
    found = asyncio.run(_groups(settings))
    for group in found:
        told, ids = words.text(group.phrase(), wanted), [case.id for case in group.cases]
        if as_json:
            place = {"service": group.service, "environment": group.environment}
            figures = group.model_dump(include={"count", "days", "fixes"})
            print_json({**place, "summary": told, **figures, "cases": ids})
        else:
            more = f" and {len(ids) - _MOST_IDS} more" if len(ids) > _MOST_IDS else ""
            print(plain(f"{group.service or group.cases[0].title}: {told}"))
            print(plain(f"      Cases: {', '.join(ids[:_MOST_IDS])}{more}"))
    if found:
        tell(plain(f"To begin a runbook: watchmate runbooks draft {found[0].cases[0].id}"))
    else:
        tell("No trouble has recurred.")


def draft(
    context: typer.Context,
    case_id: Annotated[str, typer.Argument(metavar="CASE", help="Any case of the group.")],
    language: LanguageOption = None,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """Draft a runbook from a case and those like it, as Markdown."""
    settings = prepare(context, config)
    drafted = asyncio.run(_draft(settings, case_id, language_of(language, settings)))
    if as_json:
        print_json(drafted.model_dump())
    else:
        print(plain(drafted.markdown).rstrip("\n"))


async def _groups(settings: "Settings") -> list["Recurrence"]:
    from agent.definitions import import_definitions
    from memory.cases.recurrence import groups
    from memory.db.store import open_store
    from memory.keys import Audience

    # The actions say how a resolution speaks of them.
    import_definitions()
    async with open_store(settings, appends=False) as store:
        return await groups(store, Audience(operator=True))


async def _draft(settings: "Settings", case_id: str, language: "Language") -> "Draft":
    from bot.core import open_core
    from bot.drafts.runbook import runbook_draft
    from memory.keys import Audience

    async with open_core(settings) as core:
        case = await named_case(core.store, case_id)
        if case.kind == "fact":
            raise InputError(f"{case.label} is a remembered fact, and no incident.")
        if case.standing == "refuted" or not case.root_cause:
            raise InputError(
                f"{case.label} has no cause to go by. "
                f"Give one with: watchmate cases confirm {case.label} --cause TEXT"
            )
        # A runbook is for everyone, so other channels' private cases stay out of it.
        audience = Audience(channel=case.origin.channel)
        return await runbook_draft(core.store, core.ledger, core.words, case, audience, language)
