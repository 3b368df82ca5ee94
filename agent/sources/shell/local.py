"""Runs a command on the bot's own machine, with no shell."""

import asyncio
import os
import re
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from subprocess import DEVNULL

from agent.sources.protocols import SourceError
from agent.sources.shell.machine import Capture, CommandOutcome, Machine

# A list of what is passed on, because any other variable may hold a credential.
_INHERITED = re.compile(
    r"PATH|HOME|USER|LOGNAME|LANG|LC_[A-Z]+|TZ|TMPDIR|JAVA_HOME"
    r"|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS"
)
_STDERR = 2


class LocalMachine(Machine):
    name = "localhost"

    def __init__(self, variables: Mapping[str, str] | None = None) -> None:
        self._variables = variables or {}

    async def run(
        self, argv: Sequence[str], timeout_seconds: float, max_bytes: int
    ) -> CommandOutcome:
        capture = Capture(max_bytes)
        inherited = {key: value for key, value in os.environ.items() if _INHERITED.fullmatch(key)}
        try:
            process, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: _Listener(capture),
                *argv,
                stdin=DEVNULL,
                cwd="/",
                env={**inherited, **self._variables},
                # So that its children can be killed with it, and none can prompt at a terminal.
                start_new_session=True,
            )
        except OSError as error:
            reason = f"cannot run {argv[0]} on {self.name}: {error.strerror}"
            raise SourceError(reason, "Install it, or give its full path.") from None
        try:
            await capture.wait(timeout_seconds)
            return capture.outcome(process.get_returncode())
        finally:
            if not capture.has_ended:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.get_pid(), signal.SIGKILL)
            with suppress(PermissionError):
                process.close()

    async def close(self) -> None:
        """It holds nothing open."""


class _Listener(asyncio.SubprocessProtocol):
    def __init__(self, capture: Capture) -> None:
        self._capture = capture

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._capture.add(data, is_stderr=fd == _STDERR)

    def connection_lost(self, exc: Exception | None) -> None:
        self._capture.end()
