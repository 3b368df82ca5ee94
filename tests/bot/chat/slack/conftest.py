import asyncio

import pytest

from bot.chat.slack.adapter import SlackAdapter
from config.settings import SlackSettings
from memory.clock import StoppedClock
from tests.emulators.slack import SlackEmulator


class Inbox:
    """Stores events once `open` is set, after failing `failures` times."""

    def __init__(self):
        self.mentions, self.clicks = [], []
        self.attempts = self.failures = 0
        self.open = asyncio.Event()
        self.open.set()

    async def mention(self, mention):
        await self._store(self.mentions, mention)

    async def click(self, click):
        await self._store(self.clicks, click)

    async def _store(self, kept, event):
        self.attempts += 1
        await self.open.wait()
        if self.attempts <= self.failures:
            raise OSError("disk full")
        kept.append(event)


@pytest.fixture
def inbox():
    return Inbox()


@pytest.fixture
def clock():
    return StoppedClock(0)


@pytest.fixture
async def slack():
    async with SlackEmulator() as emulator:
        yield emulator


@pytest.fixture
async def start(slack, inbox, clock):
    """Starts an adapter on the emulator, with any setting replaced."""
    adapters = []

    async def start(**changes):
        values = {name.removeprefix("SLACK_").lower(): value for name, value in slack.env.items()}
        adapters.append(SlackAdapter(SlackSettings(**values | changes), clock))
        await adapters[-1].start(inbox)
        return adapters[-1]

    yield start
    for adapter in adapters:
        await adapter.stop()


@pytest.fixture
async def adapter(start):
    return await start()


@pytest.fixture
async def thread(adapter, slack, inbox):
    await slack.mention("orders are slow")
    return inbox.mentions[-1].thread
