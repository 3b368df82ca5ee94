"""Commits in words."""

from collections.abc import Sequence

from agent.analysis.code.patches import Commit
from agent.analysis.code.ranking import CommitSign, Ranked
from agent.sources.git.releases import Release
from agent.sources.git.repository import MOST_COMMITS, Repository
from agent.sources.git.secrets import cleared_hunk
from memory.phrases import Phrase, Url, say, shorten

_LONGEST_SUBJECT = 60
_LINES_BEFORE, _LINES_AFTER = 3, 3


def listed(commits: Sequence[Commit]) -> list[Commit]:
    """What a merge brings is listed itself."""
    return [each for each in commits if not each.is_merge]


def describe_release(release: Release, commits: Sequence[Commit]) -> Phrase:
    out = sum(each.is_taken_out for each in listed(commits))
    added = len(listed(commits)) - out
    if len(commits) > MOST_COMMITS:
        what = say("code.count.many", count=MOST_COMMITS)
    elif out:
        what = say("code.count.both" if added else "code.count.rollback", count=out, added=added)
    else:
        what = say("code.count" if added else "code.count.none", count=added)
    key = "code.release.assumed" if release.is_assumed else "code.release"
    return say(key, old=release.old_version, new=release.new_version, what=what)


def describe_commit(commit: Commit, repository: Repository, *, briefly: bool = False) -> Phrase:
    subject = shorten(commit.subject, _LONGEST_SUBJECT) if briefly else commit.subject
    said = say("code.commit", id=commit.short, subject=subject, author=commit.author)
    if commit.is_taken_out:
        said = say("code.commit.taken_out", commit=said)
    if link := repository.link(commit):
        return say("code.commit.linked", commit=said, link=Url(url=link, label="code.open"))
    return said


def describe_verdict(
    ranked: Sequence[Ranked],
    commits: Sequence[Commit],
    repository: Repository,
    has_errors: bool,
    is_whole: bool = True,
) -> Phrase | None:
    """One line, for the short report."""
    plain = listed(commits)
    if ranked and ranked[0].fits:
        best, *rest = ranked
        commit = describe_commit(best.commit, repository, briefly=True)
        rivals = [each.commit.short for each in rest if each.is_as_likely_as(best)]
        if rivals:
            return say("code.verdict.close", commit=commit, other=rivals[0])
        if best.signs[0].kind == "file":
            return say("code.verdict.file", commit=commit)
        return say("code.verdict", commit=commit)
    if has_errors and not is_whole:
        return say("code.verdict.unread")
    if len(plain) == 1:
        return say("code.verdict.only", commit=describe_commit(plain[0], repository, briefly=True))
    if not plain:
        return None
    if len(commits) > MOST_COMMITS:
        return say("code.verdict.many", count=MOST_COMMITS)
    key = "code.verdict.none" if has_errors else "code.verdict.no_errors"
    return say(key, count=len(plain))


def describe_sign(sign: CommitSign) -> Phrase:
    place = f"{sign.edit.path}:{sign.number}" if sign.number else sign.edit.path
    kind = "near" if sign.kind == "function" and not sign.name else sign.kind
    return say(f"code.sign.{kind}", place=place, name=sign.name)


async def lines_that_matter(sign: CommitSign, repository: Repository) -> list[Phrase]:
    edit = sign.edit
    versions = [edit.commit.sha, *await repository.parents(edit.commit.sha)]
    if await repository.secret_files(versions, {edit.patch.path, edit.patch.old_path}):
        return [say("code.withheld", path=edit.patch.path)]
    hunk = next(hunk for hunk in edit.patch.hunks if any(line is edit.line for line in hunk))
    place = next(n for n, line in enumerate(hunk) if line is edit.line)
    # A long hunk is redacted only around the place.
    first = max(0, place - 40)
    rows = cleared_hunk(hunk[first : place + 40], repository.redactor)
    rows = rows[max(0, place - first - _LINES_BEFORE) : place - first + _LINES_AFTER + 1]
    rows = [row for row in rows if row[1:].strip()]
    indent = min(len(row[1:]) - len(row[1:].lstrip()) for row in rows)
    return [say("code.line", line=f"{row[0]} {row[1 + indent :]}") for row in rows]
