"""`serve` and `chat`: the bot, on the chat platforms or in the terminal."""

import asyncio
import gc
from typing import TYPE_CHECKING

import typer

from bot.cli.common import ConfigOption, JsonFlag, prepare, print_json, run_until_signal, tell
from config.errors import ConfigError

if TYPE_CHECKING:
    from bot.core import Core
    from config.settings import Settings


def serve(context: typer.Context, config: ConfigOption = None) -> None:
    """Run the bot on every chat platform that has credentials."""
    # Starting is mostly imports, whose objects all stay. Looking for garbage in them is waste.
    gc.disable()
    run_until_signal(_serve(prepare(context, config, service=True)))


def chat(
    context: typer.Context, json_output: JsonFlag = False, config: ConfigOption = None
) -> None:
    """Talk to the same bot in the terminal."""
    run_until_signal((_chat_in_json if json_output else _chat)(prepare(context, config)))


async def _serve(settings: "Settings") -> None:
    import structlog

    from agent.sources.common.worker import retiring_workers
    from bot.app import chat_adapters, running_bot
    from bot.cli.audit_echo import log_entry
    from bot.core import open_core

    log = structlog.get_logger()
    adapters = chat_adapters(settings)
    if not adapters:
        raise ConfigError(
            "No chat platform has credentials. Set SLACK_BOT_TOKEN and SLACK_APP_TOKEN, "
            "or FEISHU_APP_ID and FEISHU_APP_SECRET, "
            "or use `watchmate chat` in the terminal."
        )
    async with open_core(settings) as core:
        core.store.audit.observers.append(log_entry)
        async with retiring_workers(), running_bot(core, adapters) as bot:
            gc.freeze()
            gc.enable()
            platforms = ", ".join(sorted(bot.connected)) or "no chat platform yet"
            log.info(f"Serving {platforms}. {_summary(core)}")
            try:
                await asyncio.Event().wait()
            finally:
                log.info("stopping once any action in hand is done; signal again not to wait")


async def _chat(settings: "Settings") -> None:
    from bot.app import running_bot
    from bot.chat.terminal.adapter import Screen, TerminalAdapter
    from bot.core import open_core
    from bot.terminal_chat import converse

    terminal = TerminalAdapter(Screen(), settings.data_dir)
    async with open_core(settings) as core, running_bot(core, [terminal]) as bot:
        tell(f'{_summary(core)} Type "help" for examples, "quit" to leave.')
        for action in await core.ledger.unfinished([terminal.platform]):
            await core.ledger.show_again(action)
        await converse(bot, terminal)


async def _chat_in_json(settings: "Settings") -> None:
    from bot.app import running_bot
    from bot.core import open_core
    from bot.json_chat import RecordingTerminal, converse_in_json

    terminal = RecordingTerminal(settings.data_dir)
    async with open_core(settings) as core, running_bot(core, [terminal]) as bot:
        tell(_summary(core))
        for action in await core.ledger.unfinished([terminal.platform]):
            await core.ledger.show_again(action)
        await converse_in_json(bot, terminal, print_json)


def _summary(core: "Core") -> str:
    settings = core.settings
    count = sum(len(catalog.services) for catalog in core.environments.catalogs.values())
    late = ", ".join(sorted(core.inventory.awaited))
    return (
        f"Services: {count}{late and f' so far, with no answer yet from {late}'}. "
        f"Approvers: {len(settings.approvals.approvers) or 'none, so nothing can be approved'}. "
        f"Model: {settings.model.name or 'none, so the built-in rules reason'}."
    )
