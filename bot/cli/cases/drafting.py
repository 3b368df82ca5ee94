"""`cases postmortem`."""

import asyncio
from typing import TYPE_CHECKING

import typer

from bot.cli.cases.common import CaseId, LanguageOption, language_of, named_case
from bot.cli.common import ConfigOption, JsonFlag, plain, prepare, print_json
from config.errors import InputError

if TYPE_CHECKING:
    from bot.drafts.markdown import Draft
    from config.settings import Settings
    from memory.keys import Language


def postmortem(
    context: typer.Context,
    case_id: CaseId,
    language: LanguageOption = None,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """Draft a blameless write-up of a case, as Markdown."""
    settings = prepare(context, config)
    draft = asyncio.run(_draft(settings, case_id, language_of(language, settings)))
    if as_json:
        print_json({"name": draft.name, "title": draft.title, "markdown": draft.markdown})
    else:
        print(plain(draft.markdown).rstrip("\n"))


async def _draft(settings: "Settings", case_id: str, language: "Language") -> "Draft":
    from bot.core import open_core
    from bot.drafts.postmortem import postmortem_draft
    from memory.keys import Audience

    async with open_core(settings) as core:
        case = await named_case(core.store, case_id)
        if case.kind == "fact":
            raise InputError(f"{case.id} is a remembered fact, and no incident.")
        audience = Audience(operator=True)
        return await postmortem_draft(
            core.store, core.ledger, core.words, case, audience, language, []
        )
