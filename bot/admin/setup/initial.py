"""Writes a first configuration: the sources that it is pointed at, and what they show."""

import asyncio
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agent.inventory.inventory import open_inventory
from agent.sources.protocols import SourceError
from agent.sources.source import Check, Source
from bot.admin.setup.draft import ConfigDraft
from bot.admin.setup.proposals import lasting_services, proposed_calls
from bot.logging_setup import start_logging
from config.errors import ConfigError, InputError
from config.loader import load_settings
from config.settings import Settings
from config.source_types import types_for_init
from config.sources import InitRequest, absolute
from config.variables import read_variables
from memory.clock import Clock
from memory.redaction import Redactor


@dataclass(frozen=True)
class Pointers:
    environment: str = "production"
    # The sources' own, by name.
    options: Mapping[str, Any] = field(default_factory=dict)
    ca_file: Path | None = None
    # Each as SERVICE=GLOB.
    logs: list[str] = field(default_factory=list)
    approvers: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Written:
    services: list[str]
    # (caller, callee)
    proposed: list[tuple[str, str]]
    # Why a source could not be read. It is in the file all the same.
    failures: dict[str, str]
    # What the sources have that will not be read, and the services that they show too little of.
    skipped: list[str]


async def write_configuration(pointers: Pointers, path: Path, force: bool) -> Written:
    if await asyncio.to_thread(path.exists) and not force:
        raise InputError(
            f"{path} exists. Pass --force to replace it, or --output for another file."
        )
    draft = await asyncio.to_thread(_first_draft, pointers)
    settings = await asyncio.to_thread(_as_settings, draft)
    # Nothing is stored, so the placeholders need no key that lasts.
    redactor = Redactor(b"", settings.secrets())
    start_logging(redactor)
    async with open_inventory(settings, redactor, Clock()) as inventory:
        await inventory.refresh()
        every = await asyncio.gather(*(source.check() for source in inventory.sources.values()))
        checks = dict(zip(inventory.sources, every, strict=True))
        draft.failures = inventory.failures | _failures(checks, redactor)
        for name, source in inventory.sources.items():
            if name not in draft.failures:
                await _add_programs(source, draft)
        catalog = inventory.environments[pointers.environment]
    lasting, proposed = lasting_services(catalog), proposed_calls(catalog)
    draft.discovered = [name for name in lasting if name not in draft.services]
    draft.has_measured_calls = bool(catalog.calls)
    for caller, callee in proposed:
        entry = draft.services.setdefault(caller, {})
        # Pinned, so that a namesake deployed elsewhere later cannot take the entry over.
        if runtime := inventory.runtime_of(catalog.services[caller].key):
            entry.setdefault("runtime", runtime.model_dump())
        entry.setdefault("depends_on", []).append(callee)
    await asyncio.to_thread(_save, draft, path)
    skipped = [
        redactor.redact(f"{name}: {check.detail}")
        for name in checks
        for check in checks[name]
        if check.name.startswith("skipped ")
    ]
    return Written(sorted({*lasting, *draft.services}), proposed, draft.failures, skipped)


def _first_draft(pointers: Pointers) -> ConfigDraft:
    draft = ConfigDraft(pointers.environment, {}, {}, pointers.approvers)
    asked = InitRequest(pointers.options, read_variables(), pointers.ca_file)
    for kind, each in types_for_init():
        if any(asked.options.get(option.name) for option in each.init_options):
            source = each.drafted(kind, asked)
            given = {
                name: list(value) if isinstance(value, tuple) else value
                for name, value in source.settings.items()
                if value
            }
            draft.sources[source.name] = {"type": kind, **given}
            for service, name in source.runs.items():
                draft.services[service] = {"runtime": {"source": source.name, "name": name}}
    _add_log_files(pointers, draft.services)
    return draft


def _add_log_files(pointers: Pointers, services: dict[str, dict[str, Any]]) -> None:
    for pair in pointers.logs:
        name, _, pattern = (part.strip() for part in pair.partition("="))
        if not (name and pattern):
            raise InputError(
                f"--logs {pair}: expected SERVICE=GLOB, as in 'web=/var/log/web/*.log'"
            )
        if "logs" in services.setdefault(name, {}):
            raise InputError(f"--logs names {name} twice. Give one glob that covers its files.")
        services[name]["logs"] = {"path": absolute(pattern)}


def _as_settings(draft: ConfigDraft) -> Settings:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "watchmate.yaml")
        path.write_text(draft.text(), "utf-8")
        try:
            return load_settings(path)
        except ConfigError as error:
            raise InputError(str(error).replace(f" ({path})", "")) from None


def _failures(by_source: Mapping[str, list[Check]], redactor: Redactor) -> dict[str, str]:
    failures = {}
    for name, checks in by_source.items():
        if failed := next((check for check in checks if check.state == "failed"), None):
            failures[name] = redactor.redact(f"{failed.detail}. {failed.fix}".strip())
    return failures


async def _add_programs(source: Source, draft: ConfigDraft) -> None:
    try:
        programs = await source.programs()
    except SourceError as error:
        draft.failures[source.name] = str(error)
        return
    for name in programs:
        runtime = {"source": source.name, "name": name}
        draft.services.setdefault(name, {}).setdefault("runtime", runtime)


def _save(draft: ConfigDraft, path: Path) -> None:
    # What it writes must load, and a failed write must leave an earlier file whole.
    _as_settings(draft)
    unfinished = path.with_name(f".{path.name}.new")
    try:
        unfinished.write_text(draft.text(), "utf-8")
        unfinished.replace(path)
    except OSError as error:
        if unfinished.is_file():
            unfinished.unlink()
        raise InputError(f"Cannot write {path}: {error.strerror}") from None
