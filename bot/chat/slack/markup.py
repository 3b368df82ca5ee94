"""Undoes Slack's encoding of text."""

import re

_BRACKETS = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_SCHEME = re.compile(r"^(?:https?://|mailto:|tel:)")


def decode(text: str) -> str:
    # Brackets first, or a typed "<" would be decoded twice.
    return unescape(_BRACKETS.sub(_unwrap, text))


def unescape(text: str) -> str:
    # &amp; last, or a typed "&lt;" would be decoded twice.
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def link(target: str, label: str | None) -> str:
    if label and label in (target, _SCHEME.sub("", target)):
        # Slack made this link out of a typed host name or address.
        return label
    return f"{label} ({target})" if label else target


def _unwrap(match: re.Match[str]) -> str:
    target, label = match[1], match[2]
    if target[0] in "@#":
        return target[0] + (label or target[1:])
    if target[0] == "!":
        return label or "@" + target[1:].removeprefix("subteam^")
    return link(target, label)
