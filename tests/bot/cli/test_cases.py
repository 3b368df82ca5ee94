import json
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = Path(sys.executable).with_name("watchmate")


def cases(*arguments, stdin=""):
    return subprocess.run(
        [PROGRAM, "cases", *arguments], input=stdin, capture_output=True, encoding="utf-8"
    )


@pytest.fixture
def file():
    path = Path("cases.csv")
    path.write_text("id,title,resolution\n1,Disk full \x1b[2J,Deleted logs\n2,主从同步中断,\n")
    return path


def test_what_is_imported_can_be_searched_and_shown(file):
    imported = cases("import", file, "--json")
    searched = cases("search", "-", "-k", "1", "--json", stdin="\ufeff主从同步\r\n\nlunch menu\n")
    shown = cases("show", "1")

    assert json.loads(imported.stdout) == {"added": 2, "updated": 0, "unchanged": 0, "rejected": []}
    match, blank, stranger = map(json.loads, searched.stdout.splitlines())
    [hit] = match["hits"]
    assert match["query"] == "主从同步"
    assert 0 < hit.pop("score") <= 1
    assert hit == {"id": "2", "title": "主从同步中断", "relevant": True}
    assert blank["hits"] == []
    assert not stranger["hits"][0]["relevant"]
    assert "Fix: Deleted logs" in shown.stdout
    assert "\x1b" not in shown.stdout
    assert imported.stderr + searched.stderr + shown.stderr == ""


def test_a_rejected_row_exits_2_and_the_rest_is_kept(file):
    file.write_text(file.read_text() + "3,,Nothing\n")

    imported, missing = cases("import", file), cases("show", "3")

    assert imported.returncode == missing.returncode == 2
    assert "cases.csv, line 4: neither a title nor a body" in imported.stderr
    assert "There is no case '3'" in missing.stderr
    assert json.loads(cases("show", "2", "--json").stdout)["title"] == "主从同步中断"


def test_without_the_model_both_commands_say_so_and_use_keywords(file, monkeypatch):
    monkeypatch.setenv("WATCHMATE_EMBEDDING_MODEL", "team/absent")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    empty = cases("search", "disk full")
    imported = cases("import", file)
    searched = cases("search", "disk full")

    assert empty.stderr == ""
    for result in (imported, searched):
        assert result.returncode == 0
        assert "keywords alone" in result.stderr
    assert "relevant  1  Disk full" in searched.stdout
