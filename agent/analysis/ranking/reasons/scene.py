"""What the finders of reasons are given, and how they record what they find."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from agent.analysis.digests import Observation
from agent.analysis.fixes import kubectl
from agent.analysis.ranking.call_graph import CallGraph
from agent.analysis.ranking.candidate import Candidate, Candidates
from agent.analysis.ranking.findings import TROUBLE, Findings
from agent.analysis.runtime_state import Instance
from agent.analysis.things import Thing
from agent.analysis.weights import Weights

# Samples, probes and retries put the onsets of one fault this far apart.
TOGETHER_SECONDS = 300
# A release is blamed for trouble that shows elsewhere only if it came this shortly before.
JUST_RELEASED_SECONDS = 600


@dataclass(frozen=True)
class WorkloadAddress:
    """How kubectl finds a workload."""

    context: str | None
    namespace: str
    kind: str
    name: str

    @property
    def workload(self) -> str:
        return f"{self.kind.lower()}/{self.name}"

    def kubectl(self, *argv: str) -> str:
        return kubectl(self.context, self.namespace, *argv)


@dataclass(frozen=True)
class Placement:
    """Where things run, as far as that is known."""

    # By service.
    addresses: Mapping[str, WorkloadAddress] = field(default_factory=dict)
    # By node.
    zones: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class RankingScene:
    cases: Candidates
    graph: CallGraph
    observations: Mapping[str, Observation]
    # Those that are abnormal.
    nodes: Mapping[str, Observation]
    layout: Placement
    # The services that were asked about, and the words of the question.
    asked: Collection[str]
    report: str
    now: float
    weights: Weights

    def suffers(self, service: str) -> bool:
        return self.cases[service].findings.suffering >= TROUBLE

    @property
    def sufferers(self) -> list[str]:
        """The worst off first, without those whose trouble is accounted for."""
        open_ = [s for s, case in self.cases.items() if self.suffers(s) and not case.victim_of]
        return sorted(open_, key=lambda service: -self.cases[service].findings.suffering)

    def is_handed_down(self, service: str) -> bool:
        """A callee that is itself seen to be unwell accounts for most of its trouble."""
        case = self.cases[service]
        return bool(case.victim_of) or any(
            self.suffers(callee) or self.cases[callee].is_named for callee in case.chief_callees
        )

    def instances(self, service: str) -> list[Instance]:
        seen = self.observations.get(service)
        return seen.status.wanted if seen and seen.status else []

    def onset_of(self, service: str) -> float | None:
        """Of a crash loop in an old pod, only the last run's time is kept."""
        findings = self.cases[service].findings
        return None if findings.problem and findings.problem.is_symptom else findings.onset

    def began_with(self, service: str, moment: float | None) -> bool:
        """True, too, if either time is not known."""
        onset = self.onset_of(service)
        return not (onset and moment) or abs(onset - moment) <= TOGETHER_SECONDS

    def admit(self, name: str, thing: Thing | None = None) -> Candidate:
        if name not in self.cases:
            self.cases[name] = Candidate(Findings(self.weights), is_outsider=True, thing=thing)
        return self.cases[name]

    def settle(self, place: str, victims: Iterable[str] = ()) -> None:
        """The fault is at `place`, whatever its errors blame, and accounts for the victims."""
        if not self.cases[place].victim_of:
            self.cases[place].explained_by = {}
        for victim in victims:
            case = self.cases[victim]
            if victim != place and not case.victim_of and self.origin(place) != victim:
                case.victim_of, case.explained_by = place, {place: 1.0}
                case.rollout = case.change = case.edit = None

    def origin(self, service: str) -> str:
        """At the end of the chain of victims."""
        while further := self.cases[service].victim_of:
            service = further
        return service
