"""The patterns of vocabulary.yaml, compiled."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from agent.analysis.digests import SignalKind
from config.tables import read_table
from memory.keys import Record


def _any_of(entry: str | list[str]) -> str:
    return f"(?:{entry if isinstance(entry, str) else '|'.join(entry)})"


_Exact = Annotated[re.Pattern[str], BeforeValidator(_any_of)]
_AnyCase = Annotated[re.Pattern[str], BeforeValidator(lambda entry: f"(?i){_any_of(entry)}")]
_Whole = Annotated[re.Pattern[str], BeforeValidator(lambda entry: rf"\b{_any_of(entry)}\b")]


class TextWords(Record):
    started: _AnyCase
    banner: _AnyCase
    slow: _AnyCase
    failing: _AnyCase
    quoted_error: _AnyCase
    log_line: _AnyCase
    measured: _AnyCase
    generic_ending: _AnyCase
    route_noise: _AnyCase


class Technology(Record):
    # What to call it when no host is named.
    name: str
    errors: _AnyCase
    services: _AnyCase


class HostWords(Record):
    resolvers: _Exact
    consumers: _Exact
    called: list[_Exact]
    public_prefix: _Exact
    public_path: _Exact
    vendor: _Exact
    not_called: _Exact
    not_a_host: _Exact
    internal: _Exact


class MetricWords(Record):
    share: _Whole
    percent: _Whole
    milliseconds: _Whole
    seconds: _Whole
    limit: _Whole
    outbound: _Whole
    headroom: _Whole
    bounded: _Whole
    backlog: _Whole
    waiting: _Whole
    longest_transaction: _Whole
    kinds: list[tuple[SignalKind, _Whole]]


class WrittenMetricWords(Record):
    failed_status: _AnyCase
    share: _AnyCase
    backlog: _AnyCase
    kinds: list[tuple[SignalKind, _AnyCase]]


class RankingWords(Record):
    errors: dict[str, _AnyCase]
    texts: TextWords
    technologies: list[Technology]
    hosts: HostWords
    metrics: MetricWords
    written_metrics: WrittenMetricWords


def _expanded(entry: Any, section: Any) -> Any:
    """With each <name> replaced by that entry of the section."""
    if isinstance(entry, str):
        return re.sub(r"<(\w+)>", lambda name: _any_of(_expanded(section[name[1]], section)), entry)
    if isinstance(entry, dict):
        return {name: _expanded(each, section) for name, each in entry.items()}
    return [_expanded(each, section) for each in entry]


def _load() -> RankingWords:
    sections = read_table(__package__, "vocabulary.yaml")
    return RankingWords(**{name: _expanded(each, each) for name, each in sections.items()})


WORDS = _load()
