"""Writes phrases as Markdown in which outside text stays text, and nobody is named."""

import re
from collections.abc import Iterable
from datetime import tzinfo

import yaml

from bot.chat.markdown import code_span
from bot.chat.messages import Link, Span, Text
from bot.views import FullText
from bot.views.words import Words
from memory.cases.record import Case
from memory.clock import StoppedClock
from memory.keys import Language, Record
from memory.phrases import Phrase, say

_MARKUP = re.compile(r"[\\`*\[\]<~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|\{(?=[{%])")
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+#>=|]))")
_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_SOMEBODY = re.compile(
    r"<@[^<>]{1,80}>|(?<![A-Za-z0-9_.])@[A-Za-z_\u3400-\u9fff][\w.-]*(?<![.-])"
    r"|\b(?:slack|feishu|terminal)(?::[\w-]+){1,2}"
)


class Draft(Record):
    # A file name.
    name: str
    title: str
    markdown: str
    # The ids of the cases that it quotes.
    cases: list[str]

    def as_file(self) -> FullText:
        return FullText(text=self.markdown, name=self.name, title=self.title, cases=self.cases)


class MarkdownWriter:
    def __init__(self, zone: tzinfo, language: Language) -> None:
        # It will be read on another day, so no time may go without its date.
        self._words, self._language = Words(zone, StoppedClock(0)), language
        self._somebody = self._words.text(say("draft.somebody"), language)
        self._blocks: list[str] = []

    def heading(self, phrase: Phrase, level: int = 2) -> None:
        self._blocks.append(f"{'#' * level} {self._line(phrase)}")

    def paragraph(self, *sentences: Phrase) -> None:
        self._blocks.append(self._line(say("sentences", parts=list(sentences))))

    def items(self, phrases: Iterable[Phrase], marker: str = "-") -> None:
        """A `{}` in the marker stands for the item's number."""
        numbered = enumerate(phrases, 1)
        if lines := [f"{marker.format(place)} {self._line(each)}" for place, each in numbered]:
            self._blocks.append("\n".join(lines))

    def gap(self, phrase: Phrase, label: str = "draft.gap.label") -> None:
        """What only people can say."""
        told = say("draft.gap", label=self.plain(say(label)), what=phrase)
        self._blocks.append(f"> {self._line(told)}")

    def note(self, *sentences: Phrase) -> None:
        """For whoever finishes the draft. Like a gap, it is left out of a runbook's index."""
        self.gap(say("sentences", parts=list(sentences)), "draft.note.label")

    def plain(self, phrase: Phrase) -> str:
        return self._unnamed(self._words.text(phrase, self._language)).strip()

    def finish(
        self, name: str, title: Phrase, front_matter: dict[str, object], cases: Iterable[Case]
    ) -> Draft:
        stated = {"title": self.plain(title)} | {k: v for k, v in front_matter.items() if v}
        front = yaml.safe_dump(stated, allow_unicode=True, sort_keys=False, width=1000)
        blocks = [f"---\n{front}---", f"# {self._line(title)}", *self._blocks]
        return Draft(
            name=re.sub(r"[^\w.-]+", "-", name)[:100] + ".md",
            title=self.plain(title),
            markdown="\n\n".join(blocks) + "\n",
            cases=list(dict.fromkeys(case.id for case in cases)),
        )

    def _line(self, phrase: Phrase) -> str:
        line = "".join(map(self._span, self._words.line(phrase, self._language))).strip()
        return _OPENS_A_BLOCK.sub(r"\1\\", line)

    def _span(self, span: Span) -> str:
        if isinstance(span, Link):
            return f"[{span.label}](<{re.sub(r'[<> ]', '', _CONTROLS.sub('', span.url))}>)"
        if not isinstance(span, Text):
            return self._somebody
        if span.style == "code":
            return code_span(_CONTROLS.sub(" ", span.text))
        text = _MARKUP.sub(r"\\\g<0>", self._unnamed(span.text))
        return f"**{text.strip()}**" if span.style == "bold" else text

    def _unnamed(self, text: str) -> str:
        return _SOMEBODY.sub(self._somebody, _CONTROLS.sub(" ", text))
