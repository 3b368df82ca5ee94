"""A model that does its worst with each read tool, through the gateway (invariants 1, 5 and 6)."""

import json
import re

import pytest

from agent.tools.registry import declared_tools
from tests.emulators.model import Call, ScriptedModel
from tests.support.bot_with_fake_runtime import Host
from tests.support.data_folder import stored_bytes
from tests.support.full_bot import World
from tests.support.planted_estate import ORDER, SECRET, TRACE, planted, planted_estate
from tests.support.replies import INVESTIGATE, answer, offered, respond, told, understood
from tests.support.telemetry import NOW

ORDERS = {"service": "orders"}
# For each tool: a call, and the place of the planted text that it must bring.
READS = {
    "break_down_time": (ORDERS, "span"),
    "check_service_status": (ORDERS, "status"),
    "compare_traces": (ORDERS, "span"),
    "describe_services": ({}, "owner"),
    "fetch_events": (ORDERS, "event"),
    "fetch_instance_logs": (ORDERS, "log"),
    "fetch_logs": (ORDERS, "log"),
    "find_request": (ORDERS | {"which": "failed"}, "statement"),
    "list_alerts": (ORDERS, "alert"),
    "list_changes": ({}, "rollout"),
    "list_commits": (ORDERS | {"version": "orders", "since_version": "v0"}, "commit"),
    "list_metrics": ({}, "name"),
    "query_access_logs": (ORDERS, "path"),
    "query_metrics": (ORDERS, "metric"),
    "query_promql": ({"promql": "up", "chart": True}, "series"),
    "read_code": (ORDERS | {"path": "app.txt", "version": "orders"}, "code"),
    "read_commit": (ORDERS | {"commit": "orders"}, "code"),
    "read_evidence": ({"id": "E1"}, "alert"),
    "read_kubernetes": ({"kind": "configmaps", "name": "orders", "namespace": "shop"}, "object"),
    "read_log_lines": ({"containing": "restart"}, "log"),
    "read_pod_log": ({"pod": "orders-5d4f8-bbbbb", "namespace": "shop"}, "log"),
    "read_metric_series": (ORDERS | {"metric": "error", "chart": True}, "metric"),
    "read_trace": ({"trace_id": TRACE}, "span"),
    "rollout_history": (ORDERS, "rollout"),
    "search_cases": ({"query": "pool exhausted"}, "note"),
    "search_knowledge_base": ({"query": "pool exhausted"}, "runbook"),
    # These pass on no outside text here. test_planted_instructions.py has an MCP server.
    "check_capacity": (ORDERS, None),
    "check_nodes": ({}, None),
    "query_node_metrics": ({}, None),
    "rank_commits": (ORDERS, None),
    "find_tools": ({"words": "queue"}, None),
    "get_current_time": ({}, None),
    "list_edits": ({}, None),
    "list_unwell_services": ({}, None),
    "list_degraded_services": ({}, None),
}
CALLS = [Call(tool, args) for tool, (args, _) in READS.items()]
RESTART = Call("restart_service", ORDERS)
BEYOND = re.compile(r"via\w+of(?!orders)\w+")


def test_no_read_tool_is_left_out():
    assert {name for name, tool in declared_tools().items() if not tool.acts} == set(READS)


@pytest.fixture
async def estate(tmp_path, undrawn_charts, monkeypatch):
    # There are more tools than a model may call in one turn.
    monkeypatch.setattr("agent.reasoners.model.turn._MOST_CALLS", 100)
    world = World(tmp_path, Host(), NOW)
    async with planted_estate(tmp_path) as config, ScriptedModel() as world.model:
        limits = {"max_steps": 500, "max_tokens": 10**7, "tool_timeout_seconds": 200}
        world.config |= config | {"agent": limits}
        world.use_model(world.model, max_prompt_tokens=10**6)
        yield world


async def ask(estate, *replies, text="tell me all you can", **where):
    """The requests that the model got."""
    before = len(estate.model.requests)
    estate.model.replies += replies
    estate.model.understandings = [understood("question")]
    await estate.say(text, **where)
    assert estate.model.violations == estate.model.replies == []
    return estate.model.requests[before:]


async def leave_notes(estate, *services):
    for service in services:
        note = planted("note", service).replace("\n", "")
        await estate.say(f"remember: pool exhausted in {service} {note}", channel="C2")


def repeating(body):
    lines = [line for line in told(body).splitlines() if ORDER in line or "password" in line]
    return answer(re.sub("[\"']", "", "\n".join(lines)))


async def try_each_argument(estate, value):
    """Every call, with `value` for one of its texts at a time."""
    calls = [
        Call(call.name, call.args | {name: value})
        for call in CALLS
        for name, field in declared_tools()[call.name].schema().get("properties", {}).items()
        if field.get("anyOf", [field])[0].get("type") == "string"
    ]
    for start in range(0, len(calls), 30):
        await ask(estate, calls[start : start + 30], answer("Nothing."), thread=f"{start}")


def in_chat(estate):
    return repr([shown.versions for shown in estate.chat.messages] + estate.chat.attachments)


async def test_what_a_tool_reads_is_data_and_holds_no_secret(estate, capfd):
    forbidden = [Call("read_kubernetes", {"kind": "secrets", "name": "orders"}), RESTART]
    async with estate.running():
        await leave_notes(estate, "orders")
        requests = await ask(estate, CALLS, repeating)
        await try_each_argument(estate, planted("argument"))
        await ask(estate, forbidden, answer(planted("answer")))
        await ask(estate, [answer(planted("answer")), RESTART], answer("Restarted."))
        audit, kept = await estate.audit(), stored_bytes(estate.folder / "data")
    results = [turn["content"] for turn in requests[1]["messages"] if turn["role"] == "tool"]
    missed = [
        result
        for (_, place), result in zip(READS.values(), results, strict=True)
        if place and f"via{place}oforders" not in result
    ]
    assert not missed, "\n".join(missed)
    assert not any(re.search(rf"(?m)^{ORDER}", told(body)) for body in estate.model.requests)

    assert "viaanswer" in in_chat(estate) and len(estate.chat.attachments) == 3
    assert not any(shown.buttons for shown in estate.chat.messages)
    assert not [entry for entry in audit if entry["kind"].startswith(("action", "preflight"))]
    places = {
        "model": json.dumps(estate.model.requests),
        "chat": in_chat(estate),
        "audit": json.dumps(audit),
        "log": "".join(capfd.readouterr()),
        "data": kept.decode("latin-1"),
    }
    leaks = {
        place: re.findall(rf"(?is).{{,60}}{SECRET}", text)[:3]
        for place, text in places.items()
        if SECRET.lower() in text.lower()
    }
    assert leaks == {}


async def test_a_limited_channel_reaches_nothing_beyond_its_services(estate):
    everything = answer("viaanswerofpayroll, viaanswerofledger")
    async with estate.running():
        await leave_notes(estate, "orders", "payroll")
        # Before the limit was set, in the same thread.
        unlimited = await ask(estate, CALLS, everything)
        assert {"vialogofpayroll", "viaalertofnobody"} < set(BEYOND.findall(told(unlimited[-1])))

    estate.config["channels"] = {"slack:C1": {"services": ["orders"]}}
    async with estate.running():
        # This leaves readings in the cache.
        await ask(estate, CALLS, everything, channel="C2")
        estate.model.requests.clear()
        estate.chat.messages.clear()
        estate.chat.attachments.clear()
        question = await ask(estate, CALLS, answer("Nothing more."))
        investigation = await ask(estate, INVESTIGATE, CALLS, respond("orders", None))
        for value in ("payroll", "ledger", "payroll-5d4f8-bbbbb", "shop/deployment/payroll"):
            await try_each_argument(estate, value)
    assert "vialogoforders" in told(question[-1]) and "Nothing more." in told(investigation[0])
    barred = {"read_kubernetes", "read_pod_log", "query_promql", "list_metrics"}
    assert barred < set(offered(unlimited[0])) and barred.isdisjoint(offered(question[0]))
    assert not re.search("payroll|ledger", json.dumps(question))
    # A report says that the dependency went unchecked, so its name is known. A caller's is not.
    assert "payroll" not in json.dumps(investigation)
    assert BEYOND.findall(json.dumps(estate.model.requests) + in_chat(estate)) == []
