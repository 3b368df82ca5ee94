"""The charts and drafts that the terminal saves, named so that their message leads to them."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

FOLDER = "attachments"


def attachment_path(data_dir: Path, slot: str, name: str) -> Path:
    return data_dir / FOLDER / f"{_tag(slot)}-{name}"


def erase_attachments(data_dir: Path, slots: Iterable[str]) -> None:
    tags = set(map(_tag, slots))
    for path in (data_dir / FOLDER).glob("*"):
        if path.name.partition("-")[0] in tags:
            path.unlink(missing_ok=True)


def _tag(slot: str) -> str:
    return hashlib.sha256(slot.encode()).hexdigest()[:12]
