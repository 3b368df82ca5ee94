"""Finds the files to import, and hands each to the reader for its format."""

import gzip
import zlib
from collections.abc import Iterable
from pathlib import Path

from charset_normalizer import from_bytes

from config.errors import InputError
from memory.importing.postmortems import read_postmortem
from memory.importing.rows import Row, Unreadable
from memory.importing.tabular import read_csv, read_json_lines

MAX_FILE_BYTES = 100 * 2**20
_JSON, _CSV, _MARKDOWN = (".jsonl", ".ndjson", ".json"), (".csv", ".tsv"), (".md", ".markdown")
_EXPECTED = "expected .jsonl, .csv or .md, gzipped or not"
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]


def find_files(paths: Iterable[Path]) -> list[Path]:
    files: dict[Path, Path] = {}
    for path in paths:
        if path.is_dir():
            found = [
                file
                for file in sorted(path.rglob("*"))
                if file.is_file()
                and _unzipped(file).suffix.lower() in _JSON + _CSV + _MARKDOWN
                and not any(part.startswith(".") for part in file.relative_to(path).parts)
            ]
            if not found:
                raise InputError(f"{path} holds nothing to import: {_EXPECTED}")
        elif path.exists():
            found = [path]
        else:
            raise InputError(f"{path}: no such file or folder")
        files |= {file.resolve(): file for file in found}
    return list(files.values())


def read_rows(path: Path) -> list[Row | Unreadable]:
    name = _unzipped(path)
    kind = name.suffix.lower()
    if kind not in _JSON + _CSV + _MARKDOWN:
        return [Unreadable(None, f"unknown format: {_EXPECTED}")]
    try:
        text = _read_text(path)
    except (OSError, EOFError, zlib.error, ValueError) as error:
        return [Unreadable(None, f"cannot be read: {getattr(error, 'strerror', None) or error}")]
    if kind in _MARKDOWN:
        rows = read_postmortem(text, name.stem)
    else:
        rows = read_csv(text) if kind in _CSV else read_json_lines(text)
    return list(rows) or [Unreadable(None, "holds no cases")]


def _read_text(path: Path) -> str:
    with path.open("rb") if _unzipped(path) == path else gzip.open(path) as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"it is larger than {MAX_FILE_BYTES // 2**20} MB; split it")
    text = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False
    ).best()
    if text is None:
        raise ValueError("it is not text; save it as UTF-8")
    return str(text).replace("\r\n", "\n").replace("\r", "\n")


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path
