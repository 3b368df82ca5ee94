from dataclasses import replace
from types import SimpleNamespace

import pytest

from agent.analysis.runtime_state import Rollout
from agent.catalog import Catalog, Shared
from agent.environments import limited
from agent.sources.protocols import SourceError
from agent.tools.context import ToolContext
from agent.tools.deploys import ChangesRead, EditHistory, list_changes
from memory.deploys.record import RecordedChange
from memory.deploys.repository import record_changes
from memory.keys import Audience, ServiceKey
from memory.phrases import Refusal, verbatim
from tests.support.alerting import alert
from tests.support.sources import a_service, worded
from tests.support.telemetry import NOW

FLAG = {"kind": "flag", "service": "订单服务", "summary": "new-pool on", "author": "ci"}


async def test_what_changed_lists_them_newest_first_and_a_retry_once(plant, pager):
    deploy = {"type": "Deploy", "service": "db", "version": "v2", "time": (NOW - 900) * 1000}
    staged = {"kind": "migration", "environment": "staging", "summary": "drop carts"}
    async with plant.running():
        assert await pager.post("changes", [deploy, FLAG, staged]) == (
            200,
            {"recorded": 3, "repeated": 0},
        )
        assert (await pager.post("changes", deploy))[1] == {"recorded": 0, "repeated": 1}
        [everything] = await plant.say("what changed?")
        [of_db] = await plant.say("what changed in db?", thread="t2")
    text = everything.text
    assert text.index("flag change in orders") < text.index("deploy in db at 07:45:00")
    assert "new-pool on, by ci" in text and "drop carts" not in text
    assert "v2" in of_db.text and "new-pool" not in of_db.text


@pytest.mark.parametrize(("offset", "is_blamed"), [(-180, True), (-30, False), (-7200, False)])
async def test_the_sweep_blames_only_a_change_just_before_the_trouble(
    plant, pager, offset, is_blamed
):
    async with plant.running():
        await pager.post("changes", FLAG | {"time": NOW + offset})
        await pager.send(alert(service="orders"))
    [report] = [shown for shown in plant.chat.messages if "Root cause" in shown.text]
    assert ("just after a change (flag change in orders" in report.text) == is_blamed


@pytest.fixture
async def context(store):
    now = store.clock.now()

    async def history():
        return [Rollout(revision=2, at=now - 60), Rollout(revision=1, at=now - 9 * 86400)]

    async def failing():
        raise SourceError("forbidden")

    services = [
        a_service(
            ServiceKey(environment="production", name=name), workload=SimpleNamespace(history=h)
        )
        for name, h in (("web", history), ("db", failing))
    ]
    changes = {
        str(name): RecordedChange(kind="flag", at=now - 9, environment="production", service=name)
        for name in ("web", "payroll", None)
    }
    await record_changes(store, changes)
    return ToolContext(
        catalog=Catalog("production", services),
        clock=store.clock,
        zone=None,
        search=None,
        runbooks=None,
        audience=Audience(),
        case_limit=1,
        window_seconds=60,
        run_id="run",
        wording=None,
        store=store,
    )


async def changes(context, **args):
    return await list_changes.invoke(args, context.catalog, context)


async def test_rollouts_are_listed_too_and_an_unread_history_is_a_gap(context):
    found = await changes(context)
    assert [fact.key for fact in found.facts] == [*["recorded.line"] * 3, "recorded.rollout"]
    assert "forbidden" in str(found.gaps) and list(found.concerns) == ["web"]
    of_web = await changes(context, service="web")
    assert [fact.key for fact in of_web.facts] == [
        *["recorded.line"] * 2,
        *["recorded.rollout"] * 2,
    ]


async def test_a_limited_channel_sees_only_its_services(context):
    web = context.catalog.services["web"]
    narrow = Catalog("production", [web], limited(context.catalog.shared))
    found = await changes(replace(context, catalog=narrow), rollouts=False)
    assert [fact.params["where"] for fact in found.facts] == ["web"]


@pytest.mark.parametrize(
    "limit", [{"is_replay": True}, {"audience": Audience(hidden=["production"])}]
)
async def test_a_replay_and_a_closed_channel_see_none(context, limit):
    with pytest.raises(Refusal):
        await changes(replace(context, **limit))


async def test_a_restart_is_called_one_and_an_incomplete_answer_is_no_failure(context):
    async def history():
        return [Rollout(revision=n, at=n, images=["web:1"]) for n in (2, 1)]

    workload = SimpleNamespace(history=history)
    keys = [ServiceKey(environment="staging", name=f"web{n}") for n in range(40)]
    catalog = Catalog("staging", [a_service(key, workload=workload) for key in keys])
    context = replace(context, catalog=catalog)
    found = await changes(context)
    assert worded(*found.facts).endswith("24 h; checked: the rollouts of services (30)")
    assert "10 more services" in worded(*found.gaps) and not found.source_failed
    restart, first = map(worded, (await changes(context, service="web0")).facts)
    assert "only a restart" in restart and "restart" not in first
    assert "not rollouts" in worded(*(await changes(context, rollouts=False)).facts)


async def test_edits_are_listed_but_not_in_a_sweep_or_a_limited_channel(context):
    async def since(start, service, told):
        edits = [(start + 86400 + n, verbatim(f"edit {n}")) for n in range(20)]
        return ChangesRead(edits, checked=[verbatim("objects")])

    shared = Shared({EditHistory: {"cluster": SimpleNamespace(since=since)}})

    async def said(shared, **args):
        catalog = Catalog("production", context.catalog.services.values(), shared)
        return worded(*(await changes(replace(context, catalog=catalog), **args)).facts)

    whole = await said(shared)
    assert whole.startswith("edit 19") and "revision 2" in whole and "5 older changes" in whole
    assert "edit" not in await said(shared, rollouts=False) + await said(limited(shared))
