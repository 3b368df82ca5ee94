"""The keys that the bot logs in with, and those that it expects of hosts.

They are read for each connection, so that a mended file needs no restart.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import asyncssh

from agent.sources.protocols import SourceError
from config.ssh import SshSettings


@dataclass(frozen=True)
class Keys:
    known_hosts: asyncssh.SSHKnownHosts
    own: Sequence[asyncssh.SSHKeyPair]


@asynccontextmanager
async def load_keys(settings: SshSettings) -> AsyncIterator[Keys]:
    known_hosts = await asyncio.to_thread(_known_hosts, settings.known_hosts_file)
    own = [*await asyncio.to_thread(_from_file, settings)]
    async with AsyncExitStack() as held:
        if settings.agent:
            own += await _from_agent(held)
        yield Keys(known_hosts, own)


def host_key_error(
    name: str, host: str, port: int, keys: Keys, settings: SshSettings
) -> SourceError:
    path = settings.known_hosts_file
    add = (
        f"Check the output of `ssh-keyscan -p {port} {host}` with its owner, and add it to {path}."
    )
    if any(keys.known_hosts.match(host, "", port)):
        reason = f"the host key of {name} has changed: it is not one that {path} trusts"
        warning = "If the host was not rebuilt, someone may be intercepting the connection."
        return SourceError(reason, f"{warning} Otherwise remove its old line. {add}")
    return SourceError(f"the host key of {name} is unknown: {path} does not list it", add)


def _known_hosts(path: Path) -> asyncssh.SSHKnownHosts:
    try:
        return asyncssh.import_known_hosts(path.expanduser().read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        fix = "Point known_hosts_file at a file of host keys, as ssh-keyscan prints them."
        raise SourceError(f"cannot use known_hosts_file {path}: {_why(error)}", fix) from None


def _from_file(settings: SshSettings) -> Sequence[asyncssh.SSHKeyPair]:
    if settings.key_file is None:
        return []
    passphrase = settings.passphrase.get_secret_value() if settings.passphrase else None
    try:
        return asyncssh.load_keypairs([str(settings.key_file)], passphrase)
    except (OSError, ValueError) as error:
        fix = "Point key_file at a readable private key, and set passphrase if it has one."
        raise SourceError(f"cannot use key_file {settings.key_file}: {_why(error)}", fix) from None


async def _from_agent(held: AsyncExitStack) -> Sequence[asyncssh.SSHKeyPair]:
    fix = "Start the bot with SSH_AUTH_SOCK set, and load a key with ssh-add."
    if not (socket := os.environ.get("SSH_AUTH_SOCK")):
        raise SourceError("cannot use the SSH agent: SSH_AUTH_SOCK is not set", fix)
    try:
        agent = await held.enter_async_context(asyncssh.connect_agent(socket))
        keys = await agent.get_keys()
    except (OSError, ValueError) as error:
        raise SourceError(f"cannot use the SSH agent: {_why(error)}", fix) from None
    if not keys:
        raise SourceError("the SSH agent holds no key", fix)
    return keys


def _why(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
