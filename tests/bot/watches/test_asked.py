"""A watch that a person asks for."""

from types import SimpleNamespace

import pytest
from sqlalchemy import func, select

from agent.analysis.alert import Alert
from agent.sources.protocols import SourceError
from bot.admin.restore import restore_backup
from bot.admin.retention import Retention
from bot.chat.messages import Section
from config.settings import Settings
from memory.db.backup.taking import take_backup
from memory.db.tables.conversation import evidence
from memory.db.tables.watches import watches
from memory.db.thread_locks import ThreadLocks
from memory.keys import Person
from tests.emulators.model import ScriptedModel
from tests.support.full_bot import person
from tests.support.telemetry import NOW

WATCH = "watch orders for 2 hours"


def failing(*spans):
    """In minutes from the start."""
    return lambda seconds: 0.6 * any(start <= seconds / 60 < end for start, end in spans)


def pinged(shown):
    sections = [block for block in shown.versions[-1].blocks if isinstance(block, Section)]
    return [s for each in sections for line in each.lines for s in line if isinstance(s, Person)]


async def count(plant, table):
    async with plant.core.store.database.read() as connection:
        return await connection.scalar(select(func.count()).select_from(table))


async def test_it_speaks_only_of_changes_and_then_ends(plant, orders, passing):
    orders.errors = failing((-5, 3), (10, 14))
    async with ScriptedModel([]) as model:
        plant.use_model(model)
        async with plant.running():
            [first] = await plant.say(WATCH)
            assert first.text == (
                "orders (production) is unwell: error rate 60% (usually 0%).\n"
                "I will watch until 10:00 UTC, and ping you if that changes. "
                "Say “stop watching” to end it."
            )
            assert await passing(4) == []
            [recovered] = await passing(5)
            assert "has recovered: error rate 0% (was 60%); latency 20 ms; 2 of 2" in recovered
            assert pinged(plant.chat.messages[-1]) == [person("U1")]
            [again] = await passing(4)
            assert "is failing again: error rate 60% (usually 0%)" in again
            assert len(await passing(4)) == 1
            [end] = await passing(120, step=60)
            assert "is over" in end and end.endswith("well.")
            assert await passing(2) == []
            assert await plant.audit("model_call") == []
            assert await count(plant, evidence) <= 3
    assert {shown.thread.id for shown in plant.chat.messages} == {"t1"}
    assert plant.host.done == []


async def test_a_long_incident_does_not_become_the_usual(plant, orders, passing):
    # Too few errors to be bad in themselves.
    orders.errors = lambda seconds: 0.04 * (seconds > -300)
    async with plant.running():
        await plant.say("watch orders for 2 hours")
        assert await passing(110, step=10) == []
        [asked] = await plant.say("has orders recovered?", thread="t2")
        assert "has not recovered: error rate 4% (usually 0%)" in asked.text
        [end] = await passing(10, step=10)
        assert end.endswith("unwell.") and pinged(plant.chat.messages[-1]) == [person("U1")]


async def test_a_blip_is_no_news_and_lost_readings_are_never_fine(plant, orders, passing):
    orders.errors = failing((1, 2))

    async def unreachable(*_):
        raise SourceError("connection refused")

    async with plant.running():
        await plant.say(WATCH)
        assert await passing(5) == []
        orders.digest = unreachable
        [lost] = await passing(4)
        assert "I could not check orders" in lost and "connection refused" in lost
        del orders.digest
        [back] = await passing(2)
        assert "I can check orders (production) again, and it looks well" in back


async def test_an_alert_hides_no_failure_and_a_silence_is_no_recovery(plant, orders, passing):
    firing = [Alert(name="DiskSlow", since=NOW, severity="warning", labels={"service": "orders"})]

    async def read():
        return firing

    plant.host.alerts = lambda: SimpleNamespace(firing=read)
    orders.errors = failing((1, 4))
    async with plant.running():
        [first] = await plant.say(WATCH)
        assert "reads normal, but an alert on it is open: DiskSlow firing" in first.text
        failed, mended = await passing(7)
        assert "has started failing" in failed and "reads normal" in mended
        firing[0] = firing[0].model_copy(update={"muted": True})
        assert await passing(3) == []
        firing.clear()
        [over] = await passing(2)
    assert "has recovered" in over


async def test_instances_that_stop_are_news(plant, orders, passing):
    async with plant.running():
        await plant.say(WATCH)
        orders.lives = dict.fromkeys(orders.lives, 0)
        [down] = await passing(2)
    assert "has started failing" in down


async def test_it_survives_a_restart_and_asking_again_extends_it(plant, orders, passing):
    orders.errors = failing((2, 60))
    async with plant.running():
        await plant.say(WATCH)
        [moved] = await plant.say("盯 orders 半小时", thread="t2")
        assert "已经在盯了。我会继续盯到 10:00 UTC" in moved.text
        await plant.say("tell me when it recovers", thread="t2", user="U2")
    async with plant.running():
        assert await count(plant, watches) == 1
        [_] = await passing(5)
    assert pinged(plant.chat.messages[-1]) == [person("U1"), person("U2")]
    assert plant.chat.messages[-1].thread.id == "t2"


async def test_it_asks_which_service(plant):
    async with plant.running():
        [question] = await plant.say("盯一下，有问题叫我")
        await plant.click(question, "db", user="U1")
    assert plant.chat.messages[-1].text.startswith("db（production） 目前正常：错误率 0%")


async def test_a_threshold_is_honoured_or_disowned(plant, orders, passing):
    over, disk = "tell me if orders errors go over 5%", "tell me if db p99 goes over 500 ms"
    orders.errors = lambda seconds: 0.04 if seconds < 120 else 0.07
    async with plant.running():
        [first], [other] = await plant.say(over), await plant.say(disk, thread="t2")
        assert "error rate is 4%, not over 5%" in first.text and "crosses 5%" in first.text
        assert "watching its general health instead" in other.text
        [crossed] = await passing(6)
    assert crossed.endswith("error rate is 7%, over 5%.")


async def test_caps_listing_and_stopping(plant, passing):
    plant.config["watches"] = {"max_per_channel": 1, "max_total": 2, "max_hours": 1}
    plant.config["channels"]["slack:C3"] = {"environment": "production"}
    async with plant.running():
        [first] = await plant.say(WATCH)
        assert "A watch lasts at most 1 hour. I will watch until 09:00" in first.text
        [full] = await plant.say("watch db for 2 hours", thread="t2")
        await plant.say(WATCH, channel="C2")
        [all_full] = await plant.say(WATCH, channel="C3")
        assert "max_per_channel" in full.text and "max_total" in all_full.text
        [listed] = await plant.say("watches", thread="t3")
        assert "#1 orders (production), until 09:00 UTC: well" in listed.text
        assert "#2" not in listed.text
        for text in ("stop watching", "unwatch 2", "stop watching db"):
            [kept] = await plant.say(text, thread="t3", user="U2")
            assert kept.text.startswith("I have stopped nothing")
        told, stopped = await plant.say("unwatch 1", thread="t3", user="U2")
        assert (told.thread.id, stopped.thread.id) == ("t1", "t3")
        [own] = await plant.say("别盯了", channel="C2", thread="t4")
        assert own.text.startswith("已停止盯守 orders")
        assert await passing(120, step=60) == []


@pytest.mark.parametrize(
    "limit",
    [
        {"channels": {"slack:C1": {"services": ["db"]}}},
        {"environments": {"production": {"channels": ["slack:C2"]}}},
        {"access": {"channels": ["slack:C2"]}},
    ],
)
async def test_it_keeps_to_limits_that_came_later(plant, orders, passing, limit):
    orders.errors = failing((0, 60))
    async with plant.running():
        await plant.say(WATCH)
    plant.config |= limit
    async with plant.running():
        read = len(await plant.audit("tool_call"))
        [ended] = await passing(3)
        assert ended.startswith("I have ended watch 1") and "orders" not in ended
        assert len(await plant.audit("tool_call")) == read


async def test_forgetting_the_case_ends_its_watch_and_retention_removes_it(plant, orders, passing):
    orders.errors = failing((-5, 60))
    async with plant.running():
        card = (await plant.say("why is orders failing?"))[-1]
        await plant.click(card, "Deny")
        await plant.say("tell me when it recovers")
        said = await plant.say("forget case W1", user="U2")
        await plant.settled()
        assert any("I have stopped watching orders" in shown.text for shown in said)
        async with plant.core.store.database.read() as connection:
            assert (await connection.scalar(select(watches.c.body)))["track"]["trouble"] == {
                "symptoms": [],
                "alerts": [],
                "logs_stopped": False,
            }
        plant.clock.at += 91 * 86_400
        core = plant.core
        pruned = await Retention(
            core.store, core.settings, ThreadLocks(core.store.database)
        ).prune()
        assert pruned["watches"] == 1


@pytest.mark.sqlite_only
@pytest.mark.parametrize("resume", [False, True])
async def test_a_restore_ends_it_unless_it_resumes(plant, resume):
    async with plant.running():
        await plant.say(WATCH)
    settings = Settings.model_validate(plant.config)
    path, _ = await take_backup(settings, plant.folder / "backup.tar.gz")
    await restore_backup(settings, path, replace=True, resume=resume)
    async with plant.running():
        await plant.settled()
        assert ("restored from a backup" in plant.chat.messages[-1].text) != resume
        [listed] = await plant.say("watches")
    assert ("#1" in listed.text) == resume
