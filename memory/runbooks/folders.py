"""Reads the pages of a folder from disk."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from memory.files.text import READ_ERRORS, decode, read_bytes, unix_lines
from memory.redaction import Redactor
from memory.runbooks.pages import Page, read_page

MAX_PAGE_BYTES = 2 * 2**20
MAX_PAGES = 5000
_ENDINGS = (".md", ".markdown", ".mdx")
# Other people's documentation, which a site's repository carries along.
_FOREIGN = ("node_modules", "site-packages")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class Unavailable(Exception):
    """Nothing can be told of the folder's pages, so the stored ones stay."""


@dataclass
class FolderContents:
    """Both by their path below the folder."""

    pages: dict[str, Page] = field(default_factory=dict)
    # Files and subfolders, each with the reason.
    unreadable: dict[str, str] = field(default_factory=dict)

    def shows_gone(self, path: str) -> bool:
        hidden = any(path == other or path.startswith(f"{other}/") for other in self.unreadable)
        return path not in self.pages and not hidden


class FolderReader:
    """Blocking. A file that has not changed since this process read it is not read again."""

    def __init__(self, folder: Path, redactor: Redactor) -> None:
        self._folder, self._redactor = folder, redactor
        self._known: dict[tuple[str, int, int, int, int], Page | None] = {}

    def read(self) -> FolderContents:
        reading, known = FolderContents(), {}
        for path, file in self._files(reading):
            try:
                status = file.stat()
                stamp = path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
                known[stamp] = (
                    self._known[stamp] if stamp in self._known else self._page(path, file)
                )
            except (*READ_ERRORS, ValueError) as error:
                reading.unreadable[path] = _reason(error)
                continue
            if page := known[stamp]:
                reading.pages[path] = page
        self._known = known
        return reading

    def _files(self, reading: FolderContents) -> list[tuple[str, Path]]:
        folder, files = self._folder, []
        try:
            if folder.is_file():
                if folder.suffix.lower() not in _ENDINGS:
                    raise Unavailable("it is not Markdown (.md)")
                return [(printable(folder.name), folder)]
            for file in self._walk(folder, (folder.resolve(),), reading):
                files.append((self._path(file), file))
                if len(files) > MAX_PAGES:
                    raise Unavailable(f"it holds more than {MAX_PAGES} pages; name its subfolders")
        except (OSError, RuntimeError) as error:
            raise Unavailable(_reason(error)) from None
        if not files and not reading.unreadable:
            # Which is also how a volume looks that is not mounted.
            raise Unavailable("it holds no Markdown (.md) files")
        return files

    def _walk(
        self, folder: Path, within: tuple[Path, ...], reading: FolderContents
    ) -> Iterator[Path]:
        """Follows links, of which a mounted ConfigMap is made, but only inside the folder."""
        for entry in sorted(folder.iterdir()):
            if entry.name.startswith((".", "~$")) or entry.name in _FOREIGN:
                continue
            try:
                is_folder, real = entry.is_dir(), Path(os.path.realpath(entry))
                if real in within or not (is_folder or entry.suffix.lower() in _ENDINGS):
                    continue
                if not real.is_relative_to(within[0]):
                    raise ValueError("it links to a place outside the folder; import that itself")
                yield from self._walk(entry, (*within, real), reading) if is_folder else [entry]
            except (OSError, ValueError) as error:
                reading.unreadable[self._path(entry)] = _reason(error)

    def _page(self, path: str, file: Path) -> Page | None:
        if not file.is_file():
            raise ValueError("it is not an ordinary file")
        text = unix_lines(decode(read_bytes(file, MAX_PAGE_BYTES))[0])
        if "\0" in text:
            raise ValueError("it is not text; save it as UTF-8")
        # Pasted from a web page or a terminal. Either would hide a heading, or a secret.
        text = _COLOUR.sub("", text.replace("\xa0", " "))
        return read_page(path, self._redactor.redact_document(text))

    def _path(self, file: Path) -> str:
        return printable(file.relative_to(self._folder).as_posix())


def printable(name: str) -> str:
    """A name in another encoding, as from a zip file made on Windows, cannot be stored as it is."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)
