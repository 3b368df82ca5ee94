import base64
import json
import pickle
from pathlib import Path
from typing import Literal
from urllib.parse import quote, quote_plus

import pytest

from config.errors import ConfigError
from config.loader import load_settings
from config.privacy import RedactionSettings
from memory.db.installation import redactor_for
from memory.keys import Record
from memory.phrases import Phrase, say
from memory.redaction import Redactor, without_placeholders

OWN = 'open "sesame"/芝麻+42'


def with_patterns(*patterns):
    return Redactor(b"key", (), RedactionSettings(patterns=list(patterns)))


@pytest.mark.parametrize("spell", [str, quote, quote_plus, lambda text: json.dumps(text)[1:-1]])
def test_an_own_credential_goes_however_it_is_escaped(spell):
    assert without_placeholders(Redactor(b"key", [OWN]).redact(f"<{spell(OWN)}>")) == "< >"


@pytest.mark.parametrize("user", ["", "a:", "ab:", "abc:"])
def test_an_own_credential_goes_in_base64(user):
    encoded = base64.b64encode(f"{user}{OWN}".encode()).decode()
    left = without_placeholders(Redactor(b"key", [OWN]).redact(f"sent {encoded}"))
    assert len(left) <= len(f"sent {user}") + 6


def test_an_own_header_goes_without_its_scheme():
    assert "opensesame" not in Redactor(b"key", ["Bearer opensesame"]).redact("bad opensesame")


def test_json_loses_secret_keys_and_the_values_of_secret_names():
    value = {
        "bob@example.com": [{"Password": "hunter2", "pin_token": 12345678, "tokens": 4096}],
        "headers": {"Authorization": ["abc"], "Cookie": "a=b"},
        "env": {"name": "DB_PASSWORD", "value": "hunter2"},
        "secret": None,
    }
    redactor = Redactor(b"key")
    cleared = redactor.redact_json(value)
    assert json.loads(without_placeholders(json.dumps(cleared))) == {
        " ": [{"Password": " ", "pin_token": " ", "tokens": 4096}],
        "headers": {"Authorization": [" "], "Cookie": " "},
        "env": {"name": "DB_PASSWORD", "value": " "},
        "secret": None,
    }
    assert redactor.redact("password=hunter2") == f"password={cleared['env']['value']}"
    assert redactor.redact_json(cleared) == cleared


def test_no_pattern_can_break_what_code_wrote_into_a_model():
    class Sample(Record):
        customer_kind: Literal["customer"] | None
        lines: list[Phrase]

    line = say("customer.lost", secret="db-creds", customer="customer 7")
    cleared = with_patterns("customer").redact_model(Sample(customer_kind="customer", lines=[line]))
    [line] = Sample.model_validate_json(cleared.model_dump_json()).lines
    assert (line.key, line.params["secret"]) == ("customer.lost", "db-creds")
    assert without_placeholders(line.params["customer"]) == "  7"


def test_configured_patterns_work_in_another_process_too():
    Path("watchmate.yaml").write_text(r"redaction: {patterns: ['EMP-\d+', 'pin (?P<secret>\d+)']}")
    redactor = pickle.loads(pickle.dumps(redactor_for(load_settings())))
    assert without_placeholders(redactor.redact("EMP-12,pin 1234")) == " ,pin  "


@pytest.mark.parametrize(
    ("pattern", "problem"),
    [("(", "not a regular expression"), (r"\d*", "matches empty"), ("(a|aa)+$", "too slow")],
)
def test_a_bad_pattern_is_refused_at_start(pattern, problem):
    Path("watchmate.yaml").write_text(f"redaction: {{patterns: [fine, '{pattern}']}}")
    with pytest.raises(ConfigError, match=rf"redaction\.patterns\.1: .*{problem}"):
        load_settings()


def test_text_on_which_a_pattern_runs_away_is_withheld():
    redactor = with_patterns("(ab|abab)+$")
    cleared = redactor.redact("ab" * 200 + "!")
    assert cleared.startswith("[withheld:") and redactor.redact(cleared) == cleared
