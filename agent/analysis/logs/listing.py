"""Chooses the patterns that a digest lists, and words them."""

from collections.abc import Callable

from agent.analysis.digests import LogPattern
from agent.analysis.logs.cutting import cut_middle
from agent.analysis.logs.examples import Redact, detail_of, encodable, example_of
from agent.analysis.logs.levels import SEVERITY
from agent.analysis.logs.patterns import Groups, PatternGroup
from agent.analysis.logs.scatter import Scatter
from agent.analysis.logs.trends import Course

_TEXT_CHARACTERS = 500
_TREND_ORDER = {"new": 0, "surging": 0, "vanished": 1, None: 2, "steady": 2, "ended": 3}
# One place in this many is kept for patterns that vanished, which errors would crowd out.
_PLACES_PER_VANISHED = 10


def candidates(
    groups: Groups,
    scatter: Scatter | None,
    course_of: Callable[[PatternGroup], Course],
    has_vanished: Callable[[PatternGroup], bool],
    redact: Redact,
    limit: int,
) -> list[LogPattern]:
    """A few times `limit`, since their trends decide which of them are listed."""
    seen = [group for group in groups if group.count]
    if scatter:
        seen = [scatter.whole, *(group for group in seen if group not in scatter.members)]
    seen.sort(key=lambda group: (-min(SEVERITY[group.level], SEVERITY["error"]), -group.count))
    gone = sorted(filter(has_vanished, groups), key=lambda g: -g.count - g.baseline_count)

    by_template = _by_template(seen, redact, 4 * limit)
    for group in gone[: _places_for_vanished(limit)]:
        by_template.setdefault((_template(group, redact), group.level), group)
    patterns = []
    for (template, _), group in by_template.items():
        varied = scatter.course if scatter and group is scatter.whole else None
        course = varied or course_of(group)
        example = example_of(group.example, group.level, redact)
        pattern = LogPattern(
            template=template,
            count=group.count,
            level=group.level,
            example=example,
            detail=detail_of(group.example, example, redact),
            first=group.first,
            last=group.last,
            trend="vanished" if has_vanished(group) else course.trend,
            is_varied=varied is not None,
            pause=course.pause,
            by_instance=dict(group.instances),
        )
        patterns.append(pattern)
    return patterns


def most_important(patterns: list[LogPattern], limit: int) -> list[LogPattern]:
    patterns = sorted(patterns, key=_importance)
    vanished = [each for each in patterns if each.trend == "vanished"][
        : _places_for_vanished(limit)
    ]
    others = [each for each in patterns if each not in vanished]
    return sorted(others[: limit - len(vanished)] + vanished, key=_importance)


def _places_for_vanished(limit: int) -> int:
    return max(1, limit // _PLACES_PER_VANISHED)


def _by_template(
    groups: list[PatternGroup], redact: Redact, limit: int
) -> dict[tuple[str, str], PatternGroup]:
    """Groups that differ only in a secret have the same template once it is redacted."""
    by_template: dict[tuple[str, str], PatternGroup] = {}
    for group in groups:
        if len(by_template) >= limit:
            break
        key = _template(group, redact), group.level
        if twin := by_template.get(key):
            twin.take_in(group)
        else:
            by_template[key] = group
    return by_template


def _template(group: PatternGroup, redact: Redact) -> str:
    return cut_middle(encodable(group.template(redact)), _TEXT_CHARACTERS)


def _importance(pattern: LogPattern) -> tuple[int, int, int, str]:
    severity = min(SEVERITY[pattern.level], SEVERITY["error"])
    return -severity, _TREND_ORDER[pattern.trend], -pattern.count, pattern.template
