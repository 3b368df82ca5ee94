"""What `systemctl show` says of a unit, and what that means."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

from agent.analysis.runtime_state import Instance, Problem
from memory.phrases import Moment, Phrase, say

# Failures further apart than this do not belong together.
RECENT_SECONDS = 600
_LOOP_FAILURES = 3
_JUST_STARTED_SECONDS = 60
# How the main process ended, as waitid(2) reports it.
_EXITED, _KILLED, _DUMPED = 1, 2, 3

# When a run of the unit failed, and its result.
UnitFailure = tuple[float, str]


class UnitState(BaseModel):
    load: str = Field(alias="LoadState")
    active: str = Field(alias="ActiveState")
    sub: str = Field(alias="SubState")
    result: str = Field(alias="Result", default="success")
    invocation: str = Field(alias="InvocationID", default="")
    pid: int = Field(alias="MainPID", default=0)
    # Automatic ones, since it was last started by hand.
    restarts: int = Field(alias="NRestarts", default=0)
    exit_kind: int = Field(alias="ExecMainCode", default=0)
    exit_status: int = Field(alias="ExecMainStatus", default=0)
    entered: str = Field(alias="ActiveEnterTimestamp", default="")
    changed: str = Field(alias="StateChangeTimestamp", default="")

    @classmethod
    def properties(cls) -> str:
        return ",".join(str(field.alias) for field in cls.model_fields.values())

    @classmethod
    def read(cls, shown: str) -> Self:
        return cls.model_validate(dict(line.partition("=")[::2] for line in shown.splitlines()))

    @property
    def is_missing(self) -> bool:
        """One whose file was removed goes on running."""
        return self.load == "not-found" and self.active == "inactive"

    @property
    def state(self) -> Literal["running", "starting", "failed", "stopped"]:
        if self.active in ("active", "reloading", "refreshing"):
            return "running"
        if self.active == "activating":
            return "failed" if self.sub.startswith("auto-restart") else "starting"
        is_broken = self.active == "failed" or self.load in ("bad-setting", "error")
        return "failed" if is_broken or self.result != "success" else "stopped"

    @property
    def changed_at(self) -> float | None:
        return _time(self.changed)

    @property
    def summary(self) -> str:
        causes = [self.active if self.sub == self.active else f"{self.active} ({self.sub})"]
        if self.load != "loaded":
            causes.append(f"unit file: {self.load}")
        if self.result != "success":
            causes.append(f"result {self.result}")
        if self.exit_kind == _EXITED and self.exit_status:
            causes.append(f"exit status {self.exit_status}")
        elif self.exit_kind in (_KILLED, _DUMPED):
            causes.append(f"signal {self.exit_status}")
        return ", ".join(causes)

    def as_instance(self, host: str) -> Instance:
        is_up = self.state == "running"
        exists = self.pid or self.state in ("running", "starting")
        return Instance(
            name=host,
            state=self.state,
            incarnation=self.invocation if exists else "",
            started_at=_time(self.entered) if is_up else None,
            detail="" if is_up else self.summary,
        )

    def may_have_history(self, now: float) -> bool:
        """Whether the journal could tell of failures that a restart has wiped from the state."""
        if not self.restarts or self.state == "stopped":
            return False
        return self.state != "running" or now - (self.changed_at or 0) < RECENT_SECONDS

    def problems(
        self, host: str, journal: Sequence[UnitFailure] | None, now: float
    ) -> list[Problem]:
        """`journal` is oldest first, and None if it was not read."""
        # Anything earlier came before the last start by hand.
        most = self.restarts + (self.state == "failed")
        failures = list(journal or [])[-most:] if most else []
        found = []
        kills = [at for at, result in failures if result == "oom-kill"]
        if kills or self.result == "oom-kill":
            at = kills[-1] if kills else self.changed_at or now
            detail = say("systemd.oom_killed", host=host, at=Moment(at=at))
            since = kills[0] if kills else at
            found.append(Problem(kind="oom_killed", detail=detail, instances=[host], since=since))
        if len(failures) >= _LOOP_FAILURES:
            began, (_, result) = failures[0][0], failures[-1]
            detail = say(
                "systemd.crash_loop",
                host=host,
                count=len(failures),
                since=Moment(at=began),
                result=result,
            )
            found.append(_crash_loop(detail, host, began))
        elif journal is None and self._seems_to_loop(now):
            detail = say("systemd.restarts", host=host, count=self.restarts, state=self.summary)
            found.append(_crash_loop(detail, host, None))
        return found

    def _seems_to_loop(self, now: float) -> bool:
        is_new = now - (self.changed_at or 0) < _JUST_STARTED_SECONDS
        is_unsteady = self.state == "failed" or (self.state != "stopped" and is_new)
        return self.restarts >= _LOOP_FAILURES and is_unsteady


def _crash_loop(detail: Phrase, host: str, since: float | None) -> Problem:
    return Problem(kind="crash_loop", detail=detail, instances=[host], since=since, is_symptom=True)


def _time(shown: str) -> float | None:
    """As in "Sun 2026-03-01 10:00:00 UTC". It is empty or "n/a" for what has not happened."""
    with suppress(ValueError):
        moment = datetime.strptime(shown.partition(" ")[2], "%Y-%m-%d %H:%M:%S UTC")  # noqa: DTZ007
        return moment.replace(tzinfo=UTC).timestamp()
    return None
