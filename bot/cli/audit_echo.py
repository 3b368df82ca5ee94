"""Repeats the audit log in the bot's own log."""

import structlog

from memory.audit import ROUTINE, Entry

log = structlog.get_logger()


def log_entry(entry: Entry) -> None:
    """An audit entry without its free text: the story of a run, kept outside the database."""
    known = {
        "run_id": entry.run_id,
        "actor": entry.actor,
        "thread": entry.thread,
        "service": entry.service,
    }
    fields: dict[str, object] = {name: str(value) for name, value in known.items() if value}
    if entry.data:
        fields["data"] = dict(entry.data)
    is_detail = entry.kind in ROUTINE and entry.kind != "reported"
    (log.debug if is_detail else log.info)(entry.kind, **fields)
