"""An SSH connection whose host key was checked. Importing this loads asyncssh, which is slow."""

import asyncio
import os
from contextlib import AsyncExitStack, suppress

import asyncssh
import stamina

from agent.sources.protocols import SourceError
from agent.sources.shell.machine import Capture, CommandOutcome
from agent.sources.shell.ssh_keys import Keys, host_key_error, load_keys
from config.ssh import SshSettings, read_address

_SSH_PORT = 22
_KEEPALIVE_SECONDS = 5
_NETWORK_FIX = "Check the host's name and port, the network, and that sshd runs."


class _Transient(SourceError):
    pass


class SshConnection:
    def __init__(
        self, name: str, client: asyncssh.SSHClientConnection, held: AsyncExitStack
    ) -> None:
        self._name = name
        self._client = client
        # When the host goes away, the connection to its jump host must go too.
        self._closing = asyncio.create_task(self._release(held))

    @property
    def is_open(self) -> bool:
        return not self._client.is_closed()

    async def run(self, line: str, timeout_seconds: float, max_bytes: int) -> CommandOutcome:
        capture = Capture(max_bytes)
        try:
            async with asyncio.timeout(timeout_seconds):
                channel, _ = await self._client.create_session(
                    lambda: _Listener(capture), line, encoding=None
                )
        except (asyncssh.Error, OSError) as error:
            reason = f"{self._name} did not confirm the command: {error or 'no answer in time'}"
            raise SourceError(reason, _NETWORK_FIX) from None
        try:
            with suppress(OSError):
                channel.write_eof()
            await capture.wait(timeout_seconds)
            if capture.has_ended and channel.get_returncode() is None:
                reason = f"lost the connection to {self._name} while the command ran"
                raise SourceError(reason, _NETWORK_FIX)
            return capture.outcome(channel.get_returncode())
        finally:
            if not capture.has_ended:
                with suppress(OSError):
                    channel.kill()
            channel.close()

    async def close(self) -> None:
        self._client.close()
        await self._closing

    async def _release(self, held: AsyncExitStack) -> None:
        async with held:
            await self._client.wait_closed()


class _Listener(asyncssh.SSHClientSession[bytes]):
    def __init__(self, capture: Capture) -> None:
        self._capture = capture

    def data_received(self, data: bytes, datatype: int | None) -> None:
        self._capture.add(data, is_stderr=datatype == asyncssh.EXTENDED_DATA_STDERR)

    def connection_lost(self, exc: Exception | None) -> None:
        self._capture.end()


async def connect(name: str, settings: SshSettings, seconds: float) -> SshConnection:
    """`seconds` covers every attempt."""
    attempts = stamina.retry_context(
        on=_Transient, attempts=settings.retries + 1, wait_max=2, wait_jitter=0.2
    )
    try:
        async with asyncio.timeout(seconds):
            async for attempt in attempts:
                with attempt:
                    connection = await _connect_once(name, settings)
    except TimeoutError:
        through = f" through {settings.jump_host}" if settings.jump_host else ""
        reason = f"cannot reach {name}{through}: no answer within {seconds:g} s"
        raise SourceError(reason, _NETWORK_FIX) from None
    return connection


async def _connect_once(name: str, settings: SshSettings) -> SshConnection:
    async with AsyncExitStack() as held, load_keys(settings) as keys:
        jump = None
        if settings.jump_host:
            jump = await _log_in(settings.jump_host, _SSH_PORT, settings, keys, None)
            await held.enter_async_context(jump)
        client = await _log_in(name, settings.port, settings, keys, jump)
        await held.enter_async_context(client)
        return SshConnection(name, client, held.pop_all())


async def _log_in(
    name: str,
    usual_port: int,
    settings: SshSettings,
    keys: Keys,
    jump: asyncssh.SSHClientConnection | None,
) -> asyncssh.SSHClientConnection:
    address = read_address(name)
    user, port = address.user or settings.user, address.port or usual_port
    try:
        return await asyncssh.connect(
            address.host,
            port,
            username=user or (),
            tunnel=jump,
            known_hosts=keys.known_hosts,
            client_keys=keys.own,
            preferred_auth="publickey",
            keepalive_interval=_KEEPALIVE_SECONDS,
            # Nothing but the settings decides whom the bot trusts, and as whom it logs in.
            config=None,
            agent_path=None,
            x509_trusted_certs=None,
            gss_host=None,
        )
    except asyncssh.HostKeyNotVerifiable:
        raise host_key_error(name, address.host, port, keys, settings) from None
    except asyncssh.PermissionDenied:
        whose = user or "the bot's own user"
        fix = "Check user, and add the public key to that user's authorized_keys."
        raise SourceError(f"{name} refused the key for {whose}", fix) from None
    except asyncssh.KeyExchangeFailed as error:
        fix = f"Check that {settings.known_hosts_file} has a type of key that the host still has."
        raise SourceError(f"cannot agree on keys with {name}: {error}", fix) from None
    except (asyncssh.Error, OSError) as error:
        raise _Transient(f"cannot reach {name}: {_cause(error)}", _NETWORK_FIX) from None


def _cause(error: Exception) -> str:
    # asyncio words every failure as "Connect call failed". Name lookups have negative numbers.
    if isinstance(error, OSError) and (error.errno or 0) > 0:
        return os.strerror(error.errno or 0)
    return str(error) or "the connection was lost"
