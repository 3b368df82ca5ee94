"""`chat --json` and `ask`, with no model, as a script uses them."""

import time

import pytest

from bot.chat.terminal.adapter import local_user
from tests.support import telemetry
from tests.support.process import watchmate, write_config
from tests.support.supervised import supervised


@pytest.fixture
async def site(tmp_path):
    telemetry.write_telemetry(tmp_path, now=int(time.time()))
    async with supervised(tmp_path, instances=4) as host:
        write_config(
            sources={"host": {"type": "supervisor", "url": host.url}},
            services=telemetry.services(tmp_path),
            approvals={"approvers": [local_user().handle]},
            memory={"embedding_model": "none"},
        )
        yield


async def test_each_line_gets_one_object(site):
    kinds = {
        "add 2 more replicas to orders": "action",
        "deny": "chat",
        "new": "chat",
        "": "chat",
        "web is throwing errors, can you take a look": "investigate",
        "who looks after this?": "answer",
        "did this happen last month too?": "recall",
        "tl;dr pls": "draft",
        "ping me once it recovers": "watch",
        "restart frobnicator": "action",
        "restart web?": "unsure",
        "turned out to be a leaking export job": "teach",
        "辛苦了": "chat",
    }
    said = await watchmate("chat", "--json", typed="".join(f"{line}\n" for line in kinds))
    assert said.status == 0 and {each["text"]: each["kind"] for each in said.json} == kinds
    scaled, denied, new, _, investigated, *rest = said.json
    assert scaled["tools"] == [
        {"tool": "check_service_status", "args": {"service": "order-service"}}
    ]
    assert scaled["actions"] == [
        {
            "tool": "scale_service",
            "args": {"service": "order-service", "replicas": 3},
            "state": "proposed",
        }
    ]
    assert denied["actions"] == [] and "Denied" in denied["messages"][0]
    assert new == {"text": "new", "kind": "chat", "tools": [], "actions": [], "messages": []}
    assert [each["tool"] for each in investigated["actions"]] == ["restart_service"]
    assert "### Root cause" not in "".join(investigated["messages"])
    assert not any(each["actions"] for each in rest)


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        ("what sits behind web?", "answer", "order-service"),
        ("订单服务现在错误率多少", "answer", "%"),
        ("have we had pool trouble before?", "recall", "No"),
        ("is orders ok?", "investigate", "order-service"),
        ("Service quality degradation.", "investigate", "order-service"),
        ("thanks!", "chat", "here if you need me"),
        ("keep an eye on orders", "watch", "needs a conversation"),
        ("remember: orders is fragile", "teach", "needs a conversation"),
    ],
)
async def test_ask_understands_what_chat_does(site, text, kind, words):
    [result] = (await watchmate("ask", "--json", text)).json
    assert result["kind"] == kind and words in result["summary"]
    assert bool(result["suspects"]) == (kind == "investigate")


async def test_ask_gives_a_result_for_each_request_and_posts_no_card(site):
    results = (await watchmate("ask", "--json", "bounce orders and then double it")).json
    assert [each["actions"][0]["tool"] for each in results] == ["restart_service", "scale_service"]
    [pending] = (await watchmate("chat", "--json", typed="pending approvals\n")).json
    assert "order-service" not in "".join(pending["messages"])


async def test_forgetting_a_case_deletes_the_files_that_were_saved_of_it(site, tmp_path):
    typed = "why is web failing?\ndeny\npostmortem\nnew\nresolved: a cert expired\npostmortem\n"
    await watchmate("chat", "--json", typed=typed)

    def saved():
        return sorted(path.name.partition("-")[2] for path in tmp_path.glob("data/attachments/*"))

    assert saved() == ["chart.png", "postmortem-W1.md", "postmortem-W2.md"]
    assert (await watchmate("cases", "forget", "W1")).status == 0
    assert saved() == ["postmortem-W2.md"]
