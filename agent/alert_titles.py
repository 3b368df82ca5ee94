"""What another bot's message is called, and whether it says that its alert is over."""

import re
from dataclasses import dataclass
from functools import lru_cache

_MOST_HEADING_LINES = 4
_LONGEST_LINE = 1000
_OVER = r"resolved|recovered|ok|已恢复|告警恢复|恢复通知|已解决"
_ON = r"firing|alerting|triggered|re-triggered|problem|告警中|告警触发|告警通知"
_COUNTED = rf"(?:{_OVER}|{_ON})(?::\s*\d+)?"
# As in [FIRING:1, RESOLVED:2] or "Resolved in 5m: ...". In "could not be resolved" it is a word.
_MARKER = re.compile(
    rf"(?i)[\[【(]{_COUNTED}(?:[ ,|/]+{_COUNTED})?[\]】)]"
    rf"|^\W*(?:{_OVER}|{_ON})(?: (?:in|after)(?: \d+[dhms])+)?(?!\w)[\s:：-]*"
)
_STATE_FIELD = re.compile(
    rf"(?i)\W*(?:status|state|\w{{0,2}}状态)\s*[:：]\W*(?:[ps]\d )?(?:{_OVER}|{_ON})\W*"
)
_SAYS_OVER, _SAYS_FIRING = re.compile(rf"(?i){_OVER}"), re.compile(r"(?i)\bfiring\b")
# Mentions, and emoji as Slack writes them.
_DECORATION = re.compile(r"(?<!\S)@\S+|(?<![\w:]):[a-z_+-][a-z0-9_+-]*:(?!\w)")
# Figures differ from one notification to the next. The 2 in db-2 is no figure.
_FIGURE = re.compile(r"(?<![\w.-])\d[\d.,]*")
_WITH_VALUES = re.compile(r"([^()]*)\((.*)\)")


@dataclass(frozen=True)
class Title:
    name: str
    is_over: bool
    # The lines up to its name, and those after it.
    heading: str
    rest: str

    @property
    def without_figures(self) -> str:
        return _FIGURE.sub("", self.name.casefold())

    @property
    def words(self) -> list[str]:
        """The same for each notification of one alert."""
        return _words(self.without_figures)

    @property
    def is_of_a_group(self) -> bool:
        return "[FIRING:" in self.heading

    def covers(self, other: "Title") -> bool:
        """Whether it names a group that the other is a part of. Alertmanager and Grafana end a
        title with the values that its alerts share, which grow fewer as the group grows."""
        (group, shared), (its_group, its_shared) = self._parts, other._parts
        return group == its_group and shared < its_shared

    @property
    def _parts(self) -> tuple[list[str], set[str]]:
        found = _WITH_VALUES.fullmatch(self.name)
        return (_words(found[1]), set(found[2].split())) if found else (_words(self.name), set())


@lru_cache(maxsize=256)
def title_of(text: str) -> Title:
    """Its name is its first line that says more than a state, or whom it notifies."""
    lines, name, count = text.strip().split("\n"), "", 0
    states: list[str] = []
    while not _words(name) and count < min(len(lines), _MOST_HEADING_LINES):
        line = _DECORATION.sub("", lines[count][:_LONGEST_LINE]).strip()
        count += 1
        if _STATE_FIELD.fullmatch(line):
            states.append(line)
        else:
            states += _MARKER.findall(line)
            name = " ".join(_MARKER.sub("", line).split())
    heading = " ".join(lines[:count])
    is_over = any(map(_SAYS_OVER.search, states)) and not _SAYS_FIRING.search(heading)
    return Title(name, is_over, heading, "\n".join(lines[count:]))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)
