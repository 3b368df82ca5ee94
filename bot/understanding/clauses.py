"""Cuts a message into clauses, each of which may ask for something."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from bot.understanding.masking import QUOTE, Masked

_KEPT = rf"{QUOTE.pattern}|\boff.and.(?:back )?on\b|\bstop and start\b|\band (?:bring|a half)\b"
_STOPS = r"[,;!。…—]+|\?+|\.+(?= |$)|:(?![\w/])|(?<![a-z0-9]):|:(?=[^\x00-\x7f])| -+ "
_JOINS = (
    r"\b(?:and then|and also|then|and|plus)\b(?! \d)| & "
    r"|然后|顺便|并且|另外|同时|以及|还有(?![没哪多几])"
)
_TURNS = r"\b(?:but|because|cuz|so that|before|while|since(?! \d))\b|但是|不过|因为|所以"
# With no comma to end it, such an aside is two or three words long.
_ASIDE = r"(?:instead of|rather than) \w+(?: it| them)?(?: back| up)?(?!\w)"
_BREAK = re.compile(
    rf"(?P<kept>{_KEPT})|(?P<stop>{_STOPS})|(?P<joined>{_JOINS})|(?P<listed>[和跟、])|{_TURNS}"
    rf"|(?P<aside>^{_ASIDE})(?!.*,)|(?= (?:instead of|rather than) )",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Clause:
    words: str
    # An "and" ties it to the one before, with no comma between, so it shares that one's mood.
    is_tied: bool = False
    # An "and" or a "then" comes before it, so it may be a further request.
    is_added: bool = False


@dataclass(frozen=True)
class ScoredClause:
    clause: Clause
    masked: Masked
    # Best first.
    scores: Mapping[str, float]

    @property
    def best(self) -> str:
        return next(iter(self.scores), "")


def clauses_of(line: str) -> list[Clause]:
    """A clause keeps its question mark."""
    clauses, start, joints = list[Clause](), 0, list[str | None]()
    for joint in [*_BREAK.finditer(line), None]:
        if joint and joint["kept"]:
            continue
        end = (
            len(line)
            if joint is None
            else joint.end()
            if "?" in joint[0] or joint["aside"]
            else joint.start()
        )
        if words := line[start:end].strip():
            clauses.append(
                Clause(
                    words, bool(joints) and set(joints) <= {"joined", "listed"}, "joined" in joints
                )
            )
            joints = []
        if joint:
            start = joint.end()
            joints.append(joint.lastgroup)
    return clauses
