"""What `watchmate doctor` asks of one host. It changes nothing."""

from collections.abc import Sequence

from agent.sources.protocols import SourceError
from agent.sources.source import Check, failed_check
from agent.sources.systemd.host import Host
from agent.sources.systemd.settings import SystemdSettings


async def check_host(host: Host, units: Sequence[str], settings: SystemdSettings) -> list[Check]:
    try:
        version = await host.version()
    except SourceError as error:
        return [failed_check(f"{host.name}: connection", error)]
    checks = [Check(f"{host.name}: connection", "ok", f"systemd {version}"), await _journal(host)]
    checks += [await _unit(host, unit) for unit in units]
    if not settings.user_manager:
        try:
            checks += await _permissions(host, units, settings.sudo)
        except SourceError as error:
            checks.append(failed_check(f"{host.name}: restart", error))
    return checks


async def _journal(host: Host) -> Check:
    name = f"{host.name}: journal"
    try:
        await host.require_journal()
    except SourceError as error:
        return failed_check(name, error)
    return Check(name, "ok", "readable")


async def _unit(host: Host, unit: str) -> Check:
    name = f"{host.name}: {unit}"
    try:
        return Check(name, "ok", (await host.state(unit)).summary)
    except SourceError as error:
        return failed_check(name, error)


async def _permissions(host: Host, units: Sequence[str], sudo: bool) -> list[Check]:
    user = (await host.run(["id", "-un"])).stdout.strip().rpartition("\n")[2]
    if sudo:
        return [await _sudo(host, unit, user) for unit in units]
    name = f"{host.name}: restart"
    if user == "root":
        return [Check(name, "ok", "allowed, as root")]
    fix = (
        "To act on this host, set sudo: true and add a sudoers line; see docs/reference/systemd.md."
    )
    return [Check(name, "warning", f"{user} can restart only what polkit allows", fix)]


async def _sudo(host: Host, unit: str, user: str) -> Check:
    name = f"{host.name}: restart {unit}"
    # With -l, sudo only says whether it would run the command.
    if (await host.run(["sudo", "-n", "-l", *host.action("restart", unit)])).status == 0:
        return Check(name, "ok", "sudo allows it")
    fix = f"Add to sudoers: {user} ALL=(root) NOPASSWD: /usr/bin/systemctl restart {unit}"
    return Check(name, "failed", "sudo does not allow it without a password", fix)
