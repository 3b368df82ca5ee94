import pytest

from agent.reasoners.model.client import ModelClient
from bot.admin.setup.model_checks import check_model, check_speed
from bot.admin.setup.sample_incident import sample_incident
from config.reasoning import AgentSettings, ModelSettings
from tests.emulators.model import CutOff, Hang
from tests.support.agent_only import agent_alone


@pytest.mark.parametrize(
    ("seconds", "timeout", "raised"),
    [
        (22, 45, ""),
        (30, 45, "Raise model.timeout_seconds to at least 60."),
        (55, 120, "Raise agent.max_seconds to at least 330."),
        (70, 120, "Raise model.timeout_seconds to at least 140 and agent.max_seconds to at"),
    ],
)
def test_a_slow_model_is_told_which_limit_to_raise(seconds, timeout, raised):
    check = check_speed(seconds, ModelSettings(timeout_seconds=timeout), AgentSettings())
    assert check.state == ("warning" if raised else "ok") and check.fix.startswith(raised)


@pytest.mark.parametrize(("reply", "state"), [(Hang(), "failed"), (CutOff(), "warning")])
async def test_a_model_that_pings_but_cannot_finish_thinking_does_not_pass(
    tmp_path, monkeypatch, reply, state
):
    send = ModelClient._send

    async def impatient(client, prompt, seconds):
        hangs = isinstance(reply, Hang) and prompt == sample_incident()
        return await send(client, prompt, 0.01 if hangs else seconds)

    monkeypatch.setattr(ModelClient, "_send", impatient)
    async with agent_alone(tmp_path) as agent:
        agent.model.sample_reply = reply
        [check] = await check_model(agent.core.settings, agent.core.store, agent.core.words.text)
    assert check.state == state and "sample incident" in check.detail
    assert "reasoning_effort" in check.fix
