"""The cause, the fix and the impact that a text gives."""

import re
from functools import cached_property

from memory.cases.importing.prose.excerpts import Excerpts, cause_and_fix_in
from memory.cases.importing.prose.outline import Outline, Section
from memory.cases.importing.prose.sentences import joined, split, text_under
from memory.cases.importing.prose.topics import Topic
from memory.cases.record import Case, Provenance
from memory.phrases import shorten

NOTHING = re.compile(r"(?i)[-–—/?]+|n/?a|#n/a|null|none|nan|nat|tbd|无|暂无|待定|0000-00-00.*")
# In Jira, 禅道 and TAPD, the "resolution" is how the ticket was closed.
VERDICT = re.compile(
    r"(?i)fixed|done|resolved|unresolved|closed|won.?t (fix|do)|duplicate|incomplete|invalid"
    r"|cannot reproduce|declined|not a (bug|problem)|works for me|known error|已?(解决|修复|完成)"
    r"|未解决|设计如此|重复(bug)?|外部原因|无法重现|延期(处理|解决)|不予解决|无需解决|转为需求"
)
# What a template leaves in a section that nobody filled, and a grade in place of an impact.
_UNFILLED = re.compile(
    r"(?i)(no (comments?|response|content)( added)?|todo|unknown|to be \w+|under investigation"
    r"|see (above|below)|\{\{.*\}\}|<[^>]*>|\[[^\]]*\]|(describe|explain|include an?|list) .*"
    r"|待(补充|查|确认|排查)|未知|不明|请(填写|描述).*|(\d - )?(high|medium|low)|[\d: -]+)[.。]?"
)
_HTML = re.compile(r"(?i)</(p|div|h[1-6]|li|td)>")
_WHY = re.compile(r"(?i)why\b|为什么|为何")
_TIMED = re.compile(r".{0,14}?\d:\d\d")
_PROMISE = re.compile(r"(?i)\b(will|going to|plan to)\b|['’]ll\b|^(后续|计划|将)")
_MOST_CHARACTERS = {"cause": 1500, "fix": 1500, "impact": 500}


def with_findings(case: Case, text: str, *, is_write_up: bool) -> Case:
    """Fills from `text` what no field of the file gave."""
    if not text:
        return case
    findings = _Findings(text, is_write_up=is_write_up)
    found: dict[str, str] = {"impact": findings.impact()}
    if not case.root_cause:
        found["root_cause"], found["cause_from"] = findings.cause()
    if not case.resolution:
        found["resolution"], found["fix_from"] = findings.fix()
    are_excerpts = found.get("cause_from") == found.get("fix_from") == "excerpt"
    if are_excerpts and found["resolution"] == found["root_cause"]:
        cause, fix = cause_and_fix_in(found["resolution"])
        found["root_cause"], found["cause_from"] = _marked(cause)
        found["resolution"], found["fix_from"] = _marked(fix)
    return case.model_copy(update=found)


class _Findings:
    """A ticket is no write-up: it says "because" of many things besides the cause."""

    def __init__(self, text: str, *, is_write_up: bool) -> None:
        if not is_write_up and _HTML.search(text):
            from memory.cases.importing.documents.html import fragment_to_markdown

            text = fragment_to_markdown(text)
        self._outline = Outline(text)
        self._is_write_up = is_write_up

    def cause(self) -> tuple[str, Provenance]:
        is_retrospective = self._outline.about("went_well") or any(
            "lesson" in each.heading.lower() and each.at < wrong.at < each.end
            for wrong in self._outline.about("went_wrong")[:1]
            for each in self._outline.headings
        )
        if stated := self._stated("cause"):
            return stated, "stated"
        if stated := self._stated("factors") or (
            "" if is_retrospective else self._stated("went_wrong")
        ):
            told = self._excerpts.of_the_summary()
            return (f"{told}\n{stated}", "excerpt") if told else (stated, "stated")
        return _marked(self._excerpts.of("cause") or self._excerpts.of_what_went_wrong())

    def fix(self) -> tuple[str, Provenance]:
        stated = self._stated("fix")
        lines = stated.split("\n")
        # A log of all that was tried is no fix, nor is a list of promises.
        is_log = sum(bool(_TIMED.match(line)) for line in lines) >= max(3, len(lines) * 0.7)
        is_promised = all(_PROMISE.search(each) for line in lines for each in split(line))
        excerpt = self._excerpts.of("fix") if is_log or is_promised else ""
        return (excerpt, "excerpt") if excerpt else (stated, "stated")

    def impact(self) -> str:
        return self._stated("impact") or (self._excerpts.of("impact") if self._is_write_up else "")

    @cached_property
    def _excerpts(self) -> Excerpts:
        return Excerpts(self._outline, outright=not self._is_write_up)

    def _stated(self, topic: Topic) -> str:
        topics = self._outline.topics()
        # A chapter of its own goes before a remark in the timeline or among the plans.
        for section in sorted(self._outline.about(topic)[:20], key=self._is_aside):
            texts = [text for text in text_under(self._outline, section) if _says_something(text)]
            if texts and topics[section.at] != "plans":
                return _opening(_last_why_first(texts), _MOST_CHARACTERS.get(topic, 1500))
        return ""

    def _is_aside(self, section: Section) -> bool:
        around = (each for each in self._outline.headings if each.at < section.at < each.end)
        return any(each.topic == "timeline" and each.level > 1 for each in around)


def _marked(excerpt: str) -> tuple[str, Provenance]:
    return excerpt, "excerpt" if excerpt else "stated"


def _says_something(text: str) -> bool:
    return not any(filler.fullmatch(text) for filler in (NOTHING, VERDICT, _UNFILLED))


def _last_why_first(texts: list[str]) -> list[str]:
    """In a chain of whys, the last answer is the root cause, and a short view shows the start."""
    whys = [place for place, text in enumerate(texts) if _WHY.match(text)]
    return [*texts[whys[-1] :], *texts[: whys[-1]]] if len(whys) >= 3 else texts


def _opening(texts: list[str], most: int) -> str:
    """Whole sentences. The body has the rest."""
    kept: list[str] = []
    for text in texts:
        if len(text) > most:
            parts = split(text)
            fitting = [p for n, p in enumerate(parts[:50]) if sum(map(len, parts[: n + 1])) <= most]
            kept.append(" ".join(fitting) or ("" if kept else shorten(text, most)))
            return joined(list(filter(None, kept)), "\n") + " …"
        kept.append(text)
        most -= len(text)
    return joined(kept, "\n")
