import asyncio
import base64
import gzip

import pytest
import stamina
from aiohttp import web

from agent.sources.common.http import HttpApi, HttpError
from agent.sources.source import failed_check
from config.sources import HttpSourceSettings
from memory.capped_http import MAX_BYTES
from tests.emulators.loopback import serve
from tests.support.sources import around


class Server:
    """Gives its answers in turn, and then the last one again."""

    def __init__(self):
        self.answers = [{"text": '{"ok": true}'}]
        self.requests = []
        self.apis = []

    async def handle(self, request):
        self.requests.append(request)
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        if answer == "hang":
            await asyncio.Event().wait()
        if answer == "drop":
            request.transport.close()
            return web.Response()
        return web.Response(**answer)

    def api(self, redactor=None, **settings):
        settings = {"url": f"http://{self.address}", "timeout_seconds": 60, **settings}
        self.apis.append(
            HttpApi("Store", HttpSourceSettings(**settings), redactor or around().redactor)
        )
        return self.apis[-1]


@pytest.fixture
async def server():
    made = Server()
    runner, made.address = await serve([web.route("*", "/{path:.*}", made.handle)])
    with stamina.set_testing(True, attempts=10, cap=True):
        yield made
    for api in made.apis:
        await api.close()
    await runner.cleanup()


def basic(credentials):
    return "Basic " + base64.b64encode(credentials.encode()).decode()


@pytest.mark.parametrize(
    ("settings", "header"),
    [
        ({}, None),
        ({"token": "abc\n"}, "Bearer abc"),
        ({"username": "bot", "password": "密码"}, basic("bot:密码")),
        ({"headers": {"Authorization": "ApiKey abc"}}, "ApiKey abc"),
    ],
)
async def test_credentials(server, settings, header):
    assert await server.api(**settings).read("GET", "/x") == {"ok": True}
    assert server.requests[0].headers.get("Authorization") == header


async def test_an_address_keeps_its_path_and_hides_its_password(server):
    server.answers = [{"status": 401}]
    with pytest.raises(HttpError, match="credentials were refused") as raised:
        await server.api(url=f"http://bot:hunter2@{server.address}/store/").read("GET", "/x")
    (request,) = server.requests
    assert (request.path, request.headers["Authorization"]) == ("/store/x", basic("bot:hunter2"))
    assert "hunter2" not in str(raised.value)
    assert "token" in failed_check("connection", raised.value).fix


async def test_a_token_file_is_read_at_each_request(server, tmp_path):
    api = server.api(token_file=tmp_path / "token")
    with pytest.raises(HttpError, match="cannot read token_file"):
        await api.read("GET", "/x")
    for saved in (b"first\n", b"\xef\xbb\xbfsecond\r\n"):
        (tmp_path / "token").write_bytes(saved)
        await api.read("GET", "/x")
    assert [x.headers["Authorization"] for x in server.requests] == [
        "Bearer first",
        "Bearer second",
    ]


async def test_a_token_of_two_lines_is_refused_unsent(server):
    with pytest.raises(HttpError, match="not one line"):
        await server.api(token="abc\ndef").read("GET", "/x")
    assert server.requests == []


async def test_a_read_is_retried(server):
    server.answers = [{"status": 503}, "drop", {"text": "[1]"}]
    assert await server.api().read("POST", "/x") == [1]


@pytest.mark.parametrize(("status", "sent"), [(429, 4), (400, 1), (500, 1), (302, 1)])
async def test_retries_are_bounded_and_only_for_passing_trouble(server, status, sent):
    server.answers = [{"status": status, "text": "no", "headers": {"Location": "/login"}}]
    with pytest.raises(HttpError, match=f"HTTP {status}: no") as raised:
        await server.api(retries=3).read("GET", "/x")
    assert (raised.value.status, len(server.requests)) == (status, sent)


@pytest.mark.parametrize("answer", [{"status": 503}, "drop"])
async def test_a_write_is_never_retried(server, answer):
    server.answers = [answer, {"text": "{}"}]
    with pytest.raises(HttpError):
        await server.api().send_once("POST", "/x", json={})
    assert len(server.requests) == 1


async def test_size_is_capped_after_unpacking(server):
    packed = gzip.compress(b" " * (MAX_BYTES + 1), 1)
    server.answers = [{"body": packed, "headers": {"Content-Encoding": "gzip"}}]
    with pytest.raises(HttpError, match="sent more than 16 MB"):
        await server.api().read("GET", "/x")


async def test_a_server_that_hangs_is_given_up(server):
    server.answers = ["hang"]
    with pytest.raises(HttpError, match=r"did not answer within 0\.3 s"):
        await server.api(timeout_seconds=0.3).read("GET", "/x")
    assert len(server.requests) <= 1


async def test_a_web_page_is_no_answer(server):
    server.answers = [
        {"text": "<html>Sign in</html>"},
        {"status": 404, "text": "<html>Gone</html>"},
    ]
    with pytest.raises(HttpError, match="did not answer in JSON"):
        await server.api().read("GET", "/x")
    with pytest.raises(HttpError, match=r"HTTP 404$"):
        await server.api().read("GET", "/x")


@pytest.mark.parametrize("redactor", [None, around().redactor])
async def test_a_long_refusal_is_never_cut_inside_a_secret(server, redactor):
    server.answers = [{"status": 400, "text": "word " * 395 + "postgres://app:hunter2hunter2@db/x"}]
    with pytest.raises(HttpError) as raised:
        await server.api(redactor).read("GET", "/x")
    assert "word word" in str(raised.value) and "hunter" not in str(raised.value)


@pytest.mark.parametrize("setting", ["ca_file", "cert_file"])
@pytest.mark.parametrize("content", [None, "not a certificate"])
async def test_a_bad_certificate_file_is_named(server, tmp_path, setting, content):
    if content:
        (tmp_path / "x.pem").write_text(content)
    with pytest.raises(HttpError, match=rf"cannot use {setting} .*x\.pem"):
        await server.api(**{setting: tmp_path / "x.pem"}).read("GET", "/x")
    assert server.requests == []
