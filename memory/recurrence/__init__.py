"""Trouble that keeps coming back, and how the fixes for it have fared."""

from memory.recurrence.grouping import groups, recurrence_of
from memory.recurrence.summary import Recurrence, Tally

__all__ = ["Recurrence", "Tally", "groups", "recurrence_of"]
