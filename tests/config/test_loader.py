from pathlib import Path

import pytest

from config.errors import ConfigError
from config.loader import load_settings

SMALLEST = """
sources:
  host: {type: supervisor, url: "unix:///run/supervisor.sock"}
services:
  order-service:
    aliases: [orders, 订单服务]
    depends_on: []
    logs: {path: "/var/log/orders/*.log"}
    runtime: {source: host, name: orders}
    replicas: {min: 1, max: 6}
approvals:
  approvers: ["slack:U024BE7LH", "feishu:ou_7d8a6e6d"]
"""


def load(text, encoding="utf-8"):
    Path("watchmate.yaml").write_bytes(text.encode(encoding))
    return load_settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_smallest_configuration_however_it_was_saved(encoding):
    settings = load(SMALLEST.replace("\n", "\r\n"), encoding)
    assert settings.services["order-service"].aliases == ["orders", "订单服务"]


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("approvers:", "aprovers:", "approvals.aprovers: unknown setting; did you mean approvers?"),
        ("slack:U024BE7LH", "U024BE7LH", "approvals.approvers.0: expected platform:id"),
        ("source: host", "source: hots", "services.order-service.runtime.source"),
        ("min: 1", "min: 7", "services.order-service.replicas: min (7) is above max (6)"),
        ("type: supervisor", "type: nomad", "sources.host: type must be one of"),
        ("unix:///", "/", "sources.host.url"),
        ("approvals:", "services:", "line 11: 'services' is set twice"),
        ("approvals:", "timezone: Mars\napprovals:", "timezone: 'Mars'"),
        ("approvals:", "  Orders: {}\napprovals:", "'Orders' already names order-service"),
        ("depends_on: []", "depends_on: [", "line"),
        ("/var/log", "~no-such-user", "~no-such-user/orders"),
        ("name: orders", "name: 2026-13-45", "looks like a date"),
        ("depends_on: []", "depends_on: &own [*own]", "refers to itself"),
        ("name: orders", 'name: "${UNSET_NAME}"', "the variable UNSET_NAME is not set"),
    ],
)
def test_a_mistake_is_named(old, new, named):
    with pytest.raises(ConfigError) as error:
        load(SMALLEST.replace(old, new))
    assert named in str(error.value)


def test_the_environment_beats_dotenv_which_beats_the_file(monkeypatch):
    Path(".env").write_text("\ufeffWATCHMATE_MODEL=dotenv\nOPENAI_API_KEY=dotenv\n", "utf-8")
    monkeypatch.setenv("OPENAI_API_KEY", "environment")
    model = load("model: {name: file, api_key: file, timeout_seconds: 5}").model
    assert (model.name, model.api_key.get_secret_value()) == ("dotenv", "environment")
    assert model.timeout_seconds == 5


def test_a_bad_variable_is_named_as_the_user_set_it(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "localhost:8000")
    with pytest.raises(ConfigError, match="OPENAI_BASE_URL: expected a URL"):
        load_settings()


def test_relative_paths_start_at_the_file_and_empty_keys_are_left_out(tmp_path):
    path = tmp_path / "etc" / "bot.yaml"
    path.parent.mkdir()
    path.write_text("approvals:\nservices:\n  bare:\n  web:\n    logs: {path: web.log}\n")
    services = load_settings(path).services
    assert services["web"].logs.path == str(tmp_path / "etc" / "web.log")
    assert services["bare"].logs is None


def test_a_null_temperature_is_kept_and_a_sources_type_may_be_in_any_case(tmp_path):
    path = tmp_path / "watchmate.yaml"
    path.write_text("model: {temperature: null}\nsources: {k: {type: Kubernetes}}\nservices: {a: }")
    settings = load_settings(path)
    assert (settings.model.temperature, settings.sources["k"].type) == (None, "kubernetes")
    assert list(settings.services) == ["a"]


def test_a_retention_of_null_keeps_for_good(tmp_path):
    (tmp_path / "own.yaml").write_text("retention: {evidence_days: null, message_days: null}")
    kept = load_settings(tmp_path / "own.yaml").retention
    assert (kept.evidence_days, kept.message_days) == (None, None)


def test_a_field_called_path_is_no_file_and_a_service_may_have_any_name(tmp_path):
    settings = load(
        "log_formats: {edge: {fields: {path: uri}}}\n"
        "model: {extra_body: {path: fast}}\n"
        "services: {labels: {logs: {path: labels.log}}}"
    )
    assert settings.log_formats["edge"].fields == {"path": ["uri"]}
    assert settings.model.extra_body == {"path": "fast"}
    assert settings.services["labels"].logs.path == str(tmp_path / "labels.log")
