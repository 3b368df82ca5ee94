"""Reads the frames of a stack trace, in whichever language it is written."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

_LONGEST_LINE = 1000
_MOST_FRAMES = 200

_PYTHON = re.compile(r'File "(?P<path>[^"]+)", line (?P<line>\d+)(?:, in (?P<function>\S+))?')
_JVM = re.compile(
    r"at (?:\S*/)?(?P<function>[\w$.<>-]+)\((?P<path>[\w$-]+\.(?:java|kt|scala|groovy|clj))"
    r"(?::(?P<line>\d+))?\)"
)
# A release build names no file, but a class is usually in the file of its name.
_DOTNET_BARE = re.compile(r"^at (?P<function>[A-Z][\w`+<>|]*(?:\.+[\w`+<>|\[\],]+)+)\([^:]*\)$")
_PHP = re.compile(r"^#\d+ (?P<path>\S+?)\((?P<line>\d+)\): (?P<called>[^(]*)")
# The first that matches a line reads it.
_SHAPES = (
    _PYTHON,
    _JVM,
    # .NET
    re.compile(r"at (?P<function>[^\s(]+)\(.*\) in (?P<path>.+):line (?P<line>\d+)"),
    _DOTNET_BARE,
    # Node
    re.compile(
        r"at (?:async |new )?(?P<function>[^\s(]+)(?: \[as \w+\])? "
        r"\((?P<path>[^\s]+?):(?P<line>\d+):\d+\)"
    ),
    # Ruby
    re.compile(r"(?<![^\s\"\[(])(?P<path>[^\s:\"]+):(?P<line>\d+):in [`'](?P<function>[^']*)'"),
    _PHP,
    re.compile(r" (?:in|at) (?P<path>\S+\.php)(?::| on line )(?P<line>\d+)"),
    # Go and Rust name the function on the line above. Node leaves out one that has no name.
    re.compile(r"^(?P<path>\S+\.go):(?P<line>\d+)(?: \+0x\w+.*)?$"),
    re.compile(r"(?:^at (?:async )?|panicked at (?:'.*', )?)(?P<path>\S+?):(?P<line>\d+):\d+"),
)
# Where a logger says that it was called.
_CALLER = re.compile(r"(?<![\w./@-])(?P<path>[\w./@-]+\.(?:go|py|rs|rb|java)):(?P<line>\d+)")
_NAMED_ABOVE = re.compile(
    r"\d+: +(?:0x\w+ - )?(?P<rust>.+)|(?=\S*\.|panic\()(?P<go>[\w./*()\[\]%-]+?)(?:\([^()]*\))?"
)
# Go's own packages are known by their import path, wherever it was installed or with -trimpath.
_GO_STANDARD = re.compile(
    r"(?:bufio|bytes|compress|context|crypto|database|encoding|errors|fmt|html|internal|io|log|maps"
    r"|math|mime|net|os|path|reflect|regexp|runtime|slices|sort|strconv|strings|sync|syscall|text"
    r"|time)(?:/[\w/]+)?(?=\.(?![\w.-]+/))|panic$"
)
_CAUSE = ("Caused by", "[cause]")
# What compilers and runtimes add to the name that the source has.
_GENERATED = re.compile(
    r"::h[0-9a-f]{16}$|(?:::\{\{closure\}\})+|(?:\.(?:func|gowrap)?\d+)+$|\[.*\]|`\d+|\$\d+$"
)
_WRAPPED = re.compile(r"lambda\$(\w+)\$\d+|<(\w+)>[a-z]__")
_ESCAPED = re.compile(r'"(?:[^"\\]|\\.)*+"')


@dataclass(frozen=True)
class Frame:
    path: str
    line: int | None = None
    # Without its class or module. Empty if it has no name.
    function: str = ""
    # On the JVM and .NET, where the path is only made from names.
    package: str = ""


@dataclass(frozen=True)
class LoggedFailure:
    """A logged error."""

    # Innermost first, from the root cause outwards.
    frames: tuple[Frame, ...]
    # Its lines that are neither frames nor quoted source.
    messages: tuple[str, ...]
    count: int = 1

    @property
    def signature(self) -> tuple[object, ...]:
        """The same before and after a release that only moves lines."""
        words = re.findall(r"\b[^\W\d]{3,}\b", " ".join(self.messages))
        return (*((f.path.rpartition("/")[2], f.function) for f in self.frames[:3]), *words)


def read_failure(text: str, count: int = 1) -> LoggedFailure:
    lines = [line.strip()[:_LONGEST_LINE] for line in _unfolded(text)]
    chains: list[list[Frame]] = [[]]
    messages: list[str] = []
    above, is_python, quotes_source = "", False, False
    for line in filter(None, lines):
        if line.startswith(_CAUSE) or "Traceback (most recent" in line:
            chains.append([])
        found = next(filter(None, (shape.search(line) for shape in _SHAPES)), None)
        if found:
            _add(chains[-1], found, above)
            is_python |= found.re is _PYTHON
            if found.re is not _PYTHON and messages[-1:] == [above] and _names_frame(above, found):
                messages.pop()
        if not (found or (quotes_source and not _is_raised(line))):
            messages.append(line)
        elif found and len(rest := line.replace(found[0], " ").strip()) > len("from ~[?:?]"):
            # Ruby, PHP and Rust put the message on the first frame's line.
            messages += [] if line.startswith(("at ", "#", "File ")) else [rest]
        above, quotes_source = line, bool(found and found.re is _PYTHON)
    # Python writes the root cause first and its innermost frame last. Others do the opposite.
    ordered = [chain[::-1] for chain in chains] if is_python else chains[::-1]
    frames = [frame for chain in ordered for frame in chain]
    frames = frames or [Frame(m["path"], int(m["line"])) for m in _CALLER.finditer(text[:2000])]
    return LoggedFailure(tuple(dict.fromkeys(frames))[:_MOST_FRAMES], tuple(messages), count)


def _unfolded(text: str) -> Iterator[str]:
    """A JSON entry holds its trace in one string, or in a list of them."""
    for line in text.split("\n"):
        if not ('{"' in line or "\\n" in line):
            yield line
            continue
        strings = [m[0] for m in _ESCAPED.finditer(line) if line[m.end() : m.end() + 1] != ":"]
        for string in strings:
            with suppress(ValueError):
                yield from json.loads(string, strict=False).split("\n")
        if not any("\\n" in string for string in strings) and '{"' not in line:
            yield from line.replace("\\t", "").split("\\n")


def _is_raised(line: str) -> bool:
    """As against the line of source that Python quotes below a frame, if it has the file."""
    return bool(re.match(r"[\w.]+: ", line))


def _names_frame(above: str, found: re.Match[str]) -> bool:
    return found["path"].endswith((".go", ".rs")) and bool(_NAMED_ABOVE.fullmatch(above))


def _add(chain: list[Frame], found: re.Match[str], above: str) -> None:
    parts = found.groupdict(default="")
    named, path, package = parts.get("function", ""), parts.get("path", ""), ""
    if found.re is _JVM:
        package = ".".join(named.split(".")[:-2])
        path = f"{package.replace('.', '/')}/{path}"
    elif found.re is _DOTNET_BARE:
        owner = re.split(r"\.<|\+|\.\.|\.[^.]*$", named)[0]
        package, _, name = owner.rpartition(".")
        path = f"{name.partition('`')[0]}.cs"
    elif found.re is _PHP and chain and not chain[-1].function:
        # Each line names what was called there, which is the function of the frame before.
        chain[-1] = Frame(chain[-1].path, chain[-1].line, _plain(parts["called"]))
    elif _names_frame(above, found) and (name := _NAMED_ABOVE.fullmatch(above)):
        named = name["rust"] or name["go"]
        if name["go"] and (standard := _GO_STANDARD.match(named)):
            within = f"{standard[0].replace('panic', 'runtime')}/{path.rpartition('/')[2]}"
            if path == within or path.endswith(f"/src/{within}"):
                path = f"/usr/local/go/src/{within}"
    line = int(parts["line"]) if 0 < len(parts.get("line", "")) < 10 else None
    chain.append(Frame(path.replace("\\", "/"), line, _plain(named), package))


def _plain(function: str) -> str:
    if wrapped := _WRAPPED.search(function):
        return wrapped[1] or wrapped[2]
    name = re.split(r"[.:#\s]|->", _GENERATED.sub("", function))[-1]
    return name if re.fullmatch(r"[\w$]+[?!]?", name) else ""
