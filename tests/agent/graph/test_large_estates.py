"""Many services: which are read, and which are named."""

import pytest

from agent.catalog import Catalog, Shared
from agent.graph.looking import MOST_SERVICES
from agent.sources.protocols import Subject
from agent.tools.overview import Unwell
from tests.support.agent_only import Runtime, agent_alone, service, shift
from tests.support.sources import sharing

LAST = Subject("zeta-payments", "zeta-payments", "shop", "Deployment")


class Survey:
    async def unwell(self):
        return [Unwell(LAST)]


def crowd(shared):
    many = [service(f"app-{n:03}") for n in range(MOST_SERVICES)]
    last = service(LAST.name, runtime=Runtime("failed"), subject=LAST)
    return Catalog("production", [*many, last], shared)


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ("is anything wrong?", sharing(surveys={"cluster": Survey()})),
        ("what is wrong with payments?", Shared()),
    ],
)
async def test_the_one_unwell_service_is_read_though_it_comes_last(tmp_path, text, shared):
    async with agent_alone(tmp_path, None, crowd(shared)) as agent:
        answer = await agent.ask(text=text)
    assert (answer.conclusion.status, answer.conclusion.culprit) == ("diagnosed", LAST.name)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("payments is down", ["zeta-payments"]),
        ("支付挂了", ["zeta-payments"]),
        ("what is wrong with zone sync?", ["warehouse-zone-sync"]),
        ("the api has errors", []),
    ],
)
def test_a_part_of_a_name_finds_its_service(text, meant):
    every = ["zeta-payments", "warehouse-zone-sync", "warehouse-stock-sync", "public-api"]
    assert Catalog("production", [service(name) for name in every]).names.guess(text) == meant


async def test_trouble_elsewhere_is_not_denied_and_bystanders_are_not_accused(tmp_path):
    failing = {"errors": ["KeyError: 'total'"], "shifts": [shift()]}
    services = [service("a", "c", **failing), service("b", **failing), service("c")]
    async with agent_alone(tmp_path, None, Catalog("production", services)) as agent:
        answer = await agent.ask(text="what is wrong?")
    assert answer.text.startswith("I could not pin down the cause. Most suspect: a, b.")
    assert "Trouble shows in a, b" in answer.text
