"""Which files a log's path stands for: its matches, and what they were rotated to."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from agent.analysis.ahead import is_another_zone
from agent.sources.files.log_blocks import check_is_log
from agent.sources.protocols import SourceError, UnknownInstance
from memory.files.text import READ_ERRORS, is_gzipped, why_unreadable

_DATE = r"[._-]20\d\d-?[01]\d-?[0-3]\d(?:[._T-]?\d+)*"
# As in access.log.1, access.log.2.gz and access.log-20260301.
_ROTATED = re.compile(rf"(.+?)(?:\.\d{{1,3}}|{_DATE})(?:\.gz)?")
# As in app-2026-03-01.0.log.gz. Without a date, app-2.log is more likely another instance.
_DATED_INSIDE = re.compile(rf"(.+?){_DATE}(\.[A-Za-z]+?)(?:\.gz)?")


def log_paths(pattern: str, since: float) -> list[Path]:
    """The files that may hold lines written since then, newest first. Raises SourceError."""
    matches = matching(pattern)
    if not matches:
        raise SourceError(f"no log file matches {pattern}, or its folder is not readable")
    named = {path.resolve() for path in matches}
    written = {}
    for path in with_rotations(matches):
        with reading(path):
            written[path] = path.stat().st_mtime
    paths: list[Path] = []
    for path in sorted(written, key=lambda path: (-written[path], path)):
        with reading(path):
            # An archive closed before the window has nothing in it, and is slow to unpack.
            if paths and written[path] < since and (path not in named or is_gzipped(path)):
                continue
            check_is_log(path)
        paths.append(path)
    return paths


def instances_of(paths: list[Path], wanted: str | None = None) -> dict[Path, str]:
    """Each file's instance is its path below their common folder, as it was before rotation."""
    folder = os.path.commonpath([path.parent for path in paths])
    named = {path: str((_rotated_from(path) or path).relative_to(folder)) for path in paths}
    if wanted is None:
        return named
    if chosen := {
        path: name
        for path, name in named.items()
        if wanted in (name, Path(name).stem, str(Path(name).parent))
    }:
        return chosen
    known = ", ".join(sorted(set(named.values()))[:8])
    raise UnknownInstance(f"{wanted!r} is not one of the service's log files ({known})")


def out_of_reach(pattern: str, newest: float | None, paths: Iterable[Path]) -> SourceError:
    """For a reading that met its cap before it got back to the window."""
    with reading(Path(pattern)):
        written = max(path.stat().st_mtime for path in paths)
    if newest and is_another_zone(newest, written):
        return SourceError(f"{pattern}: its times run ahead of the clock; check timezone")
    return SourceError(f"{pattern}: too much was logged since then to read back")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except READ_ERRORS as error:
        raise SourceError(f"cannot read {path}: {why_unreadable(error)}") from None


def matching(pattern: str) -> set[Path]:
    pattern = os.path.expanduser(pattern)  # noqa: PTH111 (a pattern, not a path)
    names = glob.glob(pattern, recursive=True) or glob.glob(glob.escape(pattern))  # noqa: PTH207
    return {path for path in map(Path, names) if not path.is_dir()}


def with_rotations(logs: set[Path]) -> set[Path]:
    names = logs | _rotations_of(logs)
    # A link such as current.log must not count its target twice.
    return {name.resolve() for name in names if not _is_being_packed(name, names)}


def _rotations_of(logs: set[Path]) -> set[Path]:
    return {
        path
        for folder in {log.parent for log in logs}
        for path in folder.glob("*")
        if _rotated_from(path) in logs and path.is_file()
    }


def _rotated_from(path: Path) -> Path | None:
    found = _ROTATED.fullmatch(path.name) or _DATED_INSIDE.fullmatch(path.name)
    return path.parent / "".join(found.groups()) if found else None


def _is_being_packed(path: Path, paths: set[Path]) -> bool:
    """While gzip works, both access.log.1 and an unfinished access.log.1.gz exist."""
    return path.suffix == ".gz" and bool(_rotated_from(path)) and path.with_suffix("") in paths
