"""Chat and model connections follow HTTPS_PROXY and NO_PROXY."""

import os
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import pytest

from tests.emulators.feishu import FeishuEmulator
from tests.emulators.model import ScriptedModel
from tests.emulators.proxy import PASSWORD, Proxy
from tests.emulators.slack import SlackEmulator
from tests.support.process import serving, watchmate

CHATS = [SlackEmulator, FeishuEmulator]


@pytest.fixture(autouse=True)
def no_proxy_of_the_developers(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@asynccontextmanager
async def behind_a_proxy(folder, server):
    """Gives the proxy, and variables under which there is no other way to the server."""
    [(name, url)] = [item for item in server.env.items() if item[1].startswith("http://")]
    async with Proxy(folder, [urlsplit(url).port]) as proxy:
        trust = dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"), str(proxy.certificate))
        secure = {name: url.replace("http://", "https://"), "HTTPS_PROXY": proxy.url}
        yield proxy, server.env | trust | secure


def hand_out_secure_sockets(chat):
    sockets = chat.sockets
    if isinstance(chat, SlackEmulator):
        plain_url = sockets.new_url
        sockets.new_url = lambda: plain_url().replace("ws://", "wss://")
    else:
        plain = sockets.endpoint
        sockets.endpoint = lambda: (e := plain()) | {"URL": e["URL"].replace("ws://", "wss://")}


async def answers_a_mention(chat, env):
    async with serving(env) as process:
        await chat.wait_until(lambda: process.returncode is not None or chat.sockets.live, 120)
        assert process.returncode is None
        await chat.wait_for(await chat.mention("whoami"), chat.handle("U1"))


@pytest.mark.parametrize("emulator", CHATS)
async def test_the_api_and_the_socket_go_through_the_proxy(emulator, tmp_path):
    async with emulator() as chat, behind_a_proxy(tmp_path, chat) as (_, env):
        hand_out_secure_sockets(chat)
        await answers_a_mention(chat, env)


@pytest.mark.parametrize("emulator", CHATS)
async def test_a_chat_named_in_no_proxy_is_reached_directly(emulator, tmp_path):
    async with emulator() as chat, Proxy(tmp_path, []) as proxy:
        env = {"HTTP_PROXY": proxy.url, "HTTPS_PROXY": proxy.url, "NO_PROXY": ".svc,127.0.0.1"}
        await answers_a_mention(chat, chat.env | env)
    assert proxy.asked == []


@pytest.mark.parametrize("emulator", CHATS)
async def test_a_refusing_proxy_is_reported_without_its_password(emulator, tmp_path):
    async with emulator() as chat, behind_a_proxy(tmp_path, chat) as (proxy, env):
        wrong = proxy.url.replace(PASSWORD, "otter-9-harbour")
        finished = await watchmate("serve", env=env | {"HTTPS_PROXY": wrong})
    assert finished.status == 2 and "407" in finished.err
    assert "otter-9-harbour" not in finished.err


async def test_the_model_follows_both_variables(tmp_path):
    async with (
        ScriptedModel() as model,
        behind_a_proxy(tmp_path, model) as (proxy, env),
    ):
        await watchmate("doctor", env=env)
        assert len(model.probes) == 2 and len(proxy.asked) == 1
        await watchmate("doctor", env=env | {"NO_PROXY": "127.0.0.1"})
        assert len(proxy.asked) == 1


@pytest.mark.cold_start
async def test_the_proxy_and_its_ca_may_stand_in_dotenv(tmp_path, monkeypatch):
    async with SlackEmulator() as slack, behind_a_proxy(tmp_path, slack) as (proxy, env):
        for name in env:
            monkeypatch.delenv(name, raising=False)
        (tmp_path / ".env").write_text("".join(f"{name}={env[name]}\n" for name in env))
        examined = await watchmate("doctor")
    assert examined.status == 0 and proxy.asked, examined.out
