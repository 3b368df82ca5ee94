"""What every command shares. Keep imports here light: `--help` pays for them."""

import asyncio
import json
import re
import signal
import sys
from collections.abc import Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from config.settings import Settings

ResultT = TypeVar("ResultT")

# JSON lets these stand, but some readers break lines at them, and terminals obey some.
_UNESCAPED = re.compile(r"[\x7f-\x9f\u2028\u2029]")

JsonFlag = Annotated[
    bool, typer.Option("--json", help="Print one JSON object a line, and nothing else.")
]
ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", help="The YAML file. Default: WATCHMATE_CONFIG or ./watchmate.yaml."),
]
ServiceOption = Annotated[str | None, typer.Option(help="A name, an alias or ENVIRONMENT/NAME.")]
SinceOption = Annotated[
    str | None, typer.Option(help="Such as 2026-03-01, '2026-03-01 10:00', yesterday or 2h.")
]
UntilOption = Annotated[str | None, typer.Option(help="As --since. A date counts to its end.")]


def read_settings(context: typer.Context, config: Path | None) -> "Settings":
    """`--config` may stand before or after the command."""
    from config.loader import load_settings

    return load_settings(config or context.find_root().params.get("config"))


def prepare(context: typer.Context, config: Path | None, *, service: bool = False) -> "Settings":
    """Loads the settings and starts logging."""
    from bot.logging_setup import start_logging
    from memory.db.installation import redactor_for

    settings = read_settings(context, config)
    start_logging(redactor_for(settings), settings.logging, service=service)
    if settings.log_formats:
        from agent.analysis.logs.own_formats import use_formats

        use_formats(settings.log_formats)
    return settings


def run_until_signal(work: Coroutine[Any, Any, ResultT]) -> ResultT | None:
    """Ctrl-C, SIGTERM and a closed terminal all end the work in good order, and give None.

    A further signal cuts short whichever step of that is under way.
    """

    async def guarded() -> ResultT | None:
        task = asyncio.create_task(work)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        await asyncio.wait([task])
        return None if task.cancelled() else task.result()

    return asyncio.run(guarded())


def print_json(value: Any) -> None:
    line = json.dumps(value, ensure_ascii=False)
    print(_UNESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", line), flush=True)


def tell(text: str) -> None:
    """Progress goes to standard error, so that standard output holds results alone."""
    print(text, file=sys.stderr, flush=True)


def plain(text: str) -> str:
    """As `printable`, for text of several lines."""
    from bot.chat.terminal.render import printable

    return re.sub(r"[^\t\n]+", lambda part: printable(part[0]), text)
