"""Runs git with no settings but these, so that nothing in a repository or a home folder counts."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from agent.sources.git.settings import GitSettings
from agent.sources.protocols import SourceError
from agent.sources.shell.local import LocalMachine
from agent.sources.shell.machine import CommandOutcome

_VARIABLES = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "LC_ALL": "C",
}
_CONFIG = {
    "core.hooksPath": os.devnull,
    "core.attributesFile": str(Path(__file__).with_name("attributes")),
    "core.quotePath": "false",
    # A larger file is compared as a binary one is.
    "core.bigFileThreshold": "1m",
    "diff.script.xfuncname": (
        "!^[ \t]*(if|else|for|while|switch|catch|return)[ (]\n"
        "^[ \t]*(([a-z]+ )*function.*|([a-z]+ )+[A-Za-z_$][^=]*= (async )?\\(.*=>.*"
        "|([a-z]+ )*[A-Za-z_$][A-Za-z0-9_$]*\\([^()]*\\).*\\{)$"
    ),
    # What detaches itself could not be killed.
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "120",
}
_FOR_THE_NETWORK = re.compile(r"(?i)(?:https?|all|no)_proxy|SSH_AUTH_SOCK")
# Git asks it only for the host that it is set for, wherever a redirect leads.
_HELPER = """!f() { printf 'username=%s\\npassword=%s\\n' "$GIT_NAME" "$GIT_SECRET"; }; f"""


async def run_git(
    folder: Path,
    arguments: Sequence[str],
    seconds: float,
    max_bytes: int,
    access: Mapping[str, str] | None = None,
) -> CommandOutcome:
    """One that is stopped or cancelled is killed, with all that it has started."""
    config = [part for key, value in _CONFIG.items() for part in ("-c", f"{key}={value}")]
    machine = LocalMachine({**_VARIABLES, **(access or {})})
    outcome = await machine.run(
        ["git", f"--git-dir={folder}", *config, *arguments], seconds, max_bytes
    )
    if outcome.status is None and not outcome.truncated:
        raise SourceError(f"git gave no answer within {seconds:g} s", "Check the network.")
    return outcome


def access_to(address: str, settings: GitSettings) -> dict[str, str]:
    """The variables for a fetch. A credential is in no argument and no file. It may read one."""
    ssh = ["ssh", "-o", "BatchMode=yes", "-o", "StrictHostKeyChecking=yes"]
    ssh += ["-o", "ConnectTimeout=20", "-o", "ServerAliveInterval=30", "-o", "ForwardAgent=no"]
    if settings.key_file:
        ssh += ["-o", "IdentitiesOnly=yes", "-i", str(settings.key_file)]
    if settings.known_hosts_file:
        ssh += ["-o", f'UserKnownHostsFile="{settings.known_hosts_file}"']
    variables = {key: value for key, value in os.environ.items() if _FOR_THE_NETWORK.fullmatch(key)}
    variables["GIT_SSH_COMMAND"] = shlex.join(ssh)
    if settings.ca_file:
        variables["GIT_SSL_CAINFO"] = str(settings.ca_file)
    if token := _token(settings):
        origin = "/".join(address.split("/")[:3])
        usual_name = "x-token-auth" if origin.endswith("/bitbucket.org") else "x-access-token"
        variables |= {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"credential.{origin}.helper",
            "GIT_CONFIG_VALUE_0": _HELPER,
            "GIT_NAME": settings.username or usual_name,
            "GIT_SECRET": token,
        }
    return variables


def _token(settings: GitSettings) -> str:
    if settings.token_file is None:
        return settings.token.get_secret_value() if settings.token else ""
    try:
        return settings.token_file.read_text("utf-8", errors="replace").strip()
    except OSError as error:
        reason = f"cannot read {settings.token_file}: {error.strerror}"
        raise SourceError(reason, "Correct token_file.") from None
