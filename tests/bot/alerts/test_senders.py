import json
import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from bot.alerts.sender_table import shipped
from bot.alerts.senders import Senders
from config.alerts import AlertSettings
from config.errors import ConfigError, InputError
from tests.bot.alerts import bodies as b
from tests.bot.alerts.senders import SENDERS
from tests.support.alerting import alert, group

DOCS = Path(__file__).parents[3] / "docs"
NOW = 1_800_000_000


def delivered(body, senders=None):
    configured = AlertSettings.model_validate({"senders": senders or {}}).senders
    return Senders(configured).read(
        body if isinstance(body, bytes) else json.dumps(body).encode(), NOW
    )


def read(body, senders=None):
    [one] = delivered(body, senders).entries.values()
    return one


@pytest.mark.parametrize("case", SENDERS.values(), ids=SENDERS)
def test_a_senders_alert_is_read_and_its_recovery_ends_no_other(case):
    firing, over, other = map(read, case[:3])
    name, severity, label, summary, link = case[3:]
    assert (firing.name, firing.severity, firing.summary) == (name, severity, summary)
    assert not label or label in [f"{name}={value}" for name, value in firing.labels.items()]
    assert firing.link.endswith(link) and bool(firing.link) == bool(link)
    assert (firing.firing, over.firing, other.firing) == (True, False, True)
    assert firing.fingerprint == over.fingerprint != other.fingerprint
    assert firing.at <= over.at == NOW


@pytest.mark.parametrize(
    "body",
    [
        *map(
            b.pagerduty,
            ["incident.acknowledged", "incident.annotated", "pagey.ping", "service.updated"],
        ),
        b.datadog("Triggered", tag="[TEST] "),
        b.sns(b.cloudwatch("INSUFFICIENT_DATA")),
        b.sns("Bye", "UnsubscribeConfirmation"),
        *map(b.sentry_issue, ["assigned", "archived"]),
        b.sentry("created", installation={"uuid": "u"}),
        b.google("OPEN", version="test"),
        b.zabbix("1", update="1"),
        b.zabbix("{EVENT.VALUE}", "{EVENT.ID}"),
        b.aliyun("INSUFFICIENT_DATA"),
        *map(b.old_grafana, ["pending", "paused"]),
        b.old_grafana("alerting", 0, "Test notification"),
        group(alert("TestAlert", instance="Grafana")),
        b.opsgenie("AddNote"),
        b.better_stack("acknowledged"),
        b.kuma(3),
        {"heartbeat": None, "monitor": None, "msg": "Ops Testing"},
        {"name": "Slow", "state": "ACKNOWLEDGED"},
        {"subject": "Updated problem in 5m: Slow"},
    ],
)
def test_what_neither_fires_nor_resolves_opens_nothing(body):
    delivery = delivered(body)
    assert (delivery.entries, delivery.refused, delivery.ignored) == ({}, [], 1)


@pytest.mark.parametrize(
    ("fields", "firing"),
    [
        *(
            ({"status": word}, False)
            for word in ("OK", "Recovered", "closed", "up", "恢复", "已恢复", "告警解除")
        ),
        *(
            ({"state": word}, True)
            for word in ("ALARM", "open", "down", "PROBLEM", "告警", "未恢复")
        ),
        ({"current_state": "closed"}, False),
        ({"event_action": "resolve"}, False),
        ({"event": "incident.resolved"}, False),
        ({"message_type": "RECOVERY"}, False),
        ({"is_resolved": True}, False),
        ({"is_resolved": False}, True),
        ({"level": "OK"}, False),
        ({"severity": "normal", "type": "test", "event": "disk", "http_status": "OK"}, True),
        ({"message": "Status: resolved"}, False),
        ({"status": "firing", "name": "[OK] responses fell"}, True),
        ({"name": "Error rate is up"}, True),
    ],
)
def test_a_plain_alert_spells_its_state_in_any_usual_way(fields, firing):
    assert read({"name": "Slow"} | fields).firing == firing


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"name": "Slow", "state": "wobbly"}, "state: 'wobbly'"),
        ({"name": "Slow", "status": "not ok"}, "'not ok'"),
        ({"name": "Slow", "status": 0}, "'0'"),
        ({"name": "Slow", "status": "$STATE"}, "STATE"),
        ({"name": "Slow", "state": {"open": False}}, "state: expected a word"),
        (b.sns(b.cloudwatch("MAYBE")), "NewStateValue: 'MAYBE'"),
        (b.google("half"), "incident.state: 'half'"),
        (b.datadog_template("Exploded"), "'Exploded'"),
        (b.datadog("Exploded"), "'Exploded'"),
        (b.datadog("x") | {"title": "Deployed"}, "datadog: the body has no state"),
        (
            b.sns("Hi", "SubscriptionConfirmation", SubscribeURL="https://sns.evil.example/"),
            "no address",
        ),
        (b.sns("Hi", "SubscriptionConfirmation", at_amazon="https://evil.example/"), "no address"),
    ],
)
def test_a_state_that_is_not_understood_is_refused_by_name(body, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        delivered(body)


def test_an_aliyun_event_fires_unless_it_is_only_information():
    event = {
        "product": "ECS",
        "resourceId": "acs:ecs:cn-hangzhou:1:instance/i-1",
        "status": "Executing",
    }
    event |= {"name": "Instance:SystemFailure.Reboot", "instanceName": "db-1"}
    reboot = read(event | {"level": "CRITICAL"})
    assert (reboot.firing, reboot.severity, reboot.labels["name"]) == (True, "CRITICAL", "db-1")
    assert delivered(event | {"level": "INFO"}).ignored == 1


def test_the_documented_mapping_reads_its_body():
    page = (DOCS / "reference/alert-senders.md").read_text("utf-8")
    own, changed = (
        yaml.safe_load(x)["alerts"]["senders"] for x in re.findall(r"(?s)```yaml\n(.*?)```", page)
    )
    body = json.loads(re.search(r"(?s)```json\n(.*?)```", page)[1])
    firing = read(body, own)
    assert (firing.name, firing.severity, firing.labels["host"]) == (
        "Queue is stuck",
        "critical",
        "mq-1",
    )
    over = read(body | {"check": body["check"] | {"colour": "green"}}, own)
    assert (over.firing, over.fingerprint) == (False, firing.fingerprint)
    silent = read(b.sns(b.cloudwatch("INSUFFICIENT_DATA")), changed)
    assert (silent.name, silent.firing, silent.doubt) == ("orders-db-cpu", True, "no_data")


@pytest.mark.parametrize(
    ("sender", "cause"), [({"name": "a"}, "`when`"), ({"when": [{"a": "*"}]}, "`state`")]
)
def test_a_mapping_that_could_read_nothing_is_refused(sender, cause):
    with pytest.raises(ConfigError, match=f"alerts.senders.mine: .*{cause}"):
        delivered({}, {"mine": sender})


@pytest.mark.parametrize("slow", [{"remove": "(a|aa)+$"}, {"extract": {"summary": "(a|aa)+$"}}])
def test_a_slow_regular_expression_gives_up_on_the_whole_body(slow, monkeypatch):
    monkeypatch.setattr("bot.alerts.fields._EXPRESSION_SECONDS", 0.01)
    with pytest.raises(InputError, match="too slow"):
        delivered([{"name": "Slow", "summary": "a" * 200 + "!"}] * 2, {"plain": slow})


def test_a_broken_regular_expression_is_refused():
    with pytest.raises(ValueError, match="is not a regular expression"):
        delivered({}, {"plain": {"remove": "("}})


def test_the_table_in_the_docs_lists_every_sender_and_each_is_tested():
    page = (DOCS / "guides/alerts.md").read_text("utf-8")
    table = page.partition("| Sender | Entry |")[2].partition("\n\n")[0]
    cells = [row.split("|")[2] for row in table.splitlines()[2:]]
    assert sorted(re.findall(r"`([\w-]+)`", "".join(cells))) == sorted(shipped().senders)
    assert shipped().senders.keys() - SENDERS.keys() == {"sns-subscription", "aliyun-event"}


KEYS = st.sampled_from(
    [
        "name",
        "status",
        "labels",
        "tags",
        "alerts",
        "Type",
        "Message",
        "event",
        "event_type",
        "time",
        "0",
        "value",
        "trigger_name",
    ]
)


@given(
    st.recursive(
        st.none()
        | st.floats()
        | st.integers()
        | st.sampled_from(["Notification", "ok", "{", "[1]", "a:b", "\ud83d"]),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    )
)
def test_any_body_is_read_or_refused(body):
    try:
        delivery = delivered(body)
    except InputError as error:
        assert str(error)
    else:
        assert all(each.model_dump_json() for each in delivery.entries.values())
