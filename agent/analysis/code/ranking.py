"""Ranks a release's commits by how well their changes fit its new errors."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from agent.analysis.code.authorship import Authorship, ChangedLine
from agent.analysis.code.files import is_manifest, is_test_or_doc, library_of
from agent.analysis.code.frames import Frame, LoggedFailure
from agent.analysis.code.functions import assigned_by, names_in
from agent.analysis.code.patches import Commit, PatchLine
from agent.analysis.code.sites import Site
from agent.analysis.code.words import names_of, telling_names, writes

CommitSignKind = Literal["line", "message", "function", "used", "name", "library", "file"]

_WEIGHTS: dict[CommitSignKind, float] = {
    "line": 10,
    "message": 8,
    "function": 6,
    "used": 5,
    "name": 5,
    "library": 5,
    "file": 3,
}
# Each frame further out counts this much less, down to a floor.
_OUTWARDS, _OUTERMOST = 0.65, 0.3
# A change further up in a function counts less, and one below the frame's line has not yet run.
_FAR_LINES, _FAR, _BELOW = 10, 0.75, 0.45
# It decides whether the failing statement runs, or sets what that reads.
_DECIDES = 1.4
_USED_EARLIER, _CHANGED_AGAIN = 0.65, 0.5
_FURTHER_SIGNS = 0.35
# A commit that changes much fits anything by chance.
_USUAL_LINES, _BY_SIZE = 200, 0.08
_LEAST_TO_NAME, _AS_LIKELY = 2.9, 0.85


@dataclass(frozen=True)
class CommitSign:
    kind: CommitSignKind
    weight: float
    edit: ChangedLine
    # The function, name or library that it is about.
    name: str = ""
    # In the later version.
    number: int = 0


@dataclass(frozen=True)
class Ranked:
    commit: Commit
    score: float
    # Strongest first, one of each kind.
    signs: list[CommitSign]

    @property
    def fits(self) -> bool:
        return self.score >= _LEAST_TO_NAME

    def is_as_likely_as(self, other: "Ranked") -> bool:
        return self.score >= other.score * _AS_LIKELY


def rank_commits(
    authorship: Authorship, failures: Sequence[LoggedFailure], sites: Mapping[Frame, Site]
) -> list[Ranked]:
    """Likeliest first, and only those with some sign."""
    best: defaultdict[Commit, dict[CommitSignKind, CommitSign]] = defaultdict(dict)
    commonest = max((failure.count for failure in failures), default=1)
    for failure in failures:
        share = (failure.count / commonest) ** 0.25
        for sign in _signs(authorship, failure, sites):
            sign, own = replace(sign, weight=sign.weight * share), best[sign.edit.commit]
            if sign.kind not in own or sign.weight > own[sign.kind].weight:
                own[sign.kind] = sign
    sizes: defaultdict[Commit, int] = defaultdict(int)
    for path in filter(_is_source, authorship.net):
        for edit in authorship.edits(path):
            sizes[edit.commit] += 1
    ranked = []
    for commit, by_kind in best.items():
        first, *rest = signs = sorted(by_kind.values(), key=lambda sign: -sign.weight)
        score = first.weight + _FURTHER_SIGNS * sum(s.weight for s in rest if s.kind != "file")
        ranked.append(
            Ranked(commit, score / max(1, sizes[commit] / _USUAL_LINES) ** _BY_SIZE, signs)
        )
    return sorted(ranked, key=lambda each: (-each.score, -each.commit.at))


def _is_source(path: str) -> bool:
    return not (is_test_or_doc(path) or is_manifest(path))


def _signs(
    authorship: Authorship, failure: LoggedFailure, sites: Mapping[Frame, Site]
) -> Iterator[CommitSign]:
    own = [sites[frame] for frame in failure.frames if frame in sites]
    for depth, site in enumerate(own):
        nearness = max(_OUTWARDS**depth, _OUTERMOST)
        for sign in (*_at_site(authorship, site), *_used_by(authorship, site, own)):
            yield replace(sign, weight=sign.weight * nearness)
    yield from _in_words(authorship, failure)
    for frame in failure.frames:
        if frame in sites:
            break
        yield from _in_library(authorship, library_of(frame))


def _at_site(authorship: Authorship, site: Site) -> Iterator[CommitSign]:
    in_file, in_function = [], False
    for line in authorship.changes(site.path):
        blamed = site.blame.get(line.number) if line.mark == "+" else None
        if (edit := authorship.of(site.path, line, blamed)) is None:
            continue
        in_file.append(CommitSign("file", _WEIGHTS["file"], edit, number=line.number))
        if line.mark == "+" and line.number in site.statement:
            yield CommitSign("line", _WEIGHTS["line"], edit, site.function, line.number)
        elif _is_in_function(line, site):
            weight = _WEIGHTS["function"] * _closeness(line, site)
            yield CommitSign("function", weight, edit, site.function, line.number)
        in_function |= _is_in_function(line, site)
    yield from _shared_out(in_file)
    for edit in authorship.edits(site.path) if in_function and site.function else ():
        if edit.line.function == site.function:
            yield CommitSign(
                "function", _WEIGHTS["function"] * _BELOW * _CHANGED_AGAIN, edit, site.function
            )


def _is_in_function(line: PatchLine, site: Site) -> bool:
    if line.mark == "+":
        return line.number in site.body
    # What was removed at its edge may have been a neighbour's.
    sides = len({line.number - 1, line.number} & site.body)
    return sides > 0 and (line.function == site.function or (sides == 2 and not line.function))


def _closeness(line: PatchLine, site: Site) -> float:
    if not site.statement:
        return _FAR
    if line.number >= site.statement.stop:
        return _BELOW
    if line.number in site.guards or assigned_by(line.text)[0] in site.statement_names:
        return _DECIDES
    far = min(1, max(0, site.statement.start - line.number) / _FAR_LINES)
    # A line that has to do with the failing one is as good as next to it.
    return 1 if names_in(line.text) & site.statement_names else 0.9 - (0.9 - _FAR) * far


def _used_by(authorship: Authorship, site: Site, stack: list[Site]) -> Iterator[CommitSign]:
    """A function that has returned, or a constant, is in no frame, and may have given the value."""
    by_name: defaultdict[str, list[CommitSign]] = defaultdict(list)
    used = site.body_names - {each.function for each in stack}
    for path in filter(_is_source, authorship.net):
        for line in authorship.changes(path):
            assigned, is_field = assigned_by(line.text)
            # Elsewhere, a plain word that is set is as likely some other thing's.
            is_same = path == site.path or not (assigned.islower() and assigned.isalpha())
            is_shared = is_same and (is_field or not line.function)
            names = used & {line.function, assigned if is_shared else ""}
            if not (names and (edit := authorship.of(path, line))):
                continue
            for name in sorted(names):
                weight = _WEIGHTS["used"] * (1 if name in site.statement_names else _USED_EARLIER)
                by_name[name].append(CommitSign("used", weight, edit, name, line.number))
    for signs in by_name.values():
        yield from _shared_out(signs)


def _in_words(authorship: Authorship, failure: LoggedFailure) -> Iterator[CommitSign]:
    said, names = "\n".join(failure.messages), telling_names(failure.messages)
    by_name: defaultdict[str, list[CommitSign]] = defaultdict(list)
    for path in filter(_is_source, authorship.net):
        changes = authorship.changes(path)
        mentions = [(line, names & names_of(line.text)) for line in changes]
        for line, mentioned in mentions:
            is_message = line.mark == "+" and writes(line.text, said)
            if (is_message or mentioned) and (edit := authorship.of(path, line)):
                if is_message:
                    yield CommitSign("message", _WEIGHTS["message"], edit, number=line.number)
                for name in mentioned:
                    by_name[name].append(
                        CommitSign("name", _WEIGHTS["name"], edit, name, line.number)
                    )
    for name in sorted(by_name):
        yield from _shared_out(by_name[name])


def _in_library(authorship: Authorship, library: str) -> Iterator[CommitSign]:
    """The error was raised in it, and a commit has changed its version."""
    if len(library) < 2:
        return
    named = re.compile(rf"(?i)(?<![\w-]){re.escape(library).replace('_', '[-_]')}(?![\w-])")
    for path in filter(is_manifest, authorship.net):
        for hunk in authorship.net[path].hunks:
            for place, line in enumerate(hunk):
                # In XML and lock files, the version is a line or two below the name.
                first = max(0, place - 3) if "version" in line.text.lower() else place
                is_named = any(named.search(each.text) for each in hunk[first : place + 1])
                if line.mark == "+" and is_named and (edit := authorship.of(path, line)):
                    yield CommitSign("library", _WEIGHTS["library"], edit, library, line.number)


def _shared_out(signs: list[CommitSign]) -> list[CommitSign]:
    """What holds for several commits says less of each."""
    commits = len({sign.edit.commit for sign in signs})
    return [replace(sign, weight=sign.weight / commits**0.5) for sign in signs]
