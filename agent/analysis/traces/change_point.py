"""Finds where a series of requests began to differ from those before."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

LEAST_REQUESTS = 5
# The logarithm of a likelihood ratio. Hundreds of series are tried, each at every point.
_SURE = 9.0
# A rise may touch most requests, or only those of one instance among many.
_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.85, 0.95)


class ChangePoint(NamedTuple):
    # The index of the first request after the change.
    at: int
    # The share of those that are above the level that tells the two sides apart.
    share: float
    # The logarithm of how much likelier a change is than none.
    evidence: float


def rise_in(values: Values, healthy: int = 0) -> ChangePoint | None:
    """`values` are in time order, and the first `healthy` are known to be from before any change.

    A rise that is over by the end is none.
    """
    count = len(values)
    splits = np.arange(max(healthy, LEAST_REQUESTS), count - LEAST_REQUESTS + 1)
    if not len(splits) or values.min() == values.max():
        return None
    levels = np.unique([values.min(), *np.quantile(values, _QUANTILES, method="lower")])
    above = values > levels[:, None]
    running = above.cumsum(axis=1)
    total, before = running[:, -1:], running[:, splits - 1]
    after = total - before
    evidence = _fit(before, splits) + _fit(after, count - splits) - _fit(total, np.array(count))
    evidence[after / (count - splits) <= before / splits] = 0
    level, split = np.unravel_index(evidence.argmax(), evidence.shape)
    at, flags = int(splits[split]), above[level]
    share, usual = flags[at:].mean(), flags[:at].mean()
    lately = flags[-max(LEAST_REQUESTS, (count - at) // 4) :].mean()
    if evidence[level, split] < _SURE or lately - usual < (share - usual) / 3:
        return None
    return ChangePoint(at, float(share), float(evidence[level, split]))


def _fit(hits: NDArray[np.int64], tries: NDArray[np.int64]) -> Values:
    """The log-likelihood of that many hits, at the rate that suits them best."""
    rate = np.clip(hits / tries, 1e-12, 1 - 1e-12)
    fit: Values = hits * np.log(rate) + (tries - hits) * np.log1p(-rate)
    return fit
