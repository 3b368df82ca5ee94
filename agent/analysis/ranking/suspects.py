"""What the ranking concludes."""

from typing import Literal

from agent.analysis.digests import LogPattern, MetricShift
from agent.analysis.fixes import Fix
from agent.analysis.readings import Feature
from agent.analysis.runtime_state import Edit, Problem, Rollout
from agent.analysis.things import Thing
from memory.deploys.record import RecordedChange
from memory.keys import Record
from memory.phrases import Phrase, names

_MOST_NAMES = 3

Status = Literal["diagnosed", "inconclusive", "healthy"]
Cause = Literal[
    "down",  # instances that should run do not
    "problem",  # the runtime itself names the fault
    "rollout",  # the trouble began with its latest revision
    "edit",  # it began with an edit of an object that the service uses
    "named",  # a log line, a metric or the place of the trouble gives the reason
    "exhaustion",  # a pool, handles or the like ran out, and traffic did not rise
    "drained",  # the same, but what it depends on may have done that
    "overload",  # traffic rose, and the service cannot keep up
    "memory",
    "cpu",
    "errors",
    "latency",
    "blamed",  # known only from other services' errors
    "unclear",
]


class Reason(Record):
    """Why the trouble is, or where exactly, and what mends it."""

    kind: str
    # A whole sentence, fit to be the verdict.
    says: Phrase
    fix: Fix
    # The line that tells of it, and the service that logged it.
    line: LogPattern | None = None
    witness: str = ""
    # A release or an edit can bring it about.
    by_change: bool = True
    # So can one of a client.
    by_load: bool = False
    # So can a batch that works the server hard.
    by_batch: bool = False
    # It shows at a broker, and the fault may be its consumer's.
    is_of_a_queue: bool = False
    # Where only some instances have it, replacing those mends it.
    is_cleared_by_restart: bool = False


class Suspect(Record):
    # Or the name of a node, an outside host or whatever else is at fault.
    service: str
    # What it is, if it is known to be no service.
    thing: Thing | None = None
    # A host or a vendor beyond the estate.
    is_outside: bool = False
    confidence: float
    cause: Cause
    onset: float | None = None
    # Its own signals that show the cause, most telling first.
    shifts: list[MetricShift] = []
    patterns: list[LogPattern] = []
    # Services whose errors name this one.
    blamed_by: list[str] = []
    # Direct and indirect callers that are suffering too.
    victims: list[str] = []
    # Whose known fault accounts for all its trouble.
    victim_of: str | None = None
    # For an overload: traffic now, as a multiple of its baseline.
    load_factor: float | None = None
    # Set for "problem", and for "rollout" if the new revision has one.
    problem: Problem | None = None
    # For "rollout": the revision that brought the change.
    rollout: Rollout | None = None
    # For "edit".
    edit: Edit | None = None
    why: Reason | None = None
    # The part of it that suffers: one instance, the canary, or the pods on a node.
    where: Reason | None = None
    # What shows that the trouble starts in it, without saying why.
    origin: Feature | None = None
    # With no rollout: a deploy, flag or the like that its trouble began soon after.
    change: RecordedChange | None = None
    # The id of a confirmed case that has raised it.
    precedent: str | None = None
    # What speaks for and against its being the cause, beyond its own shifts and patterns.
    evidence_for: list[Phrase] = []
    evidence_against: list[Phrase] = []
    # Why what it depends on cannot be called well. A restart may then mend nothing.
    dependency_doubts: list[Phrase] = []


class Ranking(Record):
    status: Status
    # Most likely first; empty when healthy.
    suspects: list[Suspect]
    # What stood out in the evidence, whoever is at fault.
    fingerprint: dict[str, float] = {}
    # How past cases have borne on who comes first.
    notes: list[Phrase] = []
    # The services whose users feel something, the worst off first.
    troubled: list[str] = []
    # Set to run no instance since long ago, with nothing known to call them.
    parked: list[str] = []
    # What rules out "healthy": things seen that nothing explains, and things that were not seen.
    unexplained: list[Phrase] = []
    unseen: list[Phrase] = []
    # Those of `unseen` that say only that no reading speaks to the question's words.
    unheard: list[Phrase] = []


def few_names(items: list[str]) -> list[Phrase]:
    shown = list(dict.fromkeys(items))
    return names([*shown[:_MOST_NAMES], "…"] if shown[_MOST_NAMES:] else shown)
