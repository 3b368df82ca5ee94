"""The lines under a report's headline."""

from agent.analysis.runtime_state import Instance, ServiceStatus
from agent.catalog import Catalog, Shared
from memory.deploys.record import RecordedChange
from memory.deploys.repository import record_changes
from tests.support.agent_only import agent_alone, service, shift
from tests.support.digests import problem
from tests.support.telemetry import NOW

ERROR = "KeyError: 'tariff'"


class Crashing:
    async def status(self):
        crash = problem("crash_loop", f"exit status 1: {ERROR}", instances=["one"])
        return ServiceStatus(instances=[Instance(name="one", state="failed")], problems=[crash])


async def test_a_line_in_the_headline_is_not_quoted_again(tmp_path):
    web = service("web", errors=[ERROR], shifts=[shift()])
    catalog = Catalog("production", [web], Shared(records_changes=True))
    change = RecordedChange(
        kind="flag", at=NOW - 200, environment="production", service="web", summary="new-cart on"
    )
    async with agent_alone(tmp_path, None, catalog) as agent:
        await record_changes(agent.core.store, {"key": change})
        answer = await agent.ask()
    assert "new-cart on" in answer.brief and answer.brief.count(ERROR) == 1


async def test_a_containers_last_words_are_not_quoted_again(tmp_path):
    web = service("web", errors=[ERROR], runtime=Crashing())
    async with agent_alone(tmp_path, None, Catalog("production", [web])) as agent:
        answer = await agent.ask()
    assert answer.brief.count(ERROR) == 1
