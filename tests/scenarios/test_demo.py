import re
import socket
import subprocess
from pathlib import Path

import pytest

from bot.demo.faults import SCENARIOS
from tests.emulators.model import ScriptedModel
from tests.emulators.slack import SlackEmulator
from tests.support.full_bot import is_card
from tests.support.process import serving, watchmate, write_config
from tests.support.replies import PLAN, respond


@pytest.fixture
def bound_port():
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        yield taken.getsockname()[1]


def processes_naming(folder):
    listed = subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True).stdout
    return [line for line in listed.splitlines() if str(folder) in line]


@pytest.mark.cold_start
async def test_a_leak_is_cured_by_a_restart_and_recognised_the_next_time(tmp_path):
    first = await watchmate("demo", "--yes", "--json")
    assert first.status == 0, first.err
    [result] = first.json
    assert (result["status"], result["suspects"][0]["service"]) == ("diagnosed", "order-service")
    assert result["actions"] == [
        {"tool": "restart_service", "args": {"service": "order-service"}, "state": "verified"}
    ]
    assert result["similar"] == []

    second = await watchmate("demo", typed="the gateway gives 504s again\ndeny\n")
    assert second.status == 0, second.err
    # The second is said if the watch on the first restart sees the relapse before the question.
    assert re.search("Seen before, in case W1|In case W1, with the same trouble", second.out)
    assert "Denied. Nothing was changed." in second.out
    assert not Path("data/watchmate.db").exists()
    assert processes_naming(tmp_path) == []


async def test_an_overload_is_cured_by_scaling(monkeypatch, bound_port):
    # A bot in use has this database and this port, and the demo touches neither.
    monkeypatch.setenv("WATCHMATE_DATABASE_URL", f"postgresql://bot@127.0.0.1:{bound_port}/bot")
    write_config(http={"port": bound_port}, alerts={"token": "t" * 32})
    finished = await watchmate("demo", "--scenario", "overload", "--yes", "--json")
    assert finished.status == 0, finished.err
    [action] = finished.json[0]["actions"]
    assert (action["tool"], action["state"]) == ("scale_service", "verified")


async def test_a_saturated_database_is_named_and_its_loud_callers_are_left_alone():
    finished = await watchmate("demo", "--scenario", "shared-dependency", "--yes", "--json")
    assert finished.status == 0, finished.err
    [result] = finished.json
    assert (result["status"], result["suspects"][0]["service"]) == ("diagnosed", "inventory-db")
    assert {action["args"]["service"] for action in result["actions"]} <= {"inventory-db"}


async def test_a_failing_vendor_is_named_and_nothing_is_proposed():
    finished = await watchmate("demo", "--scenario", "vendor", "--yes", "--json")
    assert finished.status == 0, finished.err
    [result] = finished.json
    assert result["status"] == "diagnosed"
    assert result["suspects"][0]["service"] == "api.cardpay.example"
    assert "api.cardpay.example" in result["summary"]
    assert result["actions"] == []
    assert "The vendor comes back by itself." in finished.err


async def test_a_model_that_blames_the_vendors_caller_gets_no_card_and_fails_the_demo():
    async with ScriptedModel([PLAN, respond()]) as model:
        finished = await watchmate("demo", "--scenario", "vendor", "--yes", "--json", env=model.env)
    assert finished.status == 1
    assert finished.json[0]["actions"] == []
    assert "named order-service, but the cause is api.cardpay" in finished.err
    assert "The shop is still broken." in finished.err


async def test_it_can_be_driven_from_slack_with_the_configured_model(tmp_path):
    def is_suffering():
        logs = (tmp_path / "data" / "demo" / "shop" / "logs" / "gateway").glob("*.log")
        return sum(log.read_text().count('" 504 ') for log in logs) > 80

    write_config(approvals={"approvers": ["slack:U2"]})
    async with SlackEmulator() as slack, ScriptedModel([PLAN, respond()]) as model:
        async with serving(slack.env | model.env, slack, command="demo"):
            await slack.wait_until(is_suffering, timeout=60)
            thread = await slack.mention(SCENARIOS["leak"].symptom)
            card = await slack.wait_for(thread, is_card)
            assert card.text.startswith("[demo] Restart order-service")
            await slack.wait_for(thread, "leaks pooled connections")
            await slack.click(card, "Approve", user="U2")
            await slack.wait_for(thread, "Verified")
        await slack.wait_until(lambda: not processes_naming(tmp_path))
        assert slack.violations == model.violations == []


async def test_an_unknown_scenario_lists_the_known_ones():
    finished = await watchmate("demo", "--scenario", "fire")
    assert finished.status == 2
    assert "leak, overload, shared-dependency, vendor" in finished.err
