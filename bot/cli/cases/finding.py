"""`cases search`, `show` and `list`."""

import asyncio
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.cases.common import (
    CaseId,
    EnvironmentOption,
    ErrorTypeOption,
    OutcomeOption,
    filters_of,
    named_case,
    wait_for_vectors,
)
from bot.cli.common import (
    ConfigOption,
    JsonFlag,
    ServiceOption,
    SinceOption,
    UntilOption,
    plain,
    prepare,
    print_json,
    tell,
)
from bot.cli.searching import QUERY_SECONDS, queries
from config.errors import InputError

if TYPE_CHECKING:
    from config.settings import Settings
    from memory.cases.record import Case
    from memory.search.query import Filters


def search(
    context: typer.Context,
    text: Annotated[str, typer.Argument(help="What happened, or - to read one query a line.")],
    k: Annotated[int, typer.Option("-k", min=1, max=10**6, help="How many cases to list.")] = 5,
    service: ServiceOption = None,
    environment: EnvironmentOption = None,
    error_type: ErrorTypeOption = None,
    outcome: OutcomeOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """List the cases most like a description or an error line."""
    if not text.strip():
        raise InputError("The search text is empty. Say what happened, or paste an error line.")
    if text == "-" and sys.stdin is None:
        raise InputError("`search -` reads its queries from standard input, which is closed.")
    settings = prepare(context, config)
    asyncio.run(_search(settings, text, k, filters_of(context, settings), as_json))


def show(
    context: typer.Context, case_id: CaseId, as_json: JsonFlag = False, config: ConfigOption = None
) -> None:
    """Show one case, with the steps of its investigation."""
    asyncio.run(_show(prepare(context, config), case_id, as_json))


def list_cases(
    context: typer.Context,
    last: Annotated[
        int | None, typer.Option("--last", "-n", min=1, help="Only the newest N.")
    ] = None,
    service: ServiceOption = None,
    environment: EnvironmentOption = None,
    error_type: ErrorTypeOption = None,
    outcome: OutcomeOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """List the cases, newest first."""
    from bot.cli.cases.printing import case_line, case_summary

    settings = prepare(context, config)
    found = asyncio.run(_newest_first(settings, filters_of(context, settings)))
    for case in found[:last]:
        if as_json:
            print_json(case_summary(case))
        else:
            print(case_line(case, settings.zone))
    if not found:
        tell("No case matches.")


async def _search(settings: "Settings", text: str, k: int, only: "Filters", as_json: bool) -> None:
    from bot.cli.cases.printing import case_summary, hit_lines, result_line
    from memory.db.store import open_store
    from memory.keys import Audience
    from memory.search.recall import open_search

    async with (
        open_store(settings, appends=False) as store,
        open_search(store, settings, query_seconds=QUERY_SECONDS) as cases,
    ):
        with_vectors = await wait_for_vectors(cases)
        for query in queries(text):
            found = await cases.search(query, Audience(operator=True), k, only=only)
            if with_vectors and found.keywords_only:
                tell("The embedding model did not answer, so this search used keywords alone.")
            shown = store.redactor.redact(query)
            if as_json:
                hits = [case_summary(h.case) | h.model_dump(exclude={"case"}) for h in found.hits]
                print_json({"query": shown, "hits": hits, "keywords_only": found.keywords_only})
                continue
            matching = [hit for hit in found.hits if hit.score > 0]
            if text == "-":
                print(result_line(shown, matching), flush=True)
                continue
            if not any(hit.related for hit in matching):
                print(plain(f"No case is like: {shown}"))
            elif not any(hit.relevant for hit in matching):
                print(plain(f"No case is clearly the same as: {shown}"))
            for hit in matching:
                print(hit_lines(hit, settings.zone))


async def _show(settings: "Settings", case_id: str, as_json: bool) -> None:
    from bot.cli.cases.printing import case_page
    from memory.cases.episodes import episodes_of
    from memory.db.store import open_store

    async with open_store(settings, appends=False) as store:
        case = await named_case(store, case_id)
        async with store.database.read() as connection:
            episodes = (await episodes_of(connection, [case.id]))[case.id]
    if as_json:
        steps = [step.model_dump() for step in episodes]
        print_json({**case.model_dump(), "outcome": case.outcome, "episodes": steps})
    else:
        print(case_page(case, episodes, settings.zone))


async def _newest_first(settings: "Settings", only: "Filters") -> list["Case"]:
    from memory.cases.selection import case_pages
    from memory.db.store import open_store

    async with open_store(settings, appends=False) as store:
        found = [
            case.model_copy(update={"body": ""})
            async for page in case_pages(store, only)
            for case in page
        ]
    return sorted(found, key=lambda case: case.created or 0, reverse=True)
