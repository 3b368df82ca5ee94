"""What the person importing says about the files, where the files cannot say it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from memory.files.days import DateOrder


@dataclass(frozen=True)
class ImportOptions:
    # Pairs of a field and a column. A column is given by its name, or its place, as in #3.
    columns: tuple[tuple[str, str], ...] = ()
    skipped: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    # What comes first in a date such as 01/02/26.
    date_order: DateOrder | None = None
    encoding: str | None = None
    id_prefix: str = ""
    # Whether the files win over what people have corrected or forgotten since.
    overwrite: bool = False
    # The configured names, by each of their spellings in lower case.
    services: Mapping[str, str] = field(default_factory=dict)
    environments: Mapping[str, str] = field(default_factory=dict)
