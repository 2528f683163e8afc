"""Bits as pictures and as text, and numbers as words."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from jumpscope_ebm.diagnostics import Floats

MOST_PICTURES = 64
MOST_PIXELS = 2**18
BINS = 36


def as_pictures(values: Tensor | NDArray[Any], shape: tuple[int, int]) -> NDArray[Any]:
    """[count, *shape] from [count, n] or [n]. Spare pixels are NaN, or False in a mask."""
    rows = np.atleast_2d(values.numpy(force=True) if isinstance(values, Tensor) else values)
    if spare := math.prod(shape) - rows.shape[1]:
        blank = False if rows.dtype == bool else np.nan
        rows = np.concatenate([rows, np.full((len(rows), spare), blank)], 1)
    return rows.reshape(-1, *shape)


def first_few(bits: Tensor, shape: tuple[int, int], most: int = MOST_PICTURES) -> NDArray[Any]:
    """As many of `bits` [count, n] as can be told apart on a screen, as pictures."""
    count = min(max(MOST_PIXELS // bits.shape[1], 1), most)
    return as_pictures(bits[:count].float(), shape)


def as_text(bits: Tensor) -> list[str]:
    """Rows [count, n] as strings of 0 and 1."""
    letters = bits.numpy(force=True).astype(np.uint8) + ord("0")
    return [row.tobytes().decode() for row in letters]


def signed(value: float, digits: int = 3) -> str:
    text = f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value + 0.0:.{digits}g}"
    return text.replace("-", "−")


def give_or_take(value: float, error: float) -> str:
    """With as many places as the error warrants."""
    if not 0 < error < math.inf:
        return signed(value, 6 if error == 0 else 4)
    places = min(max(1 - math.floor(math.log10(error)), 0), 6)
    return f"{value:,.{places}f} ± {error:,.{places}f}".replace("-", "−")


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
