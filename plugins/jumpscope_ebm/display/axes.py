"""Axis limits and histogram bins that hold still during playback."""

import math

import numpy as np

from jumpscope_ebm.diagnostics import Floats

BINS = 36


def round_limits(*values: Floats | float) -> tuple[float, float]:
    """A range around the finite `values`, on a grid so coarse that it seldom has to move.

    An axis left to itself never shrinks, and would be stretched for good by the chains' start.
    """
    known = np.concatenate([np.ravel(part) for part in values])
    known = known[np.isfinite(known)]
    low, high = float(known.min()), float(known.max())
    grid = 2.0 ** math.ceil(math.log2(max(high - low, 1e-4 * abs(low)) / 4 or 1))
    return (math.ceil(low / grid) - 1) * grid, (math.floor(high / grid) + 1) * grid


def level_edges(values: Floats) -> Floats:
    """Histogram edges that hold `values`, each bin the same number of their levels wide."""
    low, span = float(values.min()), float(np.ptp(values))
    if span <= 1e-6 * abs(low):
        reach = 1.5 * max(1.0, 1e-3 * abs(low))
        return np.linspace(low - reach, low + reach, 4, dtype=np.float64)
    gaps = np.diff(np.unique(values))
    gap = float(gaps[gaps > span * 1e-5].min(initial=span))
    width = gap * 2 ** max(math.ceil(math.log2(span / gap / BINS)), 0)
    if gap < span / 1000:  # No levels to speak of: round edges hold still as the range grows.
        width = 2.0 ** math.ceil(math.log2(span / BINS))
        low, gap = math.floor(low / width) * width, 0
    count = int((values.max() - low + gap / 2) / width) + 1
    return np.linspace(low, low + count * width, count + 1, dtype=np.float64) - gap / 2


def shares_in(edges: Floats, values: Floats, weights: Floats | None = None) -> Floats:
    counts = np.histogram(values, edges, weights=weights)[0].astype(np.float64)
    return counts / (values.size if weights is None else weights.sum()) if values.size else counts
