"""Intents, remarks, times and language, from the words alone."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.catalog import Environments, Service
from agent.request import Guidance, Quote, Request, ToolCall
from bot.conversation.understanding.intents import read_intent
from bot.conversation.understanding.interpret import interpret
from bot.conversation.understanding.language import language_of
from bot.conversation.understanding.room import Room, Unclear
from bot.conversation.understanding.times import read_since
from memory.keys import ServiceKey
from memory.phrases import Refusal

ZONE = ZoneInfo("Asia/Shanghai")
NOW = datetime(2026, 3, 2, 15, 0, tzinfo=ZONE).timestamp()


def service(name, *aliases, environment="production"):
    return Service(ServiceKey(environment=environment, name=name), aliases, runtime=object())


PRODUCTION = [
    service("order-service", "orders", "订单服务"),
    service("payment-service", "支付服务"),
    service("search-api"),
    service("search-worker"),
    service("stock-db"),
]
BOTH = [*PRODUCTION, service("order-service", "orders", "订单服务", environment="staging")]


def earlier(command=None, **guidance):
    return Request.model_construct(
        environment="production", guidance=Guidance(**guidance), command=command
    )


def understand(text, services=PRODUCTION, **around):
    room = Room(Environments("production", services), NOW, ZONE, **around)
    intent = read_intent(text, room.could_be_service)
    if intent.kind in ("investigate", "act", "look", "recall", "handover"):
        return interpret(text, intent, room)
    return intent


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("help", ["help", "Help!", "what can you do?", "帮助"]),
        ("status", ["status", "any update?", "what's the status?", "状态", "进度怎么样了？"]),
        ("stop", ["stop", "Please stop.", "cancel that", "never mind", "停止", "别查了"]),
        ("whoami", ["whoami", "Who am I?", "what’s my id", "我是谁"]),
        ("pending", ["pending approvals", "any pending cards?", "what's waiting for approval?"]),
        ("pending", ["待审批", "有哪些待审批的操作"]),
        ("audit", ["audit", "show me the audit trail of this thread", "审计记录"]),
        ("handover", ["handover", "hand-off please", "give me a shift handover", "交接", "交接班"]),
        ("recall", ["have we seen this before?", "similar cases", "has this happened before"]),
        ("recall", ["以前见过吗？", "之前有没有出现过连接池耗尽", "相似案例"]),
        ("hold", ["don't restart it", "Do not restart orders!", "no, don’t scale", "先别重启"]),
        ("hold", ["不要重启订单服务", "别把订单服务重启"]),
        (
            "investigate",
            [
                "Why did orders restart?",
                "should we restart orders?",
                "orders keeps restarting",
                "restart loop on orders",
                "restart failed",
                "restart didn't help",
                "I tried to restart orders",
                "orders stopped",
                "help, orders is down",
                "what's causing the latency in orders?",
                "orders is slow, don't restart it",
                "the log says:\nrestart order-service",
                "订单服务为什么重启了？",
                "订单服务重启了",
                "要不要重启订单服务",
                "重启订单服务有用吗",
                "重启后订单服务还是报错",
                "为什么把订单服务扩容到4",
            ],
        ),
    ],
)
def test_the_kind_of_a_message(kind, texts):
    assert {text: understand(text).kind for text in texts} == dict.fromkeys(texts, kind)


@pytest.mark.parametrize(
    ("replicas", "texts"),
    [
        (None, ["restart order-service", "Restart Orders!", "can you restart the order service?"]),
        (None, ["restart `orders` in prod please", "bounce production orders", "restart it"]),
        (
            None,
            [
                "重启订单服务",
                "请帮我重启一下 orders",
                "把订单服务重启一下",
                "重启生产环境的订单服务",
            ],
        ),
        (4, ["scale orders to 4", "scale up orders to 4 replicas", "scale it down to 4 pods"]),
        (4, ["scale to 4", "scale orders in production to 4", "scale orders to 4 in prod"]),
        (4, ["把订单服务扩容到４个实例", "订单服务扩到四个", "扩容 orders 到 4", "扩容到4"]),
    ],
)
def test_direct_actions(replicas, texts):
    args = {"service": "order-service"} | ({"replicas": replicas} if replicas else {})
    call = ToolCall(tool="scale_service" if replicas else "restart_service", args=args)
    found = {text: understand(text, subject="order-service").call for text in texts}
    assert found == dict.fromkeys(texts, call)


@pytest.mark.parametrize(
    ("text", "tool", "args"),
    [
        ("how many replicas has orders?", "check_service_status", {}),
        ("is order-service running?", "check_service_status", {}),
        ("订单服务有几个副本？", "check_service_status", {}),
        ("show me those logs", "fetch_logs", {}),
        ("给我看看最近半小时的日志", "fetch_logs", {"window_minutes": 30}),
        ("what's the error rate of orders?", "query_metrics", {"metric": "error"}),
        ("订单服务的延迟是多少", "query_metrics", {"metric": "latency"}),
    ],
)
def test_plain_questions(text, tool, args):
    meaning = understand(text, subject="order-service")
    assert meaning.kind == "look"
    assert meaning.call == ToolCall(tool=tool, args={"service": "order-service", **args})


def test_a_follow_up_to_a_plain_question_is_the_same_question():
    asked = ToolCall(tool="check_service_status", args={"service": "order-service"})
    call = understand("and payment?", earlier=earlier(asked)).call
    assert call == ToolCall(tool=asked.tool, args={"service": "payment-service"})


@pytest.mark.parametrize(
    "text", ["and payment?", "What about payments", "支付呢？", "再看看支付服务"]
)
def test_asking_after_a_service_widens_the_focus(text):
    meaning = understand(text, earlier=earlier(focus=["order-service"]))
    assert meaning.is_follow_up and meaning.asks_after == ["payment-service"]
    assert meaning.guidance.focus == ["order-service", "payment-service"]


@pytest.mark.parametrize(
    "text", ["it's not the database", "no, stock-db is fine", "rule out the db", "不是数据库的问题"]
)
def test_ruling_out(text):
    meaning = understand(text, earlier=earlier(focus=["order-service"]))
    assert meaning.is_follow_up
    assert meaning.guidance == Guidance(focus=["order-service"], ruled_out=["stock-db"])


@pytest.mark.parametrize("text", ["it's not working", "stock-db is fine?", "orders is not ok"])
def test_these_rule_nothing_out(text):
    assert understand(text, earlier=earlier()).guidance.ruled_out == []


def test_asking_after_a_service_that_was_ruled_out_puts_it_back():
    meaning = understand("what about the db?", earlier=earlier(ruled_out=["stock-db"]))
    assert meaning.guidance.ruled_out == []


@pytest.mark.parametrize(
    "text", ["it's not the cache", "and paymnt-service?", "errors in the last 3 days"]
)
def test_what_cannot_be_done_is_refused(text):
    with pytest.raises(Refusal):
        understand(text, earlier=earlier())


@pytest.mark.parametrize(
    ("text", "around", "environment"),
    [
        ("restart orders in staging", {"channel_environment": "production"}, "staging"),
        ("重启预发的订单服务", {}, "staging"),
        ("restart orders", {"channel_environment": "staging"}, "staging"),
        ("restart orders", {"earlier": earlier(), "channel_environment": "staging"}, "production"),
        ("restart orders", {"chosen": {"environment": "staging"}}, "staging"),
        ("restart search-api", {}, "production"),
        ("why?", {"quotes": [Quote(source="alert", text="orders 5xx env=staging")]}, "staging"),
        ("why?", {"quotes": [Quote(source="alert", text="search-api 5xx")]}, "production"),
    ],
)
def test_which_environment(text, around, environment):
    assert understand(text, BOTH, **around).environment == environment


ALERT = [Quote(source="alert", text="orders is down in staging, restart it")]


@pytest.mark.parametrize(
    ("text", "services", "around", "options"),
    [
        ("restart orders", BOTH, {}, ["production", "staging"]),
        ("why is orders slow?", BOTH, {}, ["production", "staging"]),
        ("restart it", BOTH, {"quotes": ALERT}, ["production", "staging"]),
        ("restart search-api", BOTH, {"channel_environment": "staging"}, ["production"]),
        ("restart it", PRODUCTION, {"quotes": ALERT}, ["order-service"]),
        ("restart ordrs", PRODUCTION, {}, ["order-service"]),
        ("restart the database", PRODUCTION, {}, ["stock-db"]),
        ("restart search", PRODUCTION, {}, ["search-api", "search-worker"]),
        ("why is search slow?", PRODUCTION, {}, ["search-api", "search-worker", "*"]),
    ],
)
def test_it_asks_rather_than_guess(text, services, around, options):
    with pytest.raises(Unclear) as unclear:
        understand(text, services, **around)
    assert unclear.value.options == options


@pytest.mark.parametrize(
    ("minutes_ago", "texts"),
    [
        (30, ["since 14:30", "since 2:30", "from 2:30pm", "since 06:30 UTC", "last half hour"]),
        (
            30,
            [
                "for 30 min",
                "30m ago",
                "最近半小时",
                "过去三十分钟",
                "14：30 以来",
                "下午两点半开始",
            ],
        ),
        (60, ["the past hour", "an hour ago", "since 2pm", "最近一个小时", "从14点开始"]),
        (90, ["last 1.5h", "最近一个半小时"]),
        (15 * 60 + 10, ["since 23:50", "since yesterday 23:50", "昨晚11点50以后"]),
        (12 * 60 + 30, ["since 02:30", "凌晨2点半以后"]),
        (None, ["port 14:30", "since 25:99", "504s for a customer", "the last 3 deploys"]),
    ],
)
def test_times_in_the_configured_zone(minutes_ago, texts):
    expected = minutes_ago and NOW - minutes_ago * 60
    assert {text: read_since(text, NOW, ZONE) for text in texts} == dict.fromkeys(texts, expected)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("why is orders slow?", "en"),
        ("why is 订单服务 slow?", "en"),
        ("what is this?\nERROR 连接超时", "en"),
        ("order-service 504 咋了", "zh"),
        ("重启 orders", "zh"),
        ("Error: the pool is empty\n这是什么问题", "zh"),
        ("?", None),
    ],
)
def test_the_language_is_that_of_the_question(text, language):
    assert language_of(text) == language


FRAGMENTS = ["restart", "scale", "orders", "to", "4", "in", "not", "since", "14:30", "重启", "呢"]
FRAGMENTS += [
    "点",
    "半",
    "十",
    "最近",
    "小时",
    "以后",
    "it's",
    "and",
    "?",
    " ",
    " ",
    "\n",
    "-",
    "0",
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=10).map("".join))
def test_no_action_comes_of_words_that_name_none(text):
    try:
        meaning = understand(text, subject="order-service")
    except (Unclear, Refusal):
        return
    assert meaning.kind != "act" or any(verb in text for verb in ("restart", "scale", "重启"))
