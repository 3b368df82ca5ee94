"""The source: each of its hosts holds one instance of every unit that a service names."""

import asyncio

from agent.sources.common.log_records import MisconfiguredLogs
from agent.sources.protocols import Logs, Signal, Subject
from agent.sources.shell.local import LocalMachine
from agent.sources.shell.machine import Machine
from agent.sources.shell.remote import RemoteMachine
from agent.sources.source import Check, Hosting, Source, Surroundings
from agent.sources.systemd.controls import UnitControls
from agent.sources.systemd.doctor import check_host
from agent.sources.systemd.host import Host, full_name
from agent.sources.systemd.settings import SystemdSettings
from agent.sources.systemd.unit import Unit
from config.services import LogSettings


class Systemd(Source):
    def __init__(self, settings: SystemdSettings, around: Surroundings) -> None:
        super().__init__(around)
        self._settings = settings
        machines: list[Machine] = [
            RemoteMachine(host, settings, settings.timeout_seconds) for host in settings.hosts
        ]
        self._hosts = [Host(m, settings, around.redactor) for m in machines or [LocalMachine()]]
        # The units that services run as, for `check`.
        self._hosted: set[str] = set()

    def hosting(self, subject: Subject, name: str) -> Hosting:
        name = full_name(name)
        self._hosted.add(name)
        unit = Unit(name, self._hosts, self.around)
        status = Signal(unit, f"systemd {self.name}: {name}")
        return Hosting(status, shell=unit, logs=self._journal(name))

    def logs(self, subject: Subject, settings: LogSettings | None) -> Signal[Logs] | None:
        if settings is None:
            return None
        if unknown := sorted(settings.match.keys() - {"unit"}):
            reason = f"logs.match of a systemd source takes unit, not {unknown[0]!r}"
            return Signal(MisconfiguredLogs(reason), f"journal {self.name}")
        return self._journal(full_name(settings.match.get("unit") or subject.names[0]))

    def controls(self, name: str) -> UnitControls:
        return UnitControls(full_name(name), self._hosts, self._settings.stay_up_seconds)

    async def check(self) -> list[Check]:
        units = sorted(self._hosted)
        found = await asyncio.gather(*(check_host(h, units, self._settings) for h in self._hosts))
        return [check for checks in found for check in checks]

    async def close(self) -> None:
        await asyncio.gather(*(host.machine.close() for host in self._hosts))

    def _journal(self, unit: str) -> Signal[Logs]:
        return Signal(Unit(unit, self._hosts, self.around), f"journal {self.name}: {unit}")
