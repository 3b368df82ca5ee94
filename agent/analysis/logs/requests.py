"""HTTP requests, in access logs and in other lines."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from agent.analysis.logs.entry import Request
from agent.analysis.logs.shapes import CACHED_SHAPES, key_of_shape
from agent.analysis.logs.table import compiled, expanded, of_kind

# The commonest row of the table, as nginx and Apache write it, which is tried before any other.
COMBINED = re.compile(
    r"[\d.:a-f]++ - [^ ]++ \[(\d\d/[A-Z][a-z][a-z]/\d{4}:\d\d:\d\d:\d\d [+-]\d{4})\]"
    r' ?"([^"\\]*+(?:\\.[^"\\]*+)*+)" ([1-5]\d\d)(?: |$)'
)
# What `describe_request` makes of one.
REQUEST = re.compile(r"[A-Z]+ (/\S*) ([1-5]\d\d)$")

_PATTERNS = [pattern for row in of_kind("request") for pattern in row.patterns]
_WITHOUT_METHOD = [pattern for pattern in _PATTERNS if "(?P<method>" not in pattern]
_METHOD = re.compile(expanded("%{METHOD}"))
_THREE_DIGITS = re.compile(r"\d(?<![\w.]\d)\d\d(?![\w/]|\.\d)")
# Each row of the table needs one of these, and most messages have none.
_OF_A_REQUEST = re.compile(expanded("%{REQUEST_WORD}"))
_SEARCHED_CHARACTERS = 2000
# What a request's own pattern did not find may stand anywhere in the message.
_ELSEWHERE = {
    "duration": rf"(?<![\w./-])({expanded('%{DURATION}')})\b",
    "method": rf"\b({expanded('%{METHOD}')})\b",
    "path": r'(?:(?i:path|ur[il])"?[=:] ?"?|[A-Z]{3} )(/[^\s",]*)',
}
_SECONDS_IN = {"seconds": 1.0, "milliseconds": 1e-3, "microseconds": 1e-6, "nanoseconds": 1e-9}
_UNITS = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ns": 1e-9}
_QUANTITY = re.compile(r"(\d{1,20}(?:\.\d+)?) ?([nuµμm]?s|[hm])")
_NUMBER = re.compile(r"(?<![-\d.])\d{1,20}(?:\.\d+)?(?:e-\d+)?")
_NUMBERS = re.compile(r"(?:[\d.e, -]| : )++")
_PATH_DEPTH = 5


def find_request(message: str) -> dict[str, slice] | None:
    """Where a message has the parts of the request that it reports, if it reports one."""
    text = message[:_SEARCHED_CHARACTERS]
    if not (_THREE_DIGITS.search(text) and _OF_A_REQUEST.search(text)):
        return None
    for pattern in _PATTERNS if _METHOD.search(text) else _WITHOUT_METHOD:
        if found := compiled(pattern).search(text):
            spans = spans_of(found)
            for role, elsewhere in _ELSEWHERE.items():
                if role not in spans and (part := compiled(elsewhere).search(text)):
                    spans[role] = slice(*part.span(1))
            return spans
    return None


@lru_cache(maxsize=CACHED_SHAPES)
def glance(shape: bytes) -> tuple[dict[str, slice] | None, bytes | None]:
    """What `find_request` and `key_of_shape` say of every message of this shape."""
    return find_request(shape.decode()), key_of_shape(shape)


def request_in(message: str, spans: dict[str, slice]) -> Request | None:
    """`spans` are those of `find_request`."""
    request = request_of({role: message[span] for role, span in spans.items()})
    return request if http_status(request) else None


def spans_of(found: re.Match[str]) -> dict[str, slice]:
    groups = found.groupdict().items()
    return {role: slice(*found.span(role)) for role, text in groups if text is not None}


def request_of(parts: Mapping[str, Any]) -> Request:
    """From the texts or numbers that a format has for each role."""
    method, target = str(parts.get("method", "")), str(parts.get("path", ""))
    if line := str(parts.get("request", "")):
        verb, _, rest = line.partition(" ")
        if rest and verb.isalpha():
            method, target = verb.upper(), rest.partition(" HTTP/")[0]
        elif not target:
            target = line
    code = str(parts["status"]).removesuffix(".0")
    return Request(
        int(code) if len(code) <= 3 and code.isdecimal() else 0,
        method,
        target,
        _seconds(parts),
        str(parts.get("upstream", "")),
        str(parts.get("upstream_status", "")),
        str(parts.get("upstream_name", "")),
    )


def http_status(request: Request) -> int | None:
    return request.status if 100 <= request.status < 600 else None


def _seconds(parts: Mapping[str, Any]) -> float | None:
    """A `duration` counts only if it names its unit. Several numbers are several tries."""
    for role in (*_SECONDS_IN, "duration"):
        if role in parts:
            if not isinstance(text := parts[role], str):
                return text * _SECONDS_IN[role] if role != "duration" and 0 <= text < 1e15 else None
            if text[-1:] == "s" and (quantities := _QUANTITY.findall(text)):
                return sum(float(number) * _UNITS[unit] for number, unit in quantities)
            if (
                role != "duration"
                and _NUMBERS.fullmatch(text)
                and (numbers := _NUMBER.findall(text))
            ):
                return sum(map(float, numbers)) * _SECONDS_IN[role]
    return None


def describe_request(request: str, status: int) -> str:
    """Method, route and status. The query and a file's name would make each request unique."""
    target = request.strip().partition(" HTTP/")[0].partition("?")[0]
    if "://" in target or ("." not in target and target.count("/") <= _PATH_DEPTH):
        return f"{target} {status}"
    parts = target.split("/")
    if len(parts) > _PATH_DEPTH + 1:
        parts[_PATH_DEPTH + 1 :] = ["*"]
    elif len(parts) > 2 and "." in parts[-1]:
        parts[-1] = "*." + parts[-1].rpartition(".")[2]
    return f"{'/'.join(parts)} {status}"
