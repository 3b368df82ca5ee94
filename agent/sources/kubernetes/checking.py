"""A check is one function under checks/, which looks at a snapshot for one kind of fault."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from agent.analysis.fixes import Fix
from agent.analysis.runtime_state import ProblemEffect
from agent.analysis.things import Thing
from agent.definitions import import_definitions
from agent.sources.kubernetes.objects import Json
from agent.sources.kubernetes.snapshot import Snapshot
from memory.phrases import Phrase
from memory.wording import Translations, message


@dataclass(frozen=True)
class Defect:
    # Which image, Secret, taint or limit. Pods with the same detail have one fault.
    detail: Phrase
    # 0 if that is not known.
    since: float = 0
    # The pod that has it, which then counts as failed unless it is ready.
    pod: Json | None = None
    # What the cluster itself says of it.
    why: str | None = None
    # As in `Problem`.
    culprit: Thing | None = None
    fix: Fix | None = None
    # In place of the check's.
    effect: ProblemEffect | None = None


DefectFinder = Callable[[Snapshot], Iterable[Defect]]


@dataclass(frozen=True)
class WorkloadCheck:
    kind: str
    find: DefectFinder
    order: int
    reads: Sequence[str]
    is_one_fault: bool
    effect: ProblemEffect
    is_symptom: bool
    misdirects_calls: bool


_DECLARED: dict[str, WorkloadCheck] = {}


def check(
    *,
    order: int,
    name: Translations,
    advice: Translations,
    reads: Sequence[str] = (),
    is_one_fault: bool = False,
    effect: ProblemEffect = "instances",
    is_symptom: bool = False,
    misdirects_calls: bool = False,
) -> Callable[[DefectFinder], DefectFinder]:
    """The function's name is the problem's kind. Stored evidence holds it.

    Causes come before what they lead to in the `order`. `advice` may use {service}. `reads` names
    further resources, for `Snapshot.lists`. With `is_one_fault`, all that it finds is told as one.
    The rest are as in `Problem`.
    """

    def declare(find: DefectFinder) -> DefectFinder:
        kind = find.__name__
        declared = WorkloadCheck(
            kind, find, order, reads, is_one_fault, effect, is_symptom, misdirects_calls
        )
        if _DECLARED.setdefault(kind, declared) is not declared:
            raise ValueError(f"two checks are named {kind}")
        message(f"problem.{kind}", **name)
        message(f"mitigation.problem.{kind}", **advice)
        return find

    return declare


def declared_checks() -> list[WorkloadCheck]:
    import_definitions()
    return sorted(_DECLARED.values(), key=lambda each: (each.order, each.kind))
