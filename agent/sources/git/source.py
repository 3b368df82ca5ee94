"""Gives services their repositories, and keeps the mirrors of those fresh."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from agent.sources.git.links import commit_page
from agent.sources.git.mirror import Mirror
from agent.sources.git.repository import Repository
from agent.sources.git.settings import GitSettings
from agent.sources.protocols import Signal, SourceError, Subject
from agent.sources.source import Check, Discovery, Source, Surroundings, failed_check
from config.code import CodeSettings

# Any further ones are fetched when they are first read.
_MOST_KEPT_FRESH = 50
_MOST_FETCHES_AT_ONCE = 2
_DOCTOR_SECONDS = 150
# A discovered name is outside text, and becomes a part of an address.
_PLAIN_NAME = re.compile(r"(?a)\w[\w.-]*")


class Git(Source):
    def __init__(self, settings: GitSettings, around: Surroundings) -> None:
        super().__init__(around)
        self._settings = settings
        self._mirrors: dict[str, Mirror] = {}
        self._repositories: dict[str, Repository] = {}
        self._turns = asyncio.Semaphore(_MOST_FETCHES_AT_ONCE)
        self._refreshing: asyncio.Future[Any] | None = None

    async def discover(self, known: Sequence[Subject]) -> Discovery:
        """It finds nothing, and waits for nothing."""
        if self._refreshing is None or self._refreshing.done():
            self._refreshing = asyncio.gather(*(each.keep_fresh() for each in self._kept()))
        return Discovery()

    def capabilities(self, subject: Subject) -> Mapping[type, Signal[Any]]:
        names = (
            subject.name,
            f"{subject.namespace}/{subject.runs_as}" if subject.namespace else "",
        )
        is_meant = any(fnmatchcase(n, p) for n in names if n for p in self._settings.services)
        signal = self.code(subject, None) if is_meant and not subject.is_system else None
        return {Repository: signal} if signal else {}

    def code(self, subject: Subject, named: CodeSettings | None) -> Signal[Repository] | None:
        """None if its name cannot stand in the source's settings."""
        own = self._settings
        has_paths = named and "paths" in named.model_fields_set
        paths = named.paths if named and has_paths else own.paths
        link = (named and named.link) or own.link or (own.url and commit_page(own.url)) or ""
        written = [own.url or own.folder or "", link, *paths]
        # On Kubernetes, its name here may carry a namespace or a cluster.
        called = subject.names[0] if subject.kind else subject.name
        for slot, name in (("{service}", called), ("{namespace}", subject.namespace)):
            if any(slot in each for each in written):
                if not (name and _PLAIN_NAME.fullmatch(name)):
                    return None
                written = [each.replace(slot, name) for each in written]
        address, link, *paths = written
        around = self.around
        mirror = self._mirrors.setdefault(
            address, Mirror(address, own, around.data_dir, around.redactor, self._turns)
        )
        repository = Repository(mirror, around.redactor, subject.names, paths, link or None)
        self._repositories[subject.name] = repository
        return Signal(repository, mirror.label)

    async def check(self) -> list[Check]:
        if not self._mirrors:
            fix = "Match one under services, or name this source in a service's code."
            return [Check("repository", "warning", "no service uses it", fix)]
        every = await asyncio.gather(*map(self._check, self._kept()))
        checks = [check for some in every for check in some]
        if (more := len(self._mirrors) - _MOST_KEPT_FRESH) > 0:
            checks.append(Check("repository", "warning", f"{more} more were not checked"))
        return checks

    async def close(self) -> None:
        if self._refreshing:
            self._refreshing.cancel()
            await asyncio.gather(self._refreshing, return_exceptions=True)
        await asyncio.gather(*(each.close() for each in list(self._mirrors.values())))

    def _kept(self) -> list[Mirror]:
        return list(self._mirrors.values())[:_MOST_KEPT_FRESH]

    async def _check(self, mirror: Mirror) -> list[Check]:
        if not await mirror.refresh(_DOCTOR_SECONDS):
            if mirror.failure:
                return [failed_check(mirror.label, mirror.failure)]
            detail = f"it was not copied within {_DOCTOR_SECONDS} s"
            return [Check(mirror.label, "warning", detail, '"watchmate serve" waits longer.')]
        users = {name: each for name, each in self._repositories.items() if each.mirror is mirror}
        checks = [Check(mirror.label, "ok", f"fetched; services that use it: {len(users)}")]
        try:
            head = await next(iter(users.values())).default_branch() if users else None
            for name, repository in users.items() if head else ():
                for path in repository.paths:
                    if not await repository.has(head or "", [path]):
                        detail = f"the default branch has no {path}"
                        fix = "Correct its paths, or leave it out of the source's services."
                        checks.append(Check(f"code of {name}", "warning", detail, fix))
        except SourceError as error:
            checks.append(failed_check(mirror.label, error))
        return checks
