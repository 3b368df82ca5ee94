"""The host names in a workload's settings, which hint at what it calls."""

import re
from collections.abc import Iterator

_HOST = r"[a-z0-9][a-z0-9.-]{0,252}+"
_IN_URL = re.compile(rf"(?<=[a-z0-9]):///?(?:[^\s\"']{{0,256}}@)?({_HOST})(?![_$@{{])")
_WITH_PORT = re.compile(rf"(?<![^\s,;=\"'(@])({_HOST}):(\d{{2,5}})(?![^\s,;/?\"')])")
_UNDER_HOST_KEY = re.compile(
    r"(?:host|hostname|addr|address|endpoint|server|broker)(?:e?s)?[\"']?[ \t]{0,4}[:=][ \t]{0,4}"
    rf"[\"']?({_HOST})(?=[,;\"'\s]|$)"
)
_NO_CALL = re.compile(
    r"(?:^\s*(?:#|//)|xmlns|schema|image|origin|allowed|cors|public|advertise|listen|redirect|no_proxy)"
)
_SECRET_KEY = re.compile(r"pass|pwd|secret|token|key|credential")
_NO_HOST = re.compile(r"localhost|127\.[\d.]+|0\.0\.0\.0|\d+(\.\d+){0,2}|true|false|null|none")
_MOST_CHARACTERS = 100_000


def hosts_in(text: str) -> set[str]:
    lines = text[:_MOST_CHARACTERS].lower().splitlines()
    found = {host.rstrip(".") for line in lines for host in _hosts(line)}
    return {host for host in found if not _NO_HOST.fullmatch(host)}


def _hosts(line: str) -> Iterator[str]:
    key = re.split("[=:]", line, maxsplit=1)[0]
    if _NO_CALL.search(key):
        return
    yield from _IN_URL.findall(line)
    # What looks like host:port may be user:password.
    if not _SECRET_KEY.search(key):
        yield from (
            host
            for host, port in _WITH_PORT.findall(line)
            if int(port) >= 80 and host != key.strip()
        )
        yield from _UNDER_HOST_KEY.findall(line)
