"""`runbooks search`, `show` and `list`. Each first brings the pages in line with their files."""

import asyncio
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import ConfigOption, JsonFlag, plain, prepare, print_json, tell
from bot.cli.runbooks.common import NO_RUNBOOKS, opened, wait_for_vectors
from bot.cli.searching import queries
from config.errors import InputError

if TYPE_CHECKING:
    from config.settings import Settings
    from memory.runbooks import Page, RunbookHit


def search(
    context: typer.Context,
    text: Annotated[
        str, typer.Argument(help="A symptom, an alert's name or link, or - for one query a line.")
    ],
    k: Annotated[int, typer.Option("-k", min=1, max=10**6, help="How many pages to list.")] = 5,
    as_json: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """List the runbooks that best fit a symptom or an alert."""
    if not text.strip():
        raise InputError("The search text is empty. Give a symptom, or an alert's name.")
    if text == "-" and sys.stdin is None:
        raise InputError("`search -` reads its queries from standard input, which is closed.")
    asyncio.run(_search(prepare(context, config), text, k, as_json))


def show(
    context: typer.Context,
    page_id: Annotated[str, typer.Argument(metavar="ID", help="Or an alert's name or link.")],
    as_json: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """Show one runbook as the bot has it, with its secrets redacted."""
    page = asyncio.run(_page(prepare(context, config), page_id))
    if as_json:
        print_json(page.model_dump())
    else:
        print(plain(page.text))


def list_pages(
    context: typer.Context, as_json: JsonFlag = False, config: ConfigOption = None
) -> None:
    """List the runbooks by id."""
    pages = asyncio.run(_pages(prepare(context, config)))
    for page in pages:
        if as_json:
            print_json(page.model_dump(exclude={"text"}))
        else:
            print(plain(f"{page.id}  {page.title}"))
    if not pages:
        tell(NO_RUNBOOKS)


async def _search(settings: "Settings", text: str, k: int, as_json: bool) -> None:
    async with opened(settings) as (store, runbooks):
        await runbooks.folders.sync()
        if not await runbooks.pages():
            tell(NO_RUNBOOKS)
        await wait_for_vectors(runbooks)
        for query in queries(text):
            hits, shown = await runbooks.search(query, k), store.redactor.redact(query)
            if as_json:
                print_json({"query": shown, "hits": [hit.model_dump() for hit in hits]})
                continue
            if not any(hit.relevant for hit in hits):
                print(plain(f"No runbook covers: {shown}"))
            for hit in hits:
                if hit.score > 0:
                    print(_hit_lines(hit))
            sys.stdout.flush()


def _hit_lines(hit: "RunbookHit") -> str:
    head = f"{hit.score:.2f}  {'relevant' if hit.relevant else 'weak':8}  {hit.id}  {hit.title}"
    passage = ": ".join(filter(None, [hit.section, hit.excerpt]))
    details = [passage, hit.link] if hit.relevant else []
    return plain("\n      ".join([head, *filter(None, details)]))


async def _page(settings: "Settings", name: str) -> "Page":
    async with opened(settings) as (_, runbooks):
        await runbooks.folders.sync()
        page = await runbooks.get(name)
        if page is None and (hit := await runbooks.for_alert(name, name)):
            page = await runbooks.get(hit.id)
    if page is None:
        raise InputError(f"There is no runbook {name!r}. Try: watchmate runbooks search TEXT")
    return page


async def _pages(settings: "Settings") -> list["Page"]:
    async with opened(settings) as (_, runbooks):
        await runbooks.folders.sync()
        return await runbooks.pages()
