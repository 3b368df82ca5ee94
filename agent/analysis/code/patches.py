"""Commits and what they change, read from git's unified diffs."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from agent.analysis.code.functions import defined_by, functions_by_line, is_code

_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)")
_NAMED = re.compile(r'(?:--- |\+\+\+ |rename from |rename to )"?(.*?)"?\t?')
_STYLE = re.compile(r"[\s,;]+")
_INDENTED = (".py", ".yaml", ".yml")


@dataclass(frozen=True)
class Commit:
    sha: str
    author: str
    at: float
    subject: str
    is_merge: bool = False
    # The earlier version had it, and the later has not.
    is_taken_out: bool = False

    @property
    def short(self) -> str:
        return self.sha[:7]


@dataclass(frozen=True)
class PatchLine:
    # "+", "-" or " ".
    mark: str
    text: str
    # In the later version. For a removed line, that of the line that now follows its place.
    number: int
    function: str = ""

    @cached_property
    def gist(self) -> str:
        """What a formatter leaves as it is."""
        return _STYLE.sub("", self.text).replace("'", '"')


@dataclass
class FilePatch:
    path: str
    old_path: str
    hunks: list[list[PatchLine]] = field(default_factory=list)

    @cached_property
    def changes(self) -> list[PatchLine]:
        """Without comments, and what was only formatted anew."""
        changes: list[PatchLine] = []
        for hunk in self.hunks:
            for is_context, lines in groupby(hunk, key=lambda line: line.mark == " "):
                if not is_context:
                    changes += self._real([line for line in lines if is_code(line.text)])
        return changes

    def _real(self, block: list[PatchLine]) -> list[PatchLine]:
        old, new = ([line for line in block if line.mark == mark] for mark in "-+")
        if old and new and _joined(old) == _joined(new):
            depths = {len(each[0].text) - len(each[0].text.lstrip()) for each in (old, new)}
            return block if len(depths) > 1 and self.path.endswith(_INDENTED) else []
        kept = {line.gist for line in old} & {line.gist for line in new}
        return [line for line in block if line.gist not in kept] or block


def read_patch(text: str) -> list[FilePatch]:
    files = []
    for part in re.split(r"(?m)^diff --git ", text)[1:]:
        header, *hunks = re.split(r"(?m)^(?=@@ )", part)
        first, *more = header.split("\n")
        # A binary file or a change of mode has only this line, where both names are the same.
        path = first[len(first) // 2 + 1 :].strip('"')[2:]
        named = [
            found[1] if line.startswith("rename") else found[1][2:]
            for line in more
            if (found := _NAMED.fullmatch(line)) and found[1] != "/dev/null"
        ] or [path]
        files.append(FilePatch(named[-1], named[0], list(filter(None, map(_read_hunk, hunks)))))
    return files


def _read_hunk(text: str) -> list[PatchLine]:
    header, *rows = text.split("\n")
    if not (found := _HUNK.match(header)):
        return []
    rows = [row.removesuffix("\r") for row in rows if row.startswith(("+", "-", " "))]
    # Git names the last definition above the hunk, though without its indentation.
    number, above, lines = int(found[1]), defined_by(found[2]), []
    for row, within in zip(rows, functions_by_line([row[1:] for row in rows]), strict=True):
        if within or (is_code(row[1:]) and row[1] not in " \t)"):
            above = ""
        lines.append(PatchLine(row[0], row[1:], number, within[-1] if within else above))
        number += row[0] != "-"
    return lines


def _joined(lines: list[PatchLine]) -> str:
    return "".join(line.gist for line in lines).replace("(", "").replace(")", "")
