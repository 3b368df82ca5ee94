"""Lines made of named fields: JSON and logfmt."""

import json
import re
from collections.abc import Callable
from typing import Any

from agent.analysis.digests import Level
from agent.analysis.logs.entry import Entry
from agent.analysis.logs.levels import (
    level_by_words,
    level_named,
    level_numbered,
    level_of_request,
)
from agent.analysis.logs.requests import describe_request, find_request
from agent.analysis.logs.traces import exceptions_in

Fields = dict[str, Any]

# Each role's field names, best first. Nested names are joined with dots.
_NAMES = {
    "time": "@timestamp timestamp time ts datetime asctime @t t.$date t time_iso8601 time_local "
    "start_time timemillis instant.epochsecond created date 时间",
    "level": "level severity levelname level_name log.level loglevel log_level lvl severity_text "
    "severitytext @l levelno priority 级别",
    "message": "message msg event @m @mt log text body short_message 消息 内容",
    "error": "error err error.message err.message exception.message thrown.message error_message "
    "exception exc_info exc @x stack_trace stacktrace stack traceback 错误",
    "error_type": "error.type err.type error.kind err.name exception.type thrown.name error_type",
    "status": "status status_code statuscode http_status http.status http.status_code "
    "http.resp.status http.response.status_code res.statuscode response.status response_code "
    "httprequest.status downstreamstatus",
    "method": "method request_method http.method http.req.method req.method request.method",
    "path": "path uri request_uri url url.path http.req.path req.url request.uri request",
    "peer": "upstream dependency peer upstream_host",
}
_ROLES = {
    name: (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())
}
_PARENTS = {name[:dot] for name in _ROLES for dot in range(len(name)) if name[dot] == "."}
_LOGFMT_START = re.compile(r'[\w.@-]+=(?:"(?:[^"\\]|\\.)*+"|\S*+) +[\w.@-]+=')
_LOGFMT_PAIR = re.compile(r'(?<![^ ])([\w.@-]+)=(?:"((?:[^"\\]|\\.)*+)"?|(\S*))')
_JSON_PAIR = re.compile(r'"([\w.@-]{1,40})": ?(?:"((?:[^"\\]|\\.)*+)"?|([\d.]+))')


def read_fields(text: str) -> Fields | None:
    if text.startswith("{"):
        try:
            fields: Fields = json.loads(text, strict=False)
        except (ValueError, RecursionError):
            # A line that was cut short still has its first fields.
            return _pairs(_JSON_PAIR, text) or None
        return fields
    return _pairs(_LOGFMT_PAIR, text) if _LOGFMT_START.match(text) else None


def entry_from_fields(
    text: str, fields: Fields, read_time: Callable[[str | float], float | None]
) -> Entry:
    found: Fields = {}
    _collect(fields, "", found, {})
    time = read_time(found["time"]) if "time" in found else None
    named = _level(found, fields)
    status = _status(found.get("status"))
    message = str(found.get("message", "")).strip()
    if "\n" in message:
        message = ": ".join(dict.fromkeys([message.partition("\n")[0], *exceptions_in(message)]))
    if status is None:
        status = find_request(message)
    elif not message and "path" in found:
        message = describe_request(f"{found.get('method', '')} {found['path']}", status)
    elif str(status) not in message:
        message = f"{message} status {status}".lstrip()

    error = _error(found)
    if status is not None:
        level = level_of_request(status, named)
    else:
        level = named or ("error" if error else level_by_words(message))
    if error and error not in message:
        message = f"{message}: {error}" if message else error
    if "peer" in found and level not in ("debug", "info") and str(found["peer"]) not in message:
        message = f"{message} upstream {found['peer']}"
    return Entry(
        text,
        message or text,
        time,
        level,
        status,
        names_time=time is not None,
        names_level=named is not None,
        structured=True,
    )


def _pairs(pair: re.Pattern[str], text: str) -> Fields:
    pairs = reversed(pair.findall(text))
    return {
        name: bare or quoted.replace('\\"', '"').replace("\\n", "\n")
        for name, quoted, bare in pairs
    }


def _collect(fields: Fields, prefix: str, found: Fields, ranks: dict[str, int]) -> None:
    for key, value in fields.items():
        name = prefix + key.lower()
        if type(value) is dict:
            if name in _PARENTS:
                _collect(value, name + ".", found, ranks)
        elif name in _ROLES and type(value) in (str, int, float) and value != "":
            role, rank = _ROLES[name]
            if rank < ranks.get(role, len(_ROLES)):
                found[role], ranks[role] = value, rank


def _level(found: Fields, fields: Fields) -> Level | None:
    value = str(found.get("level", ""))
    if value.isdecimal() and len(value) < 4:
        return level_numbered(int(value), python_scale="levelno" in fields)
    # Datadog's convention puts the level in `status`.
    return level_named(value or str(found.get("status", "")))


def _status(value: object) -> int | None:
    text = str(value).removesuffix(".0")
    return int(text) if len(text) == 3 and text.isdecimal() and "100" <= text < "600" else None


def _error(found: Fields) -> str:
    text = str(found.get("error", "")).strip()
    if text.lower() in ("null", "nil", "<nil>", "none", "false", "0", "-"):
        return ""
    if "\n" in text:
        text = ": ".join(exceptions_in(text)) or text.partition("\n")[0]
    kind = str(found.get("error_type", ""))
    return text if kind in text else f"{kind}: {text}".removesuffix(": ")
