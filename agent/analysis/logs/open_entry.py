"""Which lines belong to the entry before them: stack traces, and messages of several lines."""

import re

from agent.analysis.logs.entry import LogEntry
from agent.analysis.logs.formats import LineParser
from agent.analysis.logs.levels import SEVERITY, level_of_request
from agent.analysis.logs.traces import EXCEPTION, FRAME, PYTHON_START, is_exception, is_frame

# Python's last line may name any class, as in "socket.timeout: timed out".
_PYTHON_END = re.compile(r"[A-Za-z_][\w.]*+(?:: |$)")
_CHAINED = ("During handling of the above", "The above exception was")
_CAUSED = ("Caused by: ", "---> ")
_GO_FRAME = re.compile(r"[\w./*()\[\]-]+\(.*\)$|created by |\[signal |exit status |\S+\.go:\d")
# .NET writes the message on the line below its level and category.
_CATEGORY = re.compile(r"[\w.]+\[\d+\]")
_SAME_WRITE_SECONDS = 2
_KEPT_CHARACTERS = 32_000


def awaits_message(entry: LogEntry) -> bool:
    if entry.is_heading:
        return True
    if entry.names_level:
        return entry.message[-1:] == "]" and bool(_CATEGORY.fullmatch(entry.message))
    # A time on a line of its own.
    return not entry.message and entry.time is not None and entry.names_time


def _details_after(text: str) -> int:
    return 2 if text.endswith(":") and EXCEPTION.match(text) else 0


class OpenEntry:
    """An entry that may have more lines to come."""

    def __init__(self, entry: LogEntry, parser: LineParser) -> None:
        self.entry, self._parser = entry, parser
        self._in_python = entry.message.startswith(PYTHON_START)
        self._traced = self._in_python
        self._in_key = "-----BEGIN " in entry.text and "-----END " not in entry.text
        self._raised = self._chained = False
        self._kept = self._kept_lines = 0
        self._details_due = _details_after(entry.message)
        self._awaits_message = awaits_message(entry)
        self._began_with_time = self._awaits_message and not entry.message

    def absorb(self, line: LogEntry) -> bool:
        """Takes in a line that does not plainly begin an entry, if it belongs here."""
        text, entry = line.message, self.entry
        if self._awaits_message and (text or line.format) and self._is_its_message(line):
            self._take_message(line)
            return True
        # Most such lines are frames, which need no closer look.
        if FRAME.match(text):
            self._traced, self._details_due = True, 0
            self._keep(line)
            return True
        if line.status or line.is_heading or (line.names_time and line.names_level):
            return False
        if self._began_with_time and line.text[line.inner :] and awaits_message(line):
            return False
        is_blank = not (text or line.format or (line.names_time and self._is_later(line)))
        if not (is_blank or self._is_in_body(line) or self._continues(line)):
            return False
        self._keep(line)
        if (text and entry.format is None) or is_exception(text):
            self._follow(line)
        return True

    def absorb_frame(self, frame: str) -> bool:
        """What `absorb` does with a `PLAIN_FRAME`, in the usual case. Otherwise False."""
        if self._awaits_message or self._kept >= _KEPT_CHARACTERS:
            return False
        self._traced, self._details_due = True, 0
        self._kept += len(frame)
        self._kept_lines += 1
        self.entry.more_text.append(frame)
        return True

    def _keep(self, line: LogEntry) -> None:
        entry = self.entry
        entry.too_long |= line.too_long
        if self._kept < _KEPT_CHARACTERS:
            self._kept += len(line.message) + 1
            entry.more_text.append(line.text[line.inner :])
            self._kept_lines += 1
        elif len(entry.more_text) == self._kept_lines:
            entry.more_text.append("…")

    def _is_its_message(self, line: LogEntry) -> bool:
        is_whole = line.names_time and (
            line.names_level or line.status or not (self.entry.is_heading and self.entry.inner)
        )
        is_whole = is_whole or (line.names_level and awaits_message(line))
        return not (is_whole or line.is_heading or self._is_later(line))

    def _take_message(self, line: LogEntry) -> None:
        entry = self.entry
        self._awaits_message = entry.is_heading = False
        if EXCEPTION.match(line.message) and entry.message:
            entry.causes = [line.message]
            self._keep(line)
        else:
            entry.text += "\n" + line.text[line.inner :]
            entry.too_long |= line.too_long
            entry.message, entry.key = f"{entry.message} {line.message}".strip(), None
        entry.format = entry.format or line.format
        if not entry.names_level and entry.basis != "given":
            entry.level, entry.names_level, entry.basis = line.level, line.names_level, line.basis
        if line.status:
            entry.status, entry.request = line.status, line.request
            entry.level = level_of_request(line.status, entry.level)
        self._in_python = self._traced = line.message.startswith(PYTHON_START)

    def _is_in_body(self, line: LogEntry) -> bool:
        entry = self.entry
        if entry.format is None or self._is_later(line):
            return False
        try:
            found = entry.format.in_body(line.message or line.text[line.inner :])
        except TimeoutError:
            self._parser.give_up_own_patterns()
            entry.format, entry.basis = None, "too_slow"
            return False
        parts = found.groupdict() if found else {}
        if parts.get("time") and entry.time is None:
            entry.time = self._parser.read_time(parts["time"])
        if parts.get("message") and not entry.message:
            entry.message, entry.key = parts["message"], None
        return found is not None

    def _is_later(self, line: LogEntry) -> bool:
        time = self.entry.time
        return bool(line.time and time and abs(line.time - time) > _SAME_WRITE_SECONDS)

    def _continues(self, line: LogEntry) -> bool:
        entry, text = self.entry, line.message
        if self._in_key and not line.names_level and (" " not in text or "-----END " in text):
            return True
        if text.startswith(_CHAINED + _CAUSED):
            return True
        if self._is_later(line):
            return False
        if line.basis == "detail":
            return True
        # An uncaught exception follows whatever happened to be logged last, and is no part of it.
        may_have_trace = entry.level != "info" and (entry.names_level or entry.status is None)
        has_trace = self._traced or self._raised or bool(EXCEPTION.match(entry.message))
        if text.startswith(PYTHON_START):
            return self._chained or (may_have_trace and not has_trace)
        if line.indented and (has_trace or not line.names_time or entry.format is not None):
            return True
        if line.names_level or line.format:
            return False
        if self._in_python or (is_frame(text) and SEVERITY[entry.level] > 1):
            return True
        if EXCEPTION.match(text) or text.startswith("** ("):
            return may_have_trace and not has_trace
        if text in ("}", "]", ")") or (self._traced and _GO_FRAME.match(text)):
            return True
        # It lacks the time, or the prefix, with which its entry begins.
        is_loose = (entry.names_time and not line.names_time) or (entry.inner > 0 == line.inner)
        return is_loose and not entry.structured and may_have_trace

    def _follow(self, line: LogEntry) -> None:
        entry, text = self.entry, line.message
        if "-----BEGIN " in text or "-----END " in text:
            self._in_key = "-----END " not in text
        elif self._in_key:
            pass
        elif text.startswith(PYTHON_START):
            self._in_python = self._traced = True
            self._chained = False
        elif text.startswith(_CHAINED):
            self._chained = True
        elif is_exception(text) or (
            self._in_python and not line.indented and _PYTHON_END.match(text)
        ):
            entry.causes = [*entry.causes[:1], text]
            if len(entry.more_text) > self._kept_lines:
                # Of a trace that is too long to keep, the root cause still is.
                entry.more_text[self._kept_lines + 1 :] = [line.text[line.inner :]]
            self._in_python, self._raised = False, True
            self._details_due = _details_after(text)
        elif self._details_due and not self._in_python:
            # The exception's message goes on below it, as gRPC's does.
            *earlier, last = entry.causes or [entry.message]
            entry.causes = [*earlier, f"{last} {text}"]
            self._details_due -= 1
