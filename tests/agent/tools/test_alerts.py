import pytest

from agent.analysis.alert import Alert
from agent.catalog import Service
from agent.environments import Environments
from agent.sources.alertmanager.actions import SilenceAlert
from agent.sources.alertmanager.tools import list_alerts
from agent.sources.protocols import SourceError, Subject
from memory.keys import ServiceKey
from memory.phrases import Refusal
from tests.support.sources import sharing, worded


class Firing:
    def __init__(self, *alerts):
        self.alerts = alerts

    async def firing(self):
        if not self.alerts:
            raise SourceError("Alertmanager is down")
        return list(self.alerts)


def alert(name, muted=False, severity="warning", **labels):
    return Alert(name=name, since=0, muted=muted, severity=severity, labels=labels)


def catalog(*alerts, only=None):
    services = [
        Service(ServiceKey(environment="p", name=name), subject=Subject(name, namespace="shop"))
        for name in ("web", "web-api", "db", "kube-state-metrics")
    ]
    shared = {"p": sharing(alerts={"am": Firing(*alerts)})}
    return Environments("p", services, shared).only(only)["p"]


@pytest.mark.parametrize(
    ("labels", "service"),
    [
        ({"service": "web"}, "web"),
        ({"pod": "web-api-7d9f8b6c5-x2x9k", "service": "kube-state-metrics"}, "web-api"),
        ({"pod": "web-7d9f8b6c5-x2x9k"}, "web"),
        ({"pod": "db-0", "namespace": "shop"}, "db"),
        ({"deployment": "web", "namespace": "other"}, None),
        ({"instance": "node-1"}, None),
        ({"service": "stranger"}, None),
    ],
)
async def test_which_service_an_alert_is_about(labels, service):
    known = catalog(alert("A", **labels))
    listed = {name: await list_alerts.invoke({"service": name}, known) for name in known.services}
    about = [name for name, finding in listed.items() if name in finding.concerns]
    assert about == ([service] if service else [])


async def test_alerts_are_grouped_with_the_severe_first_and_the_muted_last():
    found = await list_alerts.invoke(
        {},
        catalog(
            alert("Old", muted=True, severity="critical"),
            alert("Slow", pod="db-0"),
            alert("Slow", pod="db-1"),
            alert("Down", severity="critical", service="web"),
        ),
    )
    assert [worded(fact).split(", since")[0] for fact in found.facts] == [
        "Down (web, critical",
        "Slow (db, warning, 2 of them",
        "Old (critical, muted",
    ]
    assert found.abnormal and set(found.concerns) == {"web", "db"}


async def test_a_source_that_is_down_is_not_a_quiet_one():
    found = await list_alerts.invoke({}, catalog())
    assert (found.facts, worded(*found.gaps)) == ([], "Alertmanager is down")


async def test_a_limited_channel_sees_and_silences_only_its_own_alerts():
    alerts = alert("Mine", service="web"), alert("Theirs", service="db"), alert("NodeDown")
    limited = catalog(*alerts, only=["web"])
    assert worded(*(await list_alerts.invoke({}, limited)).facts).count("(") == 1
    with pytest.raises(Refusal, match=r"refusal\.not_firing"):
        await SilenceAlert.plan(limited, "Theirs")


async def test_a_silence_is_as_narrow_as_its_alerts_allow():
    alerts = [alert("Slow", service="db", pod=f"db-{n}", zone="a") for n in (0, 1)]
    change = await SilenceAlert.plan(catalog(*alerts), "slow", minutes=5)
    [operation] = change.operations
    assert operation.details["matchers"] == {"alertname": "Slow", "service": "db", "zone": "a"}
    assert (change.source, operation.details["minutes"]) == ("am", 5)


async def test_a_silence_across_services_binds_each_of_them():
    known = catalog(alert("Slow", pod="db-0"), alert("Slow", pod="web-0"))
    assert (await SilenceAlert.plan(known, "Slow")).fingerprint == ['alertname="Slow"', "db", "web"]


async def test_a_silence_that_would_mute_another_service_is_refused():
    known = catalog(*(alert("Slow", pod=pod) for pod in ("db-0", "db-1", "web-0")))
    with pytest.raises(Refusal, match="too_wide"):
        await SilenceAlert.plan(known, "Slow", known.services["db"])


async def test_a_misspelt_or_muted_alert_gets_no_card():
    known = catalog(alert("HighLatency"), alert("Quiet", muted=True))
    with pytest.raises(Refusal) as refused:
        await SilenceAlert.plan(known, "HighLatncy")
    assert "Did you mean HighLatency?" in worded(refused.value.reason)
    with pytest.raises(Refusal, match="already_muted"):
        await SilenceAlert.plan(known, "Quiet")
