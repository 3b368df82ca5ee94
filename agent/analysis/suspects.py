"""What the ranking concludes."""

from typing import Literal

from agent.analysis.digests import LogPattern, MetricShift
from memory.keys import Record

Status = Literal["diagnosed", "inconclusive", "healthy"]
Cause = Literal[
    "down",  # instances that should run do not
    "exhaustion",  # a pool, handles or the like ran out, and traffic did not rise
    "overload",  # traffic rose, and the service cannot keep up
    "memory",
    "cpu",
    "errors",
    "latency",
    "blamed",  # known only from other services' errors
    "unclear",
]


class Suspect(Record):
    service: str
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
    # For an overload: traffic now, as a multiple of its baseline.
    load_factor: float | None = None


class Ranking(Record):
    status: Status
    # Most likely first; empty when healthy.
    suspects: list[Suspect]
