from pathlib import Path

import pytest

from memory.runbooks.folders import FolderReader, Unavailable
from memory.runbooks.pages import read_page
from memory.runbooks.sections import sections_of
from tests.memory.runbooks.shelves import write

PAGE = """\
---
title: 连接池耗尽
alerts: [PoolFull]
---

# PoolFull

## 现象

订单服务的连接池已经用完，请求全部超时。

## 处理

先重启，再检查是否有连接泄漏。
"""


def read(store, pages):
    return FolderReader(write("books", pages).absolute(), store.redactor).read()


def texts(markdown):
    return [(each.trail, each.text) for each in sections_of(read_page("a.md", markdown))]


@pytest.mark.parametrize(
    "saved",
    [
        PAGE.encode("utf-8-sig"),
        PAGE.encode("utf-16"),
        PAGE.encode("gbk"),
        PAGE.replace("\n", "\r\n").encode(),
        PAGE.replace("\n", "\r").encode(),
        f"\n\n{PAGE}\n\n".encode(),
        PAGE.rstrip().encode(),
        PAGE.replace(" ", "\xa0").encode(),
        PAGE.replace("先重启", "\x1b[32m先重启\x1b[0m").encode(),
    ],
    ids=["bom", "utf-16", "gbk", "crlf", "cr", "blank lines", "no last newline", "nbsp", "colour"],
)
def test_a_page_is_the_same_however_it_was_saved(store, saved):
    page = read(store, {"a.md": saved}).pages["a.md"]
    assert page == read_page("a.md", PAGE)
    assert (page.title, page.names) == ("连接池耗尽", ["PoolFull"])


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ('+++\ntitle = "From Hugo"\n+++\nText', "From Hugo"),
        ("---\ntitle: Orders: slow\n---\nText", "Orders: slow"),
        ("Underlined\n===\nText", "Underlined"),
        ("```sh\n# a comment\n```\nText", "Lag"),
        ("---\nJust a rule\n\n---\nText", "Lag"),
    ],
)
def test_the_title_is_the_stated_one_or_the_heading_or_the_name(text, title):
    assert read_page("db/Lag/index.md", text).title == title


def test_a_page_is_cut_at_its_headings():
    assert texts("# T\nOpening\n## A\nOne\n### B\n**Two** [x](y.md) [z][1]\n## C\nThree") == [
        ((), "Opening"),
        (("A",), "One"),
        (("A", "B"), "Two x z"),
        (("C",), "Three"),
    ]


def test_commands_are_quoted_to_the_letter():
    markdown = "Run `rm /var/**/*.log`, then:\n```sh\n# no heading\ndrain <p>\nls a[0](1)\n```\n"
    assert texts(markdown) == [
        ((), "Run `rm /var/**/*.log`, then:\n`# no heading`\n`drain <p>`\n`ls a[0](1)`")
    ]


def test_secrets_are_redacted_on_reading(store):
    text = "---\ntitle: Use password=hunter2hunter2\n---\npsql postgres://app:s3cr3tpass@db/shop"
    stored = read(store, {"a.md": text}).pages["a.md"].model_dump_json()
    assert "hunter2" not in stored and "s3cr3tpass" not in stored
    assert "psql postgres://" in stored


def test_what_cannot_be_read_is_named_and_the_rest_is_kept(store, tmp_path):
    (tmp_path / "outside.md").write_text("Private")
    Path("books").mkdir()
    Path("books/link.md").symlink_to(tmp_path / "outside.md")
    Path("books/loop").symlink_to(".")
    files = {"good.md": "Fine", "big.md": "x" * (2**21 + 1), "image.md": b"\x89PNG\0\0\1"}
    reading = read(store, files | {".git/a.md": "Hidden", "_index.md": "---\ntitle: All\n---\n"})
    assert list(reading.pages) == ["good.md"]
    assert set(reading.unreadable) == {"big.md", "image.md", "link.md"}
    assert "larger than 2 MB" in reading.unreadable["big.md"]
    assert "outside the folder" in reading.unreadable["link.md"]


def test_too_many_pages_are_refused(store, monkeypatch):
    monkeypatch.setattr("memory.runbooks.folders.MAX_PAGES", 2)
    with pytest.raises(Unavailable, match="more than 2 pages"):
        read(store, {f"{number}.md": "Text" for number in range(3)})
