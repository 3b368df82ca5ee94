"""A service's deploys, and the two commits between which one of them lies."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from agent.analysis.code.versions import shown, versions_of
from agent.analysis.runtime_state import Rollout
from agent.catalog import Service
from agent.sources.git.repository import Repository
from agent.sources.protocols import SourceError, Workload
from agent.tools.context import ToolContext
from memory.deploys.record import RecordedChange
from memory.deploys.repository import deploys_since
from memory.phrases import Refusal, names
from memory.wording import message

# How long a reader waits for a fetch, which then goes on without it.
PATIENCE_SECONDS = 8.0
_REMEMBERED_SECONDS = 180 * 86400
# A pipeline reports the rollout that it made within this time.
_SAME_DEPLOY_SECONDS = 900

_UNKNOWN = message(
    "code.unknown_version",
    en="the commits of {service}: its repository has no tag or commit for {versions:list}",
    zh="{service} 的提交：代码仓库中找不到 {versions:list} 对应的标签或提交",
)
_NO_EARLIER = message(
    "code.no_earlier",
    en="the commits of {service}: no version before {version} is on record",
    zh="{service} 的提交：没有 {version} 之前版本的记录",
)
_SHALLOW = message(
    "code.shallow",
    en="the commits of {service}: its repository is shallow; run git fetch --unshallow there",
    zh="{service} 的提交：代码仓库是浅克隆，请在其中运行 git fetch --unshallow",
)
_NO_PATHS = message(
    "code.no_paths",
    en="the commits of {service}: its repository has no {paths:list}; correct its paths",
    zh="{service} 的提交：代码仓库中没有 {paths:list}，请修改它的 paths",
)


@dataclass(frozen=True)
class Deploy:
    at: float
    # The versions before and after it, as each label, image or pipeline has them. The most exact
    # is first, and one before it may be unknown.
    versions: Sequence[tuple[str | None, str]]
    revision: int | None = None

    @property
    def changed(self) -> list[tuple[str | None, str]]:
        """A label that nobody updates must not hide an image that is new."""
        return [(old, new) for old, new in self.versions if old != new]


@dataclass(frozen=True)
class Release:
    old_version: str
    new_version: str
    old: str
    new: str
    # No earlier deploy is known, so the tag before stands for it.
    is_assumed: bool = False


async def deploys_of(
    context: ToolContext, service: Service, repository: Repository
) -> list[Deploy]:
    """Newest first."""
    since = context.clock.now() - _REMEMBERED_SECONDS
    changes = (await deploys_since(context.store, [service.key.environment], since)).values()
    own = [c for c in changes if c.version and context.catalog.find(c.service or "") is service]
    reported = _reported(own)
    workload = service.get(Workload)
    try:
        rolled_out = _rolled_out(await workload.history(), repository.names) if workload else []
    except SourceError:
        if not reported:
            raise
        rolled_out = []
    deploys = []
    for deploy in rolled_out:
        near = [each for each in reported if abs(each.at - deploy.at) < _SAME_DEPLOY_SECONDS]
        if near and deploy.changed:
            reported.remove(same := min(near, key=lambda each: abs(each.at - deploy.at)))
            deploy = replace(deploy, versions=[*deploy.versions, *same.versions])
        deploys.append(deploy)
    return sorted([*deploys, *reported], key=lambda each: (-each.at, -(each.revision or 0)))


async def release_of(deploy: Deploy, service: Service, repository: Repository) -> Release:
    """Raises `Refusal` if its versions cannot be found, even after a fetch."""
    await repository.mirror.require(PATIENCE_SECONDS)
    with suppress(Refusal):
        return await _resolve(deploy, service, repository)
    await fetch_again(repository)
    return await _resolve(deploy, service, repository)


async def commit_of(versions: Sequence[str], service: Service, repository: Repository) -> str:
    """Of the first that can be found. Raises `Refusal`."""
    await repository.mirror.require(PATIENCE_SECONDS)
    for is_last_try in (False, True):
        for version in versions:
            if sha := await repository.find(version):
                return sha
        if not is_last_try:
            await fetch_again(repository)
    raise Refusal(_UNKNOWN(service=service.name, versions=names(map(shown, versions[:1]))))


async def fetch_again(repository: Repository) -> None:
    """Without one, a version that is missing may only be newer than the mirror."""
    if not await repository.mirror.refresh(PATIENCE_SECONDS):
        slow = SourceError("the repository is still being fetched; ask again soon")
        raise repository.mirror.failure or slow


async def _resolve(deploy: Deploy, service: Service, repository: Repository) -> Release:
    olds = {old: await repository.find(old) for old, _ in deploy.changed if old}
    news = {new: await repository.find(new) for _, new in deploy.changed}
    before, after = ([(name, sha) for name, sha in each.items() if sha] for each in (olds, news))
    is_assumed = bool(after and not olds)
    if is_assumed:
        if not (tag := await repository.tag_before(after[0][1])):
            raise Refusal(_NO_EARLIER(service=service.name, version=shown(after[0][0])))
        before = [tag]
    if not (before and after):
        missing = [*([] if before else list(olds)[:1]), *([] if after else list(news)[:1])]
        raise Refusal(
            _UNKNOWN(service=service.name, versions=names(dict.fromkeys(map(shown, missing))))
        )
    (old_version, old), (new_version, new) = before[0], after[0]
    if await repository.is_cut_between(old, new):
        raise Refusal(_SHALLOW(service=service.name))
    if repository.paths and not await repository.has(new, repository.paths):
        raise Refusal(_NO_PATHS(service=service.name, paths=names(repository.paths)))
    return Release(shown(old_version), shown(new_version), old, new, is_assumed)


def _reported(oldest_first: list[RecordedChange]) -> list[Deploy]:
    before = [None, *(each.version for each in oldest_first)]
    return [Deploy(c.at, [(old, c.version)]) for old, c in zip(before, oldest_first, strict=False)]


def _rolled_out(newest_first: list[Rollout], called: Sequence[str]) -> list[Deploy]:
    deploys = []
    for rollout in newest_first:
        new = versions_of(rollout.images, rollout.versions, called)
        old = versions_of(rollout.images_before, rollout.versions_before, called)
        pairs = [(old.get(key), value) for key, value in new.items()]
        deploys.append(Deploy(rollout.at, pairs, rollout.revision))
    return deploys
