"""Secrets in a URL: its user, its password, a part of its path, or a signature."""

import re
from collections.abc import Iterator

from memory.redaction.spans import Span
from memory.redaction.values import looks_random, looks_secret

# Each with text that it cannot match without. Group 1 is the secret.
_KNOWN = [
    (hint, re.compile(pattern, re.ASCII))
    for hint, pattern in (
        ("hooks.slack", r"hooks\.slack(?:-gov)?\.com\\?/[a-z]{1,12}\\?/((?:[\w-]|\\?/)+)"),
        ("hook", r"/bot\\?/(?:v2\\?/)?hook\\?/([\w-]{16,})"),  # Feishu
        ("/webhook", r"(?:/api/webhooks/\d{1,24}|\.office\.com/webhook(?:b2)?)/([\w@/-]{16,})"),
        ("/bot", r"/bot\d{5,12}(?::|%3A)([\w-]{16,})"),  # Telegram
        (
            "://",
            # Up to the last @ before the host. Not a port, nor the tag of an image.
            r"://[^\s/:@\"']{0,128}+:(?!\d{1,5}[/?#,])([^\s\"]{1,256}?)"
            r"@(?!sha256:|[^\s\"'/,?@]{0,64}+@)",
        ),
        ("ode=", r"[?&]code=([\w%+/=.~-]{20,})"),
        ("sig=", r"[?&;]sig=([\w%+/=-]{16,})"),
        ("key=", r"[?&]key=([\w-]{20,})"),
    )
]
_USER = re.compile(r"://([\w.~%+=-]{1,256}+)(:[^\s/@]{0,256}+)?@(?!sha256:)", re.ASCII)
# Where a lone word before the @ is the password.
_NO_USERS = ("redis", "rediss", "nats")
_FILLER_PASSWORD = re.compile(r":(?:x|x-oauth-basic|api_token|\0+)?")

_SEGMENT = re.compile(r"/([\w~=+:-]{10,}+)(?![\w.-]*@|\.\w)", re.ASCII)
_CONTEXT = 200
_SECRET_FOLLOWS = re.compile(
    r"(?:token|key|secret|password|reset|invite|invitation|verify|confirm|activate|unsubscribe"
    r"|magic|auth|login|session|ping|push|heartbeat|trigger|ingest|integration|private|signed"
    r"|/http|/inputs|/bulk)s?\\?\Z|hook|hc-ping\.com|nosnch\.in"
)
_NAMES_OF_OBJECTS = ("/namespaces/", "/pods/", "arn:")
_AFTER_VERSION = re.compile(r"://[^/]+/v\d\Z")
# Links that people must be able to follow, and the id after a plural such as /orders.
_ID_FOLLOWS = re.compile(r"doc|wiki|drive|sheet|notion|confluence|feishu|lark|/d\Z|(?<!service)s\Z")
_HEX = re.compile(r"[0-9a-f]{32,}")


def find_in_urls(text: str, lower: str) -> Iterator[Span]:
    if "/" not in text and "=" not in text:
        return
    for hint, pattern in _KNOWN:
        if hint in text:
            yield from (Span(*match.span(1)) for match in pattern.finditer(text))
    if "@" in text:
        yield from (Span(*user.span(1)) for user in _USER.finditer(text) if _is_token(user, lower))
    for segment in _SEGMENT.finditer(text):
        if not segment[1].isalpha() or len(segment[1]) >= 20:
            if _is_secret_segment(segment[1], lower, segment.start()):
                yield Span(*segment.span(1))


def _is_token(user: re.Match[str], lower: str) -> bool:
    name, password = user[1], user[2]
    if not password and lower.endswith(_NO_USERS, 0, user.start()):
        return name != "default"
    if password and not _FILLER_PASSWORD.fullmatch(password):
        return len(name) >= 16 and looks_secret(name)
    return len(name) >= 32 or (looks_secret(name) and (len(name) >= 12 or looks_random(name)))


def _is_secret_segment(segment: str, lower: str, start: int) -> bool:
    before = lower[max(0, start - _CONTEXT) : start]
    url = before[max(map(before.rfind, " \t\n\"'<>(")) + 1 :]
    if _SECRET_FOLLOWS.search(url):
        is_long = len(segment) >= 16 and not any(part in url for part in _NAMES_OF_OBJECTS)
        return (is_long or looks_random(segment)) and looks_secret(segment)
    if "://" not in url or len(segment) < 20:
        return False
    if _HEX.fullmatch(segment):
        return bool(_AFTER_VERSION.search(url))
    return looks_random(segment) and not _ID_FOLLOWS.search(url)
