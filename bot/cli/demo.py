"""`demo`: a shop of real processes, a real fault, and the bot."""

import secrets
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import ConfigOption, JsonFlag, print_json, read_settings, run_until_signal, tell
from bot.demo.faults import SCENARIO_NAMES, SCENARIOS
from config.errors import InputError

if TYPE_CHECKING:
    from config.settings import Settings


def demo(
    context: typer.Context,
    scenario: Annotated[str, typer.Option(help=f"The fault: {SCENARIO_NAMES}.")] = "leak",
    yes: Annotated[
        bool, typer.Option("--yes", help="Ask and approve by itself; exit 0 if the shop recovers.")
    ] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Forget earlier demos' cases.")] = False,
    json_output: JsonFlag = False,
    config: ConfigOption = None,
) -> None:
    """Start the demo shop, break it, and open the terminal chat."""
    if scenario not in SCENARIOS:
        raise InputError(f"There is no scenario {scenario!r}. Choose from {SCENARIO_NAMES}.")
    if json_output and not yes:
        raise InputError("--json needs --yes: a conversation has no single result.")
    from bot.logging_setup import start_logging
    from memory.redaction import Redactor

    settings = read_settings(context, config)
    # Not `prepare`, which would fetch the redactor's key from the real database.
    start_logging(
        Redactor(secrets.token_bytes(32), settings.secrets(), settings.redaction), settings.logging
    )
    try:
        succeeded = run_until_signal(_demo(settings, scenario, yes, fresh, json_output))
    except RuntimeError as error:
        tell(f"watchmate: {error}")
        raise typer.Exit(1) from None
    if yes and not succeeded:
        raise typer.Exit(1)


async def _demo(
    settings: "Settings", scenario: str, yes: bool, fresh: bool, json_output: bool
) -> bool:
    from bot.chat.terminal.adapter import Screen
    from bot.demo.session import open_demo

    console = Screen(stderr=json_output)
    async with open_demo(settings, console, fresh=fresh, on_platforms=not yes) as running:
        if not yes:
            await running.chat(scenario)
            return True
        result, recovered = await running.play(scenario)
    if json_output and result:
        print_json(result)
    return recovered and result is not None
