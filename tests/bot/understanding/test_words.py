"""Intents and remarks, from the words alone."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.environments import Environments
from agent.request import Declined, Guidance, Quote, Request, ToolCall
from bot.inbox.tasks import Task
from bot.understanding.context import ChatContext, Unclear
from bot.understanding.interpret import interpret
from memory.keys import ServiceKey
from memory.phrases import Refusal
from tests.support.sources import a_service
from tests.support.understanding import meaning_of, name_of, reading_of

ZONE = ZoneInfo("Asia/Shanghai")
NOW = datetime(2026, 3, 2, 15, 0, tzinfo=ZONE).timestamp()


def service(name, *aliases, environment="production"):
    return a_service(ServiceKey(environment=environment, name=name), aliases, runtime=object())


PRODUCTION = [
    service("order-service", "orders", "订单服务"),
    service("payment-service", "支付服务"),
    service("search-api"),
    service("search-worker"),
    service("stock-db"),
]
BOTH = [*PRODUCTION, service("order-service", "orders", "订单服务", environment="staging")]


def turn(kind="investigate", command=None, environment="production", **guidance):
    request = Request.model_construct(
        environment=environment, guidance=Guidance(**guidance), command=command
    )
    return Task.model_construct(kind=kind, request=request)


def earlier(**guidance):
    return [turn(**guidance)]


def understand(text, services=PRODUCTION, **around):
    room = ChatContext(Environments("production", services), NOW, ZONE, **around)
    return meaning_of(text, room)


def kind_of(text):
    return name_of(reading_of(text, Environments("production", PRODUCTION)))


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
        (
            "hold",
            ["cancel the restart", "let's not restart it", "no restarts", "we can't restart it"],
        ),
        ("hold", ["you must not restart orders", "hold off on the restart", "no restart please"]),
        (
            "hold",
            ["订单服务不要重启", "订单服务先别重启", "不能重启", "禁止重启", "不重启", "取消重启"],
        ),
        ("thanks", ["thanks!", "ok", "got it", "👍", "好的", "谢谢"]),
        ("remark", ["it's fixed", "已经恢复了"]),
        ("verdict_in_words", ["approve", "ok do it", "批准"]),
        ("stop", ["wait stop", "stop stop", "stop investigating orders", "算了", "先停一下"]),
        ("status", ["stop?"]),
        ("thanks", ["yes, thanks"]),
        (
            "unsure",
            [
                "订单服务重启了",
                "restart failed",
                "unfreeze?",
                "freeze?",
                "restart orders?",
                "重启订单服务？",
                "别忘了重启订单服务",
            ],
        ),
        ("what_if", ["should we restart orders?", "要不要重启订单服务", "重启订单服务有用吗"]),
        ("hold", ["I tried to restart orders", "restart didn't help"]),
        ("query_metrics", ["is orders latency going up?"]),
        ("list_changes", ["did we have a deploy before orders broke?"]),
        ("list_changes", ["when was the last time orders was deployed"]),
        ("recall", ["when was the last time a deploy broke orders?"]),
        ("search_logs", ["看看订单服务包含超时的日志", 'show me the logs containing "timed out"']),
        ("audit", ["show me the audit logs", "who approved this?", "谁批准的"]),
        ("hold", ["不要重启订单服务", "别把订单服务重启"]),
        (
            "investigate",
            [
                "Why did orders restart?",
                "orders keeps restarting",
                "restart loop on orders",
                "orders won't restart",
                "what is eating orders memory",
                "订单服务一直处于异常状态",
                "我看订单服务日志里全是超时",
                "orders is failing, we had a similar incident in March, investigate",
                "orders fails\nWARN 3 similar incidents suppressed",
                "orders stopped",
                "help, orders is down",
                "what's causing the latency in orders?",
                "orders is slow, don't restart it",
                "the log says:\nrestart order-service",
                "订单服务为什么重启了？",
                "重启后订单服务还是报错",
                "为什么把订单服务扩容到4",
            ],
        ),
    ],
)
def test_the_kind_of_a_message(kind, texts):
    assert {text: kind_of(text) for text in texts} == dict.fromkeys(texts, kind)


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
        (None, ["let's restart orders", "yes restart it", "rolling restart orders pls thx"]),
        (None, ["restart orders in the production environment", "prod: restart orders"]),
        (None, ["订单服务重启一下", "那就重启吧", "在生产重启订单服务", "能帮我重启订单服务吗？"]),
        (4, ["scale orders 4", "scale orders to four", "scale orders from 2 to 4"]),
        (4, ["set orders replicas to 4", "订单服务加到4个副本"]),
        (4, ["scale orders to 4", "scale up orders to 4 replicas", "scale it down to 4 pods"]),
        (4, ["scale to 4", "scale orders in production to 4", "scale orders to 4 in prod"]),
        (4, ["把订单服务扩容到４个实例", "订单服务扩到四个", "扩容 orders 到 4", "扩容到4"]),
    ],
)
def test_direct_actions(replicas, texts):
    call = ToolCall(
        tool="scale_service" if replicas else "restart_service", args={"service": "order-service"}
    )
    found = {text: understand(text, subject="order-service").call for text in texts}
    assert found == dict.fromkeys(texts, call)
    for text in texts:
        [order] = reading_of(text, Environments("production", PRODUCTION)).intents
        assert order.vague == ({"replicas": str(replicas)} if replicas else {}), text


@pytest.mark.parametrize(
    ("text", "tool", "args"),
    [
        ("how many replicas has orders?", "check_service_status", {}),
        ("is order-service running?", "check_service_status", {}),
        ("订单服务有几个副本？", "check_service_status", {}),
        ("订单服务状态怎么样", "check_service_status", {}),
        ("show me those logs", "fetch_logs", {}),
        ("can you show me orders logs", "fetch_logs", {}),
        ("查一下订单服务日志", "fetch_logs", {}),
        ("orders cpu?", "query_metrics", {"metric": "cpu"}),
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
    call = understand("and payment?", earlier=[turn("look", asked)]).call
    assert call == ToolCall(tool=asked.tool, args={"service": "payment-service"})


@pytest.mark.parametrize(
    "text", ["and payment?", "What about payments", "支付呢？", "再看看支付服务"]
)
def test_asking_after_a_service_widens_the_focus(text):
    meaning = understand(text, earlier=earlier(focus=["order-service"]))
    assert meaning.is_follow_up and meaning.asks_after == ["payment-service"]
    assert meaning.guidance.focus == ["order-service", "payment-service"]


@pytest.mark.parametrize(
    "text",
    [
        "it's not the database",
        "no, stock-db is fine",
        "rule out the db",
        "the db's fine",
        "it can't be the database",
        "数据库正常",
        "不是数据库的问题",
    ],
)
def test_ruling_out(text):
    meaning = understand(text, earlier=earlier(focus=["order-service"]))
    assert meaning.is_follow_up
    assert meaning.guidance == Guidance(focus=["order-service"], ruled_out=["stock-db"])


@pytest.mark.parametrize(
    "text",
    [
        "it's not working",
        "stock-db is fine?",
        "orders is not ok",
        "not just orders",
        "not orders again",
        "isn't orders down",
        "check orders is ok",
        "maybe orders is fine",
        "订单服务有没有问题",
        "支付服务有没问题",
        "不是只有订单服务",
        "不是订单服务吧",
    ],
)
def test_these_rule_nothing_out(text):
    room = ChatContext(Environments("production", PRODUCTION), NOW, ZONE, earlier=earlier())
    for intent in reading_of(text, room.environments, has_report=True).intents:
        if intent.kind == "investigate":
            assert interpret(text, intent, room).guidance.ruled_out == []


@pytest.mark.parametrize("text", ["what about the db?", "why is stock-db slow?"])
def test_naming_a_service_that_was_ruled_out_puts_it_back(text):
    meaning = understand(text, earlier=earlier(ruled_out=["stock-db"]))
    assert meaning.guidance.ruled_out == []
    assert Guidance(ruled_out=["stock-db"]).then(meaning.guidance).ruled_out == []


def test_declining_for_one_service_leaves_the_others():
    [declined] = reading_of(
        "don't restart payment-service", Environments("production", PRODUCTION)
    ).declined
    assert declined == Declined(tool="restart_service", service="payment-service")


def test_too_long_a_look_back_is_cut_to_a_day_and_said():
    meaning = understand("why has orders been failing for the last 3 days")
    assert meaning.guidance.since == NOW - 86400 and meaning.gaps


@pytest.mark.parametrize(
    "text",
    [
        "it's not the cache",
        "and paymnt-service?",
        "why is orders slow in uat",
        "测试环境订单服务有几个副本",
        "why is search-api slow in staging",
    ],
)
def test_what_cannot_be_done_is_refused(text):
    with pytest.raises(Refusal):
        understand(text, BOTH, earlier=earlier())


@pytest.mark.parametrize(
    ("text", "around", "environment"),
    [
        ("restart orders in staging", {"channel_environment": "production"}, "staging"),
        ("重启预发的订单服务", {}, "staging"),
        ("restart orders", {"channel_environment": "staging"}, "staging"),
        ("restart orders", {"earlier": earlier(), "channel_environment": "staging"}, "production"),
        ("restart orders", {"chosen": {"environment": "staging"}}, "staging"),
        ("restart search-api", {}, "production"),
        (
            "restart orders",
            {"earlier": [turn("hold"), turn("recall")], "channel_environment": "staging"},
            "staging",
        ),
        ("staging is fine, why is orders slow", {}, "production"),
        ("订单服务挂了，预发没问题", {"channel_environment": "staging"}, "production"),
        (
            "orders fails\n  at /srv/staging/app.py",
            {"channel_environment": "production"},
            "production",
        ),
        ("why?", {"earlier": [turn(), turn("look", environment="staging")]}, "production"),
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
        (
            "restart orders",
            BOTH,
            {"quotes": ALERT, "channel_environment": "production"},
            ["production", "staging"],
        ),
        (
            "restart it",
            BOTH,
            {"earlier": [turn(), turn("look", environment="staging")]},
            ["production", "staging"],
        ),
        (
            "is redis up?",
            PRODUCTION[:2],
            {"subject": "order-service"},
            ["order-service", "payment-service"],
        ),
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
    reading = reading_of(text, Environments("production", PRODUCTION))
    acts = any(each.kind in ("act", "undo") and not each.is_guess for each in reading.intents)
    assert not acts or any(verb in text for verb in ("restart", "scale", "重启"))
