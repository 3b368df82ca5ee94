"""Whether two cases of one service are the same trouble."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from memory.cases.record import VERDICTS, Case
from memory.search.terms import words
from memory.search.vocabulary import COMMONPLACE

_CAUSE_CHARACTERS = 300
_LEAST_SHARE = 0.5
_LEAST_WORD_LIKENESS = 0.6
# How many groups a case is compared with, for each thing that it shows.
_MOST_CANDIDATES = 50


class Traits:
    def __init__(self, case: Case) -> None:
        seen = {each for each in case.signatures if not each.startswith(VERDICTS)}
        self.case, self.kind = case, kind_of(case)
        # A metric's name has no spaces.
        self.errors = {signature for signature in seen if " " in signature}
        self.metrics = seen - self.errors

    @cached_property
    def words(self) -> set[str]:
        case = self.case
        told = set(words(case.root_cause[:_CAUSE_CHARACTERS])) - set(words(case.service or ""))
        return {word for word in told - _commonplace() if not word[0].isdigit()}

    def is_like(self, other: "Traits") -> bool:
        if self.kind and other.kind and self.kind != other.kind:
            return False
        # Most incidents move the same few metrics, so errors decide wherever both have some.
        if self.errors and other.errors:
            return _share(self.errors, other.errors) >= _LEAST_SHARE
        if self.kind and other.kind and self.metrics and other.metrics:
            return _share(self.metrics, other.metrics) >= _LEAST_SHARE
        shared = len(self.words & other.words)
        if shared < 2:
            return bool(shared) and self.words == other.words
        return shared / math.sqrt(len(self.words) * len(other.words)) >= _LEAST_WORD_LIKENESS


def kind_of(case: Case) -> str:
    concluded = (each.partition(":")[2] for each in case.signatures if each.startswith("cause:"))
    kind = case.error_type or next(concluded, "")
    return "" if kind == "unplaced" else kind.casefold()


def like(case: Case, others: Iterable[Case]) -> list[Case]:
    own = Traits(case)
    return [other for other in others if other.id != case.id and own.is_like(Traits(other))]


def gather(newest_first: Sequence[Case]) -> list[list[Case]]:
    """Each case joins the group whose newest it is like, so that likeness cannot drift."""
    members: dict[Traits, list[Case]] = {}
    showing: defaultdict[str, list[Traits]] = defaultdict(list)
    for traits in map(Traits, newest_first):
        shown = sorted(traits.errors | traits.metrics | traits.words)
        near = Counter(leader for each in shown for leader in showing[each][-_MOST_CANDIDATES:])
        alike = (each for each, _ in near.most_common(_MOST_CANDIDATES) if each.is_like(traits))
        leader = next(alike, traits)
        members.setdefault(leader, []).append(traits.case)
        if leader is traits:
            for each in shown:
                showing[each].append(traits)
    return list(members.values())


def _share(first: set[str], second: set[str]) -> float:
    return len(first & second) / min(len(first), len(second))


@cache
def _commonplace() -> frozenset[str]:
    return frozenset(words(COMMONPLACE))
