"""An alert that a source has firing."""

from agent.analysis.severity import SEVERE, rank_of
from memory.keys import Record


class Alert(Record):
    name: str
    since: float
    severity: str = ""
    summary: str = ""
    labels: dict[str, str] = {}
    runbook: str | None = None
    # Silenced or inhibited.
    muted: bool = False

    @property
    def is_severe(self) -> bool:
        return rank_of(self.severity) >= SEVERE

    @property
    def is_passed_over(self) -> bool:
        """It is muted, or fires at all times to prove that alerting works."""
        return self.muted or self.severity.casefold() == "none"

    def is_fresh(self, now: float) -> bool:
        return now - self.since < 86400

    def is_news(self, now: float) -> bool:
        """Not muted, nor a mere notice, nor a warning that people have lived with for a day."""
        is_notice = rank_of(self.severity) == 0
        return not (self.muted or is_notice) and (self.is_severe or self.is_fresh(now))
