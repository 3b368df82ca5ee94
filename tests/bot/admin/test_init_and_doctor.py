"""`init` and `doctor`, as real processes."""

import time
from pathlib import Path

import pytest
import yaml

from tests.emulators.embeddings import KEY, embeddings_server
from tests.emulators.feishu import FeishuEmulator
from tests.emulators.model import ScriptedModel
from tests.emulators.slack import SlackEmulator
from tests.support.process import watchmate, write_config
from tests.support.supervised import supervised


def by_name(finished):
    return {(check["area"], check["name"]): check for check in finished.json}


async def test_what_init_writes_passes_doctor(tmp_path):
    Path("订单.log").write_text(f"{time.time():.0f} INFO started\n")
    async with supervised(tmp_path) as host:
        made = await watchmate(
            *("init", "--supervisor", host.url, "--logs", "orders=订单.log"),
            *("--logs", "no: yes=missing/*.log", "--approver", "slack:U1", "--json"),
        )
        examined = await watchmate("doctor", "--json")
    assert (made.status, made.json[0]["services"]) == (0, ["no: yes", "orders"])
    assert Path("watchmate.yaml").read_text("utf-8").count("#") > 8
    checks = by_name(examined)
    states = {name: c["state"] for (area, name), c in checks.items() if area.endswith("/orders")}
    assert states == {"status": "ok", "metrics": "warning", "logs": "ok"}
    wrong_path = checks["service production/no: yes", "logs"]
    assert "no log file matches" in wrong_path["detail"] and "logs.path" in wrong_path["fix"]
    assert examined.status == 1


async def test_init_keeps_a_source_that_is_down_and_writes_no_secret(tmp_path):
    url = f"unix://{tmp_path}/none.sock"
    env = {"SUPERVISOR_USERNAME": "ops", "SUPERVISOR_PASSWORD": "hunter2hunter2"}
    made = await watchmate("init", "--supervisor", url, env=env)
    text = Path("watchmate.yaml").read_text("utf-8")
    assert made.status == 1 and "cannot reach supervisor" in made.err
    assert yaml.safe_load(text)["sources"]["supervisor"]["password"] == "${SUPERVISOR_PASSWORD}"
    assert "hunter2" not in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--force"),
        (["--force", "--prometheus", "localhost:9090"], "sources.prometheus.url: expected a URL"),
        (["--force", "--loki", "http://a:b@127.0.0.1"], "LOKI_PASSWORD"),
        (["--force", "--logs", "/var/log/a.log"], "SERVICE=GLOB"),
    ],
)
async def test_init_refuses_and_leaves_the_file_alone(arguments, cause):
    write_config(language="zh")
    refused = await watchmate("init", *arguments)
    assert refused.status == 2 and cause in refused.err
    assert Path("watchmate.yaml").read_text() == "language: zh\n"


async def test_doctor_checks_the_model_and_both_chats_without_connecting():
    write_config(approvals={"approvers": ["slack:U1"]})
    async with (
        SlackEmulator() as slack,
        FeishuEmulator() as feishu,
        ScriptedModel() as model,
    ):
        env = {**slack.env, **feishu.env, **model.env}
        well = await watchmate("doctor", "--json", env=env)
        assert slack.violations == feishu.violations == model.violations == []
        slack.workspace.scopes.remove("files:write")
        feishu.tenant.scopes.remove("im:resource")
        write_config(approvals={"approvers": ["slack:U1"], "rules": [{"tools": "rolback_*"}]})
        unwell = await watchmate("doctor", env={**env, "OPENAI_API_KEY": "wrong"})
    checks = by_name(well)
    assert well.status == 0 and len(model.probes) == 2
    assert checks["slack", "scopes"]["state"] == checks["feishu", "scopes"]["state"] == "ok"
    assert checks["chat", "feishu approvers"]["state"] == "warning"
    assert unwell.status == 1 and "Failed: 4." in unwell.err
    for cause in ("missing: files:write", "missing: im:resource", "OPENAI_API_KEY", "rolback_*"):
        assert cause in unwell.out


async def test_doctor_only_warns_of_the_scope_for_other_bots_messages():
    write_config()
    async with FeishuEmulator() as feishu:
        feishu.tenant.scopes.remove("im:message.group_msg.include_bot:read")
        checked = await watchmate("doctor", "--json", env=feishu.env)
    assert checked.status == 0
    assert by_name(checked)["feishu", "scopes"]["state"] == "warning"


async def test_doctor_checks_runbooks_the_embedding_endpoint_and_alert_routes():
    Path("books").mkdir()
    Path("books/disk.md").write_text("# Disk full\n\nDelete old logs.\n")
    async with embeddings_server() as server:
        write_config(
            runbooks={"folders": ["books", "gone"]},
            memory={"embedding_url": server.url},
            alerts={"default_channel": "slack:C1"},
        )
        env = {"WATCHMATE_EMBEDDING_MODEL": "small", "WATCHMATE_EMBEDDING_API_KEY": KEY}
        well = await watchmate("doctor", "--json", env=env)
        env["WATCHMATE_EMBEDDING_API_KEY"] = "a-wrong-key"
        unwell = await watchmate("doctor", "--json", env=env)
    checks = by_name(well)
    assert checks["memory", f"runbooks in {Path.cwd() / 'books'}"]["state"] == "ok"
    assert checks["memory", f"runbooks in {Path.cwd() / 'gone'}"]["state"] == "failed"
    assert checks["memory", "small"]["state"] == "ok"
    assert "WATCHMATE_WEBHOOK_TOKEN" in checks["alerts", "routes"]["detail"]
    assert "WATCHMATE_EMBEDDING_API_KEY" in by_name(unwell)["memory", "small"]["detail"]
