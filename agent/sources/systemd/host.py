"""One machine's systemctl and journalctl."""

import math
import re
from collections.abc import Sequence

from pydantic import ValidationError

from agent.sources.common.hints import did_you_mean
from agent.sources.protocols import SourceError
from agent.sources.shell.machine import CommandOutcome, Machine
from agent.sources.systemd.journal import failures_in
from agent.sources.systemd.settings import SystemdSettings
from agent.sources.systemd.state import UnitFailure, UnitState
from memory.phrases import shorten
from memory.redaction import Redactor

_MAX_BYTES = 512 * 1024
# Neither an option nor a wildcard, which systemctl would match against every unit.
_UNIT_NAME = re.compile(r"(?a)\w[\w:.@\\-]{0,254}")
_UNIT_TYPES = (".service", ".socket", ".target", ".timer", ".mount", ".path", ".scope")
# The catalog's id of "Failed with result …".
_UNIT_FAILED = "MESSAGE_ID=d9b373ed55a64feb8242e02dbe79a49c"
# systemctl words times in its own zone.
_PLAINLY = ("env", "TZ=UTC", "LC_ALL=C")


def full_name(unit: str) -> str:
    return unit if unit.endswith(_UNIT_TYPES) else f"{unit}.service"


class Host:
    def __init__(self, machine: Machine, settings: SystemdSettings, redactor: Redactor) -> None:
        self.machine = machine
        self.name = machine.name
        self._settings = settings
        self._redactor = redactor
        self._systemctl = ["systemctl", "--user"] if settings.user_manager else ["systemctl"]

    async def version(self) -> str:
        return (await self._ask("show", "--property=Version")).rpartition("=")[2].strip()

    async def state(self, unit: str) -> UnitState:
        shown = await self._ask("show", f"--property={UnitState.properties()}", _checked(unit))
        try:
            state = UnitState.read(shown)
        except ValidationError:
            raise SourceError(f"systemctl on {self.name} showed no state of {unit}") from None
        if state.is_missing:
            reason = f"{self.name} has no unit {unit}{await self._suggestion(unit)}"
            raise SourceError(reason, "Check the unit's name, hosts and user_manager.")
        return state

    async def journal(self, unit: str, start: float, end: float, max_bytes: int) -> CommandOutcome:
        """Newest first, so that a cut loses the oldest."""
        await self.require_journal()
        argv = [*self._journal_query(unit, start, end), "--output-fields=MESSAGE,PRIORITY"]
        outcome = await self.machine.run(argv, self._settings.timeout_seconds, max_bytes)
        if outcome.status is not None or not outcome.stdout:
            self._require_success("journalctl", outcome, self._settings.timeout_seconds)
        return outcome

    async def failures(self, unit: str, start: float, end: float) -> list[UnitFailure]:
        await self.require_journal()
        query = self._journal_query(unit, start, end)
        argv = [*query, "--output-fields=UNIT_RESULT", _UNIT_FAILED]
        outcome = await self.run(argv)
        if not outcome.truncated:
            self._require_success("journalctl", outcome, self._settings.timeout_seconds)
        return failures_in(outcome.stdout)

    async def require_journal(self) -> None:
        """Asked for JSON, journalctl leaves out without a word what the user may not read."""
        scope = [] if self._settings.user_manager else ["--system"]
        argv = ["journalctl", *scope, "--lines=1", "--output=json", "--output-fields=PRIORITY"]
        outcome = await self.run(argv)
        if outcome.status is None:
            self._require_success("journalctl", outcome, self._settings.timeout_seconds)
        if "__CURSOR" not in outcome.stdout:
            why = self._said(outcome) or "it is empty, or this user may not read it"
            fix = "Add the user to the group systemd-journal, and check that journald stores logs."
            raise SourceError(f"cannot read the journal on {self.name}: {why}", fix)

    def action(self, verb: str, unit: str) -> list[str]:
        """What sudoers must allow."""
        return [*self._systemctl, verb, _checked(unit)]

    async def act(self, verb: str, unit: str) -> None:
        """Returns when systemd has finished the job."""
        sudo = ["sudo", "-n"] if self._settings.sudo else []
        seconds = self._settings.action_timeout_seconds
        outcome = await self.machine.run([*sudo, *self.action(verb, unit)], seconds, _MAX_BYTES)
        if outcome.status is None:
            raise SourceError(
                f"the {verb} on {self.name} had not ended after {seconds:g} s, and may still go on"
            )
        self._require_success(f"systemctl {verb}", outcome, seconds)

    async def run(self, argv: Sequence[str]) -> CommandOutcome:
        return await self.machine.run(argv, self._settings.timeout_seconds, _MAX_BYTES)

    async def _ask(self, *arguments: str) -> str:
        outcome = await self.run([*_PLAINLY, *self._systemctl, *arguments])
        self._require_success("systemctl", outcome, self._settings.timeout_seconds)
        return outcome.stdout

    async def _suggestion(self, unit: str) -> str:
        try:
            listing = await self._ask("list-unit-files", "--type=service", "--no-legend", "--full")
        except SourceError:
            return ""
        names = [line.split()[0] for line in listing.splitlines() if line.strip()]
        stems = {name.removesuffix(".service"): name for name in names}
        return did_you_mean(unit.removesuffix(".service"), stems)

    def _journal_query(self, unit: str, start: float, end: float) -> list[str]:
        option = "--user-unit" if self._settings.user_manager else "--unit"
        span = [f"--since=@{max(0, math.floor(start))}", f"--until=@{math.ceil(end)}"]
        # Without --all, a long message comes as null.
        form = ["--reverse", "--all", "--output=json"]
        return ["journalctl", f"{option}={_checked(unit)}", *span, *form]

    def _require_success(self, what: str, outcome: CommandOutcome, seconds: float) -> None:
        if outcome.truncated:
            raise SourceError(f"{what} on {self.name} printed too much")
        if outcome.status is None:
            reason = f"{what} on {self.name} did not answer within {seconds:g} s"
            raise SourceError(reason, "Check the host's load, or raise timeout_seconds.")
        if outcome.status:
            why = self._said(outcome) or f"exit status {outcome.status}"
            fix = "Check that the host runs systemd 236 or later, and that this user may ask it."
            raise SourceError(f"{what} failed on {self.name}: {why}", fix)

    def _said(self, outcome: CommandOutcome) -> str:
        return shorten(self._redactor.redact(outcome.stderr[:8000]), 300)


def _checked(unit: str) -> str:
    if not _UNIT_NAME.fullmatch(unit):
        raise SourceError(f"{unit!r} is not the name of one unit", "Name it in full.")
    return unit
