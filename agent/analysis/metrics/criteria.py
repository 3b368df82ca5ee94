"""The table of conditions.yaml: what a series must be like for each condition to hold."""

import math
import re
from functools import cache, lru_cache

from agent.analysis.fixes import Need
from agent.analysis.metrics.signals import full_scale, in_seconds, words_of
from config.tables import read_table
from memory.keys import Record


class Criterion(Record):
    # Whole words of the series' name, and words that rule it out.
    signal: str
    but_not: str = ""
    # Shares are from 0 to 1, and times in seconds.
    at_least: float = -math.inf
    at_most: float = math.inf
    # It has shifted to at least so many times its baseline, and does not do so every day.
    risen: float | None = None
    fallen: bool = False
    # It was not like this at the same time yesterday.
    unusual: bool = False
    # It is near its limit, and the bounds are on the share that is used.
    near_limit: bool = False
    full_within_hours: float | None = None
    # It also holds if the service has no such series.
    optional: bool = False

    def is_about(self, metric: str) -> bool:
        words = words_of(metric)
        is_ruled_out = self.but_not and re.search(rf"\b({self.but_not})\b", words)
        return bool(re.search(rf"\b({self.signal})\b", words)) and not is_ruled_out

    def admits(self, amount: float) -> bool:
        return self.at_least <= amount <= self.at_most


class ConditionRule(Record):
    kind: str
    # All must hold. The first gives the figures.
    when: list[Criterion]
    # Requests fail, slow down or queue, unless nothing here could show that.
    only_if_hurting: bool = False
    is_acute: bool = True
    is_symptom: bool = False
    by_change: bool = True
    by_batch: bool = False
    is_of_a_queue: bool = False
    # The condition whose advice it shares.
    advice: str = ""
    need: Need | None = None
    command: list[str] = []
    # Of a node: what mends it is to move the pods away.
    cordon: bool = False


@cache
def condition_rules() -> tuple[ConditionRule, ...]:
    entries = read_table(__package__, "conditions.yaml")
    return tuple(map(ConditionRule.model_validate, entries))


def amount_of(metric: str, value: float) -> float:
    """In the units of the table."""
    if scale := full_scale(metric, value):
        return value / scale
    return in_seconds(metric, value) or value


@lru_cache(maxsize=4096)
def criteria_on(metric: str) -> tuple[Criterion, ...]:
    return tuple(each for rule in condition_rules() for each in rule.when if each.is_about(metric))


def needs_history(metric: str, value: float) -> bool:
    """Whether it is at a level that is a condition unless it is usual."""
    amount = amount_of(metric, value)
    return any(
        (each.risen or each.unusual) and each.at_least > 0 and each.admits(amount)
        for each in criteria_on(metric)
    )
