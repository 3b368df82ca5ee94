"""All that a piece of evidence holds, as lines for a model, and the tool that reads on in it."""

from typing import Annotated

from pydantic import Field

from agent.analysis.digests import LogPattern
from agent.evidence import Evidence, Finding, SimilarCase, load_evidence
from agent.tools.context import ToolContext
from agent.tools.describing import describe_pattern, describe_shift
from agent.tools.registry import read_tool, traits_of
from agent.tools.traits import ToolTraits
from memory.phrases import Moment, Parameter, Phrase, Refusal, Wording, say, verbatim
from memory.wording import message

_AGED = message("time.aged", en="{at} ({age} ago)", zh="{at}（{age}前）")
_REST = message(
    "evidence.rest", en="{id}, {call}, from line {line}", zh="{id}（{call}）第 {line} 行起"
)
_NO_REST = message(
    "evidence.no_rest",
    en="There is no line {line} of {id} to read.",
    zh="{id} 没有第 {line} 行可读。",
)
_MARKS = {
    "stated": "",
    "excerpt": " (excerpt picked from the text, may be wrong)",
    "model": " (a model's summary of the text, may be wrong)",
}


@read_tool(
    title={"en": "Earlier evidence", "zh": "已有证据"},
    traits=ToolTraits(reads="evidence", priority=9, judges=False),
)
async def read_evidence(
    context: ToolContext,
    id: Annotated[str, Field(pattern=r"^E\d{1,6}$")],
    from_line: Annotated[int, Field(ge=1)] = 1,
) -> Finding:
    """The whole of evidence that was cut or only named, such as E7."""
    for item in await load_evidence(context.store.database, context.run_id):
        if item.id != id or not item.ok:
            continue
        if rest := lines_of(item, context.wording, context.clock.now())[from_line - 1 :]:
            facts = [
                _REST(id=id, call=item.call.written, line=from_line),
                verbatim("\n".join(rest)),
            ]
            # By these, "forget" finds the copy.
            return Finding(facts=facts, similar=item.finding.similar, source=item.source)
    raise Refusal(_NO_REST(id=id, line=from_line))


def lines_of(item: Evidence, wording: Wording, now: float) -> list[str]:
    """Most telling first, with real log lines in place of their patterns."""
    finding, seen = item.finding, item.finding.observation
    logs = finding.excerpt or (seen and seen.logs)
    patterns = logs.patterns if logs and item.ok else []
    described = [describe_pattern(pattern) for pattern in patterns]
    shifts = map(describe_shift, seen.metrics.shifts) if seen and seen.metrics and item.ok else []
    further = [fact for fact in (*described, *shifts) if fact not in finding.facts]
    lines = []
    for fact in (*finding.facts, *finding.gaps, *further):
        if fact in described:
            text = _with_example(patterns[described.index(fact)], now)
        else:
            text = worded(fact, wording, now)
        lines += text.splitlines()
    cases = [] if copied_from(item) else finding.similar
    return lines + [line for case in cases for line in case_lines(case, now)]


def stands_out(item: Evidence) -> bool:
    """Also what code does not take for harm: more traffic, or new lines below error level."""
    finding, seen = item.finding, item.finding.observation
    patterns = seen.logs.patterns if seen and seen.logs else []
    has_moved = any(pattern.trend in ("new", "surging") for pattern in patterns) or bool(
        seen and seen.metrics and seen.metrics.shifts
    )
    return finding.abnormal or finding.stale or not item.ok or has_moved


def case_lines(case: SimilarCase, now: float) -> list[str]:
    warnings = [caution for caution in case.cautions if not caution.is_history]
    warnings.sort(key=lambda each: each.kind == "dead_end")
    cause = "cause" if case.confirmed else "unconfirmed guess"
    fix = "verified fix" if case.fix_verified else "fix"
    facts = [
        ("title", case.title),
        (cause + _MARKS[case.cause_from], case.root_cause),
        (fix + _MARKS[case.fix_from], case.resolution),
        *(("helped", call.written) for call in case.helped[:2]),
        *((caution.kind.replace("_", " "), caution.text) for caution in warnings[:3]),
    ]
    when = f", {age(now - case.created)} ago" if case.created else ""
    return [f"id: {case.id}{when}", *(f"{name}: {text}" for name, text in facts if text)]


def is_of_the_system(item: Evidence) -> bool:
    """As against a past case, a runbook, or a list of what could be read."""
    return traits_of(item.call.tool).reads == "system"


def copied_from(item: Evidence) -> str | None:
    """The id of the evidence that it reads on in, if it does."""
    return item.call.args.get("id") if item.call.tool == read_evidence.name else None


def worded(phrase: Phrase, wording: Wording, now: float) -> str:
    return wording(_aged(phrase, now), "en")


def age(seconds: float) -> str:
    units = (("d", 86_400, 2), ("h", 3600, 3), ("min", 60, 2))
    for unit, size, least in units:
        if seconds >= least * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(0, seconds):.0f} s"


def _with_example(pattern: LogPattern, now: float) -> str:
    about: list[str] = [f"{pattern.count}x {pattern.level}", *filter(None, [pattern.trend])]
    if pattern.first and pattern.last and pattern.trend != "steady":
        about.append(f"from {age(now - pattern.first)} to {age(now - pattern.last)} ago")
    return f"{', '.join(about)}: {pattern.example}\n{pattern.detail}".rstrip()


def _aged(phrase: Phrase, now: float) -> Phrase:
    def with_age(value: Parameter) -> Parameter:
        if isinstance(value, Moment) and value.at <= now:
            return _AGED(at=value, age=age(now - value.at))
        if isinstance(value, list) and (phrases := [v for v in value if isinstance(v, Phrase)]):
            return [_aged(each, now) for each in phrases]
        return _aged(value, now) if isinstance(value, Phrase) else value

    return say(phrase.key, **{name: with_age(value) for name, value in phrase.params.items()})
