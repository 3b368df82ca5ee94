"""`watchmate runbooks`: the knowledge base."""

import typer

from bot.cli.runbooks import drafting, finding, folders

app = typer.Typer(help="Import, search and draft runbooks.", no_args_is_help=True)

app.command("import")(folders.import_folders)
app.command()(finding.search)
app.command()(finding.show)
app.command("list")(finding.list_pages)
app.command("folders")(folders.list_folders)
app.command()(folders.remove)
app.command()(drafting.recurring)
app.command()(drafting.draft)
