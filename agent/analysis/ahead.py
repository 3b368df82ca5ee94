"""Notices data that is dated after the window, as when it is read in the wrong zone."""

import math

# Clocks differ a little, and lines are written while a reading is under way.
_SLACK_SECONDS = 120
# Zones differ by more than this, and by no more than that.
_LEAST_ZONE_SECONDS = 20 * 60
MOST_ZONE_SECONDS = 26 * 3600
# Fewer, among others that are dated well, are only misread lines.
_FEW = 3


class Ahead:
    def __init__(self, end: float) -> None:
        self._end = end
        self.horizon = end + _SLACK_SECONDS
        self._count = 0
        self._newest = -math.inf

    def allow_until(self, written: float) -> None:
        """A file may have been written to since the window ended, or by a clock that is wrong."""
        written = min(written, self._end + _LEAST_ZONE_SECONDS)
        self.horizon = max(self.horizon, written + _SLACK_SECONDS)

    def saw(self, time: float) -> None:
        if time > self.horizon:
            self._count += 1
            self._newest = max(self._newest, time)

    def newest(self, in_window: int) -> float | None:
        """None unless there is enough of it to mean something."""
        return self._newest if self._count >= max(1, min(_FEW, in_window)) else None


def is_another_zone(ahead: float, now: float) -> bool:
    """Then what lies in the window is not the present, but hours old."""
    return _LEAST_ZONE_SECONDS < ahead - now <= MOST_ZONE_SECONDS + _SLACK_SECONDS
