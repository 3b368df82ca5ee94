"""`watchmate cases`: past incidents."""

import typer

from bot.cli.cases import correcting, drafting, finding, transfer

app = typer.Typer(help="Past incidents: import, search, correct and export.", no_args_is_help=True)

app.command("import")(transfer.import_files)
app.command()(transfer.export)
app.command()(finding.search)
app.command()(finding.show)
app.command("list")(finding.list_cases)
app.command()(drafting.postmortem)
for command in (correcting.confirm, correcting.refute, correcting.share, correcting.forget):
    app.command()(command)
