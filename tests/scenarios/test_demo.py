import subprocess
from pathlib import Path

from tests.process import watchmate


def processes_naming(folder):
    listed = subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True).stdout
    return [line for line in listed.splitlines() if str(folder) in line]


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
    assert "Seen before, in case W1" in second.out
    assert "Denied. Nothing was changed." in second.out
    assert not Path("data/watchmate.db").exists()
    assert processes_naming(tmp_path) == []


async def test_an_overload_is_cured_by_scaling():
    finished = await watchmate("demo", "--scenario", "overload", "--yes", "--json")
    assert finished.status == 0, finished.err
    [action] = finished.json[0]["actions"]
    assert (action["tool"], action["state"]) == ("scale_service", "verified")


async def test_an_unknown_scenario_lists_the_known_ones():
    finished = await watchmate("demo", "--scenario", "fire")
    assert finished.status == 2
    assert "leak or overload" in finished.err
