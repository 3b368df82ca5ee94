"""Messages written after the layouts that each tool uses; none was captured from one."""

import json
from collections import Counter

import pytest

from agent.alerts.titles import title_of
from bot.alerts.channel_alerts import read_overheard
from bot.alerts.grouping import Grouping
from bot.alerts.routing import Router
from bot.chat.feishu import decoding as feishu
from bot.chat.slack import decoding as slack
from config.settings import Settings
from tests.bot.alerts.test_channel_alerts import ENVIRONMENTS, firing, heard

BOT = slack.BotIdentity(team="T1", user="U0")
KUMA = "Uptime Kuma Alert\nMessage\n[{}] [{}] {}\nTime (UTC)\n2026-01-01 10:00:00"
CHATBOT = (
    ":{}: CloudWatch Alarm | {} | us-east-2 | Account: 111 (https://aws.example/a)\nAlarm State\n{}"
)
NIGHTINGALE = (
    "级别状态: S1 {}\n规则名称: 内存不足\n监控指标: [ident={} rulename=内存不足]\n{}: 10:00"
)
ZABBIX = (
    "{}: Disk is full\nProblem {} at 10:00\nProblem name: Disk is full\nHost: {}\nSeverity: High"
)

# An alert, another of the same bot, and the first one's recovery.
STORIES = {
    "datadog": (
        "Triggered: Load (https://dd.example/1)\nhigh",
        "Warn: Lag\nhigh",
        "Recovered: Load (https://dd.example/2)\nfine",
    ),
    "status codes": (
        "[ALERT] HTTP 500 on shop",
        "[ALERT] HTTP 404 on shop",
        "[RESOLVED] HTTP 500 on shop",
    ),
    "a good status": (
        "[ALERT] HTTP 503 on shop",
        "[ALERT] HTTP 503 on blog",
        "[RESOLVED] HTTP 200 on shop",
    ),
    "datadog warning": (
        "Warn: checkout p99\nLook soon",
        "No data: cart p99",
        "Recovered: checkout p99\nAll good",
    ),
    "datadog hosts": (
        "[P2] [Warn on {host:a}] Load",
        "[P2] [Triggered on {host:b}] Load",
        "[P2] [Recovered on {host:a}] Load",
    ),
    "pagerduty": (
        "Triggered #41: Cards fail\nUrgency: High",
        "Triggered #42: Cards fail",
        "Resolved #41: Cards fail",
    ),
    "pagerduty blocks": (
        ":red_circle: Cards fail\nService: pay",
        ":red_circle: Refunds fail",
        ":large_green_circle: Cards fail\nResolved by Ann",
    ),
    "opsgenie": (
        "#7: No mail is sent\nPriority: P2",
        "#8: No SMS is sent",
        'Ann closed alert #7 "No mail is sent"',
    ),
    "kuma": (
        KUMA.format("shop", "🔴 Down", "timeout of 48000ms"),
        KUMA.format("blog", "🔴 Down", "timeout of 48000ms"),
        KUMA.format("shop", "✅ Up", "200 - OK"),
    ),
    "kuma card": (
        "UptimeKuma Alert: [Down] shop\nMessage: timeout",
        "UptimeKuma Alert: [Down] blog\nMessage: timeout",
        "UptimeKuma Alert: [UP] shop\nMessage: 200 - OK",
    ),
    "zabbix": (
        ZABBIX.format("Problem", "started", "a"),
        ZABBIX.format("Problem", "started", "b"),
        ZABBIX.format("Resolved in 1h 2m 3s", "has been resolved", "a"),
    ),
    "zabbix in chinese": ("故障PROBLEM: 磁盘将满", "故障PROBLEM: 内存不足", "恢复OK: 磁盘将满"),
    "nightingale": (
        NIGHTINGALE.format("Triggered", "a", "触发时间"),
        NIGHTINGALE.format("Triggered", "b", "触发时间"),
        NIGHTINGALE.format("Recovered", "a", "恢复时间"),
    ),
    "nightingale hearts": ("💔内存不足\n告警级别: 1级", "💔磁盘将满", "💚内存不足\n告警级别: 1级"),
    "aws chatbot": (
        CHATBOT.format("rotating_light", "db-cpu", "ALARM"),
        CHATBOT.format("rotating_light", "db-io", "ALARM"),
        CHATBOT.format("white_check_mark", "db-cpu", "OK"),
    ),
    "better stack": (
        "New incident for Shop\nCause: Status 500",
        "New incident for Blog\nCause: Status 500",
        "Automatically resolved Shop incident\nLength: 3 minutes",
    ),
    "uptimerobot": (
        "Monitor is DOWN: Shop ( https://shop.example ). Reason: timeout",
        "Monitor is DOWN: Blog",
        "Monitor is UP: Shop ( https://shop.example ). It was down for 4 minutes.",
    ),
    "healthchecks": ("“backup” is DOWN.", "“export” is DOWN.", "“backup” is UP."),
    "nagios": (
        "PROBLEM: a/HTTP is CRITICAL",
        "PROBLEM: b/HTTP is CRITICAL",
        "RECOVERY: a/HTTP is OK",
    ),
    "gatus": (
        "An alert for shop has been triggered due to having failed 3 time(s)",
        "An alert for blog has been triggered",
        "An alert for shop has been resolved after passing 2 time(s)",
    ),
    "old grafana": ("@here [Alerting] Lag\nToo slow", "[No Data] Load", "@here [OK] Lag"),
    "alertmanager colours": (
        "Instance is down\nhost: a",
        "Instance is down\nhost: b",
        "🟢\nInstance is down\nhost: a",
    ),
    "sentence": ("10.0.0.1 is down", "10.0.0.2 is down", "10.0.0.1 is back up"),
    "subject alone": ("checkout returns 502", "search returns 502", "checkout has recovered"),
    "severity": ("CRITICAL: replica lag", "WARNING: free space", "OK: replica lag"),
    "chinese tags": ("【告警】磁盘使用率95%", "【告警】内存使用率95%", "【恢复】磁盘使用率40%"),
    "chinese sentence": ("订单服务异常", "支付服务异常", "订单服务已恢复正常"),
    "not ok": ("Backup is not OK on nas-2", "Backup is not OK on nas-3", "Backup is OK on nas-2"),
    "back online and": (
        "Service mailer has just failed a check",
        "Service search has just failed a check",
        "Service mailer is now back online and answers",
    ),
    "numbered jobs": ("Job 17 failed", "Job 18 failed", "Resolved: Job 17 failed"),
    "a host and its disk": ("db-1 is down", "db-1 disk is critical", "db-1 is up"),
    "counted tags": ("[CRITICAL - 2] Slow", "[WARNING - 1] Full", "[RESOLVED - 2] Slow"),
    "chinese trouble with 不": ("内存不足告警", "磁盘不足告警", "内存不足已恢复"),
    "chinese with 发生": (
        "故障PROBLEM,服务器:gw-3发生: 端口不通故障!",
        "故障PROBLEM,服务器:gw-4发生: 端口不通故障!",
        "恢复OK, 服务器:gw-3: 端口不通已恢复!",
    ),
    "prometheusalert": (
        "PrometheusAlert\nPrometheus告警信息\nClockSkew\n故障主机IP：10.0.0.1",
        "PrometheusAlert\nPrometheus告警信息\nClockSkew\n故障主机IP：10.0.0.2",
        "PrometheusAlert\nPrometheus恢复信息\nClockSkew\n故障主机IP：10.0.0.1",
    ),
    "banner": (
        "Acme Watchtower\nDisk is full",
        "Acme Watchtower\nRefunds are stuck",
        "Acme Watchtower\n[RESOLVED] Disk is full",
    ),
    "marked banner": (
        "【告警】星河监控\n磁盘将满",
        "【告警】星河监控\n退款队列积压",
        "【恢复】星河监控\n磁盘将满",
    ),
    "group's banner": (
        "[FIRING:1] Acme alerts\nDisk is full",
        "[FIRING:1] Acme alerts\nRefunds are stuck",
        "[RESOLVED] Acme alerts\nDisk is full",
    ),
    "one rule": (
        "告警名称: 磁盘将满\n告警状态: 告警中\n告警详情: db-1 的 /data 已用 95%",
        "告警名称: 磁盘将满\n告警状态: 告警中\n告警详情: db-2 的 /data 已用 91%",
        "告警名称: 磁盘将满\n告警状态: 已恢复\n告警详情: db-1 的 /data 已用 40%",
    ),
    "one title": (
        "Job failed\nnightly backup",
        "Job failed\nsend invoices",
        "[RESOLVED] Job failed\nnightly backup",
    ),
}


def still_firing(*texts):
    return [t.text for problem in heard(*texts) for t in problem.tallies if t.firing]


@pytest.mark.parametrize(("alert", "other", "recovery"), STORIES.values(), ids=STORIES)
def test_a_recovery_ends_its_own_alert_and_no_other(alert, other, recovery):
    assert still_firing(alert, other, alert) == [alert, other]
    assert still_firing(alert, recovery) == []
    assert still_firing(alert, other, recovery) == [other]
    assert still_firing(other, alert, recovery, recovery) == [other]


def test_alerts_under_a_senders_own_banner_get_a_thread_each():
    posts = "@here\nAcme Watchtower\nDisk is full", "Acme Watchtower\nRefunds are stuck"
    assert [problem.tallies[0].name for problem in heard(*posts)] == [
        "Acme Watchtower: Disk is full",
        "Acme Watchtower: Refunds are stuck",
    ]
    assert len(firing(posts[0], "🟢\nAcme Watchtower\nDeploy finished")) == 1


@pytest.mark.parametrize(
    "posts",
    [
        (
            "Warn: Load\nIt is above the warning level",
            "Triggered: Load\nPage the owner",
            "Recovered: Load\nIt is fine",
        ),
        ("[shop] [🔴 Down] timeout", "[shop] [🔴 Down] refused", "[shop] [✅ Up] 200 - OK"),
    ],
)
def test_one_recovery_ends_each_wording_of_its_alert(posts):
    assert firing(*posts) == []


@pytest.mark.parametrize(
    "text",
    [
        "Acknowledged: Slow",
        "Ann acknowledged alert #7",
        "Slow\nStatus: Acknowledged",
        "【已认领】磁盘将满",
    ],
)
def test_an_acknowledgement_opens_nothing(text):
    assert heard(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Error rate is up",
        "Error budget burn is up",
        "db is down, cache is OK",
        "cache is up, db is down",
        "✅ web-1 ok ⚠️ db-1 disk 99%",
        "✅ 12 passed, 3 failed",
        "Recovery: failed on db-2",
        "[CRITICAL - 1] [RESOLVED - 1] Slow",
        "Latency is up 40%",
        "Site is up, but payments fail",
        "No replicas are healthy",
        "Only 1 of 3 nodes are up",
        "db has not recovered",
        "db hasn't yet recovered",
        "Host name could not be resolved",
        "3 open, 1 resolved",
        "[Recovery] 2026/01/01 panic recovered:",
        "Connection was closed by peer",
        "Closed connections are rising",
        "✅ 3 passed ❌ 2 failed",
        "🟢\n[FIRING:1] Slow",
        "Backup failed\n✅ dump\n❌ upload",
        "Backup failed\nResolved at: -",
        "Backup failed\nResolved:\n-",
        "磁盘将满\n[已解决]",
        "订单服务仍未恢复",
        "订单服务未恢复正常",
        "部分节点已恢复",
        "磁盘将满\n告警状态：未恢复",
    ],
)
def test_what_only_sounds_like_a_recovery_fires(text):
    assert not title_of(text).is_over


def test_a_group_that_fires_below_one_that_resolved_is_not_lost():
    assert still_firing("[RESOLVED] Slow\n[FIRING:1] Full") == ["[FIRING:1] Full"]
    assert still_firing("[FIRING:1] Slow", "[RESOLVED] Slow\n[FIRING:1] Slow") == []


def test_a_hosts_recovery_leaves_its_disks_alert():
    assert still_firing("db-1 disk is critical", "db-1 is up") == ["db-1 disk is critical"]


def test_a_severity_beside_the_state_is_read():
    assert title_of(NIGHTINGALE.format("Triggered", "a", "触发时间")).severity == "S1"


def test_a_green_message_that_ends_nothing_is_told_from_a_resolution():
    settings = Settings.model_validate({})
    grouping = Grouping(settings.alerts, ENVIRONMENTS, 0, [], {}, Counter())
    router = Router(settings, ENVIRONMENTS)
    messages = (slack.decode_overheard(event, BOT) for event in (GREEN, FIRST, GREEN))
    outcomes = [grouping.file(read_overheard(m, 0, router, ENVIRONMENTS))[0] for m in messages]
    assert outcomes == ["unmatched", "opened", "resolved"]


def test_grafanas_message_says_when_an_end_is_no_recovery():
    end = "[RESOLVED] Slow\nAnnotations:\n - grafana_state_reason = MissingSeries"
    [problem] = heard("[FIRING:1] Slow", end)
    assert [(tally.firing, tally.end_doubt) for tally in problem.tallies] == [(0, "no_data")]


def post(ts, title, colour="danger", **more):
    attachments = [{"title": title, "color": colour}]
    return {
        "type": "message",
        "channel": "C1",
        "bot_id": "B1",
        "ts": ts,
        "attachments": attachments,
        **more,
    }


def edit(ts, before, title, colour):
    message = post(before["ts"], title, colour, thread_ts=before["ts"])
    changed = {"subtype": "message_changed", "message": message, "previous_message": before}
    return {"type": "message", "channel": "C1", "ts": ts, **changed}


def firing_after(messages):
    settings = Settings.model_validate({})
    grouping = Grouping(settings.alerts, ENVIRONMENTS, 0, [], {}, Counter())
    for message in messages:
        if alert := read_overheard(message, 0, Router(settings, ENVIRONMENTS), ENVIRONMENTS):
            grouping.file(alert)
    return [t.name for problem in grouping.problems for t in problem.tallies if t.firing]


FIRST = post("1.0", "Cards fail")
GREEN = post("1.0", "Cards fail", "good")


@pytest.mark.parametrize(
    ("later", "is_over"),
    [
        *(([post("2.0", "Cards fail", colour)], True) for colour in ("good", "#2eb886", "36A64F")),
        *(
            ([post("2.0", "Cards fail", colour)], False)
            for colour in ("warning", "#439FE0", "#808880")
        ),
        ([edit("2.0", FIRST, "Cards fail", "good")], True),
        ([edit("2.0", FIRST, "Resolved", "")], True),
        ([edit("2.0", FIRST, "Acknowledged: Cards fail", "warning")], False),
        ([edit("2.0", FIRST, "Cards fail, and more", "danger")], False),
        (
            [edit("2.0", FIRST, "Cards fail", "good"), edit("3.0", GREEN, "Cards fail", "danger")],
            False,
        ),
        ([post("2.0", "Resolved: Cards fail"), edit("3.0", FIRST, "Cards fail!", "danger")], True),
        ([post("2.0", "Cards fail"), edit("3.0", FIRST, "Cards fail", "good")], False),
        ([post("2.0", "Resolved by Ann", thread_ts="1.0")], True),
        ([post("2.0", "Incident resolved", thread_ts="1.0")], True),
        ([post("2.0", "✅ Cards fail: ticket filed", thread_ts="1.0")], False),
        ([post("2.0", "Resolved: DNS is slow", thread_ts="1.0")], False),
        ([post("2.0", "Resolved", thread_ts="0.5")], False),
    ],
)
def test_on_slack_a_colour_an_edit_or_a_reply_may_end_an_alert(later, is_over):
    messages = [slack.decode_overheard(event, BOT) for event in (FIRST, *later)]
    assert firing_after(messages) == ([] if is_over else ["Cards fail"])


def test_on_feishu_a_green_card_ends_an_alert():
    def card(number, colour):
        header = {"title": {"tag": "plain_text", "content": "🔔 内存不足"}, "template": colour}
        message = {"chat_id": "oc_1", "message_id": f"om_{number}", "message_type": "interactive"}
        message["content"] = json.dumps({"user_dsl": json.dumps({"header": header})})
        event = {"sender": {"sender_type": "bot"}, "message": message}
        return feishu.decode_overheard(
            {"event": event}, feishu.AppIdentity(tenant="t", open_id="ou_0", app_id="cli")
        )

    assert firing_after([card(1, "red")]) == ["🔔 内存不足"]
    assert firing_after([card(1, "red"), card(2, "green")]) == []


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "Slow\n - runbook_url = https://wiki.example/slow"},
        {
            "attachments": [
                {
                    "title": "Slow",
                    "actions": [{"text": "Runbook", "url": "https://wiki.example/slow"}],
                }
            ]
        },
    ],
)
def test_a_messages_runbook_is_kept(fields):
    message, settings = slack.decode_overheard(FIRST | fields, BOT), Settings.model_validate({})
    alert = read_overheard(message, 0, Router(settings, ENVIRONMENTS), ENVIRONMENTS)
    assert alert.runbook == "https://wiki.example/slow"
