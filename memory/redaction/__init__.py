"""The one redactor (invariant 5). Text passes it where it enters, before any truncation."""

from memory.redaction.key import installation_key
from memory.redaction.names import Secrecy, secrecy_of
from memory.redaction.redactor import Redactor
from memory.redaction.rules import secret_arguments
from memory.redaction.spans import without_placeholders

__all__ = [
    "Redactor",
    "Secrecy",
    "installation_key",
    "secrecy_of",
    "secret_arguments",
    "without_placeholders",
]
