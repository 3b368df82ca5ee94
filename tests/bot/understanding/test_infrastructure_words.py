"""Rollbacks, pods, alerts, silences and named commands, from the words alone."""

from datetime import UTC

import pytest

from agent.change import Change
from agent.environments import Environments
from agent.request import Declined
from agent.sources.protocols import Subject
from agent.tools.tool import FunctionTool
from bot.understanding.context import ChatContext, Unclear
from memory.keys import ServiceKey
from memory.phrases import Refusal
from tests.support.sources import a_service, sharing
from tests.support.understanding import SHOP, meaning_of, reading_of


async def reads() -> str: ...


async def acts() -> Change: ...


DIAGNOSTIC = FunctionTool(reads, "run_diagnostic_command")


def understand(text, rich=True):
    has = object() if rich else None
    services = [
        a_service(
            ServiceKey(environment="production", name=name),
            aliases,
            runtime=object(),
            workload=has,
            access_logs=has,
        )
        for name, aliases in {"orders": ("订单服务",), "orders-db": (), "gateway": ()}.items()
    ]
    tools = (FunctionTool(reads, "ops.lookup"), FunctionTool(acts, "ops.flush"))
    tools += (DIAGNOSTIC,) if rich else ()
    shared = {"production": sharing(alerts={"am": has} if rich else {}, tools=tools)}
    room = ChatContext(Environments("production", services, shared), 1_800_000_000, UTC)
    return meaning_of(text, room)


ROLLBACK = 'rollback_service(service="orders"'
POD = 'restart_service(service="orders-db", instance="orders-db-0")'


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("roll back orders", f"{ROLLBACK})"),
        ("please Rollback orders in prod", f"{ROLLBACK})"),
        ("roll orders back to the previous version", f"{ROLLBACK})"),
        ("undo the last deploy of orders", f"{ROLLBACK})"),
        ("rollback orders to revision 3", f"{ROLLBACK}, revision=3)"),
        ("回滚订单服务", f"{ROLLBACK})"),
        ("把订单服务回滚到上一个版本", f"{ROLLBACK})"),
        ("回滚 orders 到版本 3", f"{ROLLBACK}, revision=3)"),
        ("restart pod orders-db-0", POD),
        ("重启 pod orders-db-0", POD),
        ("restart instance vm1 of orders", 'restart_service(service="orders", instance="vm1")'),
        ("silence HighLatency", 'silence_alert(alert="HighLatency")'),
        ("mute HighLatency for 2h", 'silence_alert(alert="HighLatency", minutes=120)'),
        (
            "silence HighLatency on orders for 30 minutes",
            'silence_alert(alert="HighLatency", minutes=30, service="orders")',
        ),
        ("silence HighLatency for an hour", 'silence_alert(alert="HighLatency", minutes=60)'),
        ("静默 HighLatency 半小时", 'silence_alert(alert="HighLatency", minutes=30)'),
        ("run ops.flush db=3 mode='very soft'", 'ops.flush(db=3, mode="very soft")'),
    ],
)
def test_orders(text, call):
    meaning = understand(text)
    assert (meaning.kind, meaning.call.written) == ("act", call)


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("what's firing?", "list_alerts()"),
        ("any alerts for orders?", 'list_alerts(service="orders")'),
        ("有哪些告警？", "list_alerts()"),
        ("what changed in orders?", 'list_changes(service="orders")'),
        ("订单服务的发布记录", 'rollout_history(service="orders")'),
        ("show events for orders", 'fetch_events(service="orders")'),
        ("previous logs of orders", 'fetch_instance_logs(previous=true, service="orders")'),
        (
            "gateway access logs 5xx, last 10 minutes",
            'query_access_logs(status="5xx", service="gateway", window_minutes=10)',
        ),
        ("run disk on orders", 'run_diagnostic_command(command="disk", service="orders")'),
        (
            "run top on orders-db-0 lines=5",
            'run_diagnostic_command(command="top", arguments={"lines": 5}, '
            'service="orders-db", instance="orders-db-0")',
        ),
        ('run ops.lookup {"ids": [1]}', "ops.lookup(ids=[1])"),
    ],
)
def test_plain_questions(text, call):
    meaning = understand(text)
    assert (meaning.kind, meaning.call.written) == ("look", call)


@pytest.mark.parametrize(
    "text",
    [
        "should we roll back orders?",
        "rollback orders failed",
        "orders 回滚了",
        "what's making orders latency so high",
        "订单服务返回500状态",
        "orders fails on test cards",
        "why is HighLatency firing on orders?",
        "run diagnostics on orders",
        "silence HighLatency on orders?",
    ],
)
def test_talk_is_no_order(text):
    assert all(
        each.kind not in ("act", "call") or each.is_guess for each in reading_of(text, SHOP).intents
    )


def test_with_no_source_for_it_a_question_gets_the_next_best_answer():
    assert understand("what changed in orders?", rich=False).call.tool == "list_changes"
    assert understand("show gateway access logs", rich=False).call.tool == "fetch_logs"


@pytest.mark.parametrize("text", ["don't roll back orders", "不要回滚订单服务"])
def test_a_rollback_can_be_declined(text):
    declined = reading_of(text, SHOP).declined
    assert declined == [Declined(tool="rollback_service", service="order-service")]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("any alerts for payments?", "refusal.unknown_service"),
        ("run ops.flush db='3", "refusal.unreadable_arguments"),
    ],
)
def test_what_is_missing_is_said(text, key):
    with pytest.raises(Refusal, match=key):
        understand(text)


@pytest.mark.parametrize("typed", ["uptime", "ops.lokup"])
def test_only_what_a_person_can_run_is_offered_instead(typed):
    with pytest.raises(Refusal) as refused:
        understand(f"run {typed}", rich=False)
    said = refused.value.reason.params
    assert said["name"] == typed
    assert {each.params["text"] for each in said["known"]} == {"ops.flush", "ops.lookup"}


def in_a_cluster(text):
    services = [
        a_service(
            ServiceKey(environment="production", name=f"web-api.{namespace}"),
            (f"{namespace}/web-api",),
            subject=Subject(f"web-api.{namespace}", "web-api", namespace, "Deployment"),
        )
        for namespace in ("shop", "staging")
    ]
    services.append(a_service(ServiceKey(environment="production", name="web")))
    shared = {"production": sharing(tools=[DIAGNOSTIC])}
    room = ChatContext(Environments("production", services, shared), 1_800_000_000, UTC)
    return meaning_of(text, room)


@pytest.mark.parametrize("text", ["restart web-api", "restart pod web-api-7d9f8b-x2x9k"])
def test_a_name_that_two_namespaces_share_is_asked_about(text):
    with pytest.raises(Unclear) as asked:
        in_a_cluster(text)
    assert asked.value.options == ["web-api.shop", "web-api.staging"]


@pytest.mark.parametrize("text", ["restart staging/web-api", "restart web-api in staging"])
def test_a_namespace_tells_them_apart(text):
    assert in_a_cluster(text).call.service == "web-api.staging"


def test_a_namespace_that_the_service_is_not_in_is_refused():
    with pytest.raises(Refusal):
        in_a_cluster("restart web in staging")


@pytest.mark.parametrize("text", ["run disk on search", "silence HighLatency on search"])
def test_a_word_for_several_services_is_asked_about(text):
    searches = ["search-api", "search-indexer"]
    services = [a_service(ServiceKey(environment="production", name=name)) for name in searches]
    shared = sharing(alerts={"am": 1}, tools=[DIAGNOSTIC])
    environments = Environments("production", services, {"production": shared})
    with pytest.raises(Unclear) as asked:
        meaning_of(text, ChatContext(environments, 1_800_000_000, UTC))
    assert list(asked.value.options) == searches
    answered = ChatContext(environments, 1_800_000_000, UTC, chosen={"service": "search-indexer"})
    assert meaning_of(text, answered).call.service == "search-indexer"


@pytest.mark.parametrize(
    ("text", "is_investigated"),
    [
        ("orders broke right after the gateway deploy, should we roll it back?", True),
        ("cards are failing. we shipped orders today, should I roll it back?", True),
        ("orders gives 503 for everyone, pods are all Running", True),
        ("orders is erroring, did somebody change something?", True),
        ("orders is slow, show me its logs", False),
    ],
)
def test_a_report_of_trouble_wants_its_cause_unless_it_asks_for_something_else(
    text, is_investigated
):
    assert (understand(text).kind == "investigate") == is_investigated
