"""A small compressed body that holds far more than the cap, given to each client and the server."""

import asyncio
import gzip
import io
import tracemalloc
import zlib
from contextlib import closing, contextmanager

import aiohttp
import httpx
import openai
import pytest
from aiohttp import web

from agent.reasoners.model.chat import chat_model
from agent.sources.common.http import HttpApi
from agent.sources.kubernetes.api import KubernetesApi
from agent.sources.kubernetes.settings import KubernetesSettings
from agent.sources.mcp.settings import McpSettings
from agent.sources.mcp.source import Mcp
from agent.sources.protocols import SourceError, Subject
from agent.sources.supervisor.settings import SupervisorSettings
from agent.sources.supervisor.source import Supervisor
from bot.chat.adapter import DeliveryError
from bot.chat.feishu.api import FeishuApi
from bot.chat.slack.calls import attempt, web_client
from bot.http.server import serving
from config.memory import MemorySettings
from config.reasoning import ModelSettings
from config.settings import HttpSettings
from config.sources import HttpSourceSettings
from memory.capped_http import MAX_BYTES, BadAnswer, capping_hooks
from memory.clock import Clock
from memory.search.embedder import EmbeddingError
from memory.search.endpoint import open_endpoint
from tests.emulators.loopback import serve
from tests.support.ports import free_port
from tests.support.sources import around


@pytest.fixture(scope="module")
def packed():
    packer = zlib.compressobj(wbits=31)
    return b"".join(packer.compress(b" " * MAX_BYTES) for _ in range(8)) + packer.flush()


@pytest.fixture
async def answering():
    runners = []

    async def start(body, encoding="gzip"):
        async def answer(request):
            headers = {"Content-Encoding": encoding, "Content-Type": "application/json"}
            return web.Response(body=body, headers=headers)

        runner, address = await serve([web.route("*", "/{path:.*}", answer)])
        runners.append(runner)
        return f"http://{address}"

    yield start
    await asyncio.gather(*(runner.cleanup() for runner in runners))


@contextmanager
def little_memory(most=3 * MAX_BYTES):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < most
    finally:
        tracemalloc.stop()


async def closing_after(client, work):
    try:
        await work
    finally:
        await client.close()


async def store(url):
    api = HttpApi("Store", HttpSourceSettings(url=url), around().redactor)
    await closing_after(api, api.read("GET", "/x"))


async def kubernetes(url):
    api = KubernetesApi(KubernetesSettings(type="kubernetes", url=url), around().redactor)
    await closing_after(api, api.get("/api"))


async def mcp(url):
    source = Mcp(McpSettings(type="mcp", url=url), around())
    await closing_after(source, source.discover([]))


async def supervisor(url):
    source = Supervisor(SupervisorSettings(type="supervisor", url=url), around())
    await source.hosting(Subject("web"), "web").status.reader.status()


async def embeddings(url):
    async with open_endpoint(MemorySettings(embedding_url=url, embedding_model="m")) as endpoint:
        await endpoint.embed(["text"])


async def slack(url):
    await attempt(web_client(f"{url}/", "xoxb-1").auth_test())


async def slack_upload(url):
    how = {"logger": None, "timeout": 60, "proxy": None, "ssl": None}
    await web_client(f"{url}/", "xoxb-1")._upload_file(url=url, data=b"chart", **how)


async def model(url):
    try:
        await chat_model(ModelSettings(name="m", base_url=url)).ainvoke("hello")
    except openai.APIConnectionError as error:
        raise error.__cause__ from None


async def feishu(url):
    with closing(FeishuApi(url, "cli_1", "secret", Clock())) as api:
        await api.token()


@pytest.mark.parametrize(
    "ask", [store, kubernetes, mcp, supervisor, embeddings, model, slack, slack_upload, feishu]
)
async def test_a_client_stops_at_the_cap(answering, packed, ask):
    url = await answering(packed)
    too_large = pytest.raises(
        (SourceError, DeliveryError, EmbeddingError, BadAnswer), match="more than 16 MB"
    )
    # The first time also imports.
    with too_large:
        await ask(url)
    with little_memory(), too_large:
        await ask(url)


@pytest.mark.parametrize("path", ["/webhooks/alerts", "/slack/events"])
async def test_so_does_the_server(packed, path):
    async def never(request):
        pytest.fail("the body was taken")

    http = HttpSettings(port=free_port())
    url, headers = f"http://127.0.0.1:{http.port}{path}", {"Content-Encoding": "gzip"}
    # aiohttp unpacks several pieces ahead, each as large as the limit.
    with little_memory(7 * MAX_BYTES):
        async with (
            serving(http, [web.post(path, never)]),
            aiohttp.request("POST", url, data=io.BytesIO(packed), headers=headers) as answer,
        ):
            assert answer.status == 413


async def fetch(url):
    async with httpx.AsyncClient(event_hooks=capping_hooks()) as client:
        return (await client.get(url)).content


@pytest.mark.parametrize("size", [0, 1, 2**16, 2**16 + 1, MAX_BYTES // 2])
async def test_an_answer_within_the_cap_comes_whole(answering, size):
    body = b"ab" * size
    halves = gzip.compress(body[:size]) + gzip.compress(body[size:])
    assert await fetch(await answering(halves)) == body
    assert await fetch(await answering(zlib.compress(body), "deflate")) == body


@pytest.mark.parametrize("encoding", ["zstd", "br", "gzip, gzip", "gzip"])
async def test_what_cannot_be_unpacked_in_pieces_is_refused(answering, encoding):
    with pytest.raises(BadAnswer, match=r"not asked for|cannot be unpacked"):
        await fetch(await answering(b"not that at all", encoding))
