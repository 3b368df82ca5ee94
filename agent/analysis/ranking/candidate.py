"""The case against each service, as the steps of the ranking build it up."""

from dataclasses import dataclass, field
from typing import NamedTuple

from agent.analysis.metrics.signals import RESOURCES
from agent.analysis.ranking.absence import Absence
from agent.analysis.ranking.findings import Findings
from agent.analysis.ranking.suspects import Reason
from agent.analysis.runtime_state import Edit, Rollout
from agent.analysis.things import Thing
from memory.deploys.record import RecordedChange
from memory.phrases import Phrase


class Term(NamedTuple):
    """What one signal adds to a service's score, or takes from it."""

    name: str
    value: float
    # None if the suspect's own shifts, errors, change or place in the call graph show it.
    reason: Phrase | None = None


@dataclass
class Candidate:
    findings: Findings
    # It has logs or metrics, even if they say nothing now.
    is_observed: bool = False
    absence: Absence | None = None
    # What its absence is worth, given how its callers are faring.
    hint: float = 0.0
    # Callees that account for its suffering, each for a share from 0 to 1.
    explained_by: dict[str, float] = field(default_factory=dict)
    blamed_by: list[str] = field(default_factory=list)
    # Callers whose calls have slowed, though it answers as fast as before.
    awaited_by: list[str] = field(default_factory=list)
    # A caller whose greater and earlier slowness its own only reflects.
    echo_of: str | None = None
    # The change that its trouble began with.
    rollout: Rollout | None = None
    # The same, as a pipeline reported it.
    change: RecordedChange | None = None
    edit: Edit | None = None
    why: Reason | None = None
    where: Reason | None = None
    # What it is, if it is no service.
    thing: Thing | None = None
    # Whose known fault accounts for all its trouble.
    victim_of: str | None = None
    # Its fault is an old one, and nothing points to it.
    is_dormant: bool = False
    # It is known only from error messages.
    is_outsider: bool = False
    # The confirmed case that speaks for it.
    precedent: str | None = None
    # A person has said "wrong" of it, for the same signs.
    is_refuted: bool = False
    inherited: float = 0.0
    # What today's evidence adds to its score, and what past cases do.
    terms: list[Term] = field(default_factory=list)
    past_terms: list[Term] = field(default_factory=list)

    @property
    def score(self) -> float:
        return max(0.0, sum(term.value for term in (*self.terms, *self.past_terms)))

    @property
    def is_named(self) -> bool:
        """What is wrong with it is known, beyond that it suffers."""
        return bool(self.why or self.where or self.edit) and not self.victim_of

    @property
    def own_signs(self) -> float:
        """What speaks against it, apart from others' blame and its place in the call graph."""
        findings = self.findings
        features = sum(each.value for each in findings.features if not each.symptom)
        return findings.suffering + findings.weight(*RESOURCES) + self.hint + features

    @property
    def explained(self) -> float:
        return self.findings.weights.most_explained * max(self.explained_by.values(), default=0.0)

    @property
    def is_mostly_explained(self) -> bool:
        return self.explained > self.findings.weights.mostly

    @property
    def chief_callees(self) -> list[str]:
        """Those that each account for most of its suffering."""
        mostly = self.findings.weights.mostly
        return [callee for callee, share in self.explained_by.items() if share > mostly]

    def explain(self, callee: str, share: float) -> None:
        if share > self.explained_by.get(callee, 0.0):
            self.explained_by[callee] = share


Candidates = dict[str, Candidate]
