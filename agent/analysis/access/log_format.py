"""Reads the lines that an nginx log_format writes."""

import re

from agent.analysis.access.directive import format_in
from agent.analysis.access.request import (
    HttpRequest,
    method_and_path,
    nginx_time,
    path_of,
    total_seconds,
    unless_blank,
)

_MAX_FORMAT_CHARACTERS = 10_000
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))", re.ASCII)


def _for_each_try(value: str) -> str:
    return rf"(?:{value}|-)?(?:(?:, | : )(?:{value}|-)){{0,32}}"


_SECONDS = r"\d{1,9}+\.\d{3}"
_COUNT = r"\d{1,20}+"
# Each has a longest length, so trying one at every place in a line still takes linear time.
_SHAPES = {
    "status": r"\d{3}",
    "time_local": r"\d\d/\w{3}/\d{4}:\d\d:\d\d:\d\d [+-]\d{4}",
    "time_iso8601": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:[+-]\d\d:\d\d|Z)",
    "msec": r"\d{10}\.\d{3}",
    "request_time": _SECONDS,
    "request_length": _COUNT,
    "bytes_sent": _COUNT,
    "body_bytes_sent": rf"(?:{_COUNT}|-)",
    "upstream_addr": _for_each_try(r"(?:unix:|\[[\w:.%]{2,60}+\])?[\w./@-]{0,200}+(?::\d{1,5}+)?"),
    "upstream_status": _for_each_try(r"\d{3}"),
    **dict.fromkeys(
        ("upstream_response_time", "upstream_connect_time", "upstream_header_time"),
        _for_each_try(_SECONDS),
    ),
    **dict.fromkeys(
        ("upstream_response_length", "upstream_bytes_received", "upstream_bytes_sent"),
        _for_each_try(_COUNT),
    ),
}
# The variables that can fill each part of a request, best first.
_PARTS = {
    "time": ("msec", "time_iso8601", "time_local"),
    "request": ("request",),
    "method": ("request_method",),
    "path": ("request_uri", "uri", "document_uri"),
    "status": ("status",),
    "seconds": ("request_time", "upstream_response_time"),
    "upstream": ("upstream_addr", "proxy_upstream_name", "proxy_host"),
    "upstream_status": ("upstream_status",),
    "upstream_name": ("proxy_upstream_name", "proxy_host"),
}


class LogFormat:
    def __init__(self, text: str) -> None:
        """Takes the whole directive, its quoted pieces, or only the string. Raises ValueError."""
        if len(text) > _MAX_FORMAT_CHARACTERS:
            raise ValueError(f"log_format is longer than {_MAX_FORMAT_CHARACTERS:,} characters")
        layout, escape = format_in(text)
        pieces = _VARIABLE.split(layout)
        literals = pieces[::3]
        names = [(a or b).lower() for a, b in zip(pieces[1::3], pieces[2::3], strict=True)]
        _check(names, literals)
        self._pattern = re.compile(_pattern(names, literals, escape))
        groups = {
            part: next((names.index(name) + 1 for name in variables if name in names), None)
            for part, variables in _PARTS.items()
        }
        # The pattern ends with an empty group, which stands in for what the format lacks.
        self._groups = [group or len(names) + 1 for group in groups.values()]
        found = {part for part, group in groups.items() if group}
        # The fields of a Request that its lines can fill.
        self.fields = frozenset(
            found - {"request"} | {"method", "path"} if "request" in found else found
        )

    def read(self, line: str) -> HttpRequest | None:
        """None if the line does not fit."""
        # Blanks at its end are usually stray, but may part an empty last value from the rest.
        found = self._pattern.match(line.strip()) or self._pattern.match(line.rstrip("\r\n"))
        if found is None:
            return None
        time, request, method, target, status, seconds, upstream, answers, name = found.group(
            *self._groups
        )
        method, path = method_and_path(request) if request else (method, path_of(target))
        return HttpRequest(
            nginx_time(time) if time else None,
            "" if method == "-" else method,
            path,
            int(status),
            total_seconds(seconds) if seconds else None,
            unless_blank(upstream),
            unless_blank(answers),
            unless_blank(name),
        )


def _check(names: list[str], literals: list[str]) -> None:
    if not names:
        raise ValueError(
            "log_format has no $variable; paste the directive from nginx.conf, not its name, "
            "and in single quotes if a shell is involved"
        )
    if any("${" in literal for literal in literals):
        raise ValueError("log_format has a ${ with no variable name and closing brace")
    if "status" not in names:
        raise ValueError("log_format has no $status, so failures cannot be told from successes")


def _pattern(names: list[str], literals: list[str], escape: str) -> str:
    """A free value ends where the fixed text and shaped values after it first fit.

    That choice is an atomic group and never revisited, which is what keeps matching linear.
    """
    runs = [re.escape(literals[0])]
    for position, name in enumerate(names):
        before, after = literals[position], literals[position + 1]
        if name in _SHAPES:
            runs[-1] += f"({_SHAPES[name]})"
        elif not before and position and names[position - 1] not in _SHAPES:
            # Nothing parts the two. In $host$request_uri a slash does; in $uri$args, nothing need.
            if name in _PARTS["path"]:
                runs[-1] += '(?=/|[\\s"]|$)'
                runs.append("(.*?)")
            else:
                runs[-1] += "()"
        elif before.endswith('"') and after.startswith('"') and escape != "none":
            runs.append(r'([^"\\]*+(?:\\.[^"\\]*+)*+)')
        else:
            runs.append("(.*?)")
        runs[-1] += re.escape(after)
    runs[-1] += "$()"
    return "".join(f"(?>{run})" for run in runs)
