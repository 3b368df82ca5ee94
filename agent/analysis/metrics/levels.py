"""Finds when a series rose to the level at which it ends, and what was normal before."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from agent.analysis.metrics.counters import Floats

MIN_NORMAL_SAMPLES = 4
# On a logarithmic scale, so 5%. It keeps a flat series from making any wobble significant.
MIN_NOISE = 0.05


@dataclass(frozen=True)
class LevelRise:
    # Positions in the series.
    onset: int
    normal: NDArray[np.intp]
    height: float
    noise: float
    # The series began at its normal level, so that this is no return to where it started.
    began_normal: bool


def smooth(values: Floats, width: int) -> Floats:
    """The running median over an odd width: it keeps steps and drops brief spikes."""
    half = width // 2
    windows = np.sort(sliding_window_view(values, width), axis=1)
    return windows[:, half].take(np.arange(len(values)) - half, mode="clip")


def median(values: Floats) -> float:
    """Many times faster than NumPy's on the short series that are the rule here."""
    ordered = np.sort(values)
    return float(ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def noise_of(history: Floats, normal: Floats) -> float:
    """The spread of normal samples, or the jumps between neighbours if those are larger.

    An earlier incident adds only two jumps however long it lasted; a flapping series adds many.
    """
    spread = 1.4826 * median(np.abs(normal - median(normal)))
    jumps = np.sort(np.abs(np.diff(history)))
    return max(spread, float(jumps[int(0.85 * (len(jumps) - 1))]) / 2, MIN_NOISE)


def find_rise(values: Floats, level: float, width: int) -> LevelRise | None:
    """The climb to `level`, where the series ends. Values are on a logarithmic scale.

    Normal is the low ground before the onset, not the majority: an earlier incident, or this one,
    may fill most of the series.
    """
    smoothed = smooth(values, width)
    halfway = (float(smoothed.min()) + level) / 2
    raised = smoothed > halfway
    if not raised[-1]:
        return None
    onset = _start_of_last_run(raised)
    normal = np.flatnonzero(~raised[:onset])
    began_normal = not raised[0]
    is_brief_dip = not began_normal and len(normal) < onset / 4
    if len(normal) < MIN_NORMAL_SAMPLES or is_brief_dip:
        return None
    baseline = median(values[normal])
    noise = noise_of(values[:onset], values[normal])
    # A gradual climb began before it was halfway.
    while onset > MIN_NORMAL_SAMPLES and values[onset - 1] > baseline + 3 * noise:
        onset -= 1
    return LevelRise(onset, normal, level - baseline, noise, began_normal)


def _start_of_last_run(raised: NDArray[np.bool_]) -> int:
    """Lulls of a few samples belong to the run; a longer one separates two incidents."""
    positions = np.flatnonzero(raised)
    breaks = np.flatnonzero(np.diff(positions) > MIN_NORMAL_SAMPLES)
    return int(positions[breaks[-1] + 1] if len(breaks) else positions[0])
