"""Lines as a card's Markdown, or as a text message, with outside text kept literal."""

import re
import string
from itertools import groupby
from urllib.parse import quote

from bot.chat.feishu.decoding import PLATFORM
from bot.chat.messages import Line, Link, Span, Text
from memory.keys import Person

_SPECIAL = re.compile(
    r"""[&<>*~`\[\]\\$] | !\Z
    | (?<![A-Za-z0-9])_ | _(?![A-Za-z0-9])  # inside a word it is no emphasis
    | :(?=//) | (?<=[Ww]{3})\. | (?<=\S)@   # a bare address would become a link
    | :(?=[0-9_]*[A-Za-z]\w*:)              # and :DONE: an emoji
    """,
    re.VERBOSE,
)
_BLOCK_START = re.compile(r"^(\d*)([-+#.)])(?=[\s#-]|$)")
# A code span has no escapes, and Feishu does not promise to leave its own tags alone in one.
_UNSAFE_IN_CODE = re.compile(r"[`<&\[\\]|://")
# A text message has no escapes at all, so what it would obey is replaced with a look-alike.
_OBEYED_IN_TEXT = re.compile(r"<(?=\s*[A-Za-z/])|(?<=\])\(|@(?=_)|\*(?=\*)|~(?=~)")
_LOOKALIKES = {"<": "＜", "(": "（", "@": "＠", "*": "∗", "~": "∼"}


def encodable(text: str) -> str:
    """A JSON log line can hold NUL, or half a surrogate pair. A request cannot."""
    return text.encode(errors="replace").decode().replace("\0", "?")


def clip(text: str, limit: int) -> str:
    return encodable(text if len(text) <= limit else text[: limit - 1] + "…")


def tidy(line: Line) -> Line:
    """Makes text of what Feishu cannot show, and joins neighbours, so that no markup can be
    put together from pieces."""
    return _joined([_safely_styled(span) for span in _joined(list(map(_supported, line)))])


def to_markdown(lines: list[Line]) -> str:
    """One paragraph, so that only its very start could be read as a list or a heading."""
    rows = [_markdown_row(row) for line in lines for row in _rows(line)]
    paragraph = "\n".join(rows).strip()
    paragraph = _BLOCK_START.sub(lambda match: match[1] + _entity(match[2]), paragraph)
    return paragraph.replace("\n", "<br>")


def to_text(line: Line) -> str:
    unstyled = [Text(s.text) if isinstance(s, Text) else s for s in map(_supported, line)]
    return "".join(map(_text_span, _joined(unstyled)))


def inert(text: str) -> str:
    text = re.sub(r"(?<=[Ww]{3})\.|:(?=//)", r"[\g<0>]", encodable(text))
    return _OBEYED_IN_TEXT.sub(lambda match: _LOOKALIKES[match[0]], text)


def _supported(span: Span) -> Span:
    match span:
        case Person() if span.platform != PLATFORM or not re.fullmatch(r"(?a)ou_\w+", span.id):
            return Text(encodable(span.handle))
        case Link(url, label) if not re.fullmatch(r"https?://\S+", url):
            return Text(encodable(f"{label} ({url})" if label else url))
        case Link(url, label):
            address = quote(encodable(url), safe="%/:?#@!$&+,=")
            return Link(address, " ".join(encodable(label).split()) or address)
        case Text(text, style):
            return Text(re.sub(r"\r\n?", "\n", encodable(text)), style)
    return span


def _safely_styled(span: Span) -> Span:
    if isinstance(span, Text):
        unsafe = span.style == "code" and _UNSAFE_IN_CODE.search(span.text)
        if unsafe or not span.text.strip():
            return Text(span.text)
    return span


def _joined(line: Line) -> Line:
    joined: Line = []
    shown = (span for span in line if not isinstance(span, Text) or span.text)
    for style, run in groupby(shown, lambda span: span.style if isinstance(span, Text) else None):
        if style:
            joined.append(Text("".join(s.text for s in run if isinstance(s, Text)), style))
        else:
            joined += run
    return joined


def _rows(line: Line) -> list[Line]:
    rows: list[Line] = [[]]
    for span in tidy(line):
        if isinstance(span, Text):
            first, *rest = span.text.split("\n")
            rows[-1].append(Text(first, span.style))
            rows += [[Text(text, span.style)] for text in rest]
        else:
            rows[-1].append(span)
    return rows


def _markdown_row(row: Line) -> str:
    spans = tidy(row)
    pieces = list(map(_markdown_span, spans))
    for index, span in enumerate(spans):
        if isinstance(span, Text) and span.style == "bold":
            before = pieces[index - 1][-1] if index else " "
            after = pieces[index + 1][0] if index + 1 < len(pieces) else " "
            pieces[index] = _bold(pieces[index], before, after)
    return "".join(pieces)


def _markdown_span(span: Span) -> str:
    if isinstance(span, Person):
        return f"<at id={span.id}></at>"
    if isinstance(span, Link):
        return f"[{_escape(span.label)}]({span.url})"
    return f"`{span.text}`" if span.style == "code" else _escape(span.text)


def _bold(text: str, before: str, after: str) -> str:
    def gap(spaced: bool, inside: str, outside: str) -> str:
        # Between punctuation and a letter, as in **原因：**超时, the asterisks would show.
        works = inside.isalnum() or outside in string.punctuation + " "
        return " " if spaced or not works else ""

    core = text.strip()
    opening = gap(text[0].isspace(), core[0], before)
    return f"{opening}**{core}**{gap(text[-1].isspace(), core[-1], after)}"


def _text_span(span: Span) -> str:
    if isinstance(span, Person):
        return f'<at user_id="{span.id}"></at>'
    if isinstance(span, Link):
        label = inert(span.label).replace("[", "［").replace("]", "］")
        return f"[{label}]({span.url})"
    return inert(span.text)


def _escape(text: str) -> str:
    return _SPECIAL.sub(lambda match: _entity(match[0]), text)


def _entity(character: str) -> str:
    return f"&#{ord(character)};"
