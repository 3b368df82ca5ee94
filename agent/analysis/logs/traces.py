"""The lines of stack traces, and what in them tells most."""

import re
from collections.abc import Sequence
from itertools import takewhile

EXCEPTION = re.compile(
    r"(?:Caused by: |---> |Uncaught |Unhandled exception\. |Exception in thread \"[^\"]*\" )?"
    r"(?:[\w$]++\.)*+[\w$]*(?:Error|Exception|Throwable)(?:\$\w+)?(?: [\[(]\w+[\])])?(?::|$)"
)
PYTHON_START = "Traceback (most recent call last)"

# Some collectors strip the indentation, so frames are known by their shape too.
FRAME = re.compile(
    r"at (?:async |new )?[\w$.<>/`\[\]|+,@-]++(?:\(| \(|:\d)|File \".*\", line \d"
    r"|\.\.\. \d+ (?:more|common frames)|--- End of |Suppressed: |goroutine \d+ \["
)
# The JVM's, with nothing in it that a parser would clean or cut.
PLAIN_FRAME = re.compile(r"(\tat [a-zA-Z0-9_$.<>/]{1,500}+\([a-zA-Z0-9_$.: ]{0,200}+\))\n?")
_PYTHON_FRAME = re.compile(r'File ".*", line \d')
_GO_PLACE = re.compile(r"(?!\S*/runtime/)\S+\.go:\d")
# Ruby's, PHP's and Elixir's.
_OTHER_FRAME = re.compile(
    r"(?:from )?\S+:\d+:in [`'][^']*'$|#\d+ \S+\(\d+\): |\(\w+ [\d.]+\) \S+\.exs?:\d"
)
# What a logger puts between the level and the message, and then a line of a stack trace.
_HEADER_PART = (
    r"\[[^\]]*+\]|\([^)]*+\)|\{[^}]*+\}|[-:|]++|\d++(?= )"
    r"|[\w$./-]++(?::\d++)?(?<!Error)(?<!Exception)(?<!\bat)(?=[:\]]| +[-:|\[(]|\t|  )"
    r"|[\w$]++\.[\w$.]++(?= )"
)
_TRACE_LINE = (
    rf"{FRAME.pattern}|{_OTHER_FRAME.pattern}|Caused by: |\S+\.go:\d+ \+\dx"
    r"|[\w/.-]+\.[\w.(*)]+\((?:\{?\dx.*|\.\.\.)?\)$|(?:[\w$]++\.)++\w*(?:Error|Exception)(?::|$)"
)
_HEADER_CHARACTERS = 400
_BEHIND_HEADER = re.compile(rf"(?:[ \]]*+(?:{_HEADER_PART})){{0,8}}?\]? ?(?=\s*+(?:{_TRACE_LINE}))")


def exceptions_in(trace: str) -> list[str]:
    """The first and the last exception that a whole stack trace names."""
    lines = [line for line in trace.splitlines() if is_exception(line)]
    if not lines and PYTHON_START in trace:
        lines = trace.strip().splitlines()[-1:]
    return lines[:1] + lines[1:][-1:]


def raising_frame(trace: Sequence[str]) -> str | None:
    """The first frame under the root exception, which Python writes last."""
    lines = [line.strip() for line in trace]
    if in_python := list(filter(_PYTHON_FRAME.match, lines)):
        # Of a trace that was too long to keep, the last frames are gone.
        return None if "…" in lines else in_python[-1]
    root = max((n for n, line in enumerate(lines) if is_exception(line)), default=0)
    frames = (x for x in lines[root:] if _GO_PLACE.match(x) or (x[:3] == "at " and FRAME.match(x)))
    return next(frames, None)


def before_frames(lines: Sequence[str]) -> list[str]:
    """All of them, if they are no stack trace."""

    def is_text(line: str) -> bool:
        return not (FRAME.match(line.strip()) or PYTHON_START in line)

    return list(takewhile(is_text, lines))


def is_frame(line: str) -> bool:
    text = line.strip()
    shapes = (FRAME, _GO_PLACE, _OTHER_FRAME)
    return any(shape.match(text) for shape in shapes) or text.startswith(PYTHON_START)


def trace_behind_header(line: str, after_level: int) -> int:
    """Where a line of a stack trace begins, if the logger wrote its header before it. Else 0."""
    if line.endswith(f"{PYTHON_START}:"):
        return line.rindex(PYTHON_START)
    found = _BEHIND_HEADER.match(line, after_level, after_level + _HEADER_CHARACTERS)
    return found.end() if found else 0


def is_exception(line: str) -> bool:
    return line.startswith("Caused by: ") or bool(EXCEPTION.match(line))
