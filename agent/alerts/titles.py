"""What another bot's message is called, and whether it says that its alert is over."""

import re
from dataclasses import dataclass
from functools import lru_cache

from agent.alerts.lines import AlertLine, read_lines
from agent.alerts.markers import (
    StateSignal,
    is_a_banner,
    read_marks,
    without_banner_words,
    words_in,
)
from agent.alerts.symptoms import names_a_trouble
from agent.analysis.severity import is_a_severity

_MOST_LINES = 40
_LONGEST_LINE = 1000
_LINES_OF_GIST = 6
# Figures differ from one notification to the next. The 2 in db-2 or "shard 2" is no figure, and
# neither is an address.
_FIGURE = re.compile(
    r"(?P<name>\b(?:shard|node|worker|broker|server|host|port|partition|replica|slot|disk"
    r"|job|task|cluster|rack|zone|instance|vm)"
    r" \d+\b(?![.%])|\b\d+(?:\.\d+){3}\b)"
    r"|(?<![\w.-])\d[\d.,]*|(?<=[\u4e00-\u9fff])\d[\d.,]*(?=[%秒分条次个]|ms|[kmg]b?\b)"
)
# "HTTP 500" and "HTTP 404" are two troubles.
_BAD_STATUS = re.compile(
    r"(\bhttps?|\bstatus|\bcode|状态码)[ :：=]{0,2}([45]\d\d)(?![\d.%]| ?ms\b|[次个条])"
)
_SEVERITY_TAG = re.compile(r"[\[【(](\w+)[\]】)]|^\W*(\w+)(?::| -) ")
# As in "级别状态: S2 Triggered".
_GRADE = re.compile(r"\b[PS]\d\b")
_WITH_VALUES = re.compile(r"([^()]*)\((.*)\)")
# As on-call tools number their incidents.
_NUMBER = re.compile(r"(?i)(?:^\W*|\b(?:alert|incident|triggered|resolved|closed)\W{1,3})#(\d+)\b")
_PLACE = re.compile(
    r"\b(?:ident|host(?:name)?|instance|node|topic|queue)[=:]([\w./-]+)| on \{([^}]*)\}\]"
)
_BANNER_ENDING = re.compile(
    r"(?i)(?:\b(?:alerts?|notifications?|monitor(?:ing)?|bot)|[告报]警|通知|监控|助手|平台|机器人)\W*$"
)
_PLAIN_STATUS = re.compile(r"(?i)\W*(?:status|state|状态)\W+(?:ok|up|normal|healthy|正常)\W*")
_ADDRESS_OR_ID = re.compile(r"https?://\S+|\b[0-9a-f-]{12,}\b")
_FILLER = re.compile(r"is|are|was|has|of|on|in|at|to|the|and|by|it|[ap]m|utc|\d\w*")


@dataclass(frozen=True)
class AlertTitle:
    name: str
    # What the lines that bear on its state say.
    signals: frozenset[StateSignal]
    # Whether its name was cleared of a marker, and whether it says a state as a sentence.
    is_marked: bool
    is_a_sentence: bool
    # Its name without that state, and what the sentence is about.
    stem: str
    subject: str
    # The lines up to the first that says something, and what it says beside its name.
    heading: str
    rest: str
    # That first line, which a field further down may have replaced as its name.
    headline: str
    # What its fields give: a severity, and the hosts, services and the like.
    severity: str
    places: frozenset[str]
    number: str
    # The first line below the title that is no field, and the words of the first few.
    detail: str
    gist: frozenset[str]
    # Its name may be the sender's own, and head any alert.
    is_vague: bool

    @property
    def is_over(self) -> bool:
        return (
            "firing" not in self.signals
            and not self.signals.isdisjoint({"over", "green"})
            and not self.is_an_update
        )

    @property
    def is_an_update(self) -> bool:
        """An acknowledgement, say."""
        return "update" in self.signals and "over" not in self.signals

    @property
    def words(self) -> list[str]:
        """The same for each notification of one alert."""
        return _key(self.stem)

    @property
    def is_of_a_group(self) -> bool:
        return "[FIRING:" in self.heading

    def may_end(self, alert: "AlertTitle") -> bool:
        """A resolution often says less than its alert did, and sometimes more."""
        if self.number and alert.number:
            return self.number == alert.number
        # "HTTP 200 on shop" has no bad status to tell its alert by.
        any_status = [word for word in alert.words if not re.fullmatch(r"_\d{3}", word)]
        is_named = self.words in (alert.words, any_status, _key(alert.headline))
        if self.is_a_sentence and (subject := _key(without_banner_words(self.subject))):
            its = (_key(without_banner_words(text)) for text in (alert.subject, alert.stem))
            # "db-1 is up" says nothing of "db-1 disk is full", whose subject is known.
            is_exact = alert.is_a_sentence and alert.name.startswith(f"{alert.subject} ")
            is_named |= read_marks(self.name).sentence == "over" and any(
                (words if is_exact else words[: len(subject)]) == subject for words in its
            )
        is_there = self.places <= alert.places or alert.places <= self.places
        return is_named and (alert.is_of_a_group or is_there)

    def covers(self, other: "AlertTitle") -> bool:
        """Whether it names a group that the other is a part of. Alertmanager and Grafana end a
        title with the values that its alerts share, which grow fewer as the group grows."""
        (group, shared), (its_group, its_shared) = self._parts, other._parts
        return group == its_group and shared < its_shared

    @property
    def _parts(self) -> tuple[list[str], set[str]]:
        found = _WITH_VALUES.fullmatch(self.name)
        return (
            (words_in(found[1]), set(found[2].split())) if found else (words_in(self.name), set())
        )


@lru_cache(maxsize=256)
def title_of(text: str) -> AlertTitle:
    """Its name is in a field for that, or else is its first line that could tell it from others."""
    written = text.strip().split("\n")
    cut = [line[:_LONGEST_LINE] for line in written[:_MOST_LINES]]
    lines = read_lines(cut)
    telling = [n for n, line in enumerate(lines) if line.could_be_a_name]
    worded = [n for n, line in enumerate(lines) if words_in(line.text)]
    first = next(iter(telling or worded), len(lines) - 1)
    title, below = lines[first], lines[first + 1 :]
    heading = " ".join(written[: first + 1])

    def values(holds: str) -> list[str]:
        return list(dict.fromkeys(line.value for line in lines if line.holds == holds))

    name, names = title.text, values("name")
    is_a_groups = bool(re.search(r"\[(?:FIRING:|RESOLVED\])", heading))
    if title.holds == "name" or (
        names and names[0] not in name and not (is_a_groups and names[1:])
    ):
        name = names[0]
    named = read_marks(name)
    is_vague = not names and _is_vague(title)
    details = [line for line in below if line.could_be_a_name and not line.holds]
    if "[FIRING:" in heading and not is_vague:
        details = []
    signals = {signal for line in lines[: first + 1] for signal in line.signals}
    signals |= _signals_below(below, cut[first + 1 :])
    if is_vague and details:
        signals |= details[0].signals
    if re.search(r"(?i)\bfiring\b", heading):
        signals.add("firing")
    rest = [
        whole
        for n, whole in enumerate(written[first:], first)
        if n >= len(lines) or name not in (lines[n].text, lines[n].value)
    ]
    numbers = (_NUMBER.search(line) for line in (*cut[: first + 1], title.text))
    return AlertTitle(
        name=name,
        signals=frozenset(signals),
        is_marked=bool(title.marked.markers),
        is_a_sentence=bool(named.sentence),
        stem=named.stem,
        subject=named.subject,
        heading=heading,
        rest="\n".join(rest),
        headline=title.marked.stem,
        severity=next(iter(values("severity") or _GRADE.findall(" ".join(values("state")))), ""),
        places=frozenset([*values("place"), *(a or b for a, b in _PLACE.findall("\n".join(cut)))]),
        number=next((found[1] for found in numbers if found), ""),
        detail=details[0].text if details else "",
        gist=frozenset().union(*(_gist(line.marked.stem) for line in details[:_LINES_OF_GIST])),
        is_vague=is_vague,
    )


def _is_vague(title: AlertLine) -> bool:
    """Tools that put a marker or a state in a line put the alert's name there too."""
    if names_a_trouble(title.text):
        return False
    return bool(_BANNER_ENDING.search(title.text)) or not (
        title.marked.markers or title.marked.sentence
    )


def _signals_below(lines: list[AlertLine], written: list[str]) -> set[StateSignal]:
    """Only a field or a line for nothing else counts. "Status: OK" may be that of anything, and
    "[Resolved]" is how a button reads."""
    signals: set[StateSignal] = set()
    for line, whole in zip(lines, written, strict=True):
        if line.state:
            if not _PLAIN_STATUS.fullmatch(line.marked.text):
                signals.add(line.state)
        elif not line.holds and not re.match(r"(?i)\W*ok\b|\[", whole) and not whole.endswith(":"):
            stem = line.marked.stem
            if is_a_banner(stem) or stem.startswith("by "):
                signals |= line.signals - {"green"}
    return signals


def without_severity(name: str) -> str:
    plain = _SEVERITY_TAG.sub(lambda tag: " " if is_a_severity(tag[1] or tag[2]) else tag[0], name)
    return " ".join(plain.split())


def _key(name: str) -> list[str]:
    """Its words, without figures or a severity."""
    plain = re.sub("发生|出现", "", without_severity(name).casefold())
    plain = _BAD_STATUS.sub(r"\1 _\2", plain)
    return words_in(_FIGURE.sub(lambda found: found["name"] or "", plain))


def _gist(line: str) -> set[str]:
    """Chinese has no spaces, so its words are taken to be each two characters."""
    spaced = re.sub(r"([\u4e00-\u9fff]+)", r" \1 ", _ADDRESS_OR_ID.sub("", line.casefold()))
    text = _FIGURE.sub(lambda found: (found["name"] or "").replace(" ", "-"), spaced)
    gist: set[str] = set()
    for word in re.findall(r"\w+(?:[.-]\w+)*", text):
        if not word.isascii():
            gist |= {word[n : n + 2] for n in range(len(word) - 1)}
        elif (not _FILLER.fullmatch(word) and any(map(str.isalpha, word))) or word.count(".") == 3:
            gist.add(word)
    return gist
