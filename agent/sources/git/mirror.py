"""A bare copy of one repository. It is fetched in the background, and never pushed."""

import asyncio
import fcntl
import hashlib
import re
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from agent.sources.git.program import access_to, run_git
from agent.sources.git.settings import GitSettings
from agent.sources.protocols import SourceError
from agent.sources.shell.machine import CommandOutcome
from memory.redaction import Redactor

DEFAULT_BRANCH = "refs/default/HEAD"
MOST_BYTES = 4_000_000

# As a pattern, HEAD may be missing.
_REFS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", f"+HEAD*:{DEFAULT_BRANCH}*")
# A mounted folder often has another owner. Serving it runs nothing that its settings name.
_FROM_A_FOLDER = "--upload-pack=git -c 'safe.directory=*' upload-pack"
_STAMP = "fetched"
_FRESH_SECONDS = 600
_LOCK_POLL_SECONDS = 0.2
_FIXES = (
    (
        r"could not read Username|Authentication failed|error: 40[13]",
        "Set a token that may read it.",
    ),
    (r"Host key verification", "Add the host's key to known_hosts_file."),
    (r"Permission denied \(", "Set key_file to a key that may read it, with no passphrase."),
    (r"certificate", "Set ca_file."),
    (r"", "Check its url or folder, and that the token or key may read it."),
)


class Mirror:
    def __init__(
        self,
        address: str,
        settings: GitSettings,
        data_dir: Path,
        redactor: Redactor,
        turns: asyncio.Semaphore,
    ) -> None:
        self.address = address
        # With its user, an ssh address would be redacted as an e-mail address.
        self.label = re.sub(r"^(ssh://)?[^/@]+@", r"\1", address)
        self.folder = data_dir / "git" / hashlib.sha256(address.encode()).hexdigest()[:16]
        # Of the latest fetch.
        self.failure: SourceError | None = None
        self._settings = settings
        self._redactor = redactor
        self._turns = turns
        self._fetching: asyncio.Task[None] | None = None
        self._tried = -float("inf")

    async def keep_fresh(self) -> None:
        """Returns when it is, so that whoever waits for one can limit how many are fetched."""
        if time.monotonic() - self._tried > _FRESH_SECONDS and not await self._is_fresh():
            async with self._turns:
                await self.refresh(None)

    async def refresh(self, seconds: float | None) -> bool:
        """Whether a fetch ended well in that time. If it has not ended, it goes on."""
        if self._fetching is None or self._fetching.done():
            self._fetching = asyncio.create_task(self._fetch())
        done, _ = await asyncio.wait([self._fetching], timeout=seconds)
        for each in done:
            each.result()
        return bool(done) and self.failure is None

    async def require(self, seconds: float) -> None:
        """Raises `SourceError` if there is no copy to read by then."""
        if await self._fetched_at() is None and not await self.refresh(seconds):
            raise self.failure or SourceError(
                "the repository is still being copied; ask again soon"
            )

    async def read(self, *arguments: str, max_bytes: int = MOST_BYTES) -> CommandOutcome:
        """Its status is 0, 1 for no match, or None if the output was cut."""
        outcome = await run_git(self.folder, arguments, self._settings.timeout_seconds, max_bytes)
        if outcome.status not in (0, 1, None):
            raise self._error(outcome.stderr)
        return outcome

    async def is_shallow(self) -> bool:
        return await asyncio.to_thread((self.folder / "shallow").exists)

    async def close(self) -> None:
        if self._fetching:
            self._fetching.cancel()
            await asyncio.wait([self._fetching])

    async def _fetched_at(self) -> float | None:
        with suppress(OSError):
            return (await asyncio.to_thread((self.folder / _STAMP).stat)).st_mtime
        return None

    async def _is_fresh(self) -> bool:
        return time.time() - (await self._fetched_at() or 0) < _FRESH_SECONDS

    async def _fetch(self) -> None:
        self._tried, seconds = time.monotonic(), self._settings.fetch_timeout_seconds
        options = ["--quiet", "--prune", "--no-tags", "--update-shallow"]
        options += ["--no-recurse-submodules", "--no-write-fetch-head"]
        refs = list(_REFS)
        if self._settings.folder:
            options.append(_FROM_A_FOLDER)
            refs.append("+refs/remotes/*:refs/remotes/*")
        try:
            access = await asyncio.to_thread(access_to, self.address, self._settings)
            if self._settings.folder:
                await asyncio.to_thread(_refuse_subfolder, Path(self.address))
            async with asyncio.timeout(seconds), self._alone():
                await self._write(["init", "--quiet", "--bare", "--template="], {})
                # What it was copied from may have been given the rest of its history since.
                options += ["--unshallow"] if await self.is_shallow() else []
                await self._write(["fetch", *options, "--", self.address, *refs], access)
                await asyncio.to_thread((self.folder / _STAMP).touch)
        except TimeoutError:
            reason = f"the repository was not fetched within {seconds:g} s"
            self.failure = SourceError(reason, "Check the network, or raise fetch_timeout_seconds.")
        except OSError as error:
            reason = f"cannot write {self.folder}: {error.strerror}"
            self.failure = SourceError(reason, "Check the data folder's rights and room.")
        except SourceError as error:
            self.failure = error
        else:
            self.failure = None

    async def _write(self, arguments: Sequence[str], access: dict[str, str]) -> None:
        seconds = self._settings.fetch_timeout_seconds
        outcome = await run_git(self.folder, arguments, seconds, MOST_BYTES, access)
        if outcome.status != 0:
            # A server may repeat what it was sent, and the redactor does not know a token_file.
            secret = access.get("GIT_SECRET")
            raise self._error(outcome.stderr.replace(secret, "…") if secret else outcome.stderr)

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        """`doctor` and `ask` may run beside `serve`."""
        await asyncio.to_thread(self.folder.mkdir, mode=0o700, parents=True, exist_ok=True)
        with await asyncio.to_thread((self.folder / "in-use").open, "w") as lock:
            while True:
                with suppress(BlockingIOError):
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                await asyncio.sleep(_LOCK_POLL_SECONDS)
            await asyncio.to_thread(self._clear_leftovers)
            yield

    def _clear_leftovers(self) -> None:
        """Of a fetch that was killed."""
        for pattern in ("*.lock", "refs/**/*.lock", "objects/*.lock", "objects/pack/tmp_*"):
            for path in self.folder.glob(pattern):
                path.unlink()

    def _error(self, stderr: str) -> SourceError:
        said = self._redactor.redact(stderr[-20_000:])
        lines = [line.removeprefix("fatal: ") for line in said.splitlines() if line.strip()]
        lines = [
            line for line in lines if not line.startswith(("remote:", "warning:", "hint:", "@"))
        ]
        fix = next(fix for pattern, fix in _FIXES if re.search(pattern, said))
        return SourceError(f"git: {' '.join(lines[:2])[:240] or 'it failed'}", fix)


def _refuse_subfolder(folder: Path) -> None:
    """Git would only say that it does not appear to be a repository."""
    with suppress(OSError):
        if not folder.is_dir() or (folder / ".git").exists() or (folder / "HEAD").exists():
            return
        whole = folder.resolve()
        if root := next((each for each in whole.parents if (each / ".git").exists()), None):
            how = f"folder to {root}, and paths to {whole.relative_to(root)}"
            raise SourceError(f"{folder} is only a part of a repository; set {how}", f"Set {how}.")
