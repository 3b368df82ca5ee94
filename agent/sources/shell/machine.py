"""A place where a command can run, and what comes of running one."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from agent.sources.protocols import CommandOutput


@dataclass(frozen=True)
class CommandOutcome:
    # None if it was stopped, for time or for size.
    status: int | None
    stdout: str
    stderr: str
    truncated: bool = False

    def as_output(self, where: str) -> CommandOutput:
        text = "\n".join(part.removesuffix("\n") for part in (self.stdout, self.stderr) if part)
        return CommandOutput(where, self.status, text, self.truncated)


class Machine(ABC):
    name: str

    @abstractmethod
    async def run(
        self, argv: Sequence[str], timeout_seconds: float, max_bytes: int
    ) -> CommandOutcome:
        """Never runs it twice. A command that is stopped or cancelled is killed."""

    @abstractmethod
    async def close(self) -> None: ...


class Capture:
    """Collects a command's output until it ends or has said too much."""

    def __init__(self, max_bytes: int) -> None:
        self.has_ended = False
        self._room = max_bytes
        self._stdout, self._stderr = bytearray(), bytearray()
        self._truncated = False
        self._over = asyncio.Event()

    def add(self, data: bytes, *, is_stderr: bool) -> None:
        kept = data[: self._room]
        (self._stderr if is_stderr else self._stdout).extend(kept)
        self._room -= len(kept)
        if len(kept) < len(data):
            self._truncated = True
            self._over.set()

    def end(self) -> None:
        self.has_ended = True
        self._over.set()

    async def wait(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._over.wait()

    def outcome(self, returncode: int | None) -> CommandOutcome:
        status = returncode if self.has_ended and not self._truncated else None
        if status is not None and status < 0:
            status = 128 - status  # as a shell reports a signal
        stdout, stderr = (part.decode(errors="replace") for part in (self._stdout, self._stderr))
        return CommandOutcome(status, stdout, stderr, self._truncated)
