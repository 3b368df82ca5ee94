"""Reads what the ranking of a release's commits needs."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from agent.analysis.code.authorship import Authorship
from agent.analysis.code.files import FileIndex, is_within
from agent.analysis.code.frames import Frame, LoggedFailure
from agent.analysis.code.patches import Commit
from agent.analysis.code.ranking import Ranked, rank_commits
from agent.analysis.code.sites import Site, locate
from agent.sources.git.releases import Release
from agent.sources.git.repository import MOST_COMMITS, Repository

_MOST_FILES, _MOST_BLAMED, _MOST_NAMESAKES = 16, 6, 3
_MOST_CHANGED_LINES, _MOST_CHANGED_FILES = 20_000, 1000


@dataclass(frozen=True)
class Blamed:
    commits: list[Commit]
    ranked: list[Ranked]
    # False if some of the changes were too many to read.
    is_whole: bool


async def blame_release(
    repository: Repository,
    release: Release,
    failures: Sequence[LoggedFailure],
    *,
    may_widen: bool = True,
) -> Blamed:
    """A file outside the service's paths counts if a frame is in it, as a shared library's is."""
    old, new = release.old, release.new
    changed = await repository.changed_files(old, new)
    files = [*await repository.files(new, repository.paths), *(changed if may_widen else ())]
    sites = await _sites(repository, new, files, failures)
    traced = [path for path in dict.fromkeys(s.path for s in sites.values()) if path in changed]
    outside = [path for path in traced if not is_within(path, repository.paths)]
    commits = await repository.between(old, new, outside)
    if not (commits and failures):
        return Blamed(commits, [], True)
    paths = [*repository.paths, *outside]
    sizes = await repository.sizes(old, new, paths)
    fitting = await asyncio.to_thread(_fitting, sizes, traced)
    read, is_whole = commits, len(fitting) == len(sizes)
    if not is_whole:
        if not (paths := [name for names in fitting for name in names]):
            return Blamed(commits, [], False)
        read = await replace(repository, paths=paths).between(old, new)
        commits = list(dict.fromkeys([*commits, *read]))
    plain = [each for each in read if not each.is_merge]
    (patches, has_all), (net, has_net) = await asyncio.gather(
        repository.patches(plain, paths), repository.diff(old, new, paths)
    )
    has_room = has_all and has_net and len(read) <= MOST_COMMITS
    if traced and not has_room:
        # There is room at least for the files of the trace.
        net += (await repository.diff(old, new, traced))[0]
        closer = await replace(repository, paths=traced).between(old, new)
        commits += [each for each in closer if each not in commits]
        more, _ = await repository.patches([c for c in closer if not c.is_merge], traced)
        for sha, own in more.items():
            patches[sha] = [*own, *(p for p in patches.get(sha, ()) if p.path not in traced)]
    blames = {path: await repository.blame(old, new, path) for path in traced[:_MOST_BLAMED]}
    sites = {frame: replace(s, blame=blames.get(s.path, {})) for frame, s in sites.items()}
    ranked = await asyncio.to_thread(
        lambda: rank_commits(Authorship(commits, patches, net), failures, sites)
    )
    return Blamed(commits, ranked, is_whole and has_room)


def _fitting(sizes: dict[tuple[str, ...], int], traced: list[str]) -> list[tuple[str, ...]]:
    """The files of the trace, and then the smallest changes: the largest are mostly generated."""
    ordered = sorted(sizes, key=lambda names: (names[-1] not in traced, sizes[names]))
    totals = accumulate(sizes[names] for names in ordered[:_MOST_CHANGED_FILES])
    return ordered[: sum(total <= _MOST_CHANGED_LINES for total in totals)]


async def _sites(
    repository: Repository, sha: str, files: list[str], failures: Sequence[LoggedFailure]
) -> dict[Frame, Site]:
    index = await asyncio.to_thread(FileIndex, dict.fromkeys(files), repository.paths)
    sources: dict[str, str | None] = {}
    sites = {}
    # Each error's innermost frames first, in case there is no room for all.
    by_depth = sorted(
        (pair for each in failures for pair in enumerate(filter(index.candidates, each.frames))),
        key=lambda pair: pair[0],
    )
    for frame in dict.fromkeys(frame for _, frame in by_depth):
        found = []
        for path in index.candidates(frame)[:_MOST_NAMESAKES]:
            if path not in sources and len(sources) < _MOST_FILES:
                sources[path] = await repository.text(sha, path)
            if source := sources.get(path):
                found.append(await asyncio.to_thread(locate, frame, path, source))
        if site := max(filter(None, found), key=lambda s: bool(s.statement), default=None):
            sites[frame] = site
    return sites
