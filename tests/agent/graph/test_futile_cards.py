"""What its own preflight says cannot work is offered only to a person who asks for it."""

from agent.analysis.runtime_state import Rollout
from agent.catalog import Catalog
from agent.change import Change, Operation
from agent.request import ToolCall
from memory.phrases import verbatim
from tests.support.agent_only import agent_alone, service, shift
from tests.support.telemetry import NOW

OBSTACLE = "The settings stay as they are."


class Workload:
    def __init__(self, *futile):
        self.futile = list(map(verbatim, futile))

    async def history(self):
        return [Rollout(revision=2, at=NOW - 150, changes=[verbatim("image")])]

    async def plan_rollback(self, revision):
        operations = [Operation(verb="roll_back", instance="orders")]
        said = {"effect": [], "warnings": self.futile, "futile": self.futile}
        return Change(operations=operations, fingerprint=["1"], running_after=1, **said)


def released(workload):
    failing = {"errors": ["KeyError: 'total'"], "shifts": [shift()]}
    return Catalog("production", [service("orders", workload=workload, **failing)])


async def test_a_rollback_that_can_work_is_proposed(tmp_path):
    async with agent_alone(tmp_path, None, released(Workload())) as agent:
        answer = await agent.ask(text="why is orders failing?")
    assert [each.call.tool for each in answer.result.actions] == ["rollback_service"]


async def test_one_that_cannot_is_neither_proposed_nor_advised(tmp_path):
    async with agent_alone(tmp_path, None, released(Workload(OBSTACLE))) as agent:
        answer = await agent.ask(text="why is orders failing?")
    assert (answer.conclusion.culprit, answer.result.actions) == ("orders", [])
    assert OBSTACLE in answer.text.partition("Symptom")[0]
    assert [each.key for each in answer.result.report.mitigation] == ["refusal.futile"]


async def test_a_person_may_still_ask_for_it(tmp_path):
    command = ToolCall(tool="rollback_service", args={"service": "orders"})
    async with agent_alone(tmp_path, None, released(Workload(OBSTACLE))) as agent:
        answer = await agent.ask(text="roll back orders", command=command)
    assert len(answer.result.actions) == 1
