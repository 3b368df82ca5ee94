import pytest

from agent.analysis.alert import Alert
from agent.sources.protocols import SourceError
from tests.support.telemetry import NOW

ORDERS = {"service": "orders"}


@pytest.mark.parametrize(
    ("firing", "status"),
    [
        ([], "healthy"),
        (None, "inconclusive"),
        ([Alert(name="NodeDown", since=NOW, severity="critical")], "inconclusive"),
        ([Alert(name="Slow", since=NOW, severity="warning", labels=ORDERS)], "inconclusive"),
        ([Alert(name="OldNews", since=0, severity="warning", labels=ORDERS)], "inconclusive"),
        ([Alert(name="OldNews", since=0, severity="warning", labels={"service": "db"})], "healthy"),
    ],
)
async def test_health_needs_alerts_to_be_readable_and_quiet(plant, firing, status):
    class Alerts:
        async def firing(self):
            if firing is None:
                raise SourceError("it is down")
            return firing

    plant.host.alerts = Alerts
    async with plant.running():
        await plant.say("why is orders slow?")
    assert plant.results[-1].report.conclusion.status == status
