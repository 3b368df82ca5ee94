"""The demo: the real bot, watching the shop, with a memory of its own."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from rich.console import Console

from agent.actions.policy import Policy
from agent.report import Result
from agent.sources.common.worker import warm_workers
from bot.app import Bot, chat_adapters, running_bot
from bot.chat.terminal.adapter import TerminalAdapter, new_thread
from bot.core import open_core
from bot.demo.faults import SCENARIOS, Scenario, mistake
from bot.demo.shop import Shop, running_shop
from bot.terminal_chat import converse
from bot.views.card import APPROVE
from bot.views.results import result_json
from bot.views.translator import Translator
from config.settings import Settings
from memory.db.thread_locks import sole_server

# The shop is sampled twice a second, so seconds do here what takes minutes in production.
_VERIFICATION = {"settle_seconds": 3, "hold_seconds": 5, "timeout_seconds": 20}
_OUTLINE = "gateway → order-service and catalog-service → inventory-db"


@dataclass(frozen=True)
class Demo:
    shop: Shop
    bot: Bot
    terminal: TerminalAdapter
    results: list[Result]
    on_platforms: bool

    def narrate(self, text: str) -> None:
        _narrate(self.terminal.console, text)

    async def break_shop(self, name: str) -> None:
        self.narrate(f"Breaking the shop: {SCENARIOS[name].description} The bot is not told.")
        await self.shop.inject(name)
        self.terminal.thread = new_thread()

    async def play(self, name: str) -> tuple[dict[str, Any] | None, bool]:
        """Asks and approves by itself. Gives the result, and whether the shop recovered."""
        scenario = SCENARIOS[name]
        await self.break_shop(name)
        await self.bot.settled()
        self.results.clear()
        await self._type(scenario.symptom)
        if any(button.name == APPROVE for button in self.terminal.choices):
            await self._type(APPROVE)
        result = _overall(self.results) if self.results else None
        if result and scenario.ending:
            await self._end_if_understood(scenario, result)
        recovered = await self.shop.is_healthy()
        self.narrate("The shop has recovered." if recovered else "The shop is still broken.")
        if result is None or result.report is None:
            return None, recovered
        report = result.report.model_copy(update={"run_id": None})
        return result_json(result, report, Translator(self.bot.core.words, "en")), recovered

    async def chat(self, name: str) -> None:
        async def invite(scenario: str) -> None:
            await self.break_shop(scenario)
            self.narrate(f"Tell the bot what you see, such as:\n  {SCENARIOS[scenario].symptom}")
            others = ", ".join(f'"break {other}"' for other in SCENARIOS)
            self.narrate(f'Afterwards try "mend", {others}, "have we seen this before?" or "quit".')

        async def intercept(line: str) -> bool:
            if line.casefold() == "mend":
                await self.shop.mend()
                self.narrate("The shop is back to normal. The bot is not told.")
                return True
            verb, _, scenario = line.casefold().partition(" ")
            if verb == "break" and scenario in ("", "it", "again", *SCENARIOS):
                await invite(scenario if scenario in SCENARIOS else name)
                return True
            return False

        await invite(name)
        has_quit = await converse(self.bot, self.terminal, intercept)
        if self.on_platforms and not has_quit:
            self.narrate("Still answering in chat. Ctrl-C ends the demo.")
            await asyncio.Event().wait()

    async def _end_if_understood(self, scenario: Scenario, result: Result) -> None:
        """The fault outlasts a wrong answer, so that its passing cannot make one look right."""
        named = result.report.conclusion.culprit if result.report else None
        calls = [action.call for action in result.actions]
        targets = [str(call.args.get("service", call.tool)) for call in calls]
        if wrong := mistake(scenario, named, targets):
            self.narrate(wrong)
        elif not calls:
            self.narrate(f"The bot named {named} and rightly proposed nothing. {scenario.ending}")
            await self.shop.mend()

    async def _type(self, text: str) -> None:
        self.terminal.console.print(f"\nyou> {text}", style="bold", markup=False, highlight=False)
        await self.terminal.type(text)
        await self.bot.settled()


@asynccontextmanager
async def open_demo(
    own: Settings, console: Console, *, fresh: bool, on_platforms: bool
) -> AsyncIterator[Demo]:
    """Of the user's own settings it keeps the model, the chat credentials and the approvers."""
    folder = own.data_dir / "demo"
    await asyncio.to_thread(folder.mkdir, mode=0o700, parents=True, exist_ok=True)
    with sole_server(folder, "demo"):
        if fresh:
            await asyncio.to_thread(shutil.rmtree, folder / "data", ignore_errors=True)
        _narrate(console, f"Starting a shop in {folder}\n  {_OUTLINE}")
        terminal, results = TerminalAdapter(console, folder / "data"), list[Result]()
        async with running_shop(folder / "shop") as shop:
            settings = Settings.model_validate(
                {
                    **dict(own),
                    **shop.config,
                    "environment": "demo",
                    # These name the user's own services.
                    "channels": {},
                    "alerts": {},
                    "watches": {},
                    "commands": {},
                    "environments": {},
                    # An earlier demo's log may have been begun without the key.
                    "audit": {},
                    # A bot in use may have this database and this port.
                    "database": {},
                    "http": own.http if on_platforms else {},
                    "data_dir": folder / "data",
                    "approvals": {
                        "approvers": [*own.approvals.approvers, terminal.user.handle],
                        "verification": _VERIFICATION,
                    },
                }
            )
            platforms = await asyncio.to_thread(chat_adapters, settings) if on_platforms else []
            async with (
                open_core(settings) as core,
                running_bot(core, [terminal, *platforms], results.append) as bot,
                warm_workers(),
            ):
                for adapter in platforms:
                    _narrate(console, _how_to_join(adapter.platform, core.policy))
                _narrate(console, "Collecting a few seconds of healthy traffic…")
                await shop.warm_up()
                yield Demo(shop, bot, terminal, results, bool(platforms))


def _overall(results: list[Result]) -> Result:
    """The last, with every action: one that did not help is followed by a new investigation."""
    latest = {action.call.model_dump_json(): action for each in results for action in each.actions}
    return results[-1].model_copy(update={"actions": list(latest.values())})


def _how_to_join(platform: str, policy: Policy) -> str:
    if policy.approvers_on(platform):
        return f"Also answering on {platform}: mention the bot."
    return (
        f'Also answering on {platform}. To approve there, say "whoami" to the bot, list that id '
        "under approvals.approvers in watchmate.yaml, and start the demo again."
    )


def _narrate(console: Console, text: str) -> None:
    console.print(text, style="magenta", markup=False, highlight=False)
