"""Which commit made each of the changes that a release really brought."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agent.analysis.code.patches import Commit, FilePatch, PatchLine

_LEAST_TO_TELL = 12
_MOST_COMPARED = 200
_OPPOSITE = {"+": "-", "-": "+"}


@dataclass(frozen=True)
class ChangedLine:
    """One line that one commit changed."""

    commit: Commit
    # As it is called in the later version.
    path: str
    patch: FilePatch
    line: PatchLine

    @property
    def mark(self) -> str:
        """To take a commit out does the opposite of it."""
        return _OPPOSITE[self.line.mark] if self.commit.is_taken_out else self.line.mark


class Authorship:
    """What was reverted within the release, or was there before a squash, is no change."""

    def __init__(
        self,
        commits: Sequence[Commit],
        patches: Mapping[str, list[FilePatch]],
        net: list[FilePatch],
    ) -> None:
        """`commits` are newest first, and `net` is the difference between the two versions."""
        self.net = {each.path: each for each in net}
        self._merges = {each.sha: each for each in commits if each.is_merge}
        renamed = {each.old_path: each.path for each in net} | {path: path for path in self.net}
        self._edits: defaultdict[str, list[ChangedLine]] = defaultdict(list)
        self._by_gist: defaultdict[tuple[str, str, str], list[ChangedLine]] = defaultdict(list)
        undone = _undone(commits, patches)
        for commit in (each for each in commits if each not in undone):
            for patch in patches.get(commit.sha, ()):
                if path := renamed.get(patch.path, ""):
                    # A file that has also changed much is no rename in the net difference.
                    renamed[patch.old_path] = path
                for line in patch.changes if path else ():
                    self._edits[path].append(edit := ChangedLine(commit, path, patch, line))
                    self._by_gist[path, edit.mark, line.gist].append(edit)

    def changes(self, path: str) -> list[PatchLine]:
        return self.net[path].changes if path in self.net else []

    def edits(self, path: str) -> list[ChangedLine]:
        """Also those that a later commit has changed again."""
        return self._edits.get(path, [])

    def of(self, path: str, line: PatchLine, blamed: str | None = None) -> ChangedLine | None:
        """Blame knows nothing of removed lines, and names whoever formatted a line last. So it
        only chooses among the commits that made this very change."""
        made = self._by_gist.get((path, line.mark, line.gist)) or self._rewrapped(path, line)
        if not made and blamed in self._merges:
            return ChangedLine(self._merges[blamed], path, self.net[path], line)
        return max(
            made,
            key=lambda edit: (edit.commit.sha == blamed, edit.line.function == line.function),
            default=None,
        )

    def _rewrapped(self, path: str, line: PatchLine) -> list[ChangedLine]:
        return [
            edit
            for edit in self.edits(path)[:_MOST_COMPARED]
            if edit.mark == line.mark and min(len(line.gist), len(edit.line.gist)) >= _LEAST_TO_TELL
            if line.gist in edit.line.gist or edit.line.gist in line.gist
        ]


def _undone(commits: Sequence[Commit], patches: Mapping[str, list[FilePatch]]) -> set[Commit]:
    """Each that a later one reverts, and that one."""
    waiting: dict[frozenset[tuple[str, str, str]], Commit] = {}
    undone = set()
    for commit in (each for each in commits if not each.is_taken_out):
        own = patches.get(commit.sha, ())
        made = frozenset((p.path, x.mark, x.gist) for p in own for x in p.changes)
        if made and made in waiting:
            undone |= {commit, waiting.pop(made)}
        else:
            waiting[frozenset((path, _OPPOSITE[mark], gist) for path, mark, gist in made)] = commit
    return undone
