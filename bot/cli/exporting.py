"""Where an export goes, and in which format."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, TextIO

import typer

from config.errors import InputError


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", help="A new file. Default: standard output.")
]
FormatOption = Annotated[
    Format | None,
    typer.Option("--format", case_sensitive=False, help="Default: jsonl, or csv for FILE.csv."),
]


def wants_csv(output: Path | None, form: Format | None, as_json: bool) -> bool:
    as_csv = form == Format.CSV if form else bool(output and output.suffix.lower() == ".csv")
    if as_csv and as_json and not output:
        raise InputError("--json and --format csv both want standard output. Add --output FILE.")
    return as_csv


@contextmanager
def destination(path: Path | None) -> Iterator[TextIO]:
    if path is None:
        yield sys.stdout
        sys.stdout.flush()
        return
    private = partial(os.open, mode=0o600)
    try:
        with open(path, "x", encoding="utf-8", newline="", opener=private) as file:
            try:
                yield file
                file.flush()
            except BaseException:
                # Half an export would pass for a whole one.
                path.unlink(missing_ok=True)
                raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
