import pytest

from config.memory import MemorySettings
from memory.search.recall import open_search
from tests.emulators.embeddings import KEY, embeddings_server


@pytest.fixture
async def search(store, settings):
    async with open_search(store, settings) as opened:
        yield opened


@pytest.fixture
async def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    async with embeddings_server() as emulator:
        yield emulator


@pytest.fixture
def remote(settings, server):
    """Makes settings that embed through the emulator."""

    def made(model="small", environments=None, **changes):
        usual = {"embedding_url": server.url, "embedding_api_key": KEY, "embedding_model": model}
        memory = MemorySettings(**usual | changes)
        return settings.model_copy(update={"memory": memory, "environments": environments or {}})

    return made
