"""Reads a postmortem as one row. Its cause and fix are looked for once it is redacted."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memory.cases.importing.headings import meanings
from memory.cases.importing.identity import labelled, made_id
from memory.cases.importing.prose.dating import Dating, date_of, day_in_title
from memory.cases.importing.prose.outline import LINE, Outline
from memory.cases.importing.prose.sentences import plain
from memory.cases.importing.prose.topics import meaning_of
from memory.cases.importing.rows import (
    MAX_CASE_CHARACTERS,
    FileItem,
    ImportNote,
    Row,
    SkippedFile,
    Unreadable,
    text_of,
)
from memory.files.days import DateOrder
from memory.files.markdown import FRONT_MATTER, read_front_matter

# What a labelled line must begin with to fill a field.
_VALUES = {
    "service": re.compile(r"[\w.-]+( [\w.-]+){0,2}(?= *([^\w .-]|$))"),
    "environment": re.compile(r"[\w.-]+(?=[*`| ]*$)"),
}
_TITLE_LABEL = re.compile(
    r"(?im)^[-*|> ]{0,8}((incident )?title|incident name|(故障|事故|事件)?(标题|名称|主题))"
    r"[* ]{0,4}[:：|][* ]{0,4}([^|\n]{3,200})"
)
# Words that any write-up's name may have, which say nothing of what happened.
_GENERIC = re.compile(
    r"(?i)incidents?|post[-_ ]?mortems?|reports?|reviews?|retro\w*|outages?|rca|blameless|copy"
    r"|\b(for|of|an?|the|new|our|v\d)\b|故障|事故|事件|复盘|报告|分析|线上|文档|[\W\d_]"
)
_TEMPLATE = re.compile(r"(?i)(templates?|skeleton|模[板版]|y{4}m{2}d{2}\w*)+")
_NO_INCIDENT = re.compile(
    r"(?i)readme|index|summary|toc|contents|sidebar|home|contributing|changelog|codeofconduct"
    r"|licen[cs]e\w*|guide(lines)?|process|目录|索引|规范"
)
_PLACEHOLDER = re.compile(
    r"(?i)\{\{[^}\n]{1,60}\}\}|y{4}[-/]mm[-/]dd|\bhh:mm\b|[\[<](insert|describe|your|enter) "
    r"|x{2,4} ?[年月]|请(填写|描述)"
)
_LINK_LINE = re.compile(r"[-*|\d. ]*(.{0,25}\[.+\]\(.+\).{0,60})")


def read_postmortem(
    text: str, path: Path, order: DateOrder | None, link: str | None = None
) -> Iterator[FileItem]:
    # Text pasted from a wiki is full of no-break spaces.
    text = "\n".join(map(str.rstrip, text_of(text).replace("\xa0", " ").split("\n")))
    if len(text) > MAX_CASE_CHARACTERS:
        yield Unreadable(None, f"longer than {MAX_CASE_CHARACTERS:,} characters")
        return
    stated: dict[str, Any] = {}
    if front := FRONT_MATTER.match(text):
        try:
            tree = read_front_matter(front, aliases=False)
        except ValueError as error:
            is_template = _TEMPLATE.fullmatch(_GENERIC.sub("", path.stem))
            problem = Unreadable(1, f"the front matter {error}")
            yield SkippedFile("it is a template") if is_template else problem
            return
        if isinstance(tree, dict):
            stated = _by_field({str(key): value for key, value in tree.items() if value})
            text = text[front.end() :]
    if not text.strip() and not stated:
        return
    title, body = _titled(text)
    fields: dict[str, Any] = {"title": title or path.stem, "body": body, "link": link}
    fields |= {field: labelled(body, field, value) for field, value in _VALUES.items()}
    fields |= {"id": made_id(text, path.stem, stated)} | stated
    outline, title = Outline(body), str(fields["title"])
    if re.search(r"\d", written := str(stated.get("created", ""))):
        dating = Dating(day_in_title(title, written, order) or stated["created"])
    else:
        dating = date_of(outline, title, path, order)
    if reason := _why_no_incident(outline, title, path.stem, is_dated=bool(dating.value)):
        yield SkippedFile(reason, str(fields["id"]))
        return
    fields = {name: value for name, value in (fields | {"created": dating.value}).items() if value}
    cells = tuple(fields.values())
    yield Row(None, tuple(fields), cells, is_write_up=True, has_made_id="id" not in stated)
    if dating.doubt:
        yield ImportNote(None, dating.doubt)
    causes = Counter(each.heading for each in outline.headings if each.topic == "cause")
    for heading, count in causes.most_common(1):
        if count > 1:
            advice = "if they are several incidents, give each a file of its own"
            yield ImportNote(
                None, f"read as one case, though {count} sections are {heading!r}; {advice}"
            )


def is_write_up(text: str) -> bool:
    """Of plain text, which may as well be a table or a licence."""
    outline = Outline(text[:MAX_CASE_CHARACTERS])
    topics = {each.topic for each in (*outline.headings, *outline.labels)} - {None, "other"}
    return len(topics) >= 2


def _by_field(front_matter: dict[str, Any]) -> dict[str, Any]:
    """Under the fields' own names, so that it wins over what the text suggests."""
    named = dict(front_matter)
    for field in ("id", "created", "service", "environment", "root_cause", "resolution", "link"):
        ranks = {key: meanings(key)[field] for key in named if field in meanings(key)}
        if ranks:
            named[field] = named.pop(min(ranks, key=ranks.__getitem__))
    return {"title" if key.casefold() == "title" else key: named[key] for key in named}


def _titled(text: str) -> tuple[str, str]:
    """The title, if there is one, and the rest."""
    outline, lines = Outline(text), text.split("\n")
    title, span = "", range(0)
    if outline.headings:
        first, *others = outline.headings
        is_top = first.level == 1 or all(other.level > first.level for other in others)
        # "Root cause analysis" may head the whole document.
        heads_all = first.end == len(outline.lines) and any(e.topic == "summary" for e in others)
        if first.level < LINE and is_top and (heads_all or not meaning_of(first.heading)):
            title, span = plain(first.heading), range(first.at, first.start)
    opening = plain(lines[0].lstrip("# "))
    is_label = any(label.at == 0 for label in outline.labels) or meaning_of(opening)
    if (
        not title
        and lines[1:]
        and not is_label
        and re.fullmatch(r"\w[^|]{2,120}[^.。:：]", opening)
    ):
        title, span = opening, range(1)
    # "Incident report" heads every one of them.
    named = _TITLE_LABEL.search(text[:2000])
    if named and (not _GENERIC.sub("", title) or named.start() == 0):
        title = plain(named[5])
    return title, "\n".join(line for number, line in enumerate(lines) if number not in span)


def _why_no_incident(outline: Outline, title: str, name: str, *, is_dated: bool) -> str | None:
    """An incident may well be about a template, or be a folder's README."""
    name_words, title_words = (_GENERIC.sub("", each.replace("_", " ")) for each in (name, title))
    prose = [line for n, line in enumerate(outline.lines) if line and n not in outline.code]
    blanks = len(_PLACEHOLDER.findall("\n".join([title, *prose])))
    is_named_so = _TEMPLATE.fullmatch(name_words)
    if _TEMPLATE.fullmatch(title_words) or (not is_dated and (is_named_so or blanks >= 3)):
        return "it is a template"
    if is_named_so and (blanks or not title_words):
        return "it is a template"
    tells = any(outline.about(topic) for topic in ("cause", "factors", "fix", "timeline", "impact"))
    links = sum(bool(_LINK_LINE.fullmatch(line[:400])) for line in prose)
    if not tells and links >= max(3, len(prose) * 0.6):
        return "it is a list of links"
    is_told = is_dated and (tells or bool(outline.about("date")) or links == 0)
    if _NO_INCIDENT.fullmatch(name_words) and not is_told:
        return "its name says that it is no incident, and it tells of none with a date"
    return None
