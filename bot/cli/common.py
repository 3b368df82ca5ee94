"""What every command shares. Keep imports here light: `--help` pays for them."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from config.settings import Settings

JsonFlag = Annotated[
    bool, typer.Option("--json", help="Print one JSON object a line, and nothing else.")
]
ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", help="The YAML file. Default: WATCHMATE_CONFIG or ./watchmate.yaml."),
]


def prepare(context: typer.Context, config: Path | None) -> "Settings":
    """Loads the settings and starts logging. `--config` may stand before or after the command."""
    from bot.logs import start_logging
    from config.loader import load_settings
    from memory.store import redactor_for

    settings = load_settings(config or context.find_root().params.get("config"))
    start_logging(redactor_for(settings))
    return settings


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False), flush=True)


def tell(text: str) -> None:
    """Progress goes to standard error, so that standard output holds results alone."""
    print(text, file=sys.stderr, flush=True)
