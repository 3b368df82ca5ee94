"""A whole request on Feishu, under a first message that its author has recalled."""

import time

import pytest

from bot.app import chat_adapters
from config.loader import load_settings
from tests.emulators.feishu import FeishuEmulator


@pytest.mark.parametrize("with_topic", [False, True])
async def test_the_card_arrives_and_works(plant, monkeypatch, with_topic):
    plant.clock.at = time.time()
    async with FeishuEmulator() as feishu:
        for name, value in feishu.env.items():
            monkeypatch.setenv(name, value)
        plant.config["approvals"]["approvers"] = [feishu.handle("U2")]
        async with plant.running(*chat_adapters(load_settings())):
            await feishu.connected()
            root = await feishu.say("ordres are slow")
            feishu.recall(root, with_topic=with_topic)
            await feishu.mention("restart db", thread_ts=root)
            [card] = await feishu.wait_until(lambda: [m for m in feishu.messages if m.buttons])
            await feishu.click(card, "Approve", user="U2")
            await feishu.wait_until(lambda: "Approved by" in card.text and plant.host.done[1:])
        assert feishu.violations == []
    assert plant.host.done == [("restart", "db-0"), ("restart", "db-1")]
