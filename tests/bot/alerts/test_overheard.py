from collections import Counter

import pytest

from agent.alert_titles import title_of
from agent.catalog import Environments, Service
from bot.alerts.grouping import Grouping
from bot.alerts.overheard import read_overheard
from bot.alerts.routing import Router
from bot.chat.adapter import Overheard
from config.settings import Settings
from memory.keys import ServiceKey, Thread

NAMES = ("web", "pay", "kube-state-metrics")
ENVIRONMENTS = Environments(
    "production", [Service(ServiceKey(environment="production", name=name)) for name in NAMES]
)


def heard(*texts):
    settings = Settings.model_validate({})
    grouping = Grouping(settings.alerts, ENVIRONMENTS, 0, [], {}, Counter())
    for number, text in enumerate(texts, 1):
        thread = Thread(platform="slack", tenant="T1", channel="C1", id=str(number))
        message = Overheard(thread=thread, text=text)
        grouping.file(read_overheard(message, number, Router(settings, ENVIRONMENTS), ENVIRONMENTS))
    return grouping.problems


def firing(*texts):
    tallies = [tally for problem in heard(*texts) for tally in problem.tallies]
    return [(tally.name, tally.subject) for tally in tallies if tally.firing]


def job_failed(job, marker="FIRING:1"):
    return f"[{marker}] KubeJobFailed\n - job = kube-state-metrics\n - job_name = {job}"


@pytest.mark.parametrize(
    ("text", "name", "is_over"),
    [
        ("@S01ONCALL @here\n[FIRING:1] Slow\nValue: 3", "Slow", False),
        ("@S01ONCALL\n[RESOLVED] Slow\nValue: 0", "Slow", True),
        ("@here Resolved: Slow", "Slow", True),
        ("[FIRING:1, RESOLVED:1] Slow", "Slow", False),
        (":white_check_mark: Resolved after 1h 5m: Slow", "Slow", True),
        ("Status: resolved\nSlow", "Slow", True),
        ("告警状态: P2 Triggered\n规则: 磁盘将满", "规则: 磁盘将满", False),
        ("【已恢复】\n磁盘将满", "磁盘将满", True),
        ("Slow\n[RESOLVED] Something else", "Slow", False),
        ("Status: host could not be resolved", "Status: host could not be resolved", False),
        (
            "job:errors:rate5m is high for a@b.example",
            "job:errors:rate5m is high for a@b.example",
            False,
        ),
    ],
)
def test_a_title_is_the_first_line_that_says_more_than_a_state(text, name, is_over):
    title = title_of(text)
    assert (title.name, title.is_over) == (name, is_over)


def test_a_group_that_grows_and_recovers_in_part_is_over_only_at_its_end():
    posts = [
        "@S01ONCALL\n[FIRING:1] Slow Shop (box-1 critical)",
        "@S01ONCALL\n[FIRING:1] Slow Lab (box-9 critical)",
        "@S01ONCALL\n[FIRING:2] Slow Shop (critical)",
        "@S01ONCALL\n[FIRING:1, RESOLVED:1] Slow Shop (critical)",
    ]
    assert len(firing(*posts)) == 3
    for values in ("box-2 critical", "critical"):
        end = f"@S01ONCALL\n[RESOLVED] Slow Shop ({values})"
        assert firing(*posts, end) == [("Slow Lab (box-9 critical)", "")]


@pytest.mark.parametrize(
    ("alert", "other"),
    [
        ("[FIRING:1] Disk (db-1)", "[RESOLVED] Disk (db-2)"),
        ("Triggered: Latency (EU)", "Recovered: Latency"),
        ("[FIRING:1] Slow\nweb", "[RESOLVED] Slow\npay"),
        (job_failed("bill"), job_failed("backup", "RESOLVED")),
    ],
)
def test_the_resolution_of_another_alert_ends_nothing(alert, other):
    assert firing(alert, other) == firing(alert) != []


def test_a_resolution_that_says_less_ends_the_one_alert_that_it_can_mean():
    assert firing("🔥 [FIRING:1] Slow\nweb", "✅ [RESOLVED] Slow") == []
    assert len(firing("[FIRING:1] Slow\nweb", "[FIRING:1] Slow\npay", "[RESOLVED] Slow")) == 2


def test_posts_with_one_title_are_told_apart_by_their_subjects():
    posts = job_failed("bill"), job_failed("backup")
    assert len(heard(*posts)) == 2
    assert firing(*posts, job_failed("bill", "RESOLVED")) == [("KubeJobFailed", "Job backup")]


def test_a_post_that_raises_the_severity_is_an_escalation():
    [problem] = heard("[FIRING:1] Slow web\nseverity: warning", "[FIRING:1] Slow web\nseverity: P1")
    assert [(tally.severity, tally.firing) for tally in problem.tallies] == [
        ("warning", 0),
        ("P1", 1),
    ]
