"""What every command shares. Keep imports here light: `--help` pays for them."""

import asyncio
import json
import signal
import sys
from collections.abc import Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from config.settings import Settings

ResultT = TypeVar("ResultT")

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


def run_until_signal(work: Coroutine[Any, Any, ResultT]) -> ResultT | None:
    """Ctrl-C, SIGTERM and a closed terminal all end the work in good order, and give None."""

    async def guarded() -> ResultT | None:
        task = asyncio.create_task(work)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        await asyncio.wait([task])
        return None if task.cancelled() else task.result()

    return asyncio.run(guarded())


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False), flush=True)


def tell(text: str) -> None:
    """Progress goes to standard error, so that standard output holds results alone."""
    print(text, file=sys.stderr, flush=True)
