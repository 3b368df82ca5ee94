"""`watchmate cases`: past incidents."""

import typer

from bot.cli.cases import correcting, drafting, exporting, finding, importing

app = typer.Typer(help="Past incidents: import, search, correct and export.", no_args_is_help=True)

app.command("import")(importing.import_files)
app.command()(exporting.export)
app.command()(finding.search)
app.command()(finding.show)
app.command("list")(finding.list_cases)
app.command()(drafting.postmortem)
for command in (correcting.confirm, correcting.refute, correcting.share, correcting.forget):
    app.command()(command)
