"""What is answered with no model, in a few lines that a person can read."""

import json
import os
import re
from datetime import UTC, datetime

import pytest

from agent.request import Guidance, Request, ToolCall
from bot.chat.markdown import to_markdown
from bot.chat.messages import Link
from bot.commands.answers.log_text import log_line, log_lines
from bot.commands.direct_query import look
from bot.commands.injection import Injector
from bot.commands.registry import declared_commands
from bot.inbox.tasks import Task
from bot.views import lay_out
from bot.views.translator import Translator
from memory.keys import Origin, Person, Thread
from tests.support.agent_only import OWNER
from tests.support.telemetry import NOW, POOL_ERROR, only_log, write_telemetry

INSIDES = re.compile(
    r"read_metric_series|read_log_lines|query_|window_minutes|`service`|PromQL|\bE\d\b|<n>"
)
TRACE = [
    "ERROR checkout failed",
    "java.lang.IllegalStateException: could not place the order",
    *(f"\tat com.shop.Outer.step{n}(Outer.java:{n})" for n in range(60)),
    "Caused by: java.net.ConnectException: Connection refused",
    *(f"\tat com.shop.Inner.step{n}(Inner.java:{n})" for n in range(60)),
]


@pytest.fixture
def shop(world):
    write_telemetry(world.folder, until=None)

    async def ask(text, **where):
        [answer] = await world.say(text, **where)
        assert not INSIDES.search(answer.text) and len(answer.text) < 1100, answer.text
        return answer.text

    world.ask = ask
    return world


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    os.utime(path, (NOW, NOW))


async def test_owners_and_dependencies(shop):
    shop.config["services"]["order-service"]["owner"] = "slack:U7"
    async with shop.running():
        [owned] = await shop.say("who owns orders?")
        assert owned.text.startswith("order-service is owned by slack:U7")
        spans = [span for line in owned.versions[-1].blocks[0].lines for span in line]
        assert Link("https://slack.com/app_redirect?channel=U7", "message them") in spans
        assert not any(isinstance(span, Person) for span in spans)
        assert "services.web.owner" in await shop.ask("web 归谁管？")
        assert "It is called by web." in await shop.ask("who calls orders?")
        assert "web → order-service" in await shop.ask("服务依赖关系", thread="t2")
        assert len(await shop.audit("tool_call")) == 4


async def test_figures_have_their_units(shop):
    async with shop.running():
        latency = await shop.ask("what is the latency of orders")
        assert re.match(r"order-service: .*latency.* is 2 s \([\d.]+ ms until", latency)
        assert "60%" in await shop.ask("订单服务的错误率怎么样")
        ranked = await shop.ask("rank the services by error")
        assert "1. " in ranked and "web 60%" in ranked and "order-service 60%" in ranked
        assert "no such metric" in await shop.ask("graph the disk of orders")


def a_request(**fields):
    thread = Thread(platform="slack", tenant="T1", channel="C1", id="t1")
    origin = Origin(channel=thread.channel_key, visibility="public")
    usual = {"run_id": "r1", "text": "", "language": "en", "environment": "production"}
    return Request(asker=OWNER, thread=thread, origin=origin, **usual | fields)


def as_text(listing, core):
    return to_markdown(lay_out(listing, Translator(core.words, "en")))


async def test_the_metrics_that_moved_come_first(shop):
    async with shop.running():
        call, core = ToolCall(tool="query_metrics", args={"service": "order-service"}), shop.core
        text = as_text(await look(a_request(), call, core.agent, core.environments), core)
    assert re.search(r"(?s)3 metrics have moved.*error rate is 60% \(0% until.*requests is", text)


async def test_the_focus_and_the_look_back_are_followed_and_only_chat_gets_a_chart(shop):
    guidance = Guidance(focus=["order-service", "web"], since=NOW - 600)
    task = Task(kind="graph", request=a_request(guidance=guidance, mode="ask"))
    async with shop.running():
        core = shop.core
        available = core.agent, core.environments, core.store, core.outbox, core.settings
        injector = Injector(task, *available)

        async def answer(name, **args):
            return as_text(await injector.call(declared_commands()[name].handler, args), core)

        assert "07:50:00 to 08:00:00" in await answer("graph", metric="p99")
        assert await core.outbox.get("chart:r1") is None
        assert "against 0% 6 min ago" in await answer(
            "metric_compared", metric="error", hours_ago=0.1
        )
        assert "logs of order-service, web" in await answer("search_logs", keyword="served")
        assert (await answer("owner")).count("No owner") == 2
        assert (await answer("endpoints")).count("takes an access log") == 2


async def test_a_graph_is_of_what_moved(shop):
    async with shop.running():
        assert " until " in await shop.ask("graph orders")
        assert len(shop.chat.attachments) == 1


async def test_a_metric_against_yesterday(shop):
    rows = [
        f"{NOW - back + at},{value}"
        for back, value in ((86400, 100), (0, 300))
        for at in range(-600, 1, 30)
    ]
    write(shop.folder / "orders.csv", ["time,latency_ms", *rows])
    async with shop.running():
        compared = await shop.ask("compare the latency of orders with yesterday")
        assert "300 ms, against 100 ms this time yesterday (3× that)" in compared
        assert "was 100 ms" in await shop.ask("compare orders with yesterday")
        assert "没有昨天此时的数据" in await shop.ask("web 和昨天比怎么样？")


async def test_an_old_sample_is_not_now(shop):
    rows = [f"{NOW + at},50" for at in range(-1800, -900, 30)]
    write(shop.folder / "orders.csv", ["time,latency_ms", *rows])
    async with shop.running():
        assert "with no data since" in await shop.ask("what is the latency of orders")
        assert "1. order-service" not in await shop.ask("rank the services by latency")


async def test_a_long_trace_keeps_its_innermost_cause(shop):
    only_log(shop, [(-90, "\n".join(TRACE)), *[(-60, "ERROR cache is cold")] * 3, (-1, "INFO ok")])
    async with shop.running():
        trace = await shop.ask("stack trace of orders")
    assert "Caused by: java.net.ConnectException" in trace and "Inner.step0(" in trace
    assert "has no trace: 3× cache is cold" in trace


async def test_errors_with_no_trace_and_no_errors(shop):
    write(shop.folder / "web.log", [json.dumps({"time": NOW - 5, "level": "info", "msg": "ok"})])
    async with shop.running():
        line = await shop.ask("stack trace of orders")
        assert "no stack trace" in line and f"\n{POOL_ERROR}\n" in line
        assert "没有错误日志" in await shop.ask("web 的错误堆栈")


def test_json_is_unwrapped():
    text = json.dumps({"level": "error", "msg": "failed", "stack": "Error: boom\n  at f (a.js:1)"})
    assert log_lines(text)[1:] == ["Error: boom", "  at f (a.js:1)"]
    assert log_line(json.dumps({"msg": "x " * 300 + "the cause"})).endswith("the cause")


async def test_a_request_is_followed_across_services(shop):
    for name, seconds in (("web", (-30, -10)), ("orders", (-20,))):
        lines = [{"time": NOW + at, "level": "info", "msg": f"abc123 at {-at}"} for at in seconds]
        write(shop.folder / f"{name}.log", map(json.dumps, lines))
    async with shop.running():
        story = await shop.ask("search the logs for abc123")
        assert re.findall(r"(\S+) abc123 at", story) == ["web", "order-service", "web"]
        assert "I found no zzz" in await shop.ask("grep orders for zzz")
        assert "abc123" in await shop.ask("搜索日志")


async def test_endpoints_come_from_the_access_log(shop):
    stamp = datetime.fromtimestamp(NOW - 5, UTC).strftime("%d/%b/%Y:%H:%M:%S +0000")
    requests = [("/cart", 200, 0.02)] * 20 + [("/pay", 500, 0.02)] * 2 + [("/find", 200, 3)] * 4
    log = shop.folder / "access.log"
    write(
        log, (f'[{stamp}] "GET {path} HTTP/1.1" {code} {took:.3f}' for path, code, took in requests)
    )
    shop.config["services"]["web"]["access_logs"] = {
        "path": str(log),
        "log_format": '[$time_local] "$request" $status $request_time',
    }
    async with shop.running():
        slowest = await shop.ask("slowest endpoints")
        assert "GET /find 4 requests" in slowest and "/pay" not in slowest
        assert "GET /pay 100% failed (2 of 2)" in await shop.ask("endpoints of web by error")
        lacking = await shop.ask("slowest endpoints of orders")
        assert "takes an access log" in lacking and "Overall, " in lacking


async def test_a_limited_channel_hears_of_no_other_service(shop):
    shop.config["channels"] = {"slack:C1": {"services": ["web"]}}
    async with shop.running():
        for question in (
            "what does web depend on?",
            "show the service dependencies",
            "which service is busiest?",
            "slowest endpoints",
            "search the logs for exhausted",
        ):
            answer = await shop.ask(question)
            assert "order-service" not in answer and POOL_ERROR not in answer, question


@pytest.mark.parametrize(
    "question",
    [
        "stack trace of orders",
        "search the logs for abc123",
        "what is the latency of orders",
        "compare orders with yesterday",
        "graph orders",
        "which service is busiest?",
        "show me the logs of orders",
    ],
)
async def test_a_source_that_fails_could_not_be_checked(shop, question):
    for path in [*shop.folder.glob("*.csv"), *shop.folder.glob("*.log")]:
        if path.stem in ("web", "orders"):
            path.unlink()
    async with shop.running():
        assert (await shop.ask(question)).startswith("Could not check: ")
        assert not shop.chat.attachments


async def test_the_runbook_of_the_thread_or_of_the_words(shop):
    (books := shop.folder / "books").mkdir()
    (books / "pool.md").write_text(
        "# Connection pool exhausted\n\nCould not get a connection: pool exhausted. Raise the size."
    )
    (books / "tls.md").write_text("# Certificate expired\n\nRenew the expired certificate.")
    async with shop.running():
        assert "手册" in await shop.ask("有运维手册吗？")
        assert "no runbook" in await shop.ask("is there a runbook for orders?")
        await shop.core.runbooks.folders.add(books, OWNER)
        found = await shop.ask("is there a runbook for an expired certificate?")
        assert "Renew the expired" in found and "pool" not in found
        await shop.say("why is orders failing?", thread="t2")
        assert "Raise the size" in await shop.ask("is there a runbook?", thread="t2")
