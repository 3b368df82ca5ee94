import asyncio
import socket
import subprocess
from pathlib import Path

import pytest

from agent.catalog import Catalog
from agent.sources.protocols import SourceError
from agent.sources.shell.remote import RemoteMachine
from agent.sources.shell.tools import check_commands, diagnostic_tool
from config.commands import CommandSettings
from config.ssh import SshSettings
from tests.servers.programs import program, running
from tests.servers.sshd import access_to, make_key, sshd
from tests.support.machines import MachineContract
from tests.support.ports import free_port
from tests.support.sources import around, worded

# Ends the sshd process that serves this session, which is the parent of `timeout`.
HANG_UP = "kill -9 $(ps -o ppid= -p $PPID)"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with sshd(tmp_path_factory.mktemp("sshd")) as started:
        yield started


@pytest.fixture
def access(server, tmp_path):
    return access_to(tmp_path / "access", server)


@pytest.fixture
async def machine(access):
    made = RemoteMachine(access["hosts"][0], SshSettings(**access), 60)
    yield made
    await made.close()


async def greet(access, seconds=60, **changes):
    settings = SshSettings(**access | changes)
    machine = RemoteMachine(settings.hosts[0], settings, seconds)
    try:
        return (await machine.run(["echo", "hello"], 60, 100)).stdout
    finally:
        await machine.close()


class TestRemoteMachine(MachineContract):
    pass


async def test_more_commands_than_sshd_allows_at_once_share_one_login(machine, server):
    logins = server.log.count("Accepted publickey")
    runs = [machine.run(["sh", "-c", f"sleep 0.3; echo {n}"], 60, 100) for n in range(25)]
    assert [int(outcome.stdout) for outcome in await asyncio.gather(*runs)] == list(range(25))
    assert server.log.count("Accepted publickey") == logins + 1


async def test_a_command_that_loses_its_connection_is_not_run_again(machine, tmp_path):
    script = f'echo ran >> "$0"; sleep 0.5; {HANG_UP}'
    with pytest.raises(SourceError, match=r"lost the connection|did not confirm"):
        await machine.run(["sh", "-c", script, str(tmp_path / "runs")], 60, 100)
    assert (await machine.run(["cat", str(tmp_path / "runs")], 60, 100)).stdout == "ran\n"


async def test_an_unknown_host_key_is_refused_until_it_is_listed(machine, access, server):
    known_hosts, logins = Path(access["known_hosts_file"]), server.log.count("Accepted")
    known_hosts.write_text("")
    with pytest.raises(SourceError, match=f"host key of {server.address} is unknown") as error:
        await machine.run(["true"], 60, 100)
    assert server.log.count("Accepted") == logins
    scan = error.value.fix.split("`")[1].split()
    known_hosts.write_bytes(subprocess.run(scan, capture_output=True, check=True).stdout)
    assert (await machine.run(["true"], 60, 100)).status == 0


async def test_a_changed_host_key_is_refused(access, server, tmp_path):
    other = Path(f"{make_key(tmp_path / 'other')}.pub").read_text()
    Path(access["known_hosts_file"]).write_text(f"[127.0.0.1]:{server.port} {other}")
    with pytest.raises(SourceError, match="has changed") as error:
        await greet(access)
    assert "intercepting" in error.value.fix


async def test_known_hosts_may_be_hashed_or_saved_on_windows(access):
    path = Path(access["known_hosts_file"])
    subprocess.run([program("ssh-keygen"), "-Hf", path], check=True, capture_output=True)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert await greet(access) == "hello\n"


@pytest.mark.parametrize("setting", ["key_file", "known_hosts_file"])
@pytest.mark.parametrize("content", [None, b"rubbish\n", b"\xff\xfe\x00"])
async def test_a_file_that_cannot_be_used_is_named(access, tmp_path, setting, content):
    if content:
        (tmp_path / "bad").write_bytes(content)
    with pytest.raises(SourceError, match=f"cannot use {setting} .*bad"):
        await greet(access, **{setting: tmp_path / "bad"})


async def test_a_key_that_is_refused_is_tried_once(access, server, tmp_path):
    tries = server.log.count("authenticating user")
    with pytest.raises(SourceError, match="refused the key") as error:
        await greet(access, key_file=make_key(tmp_path / "stranger"))
    assert "authorized_keys" in error.value.fix
    assert server.log.count("authenticating user") <= tries + 1


async def test_a_key_with_a_passphrase(access, server, tmp_path):
    key = make_key(tmp_path / "locked", "open sesame")
    server.authorize(key)
    assert await greet(access, key_file=key, passphrase="open sesame") == "hello\n"
    for wrong in (None, "open barley"):
        with pytest.raises(SourceError, match=r"cannot use key_file .*[Pp]assphrase"):
            await greet(access, key_file=key, passphrase=wrong)


async def test_a_key_in_an_agent(access, tmp_path, monkeypatch):
    agent, by_agent = tmp_path / "agent", {"key_file": None, "agent": True}
    monkeypatch.setenv("SSH_AUTH_SOCK", str(agent))
    with pytest.raises(SourceError, match="cannot use the SSH agent"):
        await greet(access, **by_agent)
    with running([program("ssh-agent"), "-D", "-a", agent], tmp_path / "log", agent.exists):
        with pytest.raises(SourceError, match="holds no key"):
            await greet(access, **by_agent)
        subprocess.run([program("ssh-add"), "-q", access["key_file"]], check=True)
        assert await greet(access, **by_agent) == "hello\n"


async def test_a_jump_host_is_used_and_both_keys_are_checked(server, tmp_path):
    with sshd(tmp_path / "jump") as jump:
        access = access_to(tmp_path / "access", server, jump) | {"jump_host": jump.address}
        assert await greet(access) == "hello\n"
        assert "Accepted publickey" in jump.log
        for listed, unlisted in ((server, jump), (jump, server)):
            Path(access["known_hosts_file"]).write_text(listed.known_host)
            with pytest.raises(SourceError, match=f"{unlisted.address} is unknown"):
                await greet(access)


async def test_a_closed_port_is_named(access):
    with pytest.raises(SourceError, match=r"cannot reach 127.0.0.1:\d+: Connection refused"):
        await greet(access, hosts=[f"127.0.0.1:{free_port()}"], retries=0)


async def test_connecting_is_retried_a_bounded_number_of_times(access):
    calls = []

    def hang_up(_, writer):
        calls.append(writer.close())

    async with await asyncio.start_server(hang_up, "127.0.0.1") as rude:
        with pytest.raises(SourceError, match="cannot reach"):
            await greet(access, hosts=["127.0.0.1"], port=rude.sockets[0].getsockname()[1])
    assert len(calls) == 3


async def test_a_host_that_says_nothing_is_given_up_on(access):
    with (
        socket.create_server(("127.0.0.1", 0)) as mute,
        pytest.raises(SourceError, match="no answer within 1 s"),
    ):
        await greet(access, 1, hosts=[f"127.0.0.1:{mute.getsockname()[1]}"])


async def test_a_diagnostic_command_runs_on_the_host_that_is_named(server, tmp_path):
    with sshd(tmp_path / "second") as second:
        ssh = access_to(tmp_path / "access", server, second)
        commands = {"port": CommandSettings(run=["printenv", "SSH_CONNECTION"], ssh=ssh)}
        tool = diagnostic_tool(commands, "production", around().redactor)
        for args, host in (({}, server), ({"instance": second.address}, second)):
            finding = await tool.invoke({"command": "port", **args}, Catalog("production"))
            assert worded(*finding.facts).endswith(f"127.0.0.1 {host.port}")


async def test_the_doctor_looks_for_programs_and_runs_none(access, tmp_path):
    dead = f"127.0.0.1:{free_port()}"
    commands = {
        "there": CommandSettings(run=["touch", str(tmp_path / "ran")], ssh=access),
        "missing": CommandSettings(run=["no-such-tool"], ssh=access),
        "dead": CommandSettings(run=["df"], ssh=access | {"hosts": [dead], "retries": 0}),
    }
    checks = await check_commands(commands)
    assert [(c.state, bool(c.fix)) for c in checks] == [("ok", False), *[("failed", True)] * 2]
    assert not (tmp_path / "ran").exists()
