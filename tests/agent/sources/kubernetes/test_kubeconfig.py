"""A kubeconfig means to the bot what it means to kubectl."""

import json

import pytest
import yaml

from agent.sources.protocols import SourceError
from tests.agent.sources.kubernetes.test_connection import credentials, kubeconfig

VERSION = "client.authentication.k8s.io/v1"


@pytest.mark.parametrize(
    ("narrowing", "said"),
    [
        ({"as-groups": ["viewers"]}, "no user to act as"),
        ({"as": "", "as-uid": "7"}, "no user to act as"),
        ({"as": " "}, "as is not one line"),
        ({"as": False}, "as is not one line"),
        ({"as": "a\nb"}, "as is not one line"),
        ({"as": "viewer", "as-groups": "viewers"}, "as-groups needs a list"),
        ({"as": "viewer", "as-user-extra": {"scopes": "view"}}, "as-user-extra needs a list"),
    ],
)
def test_a_narrowing_that_cannot_be_sent_is_refused_every_time(tmp_path, narrowing, said):
    (tmp_path / "config").write_text(kubeconfig(user={"token": "opensesame", **narrowing}))
    login = credentials(tmp_path / "config")
    for _ in range(2):
        with pytest.raises(SourceError, match=said):
            login.load()


@pytest.mark.parametrize(
    "user",
    [
        {"tokenFile": "bin/token"},
        {"exec": {"apiVersion": VERSION, "command": "./bin/login"}},
        {"exec": {"apiVersion": VERSION, "command": "../users/bin/login"}},
    ],
)
def test_a_relative_path_starts_at_the_file_that_holds_it(tmp_path, monkeypatch, user):
    folder = tmp_path / "users"
    (folder / "bin").mkdir(parents=True)
    answer = {"apiVersion": VERSION, "kind": "ExecCredential", "status": {"token": "nearby"}}
    (folder / "bin/login").write_text(f"#!/bin/sh\necho '{json.dumps(answer)}'\n")
    (folder / "bin/login").chmod(0o700)
    (folder / "bin/token").write_text("nearby\n")
    (folder / "config").write_text(kubeconfig("two", user | {"as": "viewer"}))
    narrowed = (("Authorization", "Bearer nearby"), ("Impersonate-User", "viewer"))
    assert credentials(folder / "config").load().headers == narrowed

    (tmp_path / "empty").touch()
    (tmp_path / "first").write_text(yaml.safe_dump(yaml.safe_load(kubeconfig()) | {"users": None}))
    monkeypatch.setenv("KUBECONFIG", "empty:first:users/config")
    merged = credentials(None).load()
    assert (merged.url, merged.headers) == ("https://one.invalid", narrowed)
