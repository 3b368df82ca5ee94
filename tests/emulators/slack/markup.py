"""Slack's text encoding: what it does to what people type, and reads into what bots send."""

import re

_URL = r"https?://[^\s<>|]*[^\s<>|.,;:!?)]"
_HOST = r"(?<![\w@./-])(?:[a-z0-9-]+\.)+(?:com|net|org|io|cn)\b"
_TYPED = re.compile(
    rf"(?P<picked><[@#][A-Z0-9_]+(?:\|[^<>]*)?>)|(?P<url>{_URL})|(?P<host>{_HOST})"
    r"|(?P<email>\b[\w.+-]+@(?:[a-z0-9-]+\.)+[a-z]{2,}\b)"
    r"|(?<!\S)@(?P<everyone>here|channel|everyone)\b|[&<>]"
)
CONTROL = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
AUTOLINKED = re.compile(rf"{_URL}|{_HOST}|(?<!\S)@(?:here|channel|everyone)\b")
FORMATTED = re.compile(r"(?<![A-Za-z0-9])([*_~])(?=\S).+?\1|`[^`]+`")


def escape(text):
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def unescape(text):
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def encode(typed):
    """`<@U2>` and `<#C1|name>` stand for a person or a channel picked from the menu."""

    def replace(match):
        match match.lastgroup:
            case "picked":
                return match[0]
            case "url":
                return f"<{escape(match[0])}>"
            case "host":
                return f"<http://{match[0]}|{match[0]}>"
            case "email":
                return f"<mailto:{match[0]}|{match[0]}>"
            case "everyone":
                return f"<!{match['everyone']}>"
        return escape(match[0])

    return _TYPED.sub(replace, typed)
