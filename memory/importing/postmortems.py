"""Reads a Markdown postmortem as one case."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml
from markdown_it import MarkdownIt

from memory.importing.rows import Row, Unreadable, field_name

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_SECTIONS = {
    "root_cause": re.compile(r"(?i)[\W\d]*(root[ -]?causes?\b|causes?\W*$|.{0,4}(根因|原因))"),
    "resolution": re.compile(
        r"(?i)[\W\d]*((the )?(resolution|fix|solution|mitigation|remediation)s?\b"
        r"|.{0,4}(解决|修复|处理|处置))"
    ),
}
# As in "**Date:** 2026-03-01", "- Service: billing" or "| Date | 2026-03-01 |".
_LABELLED = r"(?im)^[-*| ]*(?:{})[* ]*[:：|][*` ]*({})"
_DAY = r"\d{4}-\d\d-\d\d"


class _Heading(NamedTuple):
    level: int
    text: str
    start: int
    end: int


def read_postmortem(text: str, name: str) -> Iterator[Row | Unreadable]:
    """`name` is the file's, without its folder and endings."""
    stated: dict[str, Any] = {}
    if front := _FRONT_MATTER.match(text):
        try:
            tree = yaml.load(front[1], yaml.BaseLoader)
        except yaml.YAMLError:
            yield Unreadable(1, "the front matter is not valid YAML; quote values that hold ':'")
            return
        if isinstance(tree, dict):
            stated = {field_name(key): value for key, value in tree.items() if value}
            text = text[front.end() :]
    if not text.strip() and not stated:
        return
    fields: dict[str, Any] = _sections(text) | stated
    fields.setdefault("title", name)
    fields.setdefault("service", _first(_LABELLED.format("service|服务", r"[\w.-]+"), text))
    fields.setdefault(
        "created",
        fields.pop("date", None)
        or _first(_LABELLED.format("date|created|日期", _DAY), text)
        or _first(f"({_DAY})", name),
    )
    # Little enough to stay the same when the write-up is revised, so it is updated, not doubled.
    identity = f"{fields['title']} {fields['created'] or fields['body'].strip()[:80]}"
    fields.setdefault("id", f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:6]}")
    yield Row(None, fields)


def _sections(text: str) -> dict[str, str]:
    """The title, the cause and the fix by their headings. All else is the body."""
    lines = text.split("\n")
    headings = _headings(text)
    fields: dict[str, str] = {}
    taken: set[int] = set()
    for place, heading in enumerate(headings):
        if place == 0 and _is_title(heading, headings):
            fields["title"] = heading.text
            taken.update(range(heading.start, heading.end))
            continue
        field = next((f for f, pattern in _SECTIONS.items() if pattern.match(heading.text)), None)
        if field and field not in fields and heading.start not in taken:
            later = (other.start for other in headings[place + 1 :] if other.level <= heading.level)
            end = next(later, len(lines))
            fields[field] = "\n".join(lines[heading.end : end])
            taken.update(range(heading.start, end))
    body = "\n".join(line for number, line in enumerate(lines) if number not in taken)
    return {**fields, "body": body}


def _is_title(first: _Heading, headings: list[_Heading]) -> bool:
    return first.level == 1 or all(other.level > first.level for other in headings[1:])


def _headings(text: str) -> list[_Heading]:
    tokens = MarkdownIt().parse(text)
    return [
        _Heading(int(token.tag[1]), tokens[place + 1].content.strip("* "), *token.map)
        for place, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    ]


def _first(pattern: str, text: str) -> str | None:
    match = re.search(pattern, text)
    return match[1] if match else None
