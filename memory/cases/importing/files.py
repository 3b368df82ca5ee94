"""Finds the files to import, and hands each to the reader for its format."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from config.errors import InputError
from memory.cases.importing import rows
from memory.cases.importing.csv_reader import read_csv
from memory.cases.importing.json_reader import read_json
from memory.cases.importing.options import ImportOptions
from memory.cases.importing.postmortems import is_write_up, read_postmortem
from memory.cases.importing.records import from_cells
from memory.cases.importing.rows import FileItem, ImportNote, Row, SkippedFile, Unreadable
from memory.files.text import READ_ERRORS, decode, read_bytes, unix_lines

_JSON, _CSV = (".jsonl", ".ndjson", ".json"), (".csv", ".tsv")
_MARKUP, _PAGES = (".md", ".markdown", ".mdx", ".rst", ".adoc"), (".html", ".htm")
_DOCUMENTS = (".pdf", ".docx", ".doc", ".mhtml", ".mht")
_WORKBOOKS, _OTHER_WORKBOOKS = (".xlsx", ".xlsm"), (".xls", ".xlsb", ".ods", ".et", ".numbers")
_KNOWN = _JSON + _CSV + _MARKUP + _PAGES + _DOCUMENTS + _WORKBOOKS + _OTHER_WORKBOOKS
_EXPECTED = "expected .jsonl, .csv, .xlsx, .md, .pdf, .docx or .html, gzipped or not"
_ZIP = b"PK\x03\x04"
_LIKE_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')


class Found(NamedTuple):
    path: Path
    # A file that was named must be read. In a folder, anything may lie about.
    was_named: bool
    is_hidden: bool = False


def find_files(paths: Iterable[Path]) -> list[Found]:
    files: dict[Path, Found] = {}
    for path in paths:
        try:
            if not path.exists():
                raise InputError(f"{path}: no such file or folder")
            found = list(_files_in(path)) if path.is_dir() else [Found(path, was_named=True)]
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        kinds = {_kind(each.path) for each in found if not each.is_hidden}
        if path.is_dir() and kinds.isdisjoint([*_KNOWN, ".txt"]):
            raise InputError(f"{path} holds nothing to import: {_EXPECTED}")
        files |= {each.path.resolve(): each for each in found}
    return list(files.values())


def _files_in(folder: Path) -> Iterator[Found]:
    for path in sorted(folder.iterdir()):
        # Excel keeps a file that begins with ~$ beside each open workbook.
        is_hidden = path.name.startswith((".", "~$"))
        if path.is_dir() and not is_hidden and not path.is_symlink() and os.access(path, os.R_OK):
            yield from _files_in(path)
        else:
            yield Found(path, was_named=False, is_hidden=is_hidden)


def read_rows(file: Found, options: ImportOptions) -> list[FileItem]:
    kind = _kind(file.path)
    if file.is_hidden:
        return [SkippedFile("it is hidden")]
    if not file.was_named and not file.path.is_file():
        return [SkippedFile("it is a link, a special file or a folder that may not be read")]
    if kind in _OTHER_WORKBOOKS:
        return [Unreadable(None, f"{kind} is not read; save it as .xlsx or CSV")]
    if kind not in (*_KNOWN, ".txt") and not file.was_named:
        return [SkippedFile(f"{kind or 'a file with no ending'} is not read")]
    if kind not in (*_KNOWN, ".txt", ""):
        return [Unreadable(None, f"unknown format: {_EXPECTED}")]
    try:
        items = list(_items(file, kind, options))
    except (*READ_ERRORS, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        way_out = "; mend it, or give --encoding" if isinstance(error, UnicodeError) else ""
        reason = f"cannot be read: {cause}{way_out}"
        is_stray = kind == ".txt" and not file.was_named
        return [SkippedFile(reason) if is_stray else Unreadable(None, reason)]
    if all(isinstance(item, ImportNote) for item in items):
        return [Unreadable(None, "holds no cases")]
    return items


def _items(file: Found, kind: str, options: ImportOptions) -> Iterable[FileItem]:
    data, name, order = (
        read_bytes(file.path, rows.MAX_FILE_BYTES),
        _unzipped(file.path),
        options.date_order,
    )
    if kind in _DOCUMENTS:
        yield from read_postmortem(_document(data, kind), name, order)
        return
    if kind in _WORKBOOKS or data.startswith(_ZIP):
        from memory.cases.importing.workbooks import read_workbook

        yield from from_cells(read_workbook(data, options))
        return
    text, guess = decode(data, options.encoding)
    if guess:
        yield ImportNote(None, f"read as {guess}; if that is garbled, give --encoding")
    if kind in _PAGES:
        from memory.cases.importing.documents.html import page_to_markdown

        text, link = page_to_markdown(text)
        yield from read_postmortem(text, name, order, link)
    elif kind in _MARKUP or (
        kind == ".txt" and not _is_table(text, options) and is_write_up(unix_lines(text))
    ):
        yield from read_postmortem(text, name, order)
    elif kind == ".txt" and not file.was_named:
        yield SkippedFile("it has no headings of a postmortem; name it to read it as a table")
    elif kind in _JSON or _LIKE_JSON.match(text):
        yield from read_json(unix_lines(text))
    else:
        yield from from_cells(read_csv(text, options))


def _is_table(text: str, options: ImportOptions) -> bool:
    rows = (item for item in read_csv(text[:100_000], options) if isinstance(item, Row))
    return bool(_LIKE_JSON.match(text)) or any(len(row.names) > 1 for row in rows)


def _document(data: bytes, kind: str) -> str:
    """As Markdown. Raises `ValueError`."""
    if kind == ".pdf":
        from memory.cases.importing.documents.pdf import pdf_to_markdown

        return pdf_to_markdown(data)
    if kind == ".docx" or data.startswith(_ZIP):
        from memory.cases.importing.documents.word import word_to_markdown

        return word_to_markdown(data)
    from memory.cases.importing.documents.html import page_in_archive, page_to_markdown

    return page_to_markdown(page_in_archive(data))[0]


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _kind(path: Path) -> str:
    return _unzipped(path).suffix.lower()
