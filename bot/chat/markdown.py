"""A message as Markdown, in which outside text stays text."""

import re

from bot.chat.messages import Block, Line, Link, Message, Note, Section, Span, Text, Title, unfolded

# An underscore inside a word is no emphasis, and metric names are full of them.
_MARKUP = re.compile(r"[\\`*<>~|]|&(?=#?\w+;)|(?<!\w)_|_(?!\w)|(?<=\])[(\[:]")
_BLOCK_START = re.compile(r"^(\s*\d*)([#+=.)-])(?=[\s#=-]|$)")


def to_markdown(message: Message) -> str:
    """With its Details open. Pass `folded(message)` for what shows before a click."""
    return "\n\n".join(filter(None, map(_block, unfolded(message).blocks)))


def code_span(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _block(block: Block) -> str:
    match block:
        case Title(text):
            return f"## {_line([Text(text)])}"
        case Note(line):
            return _line(line)
        case Section(lines, heading, bullets):
            rows = [_line(line) for line in lines]
            body = "\n".join(f"- {row}" for row in rows) if bullets else "  \n".join(rows)
            return f"### {_line([Text(heading)])}\n{body}" if heading else body
    return ""


def _line(line: Line) -> str:
    return _BLOCK_START.sub(r"\1\\\2", "".join(map(_span, line)).strip())


def _span(span: Span) -> str:
    if isinstance(span, Link):
        return f"[{_escape(span.label)}](<{span.url}>)"
    if not isinstance(span, Text):
        return _escape(span.handle)
    text = re.sub(r"\s+", " ", span.text)
    if span.style == "code" and text:
        return code_span(text)
    if span.style == "bold":
        return re.sub(r"\S(?:.*\S)?", lambda words: f"**{_escape(words[0])}**", text)
    return _escape(text)


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
