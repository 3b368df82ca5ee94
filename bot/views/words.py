"""Words a phrase in English or Chinese, from the wording that lies beside each feature.

That is a folder's wording.yaml, or `memory.wording.message` in the feature's own file.
A template's `{name:spec}` takes the specs code, bold, percent, date, day, minute, bare (no zone)
and list; reading, which gives a value the unit of the phrase's `metric`; and sentence, which adds
a full stop to a phrase that has none.
When `count` is 1, `KEY.one` is used if it exists. Parameters are inserted as text, and never read
as a template.
"""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from datetime import datetime, tzinfo
from functools import cache
from pathlib import Path
from string import Formatter

from agent.analysis.metrics.units import number, percent, unit_of
from agent.definitions import import_definitions
from bot.chat.messages import Line, Link, Span, Text
from config.tables import parse_table
from memory.clock import Clock
from memory.keys import Language
from memory.phrases import Moment, Parameter, Phrase, Url
from memory.wording import DECLARED, Translations

_SAME_DAY_SECONDS = 12 * 3600
_NOTHING = Text("")


def wording_files() -> list[Path]:
    root = Path(__file__).parents[2]
    return [
        path for top in ("agent", "bot", "memory") for path in (root / top).rglob("wording.yaml")
    ]


@cache
def all_wording() -> Mapping[str, Translations]:
    """By key. A `KEY.one` may be in English alone."""
    import_definitions()
    source = "\n".join(path.read_text("utf-8") for path in wording_files())
    return ChainMap(parse_table(source), DECLARED)


def template(key: str, language: Language) -> str:
    return all_wording()[key][language]


class Words:
    def __init__(self, zone: tzinfo, clock: Clock) -> None:
        self.zone = zone
        self._clock = clock

    def text(self, phrase: Phrase, language: Language) -> str:
        return plain(self.line(phrase, language))

    def line(self, phrase: Phrase, language: Language) -> Line:
        line: Line = []
        for span in self._spans(phrase, language):
            last = line[-1] if line else None
            if isinstance(span, Text) and isinstance(last, Text) and span.style == last.style:
                line[-1] = Text(last.text + span.text, last.style)
            elif span != _NOTHING:
                line.append(span)
        return line

    def _spans(self, phrase: Phrase, language: Language) -> Iterator[Span]:
        one = f"{phrase.key}.one"
        singular = phrase.params.get("count") == 1 and language in all_wording().get(one, ())
        parts, read = _parsed(template(one if singular else phrase.key, language))
        readings = _readings(phrase, read) if read else {}
        for literal, name, spec in parts:
            yield literal
            if name in readings:
                yield Text(readings[name])
            elif name:
                yield from self._parameter(phrase.params[name], spec, language)

    def _parameter(self, value: Parameter, spec: str, language: Language) -> Iterator[Span]:
        if isinstance(value, str):
            yield Text(value, "code" if spec == "code" else "bold" if spec == "bold" else "plain")
        elif isinstance(value, int | float):
            yield Text(percent(value) if spec == "percent" else number(value))
        elif isinstance(value, Phrase):
            spans = list(self._spans(value, language))
            yield from spans
            if spec == "sentence" and not plain(spans).endswith(tuple(".!?…。！？")):
                yield Text(template("separator.stop", language))
        elif isinstance(value, list):
            for position, item in enumerate[Parameter](value):
                if position:
                    yield Text(template(f"separator.{spec or 'clause'}", language))
                yield from self._parameter(item, "", language)
        elif isinstance(value, Moment):
            yield Text(self._moment(value.at, spec))
        elif isinstance(value, Url):
            yield Link(value.url, template(value.label, language))
        else:
            yield value

    def _moment(self, at: float, spec: str) -> str:
        recent = spec != "date" and abs(at - self._clock.now()) < _SAME_DAY_SECONDS
        local = datetime.fromtimestamp(at, self.zone)
        zone = "" if spec == "bare" else " %Z"
        clock = "%H:%M" if spec == "minute" else "%H:%M:%S"
        if spec == "day":
            return local.strftime("%Y-%m-%d")
        return local.strftime((clock if recent else "%Y-%m-%d %H:%M") + zone)


def plain(line: Line) -> str:
    return "".join(
        span.text
        if isinstance(span, Text)
        else f"{span.label} ({span.url})"
        if isinstance(span, Link)
        else span.handle
        for span in line
    )


@cache
def _parsed(template: str) -> tuple[list[tuple[Text, str, str]], list[str]]:
    """Each literal, with the name and the spec that follow it. Then the names of the readings."""
    parts = [
        (Text(text), name or "", spec or "") for text, name, spec, _ in Formatter().parse(template)
    ]
    return parts, [name for _, name, spec in parts if spec == "reading"]


def _readings(phrase: Phrase, names: list[str]) -> dict[str, str]:
    values = {
        name: value for name in names if isinstance(value := phrase.params[name], int | float)
    }
    metric, highest = str(phrase.params.get("metric")), max(values.values(), default=0)
    return {name: unit_of(metric, value, highest).written(value) for name, value in values.items()}
