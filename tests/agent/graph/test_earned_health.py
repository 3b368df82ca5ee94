"""A calm estate is called healthy only if its readings answer what was asked."""

import pytest

from agent.analysis.alert import Alert
from agent.analysis.digests import MetricDigest, MetricShift
from agent.catalog import Catalog
from agent.request import NOBODY, Guidance, Quote
from tests.support.agent_only import OWNER, agent_alone, service
from tests.support.sources import sharing
from tests.support.telemetry import NOW


class Measured:
    def __init__(self, *shifts):
        self.shifts = list(shifts)

    async def digest(self, window, metric=None):
        steady = {"request_rate": 50.0, "error_ratio": 0.0, "latency_p95_seconds": 0.1}
        return MetricDigest(series=3, last_sample=window.end, shifts=self.shifts, steady=steady)


class Firing:
    def __init__(self, alerts):
        self.alerts = alerts

    async def firing(self):
        return self.alerts


def estate(*alerts):
    services = [
        service("web", "zeta-payments", metrics=Measured()),
        service("zeta-payments", metrics=Measured()),
    ]
    return Catalog("production", services, sharing(alerts={"am": Firing(list(alerts))}))


async def ask(folder, *alerts, text="is anything wrong?", **fields):
    async with agent_alone(folder, None, estate(*alerts)) as agent:
        return await agent.ask(text=text, **fields)


async def test_what_the_readings_answer_gets_a_plain_healthy(tmp_path):
    questions = [
        "is anything wrong in production?",
        "going to bed, all good?",
        "is zeta-payments slow?",
        "any errors in payments since the deploy?",
        "is zeta-paymnets throwing erros",
        "web 有没有重启过",
        "支付服务挂了吗？",
        "is the site ok?",
        "5xx?",
        "did web come back",
        "is it over now?",
        "what is going on with web?",
        "not urgent, is web ok after the v1.2.3-rc1 deploy?",
        "网站正不正常",
    ]
    async with agent_alone(tmp_path, None, estate()) as agent:
        for question in questions:
            answer = await agent.ask(text=question)
            assert answer.text.startswith("It looks healthy"), question
            assert "No action needed" in answer.text


async def test_readings_answer_a_complaint_of_errors_in_a_named_service(tmp_path):
    answer = await ask(tmp_path, text="web is returning 504s", guidance=Guidance(focus=["web"]))
    assert answer.conclusion.status == "healthy"


async def test_what_they_do_not_answer_is_named(tmp_path):
    unseen = {
        "why did the invoice-export cronjob fail?": "invoice-export cronjob",
        "is node-7 ok?": "node-7",
        "is the web queue backing?": "queue",
        "does web have a backlog?": "no reading of queues or lag for web",
        "how is the disk of zeta-payments?": "no reading of disk use for zeta-payments",
        "customers are charged twice, is zeta-payments ok?": "customers are charged twice",
        "everything is down!": "everything is down",
        "用户收不到验证码": "用户收不到验证码",
        **{
            said: said
            for said in (
                "nobody can log in",
                "did the overnight report run",
                "is the web-daily-report ok",
                "web still shows yesterday's numbers",
                "线上用不了",
            )
        },
    }
    async with agent_alone(tmp_path, None, estate()) as agent:
        for question, words in unseen.items():
            answer = await agent.ask(text=question)
            assert answer.conclusion.status == "inconclusive", question
            assert words in answer.text.partition("Symptom")[0], question
            assert "No action needed" not in answer.text


@pytest.mark.parametrize(
    ("text", "unasked"),
    [
        ("[FIRING:1] VolumeFillingUp\ndata-0 is 97% full", True),
        ("[FIRING:1] VolumeFillingUp\ndata-0 is 97% full", False),
        ("Triggered: web checkout conversion low", False),
        ("Backup finished", True),
        ("Export completed with exit code 137", False),
        ("Login success ratio dropped to 12%", False),
        ("Recovery lag on pg-2 is 40 minutes", False),
        ("OK -> ALARM: checkout-5xx", False),
        ("支付成功量跌零", False),
    ],
)
async def test_the_alert_that_began_a_run_is_quoted_until_it_is_explained(tmp_path, text, unasked):
    asker = NOBODY if unasked else OWNER
    answer = await ask(tmp_path, quotes=[Quote(source="alert", text=text)], asker=asker)
    assert answer.conclusion.status == "inconclusive"
    assert f"The alert is unexplained: {text.splitlines()[0]}" in answer.text


async def test_a_bare_question_is_about_the_complaint_that_began_its_thread(tmp_path):
    complaint = Quote(source="thread", text="receipts show the wrong total")
    answer = await ask(tmp_path, text="can you check web?", quotes=[complaint])
    assert "speaks to “receipts show the wrong total”" in answer.text


@pytest.mark.parametrize(
    "texts",
    [
        ["[FIRING:1] DiskFull", "[RESOLVED] DiskFull"],
        ["Backup finished in 3m"],
        ["Deployed web v2"],
    ],
)
async def test_an_alert_that_has_resolved_or_good_news_leaves_health(tmp_path, texts):
    answer = await ask(tmp_path, quotes=[Quote(source="alert", text=text) for text in texts])
    assert answer.conclusion.status == "healthy"


@pytest.mark.parametrize(
    ("alert", "text"),
    [
        (Alert(name="KubeJobFailed", since=NOW - 60, severity="warning"), "anything wrong?"),
        (Alert(name="NodeDown", since=0, severity="critical"), "is web ok?"),
        (Alert(name="CertificateExpired", since=0, severity="P1"), "is web ok?"),
        (Alert(name="KubeNodePressure", since=NOW - 60, severity="info"), "is web ok?"),
        (Alert(name="CPUThrottlingHigh", since=0, severity="info"), "CPUThrottlingHigh on web?"),
    ],
)
async def test_a_firing_alert_rules_out_health_though_it_names_no_service(tmp_path, alert, text):
    answer = await ask(tmp_path, alert, text=text)
    assert answer.conclusion.status == "inconclusive"
    assert f"Firing: {alert.name}" in answer.text


async def test_such_an_alert_is_shown_with_its_subject(tmp_path):
    labels = {"job_name": "invoice-export-291", "job": "kube-state-metrics"}
    alert = Alert(name="KubeJobFailed", since=NOW, severity="warning", labels=labels)
    assert "KubeJobFailed (Job invoice-export-291, warning" in (await ask(tmp_path, alert)).text


@pytest.mark.parametrize(
    ("name", "is_open"), [("HighErrorRate", False), ("DiskFilling", True), ("DataCorruption", True)]
)
async def test_a_diagnosis_says_if_it_leaves_its_alert_unexplained(tmp_path, name, is_open):
    alert = Quote(source="alert", text=f"{name}: on orders")
    async with agent_alone(tmp_path, None) as agent:
        answer = await agent.ask(text="", quotes=[alert], guidance=Guidance(focus=["orders"]))
    assert answer.conclusion.status == "diagnosed"
    assert ("This may not be what the alert is about" in answer.text) == is_open


async def test_an_old_warning_counts_on_the_service_that_was_asked_about(tmp_path):
    alert = Alert(name="VolumeFilling", since=0, severity="warning", labels={"service": "web"})
    answer = await ask(tmp_path, alert, text="is web ok?", guidance=Guidance(focus=["web"]))
    assert "Firing: VolumeFilling" in answer.text


@pytest.mark.parametrize(
    ("metric", "kind", "value", "text", "is_healthy"),
    [
        ("rps", "traffic", 0, "is web ok?", False),
        ("queue_depth", "saturation", 9000, "is web ok?", False),
        ("rps", "traffic", 4, "is web ok?", True),
        ("rps", "traffic", 4, "is web traffic ok?", False),
        ("cpu_percent", "cpu", 40, "is web ok?", True),
        ("cpu_percent", "cpu", 40, "is web cpu ok?", False),
    ],
)
async def test_a_shift_that_hurts_nobody_yet(tmp_path, metric, kind, value, text, is_healthy):
    shift = MetricShift(
        metric=metric, kind=kind, baseline=10, value=value, onset=NOW - 600, score=9
    )
    catalog = Catalog("production", [service("web", metrics=Measured(shift))])
    async with agent_alone(tmp_path, None, catalog) as agent:
        answer = await agent.ask(text=text)
    assert (answer.conclusion.status == "healthy") == is_healthy
    assert (metric in answer.text.partition("\n\n")[0]) != is_healthy


async def test_a_dead_mans_switch_does_not(tmp_path):
    answer = await ask(tmp_path, Alert(name="Watchdog", since=0, severity="none"))
    assert "No action needed" in answer.text


async def test_an_old_warning_is_named_in_place_of_no_action_needed(tmp_path):
    answer = await ask(tmp_path, Alert(name="CertExpiresSoon", since=0, severity="warning"))
    assert answer.conclusion.status == "healthy"
    assert "CertExpiresSoon" in answer.text and "No action needed" not in answer.text


async def test_a_report_that_only_places_the_errors_quotes_one_to_its_end(tmp_path):
    error = f"could not extend file {'base/16384/' * 30}: No space left on device"
    catalog = Catalog("production", [service("db", errors=[error])])
    async with agent_alone(tmp_path, None, catalog) as agent:
        answer = await agent.ask(text="why is db failing?")
    quoted = answer.brief.splitlines()[2]
    assert quoted.startswith("db logs: could not extend file") and len(quoted) < 220
    assert quoted.endswith("No space left on device")
