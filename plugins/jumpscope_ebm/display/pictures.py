"""Bits as pictures and as text."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

MOST_PICTURES = 64
MOST_PIXELS = 2**18


def as_pictures(values: Tensor | NDArray[Any], shape: tuple[int, int]) -> NDArray[Any]:
    """[count, *shape] from [count, n] or [n]. Spare pixels are NaN, or False in a mask."""
    rows = np.atleast_2d(values.numpy(force=True) if isinstance(values, Tensor) else values)
    if spare := math.prod(shape) - rows.shape[1]:
        blank = False if rows.dtype == bool else np.nan
        rows = np.concatenate([rows, np.full((len(rows), spare), blank)], 1)
    return rows.reshape(-1, *shape)


def drawable(bits: Tensor) -> Tensor:
    """As many of `bits` [count, n] as can be told apart on a screen."""
    return bits[: min(max(MOST_PIXELS // bits.shape[1], 1), MOST_PICTURES)]


def first_few(bits: Tensor, shape: tuple[int, int], most: int = MOST_PICTURES) -> NDArray[Any]:
    """The first of `bits` [count, n], as pictures."""
    return as_pictures(drawable(bits)[:most].float(), shape)


def as_text(bits: Tensor) -> list[str]:
    """Rows [count, n] as strings of 0 and 1."""
    letters = bits.numpy(force=True).astype(np.uint8) + ord("0")
    return [row.tobytes().decode() for row in letters]
