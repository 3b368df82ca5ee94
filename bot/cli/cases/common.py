"""What the commands under `cases` share."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.searching import embedded
from config.errors import InputError

if TYPE_CHECKING:
    from config.settings import Settings
    from memory.cases.record import Case
    from memory.db.store import Store
    from memory.keys import Language
    from memory.search.query import Filters
    from memory.search.recall import CaseSearch

CaseId = Annotated[str, typer.Argument(metavar="ID")]
EnvironmentOption = Annotated[str | None, typer.Option(help="Such as production.")]
ErrorTypeOption = Annotated[str | None, typer.Option(help="As `show` gives it.")]
LanguageOption = Annotated[str | None, typer.Option(help="en or zh. Default: the configured one.")]
OutcomeOption = Annotated[str | None, typer.Option(help="helped, failed or inconclusive.")]


def filters_of(context: typer.Context, settings: "Settings") -> "Filters":
    from memory.cases.selection import read_filters
    from memory.clock import Clock
    from memory.search.query import Filters

    typed = {name: context.params.get(name) for name in Filters.model_fields}
    return read_filters(settings, Clock().now(), **typed)


async def named_case(store: "Store", case_id: str) -> "Case":
    from memory.cases.repository import Cases
    from memory.keys import Audience

    case = await Cases(store).get(case_id, Audience(operator=True))
    if case is None:
        raise InputError(f"There is no case {case_id!r}. Try: watchmate cases search TEXT")
    return case


async def wait_for_vectors(cases: "CaseSearch") -> bool:
    return cases.wants_vectors and await cases.count() > 0 and await embedded(cases, "cases")


def language_of(typed: str | None, settings: "Settings") -> "Language":
    wanted = (typed or settings.language).lower()
    if wanted not in ("en", "zh"):
        raise InputError("--language: expected en or zh.")
    return "zh" if wanted == "zh" else "en"
