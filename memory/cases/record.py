"""What a case holds."""

import hashlib
from typing import Literal

from memory.keys import Audience, Origin, Outcome, Record, Standing

# The channel of origin of every imported case.
IMPORT_CHANNEL = "import"
# Among the signatures of a case in which nothing was wrong. Such a case explains no incident.
FALSE_ALARM = "status:healthy"
# Among the signatures of a case whose true cause, as a person gave it, names no service.
UNPLACED = "cause:unplaced"
# How the signatures begin that say what was concluded, as against what was seen.
VERDICTS = ("cause:", "status:")
# A fingerprint's lighter features are noise, which any look at a busy system finds.
_TELLING_WEIGHT = 0.5

# Whether a cause or a fix was given as such, is sentences picked from the text, or is a model's
# summary of the text. "person" marks a fix that somebody told the bot.
Provenance = Literal["stated", "excerpt", "model", "person"]
# The field that says so, for each of the two.
SOURCES = {"root_cause": "cause_from", "resolution": "fix_from"}


def reading_run(case_id: str) -> str:
    """What a model's reading of an imported case is audited under, so that `forget` finds it."""
    return f"import-{hashlib.sha256(case_id.encode()).hexdigest()[:16]}"


class Caution(Record):
    """Something not to try, or not to believe, next time."""

    kind: Literal[
        "dead_end", "denied", "failed_fix", "wrong_guess", "replaced_cause", "replaced_fix"
    ]
    text: str
    # What was tried, and on what.
    tool: str | None = None
    service: str | None = None

    @property
    def is_history(self) -> bool:
        """What the case said before a correction, which need not have been wrong."""
        return self.kind in ("replaced_cause", "replaced_fix")


class Case(Record):
    id: str
    title: str
    body: str
    created: float | None
    environment: str | None = None
    service: str | None = None
    root_cause: str = ""
    resolution: str = ""
    fix_verified: bool = False
    # Error templates and the names of shifted metrics.
    signatures: list[str] = []
    standing: Standing
    origin: Origin
    # The investigation whose report it rests on. A better diagnosis takes the first one's place.
    run_id: str | None = None
    # A fact is what somebody asked the bot to remember. Its body is all that it has.
    kind: Literal["incident", "fact"] = "incident"
    # The kind of trouble, such as "exhaustion".
    error_type: str = ""
    # What stood out in the evidence, each with a weight.
    fingerprint: dict[str, float] = {}
    cautions: list[Caution] = []
    # The handle of whoever confirmed the cause, or approved the fix that was verified.
    confirmed_by: str | None = None
    # A person has said whether the cause is right, which nothing that the bot sees overturns.
    reviewed: bool = False
    closed_at: float | None = None
    # Such as R12. Only an imported case whose id is too long to type has one.
    short_id: str | None = None
    # The file that it was imported from.
    path: str | None = None
    impact: str = ""
    cause_from: Provenance = "stated"
    fix_from: Provenance = "stated"

    @property
    def label(self) -> str:
        """The id to show to a person. `Cases.get` takes it too."""
        return self.short_id or self.id

    @property
    def read_more(self) -> str | None:
        """Its link, or else its file."""
        return self.origin.link or self.path

    @property
    def culprit(self) -> str | None:
        """The service at fault, as against one that was merely asked about."""
        return self.service if self.root_cause and UNPLACED not in self.signatures else None

    @property
    def has_cause(self) -> bool:
        return bool(self.root_cause) and self.standing != "refuted"

    @property
    def has_finding(self) -> bool:
        """False of a false alarm, and of an investigation that saw nothing and was told nothing."""
        if FALSE_ALARM in self.signatures:
            return False
        is_told = self.run_id is None or self.kind == "fact" or self.root_cause or self.resolution
        stood_out = any(weight >= _TELLING_WEIGHT for weight in self.fingerprint.values())
        return bool(is_told or self.signatures or stood_out)

    @property
    def keeps_fix(self) -> bool:
        """A person gave its fix or reviewed the case, so the bot may only add to the fix."""
        return self.reviewed or self.fix_from == "person"

    @property
    def is_over(self) -> bool:
        return self.fix_verified or self.closed_at is not None

    @property
    def outcome(self) -> Outcome:
        failed = any(caution.kind == "failed_fix" for caution in self.cautions)
        if self.fix_verified or (self.run_id is None and self.resolution):
            return "helped"
        return "failed" if failed else "inconclusive"

    def states(self, name: str) -> bool:
        """Whether its "root_cause" or "resolution" was given as such."""
        return bool(getattr(self, name)) and getattr(self, SOURCES[name]) in ("stated", "person")

    def with_own_standing(self) -> "Case":
        """Of an import. People wrote its text, but a cause that was picked from it is a guess."""
        is_picked = self.root_cause and not self.states("root_cause")
        is_guess = is_picked and self.standing == "confirmed" and not self.reviewed
        return self.model_copy(update={"standing": "guessed"}) if is_guess else self

    def cautions_with(self, caution: Caution) -> list[Caution]:
        return list(dict.fromkeys([*self.cautions, caution]))

    def visible_to(self, audience: Audience) -> bool:
        return audience.may_see(self.origin, self.service, self.environment)
