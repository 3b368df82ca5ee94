"""Cases and hits, as the command line shows them."""

from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, Any

from bot.cli.common import plain
from memory.cases.episodes import Episode
from memory.cases.record import Case
from memory.phrases import shorten
from memory.search.excerpts import is_written_up, opening

if TYPE_CHECKING:
    from memory.search.recall import Hit

Facts = list[tuple[str, str | None]]

_IN_SUMMARY = {
    "id",
    "title",
    "kind",
    "created",
    "service",
    "environment",
    "error_type",
    "standing",
    "fix_verified",
    "confirmed_by",
    "cautions",
}
_SUMMARY_CHARACTERS = 300
_MARKS = {"stated": "", "person": "", "excerpt": " (excerpt)", "model": " (written by a model)"}
_CAUTIONS = {
    "dead_end": "Dead end",
    "denied": "Denied",
    "failed_fix": "Did not help",
    "wrong_guess": "Wrong guess",
    "replaced_cause": "Earlier cause",
    "replaced_fix": "Earlier fix",
}


def case_summary(case: Case) -> dict[str, Any]:
    """For JSON. `show` has the long texts whole."""
    return case.model_dump(include=_IN_SUMMARY) | {
        "root_cause": _brief(case.root_cause),
        "resolution": _brief(case.resolution),
        "outcome": case.outcome,
        "visibility": case.origin.visibility,
        "link": case.origin.link,
    }


def case_line(case: Case, zone: tzinfo) -> str:
    day = (_when(case.created, zone) or "undated")[:10]
    marks = [case.service, "fact" if case.kind == "fact" else None]
    marks.append("private" if case.origin.visibility == "private" else None)
    about = f"  ({', '.join(filter(None, marks))})" if any(marks) else ""
    return plain(f"{day:10}  {case.standing:9}  {case.label}  {_brief(case.title)}{about}")


def hit_lines(hit: "Hit", zone: tzinfo) -> str:
    case = hit.case
    reasons = (f"{why.by} ({', '.join(why.shared)})" if why.shared else why.by for why in hit.why)
    facts = [
        ("Matched by", "; ".join(reasons)),
        ("Does not mention", None if hit.relevant else ", ".join(hit.missing)),
        ("What happened", opening(case.body) if hit.related and is_written_up(case) else None),
        *_facts(case, zone),
        ("Passage", hit.passage),
        ("Read more", case.read_more),
    ]
    details = _lines((label, value and _brief(value)) for label, value in facts)
    return plain("\n      ".join([_headline(hit), *details]))


def result_line(query: str, hits: Sequence["Hit"]) -> str:
    """The query and its hits, split by tabs."""
    return plain("\t".join([_brief(query), *map(_headline, hits)]))


def _headline(hit: "Hit") -> str:
    verdict = "relevant" if hit.relevant else "related" if hit.related else "weak"
    return f"{hit.score:.2f}  {verdict:8}  {hit.case.label}  {_brief(hit.case.title)}"


def case_page(case: Case, episodes: Sequence[Episode], zone: tzinfo) -> str:
    strongest = sorted(case.fingerprint, key=case.fingerprint.__getitem__, reverse=True)
    facts = [
        *_facts(case, zone),
        ("Error type", case.error_type),
        ("Outcome", case.outcome if case.kind == "incident" else None),
        ("Closed", _when(case.closed_at, zone)),
        ("Private to", case.origin.channel if case.origin.visibility == "private" else None),
        ("Impact", case.impact),
        ("Link", case.origin.link),
        ("File", case.path),
        ("Full id", case.id if case.short_id else None),
        ("Signatures", "; ".join(case.signatures)),
        ("Fingerprint", "; ".join(strongest)),
    ]
    heading = "\n".join([f"{case.label}  {case.title}", *_lines(facts)])
    steps = "\n".join(
        f"- {step.goal} ({step.tool}: {step.outcome})\n  {_brief(step.observation)}".rstrip()
        for step in episodes
    )
    return plain("\n\n".join(filter(None, [heading, case.body, steps])))


def _facts(case: Case, zone: tzinfo) -> Facts:
    cause = "Refuted cause" if case.standing == "refuted" else "Root cause"
    fix = "Verified fix" if case.fix_verified else "Fix"
    return [
        ("When", _when(case.created, zone)),
        ("Service", case.service),
        ("Environment", case.environment),
        (cause + _MARKS[case.cause_from], case.root_cause),
        (fix + _MARKS[case.fix_from], case.resolution),
        ("Standing", _standing(case)),
        *((_CAUTIONS[caution.kind], caution.text) for caution in case.cautions),
    ]


def _standing(case: Case) -> str:
    if case.kind == "fact":
        return f"a fact, from {case.confirmed_by}" if case.confirmed_by else "a fact"
    if case.standing == "confirmed" and case.confirmed_by:
        return f"confirmed by {case.confirmed_by}"
    return f"{case.standing} (imported)" if case.origin.channel == "import" else case.standing


def _lines(facts: Iterable[tuple[str, str | None]]) -> list[str]:
    return [f"{label}: {value}" for label, value in facts if value]


def _when(at: float | None, zone: tzinfo) -> str | None:
    return None if at is None else datetime.fromtimestamp(at, zone).strftime("%Y-%m-%d %H:%M %Z")


def _brief(text: str) -> str:
    return shorten(" ".join(text[: 10 * _SUMMARY_CHARACTERS].split()), _SUMMARY_CHARACTERS)
