"""Masks what varies between lines of one kind, and keeps what an engineer would search for."""

import re
from functools import lru_cache
from typing import get_args

from agent.analysis.logs.shapes import PROCESS_AND_THREAD
from memory.redaction.spans import MaskKind

MASKED_CHARACTERS = 1200

_TOKEN = re.compile(r"(?<![A-Za-z0-9_])[A-Za-z_]*+[0-9][A-Za-z0-9_]*+(?:\.[0-9]++[A-Za-z%]*+)*+")
_WHOLE_VALUES = [
    (hint, re.compile(pattern, re.ASCII), mask)
    for hint, pattern, mask in (
        *((f"[{kind}:", rf"\[{kind}:[0-9a-f]{{8}}\]", f"<{kind}>") for kind in get_args(MaskKind)),
        ("--- [", PROCESS_AND_THREAD.pattern, ""),
        ("-", r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b", "<id>"),
        # The suffix that Kubernetes gives a pod.
        ("-", r"-[0-9a-f]{8,10}-[a-z0-9]{5}\b", "-<id>"),
        ("@", r"(?<![\w.+:-])[\w.+-]++@[a-zA-Z][\w-]*+\.[\w.-]+", "<email>"),
        (
            "::",
            r"(?<![\w:])(?:[0-9a-f]{1,4}:){0,6}(?:[0-9a-f]{1,4})?::[0-9a-f:]*\d[0-9a-f]*\b",
            "<ip>",
        ),
        ("?", r"\?\w+=[^\s\"']*", "?<query>"),
    )
]
_QUOTED = re.compile(
    r"""(?<![A-Za-z0-9])(?:"([^"\s]*)"|'([^'\s]*)'|“([^”\s]*)”)"""
    # The name of a field is no value.
    r"""(?![A-Za-z0-9]|:\S| ?: ?["'\d{\[])"""
)
_NAMES_A_THING = re.compile(
    r"(?:host|server|service|upstream|database|table|relation|column|topic|queue|module|named"
    r"|attribute|property|reading|to|lookup|resolve|error|exception|secret|configmap)\W{0,3}$",
    re.I,
)
_HOST = re.compile(r"\w+://|[a-z][\w.-]*:\d+$|[a-z][\w-]*\.[\w-]+\.[a-z]", re.I)
_BEFORE_STATUS = re.compile(
    r"(?:status|code|http|HTTP/[\d.]+|returned|responded|response|answered|got|with|error|->|\|"
    r"|状态码|返回|(?:^|\s)/\S*)[\s\"':=：\[(]{1,4}$",
    re.I,
)
_AFTER_STATUS = re.compile(r" (?:Bad|Gateway|Service|Internal|Not|Too|Unauth|Forbid|Server|Client)")
_UNIT_FOLLOWS = re.compile(r" ?(?:ms|s|bytes|rows|items|millis\w*)\b")
_HOST_GOES_ON = re.compile(r"[-.][a-z]{2}|:\d{2,5}\b")
_BEFORE_HOST = re.compile(r"\b(?:host|server|node|to|upstream|lookup)[ =:]+(?:[a-z]+-)*$", re.I)
_BEFORE_PORT = re.compile(r"(?:\d\.\d+|[a-z]\d?)(?<!\.go)(?<!\.js)(?<!\.py)(?<!\.java):$")
_SERVICE_PORT = re.compile("80|443|1433|1521|2181|2379|3306|5432|5672|6379|8080|9092|9200|27017")
_NAME_WITH_DIGITS = re.compile(r"([A-Za-z_]+)\d{1,3}([A-Z][a-z]{3}[A-Za-z]*)?[a-z_]*")
_TERM = re.compile(r"v\d|s3|ec2|k8s|http2|ipv[46]|utf8|x509|oauth2|psycopg2|urllib3|sqlite3", re.I)
_QUANTITY = re.compile(r"[\d.]+(%|[mnu]?s|[mhd]|[kKMGT]i?[bB]?|[bB])?")
_REQUEST_LINE = re.compile(r"(?:[A-Z]+ \S*/\S*|-) \d+$")
_LONG_RUN = re.compile(r"\b(?:[a-f]{12,}|(?=[a-z]*[A-Z]{2})[A-Za-z]{40,})\b")
_LIST = re.compile(r"(<\w+>)(?:, ?\1)+")


def mask(message: str) -> str:
    """`shapes.precise_key` must see every number that this can keep."""
    text = message[:MASKED_CHARACTERS]
    for hint, pattern, replacement in _WHOLE_VALUES:
        if hint in text:
            text = pattern.sub(replacement, text)
    if '"' in text or "'" in text or "“" in text:
        text = _QUOTED.sub(_mask_quoted, text)
    return _without_runs(_TOKEN.sub(_mask_token, text))


@lru_cache(maxsize=1024)
def _without_runs(text: str) -> str:
    """Cached, since few texts differ once their numbers are masked."""
    return " ".join(_LIST.sub(r"\1", _LONG_RUN.sub("<id>", text)).split())


def _mask_quoted(found: re.Match[str]) -> str:
    """Only single words get here: a quoted sentence is usually the cause of the error."""
    if _NAMES_A_THING.search(_before(found)) or _HOST.match(found[1] or found[2] or ""):
        return found[0]
    return "<str>"


def _mask_token(found: re.Match[str]) -> str:
    token = found[0]
    if token.isdigit():
        return token if len(token) <= 5 and _number_matters(found) else "<n>"
    if token[0].isdigit():
        if token.count(".") == 3:
            return "<ip>"
        quantity = _QUANTITY.fullmatch(token)
        return f"<n>{quantity[1] or ''}" if quantity else "<id>"
    name = _NAME_WITH_DIGITS.fullmatch(token)
    if name and (token.endswith(("Error", "Exception")) or _is_in_host_name(found)):
        return token
    if name and len(token) > 8 and name[2]:
        # A class or a method, such as OAuth2Client.
        return token
    return token if _TERM.fullmatch(token) else "<id>"


def _number_matters(found: re.Match[str]) -> bool:
    """HTTP statuses, well-known ports and the number in a host's name."""
    number, text, before = found[0], found.string, _before(found)
    if _SERVICE_PORT.fullmatch(number) and _BEFORE_PORT.search(before):
        return True
    if len(number) == 3 and "100" <= number < "600":
        if _AFTER_STATUS.match(text, found.end()):
            return True
        if found.end() == len(text) and _REQUEST_LINE.match(text):
            return True
        return not _UNIT_FOLLOWS.match(text, found.end()) and bool(_BEFORE_STATUS.search(before))
    return (
        len(number) < 3
        and before[-1:] == "-"
        and before[-2:-1].isalpha()
        and _is_in_host_name(found)
    )


def _is_in_host_name(found: re.Match[str]) -> bool:
    goes_on = _HOST_GOES_ON.match(found.string, found.end())
    return bool(goes_on or _BEFORE_HOST.search(_before(found)))


def _before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 30) : found.start()]
